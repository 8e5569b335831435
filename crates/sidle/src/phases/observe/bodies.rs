//! Compares each body's pose with the one before Move, and with where its intent would have taken it.

use bevy_ecs::prelude::*;

use crate::model::{Body, Facts, Pose, PreviousPose, Stride, Tail, Unhindered};

/// A body that makes less than this share of its way is blocked.
const HINDERED: f32 = 0.1;
/// One that makes less than this is only settling against what blocks it, and hasn't moved.
const SETTLED: f32 = 0.001;

pub(super) type Mover = (
    &'static Pose,
    &'static PreviousPose,
    &'static Unhindered,
    &'static Body,
    &'static mut Facts,
    Option<&'static mut Tail>,
);

pub(super) fn compare(mut movers: Query<Mover, Without<Stride>>) {
    movers.iter_mut().for_each(|(pose, PreviousPose(before), expected, body, mut facts, tail)| {
        let level = pose.height == before.height;
        let (shifted, blocked) =
            ((pose.at != before.at) | !level, is_hindered(before, pose, expected));
        let settling = blocked
            & level
            & (pose.at.distance_squared(before.at)
                < SETTLED * SETTLED * expected.driven.length_squared());
        *facts = facts.without(Facts::OBSERVED)
            | Facts::MOVED.when(shifted & !settling)
            | Facts::BLOCKED.when(blocked);
        if let Some(mut tail) = tail.filter(|_| shifted) {
            tail.trail((*before).into(), (*pose).into(), 2.0 * body.physique.radius);
        }
    });
}

fn is_hindered(before: &Pose, after: &Pose, &Unhindered { driven: way, .. }: &Unhindered) -> bool {
    // A way so short that rounding could swallow it, as a ball's is when it turns round, shows nothing.
    let rounding = f32::EPSILON * (1.0 + before.at.abs().max_element());
    (way.length_squared() > rounding * rounding)
        & ((after.at - before.at).dot(way) < HINDERED * way.length_squared())
}
