//! Gets actors out of walls that an edit has put on them.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use rustc_hash::FxHashSet;
use sidle_format::{Map, TagSet, cell_of, cells_under};

use crate::compile::Library;
use crate::model::{ActorId, Pose, Tail};
use crate::persist::state;
use crate::world::caches::Caches;
use crate::world::colliders::{Collider, ColliderEdit};
use crate::world::queries::SpatialQueries;
use crate::world::record::Motion;
use crate::world::room::Placement;
use crate::world::roster::Roster;

/// The bodies that overlap a wall in play, as a wide spawn may. The motor is easing them out.
pub(super) fn bodies_in_walls(
    roster: &Roster,
    library: &Library,
    now: &state::State,
) -> FxHashSet<Entity> {
    let bodies = now.actors.iter().filter(|record| matches!(record.motion, Motion::Body(_)));
    let walled = bodies.filter_map(|record| {
        let (entity, Pose { at, height, .. }) = (roster.entity(record.id)?, record.pose);
        let placement = Placement::of_record(record, entity, library, &now.run.shared);
        (!placement.fits_tiles(at, height, library.map())).then_some(entity)
    });
    walled.collect()
}

/// Moves each actor that a new wall covers, or that has started again where another now stands, to the nearest free cell.
pub(super) fn make_room(
    world: &mut World,
    old: &Map,
    library: &Library,
    fresh: &[ActorId],
    easing: &FxHashSet<Entity>,
) {
    let (map, now) = (library.map(), state::save(world));
    let (mut system, mut moved) =
        (SystemState::<(SpatialQueries, ResMut<Caches>)>::new(world), Vec::new());
    let Ok((queries, caches)) = system.get_mut(world) else { return };
    let Caches { space, roster, .. } = caches.into_inner();
    for mut record in now.actors {
        let Some(entity) = roster.entity(record.id) else { continue };
        let (placement, mode) = (
            Placement::of_record(&record, entity, library, &now.run.shared),
            library.mode(record.mode(library)),
        );
        let (on_grid, Pose { at, height, .. }) = (placement.physique.is_none(), record.pose);
        let fits = placement.fits_tiles(at, height.max(map.height(cell_of(at))), map);
        let as_before = || {
            let radius = placement.physique.map(|physique| physique.radius);
            easing.contains(&entity)
                && radius.is_some_and(|radius| {
                    cells_under(at, radius).all(|cell| old.tile(cell) == map.tile(cell))
                })
        };
        let walled = !fits && !as_before();
        let tail_walled = record.tail.iter().flat_map(|tail| tail.segments()).any(|segment| {
            // A fast body's tail may cut the corner of a wall that was always there.
            let is_wall = |map: &Map| {
                map.tile(cell_of(segment.at))
                    .is_none_or(|tile| tile.tags.meets(mode.blocked_by & TagSet::WALL))
            };
            is_wall(map) && !is_wall(old)
        });
        let crowded = on_grid
            && fresh.binary_search(&record.id).is_ok()
            && space.occupancy.contents(cell_of(at)).iter().map(|(_, count)| count).sum::<u32>()
                > 1;
        if !(walled || tail_walled || crowded) {
            continue;
        }
        let tail: Option<&Tail> = record.tail.as_deref();
        if on_grid {
            space.lift(library, mode, cell_of(at), tail);
        }
        space.colliders.refresh(&queries, library);
        // A body still casts its own collider, so what is free for one isn't for the next.
        space.searches.forget();
        let found =
            placement.nearest_room(at, map, space).unwrap_or(map.clamp(cell_of(at)).as_vec2());
        record.relocate(found, map.height(cell_of(found)));
        match placement.physique {
            None => space.put(library, mode, cell_of(found), record.tail.as_deref()),
            Some(physique) => space.colliders.edit(
                Collider::of_body(entity, mode, &record.pose, &physique),
                ColliderEdit::Insert,
            ),
        }
        moved.push((entity, record));
    }
    for (entity, record) in moved {
        record.write(world, Some(entity), library, &now.run.shared);
    }
}
