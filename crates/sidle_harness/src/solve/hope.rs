//! Whether a level is worth a search at all.

use sidle::TagSet;
use sidle::format::{Action, Catalog, Condition};

use crate::terms::rules;

/// False only if no `Win` can ever be done: there is none, or each waits for a tag that nothing has.
pub(super) fn has_hope(catalog: &Catalog) -> bool {
    let behaviours = || catalog.behaviours().map(|(_, behaviour)| behaviour);
    let mut states = behaviours().flat_map(|behaviour| &behaviour.states);
    let wins = |actions: &[Action]| actions.iter().any(|action| matches!(action, Action::Win));
    behaviours().flat_map(rules).any(|rule| wins(&rule.actions) && may_hold(&rule.when, catalog))
        || states.any(|state| wins(&state.enter) || state.stages.iter().any(|it| wins(&it.enter)))
}

/// False only if it never can.
pub(super) fn may_hold(condition: &Condition, catalog: &Catalog) -> bool {
    let mut states = catalog.behaviours().flat_map(|(_, behaviour)| &behaviour.states);
    match condition {
        Condition::Cleared(tag) => tag.id == TagSet::TAIL || states.any(|it| it.tags.meets(tag.id)),
        Condition::All(parts) => parts.iter().all(|part| may_hold(part, catalog)),
        Condition::Any(parts) => parts.iter().any(|part| may_hold(part, catalog)),
        _ => true,
    }
}
