//! The four phases of a tick, and the systems in each.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use crate::host::{catch_up, messages};
use crate::inspect::journal::Journal;
use crate::library::Library;
use crate::motion::{self, Motors};
use crate::observe::{self, Contacts};
use crate::{decide, react};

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
    in_order(&Phase::ALL).run_if(resource_exists::<Library>)
}

/// Without the check for a level.
pub(crate) fn in_order(phases: &[Phase]) -> ScheduleConfigs<ScheduleSystem> {
    let configs = phases.iter().map(|phase| phase.configs());
    configs
        .reduce(|earlier, next| (earlier, next).chain())
        .unwrap_or_else(|| (|| {}).into_configs())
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
            Self::Decide => (catch_up::before_decide, decide::decide).chain(),
            Self::Move => (motion::grid::step_cells, motion::bodies::move_bodies).chain(),
            Self::Observe => {
                (catch_up::before_observe, observe::observe, messages::after_observe).chain()
            }
            Self::React => react::react.into_configs(),
        };
        systems.in_set(self)
    }

    /// Gives the phases their scratch space.
    pub(crate) fn prepare(world: &mut World) {
        world.insert_resource(Motors::default());
        world.insert_resource(Contacts::default());
        world.init_resource::<Journal>();
    }
}
