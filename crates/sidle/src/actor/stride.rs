//! A Cell actor's place on the grid, and the directions that it tries.

use std::hint::select_unpredictable;

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use sidle_format::{Compass, cell_of};

use super::Pose;
use crate::space::occupancy::Codes;

/// A Cell actor's latest step, or the one that it is about to take.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stride {
    pub(crate) at: PackedCell,
    pub(crate) from: PackedCell,
    pub(crate) tries: Directions,
    pub(crate) facing: Compass,
    /// Its mode's, copied here whenever Decide looks at it, so that coasting reads no table.
    #[serde(skip)]
    pub(crate) routine: Codes,
}

impl Stride {
    pub(crate) fn standing(cell: IVec2, facing: Compass) -> Self {
        Self {
            at: cell.into(),
            from: cell.into(),
            tries: Directions::NONE,
            facing,
            routine: Codes::NONE,
        }
    }

    pub(crate) fn at_pose(pose: &Pose) -> Self {
        Self::standing(cell_of(pose.at), Compass::nearest(pose.facing).unwrap_or_default())
    }

    /// The cell that it is in.
    #[inline]
    pub fn cell(&self) -> IVec2 {
        self.at.into()
    }

    /// The cell that it was in before its latest step; the same one if that step was blocked.
    #[inline]
    pub fn previous_cell(&self) -> IVec2 {
        self.from.into()
    }

    /// The way that its latest step went, unless it was blocked.
    pub(crate) fn direction(&self) -> Option<Compass> {
        let gap = self.cell() - self.previous_cell();
        // A step that seems long has wrapped round the map, and went the other way.
        Compass::of_offset(gap.map(|part| if part.abs() > 1 { -part } else { part }))
    }

    /// For an actor with a [`HostMotor`](crate::HostMotor), the directions that it wants to try, best first.
    /// There are none on a tick when no step is due.
    pub fn directions(&self) -> Directions {
        self.tries
    }
}

/// A cell in one word, which is quicker to copy, add to and compare than two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PackedCell(u32);

impl PackedCell {
    /// The neighbour that way. Only for a cell of a map, where no coordinate is negative.
    #[inline(always)]
    pub fn beside(self, direction: Compass) -> Self {
        const SHIFTS: [i32; 8] = [-0x1_0000, -0xffff, 1, 0x1_0001, 0x1_0000, 0xffff, -1, -0x1_0001];
        Self(self.0.wrapping_add_signed(SHIFTS[direction as usize]))
    }

    /// Its place in a grid whose rows are `pitch` apart, likewise.
    #[inline(always)]
    pub fn index(self, pitch: u32) -> u32 {
        self.0.wrapping_sub((self.0 >> 16).wrapping_mul(0x1_0000 - pitch))
    }

    /// Its centre, likewise.
    #[inline(always)]
    pub fn centre(self) -> Vec2 {
        Vec2::new((self.0 as u16).into(), ((self.0 >> 16) as u16).into())
    }
}

impl From<IVec2> for PackedCell {
    #[inline]
    fn from(cell: IVec2) -> Self {
        Self(u32::from(cell.x as u16) | (cell.y as u32) << 16)
    }
}

impl From<PackedCell> for IVec2 {
    #[inline]
    fn from(cell: PackedCell) -> Self {
        Self::new((cell.0 as i16).into(), cell.0 as i32 >> 16)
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

    /// Adds a direction at the end, unless it is there already.
    #[inline]
    fn push(&mut self, direction: Compass) {
        const EACH: u32 = 0x1111_1111;
        let entry = Self::PRESENT | direction as u32;
        let differences = self.0 ^ (entry * EACH);
        // Only a group of four bits that is 0 borrows its way to a top bit that it didn't have.
        if differences.wrapping_sub(EACH) & !differences & (Self::PRESENT * EACH) == 0 {
            self.0 |= entry.unbounded_shl(32 - self.0.leading_zeros());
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
