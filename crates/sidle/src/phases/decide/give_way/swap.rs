//! The corridor swap of LaCAM* (Okumura, 2023): where pushing can't get two agents past each other,
//! one backs out to a junction and the other follows.

use glam::IVec2;
use sidle_format::Compass;

use super::crowd::{Agent, Crowd, Occupant, Surroundings};

/// A corridor is looked along no further than this.
const LONGEST_CORRIDOR: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Meeting {
    /// It must let this agent by.
    BackOut(usize),
    /// There is no room to pass at either end, for it and this agent.
    Impasse(usize),
}

/// What lies beyond a cell, for one who has just stepped into it.
enum Onward {
    DeadEnd,
    Corridor(Compass, IVec2),
    Junction,
}

impl<S: Surroundings> Crowd<'_, S> {
    /// Whom an agent would be stuck with in a corridor, were it to take a step.
    pub fn meeting(&mut self, me: usize, way: Compass, neighbours: &[usize]) -> Option<Meeting> {
        let agent = &self.agents[me];
        if way.is_diagonal() || !agent.wants(way) || !self.can_swap(me) {
            return None;
        }
        let (here, ahead) = (agent.cell, agent.mobility.neighbour(self.map, agent.cell, way));
        let may_cross = |crowd: &Self, other: usize| {
            crowd.can_swap(other) && !crowd.agents[me].goes_with(&crowd.agents[other])
        };
        let mut near = neighbours.iter().copied().chain(self.agent_in(me, ahead));
        if !near.any(|other| may_cross(self, other)) || self.is_roomy(me, ahead, way) {
            return None;
        }
        if let Some(Occupant::Agent(other)) = self.occupant(me, ahead)
            && !self.agents[other].plan.is_made
            && may_cross(self, other)
            && self.must_swap(me, other, here, way)
        {
            if self.leads_to_junction(me, here, way.opposite()) {
                return Some(Meeting::BackOut(other));
            }
            return (!self.leads_to_junction(me, ahead, way)).then_some(Meeting::Impasse(other));
        }
        // Nor should it go in ahead of one that it would then have to let by.
        for &other in neighbours {
            if self.agents[other].cell != ahead
                && may_cross(self, other)
                && self.must_swap(other, me, here, way)
                && self.leads_to_junction(me, here, way.opposite())
            {
                return Some(Meeting::BackOut(other));
            }
        }
        None
    }

    /// Whether two free cells lie beyond one. That is by far the commonest case, and quick to see.
    fn is_roomy(&self, me: usize, cell: IVec2, came: Compass) -> bool {
        let mobility = self.agents[me].mobility;
        let is_free = |eighths| {
            let way = came.turned(eighths);
            // A tile that blocks it counts as taken, so only a rise calls for a look at the map.
            !self.surroundings.is_taken(me, mobility.neighbour(self.map, cell, way))
                && (self.map.is_flat() || mobility.step(self.map, cell, way).is_some())
        };
        [0, 2, 6].into_iter().filter(|&eighths| is_free(eighths)).nth(1).is_some()
    }

    pub fn can_swap(&self, me: usize) -> bool {
        let agent = &self.agents[me];
        agent.mobility.size == 1 && !agent.has_tail && agent.plan.precedence == 0
    }

    /// Whether `pusher`, from a cell, would drive `other` along a corridor and still have it in the way at the end.
    fn must_swap(&mut self, pusher: usize, other: usize, from: IVec2, first: Compass) -> bool {
        let (mut behind, mut way) = (from, first);
        let mut ahead = self.agents[pusher].mobility.neighbour(self.map, from, way);
        for _ in 0..LONGEST_CORRIDOR {
            let steps = self.steps_ahead(pusher, behind);
            if steps.is_empty() {
                break;
            }
            if !{ steps }.any(|step| step == way) {
                return false;
            }
            match self.onward(pusher, ahead, way) {
                Onward::Junction => return false,
                Onward::DeadEnd => break,
                Onward::Corridor(next, cell) => (behind, ahead, way) = (ahead, cell, next),
            }
        }
        // Its detour isn't known so far back, but it would have to return to that.
        let Agent { journey, wanted, .. } = self.agents[other];
        if journey.detour_from.is_some() && !self.reservations.detours.contains_key(&(other, ahead))
        {
            return { wanted }.any(|step| step == first.opposite());
        }
        self.steps_ahead(other, ahead).any(|step| step == way.opposite())
    }

    fn leads_to_junction(&mut self, me: usize, from: IVec2, way: Compass) -> bool {
        let (mut cell, mut way) = (from, way);
        for _ in 0..LONGEST_CORRIDOR {
            match self.onward(me, cell, way) {
                Onward::Junction => return true,
                Onward::DeadEnd => return false,
                Onward::Corridor(_, next) if next == from => return false,
                Onward::Corridor(next, onward) => (cell, way) = (onward, next),
            }
        }
        true
    }

    fn onward(&mut self, me: usize, cell: IVec2, came: Compass) -> Onward {
        let mobility = self.agents[me].mobility;
        let mut onward = Onward::DeadEnd;
        for &way in Compass::TIE_ORDER[..4].iter().filter(|&&way| way != came.opposite()) {
            let Some(to) = mobility.step(self.map, cell, way) else { continue };
            let is_filled = match self.occupant(me, to) {
                Some(Occupant::Still) => true,
                // One that has arrived in a nook leaves no room there.
                Some(Occupant::Agent(other)) if self.agents[other].goal.cell == to => {
                    let exits = Compass::TIE_ORDER[..4].iter();
                    exits.filter_map(|&way| mobility.step(self.map, to, way)).count() == 1
                }
                _ => false,
            };
            onward = match onward {
                _ if is_filled => continue,
                Onward::DeadEnd => Onward::Corridor(way, to),
                _ => return Onward::Junction,
            };
        }
        onward
    }
}
