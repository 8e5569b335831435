//! Shortest paths round the tiles, from flow fields that chasers share.

mod cache;
mod connectivity;
mod cost;
mod eight_way;
mod flow_field;
mod four_way;
mod smooth;
mod squares;
#[cfg(test)]
mod tests;
mod window;

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility, Tile};

use self::cache::FlowFieldCache;
use self::cost::{cost, open_distance};
use self::flow_field::{FlowField, Lookup};
use crate::model::Directions;

#[derive(Default)]
pub(crate) struct Paths(RwLock<FlowFieldCache>);

impl Paths {
    pub fn begin_tick(&mut self, tick: u32) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).now = tick;
    }

    /// Forgets the paths of those to whom the two `tiles` differ.
    pub fn tile_changed(&mut self, map: &Map, cell: IVec2, tiles: [Tile; 2]) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).tile_changed(map, cell, tiles);
    }

    /// A thread must have only one pathfinder at a time.
    pub fn pathfinder<'a>(&'a self, map: &'a Map) -> Pathfinder<'a> {
        let fields = self.0.read().unwrap_or_else(PoisonError::into_inner);
        Pathfinder { map, paths: self, lock: CacheLock::Shared(fields), latest: usize::MAX }
    }
}

/// Some of the eight directions: a bit for each of [`Compass::TIE_ORDER`].
#[derive(Clone, Copy, Default)]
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
    fn such_that(mobility: Mobility, keep: impl Fn(Compass) -> bool) -> Self {
        let bits = mobility.directions().enumerate().map(|(bit, way)| u8::from(keep(way)) << bit);
        Self(bits.sum())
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

/// Answers one question after another. Pathfinders on other threads read the same fields meanwhile,
/// until one of them needs a field grown.
pub(crate) struct Pathfinder<'a> {
    map: &'a Map,
    paths: &'a Paths,
    lock: CacheLock<'a>,
    /// The field last asked about, which the next asker often wants too.
    latest: usize,
}

enum CacheLock<'a> {
    Shared(RwLockReadGuard<'a, FlowFieldCache>),
    Exclusive(RwLockWriteGuard<'a, FlowFieldCache>),
    Released,
}

impl Pathfinder<'_> {
    /// Every first step of a shortest path, in the order that ties are broken.
    #[inline]
    pub fn first_steps(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> Directions {
        let ways = if from == goal {
            FirstSteps::default()
        } else if mobility.size > 1 {
            self.ways_to_cover(mobility, from, goal).unwrap_or_default()
        } else if self.map.is_open() {
            FirstSteps::on_open_floor(mobility, from, goal)
        } else {
            self.ways(mobility, from, goal).unwrap_or_default()
        };
        Directions::in_tie_order(ways.0)
    }

    #[inline]
    pub fn can_reach(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> bool {
        if mobility.size > 1 {
            return self.map.tile(goal).is_some()
                && self.ways_to_cover(mobility, from, goal).is_some();
        }
        from == goal
            || (self.map.tile(goal).is_some()
                && (self.map.is_open() || self.ways(mobility, from, goal).is_some()))
    }

    /// `None` if there is no path. Otherwise the goal's field is now the latest.
    #[inline(always)]
    fn ways(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> Option<FirstSteps> {
        match self
            .field()
            .filter(|field| field.key() == (goal, mobility))
            .map(|field| field.known(from))
        {
            Some(Lookup::Steps(ways)) => Some(ways),
            _ => self.search(mobility, from, goal),
        }
    }

    #[inline(never)]
    fn search(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> Option<FirstSteps> {
        if mobility.admits(self.map, from) {
            return self.look_up(mobility, from, goal);
        }
        // An actor may find itself on a tile that blocks it. It can leave, but no path leads through there.
        let mut lengths = || Compass::ALL.map(|way| self.length_by(way, mobility, from, goal));
        // Twice, since a later neighbour may make the field start afresh.
        let (_, lengths) = (lengths(), lengths());
        let shortest = lengths.into_iter().flatten().min()?;
        Some(FirstSteps::such_that(mobility, |way| lengths[way as usize] == Some(shortest)))
    }

    /// The length of the shortest path that begins with this step.
    fn length_by(
        &mut self,
        way: Compass,
        mobility: Mobility,
        from: IVec2,
        goal: IVec2,
    ) -> Option<u32> {
        let next = mobility
            .step(self.map, from, way)
            .filter(|_| mobility.directions().any(|may| may == way))?;
        self.look_up(mobility, next, goal)?;
        Some(self.field()?.distance(self.map, next).saturating_add(cost(way)))
    }

    /// From a cell that the actor can be in.
    fn look_up(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> Option<FirstSteps> {
        let (map, fields) = (self.map, self.fields()?);
        if !mobility.admits(map, goal) || fields.are_apart(map, mobility, from, goal) {
            return None;
        }
        let (index, known) = match fields.look_up(mobility, from, goal) {
            None | Some((_, Lookup::NotYet)) => self.fields_mut()?.grow(map, mobility, from, goal),
            Some(found) => found,
        };
        self.latest = index;
        if let Lookup::Steps(ways) = known { Some(ways) } else { None }
    }

    #[inline(always)]
    fn field(&self) -> Option<&FlowField> {
        self.fields()?.all.get(self.latest)
    }

    #[inline(always)]
    fn fields(&self) -> Option<&FlowFieldCache> {
        match &self.lock {
            CacheLock::Shared(fields) => Some(fields),
            CacheLock::Exclusive(fields) => Some(fields),
            CacheLock::Released => None,
        }
    }

    fn fields_mut(&mut self) -> Option<&mut FlowFieldCache> {
        if let CacheLock::Shared(_) = self.lock {
            self.lock = CacheLock::Released;
            self.lock =
                CacheLock::Exclusive(self.paths.0.write().unwrap_or_else(PoisonError::into_inner));
        }
        if let CacheLock::Exclusive(fields) = &mut self.lock { Some(fields) } else { None }
    }
}
