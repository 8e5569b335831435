//! Runs a long pass in the widest vector instructions that the processor has.
//!
//! Invariant: such a pass does only what gives the same bits in any of them.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

/// The most numbers that a vector holds on any processor.
pub(crate) const WIDEST: usize = 16;

/// A pass over so many rows. It gains only as far as it is inlined, with all that it calls.
#[inline(always)]
pub(crate) fn widest<R>(rows: usize, pass: impl FnOnce() -> R) -> R {
    /// Fewer are quicker done than dispatched.
    const WORTHWHILE: usize = 64;
    if rows < WORTHWHILE { pass() } else { dispatch!(Level::new(), _ => pass()) }
}

/// [`larger`](super::scalar::larger), lane by lane.
#[inline(always)]
pub(crate) fn each_larger<S: Simd, V: SimdBase<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    a.simd_gt(b).select(a, b)
}

/// [`smaller`](super::scalar::smaller), lane by lane.
#[inline(always)]
pub(crate) fn each_smaller<S: Simd, V: SimdBase<S>>(a: V, b: impl SimdInto<V, S>) -> V {
    let b = b.simd_into(a.token());
    a.simd_lt(b).select(a, b)
}
