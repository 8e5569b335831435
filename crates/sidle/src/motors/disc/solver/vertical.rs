//! Standing, climbing, jumping and falling.

use sidle_format::{Map, Tile};

use super::Disc;
use super::drive::TOP_SPEED;
use crate::model::Physique;
use crate::world::ground::ground_under;

/// An impact slower than this doesn't bounce, so that bouncing comes to an end.
pub(super) const SLOWEST_BOUNCE: f32 = 0.5;

impl Disc {
    #[inline]
    pub(super) fn ground(&self, map: &Map) -> f32 {
        ground_under(map, self.at, self.height, &self.physique, self.blocked_by)
    }

    #[inline]
    pub(super) fn top(&self) -> f32 {
        self.height + self.physique.tallness()
    }
}

#[inline]
pub(super) fn is_supported(disc: &Disc, ground: f32) -> bool {
    disc.height <= ground + Tile::SLACK && disc.momentum.rise <= 0.0
}

/// Moves a disc up or down for one step, no lower than `ground`.
#[inline]
pub(super) fn fall(disc: &mut Disc, ground: f32, seconds: f32) {
    if disc.height <= ground && disc.momentum.rise == 0.0 {
        disc.height = ground;
    } else {
        fly(disc, ground, seconds);
    }
}

fn fly(disc: &mut Disc, ground: f32, seconds: f32) {
    let Physique { gravity, bounce, .. } = disc.physique;
    let above = if disc.height > ground { disc.height - ground } else { 0.0 };
    let before = disc.momentum.rise.clamp(-TOP_SPEED, TOP_SPEED);
    let after = before - gravity * seconds;
    let climbed = (before + after) * 0.5 * seconds;
    if above + climbed > 0.0 {
        (disc.height, disc.momentum.rise) = (ground + above + climbed, after);
        return;
    }
    // The speed at the floor itself. That at the step's end would feed every bounce.
    let impact = (before * before + 2.0 * gravity * above).sqrt();
    let rebound = impact * bounce;
    let bounces = impact > SLOWEST_BOUNCE && rebound > gravity * seconds;
    (disc.height, disc.momentum.rise) = (ground, if bounces { rebound } else { 0.0 });
}
