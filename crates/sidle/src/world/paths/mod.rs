//! The quickest paths round tiles and wall actors, from flow fields that last from tick to tick.
//!
//! Invariant: every kind of search gives the same steps, so it doesn't matter which one a field has.

mod best_first;
mod cache;
mod connectivity;
mod cost;
mod eight_way;
mod escape;
mod flow_field;
mod focused;
mod four_way;
mod goal;
mod leeway;
mod obstructions;
mod pathfinder;
mod regions;
mod repair;
mod smooth;
mod straight;
#[cfg(test)]
mod tests;
mod window;

use std::sync::{OnceLock, PoisonError, RwLock};

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility, TagSet, Tile};

use self::cache::FlowFieldCache;
use self::cost::{cost, open_distance};
use self::leeway::KeptAims;
pub(crate) use self::pathfinder::Pathfinder;
use super::wall_actors::{WallActors, WallCell};

#[derive(Default)]
pub(crate) struct Paths {
    /// The fields over the tiles alone.
    fields: RwLock<FlowFieldCache>,
    wall_actors: WallActors,
    aims: KeptAims,
    /// Made when the first wall actor appears.
    walled: Option<Box<Walled>>,
    /// Fields count cells from a map's first. This is a copy of one that has an origin, without it.
    from_zero: OnceLock<Box<Map>>,
}

/// A copy of the map in which the tile under each wall actor is a wall, and the fields over that.
struct Walled {
    /// It has each kind of tile twice: as it is, and then as a wall.
    map: Map,
    fields: RwLock<FlowFieldCache>,
}

impl Walled {
    fn of(map: &Map) -> Option<Box<Self>> {
        let walls = map.kinds().iter().map(|&tile| Tile { tags: tile.tags | TagSet::WALL, ..tile });
        let kinds: Vec<_> = map.kinds().iter().copied().chain(walls).collect();
        u16::try_from(kinds.len()).ok()?;
        let map = Map::new(map.size().x as usize, kinds, map.cells().to_vec(), map.wraps())?;
        Some(Box::new(Self { map, fields: RwLock::default() }))
    }

    fn update(&mut self, tiles: &Map, wall_actors: &WallActors, cell: IVec2) {
        let Some(index) = tiles.index(cell) else { return };
        let shift = if wall_actors.covers(cell) { tiles.kinds().len() as u16 } else { 0 };
        let kinds = [self.map.cells()[index], tiles.cells()[index] + shift];
        self.map.set_kind(index, kinds[1]);
        let change = kinds.map(|kind| self.map.kinds()[usize::from(kind)]);
        unlocked(&mut self.fields).tile_changed(&self.map, cell - tiles.origin(), change);
    }
}

#[inline]
fn from_zero<'a>(copy: &'a OnceLock<Box<Map>>, map: &'a Map) -> &'a Map {
    if map.origin() == IVec2::ZERO {
        return map;
    }
    copy.get_or_init(|| Box::new(map.clone().with_origin(IVec2::ZERO).unwrap_or_else(Map::open)))
}

fn unlocked(fields: &mut RwLock<FlowFieldCache>) -> &mut FlowFieldCache {
    fields.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl Paths {
    pub fn begin_tick(&mut self, tick: u32) {
        self.aims.begin_tick();
        unlocked(&mut self.fields).now = tick;
        if let Some(walled) = &mut self.walled {
            unlocked(&mut walled.fields).now = tick;
        }
    }

    /// Repairs the paths of those to whom the two `tiles` differ. `map` already has the second.
    pub fn tile_changed(&mut self, map: &Map, cell: IVec2, tiles: [Tile; 2]) {
        if let Some((copy, index)) = self.from_zero.get_mut().zip(map.index(cell)) {
            copy.set_kind(index, map.cells()[index]);
        }
        let counted = from_zero(&self.from_zero, map);
        unlocked(&mut self.fields).tile_changed(counted, cell - map.origin(), tiles);
        if let Some(walled) = &mut self.walled {
            walled.update(map, &self.wall_actors, cell);
        }
    }

    #[inline]
    pub fn wall_actors(&self) -> &WallActors {
        &self.wall_actors
    }

    /// `gather` lists the cells that wall actors cover now.
    pub fn place_wall_actors(&mut self, map: &Map, gather: impl FnOnce(&mut Vec<WallCell>)) {
        for cell in self.wall_actors.replace(gather) {
            self.walled = self.walled.take().or_else(|| Walled::of(map));
            if let Some(walled) = &mut self.walled {
                walled.update(map, &self.wall_actors, cell);
            }
        }
    }

    /// A thread must have only one pathfinder at a time.
    #[inline]
    pub fn pathfinder<'a>(&'a self, map: &'a Map) -> Pathfinder<'a> {
        let walled = self.walled.as_deref().map(|walled| (&walled.map, &walled.fields));
        let tiles = from_zero(&self.from_zero, map);
        let (seen, fields) = walled.unwrap_or((tiles, &self.fields));
        Pathfinder::new(seen, tiles, map.origin(), self, fields)
    }

    /// For an actor with these tags. One that is a wall itself goes by the tiles alone, or it would
    /// be in its own way.
    #[inline]
    pub fn pathfinder_for<'a>(&'a self, map: &'a Map, tags: TagSet) -> Pathfinder<'a> {
        match tags.meets(TagSet::WALL) {
            true => {
                let tiles = from_zero(&self.from_zero, map);
                Pathfinder::new(tiles, tiles, map.origin(), self, &self.fields)
            }
            false => self.pathfinder(map),
        }
    }
}

/// Some of the eight directions: a bit for each of [`Compass::TIE_ORDER`].
#[derive(Clone, Copy, Default, PartialEq)]
struct FirstSteps(u8);

impl Iterator for FirstSteps {
    type Item = Compass;

    #[inline]
    fn next(&mut self) -> Option<Compass> {
        let way = Compass::TIE_ORDER.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(*way)
    }
}

impl FirstSteps {
    fn such_that(mobility: Mobility, mut keep: impl FnMut(Compass) -> bool) -> Self {
        let bits = mobility.directions().enumerate().map(|(bit, way)| u8::from(keep(way)) << bit);
        Self(bits.sum())
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Out of line, so that on a map the caller's loop keeps these arguments in registers.
    #[inline(never)]
    fn on_open_floor(mobility: Mobility, from: IVec2, goal: IVec2) -> Self {
        let remaining = |cell| open_distance(mobility, cell, goal);
        Self::such_that(mobility, |way| {
            remaining(from + way.offset()) + cost(way) == remaining(from)
        })
    }
}
