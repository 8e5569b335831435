//! An object's fields, which it may inherit from its template or its tile.

use glam::DVec2;
use indexmap::IndexMap;

use super::element::{Element, ElementKind};
use crate::Diagnostic;
use crate::level::import::editor_map::Property;

#[derive(Clone, Default)]
pub(super) struct ObjectFields {
    pub class: Option<String>,
    pub name: Option<String>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    /// In degrees, clockwise.
    pub rotation: Option<f64>,
    /// Where in its box its `x` and `y` are, from `(0, 0)` at the top left to `(1, 1)`.
    pub anchor: Option<DVec2>,
    /// The corners of a polyline or a polygon.
    pub line: Option<Vec<DVec2>>,
    pub properties: IndexMap<String, Property>,
}

impl ObjectFields {
    /// Those that an object or a tile has of its own.
    pub fn of(element: &Element) -> Result<Self, Diagnostic> {
        Ok(Self {
            class: element.get("type").or(element.get("class")).map(String::from),
            name: element.get("name").map(String::from),
            width: element.parsed("width")?,
            height: element.parsed("height")?,
            rotation: element.parsed("rotation")?,
            anchor: None,
            line: element.all(ElementKind::Line).next().map(corners).transpose()?,
            properties: element
                .all(ElementKind::Property)
                .filter_map(|it| property(it).transpose())
                .collect::<Result<_, _>>()?,
        })
    }

    /// About what they would take to write out.
    pub fn bytes(&self) -> usize {
        const CORNER: usize = size_of::<DVec2>();
        const PROPERTY: usize = 32;
        let property = |(name, value): (&String, &Property)| match value {
            Property::Text(text) => PROPERTY + name.len() + text.len(),
            _ => PROPERTY + name.len(),
        };
        self.class.iter().chain(&self.name).map(String::len).sum::<usize>()
            + self.line.as_ref().map_or(0, |line| CORNER * line.len())
            + self.properties.iter().map(property).sum::<usize>()
    }

    /// These, with what they leave out taken from `usual`.
    pub fn or(self, usual: &Self) -> Self {
        let mut usual = usual.clone();
        usual.properties.extend(self.properties);
        Self {
            class: self.class.or(usual.class),
            name: self.name.or(usual.name),
            width: self.width.or(usual.width),
            height: self.height.or(usual.height),
            rotation: self.rotation.or(usual.rotation),
            anchor: self.anchor.or(usual.anchor),
            line: self.line.or(usual.line),
            properties: usual.properties,
        }
    }
}

fn corners(line: &Element) -> Result<Vec<DVec2>, Diagnostic> {
    let corner = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(DVec2::new(x.parse().ok()?, y.parse().ok()?))
    };
    let corners: Option<_> =
        line.get("points").unwrap_or_default().split_whitespace().map(corner).collect();
    corners.ok_or_else(|| line.error("`points` must be pairs of numbers"))
}

/// A property, unless it is a colour, a file, a reference, a class or a list.
fn property(element: &Element) -> Result<Option<(String, Property)>, Diagnostic> {
    let value = match element.get("type") {
        Some("int" | "float") => Property::Number(element.needed("value")?),
        Some("bool") => Property::Flag(element.needed("value")?),
        Some("string") | None => {
            Property::Text(element.get("value").unwrap_or(&element.text).into())
        }
        Some(_) => return Ok(None),
    };
    Ok(Some((element.needed("name")?, value)))
}
