//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod bodies;
mod cells;
mod stacks;
mod touches;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::touches::{TouchFinder, find_touches};
use super::Runner;
use crate::model::{Contacts, Stride};
use crate::motors::host::carried::IsCarried;
use crate::motors::host::poses;
use crate::motors::host::poses::PoseWatcher;
use crate::world::caches::Caches;

#[derive(SystemParam)]
struct ObserveParams<'w, 's> {
    caches: ResMut<'w, Caches>,
    contacts: Res<'w, Contacts>,
    steppers: Query<'w, 's, cells::Stepper>,
    movers: Query<'w, 's, bodies::Mover, Without<Stride>>,
}

#[derive(FromWorld)]
pub(crate) struct Observe {
    pose_watcher: PoseWatcher,
    carried: QueryState<(), IsCarried>,
    observers: SystemState<ObserveParams<'static, 'static>>,
    finder: SystemState<TouchFinder<'static, 'static>>,
}

impl Runner for Observe {
    fn run(&mut self, world: &mut World) {
        let Self { pose_watcher, carried, observers, finder } = self;
        poses::before_observe(world, pose_watcher, carried);
        let Ok(ObserveParams { mut caches, contacts, steppers, movers }) = observers.get_mut(world)
        else {
            return;
        };
        cells::compare(steppers);
        bodies::compare(movers);
        caches.touches.clear();
        if !(contacts.is_empty() && caches.space.occupancy.shared_cells().next().is_none())
            && let Ok(finder) = finder.get_mut(world)
        {
            find_touches(finder);
        }
    }
}
