//! Tiled's maps, with their tilesets and templates.
//!
//! Any of them may be XML or JSON. Both are read into [`Element`]s, so what they mean is written once.

mod data;
mod element;
mod from_json;
mod from_xml;
mod objects;
mod traits;

use glam::{DVec2, I64Vec2, IVec2};

use self::element::{Element, Kind};
use self::objects::Stock;
use super::plan::{Allowance, Cells, Content, Layer, Patch, Plan};
use crate::{Diagnostic, Loader, Source};

struct Reader<'a> {
    plan: Plan,
    stock: Stock<'a>,
    allowance: Allowance,
}

pub(super) fn read(source: &Source, loader: &Loader) -> Result<Plan, Diagnostic> {
    let map = Element::read(source, Kind::Map)?;
    if let Some(other) = map.get("orientation").filter(|&orientation| orientation != "orthogonal") {
        let error =
            map.error(format!("this map is {other}, and only orthogonal maps can be imported"));
        return Err(error.hint("actors move on square cells"));
    }
    let grid =
        DVec2::new(map.needed::<u32>("tilewidth")?.into(), map.needed::<u32>("tileheight")?.into());
    if grid.min_element() == 0.0 {
        return Err(map.error("`tilewidth` and `tileheight` must be above 0"));
    }
    let size = match map.get("infinite") {
        Some("1" | "true") => None,
        _ => {
            let size = size_of(&map)?;
            Allowance::default().take(size).map_err(|why| map.error(why))?;
            Some(size.as_dvec2() * grid)
        }
    };
    let plan = Plan { grid, size, layers: Vec::new(), objects: Vec::new() };
    let mut reader =
        Reader { plan, stock: Stock::new(&map, loader)?, allowance: Allowance::default() };
    reader.layers(&map, None, DVec2::ZERO)?;
    Ok(reader.plan)
}

impl Reader<'_> {
    fn layers(
        &mut self,
        holder: &Element,
        group: Option<usize>,
        offset: DVec2,
    ) -> Result<(), Diagnostic> {
        for layer in &holder.children {
            let offset = offset + layer.vector("offsetx", "offsety")?;
            let content = match layer.kind {
                Kind::TileLayer => Content::Cells(Cells {
                    grid: self.plan.grid,
                    offset,
                    patches: self.patches(layer)?,
                }),
                Kind::Group => Content::Group,
                Kind::ObjectLayer => Content::Other("objects"),
                Kind::ImageLayer => Content::Other("an image"),
                _ => continue,
            };
            let (index, name) =
                (self.plan.layers.len(), layer.get("name").unwrap_or_default().into());
            self.plan.layers.push(Layer { name, group, content });
            for object in layer.all(Kind::Object) {
                self.plan.objects.push(self.stock.object(object, offset)?);
            }
            self.layers(layer, Some(index), offset)?;
        }
        Ok(())
    }

    fn patches(&mut self, layer: &Element) -> Result<Vec<Patch>, Diagnostic> {
        let whole = self.plan.size.is_some().then_some(layer);
        let patch = |part: &Element| {
            let refuse = |why| {
                part.error(format!("layer `{}`: {why}", layer.get("name").unwrap_or_default()))
            };
            let size = size_of(part)?;
            let count = self.allowance.take(size).map_err(refuse)?;
            let filled =
                data::filled(&part.text, layer.get("encoding"), layer.get("compression"), count);
            let first = IVec2::new(part.parsed("x")?.unwrap_or(0), part.parsed("y")?.unwrap_or(0));
            Ok(Patch { first, width: size.x as usize, filled: filled.map_err(refuse)? })
        };
        whole.into_iter().chain(layer.all(Kind::Chunk)).map(patch).collect()
    }
}

fn size_of(element: &Element) -> Result<I64Vec2, Diagnostic> {
    Ok(I64Vec2::new(
        element.needed::<u32>("width")?.into(),
        element.needed::<u32>("height")?.into(),
    ))
}
