//! One tick as one line of JSON.
//!
//! Invariant: equal states give equal bytes, so that traces can be compared as text.

use std::io::{self, Write};

use rayon::prelude::*;
use sidle::format::{Catalog, Number};
use sidle::tooling::SimTools;
use sidle::{ActorView, Pose, Sim, Vec2};
use smallvec::SmallVec;

use crate::words;

/// All that is told of an actor but its name.
pub(crate) const FIELDS: [&str; 9] =
    ["behaviour", "state", "at", "height", "facing", "velocity", "blocked", "tail", "params"];

/// So many actors are one thread's job, and so many jobs are done between writes.
const JOB: usize = 2048;
const JOBS: usize = 16;

/// Writes the tick, the outcome, the hash, every actor, the shared params and the changed tiles, and ends the line.
/// It writes a short line in several pieces, so `out` should be buffered.
pub fn write_json_line(sim: &Sim, out: &mut impl Write) -> io::Result<()> {
    let (tick, outcome, hash) = (sim.run().tick(), words::outcome(sim.run().outcome()), sim.hash());
    write!(out, r#"{{"tick":{tick},"outcome":"{outcome}","hash":"{hash}","actors":["#)?;
    let (catalog, mut actors) = (sim.level().catalog(), sim.actors().peekable());
    let (mut batch, mut texts, mut is_first) = (Vec::new(), [const { Vec::new() }; JOBS], true);
    while actors.peek().is_some() {
        batch.clear();
        batch.extend(actors.by_ref().take(JOB * JOBS));
        let job = |(actors, text): (&[ActorView], &mut Vec<u8>)| {
            // On the stack, where it shares no cache line with another thread's.
            let mut own = std::mem::take(text);
            own.clear();
            actors.iter().for_each(|&actor| comma_and_actor(&mut own, actor, catalog));
            *text = own;
        };
        match batch.len() {
            ..=JOB => job((&batch, &mut texts[0])),
            _ => batch.par_chunks(JOB).zip(&mut texts).for_each(job),
        }
        for text in &texts[..batch.len().div_ceil(JOB)] {
            out.write_all(&text[usize::from(std::mem::take(&mut is_first))..])?;
        }
    }
    out.write_all(br#"],"shared":"#)?;
    out.write_all(&shared(sim))?;
    out.write_all(&tiles(sim))?;
    out.write_all(b"}\n")
}

/// The field `tiles`, unless play has changed none.
fn tiles(sim: &Sim) -> Vec<u8> {
    let mut text = Vec::new();
    for (cell, tile) in sim.changed_tiles() {
        let before = if text.is_empty() { r#","tiles":["# } else { "," };
        text.extend(format!(r#"{before}{{"at":[{},{}],"tile":"#, cell.x, cell.y).bytes());
        string(&mut text, tile.glyph.encode_utf8(&mut [0; 4]));
        text.push(b'}');
    }
    text.extend((!text.is_empty()).then_some(b']'));
    text
}

/// The value of the field `shared`.
pub(crate) fn shared(sim: &Sim) -> Vec<u8> {
    let mut text = Vec::new();
    params(&mut text, sim.shared());
    text
}

fn comma_and_actor(out: &mut Vec<u8>, actor: ActorView, catalog: &Catalog) {
    let name = actor.key();
    out.extend_from_slice(br#",{"name":"#);
    string(out, catalog.stem(name.stem));
    if name.ordinal != 1 {
        out.pop();
        out.push(b'#');
        integer(out, name.ordinal.into());
        out.push(b'"');
    }
    write_fields(
        out,
        actor,
        #[inline(always)]
        |out, field| {
            out.extend_from_slice(b",\"");
            out.extend_from_slice(FIELDS[field].as_bytes());
            out.extend_from_slice(b"\":");
        },
    );
    out.push(b'}');
}

/// The value of each of [`FIELDS`], with a call to `begin` before each.
#[inline]
pub(crate) fn write_fields(
    out: &mut Vec<u8>,
    actor: ActorView,
    mut begin: impl FnMut(&mut Vec<u8>, usize),
) {
    let Pose { at, height, facing } = actor.pose();
    begin(out, 0);
    string(out, &actor.behaviour().name);
    begin(out, 1);
    string(out, &actor.state().name);
    begin(out, 2);
    vector(out, at);
    begin(out, 3);
    float(out, height);
    begin(out, 4);
    vector(out, facing);
    begin(out, 5);
    vector(out, actor.velocity());
    begin(out, 6);
    match actor.facts().blocked() {
        true => out.extend_from_slice(b"true"),
        false => out.extend_from_slice(b"false"),
    }
    begin(out, 7);
    out.push(b'[');
    for (index, segment) in actor.tail().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        vector(out, segment.at);
    }
    out.push(b']');
    begin(out, 8);
    params(out, actor.params());
}

/// Sorted by name, so that the order in which files declare them doesn't show.
fn params<'a>(out: &mut Vec<u8>, params: impl Iterator<Item = (&'a str, Number)>) {
    let mut params = SmallVec::<[_; 8]>::from_iter(params);
    params.sort_unstable();
    out.push(b'{');
    for (index, &(name, value)) in params.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        string(out, name);
        out.push(b':');
        match value.is_whole() {
            true => integer(out, value.truncated()),
            false => write!(out, "{value}").unwrap_or_default(),
        }
    }
    out.push(b'}');
}

/// The fewest digits that read back as the same `f32`, with no exponent and no `-0`.
#[inline]
fn float(out: &mut Vec<u8>, value: f32) {
    let whole = value as i16;
    if f32::from(whole) == value {
        integer(out, whole.into());
    } else if value.is_finite() {
        write!(out, "{value}").unwrap_or_default();
    } else {
        out.extend_from_slice(b"null");
    }
}

#[inline]
fn integer(out: &mut Vec<u8>, value: i64) {
    match value {
        0..10 => out.push(b'0' + value as u8),
        _ => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

fn string(out: &mut Vec<u8>, text: &str) {
    // With no early way out, it looks at many bytes at once.
    if text.bytes().fold(false, |any, byte| any | matches!(byte, ..b' ' | b'"' | b'\\')) {
        return serde_json::to_writer(out, text).unwrap_or_default();
    }
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

#[inline]
fn vector(out: &mut Vec<u8>, vector: Vec2) {
    out.push(b'[');
    float(out, vector.x);
    out.push(b',');
    float(out, vector.y);
    out.push(b']');
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Goldens store this text. The last is a tie, which some float printers round the other way.
    #[test]
    fn numbers_are_as_short_as_they_can_be() {
        let text = |value| {
            let mut text = Vec::new();
            float(&mut text, value);
            String::from_utf8(text).unwrap()
        };
        let values = [2.0, -0.0, -32768.0, 0.1, -2.5, 4e4, 1e-5, f32::NAN, 16384.0 + 1.0 / 16.0];
        assert_eq!(
            values.map(text),
            ["2", "0", "-32768", "0.1", "-2.5", "40000", "0.00001", "null", "16384.063"]
        );
    }
}
