//! What a crowd sees of the rest of the world.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Mobility, TagSet, cell_of};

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
    /// The grid holds no identities, so the first agent to meet a stranger lists them.
    pub fixtures: &'a mut FxHashMap<IVec2, Fixture>,
    pub are_listed: bool,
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

    fn stranger(&mut self, agent: usize, cell: IVec2, goal: IVec2) -> Occupant {
        if !std::mem::replace(&mut self.are_listed, true) {
            self.list_fixtures();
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
    fn list_fixtures(&mut self) {
        let library = self.world.library;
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
        for (entity, actor, &clock, stride, _, blackboard, ..) in self.steppers {
            let mode = library.mode(actor.mode);
            let is_moving = stride.at != stride.from
                && clock != Clock::WAITING
                && rates.current(actor.mode, stride, blackboard, self.world) != Rate::ZERO;
            if is_moving {
                continue;
            }
            let head = Fixture { entity, tags: mode.stamp.tags, is_segment: false };
            mode.mobility().square(stride.cell()).for_each(|cell| add(cell, head));
            if mode.has_tail
                && let Ok((_, _, tail)) = self.world.queries.tails.get(entity)
            {
                let segment = Fixture { entity, tags: TagSet::TAIL, is_segment: true };
                tail.segments().for_each(|it| add(it.cell(), segment));
            }
        }
    }
}
