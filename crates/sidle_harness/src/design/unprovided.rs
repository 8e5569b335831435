//! Tags, signals and names that a level's behaviours ask about, and nothing in it provides.

use sidle::TagSet;
use sidle::format::{ActorName, Behaviour, Node, Place, TemplateId, Variable, suggestion};

use super::review::{Mention, Review, WarningKind};
use super::usual;
use crate::inventory::{Inventory, Nodes, misplaced_tag, tags_named};

struct ProviderCheck<'a> {
    inventory: &'a Inventory<'a>,
    /// Of the level's tiles and actors.
    tags: TagSet,
    actor_tags: TagSet,
    review: &'a mut Review,
}

pub(super) fn check(inventory: &Inventory, review: &mut Review) {
    let (level, catalog) = (inventory.level, inventory.level.catalog());
    let actor_tags = inventory.actor_tags();
    let tags = level.map().tags() | actor_tags;
    let mut check = ProviderCheck { inventory, tags, actor_tags, review };
    for (behaviour, nodes) in inventory.in_play() {
        check.nodes(nodes, behaviour);
        for state in &behaviour.states {
            let Some(place) = &state.blocked_by_place else { continue };
            for tag in catalog.tag_names(state.blocked_by) {
                check.tag(tag, behaviour, place);
            }
        }
    }
    for (index, template) in level.templates().iter().enumerate() {
        if let Some(player) = &template.player {
            let place = level.place_of_template(TemplateId::new(index)).field("player");
            check.nodes(&Node::Target(player).subtree(place), &catalog[template.behaviour.id]);
        }
    }
}

impl ProviderCheck<'_> {
    fn nodes(&mut self, nodes: &Nodes, owner: &Behaviour) {
        for (node, place) in nodes {
            match node {
                Node::Tag(tag) => self.tag(&tag.text, owner, place),
                Node::Signal(signal) => self.signal(&signal.text, owner, place),
                Node::Variable(Variable::ParamOf(_, name)) => self.param(&name.text, owner, place),
                Node::Actor(name) => self.name(name.id, &name.text, owner, place),
                _ => {}
            }
            self.misplaced_tags(*node, owner, place);
        }
    }

    fn misplaced_tags(&mut self, word: Node, owner: &Behaviour, place: &Place) {
        for tag in tags_named(word).into_iter().filter(|tag| tag.id.meets(self.tags)) {
            let known = [self.actor_tags, self.inventory.tile_tags()];
            // Another level may have the tag where this word looks.
            let use_of_tag = format!("{:?} {}", word.own_effects().reads, tag.text);
            let mention = Mention { kind: WarningKind::MisplacedTag, word: &use_of_tag, owner };
            match misplaced_tag(word, tag, known).filter(|_| !owner.uses.is_custom(&tag.text)) {
                Some([cause, remedy]) => {
                    self.review.warn_unless_used(mention, place, cause, remedy)
                }
                None => self.review.mark_used(mention),
            }
        }
    }

    fn tag(&mut self, tag: &str, owner: &Behaviour, place: &Place) {
        let mention = Mention { kind: WarningKind::Tag, word: tag, owner };
        let catalog = self.inventory.level.catalog();
        let is_there = catalog.tag_named(tag).is_some_and(|tag| tag.meets(self.tags));
        if is_there || owner.uses.is_custom(tag) {
            self.review.mark_used(mention);
        } else if !usual::is_tag(tag, owner) {
            let known = self.tags | TagSet::WALL | TagSet::PLAYER | TagSet::ENEMY | TagSet::TAIL;
            let guess = suggestion(tag, catalog.tag_names(known));
            let provide = format!(
                "add {tag:?} to the `tags` of an actor or a tile, which for an actor are `[\"enemy\"]` until given"
            );
            let reason = format!("nothing in {} has the tag `{tag}`", self.whereabouts(place));
            self.review.warn_unless_used(mention, place, reason, remedy(guess, provide));
        }
    }

    fn signal(&mut self, signal: &str, owner: &Behaviour, place: &Place) {
        let mention = Mention { kind: WarningKind::Signal, word: signal, owner };
        if self.inventory.signals.contains(signal) || owner.uses.is_custom(signal) {
            return self.review.mark_used(mention);
        }
        let guess = suggestion(signal, self.inventory.signals.iter().copied());
        let provide = format!("have an actor `Emit({signal:?})`");
        let reason = format!("nothing in {} emits the signal `{signal}`", self.whereabouts(place));
        self.review.warn_unless_used(mention, place, reason, remedy(guess, provide));
    }

    /// Any actor may lack it, so this minds only a name that none has, and that nearly spells one.
    fn param(&mut self, name: &str, owner: &Behaviour, place: &Place) {
        let mention = Mention { kind: WarningKind::AskedParam, word: name, owner };
        let catalog = self.inventory.level.catalog();
        let known =
            || catalog.behaviours().flat_map(|(_, it)| &it.params).map(|param| &*param.name);
        if known().any(|known| known == name) {
            self.review.mark_used(mention);
        } else if let Some(guess) = suggestion(name, known()).filter(|guess| guess.ends_with('?')) {
            let reason = format!(
                "no actor in {} has the param `{name}`, so this is 0",
                self.whereabouts(place)
            );
            self.review.warn_unless_used(mention, place, reason, guess);
        }
    }

    fn name(&mut self, name: ActorName, text: &str, owner: &Behaviour, place: &Place) {
        let mention = Mention { kind: WarningKind::Name, word: text, owner };
        let level = self.inventory.level;
        if self.inventory.has_actor(name) || owner.uses.is_custom(text) {
            // A level's own `player:` says nothing about the behaviour.
            if !place.is_inside(level.place()) || place.is_inside(&owner.place) {
                self.review.mark_used(mention);
            }
        } else if !self.review.is_full(WarningKind::Name) {
            let guess = crate::words::nearest_actor(text, level);
            let provide = format!("give an actor `name: {text:?}`");
            let reason = format!("no actor in {} has the name `{text}`", self.whereabouts(place));
            self.review.warn_unless_used(mention, place, reason, remedy(guess, provide));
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
        None => format!("{provide}; if the game provides it, list it under `custom`"),
    }
}
