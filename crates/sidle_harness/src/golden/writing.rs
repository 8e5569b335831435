//! A history as text that is short and diffs well.
//!
//! It is words between white space: an actor's name in quotes, a field's name, and then that field's
//! [changes](super::spelling). `digested:90:…` leaves those from tick 90 on to the [digest](super::digest),
//! and `128@[2,1]` is a sample of them. The digest comes last, in lines that each start with their first tick.

use super::digest::{Layout, Member};
use super::history::History;
use super::ration::Ration;
use super::series::Series;
use super::spelling::{Spelling, unspaced};
use super::{DIGEST, HEADERS, QUIET};
use crate::trace::FIELDS;

const WIDTH: usize = 100;
/// Changes that take no more bytes than this are all spelt out.
const SMALL: usize = 48 << 10;

pub(super) fn text(history: &History) -> String {
    let size = |series| (series, Spelling::of(series).map(|word| word.len() + 1).sum());
    let sizes: Vec<(&Series, usize)> = history.actors.values().flatten().map(size).collect();
    let total: usize = sizes.iter().map(|(_, bytes)| bytes).sum();
    let rationed = (total > SMALL).then(|| within(Ration::among(&sizes), history, &sizes));
    // Patrols that only repeat themselves take no more room as time goes on, and a digest does.
    (rationed.filter(|text| text.len() < total))
        .unwrap_or_else(|| within(Ration::AMPLE, history, &sizes))
}

fn within(ration: Ration, history: &History, sizes: &[(&Series, usize)]) -> String {
    let (mut text, mut members) = (format!("ticks {}\noutcome", history.ticks), Vec::new());
    Spelling::of(&history.outcome).for_each(|word| text.extend([" ", &word]));
    for (name, fields) in history.actors.keys().zip(sizes.chunks(FIELDS.len())) {
        text.extend(["\n", &unspaced(serde_json::Value::from(&**name).to_string().as_bytes())]);
        let (mut member, mut changing) = (Member { name, from: [None; _] }, String::new());
        for (index, &(series, bytes)) in fields.iter().enumerate() {
            let (field, mut spelling) = (FIELDS[index], Spelling::of(series));
            let room = if bytes <= ration.whole { usize::MAX } else { ration.opening };
            let mut words = opening(&mut spelling, room);
            member.from[index] = spelling.next_tick();
            words.extend(member.from[index].iter().flat_map(|&from| rest(series, from, ration)));
            match &words[..] {
                [constant] => text.extend([" ", field, " ", constant]),
                _ => wrap(field, &words, &mut changing),
            }
        }
        text += &changing;
        members.push(member);
    }
    let layout = Layout::new(members, history);
    let header = HEADERS[usize::from(!layout.members.is_empty())];
    format!("{header}\n{text}{}\nend\n", digest(&layout, history))
}

/// The words that start within so many bytes.
fn opening(spelling: &mut Spelling, room: usize) -> Vec<String> {
    let (mut words, mut bytes) = (Vec::new(), 0);
    while bytes <= room
        && let Some(word) = spelling.next()
    {
        bytes += word.len() + 1;
        words.push(word);
    }
    words
}

/// What stands for the changes from a tick on.
fn rest(series: &Series, from: u32, Ration { every, .. }: Ration) -> impl Iterator<Item = String> {
    let last = series.last_tick().unwrap_or(from);
    let regular =
        (from.checked_next_multiple_of(every).unwrap_or(last)..last).step_by(every as usize);
    let samples =
        regular.chain([last]).map(|tick| format!("{tick}@{}", unspaced(series.value_at(tick))));
    [format!("digested:{from}:{:08x}", series.sum(from..=last) as u32)].into_iter().chain(samples)
}

fn wrap(field: &str, words: &[String], text: &mut String) {
    let mut width = WIDTH;
    for word in words {
        if width + word.len() >= WIDTH {
            text.extend(["\n  ", field]);
            width = 2 + field.len();
        }
        text.extend([" ", word]);
        width += 1 + word.len();
    }
}

/// Lines break on the same ticks whatever is in them.
fn digest(layout: &Layout, history: &History) -> String {
    let a_line = (WIDTH / (layout.width() + 1)).max(1) as u32;
    let (mut text, mut latest) = (String::new(), None::<u32>);
    for (tick, word) in layout.digest(history, history.ticks) {
        match latest.replace(tick).filter(|latest| latest / a_line == tick / a_line) {
            Some(latest) => (latest + 1..tick).for_each(|_| text.extend([" ", QUIET])),
            None => text += &format!("\n{DIGEST}{tick}"),
        }
        text.extend([" ", &word]);
    }
    text
}
