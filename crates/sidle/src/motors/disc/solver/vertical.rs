//! Standing, climbing, jumping and falling.

use glam::Vec2;
use sidle_format::{Map, TagSet, Tile, cell_of};

use super::Disc;
use super::drive::TOP_SPEED;
use super::math::smaller;
use super::terrain::{cells_between, inner_radius, overlaps};
use crate::model::Physique;

/// An impact slower than this doesn't bounce, so that bouncing comes to an end.
pub(super) const SLOWEST_BOUNCE: f32 = 0.5;

/// The height of what supports a body: the highest tile under it that doesn't stop it.
#[inline]
pub(crate) fn ground_under(
    map: &Map,
    at: Vec2,
    height: f32,
    physique: &Physique,
    blocked_by: TagSet,
) -> f32 {
    if map.is_flat() { 0.0 } else { highest_tile(map, at, height, physique, blocked_by) }
}

fn highest_tile(map: &Map, at: Vec2, height: f32, physique: &Physique, blocked_by: TagSet) -> f32 {
    let (inner, mut highest) = (inner_radius(physique.radius), f32::NEG_INFINITY);
    for cell in cells_between(at - inner, at + inner) {
        if let Some(tile) = map.tile(cell)
            && tile.height > highest
            && !tile.stops(blocked_by, height + physique.climb)
            && overlaps(at, physique.radius, cell)
        {
            highest = tile.height;
        }
    }
    // Inside a wall it neither sinks for ever nor comes out on top.
    if highest == f32::NEG_INFINITY { smaller(map.height(cell_of(at)), height) } else { highest }
}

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
