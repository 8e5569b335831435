//! Move: runs the built-in motors, the grid's first.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{ScheduleSystem, SystemState};

use super::Runner;
use crate::model::{Body, BoxShape, Facts, Pose, Stride};
use crate::motors::host::steps;
use crate::motors::host::steps::OnGrid;
use crate::motors::{disc, grid, platform};
use crate::world::queries::IsGuest;

type OffGrid = Or<((With<Body>, Without<BoxShape>), IsGuest)>;

fn any_step(steppers: Query<&Facts, OnGrid>) -> bool {
    let tables = steppers.contiguous_iter();
    tables.is_ok_and(|mut tables| tables.any(|facts| Facts::any(facts, Facts::STEPPING)))
}

fn any_body(bodies: Query<(), OffGrid>) -> bool {
    !bodies.is_empty()
}

fn any_box(boxes: Query<(), With<BoxShape>>) -> bool {
    !boxes.is_empty()
}

/// None needs the whole world, so a host's systems may run beside them.
pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let is_written = |world: &World, steppers: &mut QueryState<&Facts, OnGrid>| {
        steppers.update_archetypes(world);
        steps::is_any_pose_written(world, steppers)
    };
    (
        steps::hold_back.run_if(is_written),
        grid::step_cells.run_if(any_step),
        disc::move_bodies.run_if(any_body),
        platform::move_boxes.run_if(any_box),
    )
        .chain()
}

/// The same, outside a schedule.
#[derive(FromWorld)]
pub(crate) struct Move {
    on_grid: QueryState<&'static Facts, OnGrid>,
    held_back: QueryState<(&'static Pose, &'static mut Stride, &'static mut Facts), OnGrid>,
    off_grid: QueryState<(), OffGrid>,
    side_on: QueryState<(), With<BoxShape>>,
    boxes: SystemState<platform::Boxes<'static, 'static>>,
    steppers: SystemState<grid::Steppers<'static, 'static>>,
    movers: SystemState<disc::Movers<'static, 'static>>,
}

impl Runner for Move {
    fn run(&mut self, world: &mut World) {
        if any_step(self.on_grid.query(world)) {
            if steps::is_any_pose_written(world, &self.on_grid) {
                steps::hold_back(self.held_back.query_mut(&mut *world));
            }
            self.steppers.get_mut(world).map(grid::step_cells).ok();
        }
        if any_body(self.off_grid.query(world)) {
            self.movers.get_mut(world).map(disc::move_bodies).ok();
        }
        if any_box(self.side_on.query(world)) {
            self.boxes.get_mut(world).map(platform::move_boxes).ok();
        }
    }
}
