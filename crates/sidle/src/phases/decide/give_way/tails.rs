//! A tail can't be asked to make room, so its owner moves on and draws it away.

use glam::IVec2;
use sidle_format::Compass;

use super::crowd::{Agent, Crowd, Surroundings};
use crate::model::toward;

impl<S: Surroundings> Crowd<'_, S> {
    /// Has each that would rest take a step, if another is stopped by its tail.
    pub fn draw_tails(&mut self) {
        for me in 0..self.agents.len() {
            let Agent { cell, has_tail, is_due, wanted, .. } = self.agents[me];
            if has_tail && is_due && wanted.is_empty() && self.tail_stops_someone(me) {
                let room = |&(_, to): &(Compass, IVec2)| self.free_steps(me, to).count();
                let way = self.free_steps(me, cell).max_by_key(room).map(|(way, _)| way);
                self.agents[me].wanted = toward(way, true);
            }
        }
    }

    /// Neither its own hunter counts, nor one that is in the same queue.
    fn tail_stops_someone(&mut self, me: usize) -> bool {
        let owner = self.agents[me];
        let segments = self.surroundings.tail(me);
        segments.into_iter().flat_map(|at| Compass::ALL.map(|way| (at, way))).any(|(at, way)| {
            let Some(other) = self.agent_in(me, at - way.offset()) else { return false };
            let Agent { cell, goal, journey, .. } = self.agents[other];
            journey.is_resting
                && goal.cell != owner.goal.cell
                && !(goal.is_actor && goal.cell == owner.cell)
                && self.first_steps(other, cell).contains(way)
        })
    }

    fn free_steps(&self, me: usize, from: IVec2) -> impl Iterator<Item = (Compass, IVec2)> {
        let mobility = self.agents[me].mobility;
        Compass::TIE_ORDER[..4].iter().filter_map(move |&way| {
            let to = mobility.step(self.map, from, way)?;
            let can_return = mobility.step(self.map, to, way.opposite()).is_some();
            (can_return && !self.surroundings.is_taken(me, to)).then_some((way, to))
        })
    }
}
