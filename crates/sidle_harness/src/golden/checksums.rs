//! Stores a long field as a checksum for each tick, which still tells when it first differs.

use twox_hash::XxHash3_64;

use super::digest::DIGITS;
use super::series::{Samples, Series};

#[derive(Default)]
pub(super) struct Checksums {
    pub from: u32,
    /// One for each tick. After those, nothing changes.
    pub short_sums: Vec<[u8; 2]>,
    /// Of the changes, for a difference that the short sums miss.
    pub sum: u64,
    pub samples: Samples,
}

fn short_sum(value: &[u8]) -> [u8; 2] {
    let hash = XxHash3_64::oneshot(value);
    [hash, hash >> 6].map(|bits| DIGITS[bits as usize % 64])
}

/// The words for a series from a tick on.
pub(super) fn words(series: &Series, from: u32) -> impl Iterator<Item = String> {
    const A_LINE: usize = 40;
    let last = series.last_tick().unwrap_or(from);
    let lines = (from..=last).step_by(A_LINE).map(move |first| {
        let short_sums =
            (first..=last).take(A_LINE).flat_map(|tick| short_sum(series.value_at(tick)));
        format!("{first}~{}", String::from_iter(short_sums.map(char::from)))
    });
    lines.chain([format!("sum:{:016x}", series.sum(from..=last))])
}

impl Checksums {
    pub fn first_difference(&self, actual: &Series, last: u32) -> Option<(u32, String)> {
        let Self { from, short_sums, sum, samples } = self;
        let expected = short_sums.iter().chain(std::iter::repeat(short_sums.last()?));
        let wrong = (*from..=last)
            .zip(expected)
            .find(|(tick, it)| short_sum(actual.value_at(*tick)) != **it);
        let is_whole = u64::from(*from) + short_sums.len() as u64 <= u64::from(last) + 1;
        let cut = || actual.last_tick().is_some_and(|tick| tick > last);
        match wrong {
            Some((tick, _)) => Some((tick, samples.expected(actual, tick, last))),
            None => (is_whole && !cut() && actual.sum(*from..=last) != *sum)
                .then(|| (last, "another value (on this tick or an earlier one)".into())),
        }
    }
}
