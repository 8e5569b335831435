//! A throw that takes the place of an actor's move for a while.
//!
//! Invariant: how far it has gone follows from the time alone, so the whole way is the same at any tick rate.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Compass, Number};

const UNIT: u128 = Number::UNIT as u128;

/// On an actor only while it lasts, so that all others are in tables that have none.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Knock {
    /// Of length 1.
    pub direction: Vec2,
    /// In cells, 0 or more.
    pub distance: Number,
    /// 0 or more.
    pub seconds: Number,
    /// How many it has lasted, counting the present one from Decide on.
    pub ticks: u32,
}

impl Knock {
    /// In billionths of a tick, and at least one tick.
    fn duration(&self, tick_rate: u32) -> u128 {
        let exact = self.seconds.billionths() as u128 * u128::from(tick_rate);
        let whole = (exact + UNIT / 2) / UNIT * UNIT;
        (if exact.abs_diff(whole) <= UNIT / 1000 { whole } else { exact }).max(UNIT)
    }

    /// What takes a body its share of the way in this tick.
    pub fn velocity(&self, tick_rate: u32) -> Vec2 {
        let duration = self.duration(tick_rate);
        let left = duration.saturating_sub(u128::from(self.ticks.saturating_sub(1)) * UNIT);
        let share = left.min(UNIT) as f64 / duration as f64;
        self.direction * (self.distance.to_f64() * share * f64::from(tick_rate)) as f32
    }

    /// How many steps a Cell actor is thrown in all.
    fn steps(&self) -> u128 {
        (self.distance.billionths() as u128 + UNIT / 2) / UNIT
    }

    /// How many of those have been due after so many ticks.
    fn steps_by(&self, ticks: u32, tick_rate: u32) -> u128 {
        let even = self.steps() * u128::from(ticks) * UNIT / self.duration(tick_rate);
        even.min(self.steps()).min(ticks.into())
    }

    /// The step that a Cell actor has to take in this tick, if any.
    pub fn step(&self, tick_rate: u32) -> Option<Compass> {
        let before = self.steps_by(self.ticks.saturating_sub(1), tick_rate);
        Compass::nearest(self.direction).filter(|_| self.steps_by(self.ticks, tick_rate) > before)
    }

    pub fn is_time_up(&self, tick_rate: u32) -> bool {
        u128::from(self.ticks) * UNIT >= self.duration(tick_rate)
    }

    /// At one a tick, a Cell actor's steps may outlast the time.
    pub fn has_steps_left(&self, tick_rate: u32) -> bool {
        self.steps_by(self.ticks, tick_rate) < self.steps()
    }
}
