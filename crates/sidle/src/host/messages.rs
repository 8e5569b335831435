//! Keeps a host's queues of messages, and tells it what Observe has found and how the run has ended.

use std::any::TypeId;

use bevy_ecs::prelude::*;
use sidle_format::{Outcome, TagSet};

use super::Host;
use crate::compile::Library;
use crate::eval::Extensions;
use crate::model::{ActorId, Blocked, Ended, Facts, Report, RowMask, Run, Touch, chunks};
use crate::persist::draft;
use crate::phases::reports::{Audience, call_host};
use crate::support::system_state::with_state;
use crate::world::Actor;
use crate::world::caches::Caches;

/// `felt` counts only for touches.
pub(super) fn listen<M: Report>(world: &mut World, felt: TagSet) {
    if !world.contains_resource::<Messages<M>>() {
        world.init_resource::<Messages<M>>();
        world.get_resource_or_init::<Host>().sweepers.push(|world| {
            world.get_resource_mut::<Messages<M>>().into_iter().for_each(|mut all| all.update())
        });
    }
    let mut extensions = world.get_resource_or_init::<Extensions>();
    extensions.listened.add::<M>();
    if TypeId::of::<M>() == TypeId::of::<Touch>() && extensions.felt | felt != extensions.felt {
        extensions.felt |= felt;
        draft::mark_stale(world);
    }
}

/// Drops the messages of the tick before last.
pub(crate) fn sweep(world: &mut World) {
    for index in 0..world.resource::<Host>().sweepers.len() {
        world.resource::<Host>().sweepers[index](world);
    }
}

/// Touches are found only where someone asks. This asks for those of each behaviour that has an observed actor.
pub(super) fn feel_for_observers(world: &mut World) {
    let audience = Audience::of::<Touch>(world);
    if !audience.observes_all() && audience.observed().next().is_none() {
        return;
    }
    let library = world.resource::<Library>();
    let behaviours = library.catalog().behaviours();
    let numb = behaviours.filter(|(_, it)| it.observed.touches != TagSet::ALL).map(|(id, _)| id);
    let mut numb = Vec::from_iter(numb);
    if !audience.observes_all() && !numb.is_empty() {
        let mut is_observed = vec![false; library.catalog().behaviours().len()];
        for actor in audience.observed().filter_map(|entity| world.get::<Actor>(entity)) {
            is_observed[library.mode(actor.mode).behaviour.index()] = true;
        }
        numb.retain(|id| is_observed[id.index()]);
    }
    if !numb.is_empty() {
        let catalog = world.resource_mut::<Library>().into_inner().level.catalog_mut();
        numb.into_iter().for_each(|id| catalog.feel_for(id, TagSet::ALL));
        draft::mark_stale(world);
        draft::recompile(world);
    }
}

/// Both kinds come in actor order.
pub(crate) fn after_observe(world: &mut World) {
    let (touches, blocks) = (touches(world), blocks(world));
    if !(touches.is_empty() && blocks.is_empty()) {
        call_host(world, |world| {
            touches.into_iter().for_each(|touch| world.trigger(touch));
            blocks.into_iter().for_each(|block| world.trigger(block));
        });
    }
}

/// Writes the messages, and gives those that are observed.
fn touches(world: &mut World) -> Vec<Touch> {
    let audience = Audience::of::<Touch>(world);
    if audience.is_empty() {
        return Vec::new();
    }
    let felt = world.resource::<Extensions>().felt;
    let id = |entity| world.get::<Actor>(entity).map_or(ActorId::GUEST, |actor| actor.id);
    let mut touches = world.resource::<Caches>().touches.all.clone();
    touches.retain(|touch| touch.tags.meets(felt) || audience.observes(touch.actor));
    touches.sort_by_cached_key(|Touch { actor, other, tags }| {
        (id(*actor), other.map(id), tags.0, *other)
    });
    touches.dedup();
    let observed = touches.iter().filter(|touch| audience.observes(touch.actor)).copied().collect();
    if audience.listens {
        world.write_message_batch(touches.into_iter().filter(|touch| touch.tags.meets(felt)));
    }
    observed
}

/// The same.
fn blocks(world: &mut World) -> Vec<Blocked> {
    if Audience::of::<Blocked>(world).is_empty() {
        return Vec::new();
    }
    let mut blocked = Vec::new();
    with_state::<Query<(Entity, &Actor, &Facts)>, _>(world, |world, actors| {
        let Ok(actors) = actors.get(world) else { return };
        for (entities, actors, facts) in actors.contiguous_iter().into_iter().flatten() {
            for rows in chunks(0..facts.len()) {
                let found = RowMask::of(&facts[rows.clone()], Facts::BLOCKED);
                blocked.extend(
                    found.map(|row| (actors[rows.start + row].id, entities[rows.start + row])),
                );
            }
        }
    });
    // Tables are mostly in order already, which a merge sort makes use of.
    blocked.sort_by_key(|&(id, _)| id);
    let audience = Audience::of::<Blocked>(world);
    let blocks = blocked.into_iter().map(|(_, actor)| Blocked { actor });
    let is_observed = audience.observes_all() || audience.observed().next().is_some();
    let observed = blocks.clone().take(if is_observed { usize::MAX } else { 0 });
    let observed = observed.filter(|block| audience.observes(block.actor)).collect();
    if audience.listens {
        world.write_message_batch(blocks);
    }
    observed
}

pub(crate) fn after_react(world: &mut World) {
    let outcome = world.resource::<Run>().outcome;
    if outcome == Outcome::Running
        || std::mem::replace(&mut world.resource_mut::<Host>().told, outcome) == outcome
    {
        return;
    }
    let audience = Audience::of::<Ended>(world);
    let is_observed = audience.observes_all();
    if audience.listens {
        world.write_message(Ended { outcome });
    }
    if is_observed {
        world.trigger(Ended { outcome });
        world.flush();
    }
}
