//! Turns real time into ticks.

use std::time::Duration;

use crate::Pace;

/// After a stall, play catches up on this much at most.
const BACKLOG: Duration = Duration::from_millis(100);

/// Whether time passes on a [`Timeline`](crate::Timeline), and how fast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlaybackClock {
    /// Whether it passes.
    pub pace: Pace,
    /// Seconds of play to a real one.
    pub speed: f64,
    /// The part of a tick that has passed.
    pub(super) share: f64,
}

impl PlaybackClock {
    pub(super) fn new(pace: Pace) -> Self {
        Self { pace, speed: 1.0, share: 0.0 }
    }

    /// Pauses it if it runs, and runs it if not.
    pub fn toggle(&mut self) {
        self.pace = if self.pace == Pace::Running { Pace::Paused } else { Pace::Running };
    }

    /// Makes it faster or slower, up to sixteen times either way.
    pub fn scale(&mut self, factor: f64) {
        self.speed = (self.speed * factor).clamp(1.0 / 16.0, 16.0);
    }

    /// How many ticks fall due in this much more time.
    pub(super) fn ticks_due(&mut self, elapsed: Duration, tick_rate: u32) -> u32 {
        if self.pace != Pace::Running {
            return 0;
        }
        let owed =
            self.share + elapsed.min(BACKLOG).as_secs_f64() * self.speed * f64::from(tick_rate);
        self.share = owed.fract();
        owed as u32
    }
}
