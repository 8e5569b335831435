//! Finds the [`TileCorner`]s that a pack's discs are heading for, all at once.

use glam::{IVec2, Vec2};

use super::Disc;
use super::math::pick;
use super::nearby_tiles::TileCorner;
use super::simd_batch::BATCH;
use super::solver_body::SolverBody;
use super::walls::is_hop;

/// What goes in and what comes out are in one place, so the compiler knows that they don't overlap.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct CornerBatch {
    motions: [[f32; 4]; BATCH],
    starts: [Vec2; BATCH],
    remainders: [Vec2; BATCH],
    radii: [f32; BATCH],
    corners: [Vec2; BATCH],
    firsts: [IVec2; BATCH],
    overlaps: [u32; BATCH],
}

impl CornerBatch {
    #[inline(always)]
    pub fn enter(&mut self, lane: usize, disc: &Disc, body: &SolverBody) {
        (self.motions[lane], self.radii[lane]) = (body.motion(), body.radius);
        (self.starts[lane], self.remainders[lane]) = (body.start, disc.momentum.remainder);
    }

    #[inline(always)]
    pub fn find_corners(&mut self, seconds: f32) {
        for lane in 0..BATCH {
            let [x, y, pace_x, pace_y] = self.motions[lane];
            let way = Vec2::new(pace_x, pace_y) * seconds;
            let aim = Vec2::new(x, y) + pick(is_hop(way), way, Vec2::ZERO);
            let tile_corner =
                TileCorner::near(self.starts[lane], self.remainders[lane], self.radii[lane], aim);
            (self.corners[lane], self.firsts[lane]) = (tile_corner.corner, tile_corner.first);
            self.overlaps[lane] = tile_corner.overlapped;
        }
    }

    #[inline(always)]
    pub fn tile_corner(&self, lane: usize) -> TileCorner {
        TileCorner {
            corner: self.corners[lane],
            first: self.firsts[lane],
            overlapped: self.overlaps[lane],
        }
    }
}
