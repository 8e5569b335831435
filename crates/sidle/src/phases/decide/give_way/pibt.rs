//! Priority inheritance with backtracking (Okumura and others, 2022): plans one step for each agent.
//!
//! Each in turn claims a cell, and whoever is there must find another at once. If that one can't, the
//! first tries elsewhere. All are planned for as if their steps were due, and then those wait who
//! depend on one whose step isn't.

use glam::IVec2;
use prefetch_index::prefetch_index;
use sidle_format::Compass;
use smallvec::SmallVec;

use super::crowd::{AHEAD, Agent, Crowd, Occupant, Surroundings};
use super::swap::Meeting;
use crate::model::Directions;
use crate::phases::decide::retrace::can_retrace;

/// No longer a line is asked to move up at once, which bounds the recursion.
const LONGEST_LINE: u32 = 256;
/// Priorities count no higher, so that a run has finitely many states. The count itself goes round
/// the next few numbers, to keep ties from falling the same way for ever.
const TOP_PRIORITY: u8 = 24;
const LAST_COUNT: u8 = 30;

/// One agent's demand for another's cell.
#[derive(Clone, Copy)]
struct Push {
    by: usize,
    /// Whose priority it carries.
    root: usize,
    depth: u32,
}

impl<S: Surroundings> Crowd<'_, S> {
    /// `order` is scratch space.
    pub fn plan(&mut self, order: &mut Vec<u64>) {
        // One that has met nobody claims nothing until its step is due.
        let has_claim = |agent: &Agent| {
            let has_met = agent.journey.priority > 0 || agent.plan.precedence > 0;
            !agent.wanted.is_empty() && (agent.is_due || has_met)
        };
        let key = |(index, agent): (usize, &Agent)| {
            let priority = agent.journey.priority.min(TOP_PRIORITY);
            u64::from(!agent.plan.precedence) << 40 | u64::from(!priority) << 32 | index as u64
        };
        order.clear();
        order.extend(self.agents.iter().enumerate().filter(|(_, it)| has_claim(it)).map(key));
        order.sort_unstable();
        let turn = |place: usize| order.get(place).map_or(usize::MAX, |&key| key as u32 as usize);
        for place in 0..order.len() {
            prefetch_index(&*self.agents, turn(place + 2 * AHEAD));
            self.prefetch(turn(place + AHEAD));
            let me = turn(place);
            if !self.agents[me].plan.is_made {
                self.choose(me, None);
            }
        }
        self.delay();
        self.count_priorities();
    }

    /// Says whether it found a step.
    fn choose(&mut self, me: usize, push: Option<Push>) -> bool {
        self.agents[me].plan.is_made = true;
        let neighbours = self.neighbours(me);
        let mut options = self.options(me, push, &neighbours);
        let meeting = { options }.next().and_then(|best| self.meeting(me, best, &neighbours));
        match meeting {
            Some(Meeting::BackOut(other)) => options = self.retreats(me, other),
            Some(Meeting::Impasse(other)) if push.is_none() => {
                // Only one looks for another way, or they would meet again there.
                let is_first = self.agents[me].is_due && !self.agents[other].journey.was_refused;
                self.agents[me].journey.was_refused |= is_first;
                return false;
            }
            Some(Meeting::Impasse(_)) | None => {}
        }
        let (root, depth) = push.map_or((me, 0), |push| (push.root, push.depth + 1));
        let onward = Push { by: me, root, depth };
        let Some(way) = options.find(|&way| self.try_step(me, way, onward)) else {
            if let Some(Meeting::BackOut(other)) = meeting {
                // Those behind it won't let it out. They will once the other goes first, and pushes them all.
                self.agents[other].journey.priority = TOP_PRIORITY;
                let priority = &mut self.agents[root].journey.priority;
                *priority = (*priority).min(TOP_PRIORITY / 2);
            }
            return false;
        };
        let agent = &mut self.agents[me];
        if !agent.wants(way) {
            agent.plan.gives_way_to = push.map(|push| push.by as u32);
            if let Some(Meeting::BackOut(other)) = meeting {
                agent.plan.gives_way_to = Some(other as u32);
                self.lead(me, other);
            }
        }
        true
    }

    /// The steps that it would take, best first.
    fn options(&mut self, me: usize, push: Option<Push>, neighbours: &[usize]) -> Directions {
        let agent = &self.agents[me];
        let must_leave = push.filter(|push| !self.agents[push.root].goes_with(agent));
        let is_unhindered = push.is_none() && agent.journey.priority == 0;
        if (must_leave.is_none() && agent.wanted.count() <= 1)
            || (is_unhindered && neighbours.is_empty())
        {
            return agent.wanted;
        }
        let mut ranked = SmallVec::<[_; 8]>::new();
        let mut ways = agent.wanted;
        ways.extend(agent.mobility.directions().filter(|_| must_leave.is_some()));
        for (place, way) in ways.enumerate() {
            let Some(to) = self.safe_step(me, way) else { continue };
            let Some(steps) = push.map_or(Some(1), |push| self.steps_to_clear(me, way, push.by))
            else {
                continue;
            };
            let hindrance = self.hindrance(me, way, neighbours);
            let crowding = self.crowding(me, way, to);
            let tie = if is_unhindered { place as u8 } else { self.scatter(me, way) };
            ranked.push((
                (!self.agents[me].wants(way) || steps > 1, hindrance, steps, crowding, tie),
                way,
            ));
        }
        ranked.sort_unstable_by_key(|&(rank, _)| rank);
        Directions::distinct(ranked.into_iter().map(|(_, way)| Some(way)))
    }

    /// Where a step leads, unless it is out of its way and there would be no coming back.
    fn safe_step(&self, me: usize, way: Compass) -> Option<IVec2> {
        let agent = &self.agents[me];
        let to = self.step(me, way)?;
        (agent.wants(way) || can_retrace(self.map, agent.mobility, to, way)).then_some(to)
    }

    /// How much of a bother a step is, from 0, where it and the next are into free cells.
    fn crowding(&mut self, me: usize, way: Compass, to: IVec2) -> u8 {
        let Agent { cell, mobility, .. } = self.agents[me];
        let bother = |crowd: &Self, way: Compass, cell| {
            crowd.agent_in(me, cell).map(|other| match &crowd.agents[other] {
                other if other.wants(way.opposite()) => 3,
                other if other.wanted.is_empty() => 2,
                _ => 1,
            })
        };
        let entered = self.agents[me].entered(cell, to);
        if let Some(most) = entered.filter_map(|cell| bother(self, way, cell)).max() {
            return most;
        }
        let mut onward =
            if self.agents[me].wants(way) { self.steps_ahead(me, to) } else { Directions::NONE };
        let is_met = |way| bother(self, way, mobility.neighbour(self.map, to, way)) > Some(1);
        u8::from(!onward.is_empty() && onward.all(is_met))
    }

    /// The steps that back out of a corridor ahead of `other`: any rather than on its own way.
    fn retreats(&mut self, me: usize, other: usize) -> Directions {
        let agent = self.agents[me];
        let mut ranked = SmallVec::<[_; 8]>::new();
        for way in agent.mobility.directions() {
            if let Some(to) = self.safe_step(me, way) {
                let hindrance = self.hindrance(me, way, &[other]);
                let is_taken = self.surroundings.is_taken(me, to);
                ranked.push(((agent.wants(way), hindrance, is_taken, self.scatter(me, way)), way));
            }
        }
        ranked.sort_unstable_by_key(|&(rank, _)| rank);
        Directions::distinct(ranked.into_iter().map(|(_, way)| Some(way)))
    }

    /// Breaks ties in no fixed order, since any fixed one can send a few agents round a cycle.
    fn scatter(&self, me: usize, way: Compass) -> u8 {
        let Agent { cell, journey, .. } = &self.agents[me];
        let cell = cell - self.map.origin();
        let parts = [cell.x as u32, cell.y as u32, journey.priority.into(), way as u32];
        let mix = |mixed: u32, part: u32| (mixed.rotate_left(13) ^ part).wrapping_mul(0x9e37_79b1);
        // The direction's own bits keep any two from being equal.
        (parts.into_iter().fold(0, mix) >> 24) as u8 & !7 | way as u8
    }

    /// The agents next to it that are going somewhere.
    fn neighbours(&self, me: usize) -> SmallVec<[usize; 8]> {
        let (agent, mut found) = (&self.agents[me], SmallVec::new());
        for &way in &Compass::TIE_ORDER[..4] {
            let to = agent.mobility.neighbour(self.map, agent.cell, way);
            for other in agent.entered(agent.cell, to).filter_map(|cell| self.agent_in(me, cell)) {
                if !self.agents[other].wanted.is_empty() && !found.contains(&other) {
                    found.push(other);
                }
            }
        }
        found
    }

    /// How many of those would still have it ahead of them after a step (Okumura and Nagai, 2025).
    fn hindrance(&mut self, me: usize, way: Compass, others: &[usize]) -> u8 {
        let mut count = 0;
        for &other in others {
            let (agent, there) = (&self.agents[me], &self.agents[other]);
            let to = agent.mobility.neighbour(self.map, agent.cell, way);
            let ahead = |way| there.mobility.neighbour(self.map, there.cell, way);
            let reached = |&cell: &IVec2| there.overlaps(cell, agent, agent.cell);
            if agent.overlaps(to, there, there.cell) {
                continue;
            }
            let Some(from) = there.wanted.map(ahead).find(reached) else { continue };
            count += u8::from(self.steps_ahead(other, from).any(|onward| onward == way));
        }
        count
    }

    /// How many steps in one direction take it off the cells that `pusher` has claimed, if the tiles allow them.
    fn steps_to_clear(&self, me: usize, way: Compass, pusher: usize) -> Option<u8> {
        let (agent, pusher) = (&self.agents[me], &self.agents[pusher]);
        let mut cell = agent.cell;
        for steps in 1..=agent.mobility.size.saturating_add(pusher.mobility.size) {
            cell = agent.mobility.step(self.map, cell, way)?;
            if !agent.overlaps(cell, pusher, pusher.plan.next) {
                return Some(steps);
            }
        }
        None
    }

    /// Claims the cells of a step, and has whoever is in them make room. Says whether that worked.
    fn try_step(&mut self, me: usize, way: Compass, push: Push) -> bool {
        let Some(to) = self.step(me, way) else { return false };
        let from = self.agents[me].cell;
        for cell in self.passed(me, from, way) {
            if self.is_claimed(me, cell) || self.occupant(me, cell).is_some() {
                return false;
            }
        }
        let mut holders = SmallVec::<[usize; 4]>::new();
        for cell in self.agents[me].entered(from, to) {
            let is_reserved =
                self.reservations.lanes.get(&cell) > Some(&self.agents[me].plan.precedence);
            if is_reserved || self.is_claimed(me, cell) {
                return false;
            }
            let index = match self.occupant(me, cell) {
                None => continue,
                Some(Occupant::Agent(index)) => index,
                Some(Occupant::Passing | Occupant::Still | Occupant::Target) => return false,
            };
            let other = &self.agents[index];
            let would_swap = other.overlaps(other.plan.next, &self.agents[me], from);
            let is_fixed = other.plan.is_made || push.depth >= LONGEST_LINE;
            if is_fixed && (would_swap || other.covers(other.plan.next, cell)) {
                return false;
            }
            holders.push(index);
        }
        self.claim(me, way, to);
        self.agents[me].plan.follows = !holders.is_empty();
        let planned = self.reservations.movers.len();
        for other in holders {
            if !self.agents[other].plan.is_made && !self.choose(other, Some(push)) {
                // With one in the way, the others needn't have moved.
                while self.reservations.movers.len() > planned
                    && let Some(needless) = self.reservations.movers.pop()
                {
                    self.cancel(needless as usize);
                }
                self.cancel(me);
                if push.root == me {
                    // Two that can swap have a better way out.
                    let is_hopeless = self.agents[other].journey.is_resting
                        && !(self.can_swap(me) && self.can_swap(other));
                    self.agents[me].plan.was_refused = true;
                    self.agents[me].journey.was_refused |= is_hopeless;
                }
                return false;
            }
        }
        self.reservations.movers.push(me as u32);
        true
    }

    /// Has `other` follow into the cell that an agent is backing out of.
    fn lead(&mut self, me: usize, other: usize) {
        let (cell, follower) = (self.agents[me].cell, self.agents[other]);
        let leads_here = |&way: &Compass| {
            !way.is_diagonal() && follower.mobility.step(self.map, follower.cell, way) == Some(cell)
        };
        if !follower.plan.is_made
            && !self.is_claimed(other, cell)
            && let Some(way) = follower.mobility.directions().find(leads_here)
        {
            self.claim(other, way, cell);
            let plan = &mut self.agents[other].plan;
            (plan.is_made, plan.follows, plan.led_by) = (true, true, Some(me as u32));
            self.reservations.movers.push(other as u32);
        }
    }

    /// Who has claimed a cell that the two can't share.
    #[inline]
    pub fn claimant(&self, me: usize, cell: IVec2) -> Option<usize> {
        let other = *self.reservations.claims.get(&cell)? as usize;
        self.agents[other].tags.meets(self.agents[me].blocked_by).then_some(other)
    }

    #[inline]
    fn is_claimed(&self, me: usize, cell: IVec2) -> bool {
        self.claimant(me, cell).is_some()
    }

    fn claim(&mut self, me: usize, way: Compass, to: IVec2) {
        let agent = &mut self.agents[me];
        (agent.plan.step, agent.plan.next) = (Some(way), to);
        let from = agent.cell;
        for cell in agent.entered(from, to).chain(self.passed(me, from, way)) {
            self.reservations.claims.entry(cell).or_insert(me as u32);
        }
    }

    fn cancel(&mut self, me: usize) {
        let agent = &mut self.agents[me];
        let (from, to) = (agent.cell, agent.plan.next);
        let Some(way) = agent.plan.step.take() else { return };
        (agent.plan.next, agent.plan.follows, agent.plan.gives_way_to) = (from, false, None);
        for cell in agent.entered(from, to).chain(self.passed(me, from, way)) {
            if self.reservations.claims.get(&cell) == Some(&(me as u32)) {
                self.reservations.claims.remove(&cell);
            }
        }
    }

    /// Puts off each step that isn't due, or whose cell won't be free yet, and all that depend on those.
    fn delay(&mut self) {
        let mut delayed = SmallVec::<[usize; 8]>::new();
        for index in 0..self.reservations.movers.len() {
            let me = self.reservations.movers[index] as usize;
            let agent = &self.agents[me];
            let stays_taken = |cell| {
                self.agent_in(me, cell)
                    .map(|other| &self.agents[other])
                    .is_some_and(|other| other.has_tail || other.covers(other.plan.next, cell))
            };
            let must_wait =
                agent.plan.follows && agent.entered(agent.cell, agent.plan.next).any(stays_taken);
            delayed.extend((!agent.is_due || must_wait).then_some(me));
            while let Some(late) = delayed.pop() {
                if std::mem::replace(&mut self.agents[late].plan.is_delayed, true) {
                    continue;
                }
                let late = &self.agents[late];
                let claims = &self.reservations.claims;
                let behind = late.cells().filter_map(|cell| claims.get(&cell));
                let behind = behind.map(|&other| other as usize);
                delayed.extend(behind.filter(|&other| self.agents[other].plan.follows));
                delayed.extend(late.plan.led_by.map(|leader| leader as usize));
            }
        }
    }

    fn count_priorities(&mut self) {
        for me in 0..self.agents.len() {
            if !self.agents[me].is_due || self.agents[me].plan.is_delayed {
                continue;
            }
            if self.has_big {
                self.count_stalls(me);
            }
            let agent = &mut self.agents[me];
            let is_on_its_way = agent.plan.step.is_some_and(|way| agent.wants(way));
            let is_there = agent.covers(agent.plan.next, agent.goal.cell);
            agent.journey.is_resting &= agent.plan.step.is_none();
            agent.journey.was_refused &=
                agent.plan.step.is_none() || agent.journey.detour_from.is_some();
            agent.journey.priority = match agent.journey.priority {
                _ if is_there || agent.wanted.is_empty() => 0,
                0 if is_on_its_way => 0,
                // The others may get further, if it gives way to them.
                TOP_PRIORITY.. if agent.plan.was_refused && agent.plan.step.is_none() => 1,
                LAST_COUNT.. => TOP_PRIORITY,
                count => count + 1,
            };
        }
    }
}
