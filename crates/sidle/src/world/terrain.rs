//! Changes tiles in play, and keeps the indexes and the actors true to them.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle_format::{Outline, TagSet, cell_of, limits};

use super::caches::Caches;
use super::record::Record;
use super::room::eviction::{make_room, walls_on};
use super::{Actor, Space};
use crate::compile::Library;
use crate::model::{Blackboard, Body, BoxShape, Clock, Facts, Pose, Run, Stride, Tail, TileEdits};
use crate::support::system_state::with_state;

/// A cell, by its place in reading order, and the kind of tile that it is to have.
pub(crate) type TileEdit = (u32, u16);

/// Changes one tile, with no thought for who is on it.
pub(crate) fn set_tile(library: &mut Library, space: &mut Space, (index, kind): TileEdit) {
    let map = &library.terrain;
    let (cell, was) = (map.cell(index as usize), map.cells()[index as usize]);
    if was == kind {
        return;
    }
    let [old, new] = [was, kind].map(usize::from);
    let tiles = [map.kinds()[old], map.kinds()[new]];
    if let Some(occupant) = library.tables.tiles[old] {
        space.occupancy.lift(cell, occupant);
    }
    if let Some(occupant) = library.tables.tiles[new] {
        space.occupancy.put(cell, occupant);
    }
    space.occupancy.resurface(cell, kind);
    Arc::make_mut(&mut library.terrain).set_kind(index as usize, kind);
    space.paths.tile_changed(&library.terrain, cell, tiles);
    space.detours.tile_changed(&library.terrain, cell, tiles);
    space.side_view.tile_changed(cell);
}

/// Takes the map from one set of changes to another.
pub(crate) fn rewind(library: &mut Library, space: &mut Space, from: &TileEdits, to: &TileEdits) {
    for &index in from.keys().filter(|index| !to.contains_key(index)) {
        let kind = library.level.map().cells()[index as usize];
        set_tile(library, space, (index, kind));
    }
    to.iter().for_each(|(&index, &kind)| set_tile(library, space, (index, kind)));
}

/// Makes a tick's changes. Of several to one cell the last stands. Whoever a new tile blocks moves away.
pub(crate) fn apply(world: &mut World, edits: impl Iterator<Item = TileEdit>) {
    let mut edits = TileEdits::from_iter(edits);
    let map = world.resource::<Library>().map();
    edits.retain(|&index, kind| map.cells()[index as usize] != *kind);
    if edits.is_empty() {
        return;
    }
    let bystanders = bystanders(world, &edits);
    let shared = world.resource::<Run>().shared.clone();
    let walls = |world: &World, entity: Entity| {
        let (library, Caches { touches, .. }) = (world.resource(), world.resource());
        let record = Record::read(world.get_entity(entity).ok()?, library, touches)?;
        Some((record.id, walls_on(&record.into_owned(), library, &shared)))
    };
    let before: Vec<_> = bystanders.iter().map(|&entity| walls(world, entity)).collect();
    with_state::<(ResMut<Library>, ResMut<Run>, ResMut<Caches>), _>(world, |world, state| {
        let Ok((mut library, mut run, mut caches)) = state.get_mut(world) else { return };
        for (index, kind) in edits {
            set_tile(&mut library, &mut caches.space, (index, kind));
            match library.level.map().cells()[index as usize] == kind {
                true => run.tiles.remove(&index),
                false => run.tiles.insert(index, kind),
            };
        }
        caches.space.expire();
    });
    let library = world.resource::<Library>().clone();
    if library.tables.has_boxes {
        end_trajectories(world);
    }
    let mut walled = Vec::new();
    for (&entity, before) in bystanders.iter().zip(before) {
        walled.extend(walls(world, entity).filter(|&after| Some(after) > before).map(|(id, _)| id));
        follow_ground(world.entity_mut(entity), &library);
        world.resource_mut::<Caches>().space.sleepers.note_move(entity);
    }
    if !walled.is_empty() {
        make_room(world, &library, &walled, &[]);
    }
}

/// Has each box that is in the air plan the rest of its way afresh.
fn end_trajectories(world: &mut World) {
    with_state::<Query<&mut Blackboard, With<BoxShape>>, _>(world, |world, state| {
        for mut blackboard in state.get_mut(world).into_iter().flatten() {
            blackboard.trajectory = None;
        }
    });
}

/// Those who may be on one of the cells.
fn bystanders(world: &mut World, edits: &TileEdits) -> Vec<Entity> {
    type Bodies = Query<
        'static,
        'static,
        (Entity, &'static Pose, &'static Body, Option<&'static BoxShape>, Option<&'static Tail>),
    >;
    type Steppers = Query<'static, 'static, (Entity, &'static Stride, Has<Tail>)>;
    with_state::<(Res<Library>, Res<Caches>, Bodies, Steppers), _>(world, |world, state| {
        let Ok((library, caches, bodies, steppers)) = state.get(world) else { return Vec::new() };
        let map = library.map();
        let is_edited =
            |cell: IVec2| map.index(cell).is_some_and(|index| edits.contains_key(&(index as u32)));
        let bounds = |(least, most): (IVec2, IVec2), cell: IVec2| (least.min(cell), most.max(cell));
        let cells = || edits.keys().map(|&index| map.cell(index as usize));
        let (least, most) = cells().fold((IVec2::MAX, IVec2::MIN), bounds);
        let is_near = |cell: IVec2, reach: i32| {
            cell.cmpge(least - reach).all() && cell.cmple(most + reach).all()
        };
        let mut found = Vec::new();
        for (entity, pose, body, shape, tail) in &bodies {
            let outline =
                shape.map_or(Outline::Disc(body.physique.radius), |it| Outline::Box(it.size));
            let is_on = is_near(cell_of(pose.at), outline.reach() as i32 + 1)
                && outline.cells(pose.at).any(is_edited);
            if is_on
                || tail
                    .is_some_and(|tail| tail.places().any(|segment| is_edited(cell_of(segment.at))))
            {
                found.push(entity);
            }
        }
        // The grid knows that someone is there, but not who.
        let is_occupied = |cell: IVec2| {
            let tile = map.tile(cell).is_some_and(|tile| tile.tags != TagSet::NONE);
            caches.space.occupancy.contents(cell).iter().map(|(_, count)| count).sum::<u32>()
                > u32::from(tile)
        };
        if cells().any(is_occupied) {
            let near = steppers
                .iter()
                .filter(|&(_, stride, has_tail)| has_tail || is_near(stride.cell(), CELL_REACH));
            found.extend(near.map(|(entity, ..)| entity));
        }
        found
    })
}

/// No Cell actor covers a cell farther than this from its own.
const CELL_REACH: i32 = limits::CELL_SIZE as i32;

/// A Cell actor stays on the ground as that rises or sinks, and takes its speed. A body is lifted, and left to fall.
fn follow_ground(mut entity: EntityWorldMut, library: &Library) {
    let Some(&Actor { mode, .. }) = entity.get() else { return };
    if let Ok((mut stride, mut clock, mut facts)) =
        entity.get_components_mut::<(&mut Stride, &mut Clock, &mut Facts)>()
    {
        library.wake(mode, &mut stride, &mut clock, &mut facts);
    }
    let (mode, is_body) = (library.mode(mode), entity.contains::<Body>());
    if let Some(mut pose) = entity.get_mut::<Pose>() {
        let ground = mode.ground(library.map(), pose.at);
        let height = if is_body { pose.height.max(ground) } else { ground };
        pose.set_if_neq(Pose { height, ..*pose });
    }
}
