//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod contacts;
mod touches;

use bevy_ecs::prelude::*;

pub use self::contacts::Contacts;
pub(crate) use self::contacts::{Bump, Contact};
pub use self::touches::Touch;
pub(crate) use self::touches::Touches;
use self::touches::{Feelers, find_touches};
use crate::actor::{Body, Facts, Pose, PreviousPose, Rows, Stride, Tail, Unhindered};

/// A body that makes less than this share of its way is blocked.
const HINDERED: f32 = 0.1;

type Stepper = (&'static mut Stride, &'static mut Facts);
type Mover = (
    &'static Pose,
    &'static PreviousPose,
    &'static Unhindered,
    &'static Body,
    &'static mut Facts,
    Option<&'static mut Tail>,
);

pub(crate) fn observe(mut actors: ParamSet<(Query<Stepper>, Query<Mover>, Feelers)>) {
    for (mut strides, mut facts) in actors.p0().contiguous_iter_mut().into_iter().flatten() {
        compare_cells(strides.bypass_change_detection(), facts.bypass_change_detection());
    }
    for (pose, PreviousPose(before), expected, body, mut facts, tail) in &mut actors.p1() {
        let moved = pose.at != before.at || pose.height != before.height;
        *facts = facts.without(Facts::OBSERVED)
            | Facts::MOVED.when(moved)
            | Facts::BLOCKED.when(is_hindered(before, pose, expected));
        if let Some(mut tail) = tail.filter(|_| moved) {
            tail.trail((*before).into(), (*pose).into(), 2.0 * body.physique.radius);
        }
    }
    find_touches(actors.p2());
}

fn compare_cells(strides: &mut [Stride], facts: &mut [Facts]) {
    let mut rows = Rows::with(Facts::OBSERVED | Facts::STEPPING | Facts::SHIFTED, 0..facts.len());
    while let Some(row) = rows.next(facts) {
        let (stride, before) = (&mut strides[row], facts[row]);
        let moved = before.has(Facts::STEPPING | Facts::SHIFTED) & (stride.at != stride.from);
        let blocked = before.has(Facts::STEPPING) & !moved;
        facts[row] = before.without(Facts::OBSERVED)
            | Facts::MOVED.when(moved)
            | Facts::BLOCKED.when(blocked);
        stride.tries = Default::default();
    }
}

fn is_hindered(before: &Pose, after: &Pose, &Unhindered(way): &Unhindered) -> bool {
    // A way so short that rounding could swallow it, as a ball's is when it turns round, shows nothing.
    let rounding = f32::EPSILON * (1.0 + before.at.abs().max_element());
    way.length_squared() > rounding * rounding
        && (after.at - before.at).dot(way) < HINDERED * way.length_squared()
}
