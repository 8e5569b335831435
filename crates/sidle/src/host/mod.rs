//! The public edge: where the engine meets the game around it.
//!
//! Invariant: a game pays for none of this until it uses it, and listening changes no result.

pub(crate) mod arrivals;
mod custom;
#[cfg(test)]
mod edited_saves;
mod guests;
pub(crate) mod messages;
pub(crate) mod rollback;
pub(crate) mod schedule;
pub(crate) mod sim;
pub(crate) mod space;
pub(crate) mod view;
#[cfg(feature = "watch")]
pub(crate) mod watcher;
pub(crate) mod world;

use bevy_ecs::prelude::*;

use self::messages::Subscriptions;

/// What the game listens to, and the actors that it has spawned. It outlasts any one level.
#[derive(Resource, Default)]
pub(crate) struct Host {
    pub subscriptions: Subscriptions,
    /// Entities that are yet to become actors, in the order that they were spawned.
    pub arrivals: Vec<Entity>,
    pub has_words: bool,
}

impl Host {
    /// Whether it has words of its own, or listens.
    pub fn takes_part(&self) -> bool {
        self.has_words || self.subscriptions.is_wanted()
    }
}
