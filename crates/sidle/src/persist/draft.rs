//! Compiles a level for a world, with what its host has added.

use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use sidle_format::{Diagnostics, Level, Loader, Map, TagSet};

use super::state;
use crate::compile::Library;
use crate::compile::registry::{Addition, RuntimeRegistry};
use crate::eval::Extensions;
use crate::model::{Run, Tags};
use crate::world::queries::{IsGuest, guest_tags};

/// A level on its way into a world, which it doesn't change until [`Self::finish`].
pub(crate) struct Draft {
    level: Level,
    registry: RuntimeRegistry,
}

impl Draft {
    pub fn new(world: &mut World, level: Level) -> Result<Self, Diagnostics> {
        let vocabulary = world.get_resource_or_init::<Extensions>().words.vocabulary.clone();
        let registry = RuntimeRegistry::new(level.clone(), vocabulary)?;
        Ok(Self { level, registry })
    }

    pub fn add(&mut self, addition: Addition) -> Result<(), Diagnostics> {
        self.registry.add(&mut self.level, addition)
    }

    pub fn add_all(&mut self, additions: &[Addition]) -> Result<(), Diagnostics> {
        additions.iter().try_for_each(|addition| self.add(addition.clone()))
    }

    /// Of a running level, with what was added to it. No file is read again.
    pub fn of(library: &Library) -> Self {
        Self { level: library.level.clone(), registry: RuntimeRegistry::clone(&library.registry) }
    }

    pub fn with_map(mut self, map: Map) -> Self {
        self.level = self.level.with_map(map);
        self.registry.base = self.registry.base.with_map(Arc::clone(self.level.map()));
        self
    }

    /// Compiles it, and gives the tags that the host uses their new bits.
    pub fn finish(mut self, world: &mut World) -> Result<Library, Diagnostics> {
        if let Some(old) = world.get_resource::<Library>().cloned() {
            let felt =
                Some(world.resource::<Extensions>().felt).filter(|&felt| felt != TagSet::ALL);
            let used = guest_tags(world) | felt.unwrap_or_default();
            for name in old.catalog().tag_names(used) {
                self.add(Addition::Tag(name.into()))?;
            }
            let new = self.level.catalog();
            let renamed =
                |tags| old.catalog().tag_names(tags).filter_map(|tag| new.tag_named(tag)).collect();
            for mut tags in
                world.query_filtered::<&mut Tags, (IsGuest, Allow<Disabled>)>().iter_mut(world)
            {
                tags.set_if_neq(Tags(renamed(tags.0)));
            }
            world.resource_mut::<Extensions>().felt = felt.map_or(TagSet::ALL, renamed);
        }
        Ok(self.compile(world, TagSet::NONE))
    }

    /// `guests` are tags that the host's entities may have, beyond those that they have now.
    fn compile(mut self, world: &mut World, guests: TagSet) -> Library {
        let felt = world.resource::<Extensions>().felt;
        if felt != TagSet::NONE {
            self.level.catalog_mut().feel(felt);
        }
        self.registry.stale = false;
        Library::compile(self.level, guests | guest_tags(world), Arc::new(self.registry))
    }
}

/// That of an empty level, which isn't running until
/// [`SidleWorld::library`](crate::SidleWorld::library) starts it. Systems can meanwhile ask it for
/// actors and tags.
impl FromWorld for Library {
    fn from_world(world: &mut World) -> Self {
        let level = Loader::default().empty_level(".", Level::TICK_RATE);
        let draft = Draft::new(world, level).expect("an empty level calls no custom word");
        draft.compile(world, TagSet::NONE)
    }
}

/// Has the tables compiled again before the next Decide, since that can't be done in mid tick.
pub(crate) fn mark_stale(world: &mut World) {
    if let Some(mut library) = world.get_resource_mut::<Library>() {
        Arc::make_mut(&mut library.registry).stale = true;
    }
}

/// Compiles the tables again if the host has added to the level since they were made.
pub(crate) fn recompile(world: &mut World) {
    let old = world.resource::<Library>();
    if old.registry.stale {
        let draft = Draft::of(old);
        let seen_before = old.tables.guests;
        let library = draft.compile(world, seen_before);
        world.resource_mut::<Run>().cover_shared(library.catalog());
        state::rebuild(world, &library);
    }
}
