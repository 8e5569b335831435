//! Tiled's maps, with their tilesets and templates.
//!
//! Any of them may be XML or JSON. Both are read into [`Element`]s, so what they mean is written once.

mod data;
mod element;
mod from_json;
mod from_xml;
mod object_fields;
mod objects;
mod project;
mod properties;
mod tilesets;

use std::rc::Rc;

use glam::{DVec2, I64Vec2, IVec2};

use self::element::{Element, ElementKind};
use self::objects::ObjectReader;
use self::project::Project;
use self::tilesets::TilesetCache;
use super::editor_map::{CellBlock, CellBudget, CellKind, Cells, EditorMap, Layer, LayerContent};
use crate::{Diagnostic, Editor, Loader, Source};

struct TiledReader<'a> {
    grid: DVec2,
    is_infinite: bool,
    layers: Vec<Layer>,
    objects: ObjectReader<'a>,
    palette: Rc<[CellKind]>,
    cell_budget: CellBudget,
}

/// With no `project` given, the map's is the nearest one.
pub(super) fn read(
    source: &Source,
    project: Option<Source>,
    loader: &Loader,
) -> Result<EditorMap, Diagnostic> {
    let map = Element::read(source, ElementKind::Map)?;
    if let Some(other) = map.get("orientation").filter(|&orientation| orientation != "orthogonal") {
        let error =
            map.error(format!("this map is {other}, and only orthogonal maps can be imported"));
        return Err(error.hint("actors move on square cells"));
    }
    let grid = size_in(&map, "tilewidth", "tileheight")?.as_dvec2();
    if grid.min_element() == 0.0 {
        return Err(map.error("`tilewidth` and `tileheight` must be above 0"));
    }
    let size = match map.get("infinite") {
        Some("1" | "true") => None,
        _ => {
            let size = size_in(&map, "width", "height")?;
            CellBudget::default().take(size).map_err(|why| map.error(why))?;
            Some(size.as_dvec2() * grid)
        }
    };
    let project = Project::of(source, project, loader)?;
    let objects = ObjectReader::new(&map, TilesetCache::new(grid, &project, loader))?;
    let mut reader = TiledReader {
        grid,
        is_infinite: size.is_none(),
        layers: Vec::new(),
        palette: objects.cache.kinds.all().collect(),
        objects,
        cell_budget: CellBudget::default(),
    };
    reader.layers(&map, None, DVec2::ZERO)?;
    Ok(EditorMap {
        editor: Editor::Tiled,
        grid,
        size,
        layers: reader.layers,
        kinds: reader.objects.cache.kinds,
        objects: reader.objects.read,
        classes: project.classes().map(String::from).collect(),
        levels: Vec::new(),
    })
}

impl TiledReader<'_> {
    fn layers(
        &mut self,
        holder: &Element,
        group: Option<usize>,
        offset: DVec2,
    ) -> Result<(), Diagnostic> {
        for layer in &holder.children {
            let offset = offset + layer.vector("offsetx", "offsety")?;
            let content = match layer.kind {
                ElementKind::TileLayer => LayerContent::Cells(Cells {
                    grid: self.grid,
                    offset,
                    blocks: self.blocks(layer)?,
                    palette: self.palette.clone(),
                }),
                ElementKind::Group => LayerContent::Group,
                ElementKind::ObjectLayer => {
                    LayerContent::Objects(self.objects.layer(layer, offset)?)
                }
                ElementKind::ImageLayer => LayerContent::Image,
                _ => continue,
            };
            let (index, name) = (self.layers.len(), layer.get("name").unwrap_or_default().into());
            self.layers.push(Layer { name, group, content });
            self.layers(layer, Some(index), offset)?;
        }
        Ok(())
    }

    fn blocks(&mut self, layer: &Element) -> Result<Vec<CellBlock>, Diagnostic> {
        let whole = (!self.is_infinite).then_some(layer);
        let block = |part: &Element| {
            let refuse = |why| {
                part.error(format!("layer `{}`: {why}", layer.get("name").unwrap_or_default()))
            };
            let size = size_in(part, "width", "height")?;
            let count = self.cell_budget.take(size).map_err(refuse)?;
            let tiles =
                data::tiles(&part.text, layer.get("encoding"), layer.get("compression"), count);
            let first = IVec2::new(part.parsed("x")?.unwrap_or(0), part.parsed("y")?.unwrap_or(0));
            let kinds = self.objects.tilesets.kinds_of(&tiles.map_err(refuse)?);
            Ok(CellBlock { first, width: size.x as usize, kinds })
        };
        whole.into_iter().chain(layer.all(ElementKind::Chunk)).map(block).collect()
    }
}

fn size_in(element: &Element, width: &str, height: &str) -> Result<I64Vec2, Diagnostic> {
    Ok(I64Vec2::new(element.needed::<u32>(width)?.into(), element.needed::<u32>(height)?.into()))
}
