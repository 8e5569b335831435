//! One level of an LDtk project. Only the fields that matter here are read, so that projects from
//! any 1.x release load, and the other levels are skipped unread.

use std::num::NonZeroU32;

use glam::{DVec2, I64Vec2, IVec2};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::editor_map::{
    CellBlock, CellBudget, Cells, EditorMap, Layer, LayerContent, Object, Property,
};
use super::{error_at, json, open, place_of};
use crate::{Diagnostic, Loader, Place, Source};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project<'a> {
    default_grid_size: Option<NonZeroU32>,
    #[serde(borrow)]
    levels: Vec<&'a RawValue>,
    #[serde(default)]
    worlds: Vec<Project<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLevel<'a> {
    identifier: String,
    px_wid: u32,
    px_hei: u32,
    external_rel_path: Option<String>,
    #[serde(borrow)]
    layer_instances: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerInstance<'a> {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: LayerKind,
    #[serde(rename = "__cWid")]
    width: u32,
    #[serde(rename = "__cHei")]
    height: u32,
    #[serde(rename = "__gridSize")]
    grid: NonZeroU32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: f64,
    #[serde(default)]
    int_grid_csv: Vec<u32>,
    #[serde(default)]
    grid_tiles: Vec<TileInstance>,
    #[serde(default)]
    auto_layer_tiles: Vec<TileInstance>,
    #[serde(default, borrow)]
    entity_instances: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
enum LayerKind {
    IntGrid,
    Tiles,
    AutoLayer,
    Entities,
}

#[derive(Deserialize)]
struct TileInstance {
    px: DVec2,
}

#[derive(Deserialize)]
struct EntityInstance {
    #[serde(rename = "__identifier")]
    class: String,
    #[serde(rename = "__pivot", default)]
    pivot: DVec2,
    px: DVec2,
    #[serde(rename = "fieldInstances", default)]
    fields: Vec<FieldInstance>,
}

#[derive(Deserialize)]
struct FieldInstance {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__value", default)]
    value: Value,
}

/// The level with this name, which is written at `asked`, or else the first.
pub(super) fn read(
    source: &Source,
    name: Option<&str>,
    asked: &Place,
    loader: &Loader,
) -> Result<EditorMap, Diagnostic> {
    let project: Project = json::parse(source.text(), source)?;
    let mut names = Vec::new();
    for raw in project.levels.iter().chain(project.worlds.iter().flat_map(|world| &world.levels)) {
        let level: LdtkLevel = json::parse(raw.get(), source)?;
        if name.is_some_and(|name| name != level.identifier) {
            names.push(format!("`{}`", level.identifier));
            continue;
        }
        let (None, Some(path)) = (&level.layer_instances, &level.external_rel_path) else {
            return editor_map(level, &project, source);
        };
        let asked = place_of(raw.get(), source, format!("level `{}`", level.identifier));
        let own = open(path, &asked, loader)?;
        return editor_map(json::parse(own.text(), &own)?, &project, &own);
    }
    Err(match name {
        Some(name) if !names.is_empty() => asked
            .error(format!("unknown level `{name}`"))
            .hint(format!("the levels are {}", names.join(", "))),
        _ => asked.error("this project has no levels"),
    })
}

fn editor_map(
    level: LdtkLevel,
    project: &Project,
    source: &Source,
) -> Result<EditorMap, Diagnostic> {
    /// What LDtk gives a new project.
    const USUAL_GRID: u32 = 16;
    let mut editor_map = EditorMap {
        grid: DVec2::splat(project.default_grid_size.map_or(USUAL_GRID, u32::from).into()),
        size: Some(DVec2::new(level.px_wid.into(), level.px_hei.into())),
        layers: Vec::new(),
        objects: Vec::new(),
    };
    let mut cell_budget = CellBudget::default();
    for raw in level.layer_instances.unwrap_or_default() {
        let layer: LayerInstance = json::parse(raw.get(), source)?;
        for entity in &layer.entity_instances {
            editor_map.objects.push(layer.object(entity.get(), source)?);
        }
        let refuse = |why| error_at(raw.get(), source, format!("layer `{}`: {why}", layer.name));
        let content = layer.content(&mut cell_budget).map_err(refuse)?;
        editor_map.layers.push(Layer { name: layer.name, group: None, content });
    }
    Ok(editor_map)
}

impl LayerInstance<'_> {
    fn grid(&self) -> DVec2 {
        DVec2::splat(self.grid.get().into())
    }

    fn offset(&self) -> DVec2 {
        DVec2::new(self.offset_x, self.offset_y)
    }

    fn content(&self, cell_budget: &mut CellBudget) -> Result<LayerContent, String> {
        let size = I64Vec2::new(self.width.into(), self.height.into());
        let filled = match self.kind {
            LayerKind::Entities => return Ok(LayerContent::Other("entities")),
            LayerKind::IntGrid => {
                let (count, found) = (cell_budget.take(size)?, self.int_grid_csv.len());
                if found != count {
                    return Err(format!("it has {found} cells, where its size needs {count}"));
                }
                self.int_grid_csv.iter().map(|&value| value != 0).collect()
            }
            LayerKind::Tiles | LayerKind::AutoLayer => {
                let mut filled = vec![false; cell_budget.take(size)?];
                let tiles = self.grid_tiles.iter().chain(&self.auto_layer_tiles);
                for cell in tiles.map(|tile| (tile.px / self.grid()).floor().as_i64vec2()) {
                    if cell.min_element() >= 0 && cell.cmplt(size).all() {
                        filled[(cell.y * size.x + cell.x) as usize] = true;
                    }
                }
                filled
            }
        };
        let blocks = vec![CellBlock { first: IVec2::ZERO, width: self.width as usize, filled }];
        Ok(LayerContent::Cells(Cells { grid: self.grid(), offset: self.offset(), blocks }))
    }

    fn object(&self, raw: &str, source: &Source) -> Result<Object, Diagnostic> {
        let EntityInstance { class, pivot, px, fields } = json::parse(raw, source)?;
        let (mut name, mut route, mut properties) = (String::new(), Vec::new(), Vec::new());
        let waypoint = |point: &Value| {
            let cell = DVec2::new(point["cx"].as_f64()?, point["cy"].as_f64()?);
            Some(self.offset() + (cell + 0.5) * self.grid())
        };
        for FieldInstance { name: key, value } in fields {
            match (&*key.to_lowercase(), value) {
                ("name", Value::String(text)) => name = text,
                ("route", Value::Array(points)) => {
                    route = points.iter().filter_map(waypoint).collect()
                }
                (_, Value::String(text)) => properties.push((key, Property::Text(text))),
                (_, Value::Bool(flag)) => properties.push((key, Property::Flag(flag))),
                (_, value) => {
                    properties.extend(value.as_f64().map(|number| (key, Property::Number(number))))
                }
            }
        }
        // LDtk puts an entity's pivot on the same part of its cell.
        let at = self.offset() + px + (0.5 - pivot) * self.grid();
        let title = format!("entity `{}`", if name.is_empty() { &class } else { &name });
        Ok(Object { place: place_of(raw, source, title), class, name, at, route, properties })
    }
}
