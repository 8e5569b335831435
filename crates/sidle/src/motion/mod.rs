//! Move: the two built-in motors. Neither says whether an actor was blocked; Observe finds that out.

pub(crate) mod bodies;
pub(crate) mod carried;
mod coast;
pub(crate) mod grid;
mod obstacles;
mod order;
pub(crate) mod solver;
mod sweep;

use bevy_ecs::prelude::*;

/// Scratch space.
#[derive(Resource, Default)]
pub(crate) struct Motors {
    cells: order::Order,
    plan: coast::Plan,
    bodies: bodies::Scratch,
}
