//! What a map has for an `import` to name.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::classes::BehaviourNames;
use super::editor_map::{Cells, EditorMap, Layer, LayerContent};
use super::routes::Lines;
use super::{MapFormat, ldtk, tiled};
use crate::link::Resolver;
use crate::{Diagnostic, Loader, Place};

/// The layers, parts and classes of a map, or of an LDtk project's first level.
#[derive(Clone, Debug, Default)]
pub struct MapContents {
    /// The levels of an LDtk project.
    pub levels: Vec<String>,
    /// Its layers of cells or of objects, in the file's order.
    pub layers: Vec<LayerContents>,
    /// Its objects' classes, in the order in which they first appear.
    pub classes: Vec<ClassContents>,
}

/// One of [`MapContents::layers`].
#[derive(Clone, Debug)]
pub struct LayerContents {
    /// Its name, after those of its groups.
    pub path: String,
    /// Whether it holds objects, and not cells.
    pub holds_objects: bool,
    /// How many objects, or cells that aren't empty.
    pub count: usize,
    /// Each part that it has any of, and how many.
    pub parts: Vec<(String, usize)>,
}

/// One of [`MapContents::classes`].
#[derive(Clone, Debug, Default)]
pub struct ClassContents {
    /// As the map spells it.
    pub name: String,
    /// How many objects have it.
    pub count: usize,
    /// How many of those have a route.
    pub routes: usize,
    /// The names of their properties.
    pub properties: Vec<String>,
    /// The behaviour that it finds by its name.
    pub behaviour: Option<String>,
}

impl Loader {
    /// What a map has for an `import` to name. Classes find behaviours as they would from `level`,
    /// which needn't exist.
    pub fn map_contents(&self, map: &Path, level: &Path) -> Result<MapContents, Diagnostic> {
        let refuse = |(cause, remedy)| Diagnostic::about(map, cause).hint(remedy);
        let (format, source) = (MapFormat::of(map).map_err(refuse)?, self.source(map)?);
        let map = match format.settled_by(&source) {
            MapFormat::Tiled => tiled::read(&source, None, self)?,
            MapFormat::Ldtk => ldtk::read(&source, None, &Place::top(&source), self)?,
            MapFormat::MovingAi => return Ok(MapContents::default()),
        };
        Ok(MapContents {
            layers: map.layers.iter().filter_map(|layer| layer_contents(layer, &map)).collect(),
            classes: classes(&map, &BehaviourNames::of(&Resolver::beside(level, self))),
            levels: map.levels,
        })
    }
}

fn layer_contents(layer: &Layer, map: &EditorMap) -> Option<LayerContents> {
    let mut parts = IndexMap::<&str, usize>::new();
    let count = match &layer.content {
        LayerContent::Cells(cells) => count_cells(cells, map, &mut parts),
        LayerContent::Objects(range) => {
            let classes = map.objects[range.clone()].iter().map(|object| &*object.class);
            for class in classes.filter(|class| !class.is_empty()) {
                *parts.entry(class).or_default() += 1;
            }
            range.len()
        }
        LayerContent::Group | LayerContent::Image => return None,
    };
    let outward = std::iter::successors(Some(layer), |inner| Some(&map.layers[inner.group?]));
    let mut path = Vec::from_iter(outward.map(|layer| &*layer.name));
    path.reverse();
    Some(LayerContents {
        path: path.join("/"),
        holds_objects: layer.cells().is_none(),
        count,
        parts: parts.into_iter().map(|(part, count)| (part.into(), count)).collect(),
    })
}

fn count_cells<'a>(
    cells: &Cells,
    map: &'a EditorMap,
    parts: &mut IndexMap<&'a str, usize>,
) -> usize {
    let mut counts = vec![0; map.kinds.all().len()];
    for kind in cells.blocks.iter().flat_map(|block| &block.kinds) {
        counts[kind.index()] += 1;
    }
    for (kind, &count) in map.kinds.all().zip(&counts).filter(|(_, count)| **count > 0) {
        // An IntGrid value that has a name needn't be listed by its number too.
        let names = map.kinds.parts(kind).iter().enumerate();
        for (_, name) in names.filter(|(nth, name)| *nth == 0 || name.parse::<u32>().is_err()) {
            *parts.entry(name).or_default() += count;
        }
    }
    counts.iter().skip(1).sum()
}

fn classes(map: &EditorMap, behaviours: &BehaviourNames) -> Vec<ClassContents> {
    let lines = Lines::of(&map.objects);
    let mut classes = IndexMap::<&str, (usize, usize, IndexSet<&String>)>::new();
    for object in map.objects.iter().filter(|object| !object.class.is_empty()) {
        let (count, routes, properties) = classes.entry(&object.class).or_default();
        *count += 1;
        *routes += usize::from(lines.route_of(object).is_ok_and(|route| !route.points.is_empty()));
        properties.extend(object.all_properties().map(|(name, _)| name));
    }
    let contents = classes.into_iter().map(|(name, (count, routes, properties))| ClassContents {
        name: name.into(),
        count,
        routes,
        properties: properties.into_iter().cloned().collect(),
        behaviour: behaviours.find(name).map(String::from),
    });
    contents.collect()
}
