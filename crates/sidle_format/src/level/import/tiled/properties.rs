//! Tiled's custom properties.

use indexmap::IndexMap;
use serde_json::Value;

use super::element::{Element, ElementKind};
use crate::level::import::json;
use crate::{Diagnostic, Property};

pub(super) type PropertyTable = IndexMap<String, Property>;

/// Those that an element has of its own.
pub(super) fn of(element: &Element) -> Result<PropertyTable, Diagnostic> {
    let mut table = PropertyTable::new();
    for property in element.all(ElementKind::Property) {
        if let Some(value) = value(property)? {
            table.insert(property.needed("name")?, value);
        }
    }
    Ok(table)
}

/// `None` for a type that a later Tiled has added.
fn value(element: &Element) -> Result<Option<Property>, Diagnostic> {
    let text = || element.get("value").unwrap_or(&element.text).to_owned();
    Ok(Some(match (element.get("type"), element.get("value")) {
        (Some("int" | "float"), _) => Property::Number(element.parsed("value")?.unwrap_or(0.0)),
        (Some("bool"), _) => Property::Bool(element.parsed("value")?.unwrap_or(false)),
        (Some("string") | None, _) => Property::Text(text()),
        (Some("color"), _) => Property::Color(text()),
        (Some("file"), _) => Property::File(text()),
        (Some("object"), id) => Property::Object(id.and_then(|id| id.parse().ok()).unwrap_or(0)),
        // JSON writes these inside the value, and XML as children.
        (Some(kind @ ("class" | "list")), Some(written)) => {
            return Ok(serde_json::from_str(written).ok().and_then(|it| from_json(kind, it)));
        }
        (Some("class"), None) => Property::Members(of(element)?.into_iter().collect()),
        (Some("list"), None) => {
            let items = element.all(ElementKind::Property).filter_map(|it| value(it).transpose());
            Property::List(items.collect::<Result<_, _>>()?)
        }
        (Some(_), _) => return Ok(None),
    }))
}

/// A JSON value of the type with this name.
pub(super) fn from_json(kind: &str, value: Value) -> Option<Property> {
    let item = |mut item: Value| {
        let value = item.get_mut("value")?.take();
        from_json(item["type"].as_str().unwrap_or_default(), value)
    };
    match (kind, value) {
        ("color", Value::String(text)) => Some(Property::Color(text)),
        ("file", Value::String(text)) => Some(Property::File(text)),
        ("object", id) => Some(Property::Object(id.as_u64()?.try_into().ok()?)),
        ("list", Value::Array(items)) => {
            Some(Property::List(items.into_iter().filter_map(item).collect()))
        }
        (_, value) => json::property(value),
    }
}

/// About what they would take to write out.
pub(super) fn bytes<'a>(properties: impl IntoIterator<Item = (&'a String, &'a Property)>) -> usize {
    properties.into_iter().map(|(name, value)| name.len() + value_bytes(value)).sum()
}

fn value_bytes(value: &Property) -> usize {
    let inside = match value {
        Property::List(items) => items.iter().map(value_bytes).sum(),
        Property::Members(members) => bytes(members.iter().map(|(name, value)| (name, value))),
        _ => value.as_text().map_or(0, str::len),
    };
    size_of::<Property>() + inside
}
