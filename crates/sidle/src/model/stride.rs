//! A Cell actor's place on the grid.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use sidle_format::{Compass, cell_of};

use super::row_mask::each_rare;
use super::{Directions, Pose};

/// A Cell actor's latest step, or the one that it is about to take.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stride {
    pub(crate) at: PackedCell,
    pub(crate) from: PackedCell,
    pub(crate) tries: Directions,
    pub(crate) facing: Compass,
    /// Its mode's, copied here whenever Decide looks at it, so that coasting reads no table.
    #[serde(skip)]
    pub(crate) routine: CodeSet,
    /// What its clock is wound for.
    #[serde(skip)]
    pub(crate) ground: GroundSpeed,
}

impl Stride {
    #[inline]
    pub(crate) fn standing(cell: IVec2, facing: Compass) -> Self {
        Self {
            at: cell.into(),
            from: cell.into(),
            tries: Directions::NONE,
            facing,
            routine: CodeSet::NONE,
            ground: GroundSpeed::UNKNOWN,
        }
    }

    #[inline(always)]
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

    /// Visits the rows of a column that are in a box of cells, or were before their latest step.
    #[inline]
    pub(crate) fn each_within(
        strides: &[Self],
        [least, most]: [IVec2; 2],
        visit: impl FnMut(usize),
    ) {
        let [least, most] =
            [least, most].map(|it| it.clamp(IVec2::splat(-0x8000), IVec2::splat(0x7fff)));
        let (first, size) = (least.as_u16vec2(), (most - least).as_u16vec2());
        // One comparison for each axis, and no branch.
        let holds = |PackedCell(cell): PackedCell| {
            ((cell as u16).wrapping_sub(first.x) <= size.x)
                & (((cell >> 16) as u16).wrapping_sub(first.y) <= size.y)
        };
        each_rare(strides, |stride| holds(stride.at) | holds(stride.from), visit);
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

/// One of the speeds that a map's tiles have, by its place among those for which rates are tabled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroundSpeed(pub u8);

impl GroundSpeed {
    /// It has yet to be looked up, or has no tabled rate. The actor isn't asleep.
    pub const UNKNOWN: Self = Self(u8::MAX);
}

impl Default for GroundSpeed {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

/// A set of the things that a cell may hold. It has room for only the first few.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct CodeSet(pub u16);

impl CodeSet {
    pub const NONE: Self = Self(0);
}
