//! The patrols as three ordinary systems that do what Sidle does: note where each is, step, and
//! turn those whose position shows that they were blocked.

use bevy_ecs::prelude::*;
use glam::IVec2;

use super::enemy::{Cell, Enemy, Facing, Grid, Peer, Turn};
use crate::timing::InEcs;

#[derive(Component)]
struct PreviousCell(IVec2);

fn remember(mut patrols: Query<(&Cell, &mut PreviousCell)>) {
    patrols.iter_mut().for_each(|(cell, mut before)| before.0 = cell.0);
}

fn step(mut grid: ResMut<Grid>, mut patrols: Query<(&mut Cell, &Facing)>) {
    let grid = &mut *grid;
    patrols.iter_mut().for_each(|(mut cell, facing)| {
        if let Some(next) = grid.step(cell.0, facing.0) {
            cell.0 = next;
        }
    });
}

fn turn(mut patrols: Query<(&Cell, &PreviousCell, &Turn, &mut Facing)>) {
    patrols.iter_mut().for_each(|(cell, before, turn, mut facing)| {
        if cell.0 == before.0 {
            facing.0 = turn.of(facing.0);
        }
    });
}

pub fn start(grid: Grid, enemies: Vec<Enemy>) -> Box<dyn Peer> {
    let mut peer = InEcs::new((remember, step, turn).chain());
    peer.world.insert_resource(grid);
    peer.world.spawn_batch(enemies.into_iter().map(|Enemy { cell, facing, turn }| {
        (Cell(cell), PreviousCell(cell), Facing(facing), turn)
    }));
    Box::new(peer)
}
