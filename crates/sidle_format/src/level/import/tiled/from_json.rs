//! `.tmj`, `.tsj` and `.tj`, as the elements that their XML would give.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{Element, ElementFactory, ElementKind};
use crate::Diagnostic;
use crate::level::import::json::parse;

/// A string that is copied only if it has escapes.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct Corner {
    x: f64,
    y: f64,
}

/// `kind` is what it is taken for, unless it says otherwise.
pub(super) fn element<'a>(
    written: &'a str,
    kind: ElementKind,
    factory: &mut ElementFactory<'a>,
    depth: usize,
) -> Result<Element<'a>, Diagnostic> {
    let source = factory.source;
    let mut made = factory.element(kind, written.get(..1).unwrap_or(written), depth)?;
    for (Text(key), value) in parse::<BTreeMap<Text, &RawValue>>(written, source)? {
        let value = value.get();
        let list = || {
            parse::<Vec<&RawValue>>(value, source)
                .map(|items| items.into_iter().map(RawValue::get).collect())
        };
        let (inner, items): (_, Vec<_>) = match (&*key, value.as_bytes().first()) {
            (_, Some(b'n')) => continue,
            ("layers", _) => (ElementKind::TileLayer, list()?),
            ("tilesets", _) => (ElementKind::Tileset, list()?),
            ("tiles", _) => (ElementKind::Tile, list()?),
            ("chunks", _) => (ElementKind::Chunk, list()?),
            ("objects", _) => (ElementKind::Object, list()?),
            ("properties", _) => (ElementKind::Property, list()?),
            ("tileset", _) => (ElementKind::Tileset, vec![value]),
            ("object", _) => (ElementKind::Object, vec![value]),
            _ => {
                field(&mut made, key, value, factory, depth)?;
                continue;
            }
        };
        for item in items {
            made.children.push(element(item, inner, factory, depth + 1)?);
        }
    }
    // A file and a layer say which kind they are. For the rest, `type` is something else.
    if depth == 0 || kind == ElementKind::TileLayer {
        made.kind = made.get("type").and_then(ElementKind::named).unwrap_or(kind);
    }
    Ok(made)
}

fn field<'a>(
    made: &mut Element<'a>,
    key: Cow<'a, str>,
    value: &'a str,
    factory: &mut ElementFactory<'a>,
    depth: usize,
) -> Result<(), Diagnostic> {
    let source = made.source;
    match (&*key, value.as_bytes().first()) {
        ("data", Some(b'[')) => made.text = value[1..value.len() - 1].into(),
        ("data", _) => made.text = parse::<Text>(value, source)?.0,
        ("polyline" | "polygon", _) => {
            let mut line = factory.element(ElementKind::Line, value, depth)?;
            let corners: Vec<Corner> = parse(value, source)?;
            let points: String =
                corners.iter().map(|Corner { x, y }| format!("{x},{y} ")).collect();
            line.attributes.push(("points".into(), points.into()));
            made.children.push(line);
        }
        (_, Some(b'"')) => made.attributes.push((key, parse::<Text>(value, source)?.0)),
        _ => made.attributes.push((key, value.into())),
    }
    Ok(())
}
