//! The one call to `serde_json`, with its errors placed.

use serde::Deserialize;
use serde_json::Value;

use super::offset;
use crate::{Diagnostic, Property, Source};

/// Reads `part`, which is a slice of the source's text.
pub(super) fn parse<'a, T: Deserialize<'a>>(
    part: &'a str,
    source: &Source,
) -> Result<T, Diagnostic> {
    serde_json::from_str(part).map_err(|error| {
        let lines = part.split_inclusive('\n').take(error.line().saturating_sub(1));
        let inside = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let at = source.text().floor_char_boundary(offset(part, source) + inside);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Diagnostic::at(source, at..at, format!("can't read this JSON: {cause}"))
    })
}

/// A value by its JSON type alone. `null` is none.
pub(super) fn property(value: Value) -> Option<Property> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => Property::Bool(flag),
        Value::Number(number) => Property::Number(number.as_f64()?),
        Value::String(text) => Property::Text(text),
        Value::Array(items) => Property::List(items.into_iter().filter_map(property).collect()),
        Value::Object(members) => {
            let member = |(name, value)| Some((name, property(value)?));
            Property::Members(members.into_iter().filter_map(member).collect())
        }
    })
}
