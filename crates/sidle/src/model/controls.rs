//! The player's stick and buttons.

use glam::Vec2;
use sidle_format::{ButtonId, Compass, Input, Level};

#[derive(Clone, Debug, Default)]
pub(crate) struct Controls {
    /// Sent, and not yet arrived.
    pub waiting: Vec<Input>,
    pub stick: Vec2,
    /// The directions pressed in this tick, in order.
    pub presses: Vec<Compass>,
    /// The buttons pressed in this tick.
    pub buttons: Vec<ButtonId>,
    /// The buttons that are being held down, in order.
    pub held: Vec<ButtonId>,
    /// Only in a turn-based level.
    pub turns: Option<Turns>,
}

/// How far a turn-based level has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Turns {
    /// How many have begun.
    pub begun: u32,
    /// Of the latest one. Between turns it is 0.
    pub ticks_left: u32,
}

impl Controls {
    pub fn new(level: &Level) -> Self {
        Self { turns: level.turn_ticks().map(|_| Turns::default()), ..Self::default() }
    }

    pub fn is_between_turns(&self) -> bool {
        self.turns.is_some_and(|turns| turns.ticks_left == 0)
    }

    /// Where the stick will be on the next tick, unless an input moves it.
    pub fn lasting_stick(&self) -> Vec2 {
        if self.is_between_turns() { Vec2::ZERO } else { self.stick }
    }

    /// Whether a button is down in this tick.
    pub fn is_down(&self, button: ButtonId) -> bool {
        self.held.contains(&button) || self.buttons.contains(&button)
    }

    pub fn begin_tick(&mut self, level: &Level) {
        self.presses.clear();
        self.buttons.clear();
        let arriving = self.count_turn(level).min(self.waiting.len());
        for input in self.waiting.drain(..arriving) {
            if let Some(button) = input.button().and_then(|name| level.catalog().button_named(name))
            {
                self.held.retain(|&held| held != button);
                if let Input::Hold(_) = input {
                    self.held.insert(self.held.partition_point(|&held| held < button), button);
                }
                self.buttons.extend((!matches!(input, Input::LetGo(_))).then_some(button));
            } else if let Some(stick) = input.stick_position() {
                self.stick = stick;
                self.presses.extend(Compass::nearest(stick));
            }
        }
    }

    /// Counts a tick, and says how many inputs may arrive on it: a turn takes one, as it begins.
    #[inline]
    fn count_turn(&mut self, level: &Level) -> usize {
        let Some((turns, length)) = self.turns.as_mut().zip(level.turn_ticks()) else {
            return usize::MAX;
        };
        if turns.ticks_left > 0 {
            turns.ticks_left -= 1;
            return 0;
        }
        *turns = Turns { begun: turns.begun.saturating_add(1), ticks_left: length - 1 };
        self.stick = Vec2::ZERO;
        1
    }
}
