//! The patrols as three ordinary systems that do what Sidle does: note where each is, step, and
//! turn those whose position shows that they were blocked.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use glam::IVec2;

use super::enemy::{Cell, Enemy, Facing, Grid, InEcs, Peer, Turn};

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
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    world.insert_resource(grid);
    world.spawn_batch(enemies.into_iter().map(|Enemy { cell, facing, turn }| {
        (Cell(cell), PreviousCell(cell), Facing(facing), turn)
    }));
    schedule
        .set_executor(SingleThreadedExecutor::new())
        .add_systems((remember, step, turn).chain());
    Box::new(InEcs { world, schedule })
}
