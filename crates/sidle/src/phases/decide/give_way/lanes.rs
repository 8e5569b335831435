//! The right of way, for jams that planning a step at a time doesn't clear, as where a big actor fills a corridor.
//!
//! One that stays jammed claims its lane: the cells that it is going to cover. Whoever is in that
//! goes to a [refuge](super::refuges), and nobody else enters. If one has no refuge, the owner backs out.
//!
//! Invariant: an earlier claim comes before a later one, and one that gets nowhere lapses.

use glam::IVec2;
use sidle_format::Compass;
use smallvec::SmallVec;

use super::crowd::{Agent, Crowd, Surroundings};
use super::refuges::Clearance;
use crate::model::{Directions, Journey, toward};

/// How many steps ahead a lane is cleared.
const REACH: usize = 8;
/// With so many stalls it claims its lane, even where there is room to pass.
const PATIENCE: u8 = 8;
/// An owner has so many while others make way. It gives up its lane at none, or at `MOST_STALLS`.
const OWNER_STALLS: u8 = 16;
const MOST_STALLS: u8 = 24;

impl<S: Surroundings> Crowd<'_, S> {
    /// Changes the steps that those in a lane want, and their precedence. `order` is scratch space.
    pub fn clear_lanes(&mut self, clearance: &mut Clearance, order: &mut Vec<u64>) {
        let mut last_turn = 0;
        order.clear();
        for (me, Agent { journey, .. }) in self.agents.iter().enumerate() {
            last_turn = last_turn.max(journey.right_of_way);
            if journey.right_of_way > 0 || (self.has_big && self.would_claim(me)) {
                // New claims come last.
                order.push(u64::from(journey.right_of_way.wrapping_sub(1)) << 32 | me as u64);
            }
        }
        order.sort_unstable();
        let mut precedence = u16::MAX;
        for me in order.iter().map(|&key| key as u32 as usize) {
            let mut cells = self.agents[me].cells();
            if cells.any(|cell| self.reservations.lanes.contains_key(&cell)) || precedence == 0 {
                continue;
            }
            let is_cleared = self.clear_lane(me, precedence, clearance).is_some();
            precedence -= u16::from(is_cleared);
            let Agent { journey, wanted, .. } = &mut self.agents[me];
            if clearance.is_impasse {
                // Pushing would only send the two to and fro, so it stands, and asks again at its next step.
                (journey.right_of_way, journey.stalls, *wanted) = (0, PATIENCE, Directions::NONE);
            } else if !is_cleared || !(1..MOST_STALLS).contains(&journey.stalls) {
                (journey.right_of_way, journey.stalls) = (0, 0);
            } else if journey.right_of_way == 0 {
                last_turn = last_turn.saturating_add(1);
                journey.right_of_way = last_turn;
            }
        }
    }

    fn would_claim(&self, me: usize) -> bool {
        let agent = &self.agents[me];
        let Journey { stalls, priority, .. } = agent.journey;
        // A claim that fails is dear, so it doesn't try on every step.
        let tries = priority < 2 || priority % 4 == 0;
        let cant_pass = |other: &Agent, way| {
            !self.has_room_beside(agent, way, other) && !self.has_room_beside(other, way, agent)
        };
        agent.is_due
            && self.is_jammed(me, |it, way| stalls >= PATIENCE || (tries && cant_pass(it, way)))
    }

    /// Counts up an agent's stalls while it is jammed, and down while it gets on. Its step has been planned.
    #[inline]
    pub fn count_stalls(&mut self, me: usize) {
        let agent @ Agent { journey, plan, .. } = &self.agents[me];
        self.agents[me].journey.stalls = match plan.step {
            _ if plan.precedence > 0 || journey.right_of_way > 0 => return,
            Some(way) if agent.wants(way) => journey.stalls.saturating_sub(1),
            _ if self.is_jammed(me, |_, _| true) => journey.stalls.min(PATIENCE) + 2,
            _ => return,
        };
    }

    /// Whether each step that it wants is into such an agent, who isn't going that way. One of the two must be big.
    fn is_jammed(&self, me: usize, is_such: impl Fn(&Agent, Compass) -> bool) -> bool {
        let agent = &self.agents[me];
        let is_held = |way| {
            let to = agent.mobility.neighbour(self.map, agent.cell, way);
            let others = agent.entered(agent.cell, to).filter_map(|it| self.agent_in(me, it));
            others.map(|other| &self.agents[other]).any(|other| {
                agent.mobility.size.max(other.mobility.size) > 1
                    && other.goal.cell != agent.goal.cell
                    && !other.wants(way)
                    && is_such(other, way)
            })
        };
        !agent.has_tail && !agent.wanted.is_empty() && { agent.wanted }.all(is_held)
    }

    /// Whether the floor to an agent's two sides together is as wide as another.
    fn has_room_beside(&self, agent: &Agent, way: Compass, other: &Agent) -> bool {
        let steps = |side| {
            let next = move |&cell: &IVec2| agent.mobility.step(self.map, cell, side);
            std::iter::successors(next(&agent.cell), next)
        };
        let mut steps = steps(way.turned(2)).chain(steps(way.turned(6)));
        steps.nth(usize::from(other.mobility.size) - 1).is_some()
    }

    /// `None`, with nothing changed, if it has arrived or can't get by.
    fn clear_lane(&mut self, me: usize, precedence: u16, plan: &mut Clearance) -> Option<()> {
        plan.begin(me);
        self.trace_lane(plan);
        let ahead = plan.lane.first_step?;
        let mut lane =
            SmallVec::<[IVec2; REACH]>::from_iter(plan.lane.cells.iter().copied().take(REACH));
        let mut fellows = SmallVec::<[usize; 8]>::new();
        let cornered = (1..lane.len()).find_map(|step| {
            loop {
                let other = self.blocker(me, lane[step], plan, &fellows)?;
                if self.agents[other].goal.cell == self.agents[me].goal.cell
                    && !plan.has_moved(other)
                {
                    fellows.push(other);
                } else if !self.make_way(other, plan) {
                    return Some((other, step));
                }
            }
        });
        lane.truncate(cornered.map_or(REACH, |(_, step)| step));
        // Any but the nearest can be seen to later.
        let cornered = cornered.filter(|_| plan.moves().next().is_none());
        if let Some((other, _)) = cornered {
            self.back_out(other, plan).then_some(())?;
        }

        // Each takes a step of its first move, once that is off the routes of all earlier moves.
        for (mover, way, route) in plan.moves() {
            // The owner backs out no further ahead of the other than it can see.
            let is_early = mover == me && lane.len() > REACH / 2;
            self.direct(mover, toward(Some(way).filter(|_| !is_early), true), precedence);
            let whom = if mover == me { cornered.map(|(other, _)| other) } else { Some(me) };
            self.agents[mover].plan.gives_way_to = whom.map(|whom| whom as u32);
            // A line of them moves as one, so the cell that it is leaving is open to later movers.
            let Agent { cell, mobility, wanted, .. } = self.agents[mover];
            let is_leaving = mobility.size == 1 && !wanted.is_empty();
            self.reserve(
                mover,
                route.strip_suffix(&[cell]).filter(|_| is_leaving).unwrap_or(route),
                precedence,
            );
        }
        plan.moves().for_each(|(mover, _, route)| self.reserve(mover, route, precedence));
        fellows.into_iter().for_each(|it| self.direct(it, self.agents[it].wanted, precedence));
        self.direct(me, toward(Some(ahead), true), precedence);
        self.reserve(me, &lane, precedence);

        let first_is_due = plan.moves().next().map(|(first, ..)| self.agents[first].is_due);
        let Agent { wanted, journey, is_due, .. } = &mut self.agents[me];
        journey.was_refused = false;
        journey.stalls = match first_is_due {
            None => journey.stalls.saturating_sub(u8::from(*is_due)),
            // Waiting for a slower one's step is no stall.
            Some(is_due) if wanted.is_empty() => {
                journey.stalls.saturating_add(is_due.into()).max(OWNER_STALLS)
            }
            Some(_) => journey.stalls.saturating_sub(1).max(OWNER_STALLS),
        };
        Some(())
    }

    /// Has an agent want those of some steps that enter no reserved cell, unless it has been told already.
    fn direct(&mut self, me: usize, ways: Directions, precedence: u16) {
        let agent = &mut self.agents[me];
        let mut wanted = Directions::NONE;
        wanted.extend(ways.filter(|&way| {
            let to = agent.mobility.neighbour(self.map, agent.cell, way);
            !agent.entered(agent.cell, to).any(|cell| self.reservations.lanes.contains_key(&cell))
        }));
        if agent.plan.precedence == 0 {
            (agent.wanted, agent.plan.precedence) = (wanted, precedence);
        }
    }

    fn reserve(&mut self, me: usize, route: &[IVec2], precedence: u16) {
        let mobility = self.agents[me].mobility;
        for cell in route.iter().flat_map(|&at| mobility.square(at)) {
            self.reservations.lanes.entry(cell).or_insert(precedence);
        }
    }
}
