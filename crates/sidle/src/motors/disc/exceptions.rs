//! Puts a tick's collision exceptions in the solver's terms.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashSet;

use super::solver::Disc;
use crate::model::ActorId;
use crate::world::Space;
use crate::world::caches::Caches;

/// `ids` are those of the bodies, which come first among the `heads`.
pub(super) fn apply(
    Caches { space, roster, .. }: &Caches,
    ids: &[ActorId],
    heads: &mut [Disc],
    segments: &mut [Disc],
    passable: &mut FxHashSet<(u32, IVec2)>,
) {
    let mut seen = FxHashSet::default();
    for &[spawn, parent] in &space.exceptions.pairs {
        let (index, on_grid) = match [spawn, parent].map(|id| ids.binary_search(&id)) {
            [Ok(spawn), Ok(parent)] => {
                heads[spawn].ignored = parent as u32;
                continue;
            }
            [Ok(index), Err(_)] => (index, parent),
            [Err(_), Ok(index)] => (index, spawn),
            [Err(_), Err(_)] => continue,
        };
        let Some((body, on_grid)) = roster.entity(ids[index]).zip(roster.entity(on_grid)) else {
            continue;
        };
        let cells = space.exceptions.cells_of(on_grid).iter();
        for &(cell, _) in cells.filter(|(cell, _)| seen.insert((index, *cell))) {
            if is_open(space, body, &heads[index], cell) {
                passable.insert((index as u32, cell));
            }
        }
    }
    for segment in segments {
        segment.ignored = heads[segment.owner as usize].ignored;
    }
}

/// The same for one body, which is alone in the solver with those that it isn't paired with.
pub(super) fn open_cells(
    space: &Space,
    body: Entity,
    disc: &Disc,
    passable: &mut FxHashSet<(u32, IVec2)>,
) {
    for &(cell, _) in
        space.exceptions.partners_of(body).flat_map(|other| space.exceptions.cells_of(other))
    {
        if is_open(space, body, disc, cell) {
            passable.insert((disc.owner, cell));
        }
    }
}

/// Whether none but those that a body is paired with block it in a cell.
fn is_open(space: &Space, body: Entity, disc: &Disc, cell: IVec2) -> bool {
    let others = space.exceptions.contents(body, cell, &space.occupancy);
    !others.iter().any(|(other, _)| other.tags.meets(disc.blocked_by))
}
