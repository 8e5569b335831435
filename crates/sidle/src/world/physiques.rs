//! Keeps each body's size and weight in step with the params that they depend on.
//!
//! Invariant: between ticks a body is what a restore would make of it, paused or not.

use bevy_ecs::prelude::*;

use super::Actor;
use super::caches::Caches;
use crate::compile::{Library, box_shape, physique};
use crate::model::{Body, BoxShape, Run};

/// The bodies whose params have changed.
#[derive(Default)]
pub(crate) struct StalePhysiques {
    pub some: Vec<Entity>,
    /// A shared param has changed that some body depends on.
    pub all: bool,
}

/// Updates those that are stale.
#[inline]
pub(crate) fn refresh(world: &mut World) {
    let stale = &world.resource::<Caches>().space.stale_physiques;
    if stale.some.is_empty() && !stale.all {
        return;
    }
    let mut stale = std::mem::take(&mut world.resource_mut::<Caches>().space.stale_physiques);
    if std::mem::take(&mut stale.all) {
        stale.some.extend(world.resource::<Caches>().roster.entities());
    }
    stale.some.drain(..).for_each(|entity| update(world, entity));
    world.resource_mut::<Caches>().space.stale_physiques = stale;
}

/// Gives a body what its params and its formulas have just come to.
pub(crate) fn update(world: &mut World, entity: Entity) {
    let (library, run) = (world.resource::<Library>(), world.resource::<Run>());
    let mode = world.get::<Actor>(entity).map(|actor| library.mode(actor.mode));
    let Some(mode) = mode.filter(|mode| mode.physique_varies) else { return };
    let number = |value: &_| library.number(value, mode, world.get(entity), &run.shared);
    let shape = box_shape(library.behaviour(mode), number);
    if let Some(physique) = physique(library.behaviour(mode), number)
        && let Some(mut body) = world.get_mut::<Body>(entity)
    {
        body.physique = physique;
    }
    if let Some((shape, mut old)) = shape.zip(world.get_mut::<BoxShape>(entity)) {
        old.set_if_neq(shape);
    }
    world.resource_mut::<Caches>().space.sleepers.note_move(entity);
}
