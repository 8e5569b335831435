//! Shares a pass over many items among threads.
//!
//! Invariant: what the shares find is joined in their order, so it is what one thread would find.

use std::ops::Range;

use smallvec::SmallVec;

use crate::support::threads;

/// The fewest discs or pairs that are worth a share of their own. Tests share even a few.
const LEAST: usize = if cfg!(test) { 4 } else { 1 << 14 };

/// What a pass adds to.
pub(super) trait Agenda: Default + Send {
    /// Moves `later` to the end of these.
    fn append(&mut self, later: &mut Self);
}

/// On cache lines of its own, since each is written by another thread.
#[derive(Default)]
#[repr(align(128))]
struct Spare<F>(F);

/// Keeps the buffers of every share but the first.
#[derive(Default)]
pub(super) struct Team<F>(Vec<Spare<F>>);

impl<F: Agenda> Team<F> {
    /// Does each job, and adds what it finds to `agendas`.
    #[inline]
    pub fn run<J: Send>(
        &mut self,
        agendas: &mut F,
        jobs: impl ExactSizeIterator<Item = J>,
        work: impl Fn(J, &mut F) + Sync,
    ) {
        if jobs.len() <= 1 {
            return jobs.for_each(|job| work(job, agendas));
        }
        self.0.resize_with(self.0.len().max(jobs.len() - 1), Spare::default);
        let outputs = [&mut *agendas].into_iter().chain(self.0.iter_mut().map(|s| &mut s.0));
        let mut shares: SmallVec<[_; 8]> = jobs.map(Some).zip(outputs).collect();
        threads::for_each(&mut shares, |(job, output)| {
            job.take().into_iter().for_each(|job| work(job, output));
        });
        drop(shares);
        self.0.iter_mut().for_each(|Spare(later)| agendas.append(later));
    }
}

/// How many of so many items go in each share. Never 0.
#[inline]
pub(super) fn share_size(items: usize) -> usize {
    match threads::shares(items, LEAST) {
        1 => items.max(1),
        shares => items.div_ceil(shares),
    }
}

/// Cuts the indexes of so many items into shares.
#[inline]
pub(super) fn ranges(items: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let size = share_size(items);
    (0..items).step_by(size).map(move |start| start..items.min(start + size))
}
