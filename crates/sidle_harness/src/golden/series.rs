//! One field of one actor over time, as its changes.

use std::hash::Hasher;

use twox_hash::XxHash3_64;

/// The value of an actor that isn't there.
pub(super) const ABSENT: &[u8] = b"null";

#[derive(Default)]
pub(super) struct Series {
    /// Each tick that brings a new value, and where that value's JSON ends in `text`.
    changes: Vec<(u32, usize)>,
    text: Vec<u8>,
    /// What a golden has in place of the later changes.
    pub checks: Option<Box<Checks>>,
}

/// Enough to tell when a value first differs, but not what it was.
#[derive(Default)]
pub(super) struct Checks {
    pub from: u32,
    /// One for each tick. After those, nothing changes.
    pub marks: Vec<Mark>,
    /// Of the changes, for a difference that the marks miss.
    pub sum: u64,
}

pub(super) type Mark = [u8; 2];

pub(super) fn mark(value: &[u8]) -> Mark {
    const DIGITS: &[u8; 64] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
    let hash = XxHash3_64::oneshot(value);
    [hash, hash >> 6].map(|bits| DIGITS[bits as usize % 64])
}

pub(super) fn describe(value: &[u8]) -> String {
    if value == ABSENT { "no such actor".into() } else { String::from_utf8_lossy(value).into() }
}

impl Series {
    pub const EMPTY: Self = Self { changes: Vec::new(), text: Vec::new(), checks: None };

    pub fn len(&self) -> usize {
        self.changes.len()
    }

    pub fn tick(&self, index: usize) -> u32 {
        self.changes[index].0
    }

    pub fn last_tick(&self) -> Option<u32> {
        self.changes.last().map(|(tick, _)| *tick)
    }

    pub fn value(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.changes[before].1);
        &self.text[start..self.changes[index].1]
    }

    /// The ticks since the change before.
    pub fn wait(&self, index: usize) -> u32 {
        self.tick(index) - index.checked_sub(1).map_or(0, |before| self.tick(before))
    }

    pub fn value_at(&self, tick: u32) -> &[u8] {
        let count = self.changes.partition_point(|(at, _)| *at <= tick);
        count.checked_sub(1).map_or(ABSENT, |index| self.value(index))
    }

    /// Takes the value on a tick after the last.
    pub fn note(&mut self, tick: u32, value: &[u8]) {
        if self.len().checked_sub(1).is_none_or(|last| self.value(last) != value) {
            self.text.extend(value);
            self.changes.push((tick, self.text.len()));
        }
    }

    /// One number for the changes from a tick on.
    pub fn sum_from(&self, tick: u32) -> u64 {
        let mut sum = XxHash3_64::new();
        for index in (0..self.len()).filter(|&index| self.tick(index) >= tick) {
            sum.write(&self.tick(index).to_le_bytes());
            sum.write(self.value(index));
        }
        sum.finish()
    }

    /// The first tick, up to `last`, on which a run's series isn't as this one says, and what this one says.
    pub fn first_difference(&self, actual: &Self, last: u32) -> Option<(u32, String)> {
        let is_spelt_out = |tick| self.checks.as_ref().is_none_or(|checks| tick < checks.from);
        let agree = |&index: &usize| {
            (self.tick(index), self.value(index)) == (actual.tick(index), actual.value(index))
        };
        let shared = (0..self.len().min(actual.len())).take_while(agree).count();
        let next = [self, actual].map(|series| series.changes.get(shared).map(|(tick, _)| *tick));
        match next.into_iter().flatten().min().filter(|&tick| tick <= last && is_spelt_out(tick)) {
            Some(tick) => Some((tick, describe(self.value_at(tick)))),
            None => self.checks.as_ref()?.first_difference(actual, last),
        }
    }
}

impl Checks {
    fn first_difference(&self, actual: &Series, last: u32) -> Option<(u32, String)> {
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
            None => (is_whole && !cut() && actual.sum_from(*from) != *sum)
                .then(|| (last, format!("on this tick or an earlier one, {unknown}"))),
        }
    }
}
