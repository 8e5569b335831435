//! A Cell actor's place on the grid, and the clock that times its steps.

use std::hint::select_unpredictable;

use bevy_ecs::prelude::*;
use glam::{I16Vec2, IVec2};
use serde::{Deserialize, Serialize};
use sidle_format::{Compass, Number, cell_of};

use super::Pose;

/// A Cell actor's latest step, or the one that it is about to take.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stride {
    pub(crate) at: I16Vec2,
    pub(crate) from: I16Vec2,
    pub(crate) tries: Directions,
    pub(crate) facing: Compass,
}

impl Stride {
    pub(crate) fn standing(cell: IVec2, facing: Compass) -> Self {
        Self { at: cell.as_i16vec2(), from: cell.as_i16vec2(), tries: Directions::NONE, facing }
    }

    pub(crate) fn at_pose(pose: &Pose) -> Self {
        Self::standing(cell_of(pose.at), Compass::nearest(pose.facing).unwrap_or_default())
    }

    /// The cell that it is in.
    #[inline]
    pub fn cell(&self) -> IVec2 {
        self.at.as_ivec2()
    }

    /// The cell that it was in before its latest step; the same one if that step was blocked.
    #[inline]
    pub fn previous_cell(&self) -> IVec2 {
        self.from.as_ivec2()
    }

    /// The way that its latest step went, unless it was blocked.
    pub(crate) fn direction(&self) -> Option<Compass> {
        let gap = self.cell() - self.previous_cell();
        // A step that seems long has wrapped round the map, and went the other way.
        Compass::of_offset(gap.map(|part| if part.abs() > 1 { -part } else { part }))
    }

    /// Between Decide and Observe, the directions that it wants to try, best first.
    /// There are none on a tick when no step is due.
    pub fn directions(&self) -> Directions {
        self.tries
    }
}

/// Distinct directions, in order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Directions(u32);

impl Directions {
    /// No direction.
    pub const NONE: Self = Self(0);
    /// Each takes four bits: this one, and three for the direction.
    const PRESENT: u32 = 8;

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The first, which means nothing if there are none, and the others.
    #[inline]
    pub(crate) fn split_first(self) -> (Compass, Self) {
        (Compass::North.turned(self.0 as u8), Self(self.0 >> 4))
    }

    /// Adds a direction at the end, unless it is there already.
    pub(crate) fn push(&mut self, direction: Compass) {
        let mut length = 0;
        for known in *self {
            if known == direction {
                return;
            }
            length += 1;
        }
        self.0 |= (Self::PRESENT | direction as u32).checked_shl(4 * length).unwrap_or(0);
    }
}

impl Iterator for Directions {
    type Item = Compass;

    #[inline]
    fn next(&mut self) -> Option<Compass> {
        let (first, rest) = self.split_first();
        (!std::mem::replace(self, rest).is_empty()).then_some(first)
    }
}

impl Extend<Compass> for Directions {
    fn extend<I: IntoIterator<Item = Compass>>(&mut self, directions: I) {
        directions.into_iter().for_each(|direction| self.push(direction));
    }
}

impl std::fmt::Debug for Directions {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_list().entries(*self).finish()
    }
}

/// One whole step, in the units of [`Rate`] and [`Clock`].
const STEP: i64 = 1 << 60;

/// The share of a step that an actor gains each tick.
///
/// It is rounded up, so a step that exact arithmetic puts on a tick is never late. The excess
/// is under 2⁻⁶⁰ of a step a tick, far too little to make one early.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rate(i64);

impl Rate {
    /// `steps` in `seconds`, on a tile of speed `ground`, held to one step a tick.
    pub fn new(steps: Number, seconds: Number, ground: Number, tick_rate: u32) -> Self {
        let wide = |number: Number| number.billionths().max(0) as u128;
        let gained = wide(steps) * wide(ground);
        let per = wide(seconds) * wide(Number::ONE) * u128::from(tick_rate);
        if gained >= per {
            return Self(STEP);
        }
        // Long division, 20 bits at a time, since the whole product would not fit.
        let (rate, rest) = (0..3).fold((0, gained), |(rate, rest), _| {
            (rate << 20 | ((rest << 20) / per), (rest << 20) % per)
        });
        Self(rate as i64 + i64::from(rest != 0))
    }
}

/// How much of its next step a Cell actor has gained.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock(i64);

impl Clock {
    /// A due step that had no direction to try.
    pub const WAITING: Self = Self(2 * STEP);

    /// Adds a tick's gain, and says whether a step is due.
    #[inline]
    pub fn wind(&mut self, rate: Rate) -> bool {
        let gained = self.0.wrapping_add(rate.0);
        let due = (gained >= STEP) & (rate.0 != 0);
        let rest = select_unpredictable(self.0 == Self::WAITING.0, 0, gained.wrapping_sub(STEP));
        self.0 = select_unpredictable(due, rest, gained);
        due
    }

    /// Makes the next step wait √2 times as long.
    pub fn pay_for_diagonal(&mut self) {
        self.0 -= ((std::f64::consts::SQRT_2 - 1.0) * STEP as f64) as i64;
    }

    /// From 0, just after a step, to 1, when the next is due; `ticks` from now.
    pub fn progress(self, rate: Rate, ticks: f32) -> f32 {
        ((self.0 as f32 + rate.0 as f32 * ticks) / STEP as f32).clamp(0.0, 1.0)
    }

    /// Without the excess from rounding rates up, so that states that play alike compare alike.
    pub fn significant_bits(self) -> u64 {
        (self.0 >> 30) as u64
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn steps_fall_on_the_ticks_that_exact_arithmetic_gives(millis in 1_i64..5000, tick_rate in 1_u32..=1000) {
            let every = Number::from_billionths(millis * 1_000_000);
            let (rate, mut clock, mut steps) = (Rate::new(Number::ONE, every, Number::ONE, tick_rate), Clock::default(), 0);
            for tick in 1..20_000 {
                steps += i64::from(clock.wind(rate));
                prop_assert_eq!(steps, tick.min(tick * 1000 / (millis * i64::from(tick_rate))));
            }
        }
    }
}
