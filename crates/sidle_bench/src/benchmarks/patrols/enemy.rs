//! What every peer's patrols are made of.

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle::Sim;

use crate::levels::{Arena, PATROLS};
use crate::timing::{InEcs, Workload};

/// Another way to run the patrols.
pub trait Peer: Workload {
    /// Each enemy's cell and facing, in order. `None` if it doesn't keep to that order when it moves them.
    fn poses(&mut self) -> Option<Vec<[IVec2; 2]>>;
}

/// Whether a wall or an enemy is in each cell. The border is all wall, so nobody steps off it.
#[derive(Resource)]
pub struct Grid {
    side: i32,
    taken: Vec<bool>,
}

impl Grid {
    #[inline]
    pub fn at(&mut self, cell: IVec2) -> &mut bool {
        &mut self.taken[(cell.y * self.side + cell.x) as usize]
    }

    /// Takes the cell ahead, if it is free.
    #[inline]
    pub fn step(&mut self, cell: IVec2, facing: IVec2) -> Option<IVec2> {
        let next = cell + facing;
        (!*self.at(next)).then(|| {
            *self.at(cell) = false;
            *self.at(next) = true;
            next
        })
    }
}

#[derive(Component)]
pub struct Cell(pub IVec2);

#[derive(Component)]
pub struct Facing(pub IVec2);

#[derive(Component, Clone, Copy)]
pub enum Turn {
    Back,
    Right,
    Left,
}

impl Turn {
    /// In the order of [`PATROLS`].
    pub const ALL: [Self; 3] = [Self::Back, Self::Right, Self::Left];

    #[inline]
    pub fn of(self, facing: IVec2) -> IVec2 {
        match self {
            Self::Back => -facing,
            Self::Right => facing.perp(),
            Self::Left => -facing.perp(),
        }
    }
}

pub struct Enemy {
    pub cell: IVec2,
    pub facing: IVec2,
    pub turn: Turn,
}

/// The same enemies as `sim` has, and a grid with them on it.
pub fn copy_of(arena: &Arena, sim: &Sim) -> (Grid, Vec<Enemy>) {
    let mut grid = Grid { side: arena.side, taken: arena.walls.clone() };
    let enemies = Vec::from_iter(sim.actors().map(|actor| {
        let kind =
            PATROLS.iter().position(|&name| name == &*actor.behaviour().name).expect("a patrol");
        let (cell, facing) = (actor.pose().at.as_ivec2(), actor.pose().facing.as_ivec2());
        *grid.at(cell) = true;
        Enemy { cell, facing, turn: Turn::ALL[kind] }
    }));
    (grid, enemies)
}

/// Its enemies must be entities of one archetype.
impl Peer for InEcs {
    fn poses(&mut self) -> Option<Vec<[IVec2; 2]>> {
        let mut query = self.world.query::<(&Cell, &Facing)>();
        Some(query.iter(&self.world).map(|(cell, facing)| [cell.0, facing.0]).collect())
    }
}
