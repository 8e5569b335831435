//! How each mode steps on each speed of ground, in rows that are small enough to stay in the cache.

use sidle_format::{Move, Number, Value};

use super::{Mode, Variant};
use crate::model::{CodeSet, Facts, Rate};

#[derive(Clone, Copy)]
pub(crate) struct Gait {
    /// Zero if it has no `Step`, or if its rate varies.
    pub rate: Rate,
    /// The facts that it has after Decide, whether or not a step is due.
    pub standing: Facts,
    /// Its mode's, if that [coasts](Mode::coasts).
    pub routine: CodeSet,
    /// Decide can pass it by until its next step.
    pub sleeps: bool,
    /// Whether it needs directions on a tick with no step due, and on one with.
    pub thinks: [bool; 2],
}

impl Gait {
    /// For a rate that is worked out afresh on each tick.
    #[inline]
    pub fn varying(mode: &Mode, rate: Rate) -> Self {
        let routine = if mode.coasts { mode.routine } else { CodeSet::NONE };
        let thinks = [mode.attentive, mode.attentive || !mode.coasts];
        Self { rate, standing: mode.standing, routine, sleeps: false, thinks }
    }

    fn steady(mode: &Mode, rate: Rate) -> Self {
        // A diagonal step takes longer than a tick.
        let is_plain = mode.coasts && !mode.attentive && !mode.movement.is_diagonal();
        Self {
            standing: mode.standing | Facts::ALWAYS_STEPS.when(is_plain && rate.is_every_tick()),
            sleeps: !mode.attentive && !rate.is_every_tick(),
            ..Self::varying(mode, rate)
        }
    }
}

/// For each mode, and for each of some speeds of ground.
pub(super) fn table(
    modes: &[Mode],
    variants: &[Variant],
    speeds: &[Number],
    tick_rate: u32,
) -> Vec<Gait> {
    let gait = |mode: &Mode, ground| {
        let params = &variants[mode.variant.index()].params;
        let number = |value: &Value| (!mode.rate_varies).then(|| value.get(params, &[]));
        Gait::steady(mode, step_rate(&mode.movement, ground, tick_rate, number))
    };
    modes.iter().flat_map(|mode| speeds.iter().map(|&ground| gait(mode, ground))).collect()
}

/// How fast a move steps on a tile of speed `ground`.
pub(crate) fn step_rate(
    movement: &Move,
    ground: Number,
    tick_rate: u32,
    number: impl Fn(&Value) -> Option<Number>,
) -> Rate {
    match movement {
        Move::Step { speed: Some(speed), .. } => number(speed)
            .map_or(Rate::ZERO, |speed| Rate::new(speed, Number::ONE, ground, tick_rate)),
        Move::Step { every: Some(every), .. } => {
            number(every).map_or(Rate::ZERO, |every| Rate::every(every, ground, tick_rate))
        }
        _ => Rate::ZERO,
    }
}
