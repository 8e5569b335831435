//! A long field cut short with a checksum for each tick, which still tells exactly when it first differs.

use twox_hash::XxHash3_64;

use super::digest::DIGITS;
use super::series::{Samples, Series};

#[derive(Default)]
pub(super) struct Checks {
    pub from: u32,
    /// One for each tick. After those, nothing changes.
    pub marks: Vec<[u8; 2]>,
    /// Of the changes, for a difference that the marks miss.
    pub sum: u64,
    pub samples: Samples,
}

fn mark(value: &[u8]) -> [u8; 2] {
    let hash = XxHash3_64::oneshot(value);
    [hash, hash >> 6].map(|bits| DIGITS[bits as usize % 64])
}

/// The words for a series from a tick on.
pub(super) fn words(series: &Series, from: u32) -> impl Iterator<Item = String> {
    const A_LINE: usize = 40;
    let last = series.last_tick().unwrap_or(from);
    let lines = (from..=last).step_by(A_LINE).map(move |first| {
        let marks = (first..=last).take(A_LINE).flat_map(|tick| mark(series.value_at(tick)));
        format!("{first}~{}", String::from_iter(marks.map(char::from)))
    });
    lines.chain([format!("sum:{:016x}", series.sum(from..=last))])
}

impl Checks {
    pub fn first_difference(&self, actual: &Series, last: u32) -> Option<(u32, String)> {
        let Self { from, marks, sum, samples } = self;
        let expected = marks.iter().chain(std::iter::repeat(marks.last()?));
        let wrong =
            (*from..=last).zip(expected).find(|(tick, it)| mark(actual.value_at(*tick)) != **it);
        let is_whole = u64::from(*from) + marks.len() as u64 <= u64::from(last) + 1;
        let cut = || actual.last_tick().is_some_and(|tick| tick > last);
        match wrong {
            Some((tick, _)) => Some((tick, samples.expected(actual, tick, last))),
            None => (is_whole && !cut() && actual.sum(*from..=last) != *sum)
                .then(|| (last, "another value (on this tick or an earlier one)".into())),
        }
    }
}
