//! What a host adds to a level while it runs: behaviours, tags and names.
//!
//! Invariant: additions only append, so every id stays good, and the same additions in the same
//! order give the same ids. That is how a saved game finds its behaviours again.

use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use sidle_format::{BehaviourId, CallId, Catalog, Diagnostics, Level, TagSet};

use super::custom::Vocabulary;
use super::{Host, catch_up};
use crate::actor::Tags;
use crate::library::Library;
use crate::space::things::IsGuest;
use crate::state::{Run, fingerprint, snapshot};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Addition {
    Behaviour(Box<str>),
    Tag(Box<str>),
    Name(Box<str>),
}

/// Each addition, with a fingerprint of the behaviours that it brought in.
pub(crate) type Additions = Vec<(Addition, u64)>;

#[derive(Clone)]
pub(crate) struct Annex {
    /// The level before any addition.
    pub base: Level,
    pub additions: Arc<Additions>,
    pub vocabulary: Vocabulary,
    /// For each call of each behaviour, its place in the vocabulary.
    bound: Vec<Vec<usize>>,
    /// The level has changed in a way that the tables don't show yet.
    stale: bool,
    fingerprint: OnceLock<u64>,
}

impl Annex {
    /// Stands for the level before any addition.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| fingerprint::of_level(&self.base))
    }

    pub fn word(&self, behaviour: BehaviourId, call: CallId) -> usize {
        self.bound[behaviour.index()][call.index()]
    }

    /// An error changes nothing.
    fn add(&mut self, level: &mut Level, addition: Addition) -> Result<(), Diagnostics> {
        let known = level.catalog().behaviours().len();
        match &addition {
            _ if addition.is_in(level.catalog()) => return Ok(()),
            Addition::Behaviour(name) => {
                let mut grown = level.clone();
                grown.catalog_mut().require(name)?;
                self.bound.extend(self.vocabulary.bind(grown.catalog(), known)?);
                (*level, self.stale) = (grown, true);
            }
            Addition::Tag(name) => self.stale |= level.catalog_mut().require_tag(name)?.meets(LAST),
            Addition::Name(name) => drop(level.catalog_mut().name(name)),
        }
        let brought = fingerprint::of_behaviours(level.catalog(), known);
        Arc::make_mut(&mut self.additions).push((addition, brought));
        Ok(())
    }
}

/// Until some tag takes it, this bit marks actors that have none.
const LAST: TagSet = TagSet::bit(63);

impl Addition {
    fn is_in(&self, catalog: &Catalog) -> bool {
        match self {
            Self::Behaviour(name) => catalog.behaviour_named(name).is_some(),
            Self::Tag(name) => catalog.tag_named(name).is_some(),
            Self::Name(name) => catalog.actor_named(name).is_some(),
        }
    }
}

impl Library {
    /// The tag with this name, for the [`Tags`] of an entity of your own.
    ///
    /// Another level, another version of this one, or a snapshot from another world may give it another
    /// bit. The engine then rewrites the `Tags` in the world, but a copy that you keep elsewhere must
    /// be asked for again.
    ///
    /// # Errors
    /// When it would be the 65th.
    pub fn tag(&mut self, name: &str) -> Result<TagSet, Diagnostics> {
        self.add(Addition::Tag(name.into()))?;
        Ok(self.catalog().tag_named(name).unwrap_or_default())
    }

    pub(crate) fn add(&mut self, addition: Addition) -> Result<(), Diagnostics> {
        match addition.is_in(self.catalog()) {
            true => Ok(()),
            false => Arc::make_mut(&mut self.annex).add(&mut self.level, addition),
        }
    }
}

/// A level on its way into a world, which it doesn't change until [`Self::finish`].
pub(crate) struct Draft {
    level: Level,
    annex: Annex,
}

impl Draft {
    pub fn new(world: &mut World, level: Level) -> Result<Self, Diagnostics> {
        let vocabulary = world.get_resource_or_init::<Host>().words.vocabulary.clone();
        let annex = Annex {
            base: level.clone(),
            additions: Arc::default(),
            bound: vocabulary.bind(level.catalog(), 0)?,
            vocabulary,
            stale: false,
            fingerprint: OnceLock::new(),
        };
        Ok(Self { level, annex })
    }

    pub fn add(&mut self, addition: Addition) -> Result<(), Diagnostics> {
        self.annex.add(&mut self.level, addition)
    }

    pub fn add_all(&mut self, additions: &Additions) -> Result<(), Diagnostics> {
        additions.iter().try_for_each(|(addition, _)| self.add(addition.clone()))
    }

    pub fn additions(&self) -> &Additions {
        &self.annex.additions
    }

    /// Compiles it, and gives the tags that the host uses their new bits.
    pub fn finish(mut self, world: &mut World) -> Result<Library, Diagnostics> {
        if let Some(old) = world.get_resource::<Library>().cloned() {
            let felt = Some(world.resource::<Host>().post.felt).filter(|&felt| felt != TagSet::ALL);
            let used = catch_up::guest_tags(world) | felt.unwrap_or_default();
            for name in old.catalog().tag_names(used) {
                self.add(Addition::Tag(name.into()))?;
            }
            let new = self.level.catalog();
            let renamed =
                |tags| old.catalog().tag_names(tags).filter_map(|tag| new.tag_named(tag)).collect();
            for mut tags in world.query_filtered::<&mut Tags, IsGuest>().iter_mut(world) {
                tags.set_if_neq(Tags(renamed(tags.0)));
            }
            world.resource_mut::<Host>().post.felt = felt.map_or(TagSet::ALL, renamed);
        }
        Ok(self.compile(world, TagSet::NONE))
    }

    /// `guests` are tags that the host's entities may have, beyond those that they have now.
    fn compile(mut self, world: &mut World, guests: TagSet) -> Library {
        let felt = world.resource::<Host>().post.felt;
        if felt != TagSet::NONE {
            self.level.catalog_mut().feel(felt);
        }
        self.annex.stale = false;
        Library::compile(self.level, guests | catch_up::guest_tags(world), Arc::new(self.annex))
    }
}

/// Has the tables compiled again before the next Decide, since that can't be done in mid tick.
pub(crate) fn mark_stale(world: &mut World) {
    if let Some(mut library) = world.get_resource_mut::<Library>() {
        Arc::make_mut(&mut library.annex).stale = true;
    }
}

/// Compiles the tables again if the host has added to the level since they were made.
pub(crate) fn refit(world: &mut World) {
    let old = world.resource::<Library>();
    if old.annex.stale {
        let draft = Draft { level: old.level.clone(), annex: Annex::clone(&old.annex) };
        let seen_before = old.tables.guests;
        let library = draft.compile(world, seen_before);
        world.resource_mut::<Run>().cover_shared(library.catalog());
        snapshot::rebuild(world, &library);
    }
}
