//! Times a Cell actor's steps, in integers, since floats would put some a tick late.

use std::hint::select_unpredictable;

use bevy_ecs::prelude::*;
use sidle_format::Number;

use super::Facts;

/// One whole step, in the units of [`Rate`] and [`Clock`].
const STEP: i64 = 1 << 60;

/// The share of a step that an actor gains each tick.
///
/// It is rounded up, so a step that exact arithmetic puts on a tick is never late. The excess
/// is under 2⁻⁶⁰ of a step a tick, far too little to make one early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rate {
    gain: i64,
    /// A shade under the inverse of `gain`.
    ticks_per_unit: f64,
}

impl Rate {
    pub const ZERO: Self = Self { gain: 0, ticks_per_unit: f64::INFINITY };

    /// `steps` in `seconds`, on a tile of speed `ground`, held to one step a tick.
    pub fn new(steps: Number, seconds: Number, ground: Number, tick_rate: u32) -> Self {
        let wide = |number: Number| number.billionths().max(0) as u128;
        let gained = wide(steps) * wide(ground);
        let per = wide(seconds) * wide(Number::ONE) * u128::from(tick_rate);
        if gained >= per {
            return Self::of(STEP);
        }
        // Long division, by as many bits at a time as fit. As a rule that is all of them.
        let (mut rate, mut rest, mut bits) = (0, gained, STEP.ilog2());
        while bits > 0 {
            let shift = bits.min(per.leading_zeros());
            let digit = (rest << shift) / per;
            (rate, rest, bits) =
                (rate << shift | digit, (rest << shift) - digit * per, bits - shift);
        }
        Self::of(rate as i64 + i64::from(rest != 0))
    }

    /// A step in so many seconds, which may [come to](Number::in_ticks) a whole number of ticks.
    pub fn every(seconds: Number, ground: Number, tick_rate: u32) -> Self {
        match i64::try_from(seconds.in_ticks(tick_rate)) {
            Ok(ticks) if ticks <= Number::MAX.billionths() => {
                Self::new(Number::ONE, Number::from_billionths(ticks), ground, 1)
            }
            _ => Self::new(Number::ONE, seconds, ground, tick_rate),
        }
    }

    fn of(gain: i64) -> Self {
        Self { gain, ticks_per_unit: (1.0 - 1e-9) / gain as f64 }
    }

    pub fn is_every_tick(self) -> bool {
        self.gain == STEP
    }
}

/// How much of its next step a Cell actor has gained.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Clock(pub i64);

impl Clock {
    /// A due step that had no direction to try.
    pub const WAITING: Self = Self(2 * STEP);

    /// Adds a tick's gain, and says whether a step is due.
    #[inline]
    pub fn wind(&mut self, rate: Rate) -> bool {
        let gained = self.0.wrapping_add(rate.gain);
        let due = (gained >= STEP) & (rate.gain != 0);
        let rest = select_unpredictable(self.0 == Self::WAITING.0, 0, gained.wrapping_sub(STEP));
        self.0 = select_unpredictable(due, rest, gained);
        due
    }

    /// Adds in advance the gains of the coming ticks that can have no step, and gives the facts
    /// that let Decide pass those ticks by.
    #[inline]
    pub fn sleep(&mut self, rate: Rate) -> Facts {
        let ticks = (STEP.wrapping_sub(self.0) as f64 * rate.ticks_per_unit)
            .min(Facts::LONGEST_SLEEP.into()) as u8;
        self.0 = self.0.wrapping_add(rate.gain.wrapping_mul(ticks.into()));
        Facts::sleeping(ticks)
    }

    /// As it stands now, without what [`Self::sleep`] added in advance.
    #[inline]
    pub fn woken(self, rate: Rate, facts: Facts) -> Self {
        Self(self.0.wrapping_sub(rate.gain.wrapping_mul(facts.sleep().into())))
    }

    /// Makes the next step wait √2 times as long.
    pub fn pay_for_diagonal(&mut self) {
        self.0 = self.0.wrapping_sub(((std::f64::consts::SQRT_2 - 1.0) * STEP as f64) as i64);
    }

    /// From 0, just after a step, to 1, when the next is due; `ticks` from now.
    pub fn progress(self, rate: Rate, ticks: f32) -> f32 {
        ((self.0 as f32 + rate.gain as f32 * ticks) / STEP as f32).clamp(0.0, 1.0)
    }

    /// Without the excess from rounding rates up, so that states that play alike compare alike.
    pub fn significant_bits(self) -> u64 {
        (self.0 >> 30) as u64
    }

    /// Fine enough to tell one tick from the next at the least speed that a file can give.
    pub fn telling_bits(self) -> u64 {
        (self.0 >> 20) as u64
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
