//! The commands that a game gives, on Bevy's own types.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::Tile;

use super::world::SidleWorld;
use crate::eval::Extensions;
use crate::model::ActorCommand;

/// Commands for an actor, on `commands.entity(…)` and `world.entity_mut(…)`.
///
/// Each does what the action of the same meaning does, at the start of the next tick and in the order
/// given. Until then it waits, in snapshots too. A name that the actor lacks is the run's
/// [fault](crate::Run::fault). A command for an entity that has gone is dropped.
pub trait ActorCommands: sealed::Commandable {
    /// Does as a rule's `goto`: the actor enters that state, or starts it again, and runs its `enter`.
    /// A state that is at its `limit` refuses it.
    fn goto(&mut self, state: impl AsRef<str>) -> &mut Self {
        self.give(Given(ActorCommand::Goto(state.as_ref().into())))
    }

    /// Does as `Set`, to one of its own params or to a shared one.
    fn set_param(&mut self, name: impl AsRef<str>, value: impl Into<f64>) -> &mut Self {
        self.give(Given(ActorCommand::SetParam(name.as_ref().into(), value.into())))
    }

    /// Does as `Tell(Me, …)`: its rules hear the signal in the next tick.
    fn tell(&mut self, signal: impl AsRef<str>) -> &mut Self {
        self.give(Given(ActorCommand::Tell(signal.as_ref().into())))
    }

    /// Does as `Knock`: throws it so many cells in so many seconds, in place of its move.
    fn knock(&mut self, cells: Vec2, seconds: impl Into<f64>) -> &mut Self {
        self.give(Given(ActorCommand::Knock(cells, seconds.into())))
    }
}

impl<T: sealed::Commandable> ActorCommands for T {}

use sealed::Given;

mod sealed {
    pub struct Given(pub(super) super::ActorCommand);

    pub trait Commandable {
        fn give(&mut self, command: Given) -> &mut Self;
    }
}

/// An entity that may have gone.
pub(super) struct Addressee<'w>(pub &'w mut World, pub Entity);

impl sealed::Commandable for Addressee<'_> {
    fn give(&mut self, Given(command): Given) -> &mut Self {
        self.0.get_resource_or_init::<Extensions>().inbox.actors.push((self.1, command));
        self
    }
}

impl sealed::Commandable for EntityWorldMut<'_> {
    fn give(&mut self, command: Given) -> &mut Self {
        let entity = self.id();
        self.world_scope(|world| _ = Addressee(world, entity).give(command));
        self
    }
}

impl sealed::Commandable for EntityCommands<'_> {
    fn give(&mut self, command: Given) -> &mut Self {
        let entity = self.id();
        let give = move |world: &mut World| _ = Addressee(world, entity).give(command);
        self.commands_mut().queue(give);
        self
    }
}

/// Commands for the level, on Bevy's `Commands`.
pub trait LevelCommands {
    /// See [`SidleWorld::set_tile`].
    fn set_tile(&mut self, cell: IVec2, tile: Tile) -> &mut Self;
}

impl LevelCommands for Commands<'_, '_> {
    fn set_tile(&mut self, cell: IVec2, tile: Tile) -> &mut Self {
        self.queue(move |world: &mut World| _ = world.set_tile(cell, tile));
        self
    }
}
