//! Answers an actor's questions about the way, from the fields.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility};

use super::cache::FlowFieldCache;
use super::cost::time;
use super::flow_field::{FlowField, Lookup, NEAR};
use super::goal::{Arrival, Goal, gap_from_square};
use super::leeway::KeptAims;
use super::{FirstSteps, Paths};
use crate::model::Directions;
use crate::world::wall_actors::WallActors;

/// Answers one question after another. Pathfinders on other threads read the same fields meanwhile,
/// until one of them needs a field grown.
pub(crate) struct Pathfinder<'a> {
    /// With the wall actors as walls, if they are in this asker's way.
    pub(super) map: &'a Map,
    tiles: &'a Map,
    /// Questions and wall actors are in the world's cells, and all else counts from this one.
    pub(super) origin: IVec2,
    wall_actors: &'a WallActors,
    fields: &'a RwLock<FlowFieldCache>,
    lock: CacheLock<'a>,
    pub(super) aims: &'a KeptAims,
    /// The field last asked about, which the next asker often wants too.
    pub(super) latest: usize,
}

enum CacheLock<'a> {
    Shared(RwLockReadGuard<'a, FlowFieldCache>),
    Exclusive(RwLockWriteGuard<'a, FlowFieldCache>),
    Released,
}

impl<'a> Pathfinder<'a> {
    #[inline]
    pub(super) fn new(
        map: &'a Map,
        tiles: &'a Map,
        origin: IVec2,
        paths: &'a Paths,
        fields: &'a RwLock<FlowFieldCache>,
    ) -> Self {
        let lock = CacheLock::Shared(fields.read().unwrap_or_else(PoisonError::into_inner));
        let Paths { wall_actors, aims, .. } = paths;
        Self { map, tiles, origin, wall_actors, fields, lock, aims, latest: usize::MAX }
    }

    /// Whether they are among its walls.
    #[inline]
    pub(super) fn has_wall_actors(&self) -> bool {
        !std::ptr::eq(self.map, self.tiles)
    }

    /// Every first step of a quickest path, in the order that ties are broken. With no path, they
    /// lead to the nearest cell that the actor can reach and come back from.
    #[inline]
    pub fn first_steps(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> Directions {
        let (from, goal) = (from - self.origin, goal - self.origin);
        let gap = gap_from_square(mobility, from, goal);
        let ways = if gap == IVec2::ZERO {
            FirstSteps::default()
        } else if self.map.is_open() {
            FirstSteps::on_open_floor(mobility, from, from + gap)
        } else {
            let ways = self.steps(Goal::covering(mobility, goal), from);
            ways.or_else(|| self.approach(mobility, from, goal)).unwrap_or_default()
        };
        Directions::in_tie_order(ways.0)
    }

    #[inline]
    pub fn can_reach(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> bool {
        let (from, goal) = (from - self.origin, goal - self.origin);
        let has_way = |this: &mut Self| {
            this.map.is_open()
                || this.steps(Goal::covering(mobility, goal), from).is_some()
                || this.can_reach_wall_actor(mobility, from, goal).is_some()
        };
        gap_from_square(mobility, from, goal) == IVec2::ZERO
            || (self.map.tile(goal).is_some() && has_way(self))
    }

    /// A target is never in its own way, so it is enough to get beside one that is a wall.
    #[inline(never)]
    fn can_reach_wall_actor(&mut self, mobility: Mobility, from: IVec2, cell: IVec2) -> Option<()> {
        self.wall_actors.covers(cell + self.origin).then_some(())?;
        let goal = self.nearest_goal(mobility, from, cell)?;
        self.ways(goal, from)?;
        let is_beside = |&end: &IVec2| !self.steps_into_wall_actor(mobility, end, cell).is_empty();
        self.field()?.ends().iter().any(is_beside).then_some(())
    }

    #[inline(never)]
    fn approach(&mut self, mobility: Mobility, from: IVec2, cell: IVec2) -> Option<FirstSteps> {
        let goal = self.nearest_goal(mobility, from, cell)?;
        let ways = self.ways(goal, from)?;
        Some(if ways.is_empty() { self.steps_into_wall_actor(mobility, from, cell) } else { ways })
    }

    /// The steps that only a wall actor on the goal stops.
    pub(super) fn steps_into_wall_actor(
        &self,
        mobility: Mobility,
        from: IVec2,
        goal: IVec2,
    ) -> FirstSteps {
        FirstSteps::such_that(Mobility { diagonal: false, ..mobility }, |way| {
            mobility.step(self.tiles, from, way).is_some_and(|next| {
                mobility
                    .square(next)
                    .any(|cell| self.wall_actors.joins(cell + self.origin, goal + self.origin))
            })
        })
    }

    /// What to make for when there is no way to a cell. `None` if the actor is shut in on a tile that blocks it.
    pub(super) fn nearest_goal(
        &mut self,
        mobility: Mobility,
        from: IVec2,
        cell: IVec2,
    ) -> Option<Goal> {
        let map = self.map;
        let inside = if mobility.admits(map, from) {
            from
        } else {
            let exits = mobility.directions().filter_map(|way| mobility.step(map, from, way));
            exits.min_by_key(|exit| exit.manhattan_distance(map.clamp(cell)))?
        };
        let region = match self.fields()?.region(map, mobility, inside) {
            Some(region) => region,
            None => self.fields_mut()?.find_region(map, mobility, inside)?,
        };
        Some(Goal { cell, arrival: Arrival::NearestIn(region), mobility })
    }

    /// `None` if there is no path.
    #[inline(always)]
    fn steps(&mut self, goal: Goal, from: IVec2) -> Option<FirstSteps> {
        let known = self.latest_ways(goal, from);
        known.or_else(|| self.direct_steps(goal, from)).or_else(|| self.search(goal, from))
    }

    /// The same, and if there is one, the goal's field is now the latest.
    #[inline(always)]
    pub(super) fn ways(&mut self, goal: Goal, from: IVec2) -> Option<FirstSteps> {
        self.latest_ways(goal, from).or_else(|| self.search(goal, from))
    }

    #[inline(always)]
    pub(super) fn latest_ways(&self, goal: Goal, from: IVec2) -> Option<FirstSteps> {
        self.field().filter(|field| field.goal == goal)?.ways(from)
    }

    /// Spares a field for each of many near goals.
    #[inline(never)]
    fn direct_steps(&self, goal: Goal, from: IVec2) -> Option<FirstSteps> {
        let Mobility { diagonal, wraps, .. } = goal.mobility;
        let is_near = goal.cell.chebyshev_distance(from) <= NEAR;
        let wraps = wraps && self.map.wraps();
        let is_simple = !diagonal && !wraps && goal.arrival == Arrival::Exact;
        (is_near && is_simple).then_some(())?;
        self.fields()?.obstructions(goal.mobility)?.direct_steps(self.map, from, goal.cell)
    }

    #[inline(never)]
    fn search(&mut self, goal: Goal, from: IVec2) -> Option<FirstSteps> {
        if goal.mobility.admits(self.map, from) {
            return self.look_up(goal, from);
        }
        // An actor may find itself on a tile that blocks it. It can leave, but no path leads through there.
        let times = Compass::ALL.map(|way| self.time_by(way, goal, from));
        let least = times.into_iter().flatten().min()?;
        Some(FirstSteps::such_that(goal.mobility, |way| times[way as usize] == Some(least)))
    }

    /// How long the quickest path takes that begins with this step.
    fn time_by(&mut self, way: Compass, goal: Goal, from: IVec2) -> Option<u32> {
        let next = (goal.mobility.step(self.map, from, way))
            .filter(|_| goal.mobility.directions().any(|may| may == way))?;
        self.look_up(goal, next)?;
        Some(self.field()?.distance(self.map, next).saturating_add(time(self.map, from, way)))
    }

    /// From a cell that the actor can be in.
    fn look_up(&mut self, goal: Goal, from: IVec2) -> Option<FirstSteps> {
        let (map, fields) = (self.map, self.fields()?);
        let (index, known) = match fields.look_up(goal, from) {
            None | Some((_, Lookup::NotYet)) if fields.are_apart(map, goal, from) => return None,
            None | Some((_, Lookup::NotYet)) => self.fields_mut()?.grow(map, goal, from),
            Some(found) => found,
        };
        self.latest = index;
        if let Lookup::Steps(ways) = known { Some(ways) } else { None }
    }

    #[inline(always)]
    pub(super) fn field(&self) -> Option<&FlowField> {
        self.fields()?.all.get(self.latest)
    }

    #[inline(always)]
    pub(super) fn fields(&self) -> Option<&FlowFieldCache> {
        match &self.lock {
            CacheLock::Shared(fields) => Some(fields),
            CacheLock::Exclusive(fields) => Some(fields),
            CacheLock::Released => None,
        }
    }

    pub(super) fn fields_mut(&mut self) -> Option<&mut FlowFieldCache> {
        if let CacheLock::Shared(_) = self.lock {
            self.lock = CacheLock::Released;
            self.lock =
                CacheLock::Exclusive(self.fields.write().unwrap_or_else(PoisonError::into_inner));
        }
        if let CacheLock::Exclusive(fields) = &mut self.lock { Some(fields) } else { None }
    }
}
