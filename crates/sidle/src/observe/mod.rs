//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod contacts;
mod stacks;
mod touches;

use std::hint::select_unpredictable;

use bevy_ecs::change_detection::{ContiguousMut, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

pub use self::contacts::Contacts;
pub(crate) use self::contacts::{Among, Bump, Contact};
pub use self::touches::Touch;
pub(crate) use self::touches::Touches;
use self::touches::{Feelers, find_touches};
use crate::actor::{Body, Facts, Marks, Pose, PreviousPose, Stride, Tail, Unhindered, chunks};
use crate::host::catch_up::{self, Lookout};
use crate::host::messages;
use crate::motion::carried::IsCarried;
use crate::phase::Runner;
use crate::state::caches::Caches;

/// A body that makes less than this share of its way is blocked.
const HINDERED: f32 = 0.1;
/// One that makes less than this is only settling against what blocks it, and hasn't moved.
const SETTLED: f32 = 0.001;

type Stepper = (&'static Stride, &'static mut Facts, &'static mut Pose);
type Mover = (
    &'static Pose,
    &'static PreviousPose,
    &'static Unhindered,
    &'static Body,
    &'static mut Facts,
    Option<&'static mut Tail>,
);

#[derive(SystemParam)]
struct Observers<'w, 's> {
    caches: ResMut<'w, Caches>,
    contacts: Res<'w, Contacts>,
    steppers: Query<'w, 's, Stepper>,
    movers: Query<'w, 's, Mover, Without<Stride>>,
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
        catch_up::before_observe(world, lookout, carried);
        let Ok(Observers { mut caches, contacts, steppers, movers }) = observers.get_mut(world)
        else {
            return;
        };
        compare_steppers(steppers);
        compare_movers(movers);
        caches.touches.clear();
        if !(contacts.is_empty() && caches.space.occupancy.crowds().next().is_none())
            && let Ok(feelers) = feelers.get_mut(world)
        {
            find_touches(feelers);
        }
        messages::after_observe(world);
    }
}

fn compare_steppers(mut steppers: Query<Stepper>) {
    let Ok(columns) = steppers.contiguous_iter_mut() else { return };
    for (strides, mut facts, poses) in columns {
        let (_, mut ticks) = ContiguousMut::bypass_change_detection_split(poses);
        compare_cells(
            strides,
            facts.bypass_change_detection(),
            ticks.this_run(),
            ticks.changed_mut(),
        );
    }
}

fn compare_movers(mut movers: Query<Mover, Without<Stride>>) {
    for (pose, PreviousPose(before), expected, body, mut facts, tail) in &mut movers {
        let (shifted, blocked) = (
            pose.at != before.at || pose.height != before.height,
            is_hindered(before, pose, expected),
        );
        let settling = blocked
            && pose.height == before.height
            && pose.at.distance_squared(before.at)
                < SETTLED * SETTLED * expected.0.length_squared();
        *facts = facts.without(Facts::OBSERVED)
            | Facts::MOVED.when(shifted && !settling)
            | Facts::BLOCKED.when(blocked);
        if let Some(mut tail) = tail.filter(|_| shifted) {
            tail.trail((*before).into(), (*pose).into(), 2.0 * body.physique.radius);
        }
    }
}

/// `changed` is when each pose last changed, which is `now` for those that moved.
#[inline(never)]
fn compare_cells(strides: &[Stride], facts: &mut [Facts], now: Tick, changed: &mut [Tick]) {
    for rows in chunks(0..facts.len()) {
        let (strides, facts, changed) =
            (&strides[rows.clone()], &mut facts[rows.clone()], &mut changed[rows]);
        let marks = Marks::of(facts, Facts::OBSERVED | Facts::STEPPING | Facts::SHIFTED);
        let mut compare = |row: usize| {
            let (stride, before) = (&strides[row], facts[row]);
            let moved = before.has(Facts::STEPPING | Facts::SHIFTED) & (stride.at != stride.from);
            let blocked = before.has(Facts::STEPPING) & !moved;
            facts[row] = before.without(Facts::OBSERVED)
                | Facts::MOVED.when(moved)
                | Facts::BLOCKED.when(blocked);
            changed[row] = Tick::new(select_unpredictable(moved, now.get(), changed[row].get()));
        };
        match marks.is_full() {
            true => (0..strides.len()).for_each(&mut compare),
            false => marks.for_each(&mut compare),
        }
    }
}

fn is_hindered(before: &Pose, after: &Pose, &Unhindered(way): &Unhindered) -> bool {
    // A way so short that rounding could swallow it, as a ball's is when it turns round, shows nothing.
    let rounding = f32::EPSILON * (1.0 + before.at.abs().max_element());
    way.length_squared() > rounding * rounding
        && (after.at - before.at).dot(way) < HINDERED * way.length_squared()
}
