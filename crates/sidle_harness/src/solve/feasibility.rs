//! Whether a level is worth a search at all.

use sidle::format::{Access, Catalog, Condition};

use crate::inventory::{effects, tags_with_tail};

/// False only if no `Win` can ever be done: there is none, or each waits for a tag that nothing has.
pub(super) fn may_be_won(catalog: &Catalog) -> bool {
    catalog.behaviours().any(|(_, behaviour)| {
        let nodes = behaviour.nodes_with(|rule| may_hold(&rule.when, catalog));
        effects(&nodes).writes(Access::WIN | Access::HOST)
    })
}

/// False only if it never can.
pub(super) fn may_hold(condition: &Condition, catalog: &Catalog) -> bool {
    match condition {
        Condition::Cleared(tag) => {
            catalog.behaviours().any(|(_, behaviour)| tags_with_tail(behaviour).meets(tag.id))
        }
        Condition::All(parts) => parts.iter().all(|part| may_hold(part, catalog)),
        Condition::Any(parts) => parts.iter().any(|part| may_hold(part, catalog)),
        _ => true,
    }
}
