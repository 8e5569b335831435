//! Finds the tiles and Cell actors that a disc met on its way.

use glam::{IVec2, Vec2};
use sidle_format::TagSet;

use super::crossings::closest_approach;
use super::math::smaller;
use super::step::SolverStep;
use super::terrain::{LocalTerrain, SKIN, cells_between, from_cell, inner_radius};
use super::{Disc, DiscContact};
use crate::model::Among;

impl LocalTerrain<'_> {
    /// Like [`Self::report_contacts`], between two shifts that may be far apart.
    pub fn report_contacts_along(&self, index: u32, from: Vec2, to: Vec2, step: &mut SolverStep) {
        if self.disc.partners == TagSet::NONE {
            return;
        }
        let pieces = (from.distance(to) / self.disc.physique.radius.max(1.0)).min(1e5) as u32 + 1;
        let shift = |piece: u32| from.lerp(to, piece as f32 / pieces as f32);
        (0..pieces)
            .for_each(|piece| self.report_contacts(index, shift(piece), shift(piece + 1), step));
    }

    /// Reports the tiles and Cell actors that the disc met between two shifts.
    pub fn report_contacts(&self, index: u32, from: Vec2, to: Vec2, step: &mut SolverStep) {
        let Disc { partners, blocked_by, physique, .. } = *self.disc;
        if partners == TagSet::NONE {
            return;
        }
        let (from, to) = (self.start + from, self.start + to);
        let (outer, inner) = (physique.radius + SKIN, inner_radius(physique.radius));
        for cell in cells_between(from.min(to) - outer, from.max(to) + outer) {
            let place = self.origin + cell;
            if !self.world.occupancy.tags(place).meets(partners) {
                continue;
            }
            let distance = distance_to_cell(from, to, cell);
            if distance > outer {
                continue;
            }
            let tile = self.world.map.tile(place).map(|tile| tile.tags).unwrap_or_default();
            if tile.meets(partners) && self.is_wall(cell) {
                step.report(DiscContact::Tile(index, place));
            }
            // What it can rest against is met at a touch. The rest it must overlap, or a ball as
            // wide as its lane would eat from the lanes on both sides.
            let among = if distance <= inner { Among::All } else { Among::Blockers(blocked_by) };
            if self.is_level_with_occupants(cell) {
                self.report_occupants(index, cell, among, step);
            }
        }
    }

    /// Reports that the disc met these of a cell's occupants, if it wants any reported.
    pub fn report_occupants(&self, index: u32, cell: IVec2, among: Among, step: &mut SolverStep) {
        let place = self.origin + cell;
        let tile = self.world.map.tile(place).map(|tile| tile.tags).unwrap_or_default();
        let met = self.world.occupancy.contents(place).iter().any(|&(stamp, count)| {
            count > u32::from(stamp.tags == tile)
                && stamp.tags.meets(self.disc.partners)
                && among.includes(stamp.tags)
        });
        if met {
            step.report(DiscContact::Occupants(index, place, among));
        }
    }
}

fn distance_to_cell(from: Vec2, to: Vec2, cell: IVec2) -> f32 {
    let (way, offset) = (to - from, (from + to) * 0.5 - cell.as_vec2());
    let crosses = offset.abs().cmple(way.abs() * 0.5 + 0.5).all()
        && offset.perp_dot(way).abs() <= way.abs().element_sum() * 0.5;
    if crosses {
        return 0.0;
    }
    let mut nearest = smaller(from_cell(from, cell).length(), from_cell(to, cell).length());
    for corner in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
        let corner = cell.as_vec2() + Vec2::from(corner);
        nearest = smaller(closest_approach(from - corner, to - corner), nearest);
    }
    nearest
}
