//! A list of pairs that can be added to without a branch on each.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

/// How many discs are tried at once. A row of cells in a packed crowd has about six.
pub(super) const LANES: usize = 8;

/// [`LANES`] discs, and which of them passed the test.
pub(super) struct Hits<S: Simd> {
    pub discs: u32x8<S>,
    pub chosen: mask32x8<S>,
}

/// Pairs of discs, each with the earlier one first.
#[derive(Default)]
pub(super) struct Pairs {
    /// Only the first `len` count. The rest is room to write ahead.
    room: Vec<[u32; 2]>,
    len: usize,
}

impl Pairs {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn all(&self) -> &[[u32; 2]] {
        &self.room[..self.len]
    }

    pub fn push(&mut self, one: u32, other: u32) {
        self.ahead(1)[0] = [one.min(other), one.max(other)];
        self.len += 1;
    }

    /// Pairs `one` with each disc that was hit.
    #[inline(always)]
    pub fn push_some<S: Simd, const N: usize>(&mut self, one: u32, hits: [Hits<S>; N]) {
        let (room, mut added) = (self.ahead(N * LANES), 0);
        for Hits { discs, chosen } in hits {
            let bits = chosen.to_bitmask() as u8;
            if S::u32s::LEN < LANES {
                // On narrow vectors `compress` goes byte by byte.
                for lane in 0..if bits < 1 << (LANES / 2) { LANES / 2 } else { LANES } {
                    room[added] = [one.min(discs[lane]), one.max(discs[lane])];
                    added += usize::from(bits >> lane & 1);
                }
                continue;
            }
            let others = discs.compress(chosen);
            let (low, high) = others.min(one).interleave(others.max(one));
            let (front, back) = room[added..added + LANES].as_flattened_mut().split_at_mut(LANES);
            low.store_slice(front);
            high.store_slice(back);
            added += bits.count_ones() as usize;
        }
        self.len += added;
    }

    /// Room for the next so many.
    #[inline(always)]
    fn ahead(&mut self, count: usize) -> &mut [[u32; 2]] {
        let wanted = self.len..self.len + count;
        if self.room.len() < wanted.end {
            self.grow(wanted.end);
        }
        &mut self.room[wanted]
    }

    /// A little at a time, since capacity that is never written takes no memory.
    #[cold]
    fn grow(&mut self, least: usize) {
        self.room.resize(least + least / 8, [0; 2]);
    }
}

/// A number whose high bits look random, and depend on nothing but the two given.
#[inline]
pub(super) fn scramble([a, b]: [u32; 2]) -> u32 {
    let mixed = (u64::from(a) | u64::from(b) << 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 32) as u32).wrapping_mul(0x85EB_CA6B)
}
