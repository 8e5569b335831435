//! Deals a batch's pairs into rounds, in each of which no disc comes twice.
//!
//! Invariant: each disc has its pairs in the order given, so solving a round's pairs all at once
//! gives the same bits as solving the list one by one.

use std::ops::Range;

use super::islands::Batch;
use crate::support::counting_sort::Spans;

/// Where a disc is among those of its batch, and the first round in which it is free.
#[derive(Clone, Copy, Default)]
struct Entrant {
    place: u32,
    free: u32,
}

#[derive(Default)]
pub(super) struct Rounds {
    /// By seat, which is round by round: the places of a pair's discs in their batch.
    pub pairs: Vec<[u32; 2]>,
    /// By pair of the batch: its seat.
    pub seats: Vec<u32>,
    /// By disc.
    entrants: Vec<Entrant>,
    /// By pair of the batch: its round, and its places.
    dealt: Vec<(u32, [u32; 2])>,
    spans: Spans,
    count: usize,
}

impl Rounds {
    pub fn deal(&mut self, batch: Batch, discs: usize) {
        self.entrants.resize(discs, Entrant::default());
        let entrants = &mut self.entrants[..];
        for (place, &disc) in (0..).zip(batch.discs) {
            entrants[disc as usize] = Entrant { place, free: 0 };
        }
        let mut count = 0;
        self.dealt.resize(batch.pairs.len(), <_>::default());
        for (dealt, &[a, b]) in self.dealt.iter_mut().zip(batch.pairs) {
            let (one, other) = (entrants[a as usize], entrants[b as usize]);
            let round = one.free.max(other.free);
            (entrants[a as usize].free, entrants[b as usize].free) = (round + 1, round + 1);
            (*dealt, count) = ((round, [one.place, other.place]), count.max(round + 1));
        }
        self.count = count as usize;

        self.pairs.resize(batch.pairs.len(), [0; 2]);
        self.seats.resize(batch.pairs.len(), 0);
        let (pairs, mut seats) = (&mut self.pairs[..], self.seats.iter_mut());
        self.spans.sort(self.count, self.dealt.iter().copied(), |seat, pair| {
            pairs[seat] = pair;
            seats.next().into_iter().for_each(|own| *own = seat as u32);
        });
    }

    /// The seats of each round in turn.
    #[inline(always)]
    pub fn each(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).map(|round| self.spans.of(round..round + 1))
    }
}
