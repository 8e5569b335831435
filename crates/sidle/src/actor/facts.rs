//! One byte an actor that says what this tick has brought it.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range};

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

/// What Observe found out about an actor in the latest tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts(u8);

impl Facts {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const BLOCKED: Self = Self(1);
    pub(crate) const MOVED: Self = Self(2);
    pub(crate) const TOUCHED: Self = Self(4);
    /// The journal follows it.
    pub(crate) const FOLLOWED: Self = Self(8);
    /// It has a step to take in this tick.
    pub(crate) const STEPPING: Self = Self(16);
    /// A host moved it in this tick.
    pub(crate) const SHIFTED: Self = Self(32);
    /// Its rules must be read even if nothing has happened to it.
    pub(crate) const RESTLESS: Self = Self(64);

    /// Those that last until the next Observe.
    pub(crate) const OBSERVED: Self = Self(7);
    /// How many sets of facts a mode's table of reactions tells apart.
    pub(crate) const CASES: usize = 16;

    /// It tried to move, and its position shows that it didn't.
    pub fn blocked(self) -> bool {
        self.has(Self::BLOCKED)
    }

    /// Move changed its position.
    pub fn moved(self) -> bool {
        self.has(Self::MOVED)
    }

    #[inline]
    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    #[inline]
    pub(crate) fn when(self, holds: bool) -> Self {
        Self(self.0 * u8::from(holds))
    }

    #[inline]
    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub(crate) fn case(self) -> usize {
        usize::from(self.0) % Self::CASES
    }

    pub(crate) fn of_case(case: usize) -> Self {
        Self(case as u8)
    }
}

impl BitOr for Facts {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Facts {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Facts {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Finds the rows of a table that have one of some facts, 64 at a time, so that an actor to which
/// nothing happened costs next to nothing. It borrows nothing, so the caller may write the facts.
pub(crate) struct Rows {
    wanted: Facts,
    unread: Range<usize>,
    base: usize,
    found: u64,
}

impl Rows {
    #[inline]
    pub fn with(wanted: Facts, rows: Range<usize>) -> Self {
        Self { wanted, unread: if wanted == Facts::NONE { 0..0 } else { rows }, base: 0, found: 0 }
    }

    #[inline(always)]
    pub fn next(&mut self, facts: &[Facts]) -> Option<usize> {
        while self.found == 0 {
            if self.unread.is_empty() {
                return None;
            }
            self.base = self.unread.start;
            self.unread.start = self.unread.end.min(self.base + 64);
            self.found = matches(&facts[self.base..self.unread.start], self.wanted);
        }
        let row = self.base + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        Some(row)
    }
}

/// A bit for each of up to 64 facts.
fn matches(facts: &[Facts], wanted: Facts) -> u64 {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    const GATHER_LOW_BITS: u64 = 0x0102_0408_1020_4080;
    let (words, rest) = facts.as_chunks::<8>();
    let last = rest.iter().rev().fold(0, |found, facts| found << 1 | u64::from(facts.has(wanted)));
    words.iter().rev().fold(last, |found, word| {
        let bytes =
            u64::from_le_bytes(word.map(|facts| facts.0)) & (EACH_BYTE * u64::from(wanted.0));
        // No fact uses a byte's top bit, so adding 127 sets it just where the byte isn't 0.
        let nonzero = ((bytes + EACH_BYTE * 127) >> 7) & EACH_BYTE;
        found << 8 | nonzero.wrapping_mul(GATHER_LOW_BITS) >> 56
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn rows_finds_what_a_plain_filter_does(bytes in prop::collection::vec(0_u8..128, 0..200), wanted in 0_u8..128, skip in 0_usize..70) {
            let facts: Vec<_> = bytes.into_iter().map(Facts).collect();
            let mut rows = Rows::with(Facts(wanted), skip..facts.len());
            let found: Vec<_> = std::iter::from_fn(|| rows.next(&facts)).collect();
            let expected: Vec<_> = (skip..facts.len()).filter(|&row| facts[row].has(Facts(wanted))).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
