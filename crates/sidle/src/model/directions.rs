//! The directions that a Cell actor tries, best first.

use std::hint::select_unpredictable;

use glam::IVec2;
use serde::{Deserialize, Serialize};
use sidle_format::{Compass, Heading};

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

    /// Of some that are known to be distinct.
    #[inline(always)]
    pub(crate) fn distinct(directions: impl DoubleEndedIterator<Item = Option<Compass>>) -> Self {
        Self(directions.rev().fold(0, |later, direction| {
            let with = later << 4 | Self::PRESENT | direction.unwrap_or_default() as u32;
            select_unpredictable(direction.is_some(), with, later)
        }))
    }

    /// Those of [`Compass::TIE_ORDER`] whose bits are set.
    #[inline]
    pub(crate) fn in_tie_order(bits: u8) -> Self {
        static LISTS: [u32; 256] = {
            let (mut lists, mut bits) = ([0; 256], 1_usize);
            while bits < 256 {
                let first = Compass::TIE_ORDER[bits.trailing_zeros() as usize];
                lists[bits] = lists[bits & (bits - 1)] << 4 | Directions::PRESENT | first as u32;
                bits += 1;
            }
            lists
        };
        Self(LISTS[usize::from(bits)])
    }

    /// The first so many of [`Compass::TIE_ORDER`], by their keys, least first.
    #[inline(always)]
    pub(crate) fn by_key<const N: usize>(key: impl Fn(Compass) -> u64) -> Self {
        let keys: [u64; N] = std::array::from_fn(|index| key(Compass::TIE_ORDER[index]));
        // Counting who comes before takes no branch, as sorting would.
        let place =
            |me: usize| (0..N).filter(|&other| (keys[other], other) < (keys[me], me)).count();
        let entry = |me: usize| (Self::PRESENT | Compass::TIE_ORDER[me] as u32) << (4 * place(me));
        Self((0..N).map(entry).sum())
    }

    /// Adds those of `more` that aren't there already.
    #[inline]
    pub(crate) fn append(&mut self, more: Self) {
        if self.is_empty() { *self = more } else { more.for_each(|way| self.push(way)) }
    }

    /// The first, which means nothing if there are none, and the others.
    #[inline]
    pub(crate) fn split_first(self) -> (Compass, Self) {
        (Compass::North.turned(self.0 as u8), Self(self.0 >> 4))
    }

    #[inline]
    pub(crate) fn contains(self, direction: Compass) -> bool {
        const EACH: u32 = 0x1111_1111;
        let differences = self.0 ^ ((Self::PRESENT | direction as u32) * EACH);
        // Only a group of four bits that is 0 borrows its way to a top bit that it didn't have.
        differences.wrapping_sub(EACH) & !differences & (Self::PRESENT * EACH) != 0
    }

    /// Adds a direction at the end, unless it is there already.
    #[inline]
    fn push(&mut self, direction: Compass) {
        if !self.contains(direction) {
            self.0 |= (Self::PRESENT | direction as u32).unbounded_shl(32 - self.0.leading_zeros());
        }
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

/// The directions of a heading that depends on the facing alone, which can be tabled at load.
pub(crate) fn fixed_directions(
    heading: &Heading,
    facing: Compass,
    diagonal: bool,
) -> Option<Directions> {
    let Heading::FirstFree(headings) = heading else {
        return heading.plain(facing).map(|way| toward(Some(way), diagonal));
    };
    let mut directions = Directions::NONE;
    for heading in headings {
        directions.append(fixed_directions(heading, facing, diagonal)?);
    }
    Some(directions)
}

/// A four-way step tries a diagonal's vertical part, then its horizontal one.
#[inline]
pub(crate) fn toward(direction: Option<Compass>, diagonal: bool) -> Directions {
    match direction {
        Some(aslant) if aslant.is_diagonal() && !diagonal => straight(aslant.offset(), false),
        _ => Directions::distinct([direction].into_iter()),
    }
}

/// The longer axis, vertical on a tie, then the other unless it is level.
#[inline]
pub(crate) fn straight(gap: IVec2, diagonal: bool) -> Directions {
    let axis = |part: i32, back: Compass, on: Compass| {
        (part != 0).then_some(select_unpredictable(part < 0, back, on))
    };
    let across = axis(gap.x, Compass::West, Compass::East);
    let down = axis(gap.y, Compass::North, Compass::South);
    let [first, second] =
        select_unpredictable(gap.x.abs() > gap.y.abs(), [across, down], [down, across]);
    let aslant =
        diagonal.then(|| Compass::of_offset(gap).filter(|way| way.is_diagonal())).flatten();
    Directions::distinct([aslant, first, second].into_iter())
}
