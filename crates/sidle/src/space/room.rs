//! Finds room for an actor that arrives from nowhere: by `Teleport`, by `Respawn`, or out of a new wall.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{Compass, Map, Number, Stream, TagSet, cell_of, cells_under};

use super::Space;
use super::shadows::Shadow;
use crate::library::{Library, physique};
use crate::motion::solver::Physique;
use crate::state::record::Record;

/// Shadows must be fresh before it looks.
pub(crate) struct Newcomer {
    pub entity: Entity,
    /// `None` for a Cell actor.
    pub physique: Option<Physique>,
    pub tags: TagSet,
    pub blocked_by: TagSet,
}

impl Newcomer {
    pub fn of_record(
        record: &Record,
        entity: Entity,
        library: &Library,
        shared: &[Number],
    ) -> Self {
        let mode = library.mode(record.mode(library));
        let physique =
            physique(library.behaviour(mode), |value| record.number(value, library, shared));
        Self { entity, physique, tags: mode.stamp.tags, blocked_by: mode.blocked_by }
    }

    fn cells(&self, at: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        cells_under(at, self.physique.map_or(0.25, |physique| physique.radius))
    }

    /// Whether the tiles alone let it be at `at`, with its feet at `height`.
    pub fn fits_tiles(&self, at: Vec2, height: f32, map: &Map) -> bool {
        let reach = self.physique.map_or(f32::INFINITY, |physique| height + physique.climb);
        self.cells(at)
            .all(|cell| map.tile(cell).is_some_and(|tile| !tile.stops(self.blocked_by, reach)))
    }

    fn fits(&self, at: Vec2, map: &Map, space: &Space) -> bool {
        let height = map.height(cell_of(at));
        let in_the_way = |other: &Shadow| match self.physique {
            None => other.tags.meets(self.blocked_by) && other.reaches(height, 1.0),
            Some(me) => {
                (other.tags.meets(self.blocked_by) || other.blocked_by.meets(self.tags))
                    && other.reaches(height, me.tallness())
                    && other.at.distance(at) < other.radius + me.radius
            }
        };
        let is_free = |cell| {
            !space.occupancy.tags(cell).meets(self.blocked_by)
                && !space.shadows.against(cell, self.tags, self.blocked_by).any(|other| {
                    (other.entity != self.entity || other.entity == Entity::PLACEHOLDER)
                        && in_the_way(other)
                })
        };
        self.fits_tiles(at, height, map) && self.cells(at).all(is_free)
    }

    /// The place itself if it is free, or else the nearest free cell.
    pub fn nearest_room(&self, wanted: Vec2, map: &Map, space: &Space) -> Option<Vec2> {
        if self.physique.is_some()
            && map.tile(cell_of(wanted)).is_some()
            && self.fits(wanted, map, space)
        {
            return Some(wanted);
        }
        let (centre, (first, last)) = (map.clamp(cell_of(wanted)), map.corners());
        let tie =
            |gap: IVec2| Compass::TIE_ORDER.iter().position(|way| way.offset() == gap.signum());
        let rank =
            |cell: IVec2| (cell.distance_squared(centre), tie(cell - centre), cell.y, cell.x);
        let mut best: Option<IVec2> = None;
        for ring in 0..=(centre - first).max(last - centre).max_element().min(1 << 14) {
            if best.is_some_and(|best| rank(best).0 < ring * ring) {
                break;
            }
            let free = ring_of(centre, ring, (first, last))
                .filter(|&cell| !space.occupancy.tags(cell).meets(self.blocked_by))
                .filter(|&cell| map.tile(cell).is_some() && self.fits(cell.as_vec2(), map, space));
            best = free.chain(best).min_by_key(|&cell| rank(cell));
        }
        best.map(|cell| cell.as_vec2())
    }

    /// A cell between two corners that has no wall and nothing in it, each as likely as the next.
    pub fn random_empty_cell(
        &self,
        (first, last): (IVec2, IVec2),
        map: &Map,
        space: &Space,
        stream: &mut Stream,
    ) -> Option<IVec2> {
        /// After so many misses, it is quicker to count the cells that are left.
        const GUESSES: usize = 64;
        let is_vacant = |cell: IVec2| {
            let tile = u32::from(map.tile(cell).is_some_and(|tile| tile.tags != TagSet::NONE));
            space.occupancy.contents(cell).iter().map(|(_, count)| count).sum::<u32>() == tile
                && space.shadows.over(cell).next().is_none()
        };
        let is_empty = |&cell: &IVec2| {
            // The tags alone rule out nearly every cell of a full map.
            let open = map.tile(cell).is_some_and(|tile| {
                !tile.tags.meets(TagSet::WALL) && space.occupancy.tags(cell) == tile.tags
            });
            open && self.fits_tiles(cell.as_vec2(), map.height(cell), map)
                && self.cells(cell.as_vec2()).all(is_vacant)
        };
        let size = last - first + 1;
        let (area, cell) = (size.element_product() as usize, |n: usize| {
            first + IVec2::new(n as i32 % size.x, n as i32 / size.x)
        });
        (0..GUESSES).map(|_| cell(stream.below(area))).find(is_empty).or_else(|| {
            let mut empty = Vec::new();
            for y in first.y..last.y + 1 {
                empty.extend((first.x..last.x + 1).map(|x| IVec2::new(x, y)).filter(is_empty));
            }
            empty.get(stream.below(empty.len())).copied()
        })
    }
}

/// The cells between two corners that are `ring` from `centre` along the longer axis.
fn ring_of(centre: IVec2, ring: i32, (first, last): (IVec2, IVec2)) -> impl Iterator<Item = IVec2> {
    let side = move |axis: usize, offset: i32| {
        // The rows have the corners.
        let (reach, line) = (ring - axis as i32, centre[1 - axis] + offset);
        let (from, to) =
            (first[axis].max(centre[axis] - reach), last[axis].min(centre[axis] + reach));
        let inside = (first[1 - axis]..=last[1 - axis]).contains(&line);
        (from..if inside { to + 1 } else { from }).map(move |along| {
            if axis == 0 { IVec2::new(along, line) } else { IVec2::new(line, along) }
        })
    };
    side(0, -ring).chain(side(0, ring)).chain(side(1, -ring)).chain(side(1, ring))
}
