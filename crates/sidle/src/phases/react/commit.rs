//! Writes what actions have done to components, once all of them have found their targets.

use bevy_ecs::prelude::*;
use sidle_format::Number;

use crate::compile::Library;
use crate::model::{
    ActorId, Body, Clock, Facts, Knock, ModeId, Momentum, Pose, PreviousPose, Run, Stride, Tags,
};
use crate::phases::{custom, reports};
use crate::world::caches::Caches;
use crate::world::record::Record;
use crate::world::terrain::TileEdit;
use crate::world::{Actor, physiques, terrain};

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
    Despawn(Entity, ActorId),
    SetTile(TileEdit),
    /// Some custom actions wait to be run, or a host may want to hear of something.
    Custom,
}

impl Change {
    fn spawns_simple_body(&self, library: &Library) -> bool {
        matches!(self, Self::Spawn(record) if record.is_simple_body(library))
    }
}

pub(crate) type Parts = (
    &'static mut Actor,
    &'static mut Pose,
    &'static mut Tags,
    Option<(&'static mut Stride, &'static mut Clock, &'static mut Facts)>,
    Option<(&'static mut Body, &'static mut PreviousPose)>,
);

pub(super) fn apply(world: &mut World, parts: &mut QueryState<Parts>, changes: &mut Vec<Change>) {
    physiques::refresh(world);
    if changes.is_empty() {
        return;
    }
    let library = world.resource::<Library>().clone();
    let any_spawn = changes.iter().any(|change| matches!(change, Change::Spawn(_)));
    let shared = if any_spawn { world.resource::<Run>().shared.clone() } else { Vec::new() };
    let mut leavers = Vec::new();
    let mut tiles = Vec::new();
    let mut changes = changes.drain(..);
    loop {
        let volley =
            changes.as_slice().iter().take_while(|it| it.spawns_simple_body(&library)).count();
        if volley > 0 {
            spawn_bodies(world, changes.by_ref().take(volley), &library, &shared);
        }
        let Some(change) = changes.next() else { break };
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
                    library.wake(was, &mut stride, &mut clock, &mut facts);
                    *facts = facts.woken();
                    *stride = Stride {
                        from: if teleported { Stride::at_pose(&pose).at } else { stride.from },
                        ..Stride::at_pose(&pose)
                    };
                }
                if let Some((mut body, mut previous)) = body {
                    let motor = library.mode(mode).motor;
                    if teleported {
                        (body.momentum.rise, previous.0) = (0.0, pose);
                    }
                    if teleported && motor.is_side_on() {
                        body.momentum =
                            Momentum { velocity: body.momentum.velocity, ..Momentum::default() };
                    }
                    if let Some(speed) = jump {
                        body.momentum.launch(motor, speed);
                    }
                }
                if let Some(knock) = knock {
                    world.entity_mut(entity).insert(knock);
                }
            }
            Change::Spawn(record) => record.seat(world, None, &library, &shared),
            Change::SetTile(edit) => tiles.push(edit),
            Change::Custom => {}
            Change::Despawn(entity, id) => {
                let Caches { roster, space, .. } = world.resource_mut::<Caches>().into_inner();
                roster.unseat(id);
                space.sleepers.remove(entity);
                leavers.push(entity);
            }
        }
    }
    // A despawned actor finishes its actions, and a host needs its entity for those and for its observers.
    reports::announce_deeds(world);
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

/// Spawns [simple bodies](Record::is_simple_body) in one batch.
fn spawn_bodies(
    world: &mut World,
    spawns: impl ExactSizeIterator<Item = Change>,
    library: &Library,
    shared: &[Number],
) {
    let mut seats = Vec::with_capacity(spawns.len());
    let bundles = spawns.filter_map(|spawn| {
        let Change::Spawn(record) = spawn else { return None };
        let seat = (record.id, record.spawned_as());
        record.into_body_bundle(library, shared).inspect(|_| seats.push(seat))
    });
    let entities: Vec<_> = world.spawn_batch(bundles).collect();
    let roster = &mut world.resource_mut::<Caches>().into_inner().roster;
    seats.into_iter().zip(entities).for_each(|((id, name), entity)| roster.seat(id, entity, name));
}
