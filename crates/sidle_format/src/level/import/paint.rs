//! Turns the layers that an `import` names into rows of characters.

use super::editor_map::{Cells, Layer, LayerContent, PixelGrid};
use crate::level::file::{ImportFile, LevelFile};
use crate::{Diagnostic, Place, Tile};

/// A layer, and the character for its cells that aren't empty.
pub(super) struct GlyphLayer<'a> {
    pub cells: &'a Cells,
    glyph: char,
}

/// The layers to paint, in order: those of `layers`, and then the walls.
pub(super) fn glyph_layers<'a>(
    layers: &'a [Layer],
    import: &ImportFile,
    level: &LevelFile,
    place: &Place,
) -> Result<Vec<GlyphLayer<'a>>, Diagnostic> {
    let (table, list) = (place.field("layers"), place.field("walls"));
    let mut wanted = Vec::new();
    for (index, (name, glyph)) in import.layers.iter().enumerate() {
        if !level.knows(*glyph) {
            let error = table.item(index).error(format!("unknown map character {glyph:?}"));
            return Err(error.hint("add it to `tiles` or `legend`"));
        }
        wanted.push((name, *glyph, table.key(index)));
    }
    for (index, name) in import.walls.iter().enumerate() {
        wanted.push((name, Tile::WALL.glyph, list.item(index)));
    }
    let mut glyph_layers = Vec::new();
    for (name, glyph, asked) in wanted {
        let found = named(layers, name, &asked)?;
        glyph_layers.extend(found.into_iter().map(|cells| GlyphLayer { cells, glyph }));
    }
    Ok(glyph_layers)
}

/// The cells of each layer that has this name or path, or is in a group that has.
fn named<'a>(layers: &'a [Layer], name: &str, asked: &Place) -> Result<Vec<&'a Cells>, Diagnostic> {
    let mut chosen = Vec::with_capacity(layers.len());
    for layer in layers {
        chosen.push(
            layer.group.is_some_and(|group| chosen[group]) || answers_to(layer, name, layers),
        );
    }
    let chosen =
        || layers.iter().zip(&chosen).filter(|(_, chosen)| **chosen).map(|(layer, _)| layer);
    let cells: Vec<_> = chosen().filter_map(Layer::cells).collect();
    let cause = match chosen().next().map(|layer| &layer.content) {
        None => format!("unknown layer `{name}`"),
        Some(LayerContent::Other(what)) if cells.is_empty() => {
            format!("the layer `{name}` holds {what}, not cells")
        }
        Some(_) => return Ok(cells),
    };
    Err(asked.error(cause).hint(listing(layers)))
}

fn answers_to(layer: &Layer, path: &str, layers: &[Layer]) -> bool {
    path.strip_suffix(&layer.name).is_some_and(|groups| {
        let outer = layer.group.zip(groups.strip_suffix('/'));
        groups.is_empty()
            || outer.is_some_and(|(group, path)| answers_to(&layers[group], path, layers))
    })
}

fn listing(layers: &[Layer]) -> String {
    const LISTED: usize = 100;
    let describe = |Layer { name, content, .. }: &Layer| match content {
        LayerContent::Cells(_) => format!("`{name}`"),
        LayerContent::Group => format!("`{name}` (a group)"),
        LayerContent::Other(what) => format!("`{name}` ({what})"),
    };
    let names = layers.iter().take(LISTED).map(describe).collect::<Vec<_>>().join(", ");
    match layers.len() {
        0 => "this map has no layers".into(),
        1..=LISTED => format!("the layers are {names}"),
        _ => format!("the layers are {names}, …"),
    }
}

pub(super) fn rows(glyph_layers: &[GlyphLayer], grid: &PixelGrid) -> Vec<String> {
    let mut rows = vec![vec![Tile::FLOOR.glyph; grid.size.x as usize]; grid.size.y as usize];
    for layer in glyph_layers {
        for (first, end) in layer.cells.runs() {
            let (first, end) = (grid.cell_from(first), grid.cell_from(end));
            for y in first.y..end.y {
                rows[y as usize][first.x as usize..end.x.max(first.x) as usize].fill(layer.glyph);
            }
        }
    }
    rows.into_iter().map(String::from_iter).collect()
}
