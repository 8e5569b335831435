//! A history as text that is short and diffs well.
//!
//! It is words between white space: an actor's name in quotes, a field's name, and then that
//! field's changes. `8=[2,1]` is a value from tick 8 on, `repeat:6:40` is 40 more changes that
//! go round the last 6, and `900~…` and `sum:…` are checksums in place of the values from tick 900 on.

use rustc_hash::FxHashMap;

use super::HEADER;
use super::history::History;
use super::series::{Series, mark};

const WIDTH: usize = 100;
/// A field that takes more bytes than this, as the place of a restless body does, goes on in checksums.
const SPELT_OUT: usize = 64 << 10;

pub(super) fn text(history: &History) -> String {
    let mut text = format!("{HEADER}\nticks {}\noutcome", history.ticks);
    for word in words(&history.outcome) {
        text.extend([" ", &word]);
    }
    for name in history.actors.keys() {
        text.extend(["\n", &unspaced(serde_json::Value::from(&**name).to_string().as_bytes())]);
        let (constant, changing): (Vec<_>, _) =
            history.fields_of(name).partition(|(_, series)| series.len() == 1);
        for (field, series) in constant {
            text.extend([" ", field, " ", &words(series).concat()]);
        }
        for (field, series) in changing {
            let mut width = WIDTH;
            for word in words(series) {
                if width + word.len() >= WIDTH {
                    text.extend(["\n  ", field]);
                    width = 2 + field.len();
                }
                text.extend([" ", &word]);
                width += 1 + word.len();
            }
        }
    }
    text + "\nend\n"
}

/// JSON has spaces only inside its strings.
fn unspaced(json: &[u8]) -> String {
    String::from_utf8_lossy(json).replace(' ', "\\u0020")
}

fn words(series: &Series) -> Vec<String> {
    let (mut words, mut bytes, mut index) = (Vec::new(), 0, 0);
    let mut repeats = Repeats { series, places: FxHashMap::default() };
    while index < series.len() && bytes < SPELT_OUT {
        let (word, count) = match repeats.longest_at(index) {
            Some((period, count)) => (format!("repeat:{period}:{count}"), count),
            None => (format!("{}={}", series.tick(index), unspaced(series.value(index))), 1),
        };
        (index..index + count).for_each(|passed| repeats.pass(passed));
        (index, bytes) = (index + count, bytes + word.len());
        words.push(word);
    }
    if index < series.len() {
        words.extend(checks(series, series.tick(index)));
    }
    words
}

fn checks(series: &Series, from: u32) -> impl Iterator<Item = String> {
    const A_LINE: u32 = 40;
    let last = series.last_tick().unwrap_or(from);
    let lines = (from..=last).step_by(A_LINE as usize).map(move |first| {
        let ticks = (first..=last).take(A_LINE as usize);
        let marks = ticks.flat_map(|tick| mark(series.value_at(tick))).map(char::from);
        format!("{first}~{}", String::from_iter(marks))
    });
    lines.chain([format!("sum:{:016x}", series.sum_from(from))])
}

/// Finds where a series does again what it has done before.
struct Repeats<'a> {
    series: &'a Series,
    /// Where each change has been so far.
    places: FxHashMap<(u32, &'a [u8]), Vec<usize>>,
}

impl<'a> Repeats<'a> {
    const SHORTEST: usize = 12;
    const TRIED: usize = 64;

    fn change(&self, index: usize) -> (u32, &'a [u8]) {
        (self.series.wait(index), self.series.value(index))
    }

    fn pass(&mut self, index: usize) {
        self.places.entry(self.change(index)).or_default().push(index);
    }

    /// How far back the best match starts, and how long it is.
    fn longest_at(&self, index: usize) -> Option<(usize, usize)> {
        let places = self.places.get(&self.change(index))?;
        let tried = places.iter().take(Self::TRIED).chain(places.iter().rev().take(Self::TRIED));
        let matches = tried.map(|&earlier| {
            let pairs = (earlier..).zip(index..self.series.len());
            (index - earlier, pairs.take_while(|&(a, b)| self.change(a) == self.change(b)).count())
        });
        matches.max_by_key(|&(_, count)| count).filter(|&(_, count)| count >= Self::SHORTEST)
    }
}
