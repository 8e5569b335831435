//! One field of one actor over time, as its changes.

use std::hash::Hasher;
use std::ops::{Range, RangeInclusive};

use smallvec::SmallVec;
use twox_hash::XxHash3_64;

use super::checksums::Checksums;

/// The value of an actor that isn't there.
pub(super) const ABSENT: &[u8] = b"null";

#[derive(Default)]
pub(super) struct Series {
    /// Each tick that brings a new value, and where that value's JSON ends in `text`.
    changes: SmallVec<[(u32, usize); 1]>,
    /// Most fields never change, and then neither needs the heap.
    text: SmallVec<[u8; 16]>,
    /// What a golden has in place of the later changes.
    pub rest: Option<Box<Remainder>>,
}

pub(super) enum Remainder {
    Digested(Digested),
    Checksums(Checksums),
}

/// Changes that are left to the golden's [digest](super::digest).
pub(super) struct Digested {
    pub from: u32,
    /// Of those changes, so that a difference can't hide in the digest's few bits.
    pub sum: u32,
    pub samples: Samples,
}

/// The values on a few of the ticks that aren't spelt out.
#[derive(Default)]
pub(super) struct Samples(pub Vec<(u32, Vec<u8>)>);

impl Samples {
    /// The first on these ticks that a run doesn't match.
    pub fn first_wrong(&self, run: &Series, from: u32, last: u32) -> Option<(u32, &[u8])> {
        let samples = self.0.iter().map(|(tick, value)| (*tick, &value[..]));
        samples
            .filter(|(tick, _)| (from..=last).contains(tick))
            .find(|&(tick, value)| run.value_at(tick) != value)
    }

    /// What they can say of a tick on which a run is known to differ.
    pub fn expected(&self, run: &Series, tick: u32, last: u32) -> String {
        match self.first_wrong(run, tick, last) {
            Some((at, value)) if at == tick => describe(value),
            Some((at, value)) => format!(
                "another value, and by tick {at} {} where the run has {}",
                describe(value),
                describe(run.value_at(at)),
            ),
            None => "another value, which the golden has no room for".into(),
        }
    }
}

pub(super) fn describe(value: &[u8]) -> String {
    if value == ABSENT { "no such actor".into() } else { String::from_utf8_lossy(value).into() }
}

impl Series {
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

    /// The indexes of the changes on these ticks.
    pub fn during(&self, ticks: RangeInclusive<u32>) -> Range<usize> {
        self.changes.partition_point(|(tick, _)| tick < ticks.start())
            ..self.changes.partition_point(|(tick, _)| tick <= ticks.end())
    }

    pub fn value_at(&self, tick: u32) -> &[u8] {
        self.during(0..=tick).next_back().map_or(ABSENT, |index| self.value(index))
    }

    pub fn digested(&self) -> Option<&Digested> {
        match self.rest.as_deref()? {
            Remainder::Digested(digested) => Some(digested),
            Remainder::Checksums(_) => None,
        }
    }

    /// Takes the value on a tick after the last.
    pub fn note(&mut self, tick: u32, value: &[u8]) {
        if self.len().checked_sub(1).is_none_or(|last| self.value(last) != value) {
            self.text.extend_from_slice(value);
            self.changes.push((tick, self.text.len()));
        }
    }

    /// One number for the changes on these ticks.
    pub fn sum(&self, ticks: RangeInclusive<u32>) -> u64 {
        let mut sum = XxHash3_64::new();
        for index in self.during(ticks) {
            sum.write(&self.tick(index).to_le_bytes());
            sum.write(self.value(index));
        }
        sum.finish()
    }

    /// The first tick, up to `last`, on which a run's series isn't as this one says, and what this
    /// one says. It can't tell about digested ticks.
    pub fn first_difference(&self, actual: &Self, last: u32) -> Option<(u32, String)> {
        let agree = |&index: &usize| {
            (self.tick(index), self.value(index)) == (actual.tick(index), actual.value(index))
        };
        let shared = (0..self.len().min(actual.len())).take_while(agree).count();
        let next = [self, actual].map(|series| series.changes.get(shared).map(|(tick, _)| *tick));
        let next = next.into_iter().flatten().min().filter(|&tick| tick <= last);
        let spelt_out = |tick| (tick, describe(self.value_at(tick)));
        let before = |from| next.filter(|&tick| tick < from).map(spelt_out);
        match self.rest.as_deref() {
            None => next.map(spelt_out),
            Some(Remainder::Digested(digested)) => before(digested.from),
            Some(Remainder::Checksums(checksums)) => {
                before(checksums.from).or_else(|| checksums.first_difference(actual, last))
            }
        }
    }
}
