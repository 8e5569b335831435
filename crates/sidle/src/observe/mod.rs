//! Observe: compares positions before and after Move, and finds who touched what.
//!
//! Invariant: that comparison is the only source of `Moved` and `Blocked`, so one rule serves on any motor.

mod contacts;
mod touches;

use bevy_ecs::prelude::*;
use glam::I16Vec2;

pub use self::contacts::Contacts;
pub(crate) use self::contacts::{Bump, Contact};
pub use self::touches::Touch;
pub(crate) use self::touches::Touches;
use self::touches::{Feelers, find_touches};
use crate::actor::{Body, Facts, Marks, Pose, PreviousPose, Stride, Tail, Unhindered};

/// A body that makes less than this share of its way is blocked.
const HINDERED: f32 = 0.1;

type Stepper = (&'static Stride, &'static mut Facts);
type Mover = (
    &'static Pose,
    &'static PreviousPose,
    &'static Unhindered,
    &'static Body,
    &'static mut Facts,
    Option<&'static mut Tail>,
);

pub(crate) fn observe(mut actors: ParamSet<(Query<Stepper>, Query<Mover>, Feelers)>) {
    for (strides, mut facts) in actors.p0().contiguous_iter_mut().into_iter().flatten() {
        compare_cells(strides, facts.bypass_change_detection());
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

#[inline(never)]
fn compare_cells(strides: &[Stride], facts: &mut [Facts]) {
    let compare = |stride: &Stride, facts: &mut Facts| {
        let moved =
            facts.has(Facts::STEPPING | Facts::SHIFTED) & (bits(stride.at) != bits(stride.from));
        let blocked = facts.has(Facts::STEPPING) & !moved;
        *facts = facts.without(Facts::OBSERVED)
            | Facts::MOVED.when(moved)
            | Facts::BLOCKED.when(blocked);
    };
    for (strides, facts) in strides.chunks(Marks::ROWS).zip(facts.chunks_mut(Marks::ROWS)) {
        match Marks::of(facts, Facts::OBSERVED | Facts::STEPPING | Facts::SHIFTED) {
            all if all.is_full() => {
                strides.iter().zip(facts).for_each(|(stride, facts)| compare(stride, facts))
            }
            some => some.for_each(|row| compare(&strides[row], &mut facts[row])),
        }
    }
}

/// A cell as one word, which compares in vector instructions.
#[inline]
fn bits(cell: I16Vec2) -> u32 {
    u32::from(cell.x as u16) | u32::from(cell.y as u16) << 16
}

fn is_hindered(before: &Pose, after: &Pose, &Unhindered(way): &Unhindered) -> bool {
    // A way so short that rounding could swallow it, as a ball's is when it turns round, shows nothing.
    let rounding = f32::EPSILON * (1.0 + before.at.abs().max_element());
    way.length_squared() > rounding * rounding
        && (after.at - before.at).dot(way) < HINDERED * way.length_squared()
}
