//! Finds the expectations that test nothing: those that name what the level lacks, and those whose
//! condition nothing in it could make hold.
//!
//! Invariant: in doubt a condition may hold. Only what the files themselves rule out is reported.

use rustc_hash::{FxHashMap, FxHashSet};
use sidle::format::{Access, Claim, Expectation, Node, Ref, Replay, suggestion};
use sidle::{Input, TagSet};

use super::satisfiability::ActorAnalysis;
use crate::inventory::{Inventory, misplaced_tag, tags_named};
use crate::words::nearest_actor;

/// Each such expectation's index, and the cause. A personal claim about an actor that the level
/// lacks is left out, since any run fails it.
pub(crate) fn vacuous(replay: &Replay) -> Vec<(usize, String)> {
    if replay.expect.is_empty() {
        return Vec::new();
    }
    let inventory = Inventory::of(&replay.level);
    if inventory.effects.reads(Access::HOST) {
        return Vec::new();
    }
    let names = KnownNames::of(&inventory, replay);
    let mut analyses = FxHashMap::default();
    let mut cause = |expectation: &Expectation| {
        let actor = expectation.actor.clone()?;
        match &expectation.claim {
            Claim::Outcome(_) | Claim::Winnable { .. } => names.actor(&actor),
            Claim::Holds(Some(probe)) => {
                let analysis = analyses
                    .entry(actor)
                    .or_insert_with_key(|it| ActorAnalysis::named(it, &inventory));
                let analysis = analysis.as_ref()?;
                let nodes = Node::Condition(&probe.condition).subtree(expectation.place.clone());
                let lacking = nodes.into_iter().find_map(|(node, _)| names.lacking(node));
                let never = || analysis.why_never(&probe.condition, true);
                lacking.or_else(|| Some(format!("it can never hold, since {}", never()?)))
            }
            _ => None,
        }
    };
    replay.expect.iter().enumerate().filter_map(|(index, it)| Some((index, cause(it)?))).collect()
}

/// The names that a condition may use.
struct KnownNames<'a> {
    inventory: &'a Inventory<'a>,
    actor_tags: TagSet,
    /// Those that a behaviour reads, or that the replay presses.
    buttons: FxHashSet<&'a str>,
}

impl<'a> KnownNames<'a> {
    fn of(inventory: &'a Inventory<'a>, replay: &'a Replay) -> Self {
        let pressed = replay.inputs.iter().filter_map(|(_, input)| match input {
            Input::Press(button) | Input::Hold(button) => Some(&**button),
            _ => None,
        });
        Self {
            inventory,
            actor_tags: inventory.actor_tags(),
            buttons: inventory.buttons().chain(pressed).collect(),
        }
    }

    /// What is wrong with the name that a node itself gives, if anything.
    fn lacking(&self, node: Node) -> Option<String> {
        match node {
            Node::Signal(signal) if !self.inventory.signals.contains(&*signal.text) => {
                let hint = suggestion(&signal.text, self.inventory.signals.iter().copied());
                Some(with_hint(format!("nothing emits the signal `{signal}`"), hint))
            }
            Node::Button(button) if !self.buttons.contains(&*button.text) => {
                let hint = suggestion(&button.text, self.inventory.buttons());
                Some(with_hint(format!("nothing reads or presses the button `{button}`"), hint))
            }
            Node::Actor(name) => self.actor(&name.text),
            _ => tags_named(node).into_iter().find_map(|tag| self.tag(tag, node)),
        }
    }

    fn actor(&self, name: &str) -> Option<String> {
        let level = self.inventory.level;
        let is_known =
            level.catalog().actor_named(name).is_some_and(|it| self.inventory.has_actor(it));
        let cause = || format!("the level has no actor `{name}`");
        (!is_known).then(|| with_hint(cause(), nearest_actor(name, level)))
    }

    /// A tag must be on what the `word` that asks about it looks at: actors, tiles or either.
    fn tag(&self, tag: &Ref<TagSet>, word: Node) -> Option<String> {
        let known = [self.actor_tags, self.inventory.tile_tags()];
        if !tag.id.meets(known[0] | known[1]) {
            let known = self.inventory.level.catalog().tag_names(known[0] | known[1]);
            let cause = format!("nothing in the level has the tag `{}`", tag.text);
            return Some(with_hint(cause, suggestion(&tag.text, known)));
        }
        misplaced_tag(word, tag, known).map(|parts| parts.join("; "))
    }
}

fn with_hint(cause: String, hint: Option<String>) -> String {
    match hint {
        Some(hint) => format!("{cause}; {hint}"),
        None => cause,
    }
}
