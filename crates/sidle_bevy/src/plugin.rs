//! Puts the phases into an app's fixed step.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;
use sidle::{
    Actor, Blocked, Ended, Library, NewActor, Phase, Run, SidleWorld, StateChanged, Touch,
};

use crate::Frame;
use crate::transforms::{self, Glide};
use crate::turns::{self, Idle};

/// Runs a tick in each fixed step, whose length it sets to the level's.
/// A turn-based level [waits](Run::is_waiting) between turns, until you [send](Run::send) an input.
///
/// It needs Bevy's `TimePlugin`, and for levels as assets the `AssetPlugin`, before it.
/// The [`Library`] is there from the start, and a [`Run`] once there is a level or an actor.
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
        let [deciding, moving, observing, reacting] =
            Phase::ALL.map(|phase| phase.systems().run_if(turns::is_ticking));
        // In the set, so that an input that is sent before Decide counts in the same step.
        let note_idle = turns::note_idle.in_set(Phase::Decide);
        let decide = (transforms::place_newcomers, note_idle, deciding).chain();
        let rest =
            (transforms::follow, moving, observing, reacting, transforms::start_glides).chain();
        app.insert_resource(self.frame)
            .init_resource::<Library>()
            .init_resource::<Idle>()
            .add_message::<Touch>()
            .add_message::<Blocked>()
            .add_message::<StateChanged>()
            .add_message::<Ended>()
            .add_systems(self.decide_in, decide)
            .add_systems(self.rest_in, rest.after(Phase::Decide))
            .add_systems(
                RunFixedMainLoop,
                (
                    (
                        start_empty_level.run_if(not(resource_exists::<Run>)),
                        keep_time.run_if(resource_exists::<Run>),
                    )
                        .chain()
                        .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    transforms::draw::<Actor>.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            )
            .add_systems(
                PostUpdate,
                transforms::draw::<NewActor>.before(TransformSystems::Propagate),
            );
        let world = app.world_mut();
        world.listen::<Blocked>().listen::<StateChanged>().listen::<Ended>();
        world.add_observer(|added: On<Add<Actor>>, mut commands: Commands| {
            commands
                .entity(added.entity)
                .try_insert_if_new((Transform::default(), Glide::default()));
        });
        world.add_observer(transforms::place_on_insert::<NewActor>);
        world.add_observer(transforms::place_on_insert::<Transform>);
        #[cfg(feature = "assets")]
        crate::assets::install(app);
    }
}

/// An actor that is spawned with no level running gets open floor.
fn start_empty_level(world: &mut World, waiting: &mut QueryState<(), With<NewActor>>) {
    if waiting.iter(world).next().is_some() {
        world.library();
    }
}

fn keep_time(library: If<Res<Library>>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep(Duration::from_secs(1) / library.level().tick_rate());
}
