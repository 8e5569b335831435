//! Arithmetic that gives the same bits everywhere, on one number or on several at once.
//!
//! The instructions for several are chosen when the program runs. A function that is generic over
//! [`Simd`] only gets them if it is inlined into its `dispatch!`, and so do its closures.

use fearless_simd::prelude::*;
use glam::Vec2;

pub(super) use crate::support::scalar::{FARTHEST, larger, rounded, smaller};
pub(super) use crate::support::simd::{WIDEST, each_larger, each_smaller};

/// One vector or the other, written so that a loop round it vectorises.
#[inline(always)]
pub(super) fn pick(first: bool, a: Vec2, b: Vec2) -> Vec2 {
    Vec2::new(if first { a.x } else { b.x }, if first { a.y } else { b.y })
}

/// A vector of the first of `numbers`.
#[inline(always)]
pub(super) fn read<S: Simd>(simd: S, numbers: &[f32]) -> S::f32s {
    S::f32s::from_slice(simd, &numbers[..S::f32s::LEN])
}

/// The reverse of [`read`].
#[inline(always)]
pub(super) fn write<S: Simd>(vector: S::f32s, numbers: &mut [f32]) {
    vector.store_slice(&mut numbers[..S::f32s::LEN]);
}

/// A vector for each field of the first of `records`.
#[inline(always)]
pub(super) fn read_fields<S: Simd>(simd: S, records: &[[f32; 4]]) -> [S::f32s; 4] {
    let (len, numbers) = (S::f32s::LEN, records[..S::f32s::LEN].as_flattened());
    let (low_xz, low_yw) = read(simd, numbers).deinterleave(read(simd, &numbers[len..]));
    let (high_xz, high_yw) =
        read(simd, &numbers[2 * len..]).deinterleave(read(simd, &numbers[3 * len..]));
    let ((x, z), (y, w)) = (low_xz.deinterleave(high_xz), low_yw.deinterleave(high_yw));
    [x, y, z, w]
}

/// The reverse of [`read_fields`].
#[inline(always)]
pub(super) fn write_fields<S: Simd>([x, y, z, w]: [S::f32s; 4], records: &mut [[f32; 4]]) {
    let (len, numbers) = (S::f32s::LEN, records[..S::f32s::LEN].as_flattened_mut());
    let ((low_xz, high_xz), (low_yw, high_yw)) = (x.interleave(z), y.interleave(w));
    let ((a, b), (c, d)) = (low_xz.interleave(low_yw), high_xz.interleave(high_yw));
    for (place, vector) in [(0, a), (len, b), (2 * len, c), (3 * len, d)] {
        write::<S>(vector, &mut numbers[place..]);
    }
}
