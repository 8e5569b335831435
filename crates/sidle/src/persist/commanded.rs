//! The part of a state that a host has given: who is paused, who is focused on whom, and the commands that wait.

use bevy_ecs::prelude::*;
use glam::IVec2;

use crate::compile::Library;
use crate::eval::Extensions;
use crate::model::{ActorCommand, ActorId, Focus, Inbox, Paused, Pose};
use crate::world::Actor;
use crate::world::caches::Caches;

/// Actors go by their ids, and the first two lists are in actor order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Commanded {
    pub paused: Vec<ActorId>,
    pub focused: Vec<(ActorId, Subject)>,
    pub waiting: Vec<(ActorId, ActorCommand)>,
    /// Each cell, with the kind of tile that it is to have.
    pub tiles: Vec<(IVec2, u16)>,
}

/// What a [`Focus`] is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Actor(ActorId),
    /// One of the host's own entities.
    Guest(Entity),
}

/// Without a query, which takes longer to make than a small level does to save.
fn actors_with<C: Component>(world: &World) -> impl Iterator<Item = (Entity, ActorId)> {
    let archetypes = world.archetypes();
    let ids = world.component_id::<C>().and_then(|id| archetypes.component_index().get(&id));
    let entities = ids.into_iter().flatten().flat_map(|(&id, _)| archetypes[id].entities());
    entities.filter_map(|entity| Some((entity.id(), world.get::<Actor>(entity.id())?.id)))
}

impl Commanded {
    /// A command that could only be a fault is left out, as faults are.
    pub fn read(world: &World) -> Self {
        let id = |entity| world.get::<Actor>(entity).map(|actor| actor.id);
        let focus = |(entity, actor)| {
            let &Focus(on) = world.get(entity)?;
            world.get::<Pose>(on)?;
            Some((actor, id(on).map_or(Subject::Guest(on), Subject::Actor)))
        };
        let is_finite = |command: &ActorCommand| match *command {
            ActorCommand::Goto(_) | ActorCommand::Tell(_) => true,
            ActorCommand::SetParam(_, value) => value.is_finite(),
            ActorCommand::Knock(way, seconds) => way.is_finite() && seconds.is_finite(),
        };
        let Inbox { actors, tiles } = &world.resource::<Extensions>().inbox;
        let waiting = actors.iter().filter(|(_, command)| is_finite(command));
        let kind = |tile| world.resource::<Library>().map().kind_like(tile);
        let mut all = Self {
            paused: actors_with::<Paused>(world).map(|(_, id)| id).collect(),
            focused: actors_with::<Focus>(world).filter_map(focus).collect(),
            waiting: waiting.filter_map(|(entity, it)| Some((id(*entity)?, it.clone()))).collect(),
            tiles: tiles.iter().filter_map(|&(cell, tile)| Some((cell, kind(tile)?))).collect(),
        };
        all.paused.sort_unstable();
        all.focused.sort_unstable_by_key(|&(id, _)| id);
        all
    }

    /// Makes it so for the world's actors, which have these ids.
    pub fn write(&self, world: &mut World) {
        for (entity, _) in Vec::from_iter(actors_with::<Paused>(world)) {
            world.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<Paused>()).ok();
        }
        let mut earlier = Vec::from_iter(actors_with::<Focus>(world).map(|(entity, _)| entity));
        let roster = &world.resource::<Caches>().roster;
        let is_guest =
            |on: Entity| world.get::<Pose>(on).is_some() && world.get::<Actor>(on).is_none();
        let focus = |&(id, subject): &(ActorId, Subject)| {
            let entity = roster.entity(id)?;
            let on = match subject {
                Subject::Actor(on) => roster.entity(on)?,
                Subject::Guest(on) if is_guest(on) => on,
                // The host has made its entities anew, and may have focused this actor again.
                Subject::Guest(_) => {
                    Some(world.get::<Focus>(entity)?.0).filter(|&on| is_guest(on))?
                }
            };
            Some((entity, Focus(on)))
        };
        let focused = Vec::from_iter(self.focused.iter().filter_map(focus));
        let paused = self.paused.iter().filter_map(|&id| Some((roster.entity(id)?, Paused)));
        let paused = Vec::from_iter(paused);
        let waiting = self.waiting.iter();
        let kinds = world.resource::<Library>().map().kinds();
        let tile = |&(cell, kind): &(IVec2, u16)| Some((cell, *kinds.get(usize::from(kind))?));
        let inbox = Inbox {
            actors: waiting
                .filter_map(|(id, it)| Some((roster.entity(*id)?, it.clone())))
                .collect(),
            tiles: self.tiles.iter().filter_map(tile).collect(),
        };
        world.resource_mut::<Extensions>().inbox = inbox;
        for entity in earlier.drain(..) {
            world.get_entity_mut(entity).map(|mut entity| _ = entity.remove::<Focus>()).ok();
        }
        if !(focused.is_empty() && paused.is_empty()) {
            world.try_insert_batch(focused).ok();
            world.try_insert_batch(paused).ok();
        }
    }
}
