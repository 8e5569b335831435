//! A body that jostles behind others and gets nowhere gives up, and stands until there is room to move up.
//!
//! Steering alone can't promise that: where its aim turns a corner, a body can be sent to and fro for ever.

use super::Agent;
use crate::model::Stay;

/// How long it keeps trying.
const SECONDS: u32 = 2;

/// Says which of the `agents`, in actor order, have given up.
pub(super) fn recall(stays: &[Stay], agents: &mut [Agent], tick_rate: u32) {
    for (place, stay) in (0..).zip(stays) {
        if let Ok(index) = agents.binary_search_by_key(&stay.actor, |agent| agent.id) {
            let agent = &mut agents[index];
            let is_there = agent.at.distance(stay.at) < agent.radius;
            agent.stay = is_there.then_some(place);
            agent.has_given_up = is_there && stay.ticks >= SECONDS * tick_rate;
        }
    }
}

/// An agent's stay, after one more tick.
pub(super) fn prolonged(me: &Agent, stays: &[Stay]) -> Stay {
    let stay = me.stay.map_or(Stay { actor: me.id, at: me.at, ticks: 0 }, |it| stays[it as usize]);
    Stay { ticks: stay.ticks + u32::from(!me.has_given_up), ..stay }
}
