//! The map and its Cell actors, as one disc finds them during one step.
//!
//! Points and cells here count from the cell in which the disc began the step, and shifts from the
//! disc itself, so they are as precise in the far corner of a map as at its origin.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;
use sidle_format::Map;

use super::Disc;
use super::math::rounded;
use crate::world::ground::{CELL_TALLNESS, ground_under};
use crate::world::occupancy::Occupancy;

pub(super) use crate::world::ground::{SKIN, cells_between, from_cell, inner_radius};

/// What stays put while bodies move.
#[derive(Clone, Copy)]
pub(super) struct StaticWorld<'a> {
    pub map: &'a Map,
    pub occupancy: &'a Occupancy,
    pub passable: &'a FxHashSet<(u32, IVec2)>,
}

pub(super) struct LocalTerrain<'a> {
    pub world: StaticWorld<'a>,
    pub disc: &'a Disc,
    pub origin: IVec2,
    /// Where the disc began the step.
    pub start: Vec2,
    /// The height of its feet, which goes up as it climbs.
    pub feet: f32,
}

impl<'a> LocalTerrain<'a> {
    #[inline]
    pub fn new(world: StaticWorld<'a>, disc: &'a Disc) -> Self {
        let (origin, centre) = rounded(disc.at);
        Self { world, disc, origin, start: disc.at - centre, feet: disc.height }
    }

    /// Whether the edge, a tile or a Cell actor keeps the disc out of a cell.
    #[inline(always)]
    pub fn is_solid(&self, cell: IVec2) -> bool {
        self.is_wall(cell) || self.is_taken(cell)
    }

    #[inline(always)]
    pub fn is_wall(&self, cell: IVec2) -> bool {
        let reach = self.feet + self.disc.physique.climb;
        let tile = self.world.map.tile(self.origin + cell);
        tile.is_none_or(|tile| tile.stops(self.disc.blocked_by, reach))
    }

    /// A Cell actor that stepped onto the disc doesn't count, or it would throw the disc out.
    #[inline(always)]
    fn is_taken(&self, cell: IVec2) -> bool {
        self.has_blocker(cell) && self.is_level_with_occupants(cell) && !self.began_in(cell)
    }

    #[inline(always)]
    fn has_blocker(&self, cell: IVec2) -> bool {
        self.world.occupancy.tags(self.origin + cell).meets(self.disc.blocked_by)
            && !self.world.passable.contains(&(self.disc.owner, self.origin + cell))
    }

    /// Far from the origin, `start` alone can round into what the disc is resting against.
    fn began_in(&self, cell: IVec2) -> bool {
        let Disc { momentum, physique, .. } = self.disc;
        from_cell(self.start + momentum.remainder, cell).length() <= inner_radius(physique.radius)
    }

    /// Whether nothing solid is within `range` of a shift, along either axis.
    pub fn is_clear(&self, shift: Vec2, range: f32) -> bool {
        let point = self.start + shift;
        !cells_between(point - range, point + range).any(|cell| self.is_solid(cell))
    }

    pub fn is_level_with_occupants(&self, cell: IVec2) -> bool {
        let floor = self.world.map.height(self.origin + cell);
        !self.is_above(floor + CELL_TALLNESS)
            && floor < self.feet + self.disc.physique.tallness() - SKIN
    }

    fn is_above(&self, top: f32) -> bool {
        self.feet >= top - SKIN
    }

    /// The cells under the disc that hold a Cell actor that blocks it, each with that actor's top.
    pub fn blockers_below(&self) -> impl Iterator<Item = (IVec2, f32)> {
        let reach = self.disc.physique.radius + SKIN;
        cells_between(self.start - reach, self.start + reach)
            .filter(|&cell| self.has_blocker(cell) && !self.is_wall(cell) && self.began_in(cell))
            .map(|cell| (cell, self.world.map.height(self.origin + cell) + CELL_TALLNESS))
            .filter(|&(_, top)| self.is_above(top))
    }

    /// Lifts its feet onto any rise that it has walked up.
    #[inline]
    pub fn climb_to(&mut self, shift: Vec2) {
        let Disc { physique, blocked_by, .. } = self.disc;
        if physique.climb > 0.0 {
            let at = self.disc.at + shift;
            let ground = ground_under(self.world.map, at, self.feet, physique, *blocked_by);
            self.feet = if ground > self.feet { ground } else { self.feet };
        }
    }
}
