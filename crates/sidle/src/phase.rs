//! The four phases of a tick, and the systems in each.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use crate::decide::Decide;
use crate::library::Library;
use crate::motion;
use crate::observe::Observe;
use crate::react::React;

/// The system sets of one tick, in order. Order your own systems against these.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Inputs arrive, and each actor's `move` becomes an intent.
    Decide,
    /// Cell actors step in actor order, and then bodies move.
    Move,
    /// Positions before and after Move are compared, and touches are found.
    Observe,
    /// Rules are read, and then their actions take effect in actor order.
    React,
}

/// One tick, to add to a schedule of your own. It does nothing until a level is running.
pub fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let [decide, motors, observe, react] = Phase::ALL.map(Phase::configs);
    (decide, motors, observe, react).chain().run_if(resource_exists::<Library>)
}

impl Phase {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::Decide, Self::Move, Self::Observe, Self::React];

    /// This phase alone, for a game that runs schedules of its own in between. Run each once a
    /// tick, in order. `Move` may be left out if every actor has a [`HostMotor`](crate::HostMotor).
    pub fn systems(self) -> ScheduleConfigs<ScheduleSystem> {
        self.configs().run_if(resource_exists::<Library>)
    }

    fn configs(self) -> ScheduleConfigs<ScheduleSystem> {
        let systems = match self {
            Self::Decide => run::<Decide>.into_configs(),
            Self::Move => motion::systems(),
            Self::Observe => run::<Observe>.into_configs(),
            Self::React => run::<React>.into_configs(),
        };
        systems.in_set(self)
    }
}

/// A phase, with the queries and the scratch space that it keeps from tick to tick. It fetches
/// only what a tick turns out to need, since fetching is most of what a small level costs.
pub(crate) trait Runner: FromWorld + Send + 'static {
    fn run(&mut self, world: &mut World);
}

fn run<R: Runner>(world: &mut World, mut runner: Local<R>) {
    runner.run(world);
}
