//! `.tmj`, `.tsj` and `.tj`, as the elements that their XML would give.
//!
//! Before Tiled 1.2, properties and tiles were tables by name and by id, with their types beside them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::element::{Element, ElementFactory, ElementKind};
use crate::Diagnostic;
use crate::level::import::json::parse;

/// A string that is copied only if it has escapes.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord, Clone)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

type Fields<'a> = BTreeMap<Text<'a>, &'a RawValue>;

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
    let mut fields: Fields = parse(written, source)?;
    made.children = old_tables(&mut fields, factory, depth + 1)?;
    for (Text(key), value) in fields {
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
            ("objectgroup", _) => (ElementKind::ObjectLayer, vec![value]),
            ("tileoffset", _) => (ElementKind::TileOffset, vec![value]),
            ("ellipse", Some(b't')) => (ElementKind::Ellipse, vec!["{}"]),
            ("capsule", Some(b't')) => (ElementKind::Capsule, vec!["{}"]),
            ("point", Some(b't')) | ("text", Some(b'{')) => (ElementKind::Marker, vec!["{}"]),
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
            let kind = if key == "polygon" { ElementKind::Polygon } else { ElementKind::Polyline };
            let mut line = factory.element(kind, value, depth)?;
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

/// Takes the tables of the old format out of an element's fields, and gives them as its children.
fn old_tables<'a>(
    fields: &mut Fields<'a>,
    factory: &mut ElementFactory<'a>,
    depth: usize,
) -> Result<Vec<Element<'a>>, Diagnostic> {
    let source = factory.source;
    let table = |fields: &mut Fields<'a>, key: &Text<'a>| {
        let is_table = fields.get(key).is_some_and(|value| value.get().starts_with('{'));
        let taken = is_table.then(|| fields.remove(key)).flatten();
        taken.map_or_else(|| Ok(Fields::new()), |value| parse::<Fields>(value.get(), source))
    };
    let mut take = |key: &'static str| table(fields, &Text(key.into()));
    let mut children =
        old_properties(take("properties")?, &take("propertytypes")?, factory, depth)?;
    let (tiles, mut values, mut types) =
        (take("tiles")?, take("tileproperties")?, take("tilepropertytypes")?);
    let ids = BTreeSet::from_iter(tiles.keys().chain(values.keys()).cloned());
    for id in ids {
        let written = tiles.get(&id).map_or("{}", |tile| tile.get());
        let mut tile = element(written, ElementKind::Tile, factory, depth)?;
        let (values, types) = (table(&mut values, &id)?, table(&mut types, &id)?);
        tile.children.extend(old_properties(values, &types, factory, depth + 1)?);
        tile.attributes.push(("id".into(), id.0));
        children.push(tile);
    }
    Ok(children)
}

fn old_properties<'a>(
    values: Fields<'a>,
    types: &Fields<'a>,
    factory: &mut ElementFactory<'a>,
    depth: usize,
) -> Result<Vec<Element<'a>>, Diagnostic> {
    let property = |(name, value): (Text<'a>, &'a RawValue)| {
        let mut property = factory.element(ElementKind::Property, value.get(), depth)?;
        let by_spelling = match value.get().as_bytes().first() {
            Some(b't' | b'f') => r#""bool""#,
            Some(b'-' | b'0'..=b'9') => r#""float""#,
            Some(b'"') => r#""string""#,
            _ => r#""class""#,
        };
        let kind = types.get(&name).map_or(by_spelling, |kind| kind.get());
        field(&mut property, "type".into(), kind, factory, depth)?;
        field(&mut property, "value".into(), value.get(), factory, depth)?;
        property.attributes.push(("name".into(), name.0));
        Ok(property)
    };
    values.into_iter().map(property).collect()
}
