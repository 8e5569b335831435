//! Runs a long pass in the widest vector instructions that the processor has.
//!
//! Invariant: such a pass does only what gives the same bits in any of them.

use fearless_simd::{Level, dispatch};

/// A pass over so many rows. It gains only as far as it is inlined, with all that it calls.
#[inline(always)]
pub(crate) fn widest<R>(rows: usize, pass: impl FnOnce() -> R) -> R {
    /// Fewer are quicker done than dispatched.
    const WORTHWHILE: usize = 64;
    if rows < WORTHWHILE { pass() } else { dispatch!(Level::new(), _ => pass()) }
}
