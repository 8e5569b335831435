//! Puts the phases into an app's fixed step.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_transform::prelude::*;
use sidle::{
    Actor, Blocked, Emitted, Ended, Library, NewActor, Phase, Run, SidleWorld, StateChanged, Touch,
};

use crate::Frame;
use crate::clock::{self, TickClock};
use crate::transforms::{self, Glide};

/// Runs a tick in each fixed step, whose length it sets to the level's.
/// A turn-based level [waits](Run::is_waiting) between turns, until you [send](Run::send) an input.
///
/// It needs Bevy's `TimePlugin`, and for levels as assets the `AssetPlugin`, before it.
/// The [`Library`] is there from the start, and a [`Run`] once there is a level or an actor.
/// [`Blocked`], [`StateChanged`], [`Emitted`] and [`Ended`] are ready to read. [`Touch`] is written once you
/// say which you want, with [`SidleWorld::listen_for_touches`] or [`SidleWorld::listen`].
pub struct SidlePlugin {
    frame: Frame,
    decide_in: InternedScheduleLabel,
    rest_in: InternedScheduleLabel,
    sets_timestep: bool,
}

impl Default for SidlePlugin {
    fn default() -> Self {
        Self::new(Frame::default())
    }
}

impl SidlePlugin {
    /// With every phase in `FixedUpdate`. The frame becomes a resource, which you may change.
    pub fn new(frame: Frame) -> Self {
        Self {
            frame,
            decide_in: FixedUpdate.intern(),
            rest_in: FixedUpdate.intern(),
            sets_timestep: true,
        }
    }

    /// Runs Decide in one schedule of the fixed step and the other phases in a later one, so that
    /// your physics can run between them: in `FixedPreUpdate` and `FixedLast`, say.
    pub fn in_schedules(self, decide: impl ScheduleLabel, rest: impl ScheduleLabel) -> Self {
        Self { decide_in: decide.intern(), rest_in: rest.intern(), ..self }
    }

    /// Leaves the app's fixed timestep alone. The level keeps its own speed, by having no tick in some
    /// steps. No step has two, so its `tick_rate` should be no higher than the rate of steps.
    pub fn keep_timestep(self) -> Self {
        Self { sets_timestep: false, ..self }
    }
}

impl Plugin for SidlePlugin {
    fn build(&self, app: &mut App) {
        let [deciding, moving, observing, reacting] =
            Phase::ALL.map(|phase| phase.systems().run_if(clock::is_due));
        let decide = (transforms::place_newcomers, clock::count_step, deciding).chain();
        let (follow, sets_timestep) =
            (transforms::follow.run_if(clock::is_due), self.sets_timestep);
        let rest =
            (follow, moving, observing, reacting, clock::note_tick, transforms::start_glides)
                .chain();
        app.insert_resource(self.frame)
            .init_resource::<Library>()
            .init_resource::<TickClock>()
            .add_message::<Touch>()
            .add_message::<Blocked>()
            .add_message::<StateChanged>()
            .add_message::<Emitted>()
            .add_message::<Ended>()
            .add_systems(self.decide_in, decide)
            .add_systems(self.rest_in, rest.after(Phase::Decide))
            .add_systems(
                RunFixedMainLoop,
                (
                    (
                        start_empty_level.run_if(not(resource_exists::<Run>)),
                        clock::set_timestep
                            .run_if(resource_exists::<Run>)
                            .run_if(move || sets_timestep),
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
        world.listen::<Blocked>().listen::<StateChanged>().listen::<Emitted>().listen::<Ended>();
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
