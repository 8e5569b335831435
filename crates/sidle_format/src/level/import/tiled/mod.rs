//! Tiled's maps, with their tilesets and templates.
//!
//! Any of them may be XML or JSON. Both are read into [`Element`]s, so what they mean is written once.

mod data;
mod element;
mod from_json;
mod from_xml;
mod object_fields;
mod objects;

use glam::{DVec2, I64Vec2, IVec2};

use self::element::{Element, ElementKind};
use self::objects::AssetCache;
use super::editor_map::{CellBlock, CellBudget, Cells, EditorMap, Layer, LayerContent};
use crate::{Diagnostic, Loader, Source};

struct TiledReader<'a> {
    editor_map: EditorMap,
    assets: AssetCache<'a>,
    cell_budget: CellBudget,
}

pub(super) fn read(source: &Source, loader: &Loader) -> Result<EditorMap, Diagnostic> {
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
    let editor_map = EditorMap { grid, size, layers: Vec::new(), objects: Vec::new() };
    let mut reader = TiledReader {
        editor_map,
        assets: AssetCache::new(&map, loader)?,
        cell_budget: CellBudget::default(),
    };
    reader.layers(&map, None, DVec2::ZERO)?;
    Ok(reader.editor_map)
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
                    grid: self.editor_map.grid,
                    offset,
                    blocks: self.blocks(layer)?,
                }),
                ElementKind::Group => LayerContent::Group,
                ElementKind::ObjectLayer => LayerContent::Other("objects"),
                ElementKind::ImageLayer => LayerContent::Other("an image"),
                _ => continue,
            };
            let (index, name) =
                (self.editor_map.layers.len(), layer.get("name").unwrap_or_default().into());
            self.editor_map.layers.push(Layer { name, group, content });
            for object in layer.all(ElementKind::Object) {
                self.editor_map.objects.push(self.assets.object(object, offset)?);
            }
            self.layers(layer, Some(index), offset)?;
        }
        Ok(())
    }

    fn blocks(&mut self, layer: &Element) -> Result<Vec<CellBlock>, Diagnostic> {
        let whole = self.editor_map.size.is_some().then_some(layer);
        let block = |part: &Element| {
            let refuse = |why| {
                part.error(format!("layer `{}`: {why}", layer.get("name").unwrap_or_default()))
            };
            let size = size_in(part, "width", "height")?;
            let count = self.cell_budget.take(size).map_err(refuse)?;
            let filled =
                data::filled(&part.text, layer.get("encoding"), layer.get("compression"), count);
            let first = IVec2::new(part.parsed("x")?.unwrap_or(0), part.parsed("y")?.unwrap_or(0));
            Ok(CellBlock { first, width: size.x as usize, filled: filled.map_err(refuse)? })
        };
        whole.into_iter().chain(layer.all(ElementKind::Chunk)).map(block).collect()
    }
}

fn size_in(element: &Element, width: &str, height: &str) -> Result<I64Vec2, Diagnostic> {
    Ok(I64Vec2::new(element.needed::<u32>(width)?.into(), element.needed::<u32>(height)?.into()))
}
