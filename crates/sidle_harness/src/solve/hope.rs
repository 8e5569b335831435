//! Whether a level is worth a search at all.

use sidle::format::{Action, Condition};
use sidle::{Level, TagSet};

/// False only if no `Win` can ever be done: there is none, or each waits for a tag that nothing has.
pub(super) fn has_hope(level: &Level) -> bool {
    let behaviours = || level.catalog().behaviours().map(|(_, behaviour)| behaviour);
    let states = || behaviours().flat_map(|behaviour| &behaviour.states);
    let tags = states().map(|state| state.tags).collect::<TagSet>() | TagSet::TAIL;
    let wins = |actions: &[Action]| actions.iter().any(|action| matches!(action, Action::Win));
    let mut rules = behaviours().flat_map(|it| &it.rules).chain(states().flat_map(|it| &it.rules));
    rules.any(|rule| wins(&rule.actions) && may_hold(&rule.when, tags))
        || states().any(|state| wins(&state.enter) || state.stages.iter().any(|it| wins(&it.enter)))
}

fn may_hold(condition: &Condition, tags: TagSet) -> bool {
    match condition {
        Condition::Cleared(tag) => tags.meets(tag.id),
        Condition::All(parts) => parts.iter().all(|part| may_hold(part, tags)),
        Condition::Any(parts) => parts.iter().any(|part| may_hold(part, tags)),
        _ => true,
    }
}
