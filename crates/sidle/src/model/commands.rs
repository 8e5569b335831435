//! What a host can ask of its actors.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::Tile;

use super::Facts;

/// What `Player` means to this actor: any entity with a [`Pose`](crate::Pose), an actor or one of your own.
/// While that entity is gone, the word has its usual meaning.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Focus(#[entities] pub Entity);

/// Takes an actor out of play from the next tick until you remove this. It keeps its place and its
/// clocks. Others see it, count it and are blocked by it, but it reads no rule and feels no touch.
///
/// Meanwhile it has no [`Facts`]. Commands still reach it, and it may be teleported or despawned.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(storage = "SparseSet")]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Paused;

/// Takes an actor along when another level starts, in the same entity.
///
/// It keeps its behaviour, name, state, params, route and tail's length, and arrives at its [`Pose`](crate::Pose) or the
/// nearest free cell. Its clocks start again, and no `enter` is run.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(storage = "SparseSet")]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Persistent;

/// On an actor that is out of play. Every phase asks for [`Facts`], so keeping them here hides it from all.
#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet")]
pub(crate) struct Frozen {
    pub facts: Facts,
    /// The last tick that it took part in.
    pub since: u32,
}

/// It goes by names, since its actor may not have joined the level yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ActorCommand {
    Goto(Box<str>),
    SetParam(Box<str>, f64),
    Tell(Box<str>),
    /// The whole way, and the seconds.
    Knock(Vec2, f64),
}

/// The commands that wait for the next tick, in the order that they were given.
#[derive(Default)]
pub(crate) struct Inbox {
    pub actors: Vec<(Entity, ActorCommand)>,
    pub tiles: Vec<(IVec2, Tile)>,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.actors.is_empty() && self.tiles.is_empty()
    }
}
