//! LDtk's entities, as objects.

use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::definitions::EntityDefinition;
use crate::level::import::editor_map::Object;
use crate::level::import::shape::Shape;
use crate::level::import::{json, place_of};
use crate::{Diagnostic, Source};

#[derive(Deserialize)]
struct EntityInstance {
    #[serde(rename = "__identifier")]
    class: String,
    #[serde(rename = "__pivot")]
    pivot: Option<DVec2>,
    px: DVec2,
    width: Option<f64>,
    height: Option<f64>,
    #[serde(rename = "fieldInstances", default)]
    fields: Vec<FieldInstance>,
}

#[derive(Deserialize)]
struct FieldInstance {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type", default)]
    kind: String,
    #[serde(rename = "__value", default)]
    value: Value,
}

/// What the entities of one layer have in common.
pub(super) struct EntityLayer<'a> {
    pub grid: DVec2,
    pub offset: DVec2,
    pub definitions: &'a FxHashMap<&'a str, &'a EntityDefinition>,
    pub source: &'a Source,
}

impl EntityLayer<'_> {
    pub fn object(&self, raw: &str) -> Result<Object, Diagnostic> {
        let EntityInstance { class, pivot, px, width, height, fields } =
            json::parse(raw, self.source)?;
        let (mut name, mut point_arrays, mut properties) = (String::new(), Vec::new(), Vec::new());
        for field in fields {
            point_arrays.extend(self.points(&field).map(|points| (field.name.clone(), points)));
            match field.value {
                Value::String(text) if field.name.eq_ignore_ascii_case("name") => name = text,
                value => properties.extend(json::property(value).map(|value| (field.name, value))),
            }
        }
        let definition = self.definitions.get(&*class);
        let pivot = pivot.or(definition.map(|it| it.pivot())).unwrap_or_default();
        let size = DVec2::new(width.unwrap_or(self.grid.x), height.unwrap_or(self.grid.y));
        // LDtk puts an entity's pivot on the same part of its cell.
        let at = px + (0.5 - pivot) * self.grid;
        // Off the grid, its cell is the one under its pivot, as in the entity's `__grid`.
        let corner = ((px - pivot.floor()) / self.grid).floor() * self.grid;
        let cell = at.max(corner).min(corner + self.grid - 0.5);
        // One that can be stretched is an area, and has no feet.
        let is_sprite = definition.is_none_or(|it| !it.resizable_y);
        let overhang = if is_sprite { (1.0 - pivot.y) * (size.y - self.grid.y) } else { 0.0 };
        let to_feet = DVec2::Y * (overhang / self.grid.y - 0.5).ceil().max(0.0) * self.grid;
        let top_left = self.offset + px - pivot * size;
        let title = format!("entity `{}`", if name.is_empty() { &class } else { &name });
        Ok(Object {
            id: None,
            place: place_of(raw, self.source, title),
            class,
            name,
            at: self.offset + at + to_feet,
            cell: self.offset + cell + to_feet,
            feet: Some(top_left + size * DVec2::new(0.5, 1.0)),
            shapes: vec![Shape::rectangle(top_left, top_left + size)],
            collision: None,
            line: Vec::new(),
            point_arrays,
            properties,
            defaults: Vec::new(),
        })
    }

    /// The middles of their cells, if the field is an array of points.
    fn points(&self, field: &FieldInstance) -> Option<Vec<DVec2>> {
        let middle = |point: &Value| {
            let cell = DVec2::new(point["cx"].as_f64()?, point["cy"].as_f64()?);
            Some(self.offset + (cell + 0.5) * self.grid)
        };
        let points = Vec::from_iter(field.value.as_array()?.iter().filter_map(middle));
        (!points.is_empty() || field.kind == "Array<Point>").then_some(points)
    }
}
