//! Arithmetic that gives the same bits everywhere, on one number or on four at once.

use glam::{IVec2, Mat4, Vec2, Vec4};

/// Unlike `f32::max`, one instruction, and the same for ±0 on every platform.
#[inline]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// See [`larger`].
#[inline]
pub(super) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// [`larger`], lane by lane.
#[inline]
pub(super) fn each_larger(a: Vec4, b: Vec4) -> Vec4 {
    Vec4::select(a.cmpgt(b), a, b)
}

/// [`smaller`], lane by lane.
#[inline]
pub(super) fn each_smaller(a: Vec4, b: Vec4) -> Vec4 {
    Vec4::select(a.cmplt(b), a, b)
}

/// The nearest whole numbers, as integers and as floats, for a vector within four million of zero.
/// Several times quicker than a cast, which has to saturate.
#[inline]
pub(super) fn rounded(vector: Vec2) -> (IVec2, Vec2) {
    // Between 2²³ and 2²⁴ the floats are the whole numbers, and their bits count up by one.
    const SHIFT: f32 = (3 << 22) as f32;
    let shifted = vector + SHIFT;
    let whole = |axis: f32| (axis.to_bits() & 0x7F_FFFF) as i32 - (1 << 22);
    (IVec2::new(whole(shifted.x), whole(shifted.y)), shifted - SHIFT)
}

/// Turns four records into four fields, or back.
#[inline]
pub(super) fn transposed([x, y, z, w]: [Vec4; 4]) -> [Vec4; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(x, y, z, w).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}
