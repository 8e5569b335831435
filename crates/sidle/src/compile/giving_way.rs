//! Which moves give way.

use sidle_format::{Behaviour, Catalog, Move, TagSet};

use super::avoidance::may_be_path;

/// Whether it steps by `Path`, at least in some branch of an `If`.
pub(super) fn is_on_path(movement: &Move) -> bool {
    matches!(movement, Move::Step { heading, .. } if may_be_path(heading))
}

/// Whether any actor could be in the way of one that steps by `Path`. Otherwise none keeps a journey.
pub(super) fn is_needed(catalog: &Catalog) -> bool {
    let tags_of = |(_, behaviour): (_, &Behaviour)| {
        let tail = if behaviour.has_tail() { TagSet::TAIL } else { TagSet::NONE };
        behaviour.states.iter().map(|state| state.tags).collect::<TagSet>() | tail
    };
    let tags: TagSet = catalog.behaviours().map(tags_of).collect();
    catalog.behaviours().flat_map(|(_, behaviour)| &behaviour.states).any(|state| {
        state.blocked_by.meets(tags) && state.stages.iter().any(|stage| is_on_path(&stage.movement))
    })
}
