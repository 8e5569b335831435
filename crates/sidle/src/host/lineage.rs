//! Who spawned whom, as a relationship for a host to query.
//!
//! Invariant: it only mirrors what actors keep, so no result depends on it.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use crate::compile::Library;
use crate::model::ActorId;
use crate::world::caches::Caches;

/// On an actor, from the end of the tick that made it: its `Parent`. Either may outlive the other.
///
/// A [`Sim`](crate::Sim) keeps this up only once its world has registered it, as any query of it does.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(storage = "SparseSet")]
#[relationship(relationship_target = Spawns)]
pub struct SpawnedBy(pub Entity);

/// The actors that are [`SpawnedBy`] this one, in no order.
#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
#[relationship_target(relationship = SpawnedBy)]
pub struct Spawns(EntityHashSet);

/// Links the actors that have come since the last call.
pub(super) fn update(world: &mut World) {
    let Caches { roster, .. } = world.resource();
    if roster.linked == roster.ids() || world.component_id::<SpawnedBy>().is_none() {
        return;
    }
    let library = world.resource::<Library>();
    let link = |id: ActorId| {
        let entity = roster.entity(id)?;
        let parent = roster.parent(id, world.get(entity), library).and_then(|id| roster.entity(id));
        let link = parent.map(SpawnedBy);
        (link.as_ref() != world.get(entity)).then_some((entity, link))
    };
    let ids = (roster.linked as u32..roster.ids() as u32).map(ActorId);
    let links = Vec::from_iter(ids.filter_map(link));
    let roster = &mut world.resource_mut::<Caches>().into_inner().roster;
    roster.linked = roster.ids();
    for (entity, link) in links {
        let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
        match link {
            Some(link) => entity.insert(link),
            None => entity.remove::<SpawnedBy>(),
        };
    }
}
