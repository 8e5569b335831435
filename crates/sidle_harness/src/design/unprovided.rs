//! Tags, signals and names that a level's behaviours ask about, and nothing in it provides.

use std::collections::HashSet;
use std::sync::LazyLock;

use sidle::format::{
    ActorName, Behaviour, MemoryFiles, Node, Place, TemplateId, Variable, suggestion,
};
use sidle::{Loader, TagSet};

use super::review::{Review, WarningKind};
use crate::inventory::{Inventory, Nodes};

/// Behaviours written for many levels ask about these, and a level needn't have them all.
static USUAL_TAGS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let (loader, mut tags) = (Loader::new(MemoryFiles::default()), HashSet::new());
    for (name, _) in sidle_behaviours::FILES {
        let mut level = loader.empty_level("", 1);
        let catalog = level.catalog_mut();
        if catalog.require(name).is_ok() {
            tags.extend(catalog.tag_names(TagSet::ALL).map(String::from));
        }
    }
    tags
});

struct Provided<'a> {
    inventory: &'a Inventory<'a>,
    tags: TagSet,
}

pub(super) fn check(inventory: &Inventory, review: &mut Review) {
    let (level, catalog) = (inventory.level, inventory.level.catalog());
    let provided = Provided::in_level(inventory);
    for (behaviour, nodes) in inventory.in_play() {
        provided.judge(nodes, behaviour, review);
        for state in &behaviour.states {
            for (place, tag) in state
                .blocked_by_place
                .iter()
                .flat_map(|place| catalog.tag_names(state.blocked_by).map(move |tag| (place, tag)))
            {
                provided.tag(tag, behaviour, place, review);
            }
        }
    }
    for (index, template) in level.templates().iter().enumerate() {
        if let Some(player) = &template.player {
            let place = level.place_of_template(TemplateId::new(index)).field("player");
            provided.judge(
                &Node::Target(player).subtree(place),
                &catalog[template.behaviour.id],
                review,
            );
        }
    }
}

impl<'a> Provided<'a> {
    fn in_level(inventory: &'a Inventory<'a>) -> Self {
        let tags = inventory.level.map().tags() | inventory.actor_tags();
        Self { inventory, tags }
    }

    fn judge(&self, nodes: &Nodes, owner: &Behaviour, review: &mut Review) {
        for (node, place) in nodes {
            match node {
                Node::Tag(tag) => self.tag(&tag.text, owner, place, review),
                Node::Signal(signal) => self.signal(&signal.text, owner, place, review),
                Node::Variable(Variable::ParamOf(_, name)) => {
                    self.param(&name.text, owner, place, review)
                }
                Node::Actor(name) => self.name(name.id, &name.text, owner, place, review),
                _ => {}
            }
        }
    }

    fn tag(&self, tag: &str, owner: &Behaviour, place: &Place, review: &mut Review) {
        let catalog = self.inventory.level.catalog();
        if catalog.tag_named(tag).is_some_and(|tag| tag.meets(self.tags)) {
            review.mark_used(WarningKind::Tag, tag, owner);
        } else if !USUAL_TAGS.contains(tag) {
            let known = catalog.tag_names(
                self.tags | TagSet::WALL | TagSet::PLAYER | TagSet::ENEMY | TagSet::TAIL,
            );
            let remedy = remedy(
                suggestion(tag, known),
                format!(
                    "add {tag:?} to the `tags` of an actor or a tile, which for an actor are `[\"enemy\"]` until given"
                ),
            );
            review.warn_unless_used(
                WarningKind::Tag,
                tag,
                owner,
                place,
                format!("nothing in {} has the tag `{tag}`", self.whereabouts(place)),
                remedy,
            );
        }
    }

    fn signal(&self, signal: &str, owner: &Behaviour, place: &Place, review: &mut Review) {
        if self.inventory.signals.contains(signal) {
            return review.mark_used(WarningKind::Signal, signal, owner);
        }
        let remedy = remedy(
            suggestion(signal, self.inventory.signals.iter().copied()),
            format!("have an actor `Emit({signal:?})`"),
        );
        let reason = format!("nothing in {} emits the signal `{signal}`", self.whereabouts(place));
        review.warn_unless_used(WarningKind::Signal, signal, owner, place, reason, remedy);
    }

    /// Any actor may lack it, so this minds only a name that none has, and that nearly spells one.
    fn param(&self, name: &str, owner: &Behaviour, place: &Place, review: &mut Review) {
        let catalog = self.inventory.level.catalog();
        let known =
            || catalog.behaviours().flat_map(|(_, it)| &it.params).map(|param| &*param.name);
        if known().any(|known| known == name) {
            review.mark_used(WarningKind::AskedParam, name, owner);
        } else if let Some(guess) = suggestion(name, known()).filter(|guess| guess.ends_with('?')) {
            let reason = format!(
                "no actor in {} has the param `{name}`, so this is 0",
                self.whereabouts(place)
            );
            review.warn_unless_used(WarningKind::AskedParam, name, owner, place, reason, guess);
        }
    }

    fn name(
        &self,
        name: ActorName,
        text: &str,
        owner: &Behaviour,
        place: &Place,
        review: &mut Review,
    ) {
        let level = self.inventory.level;
        if self.inventory.has_actor(name) {
            // A level's own `player:` says nothing about the behaviour.
            if !place.is_inside(level.place()) || place.is_inside(&owner.place) {
                review.mark_used(WarningKind::Name, text, owner);
            }
        } else if !review.is_full(WarningKind::Name) {
            let remedy = remedy(
                crate::words::nearest_actor(text, level),
                format!("give an actor `name: {text:?}`"),
            );
            review.warn_unless_used(
                WarningKind::Name,
                text,
                owner,
                place,
                format!("no actor in {} has the name `{text}`", self.whereabouts(place)),
                remedy,
            );
        }
    }

    /// The level, as a warning at `place` refers to it.
    fn whereabouts(&self, place: &Place) -> String {
        let top = self.inventory.level.place();
        if place.is_inside(top) {
            "this level".into()
        } else {
            top.source().path().display().to_string()
        }
    }
}

fn remedy(guess: Option<String>, provide: String) -> String {
    match guess.filter(|guess| guess.ends_with('?')) {
        Some(guess) => format!("{guess} If not, {provide}"),
        None => format!("{provide}, or remove what asks about it"),
    }
}
