//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod contacts;
mod stacks;
mod touches;

use std::hint::select_unpredictable;

use bevy_ecs::change_detection::{ContiguousMut, Tick};
use bevy_ecs::prelude::*;

pub use self::contacts::Contacts;
pub(crate) use self::contacts::{Among, Bump, Contact};
pub use self::touches::Touch;
pub(crate) use self::touches::Touches;
use self::touches::{Feelers, find_touches};
use crate::actor::{Body, Facts, Marks, Pose, PreviousPose, Stride, Tail, Unhindered, chunks};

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

pub(crate) fn observe(mut actors: ParamSet<(Query<Stepper>, Query<Mover>, Feelers)>) {
    for (strides, mut facts, poses) in actors.p0().contiguous_iter_mut().into_iter().flatten() {
        let (_, mut ticks) = ContiguousMut::bypass_change_detection_split(poses);
        compare_cells(
            strides,
            facts.bypass_change_detection(),
            ticks.this_run(),
            ticks.changed_mut(),
        );
    }
    for (pose, PreviousPose(before), expected, body, mut facts, tail) in &mut actors.p1() {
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
    find_touches(actors.p2());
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
