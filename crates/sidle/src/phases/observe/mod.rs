//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod bodies;
mod boxes;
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
use crate::model::{Contacts, Knock};
use crate::motors::host::carried::IsCarried;
use crate::motors::host::poses;
use crate::motors::host::poses::PoseWatcher;
use crate::motors::platform::touches::BoxTouches;
use crate::support::system_state::with_state;
use crate::world::caches::Caches;

#[derive(SystemParam)]
struct ObserveParams<'w, 's> {
    library: Res<'w, Library>,
    caches: ResMut<'w, Caches>,
    contacts: Res<'w, Contacts>,
    steppers: Query<'w, 's, cells::Stepper>,
    movers: Query<'w, 's, bodies::Mover, bodies::IsDisc>,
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
        if library.tables.has_bodies {
            bodies::compare(movers);
        }
        caches.touches.clear();
        let notices_edge = library.tables.notices_edge;
        let any_knock = !knocks.is_empty();
        let any_push = !contacts.pushed.is_empty();
        let mut any_contact =
            !contacts.is_empty() || caches.space.occupancy.shared_cells().next().is_some();
        if library.tables.has_boxes {
            any_contact |= observe_boxes(world);
        }
        if any_contact && let Ok(finder) = finder.get_mut(world) {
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

/// Says whether there are any contacts.
fn observe_boxes(world: &mut World) -> bool {
    let are_felt = with_state::<boxes::BoxObserver, _>(world, |world, state| {
        state.get_mut(world).is_ok_and(boxes::compare)
    });
    // A paused box isn't observed, but others still feel it.
    if are_felt || !world.resource::<Caches>().space.sleepers.is_empty() {
        with_state::<BoxTouches, _>(world, |world, state| {
            state.get_mut(world).map(BoxTouches::find).ok()
        });
    }
    !world.resource::<Contacts>().is_empty()
}
