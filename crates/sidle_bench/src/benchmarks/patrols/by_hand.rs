//! The three patrols as three ordinary systems, one for each, that step and turn in a single pass.

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle::Sim;

use super::enemy::{self, Cell, Enemy, Facing, Grid, Turn};
use crate::levels::Arena;
use crate::timing::{InEcs, Workload};

trait Patrol: Component {
    fn turn(facing: IVec2) -> IVec2;
}

#[derive(Component)]
struct PingPong;

impl Patrol for PingPong {
    fn turn(facing: IVec2) -> IVec2 {
        -facing
    }
}

#[derive(Component)]
struct Clockwise;

impl Patrol for Clockwise {
    fn turn(facing: IVec2) -> IVec2 {
        facing.perp()
    }
}

#[derive(Component)]
struct Counterclockwise;

impl Patrol for Counterclockwise {
    fn turn(facing: IVec2) -> IVec2 {
        -facing.perp()
    }
}

#[inline]
fn step<P: Patrol>(grid: &mut Grid, mut cell: Mut<Cell>, mut facing: Mut<Facing>) {
    let next = cell.0 + facing.0;
    if *grid.at(next) {
        facing.0 = P::turn(facing.0);
    } else {
        *grid.at(cell.0) = false;
        *grid.at(next) = true;
        cell.0 = next;
    }
}

fn every_tick<P: Patrol>(
    mut grid: ResMut<Grid>,
    mut patrols: Query<(&mut Cell, &mut Facing), With<P>>,
) {
    let grid = &mut *grid;
    patrols.iter_mut().for_each(|(cell, facing)| step::<P>(grid, cell, facing));
}

pub struct ByHand {
    ecs: InEcs,
    entities: Vec<Entity>,
}

impl ByHand {
    /// Starts with the same enemies as `sim`.
    pub fn new(arena: &Arena, sim: &Sim) -> Self {
        let all = (every_tick::<PingPong>, every_tick::<Clockwise>, every_tick::<Counterclockwise>);
        let mut ecs = InEcs::new(all.chain());
        let (grid, enemies) = enemy::copy_of(arena, sim);
        let entities = Vec::from_iter(enemies.into_iter().map(|Enemy { cell, facing, turn }| {
            let mut enemy = ecs.world.spawn((Cell(cell), Facing(facing)));
            match turn {
                Turn::Back => enemy.insert(PingPong),
                Turn::Right => enemy.insert(Clockwise),
                Turn::Left => enemy.insert(Counterclockwise),
            };
            enemy.id()
        }));
        ecs.world.insert_resource(grid);
        Self { ecs, entities }
    }

    /// Each enemy's cell and facing, in the order in which they were spawned.
    pub fn poses(&self) -> impl Iterator<Item = [IVec2; 2]> {
        self.entities.iter().map(|&entity| {
            let (cell, facing) = self.ecs.world.entity(entity).components::<(&Cell, &Facing)>();
            [cell.0, facing.0]
        })
    }
}

impl Workload for ByHand {
    fn tick(&mut self) {
        self.ecs.tick();
    }
}
