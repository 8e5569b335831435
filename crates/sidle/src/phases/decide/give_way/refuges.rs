//! Plans moves, one after another, that take agents out of a lane. Each goes to the nearest place that
//! is off it, once whoever is on its route has done the same, as in Push and Swap (Luna and Bekris, 2011).
//!
//! Invariant: each move's route is free once the moves before it are made, so the first always is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::Compass;
use smallvec::SmallVec;

use super::crowd::{Agent, Crowd, Occupant, Surroundings};
use crate::phases::decide::retrace::can_retrace;

/// A lane is followed for so many steps.
const LONGEST_LANE: usize = 96;
/// The owner thinks of backing out to so many places.
const FURTHEST_RETREAT: usize = 96;
/// The searches for one lane visit so many cells at most.
const BUDGET: usize = 1 << 14;
/// No longer a chain is asked to move.
const DEEPEST: usize = 24;

/// Kept from tick to tick only for its memory.
#[derive(Default)]
pub(super) struct Clearance {
    pub lane: Lane,
    /// However far the owner backed out, there would be no room to pass.
    pub is_impasse: bool,
    moves: Vec<Move>,
    /// Where the movers are along their routes. Those of moves that came to nothing are left in.
    routes: Vec<IVec2>,
    /// Those that are waiting for others to leave their routes.
    waiting: Vec<usize>,
    /// For each cell, how many of those routes cover it.
    wanted: FxHashMap<IVec2, i32>,
    /// Those that have turned out to have nowhere to go.
    stuck: Vec<usize>,
    /// The cells that its searches may yet visit.
    budget: usize,
    nodes: Vec<Node>,
    /// The nodes of the search for where the owner can back out to.
    retreats: Vec<Node>,
    seen: FxHashSet<IVec2>,
    /// The cost, the node before, and the step from there by its place in the tie order.
    open: BinaryHeap<Reverse<(u32, usize, usize)>>,
}

/// The cells that an agent is going to cover.
#[derive(Default)]
pub(super) struct Lane {
    pub owner: usize,
    pub first_step: Option<Compass>,
    /// Where the owner is after each step, from none.
    pub cells: Vec<IVec2>,
    /// The step after which it first covers each cell.
    steps: FxHashMap<IVec2, usize>,
}

#[derive(Clone)]
struct Move {
    agent: usize,
    first_step: Compass,
    /// From its end to its start.
    route: Range<usize>,
}

/// A cell of a search, with the node before and the step from there.
type Node = (IVec2, usize, Compass);

impl Move {
    /// To where a search has got. Its route is added to `routes`.
    fn new(agent: usize, nodes: &[Node], mut node: usize, routes: &mut Vec<IVec2>) -> Self {
        let (first, mut first_step) = (routes.len(), Compass::North);
        while node > 0 {
            routes.push(nodes[node].0);
            (_, node, first_step) = nodes[node];
        }
        routes.push(nodes[0].0);
        Self { agent, first_step, route: first..routes.len() }
    }
}

impl Lane {
    /// How far along it an agent would be in a cell. `None` if that is clear of it.
    pub fn progress(&self, agent: &Agent, at: IVec2) -> Option<usize> {
        agent.mobility.square(at).filter_map(|cell| self.steps.get(&cell)).max().copied()
    }
}

impl Clearance {
    pub fn begin(&mut self, owner: usize) {
        (self.lane.owner, self.budget) = (owner, BUDGET);
        self.is_impasse = false;
        self.moves.clear();
        self.routes.clear();
        self.wanted.clear();
    }

    /// In order: who moves, its first step, and where it is along the way.
    pub fn moves(&self) -> impl Iterator<Item = (usize, Compass, &[IVec2])> {
        self.moves.iter().map(|it| (it.agent, it.first_step, &self.routes[it.route.clone()]))
    }

    pub fn has_moved(&self, agent: usize) -> bool {
        self.moved_to(agent).is_some()
    }

    fn moved_to(&self, agent: usize) -> Option<IVec2> {
        self.moves.iter().rfind(|it| it.agent == agent).map(|it| self.routes[it.route.start])
    }

    fn is_wanted(&self, agent: &Agent, at: IVec2) -> bool {
        agent.mobility.square(at).any(|cell| self.wanted.get(&cell).is_some_and(|&it| it > 0))
    }
}

impl<S: Surroundings> Crowd<'_, S> {
    /// Where the moves so far leave an agent.
    fn place(&self, agent: usize, plan: &Clearance) -> IVec2 {
        plan.moved_to(agent).unwrap_or(self.agents[agent].cell)
    }

    /// Follows the owner's way from there, as far as anything that can't be asked to move.
    pub fn trace_lane(&mut self, plan: &mut Clearance) {
        let me = plan.lane.owner;
        let (mobility, mut at) = (self.agents[me].mobility, self.place(me, plan));
        let Lane { first_step, cells, steps, .. } = &mut plan.lane;
        *first_step = None;
        cells.clear();
        steps.clear();
        for step in 0..LONGEST_LANE {
            cells.push(at);
            mobility.square(at).for_each(|cell| _ = steps.entry(cell).or_insert(step));
            // A diagonal step needs the cells beside it too, so a lane has straight ones.
            let way = self.steps_ahead(me, at).next().and_then(|way| way.parts().next());
            let to = way.map(|way| mobility.neighbour(self.map, at, way));
            let Some(to) = to.filter(|&to| !self.is_fixture_in(me, at, to)) else { break };
            (*first_step, at) = (first_step.or(way), to);
        }
    }

    fn is_fixture_in(&mut self, me: usize, from: IVec2, to: IVec2) -> bool {
        self.meets(me, from, to, |crowd, occupant| match occupant {
            Occupant::Agent(other) => crowd.agents[other].has_tail,
            _ => occupant != Occupant::Passing,
        })
    }

    /// Who would keep an agent out of a place after the moves so far, other than those `excused`.
    pub fn blocker(
        &self,
        me: usize,
        at: IVec2,
        plan: &Clearance,
        excused: &[usize],
    ) -> Option<usize> {
        let agent = &self.agents[me];
        let holders = agent.mobility.square(at).filter_map(|cell| self.agent_in(me, cell));
        holders.chain(plan.moves.iter().map(|it| it.agent)).find(|&other| {
            let there = &self.agents[other];
            other != me
                && there.tags.meets(agent.blocked_by)
                && agent.overlaps(at, there, self.place(other, plan))
                && (!excused.contains(&other) || plan.has_moved(other))
        })
    }

    /// Adds the moves that take an agent out of the lane. Says whether there are any.
    pub fn make_way(&mut self, me: usize, plan: &mut Clearance) -> bool {
        plan.stuck.push(plan.lane.owner);
        let has_moved = self.relocate(me, plan);
        plan.stuck.pop();
        has_moved
    }

    /// The same, with the owner first backing out to the nearest place that leaves the other a refuge.
    pub fn back_out(&mut self, other: usize, plan: &mut Clearance) -> bool {
        let owner = plan.lane.owner;
        plan.stuck.push(other);
        self.spread(owner, plan, |_, plan| plan.nodes.len() > FURTHEST_RETREAT);
        plan.stuck.pop();
        std::mem::swap(&mut plan.nodes, &mut plan.retreats);
        plan.is_impasse =
            plan.retreats.len() <= FURTHEST_RETREAT && self.reservations.lanes.is_empty();
        for node in 1..plan.retreats.len() {
            let retreat = Move::new(owner, &plan.retreats, node, &mut plan.routes);
            // Most places fail even with nobody else about, which is quicker to see.
            plan.moves.push(retreat.clone());
            self.trace_lane(plan);
            let there = &self.agents[other];
            let is_passed = plan.lane.progress(there, there.cell).is_none();
            plan.stuck.push(owner);
            let has_refuge = is_passed || self.find_refuge(other, plan).is_some();
            plan.is_impasse &= !has_refuge && plan.budget > 0;
            plan.moves.clear();
            plan.stuck.clear();
            plan.stuck.push(other);
            let has_retreated = has_refuge && self.attempt(retreat, plan).is_ok();
            plan.stuck.clear();
            if has_retreated && (is_passed || self.make_way(other, plan)) {
                return true;
            }
            plan.moves.clear();
            if plan.budget == 0 {
                break;
            }
        }
        false
    }

    fn relocate(&mut self, me: usize, plan: &mut Clearance) -> bool {
        let (moves, stuck) = (plan.moves.len(), plan.stuck.len());
        let is_movable = self.agents[me].plan.precedence == 0 && plan.waiting.len() < DEEPEST;
        while is_movable
            && let Some(wish) = self.find_refuge(me, plan)
            && let Err(refuser) = self.attempt(wish, plan)
        {
            plan.stuck.push(refuser);
        }
        plan.stuck.truncate(stuck);
        plan.moves.len() > moves
    }

    /// Adds a move, after those that clear its route. Otherwise gives who can't leave that.
    fn attempt(&mut self, wish: Move, plan: &mut Clearance) -> Result<(), usize> {
        let (mobility, moves) = (self.agents[wish.agent].mobility, plan.moves.len());
        let count = |plan: &mut Clearance, change| {
            for cell in plan.routes[wish.route.clone()].iter().flat_map(|&at| mobility.square(at)) {
                *plan.wanted.entry(cell).or_default() += change;
            }
        };
        count(plan, 1);
        plan.waiting.push(wish.agent);
        let outcome = wish.route.clone().rev().skip(1).try_for_each(|step| {
            while let Some(other) = self.blocker(wish.agent, plan.routes[step], plan, &[]) {
                let is_standing = plan.stuck.contains(&other) || plan.waiting.contains(&other);
                (!is_standing && self.relocate(other, plan)).then_some(()).ok_or(other)?;
            }
            Ok(())
        });
        plan.waiting.pop();
        count(plan, -1);
        match outcome {
            Ok(()) => plan.moves.push(wish),
            Err(_) => plan.moves.truncate(moves),
        }
        outcome
    }

    /// The route to the nearest place that is off the lane, and off the routes of those who wait.
    fn find_refuge(&mut self, me: usize, plan: &mut Clearance) -> Option<Move> {
        let agent = self.agents[me];
        let node = self.spread(me, plan, |at, plan| {
            plan.lane.progress(&agent, at).is_none() && !plan.is_wanted(&agent, at)
        })?;
        Some(Move::new(me, &plan.nodes, node, &mut plan.routes))
    }

    /// Dijkstra's search, by straight steps that can be taken back, and through those who may move.
    /// A step that is out of the agent's way counts double.
    fn spread(
        &mut self,
        me: usize,
        plan: &mut Clearance,
        is_end: impl Fn(IVec2, &Clearance) -> bool,
    ) -> Option<usize> {
        let (agent, map, start) = (self.agents[me], self.map, self.place(me, plan));
        let standing = plan.stuck.iter().chain(&plan.waiting);
        let standing: SmallVec<[_; 8]> = standing.map(|&it| (it, self.place(it, plan))).collect();
        let is_in_lane = plan.lane.progress(&agent, start).is_some();
        plan.nodes.clear();
        plan.open.clear();
        plan.open.push(Reverse((0, 0, 0)));
        plan.seen.clear();
        while let Some(Reverse((cost, before, way))) = plan.open.pop() {
            plan.budget = plan.budget.checked_sub(1)?;
            let from = plan.nodes.get(before).map(|node| node.0);
            let way = Compass::TIE_ORDER[way];
            let at = from.map_or(start, |from| agent.mobility.neighbour(map, from, way));
            if !plan.seen.insert(at) {
                continue;
            }
            let node = plan.nodes.len();
            plan.nodes.push((at, before, way));
            if node > 0 && is_end(at, plan) {
                return Some(node);
            }
            let onward = self.first_steps(me, at);
            for (index, &way) in Compass::TIE_ORDER[..4].iter().enumerate() {
                if let Some(to) = agent.mobility.step(map, at, way)
                    && can_retrace(map, agent.mobility, to, way)
                    && !plan.seen.contains(&to)
                    && !standing.iter().any(|&(it, at)| agent.overlaps(to, &self.agents[it], at))
                    && !agent.entered(at, to).any(|it| self.reservations.lanes.contains_key(&it))
                    && !self.is_fixture_in(me, at, to)
                    && match plan.lane.progress(&agent, to) {
                        // Otherwise one could be sent out of the lane and into it by turns.
                        Some(_) => is_in_lane,
                        None => !is_in_lane || !self.is_shut_in(me, to, plan),
                    }
                {
                    let is_onward = { onward }.any(|it| it.parts().any(|part| part == way));
                    let cost = cost + 1 + u32::from(!is_onward);
                    plan.open.push(Reverse((cost, node, index)));
                }
            }
        }
        None
    }

    /// Whether its way from a place leads through where the lane's owner will stay.
    fn is_shut_in(&mut self, me: usize, mut at: IVec2, plan: &Clearance) -> bool {
        let Lane { owner, cells, .. } = &plan.lane;
        let (agent, owner) = (self.agents[me], self.agents[*owner]);
        let end = cells.last().filter(|&&end| owner.covers(end, owner.goal.cell));
        let Some(&end) = end.filter(|_| me != plan.lane.owner) else { return false };
        let mut has_met = false;
        for _ in 0..LONGEST_LANE {
            let is_in = agent.overlaps(at, &owner, end);
            if std::mem::replace(&mut has_met, is_in) && !is_in {
                return true;
            }
            let Some(way) = self.first_steps(me, at).next() else { break };
            at = agent.mobility.neighbour(self.map, at, way);
        }
        false
    }
}
