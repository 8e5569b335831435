//! Finds the [`Site`]s that a squad's discs are heading for, all at once.

use glam::{IVec2, Vec2};

use super::Disc;
use super::lanes::pick;
use super::mover::Mover;
use super::nook::Site;
use super::squad::SQUAD;
use super::walls::is_hop;

/// What goes in and what comes out are in one place, so the compiler knows that they don't overlap.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Survey {
    motions: [[f32; 4]; SQUAD],
    starts: [Vec2; SQUAD],
    remainders: [Vec2; SQUAD],
    radii: [f32; SQUAD],
    corners: [Vec2; SQUAD],
    firsts: [IVec2; SQUAD],
    overlaps: [u32; SQUAD],
}

impl Survey {
    #[inline(always)]
    pub fn enter(&mut self, lane: usize, disc: &Disc, mover: &Mover) {
        (self.motions[lane], self.radii[lane]) = (mover.motion(), mover.radius);
        (self.starts[lane], self.remainders[lane]) = (mover.start, disc.momentum.remainder);
    }

    #[inline(always)]
    pub fn find_sites(&mut self, seconds: f32) {
        for lane in 0..SQUAD {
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
