//! The four phases of a tick, and the systems in each.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use super::guests::{Guests, count_guests};
use super::{Host, arrivals, messages};
use crate::compile::Library;
use crate::eval::Uncounted;
use crate::model::Run;
use crate::motors::host::poses::PoseWatcher;
use crate::phases::decide::Decide;
use crate::phases::observe::Observe;
use crate::phases::react::React;
use crate::phases::{Runner, custom, movement};
use crate::world::caches::Caches;
use crate::world::roster;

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
    (decide, motors, observe, react).chain().run_if(is_running)
}

fn is_running(library: Option<Res<Library>>, run: Option<Res<Run>>) -> bool {
    library.is_some() && run.is_some()
}

impl Phase {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::Decide, Self::Move, Self::Observe, Self::React];

    /// This phase alone, for a game that runs schedules of its own in between. Run each once a
    /// tick, in order. `Move` may be left out if every actor has a [`HostMotor`](crate::HostMotor).
    pub fn systems(self) -> ScheduleConfigs<ScheduleSystem> {
        self.configs().run_if(is_running)
    }

    fn configs(self) -> ScheduleConfigs<ScheduleSystem> {
        let systems = match self {
            Self::Decide => run::<HostedDecide>.into_configs(),
            Self::Move => movement::systems(),
            Self::Observe => run::<HostedObserve>.into_configs(),
            Self::React => run::<HostedReact>.into_configs(),
        };
        systems.in_set(self)
    }
}

fn run<R: Runner>(world: &mut World, mut runner: Local<R>) {
    runner.run(world);
}

/// Decide, after catching up with what the host has done between ticks.
#[derive(FromWorld)]
pub(super) struct HostedDecide {
    pose_watcher: PoseWatcher,
    guests: Guests,
    decide: Decide,
}

impl Runner for HostedDecide {
    fn run(&mut self, world: &mut World) {
        let Caches { roster, synced, .. } = world.resource();
        let (synced, had_guests) = (*synced, roster.guests.is_some());
        // However many of its actors the level placed.
        if roster.has_gaps(0) {
            roster::close_gaps(world);
        }
        // A host's move between ticks is a teleport.
        self.pose_watcher.obey(world, synced, false);
        let has_guests = (had_guests || self.guests.iter(world).next().is_some())
            && count_guests(world, &mut self.guests);
        let host = world.resource::<Host>();
        if has_guests || host.takes_part() || !host.arrivals.is_empty() {
            messages::sweep(world);
            arrivals::adopt(world);
            custom::answer(world, Uncounted::BEFORE_DECIDE);
        }
        self.decide.run(world);
    }
}

/// Observe, and then its messages.
#[derive(FromWorld)]
pub(super) struct HostedObserve(Observe);

impl Runner for HostedObserve {
    fn run(&mut self, world: &mut World) {
        self.0.run(world);
        messages::after_observe(world);
    }
}

/// React, between the host's own conditions and its messages.
#[derive(FromWorld)]
pub(super) struct HostedReact(React);

impl Runner for HostedReact {
    fn run(&mut self, world: &mut World) {
        if !world.resource::<Host>().takes_part() {
            return self.0.run(world);
        }
        custom::answer(world, Uncounted::IN_DECIDE);
        self.0.run(world);
        messages::after_react(world);
    }
}
