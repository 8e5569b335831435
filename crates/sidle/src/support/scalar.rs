//! Quick arithmetic that gives the same bits everywhere.

use glam::{IVec2, Vec2};

/// Unlike `f32::max`, one instruction, and the same for ±0 on every platform.
#[inline]
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// See [`larger`].
#[inline]
pub(crate) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// As far as [`rounded`] goes.
pub(crate) const FARTHEST: Vec2 = Vec2::splat(4e6);

/// The nearest whole numbers, as integers and as floats.
/// Several times quicker than a cast, which has to saturate.
#[inline]
pub(crate) fn rounded(vector: Vec2) -> (IVec2, Vec2) {
    // Between 2²³ and 2²⁴ the floats are the whole numbers, and their bits count up by one.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = vector + SHIFT;
    let whole = |axis: f32| (axis.to_bits() & 0x7F_FFFF) as i32 - (1 << 22);
    (IVec2::new(whole(shifted.x), whole(shifted.y)), shifted - SHIFT)
}
