//! States that nothing leads to, and params that nothing uses.

use sidle::Level;
use sidle::format::{Behaviour, Catalog, Node, StateId};

use super::review::{Mention, Review, WarningKind};
use super::{needs_a_host, usual};
use crate::inventory::{first_state, reachable_states};

pub(super) fn check(catalog: &Catalog, level: Option<&Level>, review: &mut Review) {
    let mut starts = vec![vec![StateId::default()]; catalog.behaviours().len()];
    for template in level.map_or(&[][..], Level::templates) {
        starts[template.behaviour.id.index()].extend(template.state.as_ref().map(|state| state.id));
    }
    for (node, _) in catalog.behaviours().flat_map(|(_, behaviour)| behaviour.nodes()) {
        if let Node::Action(action) = node
            && let Some((spawned, state)) = first_state(action)
        {
            starts[spawned.index()].push(state);
        }
    }
    for ((_, behaviour), starts) in catalog.behaviours().zip(starts) {
        states(behaviour, starts, review);
        params(behaviour, review);
    }
    // Any behaviour of a level may read a shared param, so only a level can tell.
    let hosted = needs_a_host(catalog);
    for param in catalog.shared().iter().filter(|_| level.is_some() && !hosted) {
        for (_, owner) in catalog.behaviours() {
            let mention = Mention { kind: WarningKind::Param, word: &param.name, owner };
            if !param.ranges.is_empty() || owner.uses.is_custom(&param.name) {
                review.mark_used(mention);
            } else if param.place.is_inside(&owner.place) {
                let reason = format!("nothing uses the shared param `{}`", param.name);
                review.warn_unless_used(mention, &param.place, reason, use_it(&param.name));
            }
        }
    }
}

fn states(behaviour: &Behaviour, mut starts: Vec<StateId>, review: &mut Review) {
    starts.extend(behaviour.uses.custom.iter().filter_map(|name| behaviour.state_named(name)));
    let reached = reachable_states(behaviour, starts, |_| true);
    for (state, reached) in behaviour.states.iter().zip(reached) {
        let name = &state.name;
        let mention = Mention { kind: WarningKind::State, word: name, owner: behaviour };
        if reached {
            review.mark_used(mention);
        // A child may leave behind what its parent needed.
        } else if state.place.is_inside(&behaviour.place) {
            let reason = format!("nothing leads to the state `{name}` of `{}`", behaviour.name);
            let remedy = format!(
                "add `goto: {name:?}` to a rule that can fire, or start an actor with `state: {name:?}`; if the game sends it there, list it under `custom`"
            );
            review.warn_unless_used(mention, &state.place, reason, remedy);
        }
    }
}

fn params(behaviour: &Behaviour, review: &mut Review) {
    for param in &behaviour.params {
        let mention = Mention { kind: WarningKind::Param, word: &param.name, owner: behaviour };
        // A host's own words may read any of them.
        let is_hosts = !behaviour.uses.calls.is_empty() || behaviour.uses.is_custom(&param.name);
        if !param.ranges.is_empty() || is_hosts {
            review.mark_used(mention);
        } else if param.place.is_inside(&behaviour.place)
            && !usual::is_param(&param.name, behaviour)
        {
            let reason = format!("nothing uses the param `{}` of `{}`", param.name, behaviour.name);
            review.warn_unless_used(mention, &param.place, reason, use_it(&param.name));
        }
    }
}

fn use_it(name: &str) -> String {
    format!(
        "write {name:?} in place of the number that it stands for; if the game reads it, list it under `custom`"
    )
}
