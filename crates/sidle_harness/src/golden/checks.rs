//! How version 1 cuts a long field short: with a checksum for each tick. These are read, and never written.

use twox_hash::XxHash3_64;

use super::digest::DIGITS;
use super::series::Series;

/// Enough to tell when a value first differs, but not what it was.
#[derive(Default)]
pub(super) struct Checks {
    pub from: u32,
    /// One for each tick. After those, nothing changes.
    pub marks: Vec<[u8; 2]>,
    /// Of the changes, for a difference that the marks miss.
    pub sum: u64,
}

fn mark(value: &[u8]) -> [u8; 2] {
    let hash = XxHash3_64::oneshot(value);
    [hash, hash >> 6].map(|bits| DIGITS[bits as usize % 64])
}

impl Checks {
    pub fn first_difference(&self, actual: &Series, last: u32) -> Option<(u32, String)> {
        let Self { from, marks, sum } = self;
        let expected = marks.iter().chain(std::iter::repeat(marks.last()?));
        let wrong =
            (*from..=last).zip(expected).find(|(tick, it)| mark(actual.value_at(*tick)) != **it);
        let unknown = format!(
            "another value (from tick {from} on, the golden has only checksums of this field)"
        );
        let is_whole = u64::from(*from) + marks.len() as u64 <= u64::from(last) + 1;
        let cut = || actual.last_tick().is_some_and(|tick| tick > last);
        match wrong {
            Some((tick, _)) => Some((tick, unknown)),
            None => (is_whole && !cut() && actual.sum(*from..=last) != *sum)
                .then(|| (last, format!("on this tick or an earlier one, {unknown}"))),
        }
    }
}
