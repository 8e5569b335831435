//! Decides how many bytes of a golden each field may take.
//!
//! Invariant: each limit is a power of two, so that a small change to a run seldom moves any, and
//! the diff shows that change alone.

use super::series::Series;

/// For the fields that are spelt out whole, which are the shortest.
const WHOLE: usize = 16 << 10;
/// For the first values of the others, where most edits show.
const OPENINGS: usize = 32 << 10;
/// For their samples.
const SAMPLES: usize = 8 << 10;
/// Cutting a field this short would save nothing.
const SHORT: usize = 128;
/// Samples are this many ticks apart, or more.
const CLOSEST: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct SizeLimits {
    /// A field of up to so many bytes is spelt out whole.
    pub whole: usize,
    /// A longer one is spelt out for so many, or for its first value.
    pub opening: usize,
    /// And then sampled on the multiples of this tick, and on its last change.
    pub every: u32,
}

impl SizeLimits {
    pub const UNLIMITED: Self = Self { whole: usize::MAX, opening: 0, every: 1 };

    /// For these series, each with the bytes that it takes to spell out.
    pub fn among(all: &[(&Series, usize)]) -> Self {
        let sizes = || all.iter().map(|&(_, bytes)| bytes).filter(|&bytes| bytes > SHORT);
        let fits = |&most: &usize| sizes().filter(|&bytes| bytes <= most).sum::<usize>() <= WHOLE;
        let whole = (SHORT.ilog2()..=WHOLE.ilog2()).map(|power| 1 << power).rfind(fits);
        let whole = whole.unwrap_or(SHORT);
        let cut = || all.iter().filter(|&&(_, bytes)| bytes > whole);
        let opening = (OPENINGS / cut().count().max(1)).checked_ilog2().map_or(0, |it| 1 << it);
        let on_every_tick = cut().map(|(series, _)| {
            let (last, value) = (series.tick(series.len() - 1), series.value(series.len() / 2));
            u64::from(last - series.tick(0)) * (value.len() as u64 + 6)
        });
        let every = (on_every_tick.sum::<u64>() / SAMPLES as u64).next_power_of_two();
        let every = u32::try_from(every).unwrap_or(u32::MAX).max(CLOSEST);
        Self { whole, opening: opening.min(whole), every }
    }
}
