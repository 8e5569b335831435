//! One short word a tick for all the changes that a golden has no room to spell out.
//!
//! A word is a row of sums of the changes' hashes: one for each field, one for each of a few
//! actors, one of a single bit for each of some more, and those of an [`ErrorLocator`] for all the actors.
//! So its length hardly grows with their number.
//!
//! Invariant: the layout follows from the rest of the golden, so the text needn't state it.

use std::collections::{BTreeMap, HashSet};

use twox_hash::XxHash3_64;

use super::history::History;
use super::locator::{ErrorLocator, SUMS};
use crate::trace::FIELDS;

pub(super) const DIGITS: &[u8; 64] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
/// The sums of a field, and of one actor, are modulo this, and take two digits.
const SMALL: u64 = 4093;
/// So many members have a bit. It flips for half of their changes, which shows up one of a group
/// that is too large for the locator.
const MOST_BITS: usize = 60;

/// By tick. One on which nothing digested changes has no word.
pub(super) type Digest = BTreeMap<u32, String>;

/// An actor with digested fields.
pub(super) struct DigestedActor<'a> {
    pub name: &'a str,
    /// The first tick that is digested, for each of [`FIELDS`].
    pub from: [Option<u32>; FIELDS.len()],
}

pub(super) struct DigestLayout<'a> {
    pub members: Vec<DigestedActor<'a>>,
    /// How many fields the golden holds of each actor, which the hashes' seeds depend on.
    field_count: usize,
    /// Those that any member has digested.
    fields: Vec<usize>,
    /// The members that have a sum to themselves.
    singled_out: Vec<usize>,
    /// The members that have a bit, spread evenly.
    with_bits: Vec<usize>,
    /// Unless all the members but the last are singled out.
    locator: Option<ErrorLocator>,
}

/// What the difference between two digests of one tick shows.
pub(super) struct Diagnosis {
    /// Those that differ for some member.
    pub fields: Vec<usize>,
    /// One that differs. It is the first, unless three or more do.
    pub member: Option<usize>,
    /// No other member differs.
    pub is_alone: bool,
}

impl<'a> DigestLayout<'a> {
    /// `history` has each member, and at least its first behaviour.
    pub fn new(mut members: Vec<DigestedActor<'a>>, history: &History) -> Self {
        const MOST_KINDS: usize = 3;
        members.retain(|member| member.from.iter().any(Option::is_some));
        let is_digested = |&field: &usize| members.iter().any(|it| it.from[field].is_some());
        let fields = (0..FIELDS.len()).filter(is_digested).collect();
        let locator = (members.len() > SUMS + 1).then(|| ErrorLocator::of(members.len()));
        // An edit to a behaviour may change all its actors on one tick, which is too much for the locator.
        let mut kinds = HashSet::new();
        let is_first_of_kind = |&member: &usize| {
            let behaviour = history.series(members[member].name, 0);
            kinds.insert((behaviour.len() > 0).then(|| behaviour.value(0)))
        };
        let singled_out = match locator {
            Some(_) => (0..members.len()).filter(is_first_of_kind).take(MOST_KINDS).collect(),
            None => (0..members.len().saturating_sub(1)).collect(),
        };
        let bits = locator.map_or(0, |_| members.len().min(MOST_BITS));
        let with_bits = (0..bits).map(|bit| bit * members.len() / bits).collect();
        let field_count = history.field_count();
        Self { members, field_count, fields, singled_out, with_bits, locator }
    }

    /// As a golden that has been read has it.
    pub fn of(golden: &'a History) -> Self {
        let members = golden.actors.iter().map(|(name, fields)| DigestedActor {
            name,
            from: fields.each_ref().map(|series| Some(series.digested()?.from)),
        });
        Self::new(members.collect(), golden)
    }

    /// The characters in a word.
    pub fn width(&self) -> usize {
        self.digits().sum()
    }

    /// Of a run, up to tick `last`.
    pub fn digest(&self, run: &History, last: u32) -> Digest {
        let (count, mut rows) = (self.digits().count(), BTreeMap::new());
        for (index, member) in self.members.iter().enumerate() {
            let own = self.singled_out.iter().position(|&it| it == index);
            let bit = self.with_bits.binary_search(&index).ok();
            for (column, &field) in self.fields.iter().enumerate() {
                let Some(from) = member.from[field] else { continue };
                let series = run.series(member.name, field);
                let seed = (index * self.field_count + field) as u64;
                for change in series.during(from..=last) {
                    let hash = XxHash3_64::oneshot_with_seed(seed, series.value(change));
                    let row = rows.entry(series.tick(change)).or_insert_with(|| vec![0; count]);
                    let (of_fields, of_members) = row.split_at_mut(self.fields.len());
                    let (singles, rest) = of_members.split_at_mut(self.singled_out.len());
                    let (bits, sums) = rest.split_at_mut(1);
                    // With other bits for fields than for members, a tick slips by only if both miss.
                    of_fields[column] = (of_fields[column] + (hash >> 32)) % SMALL;
                    let low = u64::from(hash as u32);
                    if let Some(own) = own {
                        singles[own] = (singles[own] + low) % SMALL;
                    }
                    if let Some(bit) = bit {
                        bits[0] ^= (hash & 1) << bit;
                    }
                    if let Some(locator) = self.locator {
                        locator.add(sums, index, low);
                    }
                }
            }
        }
        rows.into_iter().map(|(tick, row)| (tick, self.word(&row))).collect()
    }

    pub fn diagnose(&self, expected: Option<&String>, actual: Option<&String>) -> Diagnosis {
        let [expected, actual] = [expected, actual].map(|word| self.row(word));
        let differing = |start: usize, names: &[usize]| {
            let named = names.iter().zip(start..);
            Vec::from_iter(named.filter(|&(_, at)| expected[at] != actual[at]).map(|(&it, _)| it))
        };
        let single = differing(self.fields.len(), &self.singled_out).first().copied();
        let at = self.fields.len() + self.singled_out.len();
        let flipped = self.with_bits.get((expected[at] ^ actual[at]).trailing_zeros() as usize);
        let located = match self.locator.zip(expected.last_chunk().zip(actual.last_chunk())) {
            Some((locator, (&expected, &actual))) => locator.first_changed(expected, actual),
            None => self.members.len().checked_sub(1).map(|last| (last, single.is_none())),
        };
        Diagnosis {
            fields: differing(0, &self.fields),
            member: single.into_iter().chain(flipped.copied()).chain(located.map(|it| it.0)).min(),
            is_alone: located.is_some_and(|(_, is_alone)| is_alone),
        }
    }

    /// How many each sum of a row takes.
    fn digits(&self) -> impl Iterator<Item = usize> {
        let located = self.locator.iter().flat_map(|locator| [locator.digits; SUMS]);
        let small = std::iter::repeat_n(2, self.fields.len() + self.singled_out.len());
        small.chain([self.with_bits.len().div_ceil(6)]).chain(located)
    }

    fn word(&self, row: &[u64]) -> String {
        let digits = row.iter().zip(self.digits()).flat_map(|(sum, digits)| {
            (0..digits).rev().map(move |place| DIGITS[(sum >> (6 * place)) as usize % 64])
        });
        digits.map(char::from).collect()
    }

    fn row(&self, word: Option<&String>) -> Vec<u64> {
        let digits = word.into_iter().flat_map(|word| word.bytes());
        let mut values = digits.filter_map(|digit| DIGITS.iter().position(|&it| it == digit));
        let sum = |digits| values.by_ref().take(digits).fold(0, |sum, it| sum << 6 | it as u64);
        self.digits().map(sum).collect()
    }
}
