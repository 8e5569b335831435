//! Compares each Cell actor's cell with the one that it stepped from.

use std::hint::select_unpredictable;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use crate::model::{Facts, Pose, RowMask, Stride, chunks, mark_some, unmarked};
use crate::support::simd::widest;
use crate::support::threads;

pub(super) type Stepper = (&'static Stride, &'static mut Facts, &'static mut Pose);

/// A row with neither of these has nothing to compare.
const TRIED: Facts = Facts::STEPPING.with(Facts::DISPLACED);
/// Fewer rows than this aren't worth another thread.
const SHARE: usize = 1 << 17;

struct Steps<'t> {
    strides: &'t [Stride],
    facts: &'t mut [Facts],
    /// When each pose last changed.
    changed: &'t mut [Tick],
}

threads::columns!(Steps { strides, facts, changed });

pub(super) fn compare(mut steppers: Query<Stepper>) {
    let Ok(tables) = steppers.contiguous_iter_mut() else { return };
    for (strides, facts, poses) in
        tables.filter(|table| Facts::any(&table.1, TRIED | Facts::OBSERVED))
    {
        let facts = unmarked(facts);
        mark_some(poses, |_, changed, now| {
            let (table, shares) =
                (Steps { strides, facts, changed }, threads::shares(strides.len(), SHARE));
            threads::share_rows((table, strides.len()), shares, &mut vec![], |rows, ()| {
                widest(
                    rows.facts.len(),
                    #[inline(always)]
                    || rows.compare(now),
                )
            });
        });
    }
}

impl Steps<'_> {
    #[inline(always)]
    fn compare(self, now: Tick) {
        for rows in chunks(0..self.facts.len()) {
            let (strides, facts, changed) = (
                &self.strides[rows.clone()],
                &mut self.facts[rows.clone()],
                &mut self.changed[rows],
            );
            let tried = RowMask::of(facts, TRIED);
            facts.iter_mut().for_each(|facts| *facts = facts.without(Facts::OBSERVED));
            let mut compare = |row: usize| {
                let moved = strides[row].at != strides[row].from;
                let blocked = facts[row].has(Facts::STEPPING) & !moved;
                facts[row] |= Facts::MOVED.when(moved) | Facts::BLOCKED.when(blocked);
                changed[row] =
                    Tick::new(select_unpredictable(moved, now.get(), changed[row].get()));
            };
            match tried.is_full() {
                true => {
                    for row in 0..strides.len() {
                        compare(row)
                    }
                }
                false => tried.for_each(&mut compare),
            }
        }
    }
}
