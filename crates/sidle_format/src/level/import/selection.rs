//! What a `"Layer"` or a `"Layer:part"` of an `import` picks out of the map.

use indexmap::IndexSet;

use super::editor_map::{CellKind, Cells, EditorMap, Layer, LayerContent, SHAPES};
use super::names::{NameIndex, are_alike};
use crate::diagnostic::{choices, nearest};
use crate::level::file::{ImportFile, LevelFile};
use crate::{Diagnostic, Editor, Place, Tile};

/// The cells and objects that one name picks, and the character to paint them with.
pub(super) struct Selection<'a> {
    pub glyph: char,
    pub layers: Vec<&'a Cells>,
    /// For each kind of cell, whether it is picked.
    pub kinds: Vec<bool>,
    pub objects: Vec<usize>,
    pub part: Part,
    pub asked: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Whole,
    /// By collision shapes.
    Shapes,
    /// By a value, a class or a property.
    Named,
}

/// The names to paint, in order: those of `layers`, and then the walls.
pub(super) fn wanted<'a>(
    import: &'a ImportFile,
    level: &LevelFile,
    place: &Place,
) -> Result<Vec<(&'a str, char, Place)>, Diagnostic> {
    let (table, list) = (place.field("layers"), place.field("walls"));
    let mut wanted = Vec::new();
    for (index, (name, glyph)) in import.layers.iter().enumerate() {
        if !level.knows(*glyph) {
            let error = table.item(index).error(format!("unknown map character {glyph:?}"));
            return Err(error.hint("add it to `tiles` or `legend`"));
        }
        wanted.push((&**name, *glyph, table.key(index)));
    }
    for (index, name) in import.walls.iter().enumerate() {
        wanted.push((name, Tile::WALL.glyph, list.item(index)));
    }
    Ok(wanted)
}

impl<'a> Selection<'a> {
    pub fn of(
        map: &'a EditorMap,
        name: &str,
        glyph: char,
        asked: Place,
    ) -> Result<Self, Diagnostic> {
        // A layer or a class may have a colon in its own name.
        let splits = name.rmatch_indices(':').map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
        let mut readings = [(name, None)].into_iter().chain(splits);
        let is_known = |name| map.layers.iter().any(|layer| answers_to(layer, name, &map.layers));
        let Some((name, part)) = readings.find(|&(name, _)| is_known(name)) else {
            let name = name.split(':').next().unwrap_or(name);
            return Err(unknown_layer(name, &map.layers, &asked));
        };
        let (mut layers, mut objects, mut is_image) = (Vec::new(), Vec::new(), true);
        for layer in named(&map.layers, name) {
            match &layer.content {
                LayerContent::Cells(cells) => layers.push(cells),
                LayerContent::Objects(range) => objects.extend(range.clone()),
                LayerContent::Group => {}
                LayerContent::Image => continue,
            }
            is_image = false;
        }
        if is_image {
            let error = asked.error(format!("the layer `{name}` holds an image, not cells"));
            return Err(error.hint(listing(&map.layers)));
        }
        let kinds = map.kinds.all().map(|kind| kind != CellKind::EMPTY).collect();
        let whole = Self { glyph, layers, kinds, objects, part: Part::Whole, asked };
        match part {
            Some(part) => whole.narrowed(map, name, part.trim()),
            None => Ok(whole),
        }
    }

    fn narrowed(mut self, map: &EditorMap, layer: &str, part: &str) -> Result<Self, Diagnostic> {
        let palettes = self.layers.iter().flat_map(|cells| cells.palette.iter());
        let of_cells = palettes.flat_map(|&kind| map.kinds.parts(kind)).map(String::as_str);
        let of_objects = self.objects.iter().flat_map(|&index| map.objects[index].parts());
        let mut known: IndexSet<&str> = of_cells.chain(of_objects).collect();
        if !self.objects.is_empty() {
            known.insert(SHAPES);
        }
        // A class that this level happens to lack picks nothing.
        let holds_objects = self.layers.is_empty() || !self.objects.is_empty();
        let classes = map.classes.iter().filter(|_| holds_objects);
        known.extend(classes.map(String::as_str));
        let Some(part) = NameIndex::of(known.iter().copied()).find(part).map(|at| known[at]) else {
            let error = self.asked.error(format!("the layer `{layer}` has no part `{part}`"));
            return Err(error.hint(parts_hint(part, &Vec::from_iter(known), map.editor)));
        };
        // Two tilesets may spell one part in two ways.
        let has_part = |kind| map.kinds.parts(kind).iter().any(|name| are_alike(name, part));
        self.kinds = map.kinds.all().map(has_part).collect();
        if part == SHAPES {
            return Ok(Self { part: Part::Shapes, ..self });
        }
        self.objects.retain(|&index| map.objects[index].parts().any(|name| are_alike(name, part)));
        Ok(Self { part: Part::Named, ..self })
    }
}

fn parts_hint(part: &str, known: &[&str], editor: Editor) -> String {
    match (nearest(part, known.iter().copied()), editor) {
        (Some(nearest), _) if part != SHAPES => format!("did you mean `{nearest}`?"),
        (_, Editor::Tiled) if part == SHAPES => {
            "no tile has a collision shape; draw them in Tiled's Tile Collision Editor".into()
        }
        _ if !known.is_empty() => choices(known),
        (_, Editor::Tiled) => {
            "in Tiled, open the tileset and give its tiles a class, a bool property or collision shapes".into()
        }
        (_, Editor::Ldtk) => "in LDtk, only IntGrid and entity layers have parts".into(),
    }
}

/// Each layer that has this name or path, or is in a group that has. Where a group has tiles,
/// its objects are what stands on them, and so are left out.
fn named<'a>(layers: &'a [Layer], name: &str) -> impl Iterator<Item = &'a Layer> + use<'a> {
    let itself = Vec::from_iter(layers.iter().map(|layer| answers_to(layer, name, layers)));
    let mut chosen = itself.clone();
    for (index, layer) in layers.iter().enumerate() {
        chosen[index] |= layer.group.is_some_and(|group| chosen[group]);
    }
    let has_tiles = layers.iter().zip(&chosen).any(|(it, &chosen)| chosen && it.cells().is_some());
    layers.iter().enumerate().filter_map(move |(index, layer)| {
        let is_left_out = has_tiles && !itself[index] && layer.cells().is_none();
        (chosen[index] && !is_left_out).then_some(layer)
    })
}

fn answers_to(layer: &Layer, path: &str, layers: &[Layer]) -> bool {
    path.strip_suffix(&layer.name).is_some_and(|groups| {
        let outer = layer.group.zip(groups.strip_suffix('/'));
        groups.is_empty()
            || outer.is_some_and(|(group, path)| answers_to(&layers[group], path, layers))
    })
}

pub(super) fn unknown_layer(name: &str, layers: &[Layer], asked: &Place) -> Diagnostic {
    asked.error(format!("unknown layer `{name}`")).hint(listing(layers))
}

fn listing(layers: &[Layer]) -> String {
    const LISTED: usize = 100;
    let describe = |Layer { name, content, .. }: &Layer| match content {
        LayerContent::Cells(_) => format!("`{name}`"),
        LayerContent::Group => format!("`{name}` (a group)"),
        LayerContent::Objects(_) => format!("`{name}` (objects)"),
        LayerContent::Image => format!("`{name}` (an image)"),
    };
    let names = layers.iter().take(LISTED).map(describe).collect::<Vec<_>>().join(", ");
    match layers.len() {
        0 => "this map has no layers".into(),
        1..=LISTED => format!("the layers are {names}"),
        _ => format!("the layers are {names}, …"),
    }
}
