//! A session in real time: it keeps to the clock, pauses, and takes reloads as they come.
//!
//! Invariant: the clock decides when ticks run, never what happens in them.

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

    /// Gives the player's input, which starts a game that is ready.
    pub fn send(&mut self, input: Input) {
        if self.pace == Pace::Ready && input != Input::Release {
            self.pace = Pace::Running;
        }
        self.session.send(input);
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
        while self.owed >= tick && started.elapsed() < BUDGET {
            self.owed -= tick;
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
        (self.pace, self.owed) = (first_pace(self.session.sim()), Duration::ZERO);
        Ok(())
    }

    fn tick(&mut self) {
        // The run keeps its own error, for `errors` to find.
        self.session.tick().ok();
    }
}

/// With no player, there is nobody to wait for.
pub(crate) fn first_pace(sim: &Sim) -> Pace {
    let has_player = sim.actors().any(|actor| actor.is_player());
    if has_player { Pace::Ready } else { Pace::Running }
}
