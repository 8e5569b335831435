//! Works out at load which modes have rules that wait only for a timer, a touch or a block.
//! A body in such a mode sleeps through React until one of those comes.

use std::sync::Arc;

use sidle_format::{Access, Behaviour, Condition, Goto, Node, StateId, Value};

/// An `After` or an `Every` whose seconds change only when its actor acts.
pub(crate) struct Timer {
    pub seconds: Value,
    pub repeats: bool,
    pub in_until: bool,
}

/// `None` if something else could make a rule fire or the stage end, or if no clock is kept.
pub(super) fn of(behaviour: &Behaviour, state: StateId, stage: usize) -> Option<Arc<[Timer]>> {
    let (uses, own) = (&behaviour.uses, &behaviour.states[state.index()]);
    // A Cell actor's sleep is its step clock's.
    if behaviour.body.motor().occupies_cells()
        || !behaviour.keeps_clocks()
        || uses.late
        || !uses.watches.is_empty()
    {
        return None;
    }
    let is_passed_over = |goto| matches!(goto, Some(Goto::State(to)) if to == state);
    let rules = behaviour.rules.iter().filter(|rule| !is_passed_over(rule.goto)).chain(&own.rules);
    let until = own.stages[stage].until.iter().map(|until| (until, true));
    let mut timers = Vec::new();
    for (condition, in_until) in rules.map(|rule| (&rule.when, false)).chain(until) {
        timers.extend(awaited(condition, state, in_until)?);
    }
    Some(timers.into())
}

/// Some timers, if the condition neither holds nor draws until one is due, or the actor is blocked or touched.
fn awaited(condition: &Condition, state: StateId, in_until: bool) -> Option<Vec<Timer>> {
    let of_part = |part| awaited(part, state, in_until);
    match condition {
        Condition::Blocked | Condition::Touches(_) | Condition::AtEdge | Condition::Finished => {
            Some(Vec::new())
        }
        Condition::InState(states) => states.iter().all(|it| it.id != state).then(Vec::new),
        Condition::After(seconds) | Condition::Every(seconds) => {
            let mut reads = Access::empty();
            Node::Condition(condition).for_each_child(|_, child| reads |= child.effects().reads);
            let repeats = matches!(condition, Condition::Every(_));
            ((Access::PARAMS | Access::HELD_DRAWS).contains(reads))
                .then(|| vec![Timer { seconds: seconds.clone(), repeats, in_until }])
        }
        Condition::Any(parts) => {
            let parts: Option<Vec<_>> = parts.iter().map(of_part).collect();
            Some(parts?.into_iter().flatten().collect())
        }
        Condition::All(parts) => {
            let draws = |part| Node::Condition(part).effects().reads(Access::DRAWS);
            let reached = parts.iter().position(draws).map_or(parts.len(), |first| first + 1);
            parts[..reached].iter().filter_map(of_part).min_by_key(Vec::len)
        }
        _ => None,
    }
}
