//! What a level's boxes need to know of its other actors.

use sidle_format::{Behaviour, Catalog, Condition, Node, TagSet};

use super::Mode;

/// The tags of the [fixtures](Mode::is_fixture) that block some box that looks for ways.
pub(super) fn fixtures(catalog: &Catalog, modes: &[Mode]) -> TagSet {
    let asks = |it: &Behaviour| {
        it.nodes().iter().any(|(node, _)| matches!(node, Node::Condition(Condition::CanReach(_))))
    };
    let planners = boxes(catalog).filter(|it| it.finds_ways() || asks(it));
    let fixtures: TagSet =
        modes.iter().filter(|mode| mode.is_fixture).map(|mode| mode.stamp.tags).collect();
    fixtures & planners.map(Behaviour::blocked_by).collect()
}

/// The tags of the boxes that may carry on where a floor ends: those that float, or that have no move.
pub(super) fn platforms(catalog: &Catalog) -> TagSet {
    boxes(catalog)
        .filter(|it| !it.body.always_falls() || !it.has_a_move())
        .map(Behaviour::tags)
        .collect()
}

fn boxes(catalog: &Catalog) -> impl Iterator<Item = &Behaviour> {
    catalog.behaviours().map(|(_, it)| it).filter(|it| it.body.motor().is_side_on())
}
