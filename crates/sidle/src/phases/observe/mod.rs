//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod bodies;
mod cells;
mod stacks;
mod touches;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::touches::{Feelers, find_touches};
use super::Runner;
use crate::model::{Contacts, Stride};
use crate::motors::host::carried::IsCarried;
use crate::motors::host::poses;
use crate::motors::host::poses::Lookout;
use crate::world::caches::Caches;

#[derive(SystemParam)]
struct Observers<'w, 's> {
    caches: ResMut<'w, Caches>,
    contacts: Res<'w, Contacts>,
    steppers: Query<'w, 's, cells::Stepper>,
    movers: Query<'w, 's, bodies::Mover, Without<Stride>>,
}

#[derive(FromWorld)]
pub(crate) struct Observe {
    lookout: Lookout,
    carried: QueryState<(), IsCarried>,
    observers: SystemState<Observers<'static, 'static>>,
    feelers: SystemState<Feelers<'static, 'static>>,
}

impl Runner for Observe {
    fn run(&mut self, world: &mut World) {
        let Self { lookout, carried, observers, feelers } = self;
        poses::before_observe(world, lookout, carried);
        let Ok(Observers { mut caches, contacts, steppers, movers }) = observers.get_mut(world)
        else {
            return;
        };
        cells::compare(steppers);
        bodies::compare(movers);
        caches.touches.clear();
        if !(contacts.is_empty() && caches.space.occupancy.crowds().next().is_none())
            && let Ok(feelers) = feelers.get_mut(world)
        {
            find_touches(feelers);
        }
    }
}
