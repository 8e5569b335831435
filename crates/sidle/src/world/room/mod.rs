//! Finds room for an actor that arrives from nowhere: by `Teleport`, by `Respawn`, or out of a new wall.

mod cache;
mod empty_cells;
pub(crate) mod eviction;
mod ring_search;

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{Map, Number, Outline, Stream, TagSet, cell_of};

use self::empty_cells::EmptyCellCounts;
use self::ring_search::RingSearch;
use super::Space;
use super::colliders::Collider;
use super::record::Record;
use crate::compile::{Library, Mode, physique};
use crate::model::Physique;

pub(crate) use self::cache::SearchCache;

/// An actor that needs room. Colliders must be refreshed before it looks.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub entity: Entity,
    /// `None` for a Cell actor.
    pub physique: Option<Physique>,
    pub outline: Outline,
    pub tags: TagSet,
    pub blocked_by: TagSet,
}

impl Placement {
    pub fn of_record(
        record: &Record,
        entity: Entity,
        library: &Library,
        shared: &[Number],
    ) -> Self {
        let mode = library.mode(record.mode(library));
        let physique =
            physique(library.behaviour(mode), |value| record.number(value, library, shared));
        Self::of(entity, mode, physique, record.outline(library, shared))
    }

    pub fn of(entity: Entity, mode: &Mode, physique: Option<Physique>, outline: Outline) -> Self {
        Self { entity, physique, outline, tags: mode.stamp.tags, blocked_by: mode.blocked_by }
    }

    /// Whether the same places would suit both.
    fn is_like(&self, other: &Self) -> bool {
        (self.physique, self.outline, self.tags, self.blocked_by)
            == (other.physique, other.outline, other.tags, other.blocked_by)
    }

    fn cells(&self, at: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        self.outline.cells(at)
    }

    /// The cells from which it would cover this one.
    fn covering(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        self.cells(cell.as_vec2() - 2.0 * self.outline.offset())
    }

    /// Whether the tiles alone let it be at `at`, with its feet at `height`.
    pub fn fits_tiles(&self, at: Vec2, height: f32, map: &Map) -> bool {
        // A Cell actor stands on whatever height it is put at.
        let climb = self.physique.map_or(f32::INFINITY, |physique| physique.climb);
        let admits = |tile| !self.outline.is_stopped_by(tile, self.blocked_by, height + climb);
        self.cells(at).all(|cell| map.tile(cell).is_some_and(admits))
    }

    fn overlaps(&self, at: Vec2, other: &Collider) -> bool {
        match (self.outline, other.outline()) {
            (Outline::Disc(mine), Outline::Disc(theirs)) => other.at.distance(at) < theirs + mine,
            // Boxes rest right against one another.
            (mine, theirs) => mine.separation(at, theirs, other.at) < -super::ground::SKIN,
        }
    }

    /// Whether what the grid has in a cell blocks it. A box may be in a one-way platform.
    fn is_taken(&self, cell: IVec2, map: &Map, space: &Space) -> bool {
        space.occupancy.tags(cell).meets(self.blocked_by)
            && !(matches!(self.outline, Outline::Box(_))
                && map.tile(cell).is_some_and(|tile| tile.one_way))
    }

    pub fn fits(&self, at: Vec2, map: &Map, space: &Space) -> bool {
        let height = map.height(cell_of(at));
        let in_the_way = |other: &Collider| match self.physique {
            None => other.tags.meets(self.blocked_by) && other.reaches(height, 1.0),
            Some(me) => {
                (other.tags.meets(self.blocked_by) || other.blocked_by.meets(self.tags))
                    && other.reaches(height, me.tallness())
                    && self.overlaps(at, other)
            }
        };
        let is_free = |cell| {
            !self.is_taken(cell, map, space)
                && !space.colliders.against(cell, self.tags, self.blocked_by).any(|other| {
                    (other.entity != self.entity || other.entity == Entity::PLACEHOLDER)
                        && in_the_way(other)
                })
        };
        self.fits_tiles(at, height, map) && self.cells(at).all(is_free)
    }

    /// The place itself if it is free, or else the nearest free cell.
    pub fn nearest_room(&self, wanted: Vec2, map: &Map, space: &mut Space) -> Option<Vec2> {
        if self.physique.is_some()
            && map.tile(cell_of(wanted)).is_some()
            && self.fits(wanted, map, space)
        {
            return Some(wanted);
        }
        let centre = map.clamp(cell_of(wanted));
        let SearchCache { nearest, changed, .. } = &mut space.searches;
        let kept = nearest.resume(self, centre, changed, RingSearch::reconsider);
        let mut search = kept.unwrap_or_else(|| RingSearch::new(centre));
        let is_free = |cell: IVec2| {
            !space.occupancy.tags(cell).meets(self.blocked_by)
                && map.tile(cell).is_some()
                && self.fits(cell.as_vec2(), map, space)
        };
        let found = if is_free(centre) { Some(centre) } else { search.find(map, is_free) };
        if search.is_long() {
            space.searches.nearest.keep(self, centre, search, &space.searches.changed);
        }
        found.map(|cell| cell.as_vec2())
    }

    /// A cell between two corners that has no wall and nothing in it, each as likely as the next.
    pub fn random_empty_cell(
        &self,
        (first, last): (IVec2, IVec2),
        map: &Map,
        space: &mut Space,
        stream: &mut Stream,
    ) -> Option<IVec2> {
        /// After so many misses, it is quicker to count the cells that are left.
        const GUESSES: usize = 64;
        let size = last - first + 1;
        let mut guess = |_| {
            let index = stream.below(size.element_product() as usize) as i32;
            first + IVec2::new(index % size.x, index / size.x)
        };
        if let Some(cell) =
            (0..GUESSES).map(&mut guess).find(|&cell| self.is_empty(cell, map, space))
        {
            return Some(cell);
        }
        let corners = (first, last);
        let SearchCache { counts, changed, .. } = &mut space.searches;
        let kept = counts.resume(self, corners, changed, EmptyCellCounts::reconsider);
        let mut empty_cells = kept.unwrap_or_else(|| EmptyCellCounts::new(corners));
        let found = empty_cells.draw(stream, |cell| self.is_empty(cell, map, space));
        space.searches.counts.keep(self, corners, empty_cells, &space.searches.changed);
        found
    }

    fn is_empty(&self, cell: IVec2, map: &Map, space: &Space) -> bool {
        let is_vacant = |cell: IVec2| {
            let tile = u32::from(map.tile(cell).is_some_and(|tile| tile.tags != TagSet::NONE));
            space.occupancy.contents(cell).iter().map(|(_, count)| count).sum::<u32>() == tile
                && space.colliders.over(cell).next().is_none()
        };
        // The tags alone rule out nearly every cell of a full map.
        let open = map.tile(cell).is_some_and(|tile| {
            !tile.tags.meets(TagSet::WALL) && space.occupancy.tags(cell) == tile.tags
        });
        open && self.fits_tiles(cell.as_vec2(), map.height(cell), map)
            && self.cells(cell.as_vec2()).all(is_vacant)
    }
}
