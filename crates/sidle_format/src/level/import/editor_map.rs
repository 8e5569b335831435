//! A map as its editor holds it: layers and objects, in pixels.

use glam::{DVec2, I64Vec2, IVec2};

use super::paint::GlyphLayer;
use crate::{Diagnostic, Place, limits};

pub(super) struct EditorMap {
    /// The size of a cell, where no layer that is used has one.
    pub grid: DVec2,
    /// `None` for an infinite map.
    pub size: Option<DVec2>,
    pub layers: Vec<Layer>,
    pub objects: Vec<Object>,
}

pub(super) struct Layer {
    pub name: String,
    /// The index of the layer that holds it, which comes earlier.
    pub group: Option<usize>,
    pub content: LayerContent,
}

pub(super) enum LayerContent {
    Cells(Cells),
    Group,
    /// What it has in place of cells.
    Other(&'static str),
}

pub(super) struct Cells {
    /// The size of each.
    pub grid: DVec2,
    /// The top left corner of cell `(0, 0)`.
    pub offset: DVec2,
    pub blocks: Vec<CellBlock>,
}

/// A rectangle of a layer.
pub(super) struct CellBlock {
    pub first: IVec2,
    pub width: usize,
    /// In reading order.
    pub filled: Vec<bool>,
}

pub(super) struct Object {
    pub class: String,
    /// Empty if it has none.
    pub name: String,
    pub at: DVec2,
    pub route: Vec<DVec2>,
    pub properties: Vec<(String, Property)>,
    pub place: Place,
}

#[derive(Clone)]
pub(super) enum Property {
    Number(f64),
    Flag(bool),
    Text(String),
}

/// The level's cells, laid over an editor's pixels.
pub(super) struct PixelGrid {
    pub size: IVec2,
    grid: DVec2,
    /// Which of the editor's cells is the level's `(0, 0)`.
    first: DVec2,
}

impl PixelGrid {
    /// A pixel as a position, in which cells are centred on whole numbers.
    pub fn position(&self, pixel: DVec2) -> DVec2 {
        pixel / self.grid - self.first - 0.5
    }

    /// The first cell whose centre is not above or left of a pixel, held to the map's edges.
    pub fn cell_from(&self, pixel: DVec2) -> IVec2 {
        self.position(pixel).ceil().as_ivec2().clamp(IVec2::ZERO, self.size)
    }
}

impl Cells {
    /// The top left and bottom right corners of each run of filled cells along a row.
    pub fn runs(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let rows = self.blocks.iter().flat_map(|block| {
            let rows = block.filled.chunks(block.width.max(1)).zip(0..);
            rows.map(|(row, y)| (row, block.first.as_i64vec2() + I64Vec2::new(0, y)))
        });
        rows.flat_map(move |(row, mut next)| {
            row.chunk_by(bool::eq).filter_map(move |run| {
                let first = next;
                next.x += run.len() as i64;
                let corner = |cell: I64Vec2| self.offset + cell.as_dvec2() * self.grid;
                run[0].then(|| (corner(first), corner(next + I64Vec2::Y)))
            })
        })
    }
}

impl EditorMap {
    /// Cells as fine as the finest layer that is used. An infinite map is cut down to its tiles
    /// and these `points`.
    pub fn pixel_grid(
        &self,
        glyph_layers: &[GlyphLayer],
        points: impl Iterator<Item = DVec2>,
        place: &Place,
    ) -> Result<PixelGrid, Diagnostic> {
        let grids = glyph_layers.iter().map(|layer| layer.cells.grid);
        let grid = grids.reduce(DVec2::min).unwrap_or(self.grid);
        let (first, end) = match self.size {
            Some(size) => (DVec2::ZERO, (size / grid).ceil()),
            None => {
                let runs = self.layers.iter().filter_map(Layer::cells).flat_map(Cells::runs);
                let cell = |pixel: DVec2| (pixel / grid - 0.5).ceil();
                let tiles = runs.map(|(first, end)| (cell(first), cell(end)));
                let points = points.map(|at| (at / grid).floor()).map(|cell| (cell, cell + 1.0));
                tiles.chain(points).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
            }
        };
        let size = end - first;
        if !size.cmpge(DVec2::ONE).all() {
            return Err(place.error("the map is empty").hint("it needs at least one cell"));
        }
        if size.max_element() > limits::MAP_SIDE as f64 {
            return Err(place.error(limits::too_wide(size.x, size.y)));
        }
        let mut painted = CellBudget::default();
        for _ in glyph_layers {
            painted.take(size.as_i64vec2()).map_err(|why| place.error(why))?;
        }
        Ok(PixelGrid { size: size.as_ivec2(), grid, first })
    }
}

impl Object {
    /// Its place and its route, all of which must be on the map.
    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        [self.at].into_iter().chain(self.route.iter().copied())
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
        self.0 += cells;
        if self.0 > limits::LAYER_CELLS {
            let most = limits::LAYER_CELLS;
            return Err(format!("too many layers: the limit is {most} cells in all"));
        }
        Ok(cells)
    }
}
