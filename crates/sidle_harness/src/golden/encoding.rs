//! One series as words: `8=[2,1]` is a value from tick 8 on, and `repeat:6:40` is 40 more changes
//! that go round the last 6.

use rustc_hash::FxHashMap;

use super::series::Series;

const SHORTEST_REPEAT: usize = 12;
/// Of the earlier places of a change, so many of the first and of the last are tried.
const TRIED: usize = 64;

/// JSON has spaces only inside its strings.
pub(super) fn unspaced(json: &[u8]) -> String {
    String::from_utf8_lossy(json).replace(' ', "\\u0020")
}

/// Yields the words in turn.
pub(super) struct Encoder<'a> {
    series: &'a Series,
    /// How many changes the words so far have covered.
    encoded: usize,
    /// Where each change has been so far.
    places: FxHashMap<(u32, &'a [u8]), Vec<usize>>,
}

impl<'a> Encoder<'a> {
    pub fn of(series: &'a Series) -> Self {
        Self { series, encoded: 0, places: FxHashMap::default() }
    }

    /// The tick of the first change that is still to be encoded.
    pub fn next_tick(&self) -> Option<u32> {
        (self.encoded < self.series.len()).then(|| self.series.tick(self.encoded))
    }

    fn change(&self, index: usize) -> (u32, &'a [u8]) {
        (self.series.wait(index), self.series.value(index))
    }

    /// How far back the best match starts, and how long it is.
    fn longest_repeat(&self) -> Option<(usize, usize)> {
        let (index, places) = (self.encoded, self.places.get(&self.change(self.encoded))?);
        let tried = places.iter().take(TRIED).chain(places.iter().rev().take(TRIED));
        let matches = tried.map(|&earlier| {
            let pairs = (earlier..).zip(index..self.series.len());
            (index - earlier, pairs.take_while(|&(a, b)| self.change(a) == self.change(b)).count())
        });
        matches.max_by_key(|&(_, count)| count).filter(|&(_, count)| count >= SHORTEST_REPEAT)
    }
}

impl Iterator for Encoder<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let tick = self.next_tick()?;
        let (word, count) = match self.longest_repeat() {
            Some((period, count)) => (format!("repeat:{period}:{count}"), count),
            None => (format!("{tick}={}", unspaced(self.series.value(self.encoded))), 1),
        };
        for index in self.encoded..self.encoded + count {
            self.places.entry(self.change(index)).or_default().push(index);
        }
        self.encoded += count;
        Some(word)
    }
}
