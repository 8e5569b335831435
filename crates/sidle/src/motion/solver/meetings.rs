//! Finds what a disc met on its way.

use glam::{IVec2, Vec2};

use super::terrain::{SKIN, Terrain, cells_between, from_cell, inner_radius};
use super::{Disc, Meeting};

/// How many of the latest meetings are searched for a duplicate.
const RECENT: usize = 8;

impl Terrain<'_> {
    /// Reports the tiles and Cell actors that the disc met between two points.
    pub fn notice(&self, index: u32, from: Vec2, to: Vec2, meetings: &mut Vec<Meeting>) {
        let Disc { partners, blocked_by, physique, .. } = *self.disc;
        let (outer, inner) = (physique.radius + SKIN, inner_radius(physique.radius));
        let mut report = |meeting| {
            if !meetings.iter().rev().take(RECENT).any(|&known| known == meeting) {
                meetings.push(meeting);
            }
        };
        for cell in cells_between(from.min(to) - outer, from.max(to) + outer) {
            let place = self.origin + cell;
            if !self.scenery.occupancy.tags(place).meets(partners) {
                continue;
            }
            let distance = distance_to_cell(from, to, cell);
            if distance > outer {
                continue;
            }
            let tile = self.scenery.map.tile(place).map(|tile| tile.tags).unwrap_or_default();
            if tile.meets(partners) && self.is_wall(cell) {
                report(Meeting::Tile(index, place));
            }
            // What it can rest against is met at a touch. The rest it must overlap, or a ball as
            // wide as its lane would eat from the lanes on both sides.
            let met = self.scenery.occupancy.contents(place).iter().any(|&(stamp, count)| {
                count > u32::from(stamp.tags == tile)
                    && stamp.tags.meets(partners)
                    && (distance <= inner || stamp.tags.meets(blocked_by))
            });
            if met && self.is_level_with_occupants(cell) {
                report(Meeting::Occupants(index, place));
            }
        }
    }
}

/// How near to the origin a point comes on its way from `from` to `to`.
#[inline]
pub(super) fn closest_approach(from: Vec2, to: Vec2) -> f32 {
    let way = to - from;
    match (from.dot(way) < 0.0, to.dot(way) > 0.0) {
        (true, true) => from.perp_dot(way).abs() / way.length(),
        (true, false) => to.length(),
        (false, _) => from.length(),
    }
}

fn distance_to_cell(from: Vec2, to: Vec2, cell: IVec2) -> f32 {
    let (way, offset) = (to - from, (from + to) * 0.5 - cell.as_vec2());
    let crosses = offset.abs().cmple(way.abs() * 0.5 + 0.5).all()
        && offset.perp_dot(way).abs() <= way.abs().element_sum() * 0.5;
    if crosses {
        return 0.0;
    }
    let corners = [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)]
        .map(|corner| cell.as_vec2() + Vec2::from(corner))
        .map(|corner| closest_approach(from - corner, to - corner));
    let ends = [from, to].map(|end| from_cell(end, cell).length());
    corners.into_iter().chain(ends).fold(f32::INFINITY, f32::min)
}
