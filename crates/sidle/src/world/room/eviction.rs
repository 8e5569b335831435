//! Gets actors out of walls that an edit, or `SetTile`, has put on them.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use sidle_format::{Number, TagSet, cell_of};

use crate::compile::{Library, physique};
use crate::model::{ActorId, Pose, Run, Segment};
use crate::world::caches::Caches;
use crate::world::colliders::{Collider, ColliderEdit};
use crate::world::queries::SpatialQueries;
use crate::world::record::Record;
use crate::world::room::Placement;

/// How many of the cells under an actor and its segments block it. That can happen in play too, as to a wide spawn.
pub(crate) fn walls_on(record: &Record, library: &Library, shared: &[Number]) -> u32 {
    let (map, Pose { at, height, .. }) = (library.map(), record.pose);
    let mode = library.mode(record.mode(library));
    let stops = |cell, tags, reach| map.tile(cell).is_none_or(|tile| tile.stops(tags, reach));
    let under_head = match physique(library.behaviour(mode), |value| {
        record.number(value, library, shared)
    }) {
        Some(body) => {
            let outline = record.outline(library, shared);
            let stops = |tile| outline.is_stopped_by(tile, mode.blocked_by, height + body.climb);
            outline.cells(at).filter(|&cell| map.tile(cell).is_none_or(stops)).count()
        }
        None => (mode.mobility().square(cell_of(at)))
            .filter(|&cell| stops(cell, mode.blocked_by, f32::INFINITY))
            .count(),
    };
    let segments = record.tail.iter().flat_map(|tail| tail.segments());
    let is_walled = |segment: &Segment| {
        stops(cell_of(segment.at), mode.blocked_by & TagSet::WALL, f32::INFINITY)
    };
    (under_head + segments.filter(is_walled).count()) as u32
}

/// Moves each actor that is `walled`, or that is `fresh` where another now stands, to the nearest free cell.
pub(crate) fn make_room(
    world: &mut World,
    library: &Library,
    walled: &[ActorId],
    fresh: &[ActorId],
) {
    let mut suspects: Vec<_> =
        walled.iter().map(|&id| (id, true)).chain(fresh.iter().map(|&id| (id, false))).collect();
    suspects.sort_unstable();
    let Caches { roster, touches, .. } = world.resource();
    let read = |(id, is_walled)| {
        let entity = world.get_entity(roster.entity(id)?).ok()?;
        Some((entity.id(), Record::read(entity, library, touches)?.into_owned(), is_walled))
    };
    let suspects: Vec<_> = suspects.into_iter().filter_map(read).collect();
    let (map, shared) = (library.map(), world.resource::<Run>().shared.clone());
    let mut system = SystemState::<(SpatialQueries, ResMut<Caches>)>::new(world);
    let Ok((queries, caches)) = system.get_mut(world) else { return };
    let space = &mut caches.into_inner().space;
    let mut moved = Vec::new();
    for (entity, mut record, is_walled) in suspects {
        let placement = Placement::of_record(&record, entity, library, &shared);
        let mode = library.mode(record.mode(library));
        let at = record.pose.at;
        let is_crowded = || {
            let count =
                |cell| space.occupancy.contents(cell).iter().map(|(_, count)| count).sum::<u32>();
            placement.physique.is_none()
                && mode.mobility().square(cell_of(at)).any(|cell| count(cell) > 1)
        };
        // A map of the host's may have a wall where the level places someone.
        if !(is_walled || is_crowded() || walls_on(&record, library, &shared) > 0) {
            continue;
        }
        if placement.physique.is_none() {
            space.lift(library, mode, cell_of(at), record.tail.as_deref());
        }
        space.colliders.refresh(&queries, library);
        // A body's own collider is still where it was, so what is free for one isn't for the next.
        space.searches.forget();
        let found = placement
            .nearest_room(at, map, space)
            .unwrap_or(mode.mobility().clamp(map, cell_of(at)).as_vec2());
        record.relocate(found, mode.ground(map, found));
        match placement.physique {
            None => space.put(library, mode, cell_of(found), record.tail.as_deref()),
            Some(physique) => space.colliders.edit(
                Collider::of_body(entity, mode, &record.pose, &physique).shaped(placement.outline),
                ColliderEdit::Insert,
            ),
        }
        moved.push((entity, record));
    }
    for (entity, record) in moved {
        record.write(world, Some(entity), library, &shared);
    }
}
