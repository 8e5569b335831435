//! Puts the phases into an app's fixed step.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;
use sidle::{Actor, Blocked, Ended, Library, Phase, SidleWorld, StateChanged, Touch};

use crate::Frame;
use crate::transforms::{self, Glide};

/// Runs a tick in each fixed step, whose length it sets to the level's.
///
/// It needs Bevy's `TimePlugin`, and for levels as assets the `AssetPlugin`, before it.
/// [`Blocked`], [`StateChanged`] and [`Ended`] are ready to read. [`Touch`] is written once you
/// say which you want, with [`SidleWorld::listen_for_touches`] or [`SidleWorld::listen`].
pub struct SidlePlugin {
    frame: Frame,
    decide_in: InternedScheduleLabel,
    rest_in: InternedScheduleLabel,
}

impl Default for SidlePlugin {
    fn default() -> Self {
        Self::new(Frame::default())
    }
}

impl SidlePlugin {
    /// With every phase in `FixedUpdate`. The frame becomes a resource, which you may change.
    pub fn new(frame: Frame) -> Self {
        Self { frame, decide_in: FixedUpdate.intern(), rest_in: FixedUpdate.intern() }
    }

    /// Runs Decide in one schedule of the fixed step and the other phases in a later one, so that
    /// your physics can run between them: in `FixedPreUpdate` and `FixedLast`, say.
    pub fn in_schedules(self, decide: impl ScheduleLabel, rest: impl ScheduleLabel) -> Self {
        Self { decide_in: decide.intern(), rest_in: rest.intern(), ..self }
    }
}

impl Plugin for SidlePlugin {
    fn build(&self, app: &mut App) {
        let decide = (transforms::place_newcomers, Phase::Decide.systems()).chain();
        let [moving, observing, reacting] =
            [Phase::Move, Phase::Observe, Phase::React].map(Phase::systems);
        let rest =
            (transforms::follow, moving, observing, reacting, transforms::start_glides).chain();
        app.insert_resource(self.frame)
            .add_message::<Touch>()
            .add_message::<Blocked>()
            .add_message::<StateChanged>()
            .add_message::<Ended>()
            .add_systems(self.decide_in, decide)
            .add_systems(self.rest_in, rest.after(Phase::Decide))
            .add_systems(
                RunFixedMainLoop,
                (
                    keep_time.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    transforms::draw::<Actor>.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            )
            .add_systems(
                PostUpdate,
                transforms::draw::<sidle::NewActor>.before(TransformSystems::Propagate),
            );
        let world = app.world_mut();
        world.listen::<Blocked>().listen::<StateChanged>().listen::<Ended>();
        world.add_observer(|added: On<Add<Actor>>, mut commands: Commands| {
            commands
                .entity(added.entity)
                .try_insert_if_new((Transform::default(), Glide::default()));
        });
        #[cfg(feature = "assets")]
        crate::assets::install(app);
    }
}

fn keep_time(library: Option<Res<Library>>, mut time: ResMut<Time<Fixed>>) {
    if let Some(library) = library {
        time.set_timestep(Duration::from_secs(1) / library.level().tick_rate());
    }
}
