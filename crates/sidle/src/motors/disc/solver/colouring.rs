//! Graph colouring: sorts a group's pairs into colours, in each of which no disc comes twice.
//!
//! Invariant: each disc has its pairs in the order given, so solving a colour's pairs all at once
//! gives the same bits as solving the list one by one.

use std::ops::Range;

use super::islands::IslandGroup;
use crate::support::counting_sort::KeyRanges;

/// Where a disc is among those of its group, and the first colour in which it is free.
#[derive(Clone, Copy, Default)]
struct DiscSlot {
    place: u32,
    free: u32,
}

#[derive(Default)]
pub(super) struct Colouring {
    /// By slot, which is colour by colour: the places of a pair's discs in their group.
    pub pairs: Vec<[u32; 2]>,
    /// By pair of the group: its slot.
    pub slots: Vec<u32>,
    /// By disc.
    discs_by_index: Vec<DiscSlot>,
    /// By pair of the group: its colour, and its places.
    assigned: Vec<(u32, [u32; 2])>,
    spans: KeyRanges,
    count: usize,
}

impl Colouring {
    pub fn assign(&mut self, group: IslandGroup, discs: usize) {
        self.discs_by_index.resize(discs, DiscSlot::default());
        let discs_by_index = &mut self.discs_by_index[..];
        for (place, &disc) in (0..).zip(group.discs) {
            discs_by_index[disc as usize] = DiscSlot { place, free: 0 };
        }
        let mut count = 0;
        self.assigned.resize(group.pairs.len(), <_>::default());
        for (assigned, &[a, b]) in self.assigned.iter_mut().zip(group.pairs) {
            let (one, other) = (discs_by_index[a as usize], discs_by_index[b as usize]);
            let colour = one.free.max(other.free);
            (discs_by_index[a as usize].free, discs_by_index[b as usize].free) =
                (colour + 1, colour + 1);
            (*assigned, count) = ((colour, [one.place, other.place]), count.max(colour + 1));
        }
        self.count = count as usize;

        self.pairs.resize(group.pairs.len(), [0; 2]);
        self.slots.resize(group.pairs.len(), 0);
        let (pairs, mut slots) = (&mut self.pairs[..], self.slots.iter_mut());
        self.spans.sort(self.count, self.assigned.iter().copied(), |slot, pair| {
            pairs[slot] = pair;
            slots.next().into_iter().for_each(|own| *own = slot as u32);
        });
    }

    /// The slots of each colour in turn.
    #[inline(always)]
    pub fn each(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).map(|colour| self.spans.of(colour..colour + 1))
    }
}
