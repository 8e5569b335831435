//! Finds the [`Site`]s that a pack's discs are heading for, all at once.

use glam::{IVec2, Vec2};

use super::Disc;
use super::lanes::pick;
use super::mover::Mover;
use super::nook::Site;
use super::pack::PACK;
use super::walls::is_hop;

/// What goes in and what comes out are in one place, so the compiler knows that they don't overlap.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Survey {
    motions: [[f32; 4]; PACK],
    starts: [Vec2; PACK],
    remainders: [Vec2; PACK],
    radii: [f32; PACK],
    corners: [Vec2; PACK],
    firsts: [IVec2; PACK],
    overlaps: [u32; PACK],
}

impl Survey {
    #[inline(always)]
    pub fn enter(&mut self, lane: usize, disc: &Disc, mover: &Mover) {
        (self.motions[lane], self.radii[lane]) = (mover.motion(), mover.radius);
        (self.starts[lane], self.remainders[lane]) = (mover.start, disc.momentum.remainder);
    }

    #[inline(always)]
    pub fn find_sites(&mut self, seconds: f32) {
        for lane in 0..PACK {
            let [x, y, pace_x, pace_y] = self.motions[lane];
            let way = Vec2::new(pace_x, pace_y) * seconds;
            let aim = Vec2::new(x, y) + pick(is_hop(way), way, Vec2::ZERO);
            let site = Site::near(self.starts[lane], self.remainders[lane], self.radii[lane], aim);
            (self.corners[lane], self.firsts[lane]) = (site.corner, site.first);
            self.overlaps[lane] = site.overlapped;
        }
    }

    #[inline(always)]
    pub fn site(&self, lane: usize) -> Site {
        Site {
            corner: self.corners[lane],
            first: self.firsts[lane],
            overlapped: self.overlaps[lane],
        }
    }
}
