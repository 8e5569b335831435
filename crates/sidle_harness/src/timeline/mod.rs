//! A run that can be played, rewound, branched, and run again under new files.
//!
//! Invariant: the present is always what the inputs, given to the level from tick 0, lead to.
//! Long work is done a slice at a time in [`Timeline::advance`], so that a window stays responsive.

mod checkpoints;
mod clock;
mod marks;
mod path_recorder;
mod playthrough;
mod reports;
mod rule_recorder;
mod tracks;
mod verdict_recorder;

use std::time::{Duration, Instant};

use sidle::format::{FileKind, Replay};
use sidle::{Diagnostics, Input, Level, Sim};

pub use self::clock::PlaybackClock;
pub use self::marks::{Mark, MarkKind};
pub use self::path_recorder::Interest;
use self::path_recorder::PathRecorder;
use self::playthrough::{Playthrough, is_over};
pub use self::reports::ActorPath;
use self::rule_recorder::RuleRecorder;
pub use self::rule_recorder::{Blockage, Firing};
use self::verdict_recorder::VerdictRecorder;
use crate::Pace;
use crate::game::first_pace;

/// Saves this close together are one, as from "save all" or a formatter, so the comparison is
/// with the version before them all.
const BURST: Duration = Duration::from_millis(400);

/// A level or a replay, as someone studies it.
pub struct Timeline {
    /// Whether time passes, and how fast.
    pub clock: PlaybackClock,
    /// What paths and reasons are gathered for.
    pub interest: Interest,
    /// As last read from its file.
    replay: Replay,
    playthrough: Playthrough,
    present: Sim,
    /// The tick that is wanted. The present falls short while it catches up, or if the run ends.
    moment: u32,
    /// The furthest that it has been played, or the replay's length.
    length: u32,
    path_recorder: PathRecorder,
    rule_recorder: RuleRecorder,
    verdict_recorder: VerdictRecorder,
    /// Goes on to `length`, to find the marks.
    explorer: Option<Sim>,
    /// The run as it was before the latest save.
    former: Option<(Playthrough, PathRecorder)>,
    /// When that was.
    saved: Option<Instant>,
    /// Why the latest save isn't the version that is running.
    broken: Option<Diagnostics>,
    /// For each of the two playthroughs' saved states.
    budget: usize,
}

impl Timeline {
    /// At tick 0. The states that it saves to rewind to take no more than `memory` bytes, or else
    /// it keeps only tick 0.
    pub fn new(replay: Replay, memory: usize) -> Result<Self, Diagnostics> {
        let (playthrough, present) =
            Playthrough::new(replay.level.clone(), replay.inputs.clone(), memory / 2)?;
        let pace = if replay.inputs.is_empty() { first_pace(&present) } else { Pace::Running };
        Ok(Self {
            clock: PlaybackClock::new(pace),
            interest: Interest::default(),
            length: replay.ticks,
            replay,
            playthrough,
            present,
            moment: 0,
            path_recorder: PathRecorder::default(),
            rule_recorder: RuleRecorder::default(),
            verdict_recorder: VerdictRecorder::default(),
            explorer: None,
            former: None,
            saved: None,
            broken: None,
            budget: memory / 2,
        })
    }

    /// Lets real time pass, and then works for about `time_limit` at most. Says whether all is done:
    /// the present is at the tick that is wanted, and paths, reasons and marks are complete.
    pub fn advance(&mut self, elapsed: Duration, time_limit: Duration) -> bool {
        let deadline = Instant::now() + time_limit;
        let goal = self.goal();
        self.playthrough.approach(&mut self.present, goal);
        // However little time there is, the present gets a tick of it.
        let soon = deadline.max(Instant::now() + Duration::from_millis(1));
        if self.is_catching_up() {
            return self.playthrough.run(&mut self.present, self.moment, soon, |_| {})
                && self.record_details(deadline);
        }
        self.play(elapsed, soon);
        self.record_details(deadline)
    }

    /// A level that is too heavy for real time slows down. A replay pauses at its end.
    fn play(&mut self, elapsed: Duration, deadline: Instant) {
        let (now, due) =
            (self.now(), self.clock.ticks_due(elapsed, self.playthrough.level.tick_rate()));
        let hurried = self.last_queued_turn();
        if (due == 0 && hurried.is_none()) || self.is_over() {
            return;
        }
        let stop = self.end_of_replay();
        let last = now.saturating_add(due).max(hurried.unwrap_or(0));
        let last = last.min(stop.or(self.end_of_turns()).unwrap_or(u32::MAX));
        self.playthrough.run(&mut self.present, last, deadline, |_| {});
        (self.moment, self.length) = (self.now(), self.length.max(self.now()));
        if stop == Some(self.now()) {
            self.clock.pace = Pace::Paused;
        }
    }

    /// The tick on which a replay pauses, if that is still to come.
    fn end_of_replay(&self) -> Option<u32> {
        let is_replay = self.replay.place.source().kind() == FileKind::Replay;
        Some(self.replay.ticks).filter(|&end| {
            is_replay && self.now() < end && self.playthrough.inputs == self.replay.inputs
        })
    }

    /// The tick after which a turn-based level waits for the player.
    fn end_of_turns(&self) -> Option<u32> {
        let turn = self.playthrough.level.turn_ticks()?;
        let last_input = self.playthrough.inputs.last().map_or(0, |(tick, _)| *tick.max(&1));
        last_input.max(self.now()).checked_next_multiple_of(turn)
    }

    /// The first tick of the last turn that the player has queued. Play hurries there, so that it
    /// never lags behind the keys.
    fn last_queued_turn(&self) -> Option<u32> {
        self.playthrough.level.turn_ticks()?;
        let is_live = self.clock.pace == Pace::Running && self.now() >= self.length;
        self.playthrough
            .inputs
            .last()
            .map(|(tick, _)| *tick)
            .filter(|&tick| is_live && tick > self.now())
    }

    /// Whether a turn-based level has played all the turns that it has been given.
    pub fn is_waiting(&self) -> bool {
        self.end_of_replay().is_none() && self.end_of_turns() == Some(self.now())
    }

    fn record_details(&mut self, deadline: Instant) -> bool {
        let (seconds, now) = (self.playthrough.seconds(self.now()), self.now());
        let Self {
            playthrough,
            interest,
            path_recorder,
            rule_recorder,
            verdict_recorder,
            former,
            ..
        } = self;
        path_recorder.work(playthrough, seconds, interest, deadline)
            && former.as_mut().is_none_or(|(playthrough, path_recorder)| {
                path_recorder.work(playthrough, seconds, interest, deadline)
            })
            && interest.selected.as_ref().is_none_or(|name| {
                verdict_recorder.work(playthrough, name, now, deadline)
                    && rule_recorder.work(playthrough, name, now, deadline)
            })
            && self.explore(deadline)
    }

    fn explore(&mut self, deadline: Instant) -> bool {
        let (explored, last) = (self.playthrough.explored, self.playthrough.within(self.length));
        if explored >= last {
            self.explorer = None;
            return true;
        }
        self.playthrough.engine_in(&mut self.explorer).is_none_or(|sim| {
            self.playthrough.approach(sim, explored);
            self.playthrough.run(sim, last, deadline, |_| {})
        })
    }

    /// Pauses, and heads for this tick, earlier or later.
    pub fn seek(&mut self, tick: u32) {
        self.moment = self.playthrough.within(tick);
        self.length = self.length.max(self.moment);
        (self.clock.pace, self.clock.share) = (Pace::Paused, 0.0);
    }

    /// Pauses, and heads so many ticks on, or back.
    pub fn step(&mut self, ticks: i32) {
        self.seek(self.goal().saturating_add_signed(ticks));
    }

    /// Gives the player's input for the next tick, in place of all later ones. It starts a game
    /// that is ready. It is ignored once the run is over, and on the way to another tick.
    /// In a turn-based level it is for the next free turn, and ends a pause.
    pub fn send(&mut self, input: impl Into<Input>) {
        if self.is_over() || self.is_catching_up() {
            return;
        }
        let tick = match self.playthrough.level.turn_ticks() {
            Some(_) => self.branch_at_next_turn(),
            None => {
                self.branch();
                self.now() + 1
            }
        };
        self.playthrough.inputs.push((tick, input.into()));
        if self.clock.pace == Pace::Ready || self.present.run().turn().is_some() {
            self.clock.pace = Pace::Running;
        }
    }

    /// Gives the input that a key's release makes. It is ignored in the past, where it would discard
    /// the later inputs. If a press is waiting for the next tick, it comes a tick after that.
    pub fn let_go(&mut self, input: Input) {
        if self.now() < self.length || self.is_over() || self.present.run().turn().is_some() {
            return;
        }
        self.branch();
        let (next, last) =
            (self.now() + 1, self.playthrough.inputs.last().map_or(0, |(tick, _)| *tick));
        self.playthrough.inputs.push((if last == next { next + 1 } else { next }, input));
    }

    /// Goes back to tick 0, with no inputs.
    pub fn restart(&mut self) {
        self.playthrough.restore(&mut self.present, 0);
        self.playthrough.inputs.clear();
        self.branch();
        (self.clock.pace, self.clock.share) = (first_pace(&self.present), 0.0);
    }

    /// Gives the first tick of the next free turn. Turns that have just been queued stay, but in
    /// the past the later ones go.
    fn branch_at_next_turn(&mut self) -> u32 {
        let (now, inputs) = (self.now(), &mut self.playthrough.inputs);
        let later = inputs.split_off(inputs.partition_point(|(tick, _)| *tick.max(&1) <= now));
        let is_live = now >= self.length;
        self.branch();
        if is_live {
            self.playthrough.inputs.extend(later);
        }
        self.end_of_turns().unwrap_or(now).saturating_add(1)
    }

    fn branch(&mut self) {
        let now = self.now();
        self.playthrough.branch(now);
        self.path_recorder.branch(now);
        self.rule_recorder.branch(now);
        self.verdict_recorder.branch(now);
        (self.moment, self.length, self.explorer, self.former) = (now, now, None, None);
    }

    /// Takes what a save gave, and heads for the same moment by the same inputs, unless it was a
    /// replay's inputs that were edited. With errors the last good version stays.
    pub fn reload(&mut self, saved: Result<Replay, Diagnostics>) {
        self.broken = saved.and_then(|replay| self.replace_replay(replay)).err();
    }

    fn replace_replay(&mut self, replay: Replay) -> Result<(), Diagnostics> {
        // The same moment is the same second, or in a turn-based level the same turn.
        let levels = [&self.playthrough.level, &replay.level];
        let turns = levels[0].turn_ticks().zip(levels[1].turn_ticks());
        let [old_rate, rate] =
            turns.map_or(levels.map(Level::tick_rate), Into::into).map(u64::from);
        let retimed =
            |tick: u32| u32::try_from(u64::from(tick) * rate / old_rate).unwrap_or(u32::MAX);
        let was_played = self.playthrough.inputs != self.replay.inputs;
        let (inputs, length) = if was_played && replay.inputs == self.replay.inputs {
            let arrival = |tick: u32| match turns {
                Some(_) => retimed(tick.saturating_sub(1)).saturating_add(1),
                None => retimed(tick),
            };
            let inputs =
                self.playthrough.inputs.iter().map(|(tick, input)| (arrival(*tick), input.clone()));
            (inputs.collect(), retimed(self.length))
        } else {
            (replay.inputs.clone(), replay.ticks.max(retimed(self.length)))
        };
        let (playthrough, present) = Playthrough::new(replay.level.clone(), inputs, self.budget)?;
        (self.moment, self.length, self.present, self.replay) =
            (retimed(self.moment), length, present, replay);
        let replaced = (
            std::mem::replace(&mut self.playthrough, playthrough),
            std::mem::take(&mut self.path_recorder),
        );
        let is_one_save = self.saved.replace(Instant::now()).is_some_and(|at| at.elapsed() < BURST);
        self.former = self.former.take().filter(|_| is_one_save).or(Some(replaced));
        (self.rule_recorder, self.verdict_recorder, self.explorer) = Default::default();
        Ok(())
    }

    /// Stops showing the run as it was before the latest save.
    pub fn forget_former(&mut self) {
        self.former = None;
    }

    /// The engine at the present tick.
    pub fn sim(&self) -> &Sim {
        &self.present
    }

    /// The same, to ask questions of. It must not be changed.
    pub fn sim_mut(&mut self) -> &mut Sim {
        &mut self.present
    }

    /// The present tick.
    pub fn now(&self) -> u32 {
        self.present.run().tick()
    }

    /// The tick that the present is at, or is heading for.
    pub fn goal(&self) -> u32 {
        self.playthrough.within(self.moment)
    }

    /// Whether the present has yet to get to its [goal](Self::goal).
    pub fn is_catching_up(&self) -> bool {
        self.now() != self.goal()
    }

    /// Whether the run is won, lost or stopped by a limit, at the present tick.
    pub fn is_over(&self) -> bool {
        is_over(&self.present)
    }
}
