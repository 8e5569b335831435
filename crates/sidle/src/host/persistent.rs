//! Starts a level, and takes [`Persistent`] actors along into it.

use bevy_ecs::prelude::*;
use sidle_format::{Diagnostics, Level, Outcome};

use super::arrivals::{self, SpawnRequest};
use super::view::ActorView;
use super::{Host, lineage};
use crate::eval::Extensions;
use crate::model::{Persistent, Pose, Run, Tags};
use crate::persist::draft::Draft;
use crate::persist::state;
use crate::phases::pause;
use crate::world::Actor;

/// An error changes nothing.
pub(super) fn start_level(world: &mut World, level: Level) -> Result<(), Diagnostics> {
    let travellers = travellers(world);
    let mut draft = Draft::new(world, level)?;
    travellers.iter().try_for_each(|(.., request)| draft.add_all(&request.additions()))?;
    let library = draft.finish(world)?;
    let host = world.get_resource_or_init::<Host>().into_inner();
    host.told = Outcome::Running;
    if !host.is_sim {
        world.register_component::<lineage::SpawnedBy>();
    }
    if world.contains_resource::<Run>() {
        // They were for the old map.
        world.resource_mut::<Extensions>().inbox.tiles.clear();
    }
    pause::resume_all(world);
    for &(entity, ..) in &travellers {
        world.get_entity_mut(entity).map(|mut it| _ = it.remove::<(Actor, Tags)>()).ok();
    }
    state::start(world, &library);
    arrivals::admit_all(world, travellers);
    lineage::update(world);
    Ok(())
}

/// In actor order.
fn travellers(world: &World) -> Vec<(Entity, Pose, SpawnRequest)> {
    if world.component_id::<Persistent>().is_none() {
        return Vec::new();
    }
    let actors = ActorView::all(world).filter(|it| world.get::<Persistent>(it.entity()).is_some());
    actors.map(|actor| (actor.entity(), actor.pose(), SpawnRequest::sequel_to(actor))).collect()
}
