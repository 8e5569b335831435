//! The public edge: where the engine meets the game around it.
//!
//! Invariant: a game pays for none of this until it uses it, and listening changes no result.

pub(crate) mod arrivals;
pub(crate) mod commands;
mod custom;
#[cfg(test)]
mod edited_saves;
mod guests;
#[cfg(feature = "reflect")]
pub(crate) mod inspection;
pub(crate) mod lineage;
mod messages;
mod persistent;
pub(crate) mod rollback;
pub(crate) mod schedule;
pub(crate) mod sim;
pub(crate) mod source;
pub(crate) mod space;
pub(crate) mod view;
#[cfg(feature = "watch")]
pub(crate) mod watcher;
pub(crate) mod world;

use bevy_ecs::prelude::*;

use crate::eval::WorldAccess;
use crate::support::system_state::with_state;

/// What the game listens to, and the actors that it has spawned. It outlasts any one level.
#[derive(Resource, Default)]
pub(crate) struct Host {
    /// One for each queue of messages that nothing else, such as a Bevy app, keeps short.
    pub sweepers: Vec<fn(&mut World)>,
    /// The outcome that the host knows of.
    pub told: sidle_format::Outcome,
    /// Entities that are yet to become actors, in the order that they were spawned.
    pub arrivals: Vec<Entity>,
    /// The latest Decide found a turn-based level waiting, so the other phases wait too.
    pub is_waiting: bool,
    /// It is a [`Sim`](crate::Sim)'s, which has no systems that could query a relationship.
    pub is_sim: bool,
}

/// Readies the indexes for a host to read by, after it has changed the whole state.
pub(crate) fn refresh_indexes(world: &mut World) {
    with_state::<WorldAccess, _>(world, |world, access| {
        access.get_mut(world).map(|mut access| access.open().expire_indexes()).ok()
    });
}
