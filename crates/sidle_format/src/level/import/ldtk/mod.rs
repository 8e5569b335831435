//! One level of an LDtk project. Only the fields that matter here are read, so that projects from
//! any release load, and the other levels are skipped unread.

mod definitions;
mod entities;

use std::collections::hash_map::Entry;
use std::num::NonZeroU32;

use glam::{DVec2, I64Vec2, IVec2};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use self::definitions::{Definitions, LayerDefinition};
use self::entities::EntityLayer;
use super::editor_map::{
    CellBlock, CellBudget, CellKind, CellKinds, Cells, EditorMap, Layer, LayerContent,
};
use super::{error_at, json, open, place_of};
use crate::{Diagnostic, Editor, Loader, Place, Source};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project<'a> {
    default_grid_size: Option<NonZeroU32>,
    #[serde(default)]
    defs: Definitions,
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
    int_grid_csv: Option<Vec<u32>>,
    /// What stood in its place before LDtk 0.8.
    int_grid: Option<Vec<SparseCell>>,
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
#[serde(rename_all = "camelCase")]
struct SparseCell {
    coord_id: usize,
    /// Counted from 0.
    v: u32,
}

/// Whether a file is a project, whatever it is called. No Tiled map has `levels`.
pub(super) fn is_project(source: &Source) -> bool {
    #[derive(Deserialize)]
    struct Outline {
        levels: Option<IgnoredAny>,
    }
    serde_json::from_str::<Outline>(source.text()).is_ok_and(|outline| outline.levels.is_some())
}

/// The level with this name, which is written at `asked`, or else the first.
pub(super) fn read(
    source: &Source,
    name: Option<&str>,
    asked: &Place,
    loader: &Loader,
) -> Result<EditorMap, Diagnostic> {
    let project: Project = json::parse(source.text(), source)?;
    let (mut names, mut chosen) = (Vec::new(), None);
    for raw in project.levels.iter().chain(project.worlds.iter().flat_map(|world| &world.levels)) {
        let level: LdtkLevel = json::parse(raw.get(), source)?;
        names.push(level.identifier.clone());
        if chosen.is_none() && name.is_none_or(|name| name == level.identifier) {
            chosen = Some((level, raw));
        }
    }
    let Some((level, raw)) = chosen else {
        return Err(match name {
            Some(name) if !names.is_empty() => asked
                .error(format!("unknown level `{name}`"))
                .hint(format!("the levels are `{}`", names.join("`, `"))),
            _ => asked.error("this project has no levels"),
        });
    };
    let (None, Some(path)) = (&level.layer_instances, &level.external_rel_path) else {
        return editor_map(level, &project, names, source);
    };
    let asked = place_of(raw.get(), source, format!("level `{}`", level.identifier));
    let own = open(path, &asked, loader)?;
    editor_map(json::parse(own.text(), &own)?, &project, names, &own)
}

fn editor_map(
    level: LdtkLevel,
    project: &Project,
    levels: Vec<String>,
    source: &Source,
) -> Result<EditorMap, Diagnostic> {
    /// What LDtk gives a new project.
    const USUAL_GRID: u32 = 16;
    let Definitions { layers, entities } = &project.defs;
    let mut map = EditorMap {
        editor: Editor::Ldtk,
        grid: DVec2::splat(project.default_grid_size.map_or(USUAL_GRID, u32::from).into()),
        size: Some(DVec2::new(level.px_wid.into(), level.px_hei.into())),
        layers: Vec::new(),
        kinds: CellKinds::default(),
        objects: Vec::new(),
        classes: entities.iter().map(|entity| entity.identifier.clone()).collect(),
        levels,
    };
    let definitions = &entities.iter().map(|it| (&*it.identifier, it)).collect();
    let mut layers = FxHashMap::from_iter(layers.iter().map(|it| (&*it.identifier, it)));
    let mut cell_budget = CellBudget::default();
    for raw in level.layer_instances.unwrap_or_default() {
        let layer: LayerInstance = json::parse(raw.get(), source)?;
        let refuse = |why| error_at(raw.get(), source, format!("layer `{}`: {why}", layer.name));
        let content = match layer.kind {
            LayerKind::Entities => {
                let (grid, offset, first) = (layer.grid(), layer.offset(), map.objects.len());
                let entities = EntityLayer { grid, offset, definitions, source };
                for entity in &layer.entity_instances {
                    map.objects.push(entities.object(entity.get())?);
                }
                LayerContent::Objects(first..map.objects.len())
            }
            LayerKind::IntGrid => {
                let count = cell_budget.take(layer.size()).map_err(refuse)?;
                let definition = layers.remove(&*layer.name);
                layer.int_grid(count, definition, &mut map.kinds).map_err(refuse)?
            }
            LayerKind::Tiles | LayerKind::AutoLayer => {
                layer.tiles(cell_budget.take(layer.size()).map_err(refuse)?)
            }
        };
        map.layers.push(Layer { name: layer.name, group: None, content });
    }
    Ok(map)
}

impl LayerInstance<'_> {
    fn grid(&self) -> DVec2 {
        DVec2::splat(self.grid.get().into())
    }

    fn offset(&self) -> DVec2 {
        DVec2::new(self.offset_x, self.offset_y)
    }

    fn size(&self) -> I64Vec2 {
        I64Vec2::new(self.width.into(), self.height.into())
    }

    fn int_grid(
        &self,
        count: usize,
        definition: Option<&LayerDefinition>,
        kinds: &mut CellKinds,
    ) -> Result<LayerContent, String> {
        let mut palette = FxHashMap::from_iter([(0, CellKind::EMPTY)]);
        for (value, parts) in definition.into_iter().flat_map(LayerDefinition::values) {
            palette.entry(value).or_insert(kinds.in_parts(parts)?);
        }
        let mut kind_of = |value: u32| match palette.entry(value) {
            Entry::Occupied(known) => Ok::<_, String>(*known.get()),
            Entry::Vacant(new) => Ok(*new.insert(kinds.in_parts(vec![value.to_string()])?)),
        };
        let cells = match (&self.int_grid_csv, &self.int_grid) {
            (None, Some(sparse)) => {
                let mut cells = vec![CellKind::EMPTY; count];
                for SparseCell { coord_id, v } in sparse {
                    let cell = cells.get_mut(*coord_id).ok_or("it has a cell beyond its size")?;
                    *cell = kind_of(v.saturating_add(1))?;
                }
                cells
            }
            (values, _) => {
                values.iter().flatten().copied().map(kind_of).collect::<Result<Vec<_>, _>>()?
            }
        };
        if cells.len() != count {
            return Err(format!("it has {} cells, where its size needs {count}", cells.len()));
        }
        let mut palette = Vec::from_iter(palette.into_values());
        palette.sort();
        Ok(self.content(cells, palette))
    }

    fn tiles(&self, count: usize) -> LayerContent {
        let (mut cells, size) = (vec![CellKind::EMPTY; count], self.size());
        let tiles = self.grid_tiles.iter().chain(&self.auto_layer_tiles);
        for cell in tiles.map(|tile| (tile.px / self.grid()).floor().as_i64vec2()) {
            if cell.min_element() >= 0 && cell.cmplt(size).all() {
                cells[(cell.y * size.x + cell.x) as usize] = CellKind::PLAIN;
            }
        }
        self.content(cells, Vec::new())
    }

    fn content(&self, kinds: Vec<CellKind>, palette: Vec<CellKind>) -> LayerContent {
        let blocks = vec![CellBlock { first: IVec2::ZERO, width: self.width as usize, kinds }];
        let (grid, offset) = (self.grid(), self.offset());
        LayerContent::Cells(Cells { grid, offset, blocks, palette: palette.into() })
    }
}
