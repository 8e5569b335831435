//! Steps that the host makes for Cell actors, or in place of theirs.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::cell_of;

use crate::compile::Library;
use crate::model::{Facts, HostMotor, Pose, RowMask, Stride, chunks, unmarked};
use crate::motors::grid::step::{StepContext, Stepping};
use crate::world::Actor;
use crate::world::caches::Caches;

type Stepper = (Entity, &'static Actor, &'static Stride, &'static Pose, &'static Facts);

#[derive(SystemParam)]
pub(crate) struct HostSteps<'w, 's> {
    library: Res<'w, Library>,
    caches: Res<'w, Caches>,
    steppers: Query<'w, 's, Stepper, With<HostMotor>>,
    context: StepContext<'w, 's>,
}

impl HostSteps<'_, '_> {
    pub fn find_bumps(mut self) {
        for (entity, actor, stride, pose, facts) in &self.steppers {
            if facts.has(Facts::STEPPING) && stride.at == stride.from {
                let stepping = Stepping {
                    entity,
                    actor,
                    mode: self.library.mode(actor.mode),
                    followed: false,
                    displaced: false,
                };
                let walker = stepping.walker(stride, pose, &self.library, &self.context);
                stepping.bump_all(
                    walker,
                    stride.tries,
                    &self.library,
                    &self.caches.space,
                    &mut self.context,
                );
            }
        }
    }
}

/// Whether anyone but the motors has written a Cell actor's pose in this tick.
pub(crate) fn is_any_pose_written(world: &World, steppers: &QueryState<&Facts, OnGrid>) -> bool {
    let Some((pose, caches)) = world.component_id::<Pose>().zip(world.get_resource::<Caches>())
    else {
        return false;
    };
    super::poses::is_any_written(world, steppers.matched_tables(), pose, caches.synced)
}

/// The Cell actors that the grid motor moves.
pub(crate) type OnGrid = (With<Stride>, Without<HostMotor>);

/// A move that the host has made since Decide stands in for the step that was due, so the grid motor must pass it by.
pub(crate) fn hold_back(mut steppers: Query<(&Pose, &mut Stride, &mut Facts), OnGrid>) {
    let Ok(tables) = steppers.contiguous_iter_mut() else { return };
    for (poses, strides, facts) in tables {
        let (strides, facts) = (unmarked(strides), unmarked(facts));
        for rows in chunks(0..facts.len()) {
            for row in
                RowMask::of(&facts[rows.clone()], Facts::STEPPING).map(|row| rows.start + row)
            {
                if poses[row].at.is_finite() && cell_of(poses[row].at) != strides[row].cell() {
                    strides[row].from = strides[row].at;
                    facts[row] = facts[row].without(Facts::STEPPING) | Facts::DISPLACED;
                }
            }
        }
    }
}
