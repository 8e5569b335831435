//! The four phases of a tick, and the systems in each.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use crate::host::catch_up;
use crate::host::custom::Answers;
use crate::inspect::journal::Journal;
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

/// One tick, to add to a schedule of your own.
pub fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        (catch_up::before_decide, decide::decide).chain().in_set(Phase::Decide),
        (motion::grid::step_cells, motion::bodies::move_bodies).chain().in_set(Phase::Move),
        (catch_up::before_observe, observe::observe).chain().in_set(Phase::Observe),
        react::react.in_set(Phase::React),
    )
        .chain()
}

impl Phase {
    /// Gives the phases their scratch space.
    pub(crate) fn prepare(world: &mut World) {
        world.insert_resource(Motors::default());
        world.insert_resource(Contacts::default());
        world.init_resource::<Answers>();
        world.init_resource::<Journal>();
    }
}
