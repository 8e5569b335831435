//! Compares each body's pose with the one before Move, and with where its intent would have taken it.

use bevy_ecs::prelude::*;

use crate::model::{Body, BoxShape, Facts, Pose, PreviousPose, Stride, Tail, Unhindered};
use crate::support::simd::widest;

/// A body that makes less than this share of its way is blocked.
const HINDERED: f32 = 0.1;
/// One that makes less than this is only settling against what blocks it, and hasn't moved.
const SETTLED: f32 = 0.001;

pub(super) type IsDisc = (Without<Stride>, Without<BoxShape>);
pub(super) type Mover = (
    &'static Pose,
    &'static PreviousPose,
    &'static Unhindered,
    &'static Body,
    &'static mut Facts,
    Option<&'static mut Tail>,
);

pub(super) fn compare(mut movers: Query<Mover, IsDisc>) {
    let Ok(tables) = movers.contiguous_iter_mut() else { return };
    for (poses, previous, ways, bodies, mut facts, tails) in tables {
        let rows = facts.iter_mut().zip(poses).zip(previous).zip(ways);
        widest(
            poses.len(),
            #[inline(always)]
            || {
                for (((facts, pose), PreviousPose(before)), way) in rows {
                    *facts = facts.without(Facts::OBSERVED) | observed(before, pose, way);
                }
            },
        );
        let Some(mut tails) = tails else { continue };
        for (row, tail) in tails.iter_mut().enumerate() {
            let (before, pose) = (previous[row].0, poses[row]);
            if has_shifted(&before, &pose) {
                tail.trail(before.into(), pose.into(), 2.0 * bodies[row].physique.radius);
            }
        }
    }
}

/// It has no branch, so a table's go by in vector instructions.
#[inline(always)]
fn observed(before: &Pose, after: &Pose, way: &Unhindered) -> Facts {
    let blocked = is_hindered(before, after, way);
    let settling = blocked
        & (after.height == before.height)
        & (after.at.distance_squared(before.at) < SETTLED * SETTLED * way.driven.length_squared());
    Facts::MOVED.when(has_shifted(before, after) & !settling) | Facts::BLOCKED.when(blocked)
}

#[inline(always)]
fn has_shifted(before: &Pose, after: &Pose) -> bool {
    // One comparison vectorises far better than three.
    (after.at - before.at).abs().element_sum() + (after.height - before.height).abs() != 0.0
}

#[inline(always)]
pub(super) fn is_hindered(
    before: &Pose,
    after: &Pose,
    &Unhindered { driven: way, .. }: &Unhindered,
) -> bool {
    // A way so short that rounding could swallow it, as a ball's is when it turns round, shows nothing.
    let rounding = f32::EPSILON * (1.0 + before.at.abs().max_element());
    (way.length_squared() > rounding * rounding)
        & ((after.at - before.at).dot(way) < HINDERED * way.length_squared())
}
