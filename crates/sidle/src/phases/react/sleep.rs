//! Lets a body sleep through React while its rules wait only for a [timer](crate::compile::Timer),
//! a touch or a block. Its clocks are wound in advance, and its facts count the ticks down.
//!
//! Invariant: whatever reads a sleeper's clocks takes off the ticks that it has yet to sleep.

use crate::compile::Timer;
use crate::eval::Batch;
use crate::model::{Blackboard, Facts, RowMask, chunks};
use crate::support::simd::widest;

/// What ends a sleep early.
const DISTURBED: Facts = Facts::BLOCKED.with(Facts::TOUCHED).with(Facts::FOLLOWED);

/// Takes a table of bodies through one tick. Those that sleep through it lose `ALWAYS_REACTS`.
pub(super) fn pass_tick(facts: &mut [Facts], blackboards: &mut [Blackboard]) {
    widest(
        facts.len(),
        #[inline(always)]
        || {
            for rows in chunks(0..blackboards.len()) {
                let facts = &mut facts[rows.clone()];
                for row in RowMask::of(facts, Facts::ASLEEP) & RowMask::of(facts, DISTURBED) {
                    blackboards[rows.start + row].wake(&mut facts[row]);
                }
                facts.iter_mut().for_each(|facts| *facts = facts.after_sleeping_a_tick());
            }
        },
    );
}

/// Puts to sleep some members whose rules have just come to nothing, and says for how long.
pub(super) fn begin(
    batch: &mut Batch,
    timers: &[Timer],
    idle: RowMask,
    sleeps: &mut [u8; RowMask::ROWS],
) {
    idle.for_each(|row| sleeps[row] = Facts::LONGEST_SLEEP);
    for timer in timers {
        batch.in_until = timer.in_until;
        batch.cut_short(timer, idle, sleeps);
    }
    batch.in_until = false;
    for row in idle {
        sleeps[row] = batch.blackboard_mut(row).map_or(0, |kept| kept.sleep(sleeps[row]));
    }
}
