//! Writes what actions have done to components, once all of them have found their targets.

use bevy_ecs::prelude::*;

use crate::compile::{Library, physique};
use crate::model::{
    Blackboard, Body, Clock, Facts, Knock, ModeId, Pose, PreviousPose, Run, Stride, Tags,
};
use crate::phases::custom;
use crate::world::caches::Caches;
use crate::world::record::Record;
use crate::world::terrain::TileEdit;
use crate::world::{Actor, terrain};

/// The grid and the counts already show it.
pub(super) enum Change {
    Update {
        entity: Entity,
        mode: ModeId,
        pose: Pose,
        jump: Option<f32>,
        knock: Option<Knock>,
        teleported: bool,
    },
    Spawn(Record),
    Despawn(Entity),
    SetTile(TileEdit),
    /// Some custom actions wait to be run.
    Custom,
}

pub(crate) type Parts = (
    &'static mut Actor,
    &'static mut Pose,
    &'static mut Tags,
    Option<(&'static mut Stride, &'static mut Clock, &'static mut Facts)>,
    Option<(&'static mut Body, &'static mut PreviousPose)>,
);

pub(super) fn apply(world: &mut World, parts: &mut QueryState<Parts>, changes: &mut Vec<Change>) {
    if changes.is_empty() {
        return;
    }
    let library = world.resource::<Library>().clone();
    let spawns = changes.iter().filter(|change| matches!(change, Change::Spawn(_))).count();
    world.resource_mut::<Caches>().roster.reserve(spawns);
    let shared = if spawns > 0 { world.resource::<Run>().shared.clone() } else { Vec::new() };
    let mut leavers = Vec::new();
    let mut tiles = Vec::new();
    for change in changes.drain(..) {
        match change {
            Change::Update { entity, mode, pose, jump, knock, teleported } => {
                let Ok((mut actor, mut old_pose, mut tags, stride, body)) =
                    parts.get_mut(world, entity)
                else {
                    continue;
                };
                let was = actor.mode;
                if was != mode {
                    actor.mode = mode;
                    tags.set_if_neq(Tags(library.state(library.mode(mode)).tags));
                }
                old_pose.set_if_neq(pose);
                if let Some((mut stride, mut clock, mut facts)) = stride {
                    (*clock, *facts) = (clock.woken(library.mode(was).rate, *facts), facts.woken());
                    *stride = Stride {
                        from: if teleported { Stride::at_pose(&pose).at } else { stride.from },
                        ..Stride::at_pose(&pose)
                    };
                }
                if let Some((mut body, mut previous)) = body {
                    if teleported {
                        (body.momentum.rise, previous.0) = (0.0, pose);
                    }
                    body.momentum.rise = jump.unwrap_or(body.momentum.rise);
                }
                if let Some(knock) = knock {
                    world.entity_mut(entity).insert(knock);
                }
            }
            Change::Spawn(record) => record.seat(world, None, &library, &shared),
            Change::SetTile(edit) => tiles.push(edit),
            Change::Custom => {}
            Change::Despawn(entity) => {
                let Some(&Actor { id, .. }) = world.get(entity) else { continue };
                let name = world
                    .get::<Blackboard>(entity)
                    .and_then(|blackboard| blackboard.birth)
                    .map(|birth| birth.name);
                world.resource_mut::<Caches>().roster.unseat(id, name);
                leavers.push(entity);
            }
        }
    }
    // A despawned actor finishes its actions, and a host's need its entity.
    custom::act(world);
    for entity in leavers {
        world.try_despawn(entity).ok();
    }
    if !tiles.is_empty() {
        // Or the map would be shared, and have to be copied.
        drop(library);
        terrain::apply(world, tiles.into_iter());
    }
}

/// Gives a body what its formulas have just come to.
pub(super) fn update_physique(world: &mut World, entity: Entity) {
    let (library, run) = (world.resource::<Library>(), world.resource::<Run>());
    let Some(mode) = world.get::<Actor>(entity).map(|actor| library.mode(actor.mode)) else {
        return;
    };
    let number = |value: &_| library.number(value, mode, world.get(entity), &run.shared);
    if let Some(physique) = physique(library.behaviour(mode), number)
        && let Some(mut body) = world.get_mut::<Body>(entity)
    {
        body.physique = physique;
    }
}
