//! The whole state of a run as plain data, and the one way to put such a state into a world.

use bevy_ecs::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Run;
use super::record::Record;
use super::roster::Roster;
use crate::actor::{Actor, ActorId, Stride, Tail};
use crate::host::catch_up;
use crate::library::Library;
use crate::observe::Touches;
use crate::space::Space;
use crate::{Phase, react};

/// All that play has changed since the level was loaded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub run: Run,
    /// How many actor ids have been given out.
    pub ids: usize,
    /// In actor order.
    pub actors: Vec<Record>,
}

/// Puts a level into a world at tick 0, in place of any that is there.
pub(crate) fn start(world: &mut World, library: &Library) {
    Phase::prepare(world);
    let run = Run::new(&library.level);
    let (starts, shared) = (library.level.starts(), run.shared.clone());
    let record = |id: u32| Record::placed(library, ActorId(id), &starts[id as usize], &shared);
    let is_simple = |&id: &u32| Record::starts_simple(library, &starts[id as usize]);
    let (simple, others): (Vec<_>, Vec<_>) = (0..starts.len() as u32).partition(is_simple);
    for entity in withdraw(world) {
        world.try_despawn(entity).ok();
    }
    world.insert_resource(Space::new(library));
    // Resources first: one that is made after a million entities has an index of a million slots.
    install(world, library, run, starts.len(), others.into_iter().map(|id| (record(id), None)));
    add_multitude(world, library, simple.into_iter().map(record));
    react::enter_first_states(world, (0..starts.len() as u32).map(ActorId));
}

pub(crate) fn save(world: &World) -> State {
    let (library, roster, touches) =
        (world.resource(), world.resource::<Roster>(), world.resource());
    let read = |entity| Record::read(world.get_entity(entity).ok()?, library, touches);
    State {
        run: world.resource::<Run>().clone(),
        ids: roster.ids(),
        actors: roster.entities().filter_map(read).collect(),
    }
}

/// Makes these the world's actors: each in the entity given, or a new one. Other actors are despawned.
pub(crate) fn replace(
    world: &mut World,
    library: &Library,
    run: Run,
    ids: usize,
    actors: Vec<(Record, Option<Entity>)>,
    new_ground: bool,
) {
    let kept: FxHashSet<Entity> = actors.iter().filter_map(|(_, entity)| *entity).collect();
    for entity in withdraw(world).into_iter().filter(|entity| !kept.contains(entity)) {
        world.try_despawn(entity).ok();
    }
    if new_ground {
        world.insert_resource(Space::new(library));
    }
    install(world, library, run, ids, actors.into_iter());
}

/// Takes every actor off the grid and out of the roster, and gives their entities.
fn withdraw(world: &mut World) -> Vec<Entity> {
    let Some(library) = world.get_resource::<Library>().cloned() else { return Vec::new() };
    let entities: Vec<_> = world.resource::<Roster>().entities().collect();
    world.insert_resource(Roster::with_ids(0));
    world.resource_scope(|world, mut space: Mut<Space>| {
        for entity in entities.iter().filter_map(|&entity| world.get_entity(entity).ok()) {
            if let Some((actor, stride)) = entity.get::<Actor>().zip(entity.get::<Stride>()) {
                space.lift(&library, library.mode(actor.mode), stride.cell(), entity.get::<Tail>());
            }
        }
    });
    entities
}

fn install(
    world: &mut World,
    library: &Library,
    mut run: Run,
    ids: usize,
    actors: impl Iterator<Item = (Record, Option<Entity>)>,
) {
    let (mut roster, mut touches) = (Roster::with_ids(ids), Touches::default());
    world.resource_scope(|world, mut space: Mut<Space>| {
        for (record, entity) in actors {
            record.enrol(library, &mut run, &mut roster, &mut space);
            let entity = entity.unwrap_or_else(|| world.spawn_empty().id());
            roster.seat(record.id, entity, record.spawned_as());
            touches.set_felt(entity, record.touched);
            record.write(&mut world.entity_mut(entity), library, &run.shared);
        }
    });
    world.insert_resource(library.clone());
    world.insert_resource(run);
    world.insert_resource(roster);
    world.insert_resource(touches);
    catch_up::mark_caught_up(world);
}

/// Spawns simple Cell actors in one batch, so that their table is sized once and exactly.
fn add_multitude(
    world: &mut World,
    library: &Library,
    records: impl ExactSizeIterator<Item = Record>,
) {
    let (mut run, mut ids) = (world.resource::<Run>().clone(), Vec::with_capacity(records.len()));
    world.resource_scope(|world, mut roster: Mut<Roster>| {
        world.resource_scope(|world, mut space: Mut<Space>| {
            let bundles = records.map(|record| {
                record.enrol(library, &mut run, &mut roster, &mut space);
                ids.push(record.id);
                record.simple_bundle(library)
            });
            let entities: Vec<_> = world.spawn_batch(bundles).collect();
            ids.iter().zip(entities).for_each(|(&id, entity)| roster.seat(id, entity, None));
        });
    });
    world.insert_resource(run);
}

/// Rebuilds every cache from components, for tables that have the same ids. No result may change.
pub(crate) fn rebuild(world: &mut World, library: &Library) {
    catch_up::obey_teleports(world);
    let (State { run, ids, actors }, roster) = (save(world), world.resource::<Roster>());
    let (guests, entities) = (roster.guests, actors.iter().map(|record| roster.entity(record.id)));
    let entities: Vec<_> = entities.collect();
    Phase::prepare(world);
    replace(world, library, run, ids, actors.into_iter().zip(entities).collect(), true);
    world.resource_mut::<Roster>().guests = guests;
}
