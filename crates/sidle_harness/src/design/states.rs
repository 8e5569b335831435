//! A `goto: Previous` that has nowhere good to go, and a `limit` that is exceeded from the start.

use std::collections::BTreeMap;

use sidle::Level;
use sidle::format::{Behaviour, Condition, Goto, Node, Rule, State, StateId};

use super::review::{Review, WarningKind};

/// Whether its own rules lead to no other state but by `Previous`.
fn only_goes_back(behaviour: &Behaviour, id: StateId) -> bool {
    let gotos = || behaviour.states[id.index()].rules.iter().filter_map(|rule| rule.goto);
    gotos().any(|goto| goto == Goto::Previous) && gotos().all(|goto| goto.state(id) == id)
}

/// Two states that top-level rules lead to, of which each may then be the other's previous one.
pub(super) fn check_interruptions(behaviour: &Behaviour, review: &mut Review) {
    let is_guarded = |rule: &Rule| {
        Node::Condition(&rule.when)
            .any(&|node| matches!(node, Node::Condition(Condition::InState(_))))
    };
    let mut entries = BTreeMap::new();
    for rule in behaviour.rules.iter().filter(|rule| behaviour.uses.returns && !is_guarded(rule)) {
        if let Some(Goto::State(state)) = rule.goto {
            entries.entry(state).or_insert(rule);
        }
    }
    let mut interruptions =
        entries.into_iter().filter(|&(state, _)| only_goes_back(behaviour, state));
    let Some(((first, _), (second, rule))) = interruptions.next().zip(interruptions.next()) else {
        return;
    };
    let [a, b] = [first, second].map(|state| &behaviour.states[state.index()].name);
    let reason = format!(
        "if `{b}` interrupts `{a}`, `Previous` hands `{}` back and forth between the two",
        behaviour.name
    );
    let remedy = format!(
        "only one state is remembered: add `Not(InState([{a:?}, {b:?}]))` to the rules that lead to them, or name the state to go back to"
    );
    review.warn(WarningKind::Previous, &rule.place.field("when"), reason, remedy);
}

pub(super) fn check_starts(level: &Level, review: &mut Review) {
    let (catalog, templates) = (level.catalog(), level.templates());
    for template in templates.iter().filter(|template| template.state.is_none()) {
        let behaviour = &catalog[template.behaviour.id];
        if let [start, other, ..] = &behaviour.states[..]
            && !behaviour.parents.is_empty()
            && only_goes_back(behaviour, StateId::default())
        {
            let reason = format!(
                "`{}` starts in `{}`, from where `Previous` has no state to go back to",
                behaviour.name, start.name
            );
            let remedy = format!("name its first state, as in `start: {:?}`", other.name);
            review.warn(WarningKind::Previous, &behaviour.place.field("extends"), reason, remedy);
        }
    }

    let first_state = |index: usize| -> &State {
        let template = &templates[index];
        &catalog[template.behaviour.id].states[template.first_state().index()]
    };
    let limited = (0..templates.len()).map(first_state).filter(|state| state.limit.is_some());
    let mut counts = BTreeMap::from_iter(limited.map(|state| (&state.name, (state, 0))));
    for start in level.starts() {
        if let Some((_, count)) = counts.get_mut(&first_state(start.template.index()).name) {
            *count += 1;
        }
    }
    for (name, (state, count)) in counts {
        if let Some((limit, place)) = &state.limit
            && let Some(limit) = limit.constant().filter(|limit| limit.truncated() < count)
        {
            let reason =
                format!("the limit of `{name}` is {limit}, but the level starts {count} there");
            let remedy = "a limit only refuses a `goto`: start them in another state, with `start`";
            review.warn(WarningKind::Limit, place, reason, remedy.into());
        }
    }
}
