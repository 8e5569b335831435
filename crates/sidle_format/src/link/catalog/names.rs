//! The tags, signals, buttons and actors' names of one level, each with its index.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Catalog;
use crate::link::Faults;
use crate::{ActorName, ButtonId, Place, Ref, SignalId, StemId, TagSet, limits};

pub(crate) type Names = IndexSet<Box<str>, FxBuildHasher>;

impl Catalog {
    /// The tag with this name, if any file uses it.
    pub fn tag_named(&self, name: &str) -> Option<TagSet> {
        self.tags.get_index_of(name).map(TagSet::bit)
    }

    /// The name of each tag in the set.
    pub fn tag_names(&self, tags: TagSet) -> impl Iterator<Item = &str> {
        tags.indexes().filter_map(|index| self.tags.get_index(index)).map(|name| &**name)
    }

    /// The signal with this name, if any file uses it.
    pub fn signal_named(&self, name: &str) -> Option<SignalId> {
        self.signals.get_index_of(name).map(SignalId::new)
    }

    /// The name of a signal.
    pub fn signal_name(&self, signal: SignalId) -> &str {
        self.signals.get_index(signal.index()).map_or("", |name| name)
    }

    /// The button with this name, if any file uses it.
    pub fn button_named(&self, name: &str) -> Option<ButtonId> {
        self.buttons.get_index_of(name).map(ButtonId::new)
    }

    /// The name of each button that a file uses.
    pub fn buttons(&self) -> impl Iterator<Item = &str> {
        self.buttons.iter().map(|name| &**name)
    }

    /// An actor's name as ids, if any file uses its stem.
    pub fn actor_named(&self, name: &str) -> Option<ActorName> {
        let (stem, ordinal) = ActorName::split(name);
        Some(ActorName { stem: StemId::new(self.stems.get_index_of(stem)?), ordinal })
    }

    /// The part of a name before its `#`.
    pub fn stem(&self, stem: StemId) -> &str {
        self.stems.get_index(stem.index()).map_or("", |name| name)
    }

    /// An actor's name as text.
    pub fn actor_name(&self, name: ActorName) -> impl std::fmt::Display {
        std::fmt::from_fn(move |f| match name.ordinal {
            1 => f.write_str(self.stem(name.stem)),
            ordinal => write!(f, "{}#{ordinal}", self.stem(name.stem)),
        })
    }

    /// An actor's name as ids, with an id for its stem if it has none yet.
    pub fn name(&mut self, name: &str) -> ActorName {
        let (stem, ordinal) = ActorName::split(name);
        ActorName { stem: StemId::new(intern(&mut self.stems, stem)), ordinal }
    }

    pub(crate) fn tag(&mut self, name: &str, place: &Place, faults: &mut Faults) -> TagSet {
        if self.tags.len() == limits::TAGS && !self.tags.contains(name) {
            let limit = limits::TAGS;
            faults.add(|| {
                place.error(format!(
                    "`{name}` is one tag too many: the limit is {limit} tags in a level, \
                     counting `wall`, `player`, `enemy` and `tail`"
                ))
            });
            return TagSet::NONE;
        }
        TagSet::bit(intern(&mut self.tags, name))
    }

    pub(crate) fn tag_set(
        &mut self,
        tags: &[Ref<TagSet>],
        list: &Place,
        faults: &mut Faults,
    ) -> TagSet {
        tags.iter()
            .enumerate()
            .map(|(index, tag)| self.tag(&tag.text, &list.item(index), faults))
            .collect()
    }
}

pub(crate) fn intern(names: &mut Names, name: &str) -> usize {
    names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.into()).0)
}
