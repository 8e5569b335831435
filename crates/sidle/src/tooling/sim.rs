//! The calls on a [`Sim`] that only tools need.

use bevy_ecs::prelude::*;

use super::outlook::{Outlook, outlook};
use crate::compile::Library;
use crate::eval::Extensions;
use crate::eval::input_usage::Heed;
use crate::host::sim::Sim;
use crate::model::Touch;
use crate::persist::{digest, state};
use crate::world::caches::Caches;

impl Sim {
    /// Whether an actor of this name is in the level or ever was.
    pub fn has_had(&self, name: &str) -> bool {
        let (library, ordinals) = (self.world().resource::<Library>(), &self.run().ordinals);
        library.catalog().actor_named(name).is_some_and(|name| {
            let stem = library.catalog().stem(name.stem);
            let spawnable = library.catalog().behaviour_named(stem).is_some()
                || library.registry.base.catalog().actor_named(stem).is_none();
            library.placed(name).is_some()
                || self.world().resource::<Caches>().roster.named(name, library).is_some()
                || (spawnable
                    && ordinals.get(name.stem.index()).is_some_and(|&last| name.ordinal <= last))
        })
    }

    /// Appends the words that the run's future depends on, for a search to know where it has been.
    /// Two states with the same words can go on in just the same ways. Unlike [`Self::hash`] it
    /// leaves out what no behaviour can tell, such as time past every `After`, and it may change
    /// from one release to the next. It doesn't cover a host's own entities or words.
    pub fn essence(&self, words: &mut Vec<u64>) {
        digest::search_key(self.world(), words);
    }

    /// Has [`Self::heed`] kept up from now on.
    pub fn keep_heed(&mut self) {
        let heed = Heed::new(self.level().catalog());
        self.world_mut().resource_mut::<Extensions>().heed = Some(heed);
    }

    /// What the latest tick asked of the player, after [`Self::keep_heed`].
    pub fn heed(&self) -> Option<&Heed> {
        self.world().resource::<Extensions>().heed.as_ref()
    }

    /// Rebuilds every index from components. No result may change, and tests use this to show it.
    pub fn drop_caches(&mut self) {
        let library = self.world().resource::<Library>().clone();
        state::rebuild(self.world_mut(), &library);
    }

    /// What an actor is after and what it keeps an eye on. Asking changes nothing.
    pub fn outlook(&mut self, actor: Entity) -> Option<Outlook> {
        self.world_mut().run_system_cached_with(outlook, actor).ok().flatten()
    }

    /// The latest tick's touches, in no order. It has at least those that a rule asks about.
    pub fn touches(&self) -> &[Touch] {
        &self.world().resource::<Caches>().touches.all
    }
}
