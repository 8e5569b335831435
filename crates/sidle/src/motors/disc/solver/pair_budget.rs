//! How much of a heap is searched for pairs.
//!
//! Everyone in a heap overlaps everyone else, and a few pairs for each part it about as well as all.

use std::ops::Range;

use super::pairs::scramble;

/// A circle that overlaps more than this many is in a heap, and there is no use in counting on.
pub(super) const MOST_OVERLAPS: usize = 4096;
/// More circles than this in a row of cells can't all be apart.
const PACKED: usize = 128;
/// While there is a heap anywhere, each disc meets only this many from a row of cells.
const USUAL: usize = 12;
/// Among more discs, those in heaps meet fewer, to stay near this many pairs.
const HEAP_PAIRS: usize = 1 << 17;

#[derive(Clone, Copy)]
pub(super) enum PairBudget {
    Unlimited,
    Heap {
        /// How many are tried from a row that is packed.
        in_heap: usize,
        /// In a cell with more than [`MOST_OVERLAPS`], only one disc in so many searches at all.
        thinning: u32,
    },
}

impl PairBudget {
    /// For so many discs, some of which are in a heap.
    pub fn short(discs: usize) -> Self {
        let in_heap = (HEAP_PAIRS / discs).clamp(1, USUAL);
        Self::Heap { in_heap, thinning: (discs / HEAP_PAIRS).max(1) as u32 }
    }

    /// A row of up to this many is tried whole.
    #[inline]
    pub fn usual(self) -> usize {
        if matches!(self, Self::Unlimited) { usize::MAX } else { USUAL }
    }

    /// Whether a disc searches, given a way to count those in its cell.
    #[inline(always)]
    pub fn has_turn(self, disc: u32, company: impl FnOnce() -> usize) -> bool {
        let Self::Heap { thinning: thinning @ 2.., .. } = self else { return true };
        // The count changes as the heap parts, so every disc gets its turn.
        let company = company();
        company <= MOST_OVERLAPS
            || (scramble([disc, company as u32]) >> 16).is_multiple_of(thinning)
    }

    /// The part of a row that is tried.
    #[inline(always)]
    pub fn cut(self, row: Range<usize>) -> Range<usize> {
        let Self::Heap { in_heap, .. } = self else { return row };
        row.start..row.end.min(row.start + if row.len() > PACKED { in_heap } else { USUAL })
    }
}
