//! What [jams](crate::phases::decide::jams) need to know of Cell actors: who is held up, and who is where.

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle_format::TagSet;

use super::crowd::{Agent, Crowd, Occupant, Surroundings};
use super::{GiveWay, Place};
use crate::eval::WorldView;
use crate::model::{ActorId, Delay};
use crate::phases::decide::Stepper;
use crate::phases::decide::jams::{PATIENT_STEPS, Traveller};

impl GiveWay {
    /// Lists the agents, in a tick in which it hasn't [run](Self::run).
    pub fn list(&mut self, world: &WorldView, steppers: &mut Query<Stepper>) {
        self.gather(world, steppers);
        self.reservations.hold(&self.agents);
    }

    pub fn traveller(&self, id: ActorId) -> Option<Traveller> {
        self.as_traveller(self.places.binary_search_by_key(&id, |place| place.id).ok()?)
    }

    pub fn traveller_in(&self, cell: IVec2) -> Option<Traveller> {
        self.as_traveller(*self.reservations.holders.get(&cell)? as usize)
    }

    fn as_traveller(&self, me: usize) -> Option<Traveller> {
        let Agent { cell, mobility, tags, blocked_by, has_tail, goal, .. } = self.agents[me];
        (!has_tail).then(|| Traveller {
            id: self.places[me].id,
            entity: self.walkers[me].entity,
            at: cell.as_vec2(),
            goal: goal.cell,
            mobility,
            tags,
            blocked_by,
            hunts: if goal.is_actor { TagSet::ALL } else { TagSet::NONE },
        })
    }
}

impl<S: Surroundings> Crowd<'_, S> {
    /// How what an agent is to try changes its delay.
    #[inline]
    pub(super) fn setback(&mut self, me: usize, place: &Place) -> Option<Delay> {
        let agent @ &Agent { cell, mobility, blocked_by, goal, plan, .. } = &self.agents[me];
        (agent.is_due && !plan.is_delayed).then_some(())?;
        let gets_on = plan.step.is_some_and(|way| agent.wants(way));
        if !plan.is_ordered && (plan.precedence > 0 || agent.journey.stalls > 0) {
            // A jam with a big actor is first for the lanes to clear, and a plan would get in their way.
            let leads = gets_on && agent.journey.right_of_way > 0;
            return Some(if leads {
                Delay::regained(PATIENT_STEPS)
            } else {
                Delay::lost(4 * PATIENT_STEPS)
            });
        }
        let is_home = !plan.is_ordered && plan.step.is_none() && agent.covers(cell, goal.cell);
        if is_home || gets_on {
            return (is_home || place.journey.priority > 0)
                .then_some(Delay::regained(PATIENT_STEPS));
        }
        if !plan.is_ordered && (plan.step.is_some() || !agent.wanted.is_empty()) {
            return Some(Delay::lost(PATIENT_STEPS));
        }
        // It has given up, or its order is thwarted. Only a plan can help, so there is no use in waiting long.
        let way = { agent.wanted }.chain(place.tries).next()?;
        let mut ahead = self.passed(me, cell, way);
        ahead.extend(agent.entered(cell, mobility.neighbour(self.map, cell, way)));
        let is_movable = |ahead| match self.occupant(me, ahead) {
            Some(Occupant::Agent(other)) => !self.agents[me].goes_with(&self.agents[other]),
            Some(Occupant::Target) if goal.is_actor => false,
            Some(Occupant::Still | Occupant::Target) => {
                !self.surroundings.may_hold(ahead, blocked_by)
            }
            Some(Occupant::Passing) | None => false,
        };
        (plan.is_ordered || ahead.into_iter().any(is_movable))
            .then_some(Delay::lost(PATIENT_STEPS / 4))
    }
}
