//! The Cell actors on `Path`, and who holds or has claimed each cell.

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::{Compass, Map, Mobility, TagSet, cell_of};
use smallvec::SmallVec;

use crate::model::{Directions, Goal, Journey, straight, toward};
use crate::phases::decide::jams::Order;

/// How many agents ahead to [prefetch](Crowd::prefetch).
pub(super) const AHEAD: usize = 8;

/// What a crowd needs to know of everything but itself. An agent is known by its index.
pub(super) trait Surroundings {
    fn first_steps(&mut self, mobility: Mobility, from: IVec2, goal: IVec2) -> Directions;
    /// Whether any actor, be it an agent or not, keeps this one out of a cell.
    fn is_taken(&self, agent: usize, cell: IVec2) -> bool;
    /// False only if nothing in a cell has one of these tags. It is quicker to tell.
    fn may_hold(&self, cell: IVec2, tags: TagSet) -> bool;
    /// Says that the cells round one are about to be asked about.
    fn prefetch(&self, cell: IVec2);
    /// The cells of its segments.
    fn tail(&self, agent: usize) -> SmallVec<[IVec2; 16]>;
    /// What keeps it out, where that is no agent.
    fn stranger(&mut self, agent: usize, cell: IVec2, goal: IVec2) -> Occupant;
}

/// What keeps an agent out of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Occupant {
    Agent(usize),
    /// Something else, which is on the move.
    Passing,
    /// Something else, which stays put.
    Still,
    /// What the agent is after.
    Target,
}

#[derive(Clone, Copy)]
pub(super) struct Agent {
    pub cell: IVec2,
    pub mobility: Mobility,
    pub tags: TagSet,
    pub blocked_by: TagSet,
    pub has_tail: bool,
    /// It may step in this tick. The others are planned for too, and whoever needs one to move waits for it.
    pub is_due: bool,
    pub goal: Goal,
    pub journey: Journey,
    /// The steps that take it on its way.
    pub wanted: Directions,
    pub plan: Plan,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plan {
    pub is_made: bool,
    pub step: Option<Compass>,
    /// Where that leaves it.
    pub next: IVec2,
    /// The step can't be taken in this tick, since someone isn't ready.
    pub is_delayed: bool,
    /// The step is into a cell that another is leaving.
    pub follows: bool,
    /// Who draws it along out of a corridor. The two go together or not at all.
    pub led_by: Option<u32>,
    /// It asked for room that couldn't be made.
    pub was_refused: bool,
    pub gives_way_to: Option<u32>,
    /// It has the right of way, or is keeping out of the lane of one that has. The higher goes first.
    pub precedence: u16,
    /// It is part of a plan that clears a jam.
    pub is_ordered: bool,
}

impl Agent {
    #[inline]
    pub fn covers(&self, from: IVec2, cell: IVec2) -> bool {
        self.mobility.nearest_covered(from, cell) == cell
    }

    /// Whether it, in one cell, would share any with another agent in another.
    #[inline]
    pub fn overlaps(&self, at: IVec2, other: &Self, other_at: IVec2) -> bool {
        let corner = at.max(other_at);
        self.covers(at, corner) && other.covers(other_at, corner)
    }

    /// The cells that it would newly cover.
    #[inline]
    pub fn entered(&self, from: IVec2, to: IVec2) -> Entered {
        Entered { from, to, side: self.mobility.size.into(), offset: IVec2::ZERO }
    }

    #[inline]
    pub fn cells(&self) -> Entered {
        self.entered(self.cell + i32::from(self.mobility.size), self.cell)
    }

    /// Has it take a step of a plan, or keep its place, whatever others want.
    pub fn obey(&mut self, order: Order) {
        let way = straight(cell_of(order.aim) - self.cell, false).next();
        (self.wanted, self.plan.precedence, self.plan.is_ordered) =
            (toward(way, true), u16::MAX, true);
        (self.plan.is_made, self.plan.is_delayed) = (way.is_none(), way.is_none());
        self.journey = Journey { goal: self.journey.goal, ..Journey::default() };
    }

    #[inline]
    pub fn wants(&self, way: Compass) -> bool {
        self.wanted.contains(way)
    }

    /// Whether it has nothing to gain by getting ahead of another, which has its goal and can go wherever it can.
    #[inline]
    pub fn goes_with(&self, other: &Self) -> bool {
        let Mobility { diagonal, size, .. } = self.mobility;
        self.goal.cell == other.goal.cell
            && other.mobility.size <= size
            && self.mobility == Mobility { diagonal, size, ..other.mobility }
    }
}

/// The cells of one square that another of the same size doesn't cover.
pub(super) struct Entered {
    from: IVec2,
    to: IVec2,
    side: i32,
    offset: IVec2,
}

impl Iterator for Entered {
    type Item = IVec2;

    #[inline(always)]
    fn next(&mut self) -> Option<IVec2> {
        while self.offset.y < self.side {
            let cell = self.to + self.offset;
            self.offset.x += 1;
            if self.offset.x == self.side {
                self.offset = IVec2::new(0, self.offset.y + 1);
            }
            if (cell - self.from).as_uvec2().max_element() >= self.side as u32 {
                return Some(cell);
            }
        }
        None
    }
}

/// Kept from tick to tick only for its memory.
#[derive(Default)]
pub(super) struct Reservations {
    /// Of several in a cell, the first.
    pub holders: FxHashMap<IVec2, u32>,
    /// Who means to enter each cell, or to pass it on a diagonal.
    pub claims: FxHashMap<IVec2, u32>,
    /// Those with a step planned, each after any whose cell it takes, but for one in each ring.
    pub movers: Vec<u32>,
    /// The step from each cell of each agent's detour.
    pub detours: FxHashMap<(usize, IVec2), Compass>,
    /// The precedence that it takes to enter each cell of a lane, or of a route out of one.
    pub lanes: FxHashMap<IVec2, u16>,
    /// The cells that agents mean to stay in, if any agent is big.
    pub goals: FxHashSet<IVec2>,
}

impl Reservations {
    pub fn hold(&mut self, agents: &[Agent]) {
        self.holders.clear();
        for (index, agent) in agents.iter().enumerate().rev() {
            agent.cells().for_each(|cell| _ = self.holders.insert(cell, index as u32));
        }
    }
}

pub(super) struct Crowd<'a, S> {
    pub map: &'a Map,
    pub surroundings: S,
    /// In actor order.
    pub agents: &'a mut [Agent],
    pub reservations: &'a mut Reservations,
    /// Some agent covers more than one cell.
    pub has_big: bool,
    /// Those that any agent has.
    tags: TagSet,
}

impl<'a, S: Surroundings> Crowd<'a, S> {
    pub fn new(
        map: &'a Map,
        surroundings: S,
        agents: &'a mut [Agent],
        reservations: &'a mut Reservations,
    ) -> Self {
        reservations.hold(agents);
        reservations.claims.clear();
        reservations.movers.clear();
        reservations.detours.clear();
        reservations.lanes.clear();
        let has_big = agents.iter().any(|agent| agent.mobility.size > 1);
        let tags = agents.iter().map(|agent| agent.tags).collect();
        reservations.goals.clear();
        if has_big {
            let goals = agents.iter().map(|agent| agent.goal).filter(|goal| !goal.is_actor);
            reservations.goals.extend(goals.map(|goal| goal.cell));
        }
        Self { map, surroundings, agents, reservations, has_big, tags }
    }

    /// The other agent that keeps this one out of a cell.
    #[inline(always)]
    pub fn agent_in(&self, me: usize, cell: IVec2) -> Option<usize> {
        let tags = self.tags & self.agents[me].blocked_by;
        if self.surroundings.may_hold(cell, tags) { self.holder(me, cell) } else { None }
    }

    #[inline(never)]
    fn holder(&self, me: usize, cell: IVec2) -> Option<usize> {
        let other = *self.reservations.holders.get(&cell)? as usize;
        let blocks = self.agents[other].tags.meets(self.agents[me].blocked_by);
        (other != me && blocks && self.surroundings.is_taken(me, cell)).then_some(other)
    }

    /// Readies the cells round an agent whose turn is soon to come. Actor order is seldom the map's.
    #[inline(always)]
    pub fn prefetch(&self, agent: usize) {
        if let Some(agent) = self.agents.get(agent) {
            self.surroundings.prefetch(agent.cell);
        }
    }

    /// Where a step leads, if the tiles allow it. They allow all that it wants.
    #[inline]
    pub fn step(&self, me: usize, way: Compass) -> Option<IVec2> {
        let agent = &self.agents[me];
        match agent.wants(way) {
            true => Some(agent.mobility.neighbour(self.map, agent.cell, way)),
            false => agent.mobility.step(self.map, agent.cell, way),
        }
    }

    #[inline]
    pub fn occupant(&mut self, me: usize, cell: IVec2) -> Option<Occupant> {
        let agent = &self.agents[me];
        if !self.surroundings.is_taken(me, cell) || agent.covers(agent.cell, cell) {
            return None;
        }
        let Goal { cell: goal, is_actor } = agent.goal;
        Some(match self.agent_in(me, cell).map(|other| (other, &self.agents[other])) {
            Some((_, other)) if is_actor && other.covers(other.cell, goal) => Occupant::Target,
            Some((other, _)) => Occupant::Agent(other),
            None if cell == goal => Occupant::Target,
            None => self.surroundings.stranger(me, cell, goal),
        })
    }

    /// The first steps of an agent's shortest ways from any cell.
    #[inline]
    pub fn first_steps(&mut self, me: usize, from: IVec2) -> Directions {
        let agent = &self.agents[me];
        let steps = self.surroundings.first_steps(agent.mobility, from, agent.goal.cell);
        if steps.is_empty() { self.steps_off_goals(me, from) } else { steps }
    }

    /// A big agent covers its goal from several cells. It moves to one from which it covers nobody else's.
    pub fn steps_off_goals(&self, me: usize, from: IVec2) -> Directions {
        let agent @ Agent { mobility, goal, .. } = &self.agents[me];
        let is_free = |&at: &IVec2| {
            mobility.square(at).all(|it| it == goal.cell || !self.reservations.goals.contains(&it))
        };
        let mut steps = Directions::NONE;
        if mobility.size > 1 && !goal.is_actor && agent.covers(from, goal.cell) && !is_free(&from) {
            let places = mobility.square(goal.cell - i32::from(mobility.size - 1));
            let places = places.filter(|&at| mobility.admits(self.map, at) && is_free(&at));
            let place = places.min_by_key(|at| at.manhattan_distance(from)).unwrap_or(from);
            let ways = straight(place - from, false);
            steps.extend(ways.filter(|&way| mobility.step(self.map, from, way).is_some()));
        }
        steps
    }

    /// The same, but along its detour where it has one.
    #[inline]
    pub fn steps_ahead(&mut self, me: usize, from: IVec2) -> Directions {
        let detour = self.agents[me].journey.detour_from;
        match detour.and_then(|_| self.reservations.detours.get(&(me, from))) {
            Some(&way) => toward(Some(way), true),
            None => self.first_steps(me, from),
        }
    }

    /// The cells that a diagonal step brushes past, which must be free too.
    #[inline]
    pub fn passed(&self, me: usize, from: IVec2, way: Compass) -> SmallVec<[IVec2; 4]> {
        let (agent, mut cells) = (&self.agents[me], SmallVec::new());
        if way.is_diagonal() {
            let sides = agent.mobility.sides(self.map, from, way);
            cells.extend(sides.flat_map(|side| agent.entered(from, side)));
        }
        cells
    }
}
