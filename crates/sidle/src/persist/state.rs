//! The whole state of a run as plain data, and the one way to put such a state into a world.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use crate::compile::Library;
use crate::model::{ActorId, Contacts, Frozen, Journal, Run};
use crate::motors::host::poses;
use crate::phases::{pause, react};
use crate::world::caches::Caches;
use crate::world::record::{Record, RecordRef, records};
use crate::world::roster::Roster;

/// All that play has changed since the level was loaded.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub run: Run,
    /// How many actor ids have been given out.
    pub ids: usize,
    /// In actor order.
    pub actors: Vec<Record>,
}

/// Puts a level into a world at tick 0, in place of any that is there.
pub(crate) fn start(world: &mut World, library: &Library) {
    let run = Run::new(&library.level, &library.tables.ordinals);
    let library = &library.with_tiles(&run.tiles);
    let (starts, shared) = (library.level.starts(), run.shared.clone());
    let record = |id: u32| Record::placed(library, ActorId(id), &starts[id as usize], &shared);
    let is_simple = |&id: &u32| Record::starts_simple(library, &starts[id as usize]);
    let (simple, others): (Vec<_>, Vec<_>) = (0..starts.len() as u32).partition(is_simple);
    // Resources first: one that is made after a million entities has an index of a million slots.
    world.insert_resource(Contacts::default());
    world.init_resource::<Journal>();
    clear(world, library, &EntityHashSet::default());
    install(world, library, run, starts.len(), others.into_iter().map(|id| (record(id), None)));
    add_multitude(world, library, simple.iter().copied().map(record));
    react::enter_first_states(world, (0..starts.len() as u32).map(ActorId));
}

pub(crate) fn save(world: &World) -> State {
    let (Caches { roster, space, .. }, run) = (world.resource(), world.resource::<Run>());
    let mut actors = Vec::with_capacity(roster.entities().count());
    actors.extend(records(world).map(RecordRef::into_owned));
    // As if each pause began now.
    for record in actors.iter_mut().filter(|_| !space.sleepers.is_empty()) {
        let frozen = roster.entity(record.id).and_then(|entity| world.get::<Frozen>(entity));
        if let Some((frozen, blackboard)) = frozen.zip(record.blackboard.as_mut()) {
            blackboard.born = blackboard.born.wrapping_add(run.tick.wrapping_sub(frozen.since));
        }
    }
    State { run: run.clone(), ids: roster.ids(), actors }
}

/// Makes these the world's actors: each in the entity given, or a new one. Other actors are despawned.
pub(crate) fn replace(
    world: &mut World,
    library: &Library,
    run: Run,
    ids: usize,
    actors: Vec<(Record, Option<Entity>)>,
) {
    let library = &library.with_tiles(&run.tiles);
    clear(world, library, &actors.iter().filter_map(|(_, entity)| *entity).collect());
    install(world, library, run, ids, actors.into_iter());
}

/// [`replace`], for tables that have the world's own ids: each actor goes into the entity of its name.
pub(super) fn replace_namesakes(
    world: &mut World,
    library: &Library,
    State { run, ids, actors }: State,
) {
    let roster = &world.resource::<Caches>().roster;
    let seat = |record: Record| {
        let entity = roster.namesake(&record, library).and_then(|id| roster.entity(id));
        (record, entity)
    };
    let actors = actors.into_iter().map(seat).collect();
    let guests = roster.guests;
    replace(world, library, run, ids, actors);
    world.resource_mut::<Caches>().roster.guests = guests;
}

/// Gives the world empty caches, and despawns every actor but those `kept`.
fn clear(world: &mut World, library: &Library, kept: &EntityHashSet) {
    pause::resume_all(world);
    let fresh = Caches::new(library);
    let Some(mut caches) = world.get_resource_mut::<Caches>() else {
        return world.insert_resource(fresh);
    };
    let old = std::mem::replace(&mut *caches, fresh).roster;
    for entity in old.entities().filter(|entity| !kept.contains(entity)) {
        world.try_despawn(entity).ok();
    }
}

fn install(
    world: &mut World,
    library: &Library,
    mut run: Run,
    ids: usize,
    actors: impl Iterator<Item = (Record, Option<Entity>)>,
) {
    // A host's observers run as actors are added, and may ask for any resource.
    world.insert_resource(library.clone());
    world.insert_resource(run.clone());
    world.resource_mut::<Caches>().roster = Roster::with_ids(ids);
    for (record, entity) in actors {
        let Caches { roster, space, .. } = world.resource_mut::<Caches>().into_inner();
        record.enrol(library, &mut run, roster, space);
        record.seat(world, entity, library, &run.shared);
    }
    world.resource_mut::<Run>().seen |= run.seen;
    poses::mark_synced(world);
}

/// Spawns simple Cell actors in one batch, so that their table is sized once and exactly.
fn add_multitude(
    world: &mut World,
    library: &Library,
    records: impl ExactSizeIterator<Item = Record> + Clone,
) {
    let (mut run, mut ids) = (world.resource::<Run>().clone(), Vec::with_capacity(records.len()));
    let Caches { roster, space, .. } = world.resource_mut::<Caches>().into_inner();
    for record in records.clone() {
        record.enrol(library, &mut run, roster, space);
        ids.push(record.id);
    }
    world.insert_resource(run);
    let entities: Vec<_> =
        world.spawn_batch(records.map(|record| record.simple_bundle(library))).collect();
    let roster = &mut world.resource_mut::<Caches>().into_inner().roster;
    ids.into_iter().zip(entities).for_each(|(id, entity)| roster.seat(id, entity, None));
}

/// Rebuilds every cache from components, for tables that have the same ids. No result may change.
pub(crate) fn rebuild(world: &mut World, library: &Library) {
    poses::sync_teleports(world);
    world.insert_resource(Contacts::default());
    let state = save(world);
    replace_namesakes(world, library, state);
}
