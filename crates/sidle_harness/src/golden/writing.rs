//! A history as text that is short and diffs well.
//!
//! It is words between white space: an actor's name in quotes, a field's name, and then that field's
//! [changes](super::encoding). A long field goes on in [checksums](super::checksums), or with `digested:90:…` leaves its
//! changes from tick 90 on to the [digest](super::digest). `128@[2,1]` is a sample of either. The digest comes
//! last, in lines that each start with their first tick.

use super::digest::{DigestLayout, DigestedActor};
use super::encoding::{Encoder, unspaced};
use super::history::History;
use super::limits::SizeLimits;
use super::series::Series;
use super::{DIGEST, HEADER, QUIET, checksums};
use crate::trace::FIELDS;

const WIDTH: usize = 100;
/// Changes that take no more bytes than this are all spelt out.
const SMALL: usize = 96 << 10;
/// Checksums may take this many bytes. Past that a digest is used, if it is far shorter.
const LARGE: usize = 512 << 10;

/// How the changes that aren't spelt out are stored.
#[derive(Clone, Copy, PartialEq)]
enum Compression {
    /// Always tells the first actor and field, at two bytes a tick for each field.
    Checksums,
    /// Hardly grows with the number of actors, and can't always tell them apart.
    Digest,
}

pub(super) fn text(history: &History) -> String {
    let size = |series| (series, Encoder::of(series).map(|word| word.len() + 1).sum());
    let all = history.actors.values().flatten().chain([&history.shared]);
    let sizes: Vec<(&Series, usize)> = all.map(size).collect();
    let total: usize = sizes.iter().map(|(_, bytes)| bytes).sum();
    if total <= SMALL {
        return within(SizeLimits::UNLIMITED, Compression::Checksums, history, &sizes);
    }
    let limits = SizeLimits::among(&sizes);
    let long = sizes.iter().filter(|(_, bytes)| *bytes > limits.whole);
    let checksums: usize =
        long.map(|(series, _)| 2 * (series.tick(series.len() - 1) - series.tick(0)) as usize).sum();
    let exact = checksums.min(total);
    let digested = (exact > LARGE).then(|| within(limits, Compression::Digest, history, &sizes));
    // Patrols that only repeat themselves take no more room as time goes on, and checksums do.
    let limits = if checksums < total { limits } else { SizeLimits::UNLIMITED };
    (digested.filter(|text| 2 * text.len() < exact))
        .unwrap_or_else(|| within(limits, Compression::Checksums, history, &sizes))
}

/// `sizes` has each field of each actor, and then `shared`.
fn within(
    limits: SizeLimits,
    compression: Compression,
    history: &History,
    sizes: &[(&Series, usize)],
) -> String {
    let mut text = format!("{HEADER}\nticks {}\noutcome", history.ticks);
    Encoder::of(&history.outcome).for_each(|word| text.extend([" ", &word]));
    let (of_actors, of_run) = sizes.as_chunks::<{ FIELDS.len() }>();
    for &shared in of_run {
        // A digest is about actors alone.
        let (words, _) = words(shared, limits, Compression::Checksums);
        wrap("shared", &words, &mut text);
    }
    let mut members = Vec::new();
    for (name, fields) in history.actors.keys().zip(of_actors) {
        text.extend(["\n", &unspaced(serde_json::Value::from(&**name).to_string().as_bytes())]);
        let mut member = DigestedActor { name, from: [None; _] };
        let mut changing = String::new();
        for (index, field) in FIELDS.into_iter().enumerate() {
            let (words, compressed_from) = words(fields[index], limits, compression);
            member.from[index] = compressed_from.filter(|_| compression == Compression::Digest);
            match &words[..] {
                [constant] => text.extend([" ", field, " ", constant]),
                _ => wrap(field, &words, &mut changing),
            }
        }
        text += &changing;
        members.push(member);
    }
    format!("{text}{}\nend\n", digest(&DigestLayout::new(members, history), history))
}

/// The words for a series of so many bytes, and the first tick that they don't spell out.
fn words(
    (series, bytes): (&Series, usize),
    limits: SizeLimits,
    compression: Compression,
) -> (Vec<String>, Option<u32>) {
    let mut encoder = Encoder::of(series);
    let room = if bytes <= limits.whole { usize::MAX } else { limits.opening };
    let mut words = opening(&mut encoder, room);
    let compressed_from = encoder.next_tick();
    if let Some(from) = compressed_from {
        words.extend(rest(series, from, limits, compression));
    }
    (words, compressed_from)
}

/// The words that start within so many bytes.
fn opening(encoder: &mut Encoder, room: usize) -> Vec<String> {
    let (mut words, mut bytes) = (Vec::new(), 0);
    while bytes <= room
        && let Some(word) = encoder.next()
    {
        bytes += word.len() + 1;
        words.push(word);
    }
    words
}

/// What stands for the changes from a tick on.
fn rest(
    series: &Series,
    from: u32,
    SizeLimits { every, .. }: SizeLimits,
    compression: Compression,
) -> impl Iterator<Item = String> {
    let last = series.last_tick().unwrap_or(from);
    let regular =
        (from.checked_next_multiple_of(every).unwrap_or(last)..last).step_by(every as usize);
    let samples =
        regular.chain([last]).map(|tick| format!("{tick}@{}", unspaced(series.value_at(tick))));
    let sums = match compression {
        Compression::Checksums => checksums::words(series, from).collect(),
        Compression::Digest => {
            vec![format!("digested:{from}:{:08x}", series.sum(from..=last) as u32)]
        }
    };
    sums.into_iter().chain(samples)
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
fn digest(layout: &DigestLayout, history: &History) -> String {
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
