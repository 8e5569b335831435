//! A Cell actor's place on the grid, and the directions that it tries.

use bevy_ecs::prelude::*;
use glam::{I16Vec2, IVec2};
use serde::{Deserialize, Serialize};
use sidle_format::{Compass, cell_of};

use super::Pose;

/// A Cell actor's latest step, or the one that it is about to take.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stride {
    pub(crate) at: I16Vec2,
    pub(crate) from: I16Vec2,
    pub(crate) tries: Directions,
    pub(crate) facing: Compass,
}

impl Stride {
    pub(crate) fn standing(cell: IVec2, facing: Compass) -> Self {
        Self { at: cell.as_i16vec2(), from: cell.as_i16vec2(), tries: Directions::NONE, facing }
    }

    pub(crate) fn at_pose(pose: &Pose) -> Self {
        Self::standing(cell_of(pose.at), Compass::nearest(pose.facing).unwrap_or_default())
    }

    /// The cell that it is in.
    #[inline]
    pub fn cell(&self) -> IVec2 {
        self.at.as_ivec2()
    }

    /// The cell that it was in before its latest step; the same one if that step was blocked.
    #[inline]
    pub fn previous_cell(&self) -> IVec2 {
        self.from.as_ivec2()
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

    /// The first, which means nothing if there are none, and the others.
    #[inline]
    pub(crate) fn split_first(self) -> (Compass, Self) {
        (Compass::North.turned(self.0 as u8), Self(self.0 >> 4))
    }

    /// Adds a direction at the end, unless it is there already.
    pub(crate) fn push(&mut self, direction: Compass) {
        let mut length = 0;
        for known in *self {
            if known == direction {
                return;
            }
            length += 1;
        }
        self.0 |= (Self::PRESENT | direction as u32).checked_shl(4 * length).unwrap_or(0);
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
