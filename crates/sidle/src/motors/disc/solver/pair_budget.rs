//! Bounds the pairs that the broad phase lists.
//!
//! In a heap every disc overlaps every other, and a few pairs each part it about as well as all.

use std::ops::Range;

use sidle_format::limits::HEAP;

/// A disc that overlaps more than this many is in a heap, and the full search is given up.
pub(super) const MOST_OVERLAPS: usize = 4096;
/// More discs than this in a row of buckets can't all be apart.
pub(super) const PACKED: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct PairBudget {
    /// The search is given up past this many pairs.
    pub total: usize,
    /// How many candidates a disc tries from one row of buckets, and from one that holds a heap.
    per_row: usize,
    per_heap: usize,
    /// How many of the discs in heaps push, if not all.
    pub in_heaps: Option<usize>,
}

impl PairBudget {
    /// Every pair, up to 32 a disc and some to spare. A packed crowd makes three or four.
    pub fn full(discs: usize) -> Self {
        Self {
            total: 32 * discs + (1 << 15),
            per_row: usize::MAX,
            per_heap: usize::MAX,
            in_heaps: None,
        }
    }

    /// A few pairs for each disc, and fewer in a heap the more discs there are.
    pub fn sampled(discs: usize) -> Self {
        const PER_ROW: usize = 12;
        let per_heap = (HEAP / discs).clamp(1, PER_ROW);
        // Fewer as the discs grow, so that a runaway `Spawn` soon gets to its error.
        let in_heaps = (discs > HEAP).then(|| (HEAP as u64 * HEAP as u64 / discs as u64) as usize);
        Self { total: usize::MAX, per_row: PER_ROW, per_heap, in_heaps }
    }

    pub fn is_sampled(self) -> bool {
        self.per_row < usize::MAX
    }

    /// The part of a row that is tried.
    #[inline(always)]
    pub fn cut(self, row: Range<usize>) -> Range<usize> {
        let most = if row.len() > PACKED { self.per_heap } else { self.per_row };
        row.start..row.start + row.len().min(most)
    }
}
