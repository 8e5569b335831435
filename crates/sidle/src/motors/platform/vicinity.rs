//! Roughly where the boxes are, so that a crowd of others that is far from them costs next to nothing.

use glam::{DVec2, IVec2, UVec2};

use crate::world::side_view::geometry::Rect;

/// 64 × 64 bits over the bounds of some rectangles.
pub(super) struct Vicinity {
    bounds: Rect,
    /// Bits to a cell.
    scale: DVec2,
    rows: [u64; 64],
}

impl Vicinity {
    pub fn of(areas: impl Iterator<Item = Rect> + Clone) -> Self {
        let none = Rect { min: DVec2::MAX, max: DVec2::MIN };
        let bounds = areas
            .clone()
            .fold(none, |all, one| Rect { min: all.min.min(one.min), max: all.max.max(one.max) });
        let mut this =
            Self { bounds, scale: 64.0 / (bounds.max - bounds.min).max(DVec2::ONE), rows: [0; 64] };
        for area in areas {
            let (rows, columns) = this.bits(area);
            this.rows[rows].iter_mut().for_each(|row| *row |= columns);
        }
        this
    }

    #[inline]
    fn bits(&self, area: Rect) -> (std::ops::Range<usize>, u64) {
        let bit =
            |at: DVec2| ((at - self.bounds.min) * self.scale).as_uvec2().min(UVec2::splat(63));
        let (first, last) = (bit(area.min), bit(area.max));
        (
            first.y.min(last.y) as usize..last.y as usize + 1,
            u64::MAX << first.x & u64::MAX >> (63 - last.x),
        )
    }

    /// True at least if it meets one of the rectangles.
    #[inline]
    pub fn meets(&self, area: Rect) -> bool {
        let (rows, columns) = self.bits(area);
        self.bounds.meets(area) && self.rows[rows].iter().any(|row| row & columns != 0)
    }

    /// The first and the last cell that are within so many cells of its bounds.
    pub fn corners(&self, margin: f64) -> [IVec2; 2] {
        let Rect { min, max } = self.bounds.grown(margin + 2.0);
        [min.as_ivec2(), max.max(min).as_ivec2()]
    }
}
