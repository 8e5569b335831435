//! The four phases of a tick, and the systems in each.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, SystemState};

use super::guests::{Guests, count_guests};
use super::{Host, arrivals, lineage, messages};
use crate::compile::{Library, Occasion};
use crate::eval::Extensions;
use crate::model::{Blocked, Run, Touch};
use crate::motors::host::attach::HostedAttacher;
use crate::motors::host::poses::PoseWatcher;
use crate::phases::custom::Requests;
use crate::phases::decide::Decide;
use crate::phases::observe::Observe;
use crate::phases::pause::{self, Pauses};
use crate::phases::react::React;
use crate::phases::reports::Observers;
use crate::phases::{Runner, movement};
use crate::support::system_state::with_state;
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

/// One tick, to add to a schedule of your own. It does nothing until a level is running,
/// or while a turn-based one [waits](Run::is_waiting) for an input.
pub fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let [decide, motors, observe, react] = Phase::ALL.map(Phase::configs);
    (decide, motors, observe, react).chain().run_if(is_due)
}

fn is_due(library: Option<Res<Library>>, run: Option<Res<Run>>) -> bool {
    library.is_some() && run.is_some_and(|run| !run.is_waiting())
}

/// Decide may end a turn, so the phases after it can't ask the run whether it waits.
fn note_waiting(world: &mut World) {
    let is_waiting = world.get_resource::<Run>().is_none_or(Run::is_waiting);
    world.get_resource_mut::<Host>().into_iter().for_each(|mut host| host.is_waiting = is_waiting);
}

fn has_begun(
    library: Option<Res<Library>>,
    run: Option<Res<Run>>,
    host: Option<Res<Host>>,
) -> bool {
    library.is_some() && run.is_some() && host.is_some_and(|host| !host.is_waiting)
}

impl Phase {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::Decide, Self::Move, Self::Observe, Self::React];

    /// This phase alone, for a game that runs schedules of its own in between. Run each once a
    /// tick, in order. `Move` may be left out if every actor has a [`HostMotor`](crate::HostMotor).
    pub fn systems(self) -> ScheduleConfigs<ScheduleSystem> {
        match self {
            Self::Decide => (note_waiting.in_set(self), self.configs().run_if(has_begun)).chain(),
            Self::Move | Self::Observe | Self::React => self.configs().run_if(has_begun),
        }
    }

    fn configs(self) -> ScheduleConfigs<ScheduleSystem> {
        let systems = match self {
            Self::Decide => run::<HostedDecide>.into_configs(),
            Self::Move => movement::systems(),
            Self::Observe => run::<HostedObserve>.into_configs(),
            Self::React => run::<HostedReact>.into_configs(),
        };
        #[cfg(feature = "reflect")]
        let systems = match self {
            Self::Decide => (super::inspection::take_edits, systems).chain(),
            Self::React => (systems, super::inspection::show).chain(),
            Self::Move | Self::Observe => systems,
        };
        systems.in_set(self)
    }
}

fn run<R: Runner>(world: &mut World, mut runner: Local<R>) {
    runner.run(world);
}

type Resources<'w> = (Res<'w, Caches>, Res<'w, Host>, Res<'w, Library>, Res<'w, Extensions>);

/// Decide, after catching up with what the host has done between ticks.
#[derive(FromWorld)]
pub(super) struct HostedDecide {
    resources: SystemState<Resources<'static>>,
    touch_observers: Observers<Touch>,
    pose_watcher: PoseWatcher,
    guests: Guests,
    commands: React,
    pauses: Pauses,
    requests: Requests,
    decide: Decide,
}

impl Runner for HostedDecide {
    fn run(&mut self, world: &mut World) {
        // All at once, since a look for each would be a tenth of a small level's tick.
        let Ok((caches, host, library, extensions)) = self.resources.get(world) else { return };
        let (synced, had_guests) = (caches.synced, caches.roster.guests.is_some());
        let has_news =
            !(host.sweepers.is_empty() && host.arrivals.is_empty()) || library.registry.stale;
        let has_commands = !extensions.inbox.is_empty();
        // However many of its actors the level placed.
        if caches.roster.has_gaps(0) {
            roster::close_gaps(world);
        }
        // A host's move between ticks is a teleport.
        self.pose_watcher.obey(world, synced, false);
        let has_guests = (had_guests || self.guests.iter(world).next().is_some())
            && count_guests(world, &mut self.guests);
        let has_changed = has_guests || has_news;
        if has_changed {
            messages::sweep(world);
            arrivals::adopt(world);
        }
        if has_commands || has_changed && !world.resource::<Extensions>().inbox.is_empty() {
            self.commands.obey(world);
        }
        if self.touch_observers.may_exist(world) {
            messages::feel_for_observers(world);
        }
        let any_paused = self.pauses.update(world);
        if any_paused {
            self.pauses.find_in_view(world);
        }
        self.requests.answer(world, Occasion::Decide);
        self.decide.run(world);
        if world.resource::<Library>().tables.attaches {
            with_state::<HostedAttacher, _>(world, |world, attacher| {
                attacher.get_mut(world).map(HostedAttacher::run).ok()
            });
        }
        if any_paused {
            self.pauses.find_near(world);
            pause::note(world);
        }
    }
}

/// Observe, and then its messages.
#[derive(FromWorld)]
pub(super) struct HostedObserve {
    observe: Observe,
    touches: Observers<Touch>,
    blocks: Observers<Blocked>,
}

impl Runner for HostedObserve {
    fn run(&mut self, world: &mut World) {
        self.observe.run(world);
        let listened = world.resource::<Extensions>().listened;
        if listened.has::<Touch>()
            || listened.has::<Blocked>()
            || self.touches.may_exist(world)
            || self.blocks.may_exist(world)
        {
            messages::after_observe(world);
        }
    }
}

/// React, between the host's own conditions and its messages.
#[derive(FromWorld)]
pub(super) struct HostedReact {
    requests: Requests,
    react: React,
}

impl Runner for HostedReact {
    fn run(&mut self, world: &mut World) {
        self.requests.answer(world, Occasion::React);
        self.react.run(world);
        lineage::update(world);
        messages::after_react(world);
    }
}
