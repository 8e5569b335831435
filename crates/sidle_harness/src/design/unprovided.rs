//! Tags, signals and names that a level's behaviours ask about, and nothing in it provides.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use sidle::format::{
    Action, ActorName, Behaviour, Condition, MemoryFiles, Place, Target, TemplateId, suggestion,
};
use sidle::{Loader, TagSet};

use super::Study;
use super::review::{Kind, Review};
use crate::terms::{self, Word, Words};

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
    study: &'a Study<'a>,
    tags: TagSet,
    signals: BTreeSet<&'a str>,
    /// Filled only if something asks.
    names: std::cell::OnceCell<HashSet<ActorName>>,
}

pub(super) fn check(study: &Study, review: &mut Review) {
    let (level, catalog) = (study.level, study.level.catalog());
    let provided = Provided::in_level(study);
    for (behaviour, words) in study.in_play() {
        provided.judge(words, Some(behaviour), review);
        for state in &behaviour.states {
            for (place, tag) in state
                .blocked_by_place
                .iter()
                .flat_map(|place| catalog.tag_names(state.blocked_by).map(move |tag| (place, tag)))
            {
                provided.tag(tag, Some(behaviour), place, review);
            }
        }
    }
    for (index, template) in level.templates().iter().enumerate() {
        if let Some(player) = &template.player {
            let place = level.place_of_template(TemplateId::new(index)).field("player");
            provided.judge(
                &Words::of_target(player, place),
                Some(&catalog[template.behaviour.id]),
                review,
            );
        }
    }
}

/// Words that are no behaviour's.
pub(super) fn check_words(study: &Study, words: &Words, review: &mut Review) {
    Provided::in_level(study).judge(words, None, review);
}

impl<'a> Provided<'a> {
    fn in_level(study: &'a Study<'a>) -> Self {
        let emitted =
            study.in_play().flat_map(|(_, words)| words.deeds()).filter_map(
                |action| match action {
                    Action::Emit(signal) => Some(&*signal.text),
                    _ => None,
                },
            );
        let tags = study.level.map().tags()
            | study.in_play().map(|(behaviour, _)| terms::tags(behaviour)).collect();
        Self { study, tags, signals: emitted.collect(), names: Default::default() }
    }

    fn judge(&self, words: &Words, owner: Option<&Behaviour>, review: &mut Review) {
        for (word, place) in &words.0 {
            match word {
                Word::Tag(tag) => self.tag(&tag.text, owner, place, review),
                Word::Condition(Condition::Signal(signal))
                | Word::Target(Target::Sender(signal)) => {
                    self.signal(&signal.text, owner, &place.item(0), review);
                }
                Word::Target(Target::Named(name)) => {
                    self.name(name.id, &name.text, owner, &place.item(0), review)
                }
                _ => {}
            }
        }
    }

    fn tag(&self, tag: &str, owner: Option<&Behaviour>, place: &Place, review: &mut Review) {
        let catalog = self.study.level.catalog();
        if catalog.tag_named(tag).is_some_and(|tag| tag.meets(self.tags)) {
            review.vouch(Kind::Tag, tag, owner);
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
            review.doubt(
                Kind::Tag,
                tag,
                owner,
                place,
                format!("nothing in {} has the tag `{tag}`", self.whereabouts(place)),
                remedy,
            );
        }
    }

    fn signal(&self, signal: &str, owner: Option<&Behaviour>, place: &Place, review: &mut Review) {
        if self.signals.contains(signal) {
            return review.vouch(Kind::Signal, signal, owner);
        }
        let remedy = remedy(
            suggestion(signal, self.signals.iter().copied()),
            format!("have an actor `Emit({signal:?})`"),
        );
        let reason = format!("nothing in {} emits the signal `{signal}`", self.whereabouts(place));
        review.doubt(Kind::Signal, signal, owner, place, reason, remedy);
    }

    fn name(
        &self,
        name: ActorName,
        text: &str,
        owner: Option<&Behaviour>,
        place: &Place,
        review: &mut Review,
    ) {
        let (level, catalog) = (self.study.level, self.study.level.catalog());
        let placed =
            self.names.get_or_init(|| level.starts().iter().map(|start| start.name).collect());
        if placed.contains(&name)
            || self.study.spawned.iter().any(|&id| *catalog[id].name == *catalog.stem(name.stem))
        {
            // A level's own `player:` says nothing about the behaviour.
            if !place.is_inside(level.place())
                || owner.is_some_and(|owner| place.is_inside(&owner.place))
            {
                review.vouch(Kind::Name, text, owner);
            }
        } else if !review.is_full(Kind::Name) {
            let remedy = remedy(
                crate::words::nearest_actor(text, level),
                format!("give an actor `name: {text:?}`"),
            );
            review.doubt(
                Kind::Name,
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
        let top = self.study.level.place();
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
