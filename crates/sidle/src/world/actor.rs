//! The component that ties an entity to the roster.

use bevy_ecs::prelude::*;

use crate::compile::Library;
use crate::model::{ActorId, ModeId};

/// Marks an entity that runs a behaviour. Despawn it as you would any other.
#[derive(Component, Clone, Copy, Debug)]
#[component(on_remove = super::roster::forget)]
pub struct Actor {
    pub(crate) id: ActorId,
    pub(crate) mode: ModeId,
}

impl Actor {
    /// The side of the square of cells that it covers, if it is a Cell actor. Otherwise 1.
    #[inline]
    pub fn size(&self, library: &Library) -> u8 {
        library.tables.modes.get(self.mode.index()).map_or(1, |mode| mode.size)
    }

    /// Without an early exit, this compiles to vector instructions.
    #[inline(always)]
    pub(crate) fn are_in_one_mode(actors: &[Self]) -> bool {
        let Some(first) = actors.first() else { return true };
        actors.iter().fold(0, |any, actor| any | (actor.mode.index() ^ first.mode.index()) as u32)
            == 0
    }

    /// A small number that only actors in the same state of the same behaviour share, so that
    /// a viewer can look up their looks once. A reload changes it.
    pub fn role(&self) -> usize {
        self.mode.index()
    }
}
