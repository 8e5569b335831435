//! The cells under a disc, and the ground that they give it.

use glam::{IVec2, Vec2};
use sidle_format::{Map, TagSet, Tile, cell_of};

use crate::model::Physique;
use crate::support::scalar::{FARTHEST, larger, rounded, smaller};

/// Things this close are touching, and things that overlap by no more are only touching.
pub(crate) const SKIN: f32 = 1e-3;

/// How tall a Cell actor is.
pub(crate) const CELL_TALLNESS: f32 = 1.0;

/// The height of what supports a body: the highest tile under it that doesn't stop it.
#[inline]
pub(crate) fn ground_under(
    map: &Map,
    at: Vec2,
    height: f32,
    physique: &Physique,
    blocked_by: TagSet,
) -> f32 {
    let is_on_flat = || {
        height.to_bits() == 0
            && physique.radius <= 1.0
            && map.is_flat_near(rounded(at.clamp(-FARTHEST, FARTHEST)).0)
    };
    if map.is_flat() || is_on_flat() {
        0.0
    } else {
        highest_tile(map, at, height, physique, blocked_by)
    }
}

#[inline(never)]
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

/// Where a disc's way sets out from. That is its centre, unless this hangs over a drop, when it is the nearest point of the ledge.
#[inline(never)]
pub(crate) fn foothold(map: &Map, at: Vec2, height: f32, radius: f32, climb: f32) -> Vec2 {
    const INSIDE: Vec2 = Vec2::splat(0.49);
    if radius > 0.5 || height <= map.height(cell_of(at)) + climb + Tile::SLACK {
        return at;
    }
    let supports = |&cell: &IVec2| map.height(cell) == height && overlaps(at, radius, cell);
    let ledges = cells_between(at - radius, at + radius).filter(supports).map(|it| it.as_vec2());
    let points = ledges.map(|cell| at.clamp(cell - INSIDE, cell + INSIDE));
    points.min_by_key(|point| point.distance_squared(at).to_bits()).unwrap_or(at)
}

/// What a disc must be nearer than to overlap something, rather than graze it.
#[inline]
pub(crate) fn inner_radius(radius: f32) -> f32 {
    larger(radius - SKIN, radius * 0.5)
}

/// From the nearest point of a cell to `point`.
#[inline]
pub(crate) fn from_cell(point: Vec2, cell: IVec2) -> Vec2 {
    let offset = point - cell.as_vec2();
    offset - offset.clamp(Vec2::splat(-0.5), Vec2::splat(0.5))
}

/// The cells that a box touches, in reading order.
#[inline(always)]
pub(crate) fn cells_between(low: Vec2, high: Vec2) -> impl Iterator<Item = IVec2> {
    let cell = |point: Vec2| {
        let shifted = (point + 0.5).clamp(-FARTHEST, FARTHEST);
        let (nearest, centre) = rounded(shifted);
        nearest - IVec2::from(centre.cmpgt(shifted))
    };
    let (first, last) = (cell(low), cell(high));
    let mut next = first;
    std::iter::from_fn(move || {
        let cell = next;
        next = if cell.x < last.x { cell + IVec2::X } else { IVec2::new(first.x, cell.y + 1) };
        (cell.y <= last.y).then_some(cell)
    })
}

/// Whether a disc is in a cell by more than a graze.
#[inline]
pub(crate) fn overlaps(centre: Vec2, radius: f32, cell: IVec2) -> bool {
    let inner = inner_radius(radius);
    from_cell(centre, cell).length_squared() <= inner * inner
}
