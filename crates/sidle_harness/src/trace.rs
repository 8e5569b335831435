//! One tick as one line of JSON.
//!
//! Invariant: equal states give equal bytes, so that traces can be compared as text.

use std::io::{self, Write};

use sidle::format::Catalog;
use sidle::{ActorView, Sim, Vec2};

use crate::words;

type Field = (&'static str, fn(&mut Vec<u8>, ActorView) -> io::Result<()>);

/// All that is told of an actor but its name, and how each value is written.
pub(crate) const FIELDS: [Field; 8] = [
    ("behaviour", |out, actor| Ok(serde_json::to_writer(out, &actor.behaviour().name)?)),
    ("state", |out, actor| Ok(serde_json::to_writer(out, &actor.state().name)?)),
    ("at", |out, actor| vector(out, actor.pose().at)),
    ("height", |out, actor| number(out, actor.pose().height)),
    ("facing", |out, actor| vector(out, actor.pose().facing)),
    ("velocity", |out, actor| vector(out, actor.velocity())),
    ("blocked", |out, actor| Ok(serde_json::to_writer(out, &actor.facts().blocked())?)),
    ("tail", |out, actor| list(out, actor.tail(), |out, segment| vector(out, segment.at))),
];

/// Writes the tick, the outcome, the hash and every actor, and ends the line.
/// It writes in small pieces, so `out` should be buffered.
pub fn write_json_line(sim: &Sim, out: &mut impl Write) -> io::Result<()> {
    let (tick, outcome, hash) = (sim.run().tick(), words::outcome(sim.run().outcome()), sim.hash());
    write!(out, r#"{{"tick":{tick},"outcome":"{outcome}","hash":"{hash}","actors":"#)?;
    let (catalog, mut line) = (sim.level().catalog(), Vec::new());
    list(out, sim.actors(), |out, view| {
        line.clear();
        actor(&mut line, view, catalog)?;
        out.write_all(&line)
    })?;
    out.write_all(b"}\n")
}

fn actor(out: &mut Vec<u8>, actor: ActorView, catalog: &Catalog) -> io::Result<()> {
    let name = actor.key();
    out.extend(br#"{"name":"#);
    serde_json::to_writer(&mut *out, catalog.stem(name.stem))?;
    if name.ordinal != 1 {
        out.pop();
        out.push(b'#');
        out.extend(itoa::Buffer::new().format(name.ordinal).as_bytes());
        out.push(b'"');
    }
    for (field, write) in FIELDS {
        [",\"", field, "\":"].iter().for_each(|part| out.extend(part.as_bytes()));
        write(out, actor)?;
    }
    out.write_all(b"}")
}

fn list<W: Write, T>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        write(out, item)?;
    }
    out.write_all(b"]")
}

fn vector(out: &mut Vec<u8>, vector: Vec2) -> io::Result<()> {
    list(out, vector.to_array(), number)
}

/// The fewest digits that read back as the same `f32`. A whole number, `-0` too, is an integer.
fn number(out: &mut Vec<u8>, value: f32) -> io::Result<()> {
    let whole = value as i16;
    if f32::from(whole) == value {
        out.write_all(itoa::Buffer::new().format(whole).as_bytes())
    } else if value.is_finite() {
        write!(out, "{value}")
    } else {
        out.write_all(b"null")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_as_short_as_they_can_be() {
        let cases = [
            (2.0, "2"),
            (-0.0, "0"),
            (0.1, "0.1"),
            (-2.5, "-2.5"),
            (4e4, "40000"),
            (f32::NAN, "null"),
        ];
        for (value, expected) in cases {
            let mut text = Vec::new();
            super::number(&mut text, value).unwrap();
            assert_eq!(text, expected.as_bytes());
        }
    }
}
