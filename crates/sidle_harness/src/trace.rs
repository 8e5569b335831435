//! One tick as one line of JSON.
//!
//! Invariant: equal states give equal bytes, so that traces can be compared as text.

use std::io::{self, Write};

use rayon::prelude::*;
use sidle::format::Catalog;
use sidle::{ActorView, Pose, Sim, Vec2};

use crate::{decimal, words};

/// All that is told of an actor but its name.
pub(crate) const FIELDS: [&str; 8] =
    ["behaviour", "state", "at", "height", "facing", "velocity", "blocked", "tail"];

/// So many actors are one thread's job, and so many jobs are done between writes.
const JOB: usize = 2048;
const JOBS: usize = 16;

/// Writes the tick, the outcome, the hash and every actor, and ends the line.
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
    out.write_all(b"]}\n")
}

fn comma_and_actor(out: &mut Vec<u8>, actor: ActorView, catalog: &Catalog) {
    let name = actor.key();
    out.extend_from_slice(br#",{"name":"#);
    string(out, catalog.stem(name.stem));
    if name.ordinal != 1 {
        out.pop();
        out.push(b'#');
        decimal::integer(out, name.ordinal);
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
    decimal::write(out, height);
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
    decimal::write(out, vector.x);
    out.push(b',');
    decimal::write(out, vector.y);
    out.push(b']');
}
