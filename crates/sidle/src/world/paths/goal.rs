//! What a flow field leads to.

use std::hash::{Hash, Hasher};

use glam::IVec2;
use sidle_format::Mobility;
use smallvec::SmallVec;

use super::regions::RegionId;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Goal {
    pub cell: IVec2,
    pub arrival: Arrival,
    pub mobility: Mobility,
}

/// Where a path to a cell may end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Arrival {
    /// In that very cell.
    Exact,
    /// Wherever the actor's square covers it.
    Covering,
    /// In any of a region's cells that are nearest to it.
    NearestIn(RegionId),
}

/// The cells in which paths end.
pub(super) type Ends = SmallVec<[IVec2; 4]>;

impl Goal {
    /// An actor has arrived once any of its cells is the goal.
    #[inline]
    pub fn covering(mobility: Mobility, cell: IVec2) -> Self {
        let arrival = if mobility.size > 1 { Arrival::Covering } else { Arrival::Exact };
        Self { cell, arrival, mobility }
    }
}

// A `climb` is never NaN.
impl Eq for Goal {}

impl Hash for Goal {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Mobility { blocked_by, climb, .. } = self.mobility;
        // Adding 0 makes -0 into 0, which it equals.
        (self.cell, self.arrival, blocked_by, (climb + 0.0).to_bits()).hash(state);
    }
}

/// From the nearest cell of an actor's square to another cell.
#[inline]
pub(super) fn gap_from_square(mobility: Mobility, first: IVec2, to: IVec2) -> IVec2 {
    to - mobility.nearest_covered(first, to)
}
