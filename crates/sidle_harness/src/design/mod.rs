//! Design warnings: what loads and runs, but can't be what its author meant.
//!
//! Invariant: a check warns only of what it has shown. One that is in doubt, or that runs out of
//! its [`budget`], says nothing.

mod ambush;
mod budget;
mod food;
mod ignored;
mod lacking;
mod motion;
mod oscillation;
mod repeats;
mod review;
mod sandbox;
mod states;
mod terrain;
mod unprovided;
mod unused;
mod usual;

use sidle::format::{Access, Action, Behaviour, Catalog, Node, Replay};
use sidle::{Level, TagSet};

pub use self::budget::cancellable;
pub use self::review::{Review, distinct};
use crate::inventory::{Inventory, Nodes};

/// The warnings about a level and the behaviours that it uses.
pub fn review_level(level: &Level) -> Review {
    let inventory = Inventory::of(level);
    let mut review = Review::from_iter(level.warnings().cloned());
    unused::check(level.catalog(), Some(level), &mut review);
    for (behaviour, nodes) in inventory.in_play() {
        check_behaviour(behaviour, nodes, level.catalog(), Some(&inventory), &mut review);
    }
    states::check_starts(level, &mut review);
    if !needs_a_host(level.catalog()) {
        unprovided::check(&inventory, &mut review);
        lacking::check_level(&inventory, &mut review);
        ignored::check_tile_speeds(&inventory, &mut review);
        ignored::check_platforms(&inventory, &mut review);
        // What is walled off now may be opened.
        if !level.catalog().effects().writes(Access::TILES) {
            let terrain = terrain::Terrain::of(&inventory);
            motion::check(&inventory, &terrain, &mut review);
            food::check(&inventory, &terrain, &mut review);
        }
        ambush::check(&inventory, &mut review);
    }
    review.drop_built_in_copies();
    review
}

/// The warnings that hold in any level, about the behaviours of a catalog.
pub fn review_behaviours(catalog: &Catalog) -> Review {
    let mut review = Review::default();
    unused::check(catalog, None, &mut review);
    for (_, behaviour) in catalog.behaviours() {
        check_behaviour(behaviour, &behaviour.nodes(), catalog, None, &mut review);
    }
    review
}

/// The warnings about a replay's inputs and its level's imported map. An expectation that tests nothing fails in [`verify`](crate::verify).
pub fn review_replay(replay: &Replay) -> Review {
    let mut review = Review::from_iter(replay.level.warnings().cloned());
    if !needs_a_host(replay.level.catalog()) {
        ignored::check_presses(replay, &mut review);
    }
    review
}

/// The checks of one behaviour, which are sharper with the level that it is in.
fn check_behaviour(
    behaviour: &Behaviour,
    nodes: &Nodes,
    catalog: &Catalog,
    inventory: Option<&Inventory>,
    review: &mut Review,
) {
    repeats::check(behaviour, nodes, catalog, inventory, review);
    lacking::check_behaviour(behaviour, nodes, review);
    oscillation::check(behaviour, catalog, inventory, review);
    states::check_interruptions(behaviour, review);
    ignored::check_first_free(nodes, review);
}

/// Whether a host takes part, which may provide or do anything.
fn needs_a_host(catalog: &Catalog) -> bool {
    catalog.effects().reads(Access::HOST)
}

/// Whether it is tagged `"player"` in any of its states.
fn may_be_player(behaviour: &Behaviour) -> bool {
    behaviour.tags().meets(TagSet::PLAYER)
}

/// Whether an action takes its actor away from where it is.
fn removes(action: &Action) -> bool {
    action.effects().writes(Access::POSITION | Access::PRESENCE)
}

fn actions<'a>(nodes: &Nodes<'a>) -> impl Iterator<Item = &'a Action> {
    nodes.iter().filter_map(|(node, _)| match node {
        Node::Action(action) => Some(*action),
        _ => None,
    })
}
