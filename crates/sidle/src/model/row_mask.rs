//! Finds the rows of a table that have some fact, 64 at a time, so that an actor to which nothing
//! has happened costs next to nothing.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range};

use bevy_ecs::change_detection::{ContiguousMut, Tick};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x16};

use super::Facts;
use crate::support::simd::widest;

/// Some of up to 64 neighbouring rows, by their place among them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RowMask(u64);

impl RowMask {
    /// The most rows that it covers.
    pub const ROWS: usize = 64;
    pub const NONE: Self = Self(0);
    pub const FIRST: Self = Self(1);

    /// All of so many rows.
    #[inline]
    pub fn up_to(rows: usize) -> Self {
        Self(!u64::MAX.unbounded_shl(rows as u32))
    }

    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn only(row: usize) -> Self {
        Self(1 << row)
    }

    /// Those that have one of the `wanted` facts.
    #[inline(always)]
    pub fn of(facts: &[Facts], wanted: Facts) -> Self {
        // The same either way, but with the length known the loop unrolls.
        match <&[Facts; Self::ROWS]>::try_from(facts) {
            Ok(whole) => Self::gather(whole, wanted),
            Err(_) => Self::gather(facts, wanted),
        }
    }

    #[inline(always)]
    fn gather(facts: &[Facts], wanted: Facts) -> Self {
        let (sixteens, rest) = facts.as_chunks::<16>();
        let mut bits =
            rest.iter().rev().fold(0, |bits, row| bits << 1 | u64::from(row.has(wanted)));
        // The baseline is known when compiling, so this inlines into any caller.
        dispatch!(Level::baseline(), simd => for sixteen in sixteens.iter().rev() {
            let found = i16x16::simd_from(simd, sixteen.map(Facts::lane)) & wanted.lane();
            bits = bits << 16 | u64::from(!found.simd_eq(0).to_bitmask() as u16);
        });
        Self(bits)
    }

    #[inline]
    pub fn first(mut self) -> Option<usize> {
        self.next()
    }

    #[inline]
    pub fn is_full(self) -> bool {
        self.0 == u64::MAX
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn has(self, row: usize) -> bool {
        self.0 >> row & 1 == 1
    }

    #[inline]
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Visits each in turn, in a loop that can be unrolled or vectorised if they are all there.
    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(usize)) {
        if self.is_full() {
            for row in 0..Self::ROWS {
                visit(row);
            }
        } else {
            for row in self {
                visit(row);
            }
        }
    }

    /// Those that pass a test. It takes no branch on the results.
    #[inline(always)]
    pub fn such_that(self, mut test: impl FnMut(usize) -> bool) -> Self {
        let mut kept = 0;
        for row in self {
            kept |= u64::from(test(row)) << row;
        }
        Self(kept)
    }

    /// Leaves out those before this row.
    #[inline]
    pub fn onward_from(self, row: usize) -> Self {
        Self(self.0 & (u64::MAX << row))
    }
}

impl BitAnd for RowMask {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for RowMask {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RowMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Iterator for RowMask {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let row = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(row)
    }
}

/// Splits rows into ranges that [`RowMask`] can cover.
#[inline]
pub(crate) fn chunks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(RowMask::ROWS).map(move |first| first..rows.end.min(first + RowMask::ROWS))
}

/// Visits the rows of a column that pass a test, which few do. If the test has no branch, the rest go by in vector instructions.
#[inline(always)]
pub(crate) fn each_rare<T>(column: &[T], test: impl Fn(&T) -> bool, mut visit: impl FnMut(usize)) {
    widest(
        column.len(),
        #[inline(always)]
        || {
            for rows in chunks(0..column.len()) {
                let mut any = false;
                for value in &column[rows.clone()] {
                    any |= test(value);
                }
                if any {
                    rows.filter(|&row| test(&column[row])).for_each(&mut visit);
                }
            }
        },
    );
}

/// A column to write without marking it as changed.
#[inline]
pub(crate) fn unmarked<T>(column: ContiguousMut<'_, T>) -> &mut [T] {
    ContiguousMut::bypass_change_detection_split(column).0
}

/// Lends a column, when each of its rows last changed, and the time now, to mark rows as changed one by one.
#[inline]
pub(crate) fn mark_some<T>(
    column: ContiguousMut<'_, T>,
    work: impl FnOnce(&mut [T], &mut [Tick], Tick),
) {
    let (values, mut ticks) = ContiguousMut::bypass_change_detection_split(column);
    let now = ticks.this_run();
    work(values, ticks.changed_mut(), now);
    // That leaves the table's summary to mark, without which a `Changed` filter would pass it by.
    ticks.slice(0..0).mark_all_as_changed();
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn masks_are_what_a_plain_filter_finds(cases in prop::collection::vec(0_usize..512, 0..200), wanted in 0_usize..512) {
            let (facts, wanted): (Vec<_>, _) = (cases.into_iter().map(Facts::of_case).collect(), Facts::of_case(wanted));
            let expected: Vec<_> = (0..facts.len()).filter(|&row| facts[row].has(wanted)).collect();
            let marked = chunks(0..facts.len()).flat_map(|rows| RowMask::of(&facts[rows.clone()], wanted).map(move |row| rows.start + row));
            prop_assert_eq!((Facts::count(&facts, wanted), Facts::any(&facts, wanted)), (expected.len(), !expected.is_empty()));
            prop_assert_eq!(marked.collect::<Vec<_>>(), expected);
        }
    }
}
