//! A session in real time: it keeps to the clock, pauses, and takes reloads as they come.
//!
//! Invariant: the clock decides when ticks run, never what happens in them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use sidle::{Diagnostics, Input, Level, Sim};

use crate::{Recording, Session};

/// After a stall the game catches up on this much at most, so that it never runs away from the player.
const BACKLOG: Duration = Duration::from_millis(250);
/// A level too heavy for real time slows down, and still lets a frame be drawn this often.
const BUDGET: Duration = Duration::from_millis(50);

/// Whether time passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// At the start, until the player has had a look and does something.
    Ready,
    /// In real time.
    Running,
    /// Only a step at a time.
    Paused,
}

/// A level as someone plays it.
pub struct Game {
    session: Session,
    recording: Option<Recording>,
    pace: Pace,
    /// Time that has passed, and has had no tick yet.
    owed: Duration,
    /// Turns that the player has asked for, and that have yet to begin.
    queued: VecDeque<Input>,
    /// Why the latest save isn't the version that is running.
    broken: Option<Diagnostics>,
}

impl Game {
    /// With a recording, reloads restart the level, so that what is saved always replays.
    pub fn new(level: Level, recording: Option<Recording>) -> Result<Self, Diagnostics> {
        let session = Session::new(level)?;
        Ok(Self {
            pace: first_pace(session.sim()),
            session,
            recording,
            owed: Duration::ZERO,
            queued: VecDeque::new(),
            broken: None,
        })
    }

    /// What has been played.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Where it is to be saved.
    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
    }

    /// Whether time passes.
    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// What is wrong with the latest save, or else the limit that stopped play.
    pub fn errors(&self) -> Option<Diagnostics> {
        self.broken.clone().or_else(|| Some(self.session.sim().run().fault()?.clone().into()))
    }

    /// Gives the player's input, which starts a game that is ready. In a turn-based level it is one turn.
    pub fn send(&mut self, input: Input) {
        let is_turn = self.session.sim().run().turn().is_some();
        if self.pace == Pace::Ready && (is_turn || input != Input::Release) {
            self.pace = Pace::Running;
        }
        if is_turn { self.queued.push_back(input) } else { self.session.send(input) }
    }

    /// Whether a turn-based level has played all the turns that it was given.
    pub fn is_waiting(&self) -> bool {
        self.session.is_waiting() && self.queued.is_empty()
    }

    /// Plays at once what is left of the turns that it was given, unless it is paused.
    pub fn finish_turns(&mut self) {
        let has_turns = self.session.sim().run().turn().is_some();
        while has_turns && self.pace == Pace::Running && self.can_tick() {
            self.tick();
        }
    }

    fn can_tick(&self) -> bool {
        self.session.is_short_of(u32::MAX)
            && self.session.sim().run().fault().is_none()
            && !self.is_waiting()
    }

    /// Pauses a running game, and runs any other.
    pub fn toggle_pause(&mut self) {
        self.pace = if self.pace == Pace::Running { Pace::Paused } else { Pace::Running };
    }

    /// Pauses, and runs one tick.
    pub fn step(&mut self) {
        self.pace = Pace::Paused;
        self.tick();
    }

    /// Runs the ticks that fall due in this much more time.
    pub fn advance(&mut self, elapsed: Duration) {
        if self.pace != Pace::Running {
            return;
        }
        let (tick, started) =
            (Duration::from_secs(1) / self.session.sim().level().tick_rate(), Instant::now());
        self.owed = self.owed.saturating_add(elapsed).min(tick + BACKLOG);
        // With another turn queued the present one is hurried, so that play never lags behind the keys.
        while (self.owed >= tick || !self.queued.is_empty()) && started.elapsed() < BUDGET {
            if !self.can_tick() {
                self.owed = Duration::ZERO;
                break;
            }
            self.owed = self.owed.saturating_sub(tick);
            self.tick();
        }
    }

    /// Goes back to the start of the last good version. So does the recording.
    pub fn restart(&mut self) {
        if let Err(errors) = self.start(self.session.sim().level().clone()) {
            self.broken = Some(errors);
        }
    }

    /// Takes what a save gave. With errors the last good version runs on, and [`Self::errors`] has them.
    pub fn reload(&mut self, saved: Result<Level, Diagnostics>) {
        let reloaded = saved.and_then(|level| match self.recording {
            Some(_) => self.start(level),
            None => self.session.reload(level),
        });
        self.broken = reloaded.err();
    }

    fn start(&mut self, level: Level) -> Result<(), Diagnostics> {
        self.session = Session::new(level)?;
        self.queued.clear();
        (self.pace, self.owed) = (first_pace(self.session.sim()), Duration::ZERO);
        Ok(())
    }

    fn tick(&mut self) {
        let is_free = self.session.is_waiting() || self.session.sim().run().turn().is_none();
        if let Some(input) = self.queued.pop_front_if(|_| is_free) {
            self.session.send(input);
        }
        // The run keeps its own error, for `errors` to find.
        self.session.tick().ok();
    }
}

/// With no player there is nobody to wait for, and a turn-based level waits by itself.
pub(crate) fn first_pace(sim: &Sim) -> Pace {
    let has_player = sim.actors().any(|actor| actor.is_player());
    if has_player && sim.run().turn().is_none() { Pace::Ready } else { Pace::Running }
}
