//! Finds the rows of a table that have some fact, 64 at a time, so that an actor to which nothing
//! has happened costs next to nothing.

use std::ops::Range;

use wide::i16x16;

use super::Facts;

/// Some of up to 64 neighbouring rows, by their place among them.
#[derive(Clone, Copy)]
pub(crate) struct Marks(u64);

impl Marks {
    /// The most rows that it covers.
    pub const ROWS: usize = 64;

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
        let (wide, rest) = facts.as_chunks::<16>();
        let last =
            rest.iter().rev().fold(0, |marks, facts| marks << 1 | u64::from(facts.has(wanted)));
        let sixteen = |facts: &[Facts; 16]| {
            let lanes = i16x16::from_array(facts.map(Facts::lane)) & i16x16::splat(wanted.lane());
            !lanes.simd_eq(i16x16::ZERO).to_bitmask() as u16
        };
        Self(wide.iter().rev().fold(last, |marks, facts| marks << 16 | u64::from(sixteen(facts))))
    }

    #[inline]
    pub fn first(mut self) -> Option<usize> {
        self.next()
    }

    #[inline]
    pub fn is_full(self) -> bool {
        self.0 == u64::MAX
    }

    /// Leaves out this row and those before it.
    #[inline]
    pub fn after(self, row: usize) -> Self {
        Self(self.0 & (!1 << row))
    }
}

impl Iterator for Marks {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let row = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(row)
    }
}

/// Splits rows into ranges that [`Marks`] can cover.
#[inline]
pub(crate) fn chunks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(Marks::ROWS).map(move |first| first..rows.end.min(first + Marks::ROWS))
}

/// Every row that has one of the `wanted` facts.
#[inline]
pub(crate) fn rows_with(facts: &[Facts], wanted: Facts) -> impl Iterator<Item = usize> {
    chunks(0..facts.len()).flat_map(move |rows| {
        Marks::of(&facts[rows.clone()], wanted).map(move |row| rows.start + row)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn marks_are_what_a_plain_filter_finds(cases in prop::collection::vec(0_usize..512, 0..200), wanted in 0_usize..512) {
            let (facts, wanted): (Vec<_>, _) = (cases.into_iter().map(Facts::of_case).collect(), Facts::of_case(wanted));
            let expected: Vec<_> = (0..facts.len()).filter(|&row| facts[row].has(wanted)).collect();
            prop_assert_eq!(rows_with(&facts, wanted).collect::<Vec<_>>(), expected);
        }
    }
}
