//! What a crowd sees of the rest of the world.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Mobility, TagSet, cell_of, limits};
use smallvec::SmallVec;

use super::crowd::{Occupant, Surroundings};
use crate::eval::WorldView;
use crate::model::{Clock, Directions, Rate, Stride};
use crate::phases::decide::rates::Rates;
use crate::phases::decide::{Driver, Stepper};
use crate::world::paths::Pathfinder;
use crate::world::walker::Walker;

/// A Cell actor or a segment that stays put. A segment's entity is its owner.
#[derive(Clone, Copy)]
pub(super) struct Fixture {
    entity: Entity,
    tags: TagSet,
    is_segment: bool,
}

pub(super) struct Strangers<'a, 'v, 'w, 's, 'qw, 'qs> {
    pub world: &'a WorldView<'v, 'w, 's>,
    pub steppers: &'a Query<'qw, 'qs, Stepper>,
    pub drivers: &'a Query<'qw, 'qs, Driver, Without<Stride>>,
    pub pathfinder: Pathfinder<'a>,
    /// One for each agent.
    pub walkers: &'a [Walker],
    /// The grid holds no identities, so the first agent to meet a stranger lists them, within some corners.
    pub fixtures: &'a mut FxHashMap<IVec2, Fixture>,
    pub listed: Option<[IVec2; 2]>,
}

impl Surroundings for Strangers<'_, '_, '_, '_, '_, '_> {
    #[inline]
    fn first_steps(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> Directions {
        self.pathfinder.first_steps(mobility, from, goal)
    }

    #[inline]
    fn is_taken(&self, agent: usize, cell: IVec2) -> bool {
        !self.walkers[agent].is_free(cell, self.world.library.map(), self.world.space)
    }

    #[inline(always)]
    fn may_hold(&self, cell: IVec2, tags: TagSet) -> bool {
        self.world.space.occupancy.look(cell).is_none_or(|held| held.meets(tags))
    }

    #[inline(always)]
    fn prefetch(&self, cell: IVec2) {
        self.world.space.occupancy.prefetch_round(cell);
    }

    fn tail(&self, agent: usize) -> SmallVec<[IVec2; 16]> {
        let tail = self.world.queries.tails.get(self.walkers[agent].entity);
        tail.iter().flat_map(|(.., tail)| tail.segments()).map(|it| it.cell()).collect()
    }

    fn stranger(&mut self, agent: usize, cell: IVec2, goal: IVec2) -> Occupant {
        let covers = |[least, most]: [IVec2; 2]| {
            cell.min(goal).cmpge(least).all() && cell.max(goal).cmple(most).all()
        };
        if !self.listed.is_some_and(covers) {
            self.list_fixtures([cell, goal]);
        }
        let (walker, world) = (&self.walkers[agent], self.world);
        let (map, blocked_by) = (world.library.map(), walker.mobility.blocked_by);
        let pushes =
            self.steppers.get(walker.entity).map(|(_, it, ..)| world.library.mode(it.mode));
        let pushes = pushes.map_or(TagSet::NONE, |mode| mode.pushes);
        let head_at =
            |cell| self.fixtures.get(&cell).filter(|it| !it.is_segment).map(|it| it.entity);
        if let Some(fixture) = self.fixtures.get(&cell)
            && fixture.tags.meets(blocked_by)
            && !fixture.tags.meets(pushes)
        {
            let is_target = head_at(cell).is_some() && head_at(cell) == head_at(goal);
            return if is_target { Occupant::Target } else { Occupant::Still };
        }
        let paused =
            |cell| world.space.sleepers.in_cell(cell).filter(|it| it.tags.meets(blocked_by));
        if paused(cell).next().is_some() {
            let heads = |cell| paused(cell).filter(|it| !it.is_segment).map(|it| it.entity);
            let is_target = heads(cell).any(|here| heads(goal).any(|there| there == here));
            return if is_target { Occupant::Target } else { Occupant::Still };
        }
        if let Ok((_, _, tail)) = world.queries.tails.get(walker.entity)
            && tail.segments().any(|segment| segment.cell() == cell)
        {
            return Occupant::Still;
        }
        let mut bodies = walker.bodies(cell, map, world.space);
        let Some(body) = bodies.find(|body| walker.meets_bodies && body.tags.meets(blocked_by))
        else {
            return Occupant::Passing;
        };
        if cell_of(body.at) == goal {
            return Occupant::Target;
        }
        match self.drivers.get(body.entity) {
            Ok((_, _, _, _, _, facts, ..)) if facts.moved() => Occupant::Passing,
            _ => Occupant::Still,
        }
    }
}

impl Strangers<'_, '_, '_, '_, '_, '_> {
    /// At first those round the agents and these cells, and the second time all.
    fn list_fixtures(&mut self, cells: [IVec2; 2]) {
        const AROUND: i32 = 16;
        let (library, all) =
            (self.world.library, self.walkers.iter().map(|it| it.cell).chain(cells));
        let [least, most] = match self.listed {
            None => [all.clone().fold(IVec2::MAX, IVec2::min), all.fold(IVec2::MIN, IVec2::max)],
            Some(_) => [IVec2::MIN, IVec2::MAX],
        };
        let [least, most] =
            [least.saturating_sub(IVec2::splat(AROUND)), most.saturating_add(IVec2::splat(AROUND))];
        self.listed = Some([least, most]);
        let blockers: TagSet = self.walkers.iter().map(|it| it.mobility.blocked_by).collect();
        self.fixtures.clear();
        // Where two share a cell, the order of the query mustn't decide.
        let rank = |fixture: &Fixture| {
            let id = self.steppers.get(fixture.entity).ok().map(|(_, actor, ..)| actor.id);
            (fixture.is_segment, id)
        };
        let mut add = |cell, new: Fixture| {
            if new.tags.meets(blockers) {
                let old = self.fixtures.entry(cell).or_insert(new);
                if old.entity != new.entity && rank(&new) < rank(old) {
                    *old = new;
                }
            }
        };
        let mut rates = Rates::default();
        for (entities, actors, clocks, strides, _, blackboards, ..) in
            self.steppers.contiguous_iter().into_iter().flatten()
        {
            let visit = |row: usize| {
                let (entity, id, stride) = (entities[row], actors[row].mode, &strides[row]);
                let is_moving = stride.at != stride.from
                    && clocks[row] != Clock::WAITING
                    && rates.current(id, stride, blackboards.map(|it| &it[row]), self.world)
                        != Rate::ZERO;
                if is_moving {
                    return;
                }
                let mode = library.mode(id);
                let head = Fixture { entity, tags: mode.stamp.tags, is_segment: false };
                mode.mobility().square(stride.cell()).for_each(|cell| add(cell, head));
                if mode.has_tail
                    && let Ok((_, _, tail)) = self.world.queries.tails.get(entity)
                {
                    let segment = Fixture { entity, tags: TagSet::TAIL, is_segment: true };
                    tail.segments().for_each(|it| add(it.cell(), segment));
                }
            };
            // All of a table have tails, which may reach anywhere, or none has.
            let has_tails =
                entities.first().is_some_and(|&it| self.world.queries.tails.contains(it));
            let near = [least.saturating_sub(IVec2::splat(limits::CELL_SIZE as i32)), most];
            Stride::each_within(
                strides,
                if has_tails { [IVec2::MIN, IVec2::MAX] } else { near },
                visit,
            );
        }
    }
}
