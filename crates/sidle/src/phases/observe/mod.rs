//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod bodies;
mod cells;
mod displaced;
mod edges;
mod stacks;
mod touchers;
mod touches;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::touches::{TouchFinder, find_touches};
use super::Runner;
use crate::compile::Library;
use crate::model::{Contacts, Knock, Stride};
use crate::motors::host::carried::IsCarried;
use crate::motors::host::poses;
use crate::motors::host::poses::PoseWatcher;
use crate::world::caches::Caches;

#[derive(SystemParam)]
struct ObserveParams<'w, 's> {
    library: Res<'w, Library>,
    caches: ResMut<'w, Caches>,
    contacts: Res<'w, Contacts>,
    steppers: Query<'w, 's, cells::Stepper>,
    movers: Query<'w, 's, bodies::Mover, Without<Stride>>,
    knocks: Query<'w, 's, (), With<Knock>>,
}

#[derive(FromWorld)]
pub(crate) struct Observe {
    pose_watcher: PoseWatcher,
    carried: QueryState<(), IsCarried>,
    observers: SystemState<ObserveParams<'static, 'static>>,
    finder: SystemState<TouchFinder<'static, 'static>>,
    edge_finder: SystemState<edges::EdgeFinder<'static, 'static>>,
    knocked: QueryState<displaced::Knocked>,
}

impl Runner for Observe {
    fn run(&mut self, world: &mut World) {
        let Self { pose_watcher, carried, observers, finder, edge_finder, knocked } = self;
        poses::before_observe(world, pose_watcher, carried);
        let Ok(ObserveParams { library, mut caches, contacts, steppers, movers, knocks }) =
            observers.get_mut(world)
        else {
            return;
        };
        cells::compare(steppers);
        bodies::compare(movers);
        caches.touches.clear();
        let notices_edge = library.tables.notices_edge;
        let any_knock = !knocks.is_empty();
        let any_push = !contacts.pushed.is_empty();
        if !(contacts.is_empty() && caches.space.occupancy.shared_cells().next().is_none())
            && let Ok(finder) = finder.get_mut(world)
        {
            find_touches(finder);
        }
        if notices_edge && let Ok(finder) = edge_finder.get_mut(world) {
            edges::find(finder);
        }
        if any_knock {
            displaced::settle_knocks(world, knocked);
        }
        if any_push {
            displaced::settle_pushes(world);
        }
    }
}
