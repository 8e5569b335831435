//! Bounds the pairs that the broad phase lists.
//!
//! In a heap every disc overlaps every other, and a few pairs each part it about as well as all.

use std::ops::Range;

/// A disc that overlaps more than this many is in a heap, and the full search is given up.
pub(super) const MOST_OVERLAPS: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct PairBudget {
    /// The search is given up past this many pairs.
    pub total: usize,
    /// How many candidates a disc tries from one row of buckets, and from one that holds a heap.
    per_row: usize,
    per_heap: usize,
}

impl PairBudget {
    /// Every pair, up to 32 a disc and some to spare. A packed crowd makes three or four.
    pub fn full(discs: usize) -> Self {
        Self { total: 32 * discs + (1 << 15), per_row: usize::MAX, per_heap: usize::MAX }
    }

    /// A few pairs for each disc, and fewer in a heap the more discs there are.
    pub fn sampled(discs: usize) -> Self {
        const PER_ROW: usize = 12;
        let per_heap = (sidle_format::limits::HEAP / discs).clamp(1, PER_ROW);
        Self { total: usize::MAX, per_row: PER_ROW, per_heap }
    }

    pub fn is_sampled(self) -> bool {
        self.per_row < usize::MAX
    }

    /// The part of a row that is tried.
    #[inline(always)]
    pub fn cut(self, row: Range<usize>) -> Range<usize> {
        /// More discs than this in a row can't all be apart.
        const PACKED: usize = 128;
        let most = if row.len() > PACKED { self.per_heap } else { self.per_row };
        row.start..row.start + row.len().min(most)
    }
}
