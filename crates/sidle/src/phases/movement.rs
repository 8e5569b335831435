//! Move: runs the built-in motors, the grid's first.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, SystemState};

use super::Runner;
use crate::model::{Body, Facts, HostMotor, Stride};
use crate::motors::{disc, grid};
use crate::world::queries::IsGuest;

type OnGrid = (With<Stride>, Without<HostMotor>);
type OffGrid = Or<(With<Body>, IsGuest)>;

fn any_step(steppers: Query<&Facts, OnGrid>) -> bool {
    let tables = steppers.contiguous_iter();
    tables.is_ok_and(|mut tables| tables.any(|facts| Facts::any(facts, Facts::STEPPING)))
}

fn any_body(bodies: Query<(), OffGrid>) -> bool {
    !bodies.is_empty()
}

/// Neither needs the whole world, so a host's systems may run beside them.
pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (grid::step_cells.run_if(any_step), disc::move_bodies.run_if(any_body)).chain()
}

/// The same, outside a schedule.
#[derive(FromWorld)]
pub(crate) struct Move {
    on_grid: QueryState<&'static Facts, OnGrid>,
    off_grid: QueryState<(), OffGrid>,
    steppers: SystemState<grid::Steppers<'static, 'static>>,
    movers: SystemState<disc::Movers<'static, 'static>>,
}

impl Runner for Move {
    fn run(&mut self, world: &mut World) {
        if any_step(self.on_grid.query(world)) {
            self.steppers.get_mut(world).map(grid::step_cells).ok();
        }
        if any_body(self.off_grid.query(world)) {
            self.movers.get_mut(world).map(disc::move_bodies).ok();
        }
    }
}
