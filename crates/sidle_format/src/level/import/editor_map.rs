//! A map as its editor holds it: layers and objects, in pixels.

use std::ops::Range;
use std::rc::Rc;

use glam::{DVec2, I64Vec2, IVec2};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::shape::Shape;
use crate::{Editor, Place, Property, limits};

/// The part of a layer whose tiles have collision shapes.
pub(super) const SHAPES: &str = "shapes";

pub(super) type Properties = Vec<(String, Property)>;

pub(super) struct EditorMap {
    pub editor: Editor,
    /// The size of a cell, where no layer that is used has one.
    pub grid: DVec2,
    /// `None` for an infinite map.
    pub size: Option<DVec2>,
    pub layers: Vec<Layer>,
    pub kinds: CellKinds,
    pub objects: Vec<Object>,
    /// Those that the project defines, whether or not this map has any.
    pub classes: Vec<String>,
    /// Those of an LDtk project.
    pub levels: Vec<String>,
}

pub(super) struct Layer {
    pub name: String,
    /// The index of the layer that holds it, which comes earlier.
    pub group: Option<usize>,
    pub content: LayerContent,
}

pub(super) enum LayerContent {
    Cells(Cells),
    /// Some of the map's objects.
    Objects(Range<usize>),
    Group,
    Image,
}

pub(super) struct Cells {
    /// The size of each.
    pub grid: DVec2,
    /// The top left corner of cell `(0, 0)`.
    pub offset: DVec2,
    pub blocks: Vec<CellBlock>,
    /// What the editor could put in them, whether or not it has.
    pub palette: Rc<[CellKind]>,
}

/// A rectangle of a layer.
pub(super) struct CellBlock {
    pub first: IVec2,
    pub width: usize,
    /// In reading order.
    pub kinds: Vec<CellKind>,
}

/// What a cell holds, as far as a part's name can tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct CellKind(u16);

impl CellKind {
    pub const EMPTY: Self = Self(0);
    /// Filled, and in no part.
    pub const PLAIN: Self = Self(1);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// For each kind of cell after the plain one, the names of the parts that it is in.
#[derive(Default)]
pub(super) struct CellKinds(IndexSet<Vec<String>, FxBuildHasher>);

impl CellKinds {
    const UNNAMED: usize = 2;

    pub fn in_parts(&mut self, parts: Vec<String>) -> Result<CellKind, String> {
        if parts.is_empty() {
            return Ok(CellKind::PLAIN);
        }
        let index = u16::try_from(self.0.insert_full(parts).0 + Self::UNNAMED);
        index.map(CellKind).map_err(|_| format!("the limit is {} kinds of cell", u16::MAX))
    }

    pub fn parts(&self, kind: CellKind) -> &[String] {
        let index = kind.index().checked_sub(Self::UNNAMED);
        index.and_then(|index| self.0.get_index(index)).map_or(&[], Vec::as_slice)
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = CellKind> + use<> {
        (0..self.0.len() + Self::UNNAMED).map(|index| CellKind(index as u16))
    }
}

pub(super) struct Object {
    /// What Tiled's references know it by.
    pub id: Option<u32>,
    pub class: String,
    /// Empty if it has none.
    pub name: String,
    /// Where a body stands.
    pub at: DVec2,
    /// A point of the cell that a Cell actor takes.
    pub cell: DVec2,
    /// The middle of its bottom edge, which a box stands on. A point or a line has none.
    pub feet: Option<DVec2>,
    /// The area that it covers.
    pub shapes: Vec<Shape>,
    /// The collision shapes of its tile, if it is a tile.
    pub collision: Option<Vec<Shape>>,
    /// The corners of its polyline or polygon.
    pub line: Vec<DVec2>,
    /// An entity's fields that are arrays of points.
    pub point_arrays: Vec<(String, Vec<DVec2>)>,
    pub properties: Properties,
    /// Its class's properties that it doesn't set.
    pub defaults: Properties,
    pub place: Place,
}

impl Object {
    /// Its own first.
    pub fn all_properties(&self) -> impl Iterator<Item = &(String, Property)> {
        self.properties.iter().chain(&self.defaults)
    }

    /// The parts of its layer that it is in.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        parts_of(&self.class, self.all_properties().map(|(name, value)| (name, value)))
    }
}

/// A class, and each bool that is set. Before Tiled had types, a bool was the text `true`.
pub(super) fn parts_of<'a>(
    class: &'a str,
    properties: impl Iterator<Item = (&'a String, &'a Property)>,
) -> impl Iterator<Item = &'a str> {
    let is_set =
        |value: &Property| value.as_bool() == Some(true) || value.as_text() == Some("true");
    let set = properties.filter(move |(_, value)| is_set(value)).map(|(name, _)| name.as_str());
    Some(class).filter(|class| !class.is_empty()).into_iter().chain(set)
}

impl Cells {
    /// Each run of like cells along a row: their kind, and its top left and bottom right corners.
    pub fn runs(&self) -> impl Iterator<Item = (CellKind, DVec2, DVec2)> {
        let rows = self.blocks.iter().flat_map(|block| {
            let rows = block.kinds.chunks(block.width.max(1)).zip(0..);
            rows.map(|(row, y)| (row, block.first.as_i64vec2() + I64Vec2::new(0, y)))
        });
        rows.flat_map(move |(row, mut next)| {
            row.chunk_by(CellKind::eq).filter_map(move |run| {
                let first = next;
                next.x += run.len() as i64;
                let corner = |cell: I64Vec2| self.offset + cell.as_dvec2() * self.grid;
                (run[0] != CellKind::EMPTY)
                    .then(|| (run[0], corner(first), corner(next + I64Vec2::Y)))
            })
        })
    }
}

impl Layer {
    pub fn cells(&self) -> Option<&Cells> {
        if let LayerContent::Cells(cells) = &self.content { Some(cells) } else { None }
    }
}

/// Counts the cells that a file asks for, before any room is made for them.
#[derive(Default)]
pub(super) struct CellBudget(usize);

impl CellBudget {
    /// The number of cells in a rectangle, or why it is refused.
    pub fn take(&mut self, size: I64Vec2) -> Result<usize, String> {
        if size.min_element() < 0 || size.max_element() > limits::MAP_SIDE as i64 {
            return Err(limits::too_wide(size.x, size.y));
        }
        let cells = size.element_product() as usize;
        self.spend(cells, "layers").map(|()| cells)
    }

    /// `what` is that of which there would be too many.
    pub fn spend(&mut self, cells: usize, what: &str) -> Result<(), String> {
        self.0 = self.0.saturating_add(cells);
        if self.0 > limits::LAYER_CELLS {
            let most = limits::LAYER_CELLS;
            return Err(format!("too many {what}: the limit is {most} cells in all"));
        }
        Ok(())
    }
}
