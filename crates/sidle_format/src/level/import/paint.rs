//! Lays the level's cells over an editor's pixels, and paints what was picked as rows of characters.

use glam::{DVec2, IVec2};

use super::editor_map::{CellBudget, Cells, EditorMap, Layer, Object};
use super::selection::{Part, Selection};
use super::shape::Shape;
use crate::{Diagnostic, Place, Tile, limits};

/// The level's cells, laid over an editor's pixels.
pub(super) struct PixelGrid {
    size: IVec2,
    grid: DVec2,
    /// Which of the editor's cells is the level's `(0, 0)`.
    first: DVec2,
}

impl PixelGrid {
    /// Cells as fine as the finest layer that is used. An infinite map is cut down to its tiles,
    /// the shapes that are used, and these `points`.
    pub fn over(
        map: &EditorMap,
        selections: &[Selection],
        points: impl Iterator<Item = DVec2>,
        place: &Place,
    ) -> Result<Self, Diagnostic> {
        let used = || selections.iter().flat_map(|selection| &selection.layers);
        let grid = used().map(|cells| cells.grid).reduce(DVec2::min).unwrap_or(map.grid);
        let (first, end) = match map.size {
            Some(size) => (DVec2::ZERO, (size / grid).ceil()),
            None => {
                let runs = map.layers.iter().filter_map(Layer::cells).flat_map(Cells::runs);
                let shapes = selections.iter().flat_map(|it| it.shapes(map)).map(Shape::bounds);
                let cell = |pixel: DVec2| (pixel / grid - 0.5).ceil();
                let areas = runs.map(|(_, first, end)| (first, end)).chain(shapes);
                let areas = areas.map(|(first, end)| (cell(first), cell(end)));
                let points = points.map(|at| (at / grid).floor()).map(|cell| (cell, cell + 1.0));
                let boxes = areas.filter(|(first, end)| first.cmplt(*end).all()).chain(points);
                boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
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
        for _ in used() {
            painted.take(size.as_i64vec2()).map_err(|why| place.error(why))?;
        }
        let grid = Self { size: size.as_ivec2(), grid, first };
        for shape in selections.iter().flat_map(|selection| selection.shapes(map)) {
            let (first, end) = shape.bounds();
            let size = (grid.cell_from(end) - grid.cell_from(first)).max(IVec2::ZERO);
            let work = size.y as usize * (size.x as usize + shape.points());
            painted.spend(work, "shapes").map_err(|why| place.error(why))?;
        }
        Ok(grid)
    }

    /// A pixel as a position, in which cells are centred on whole numbers.
    pub fn position(&self, pixel: DVec2) -> DVec2 {
        pixel / self.grid - self.first - 0.5
    }

    /// The first cell whose centre is not above or left of a pixel, held to the map's edges.
    fn cell_from(&self, pixel: DVec2) -> IVec2 {
        self.position(pixel).ceil().as_ivec2().clamp(IVec2::ZERO, self.size)
    }
}

impl Selection<'_> {
    /// The area of one of its objects.
    pub fn shapes_of<'a>(&self, object: &'a Object) -> &'a [Shape] {
        object.collision.as_ref().filter(|_| self.part == Part::Shapes).unwrap_or(&object.shapes)
    }

    fn shapes<'a>(&self, map: &'a EditorMap) -> impl Iterator<Item = &'a Shape> {
        self.objects.iter().flat_map(|&index| self.shapes_of(&map.objects[index]))
    }
}

/// The level's rows, as they are painted.
pub(super) struct Canvas<'a> {
    grid: &'a PixelGrid,
    rows: Vec<Vec<char>>,
}

impl<'a> Canvas<'a> {
    pub fn floor(grid: &'a PixelGrid) -> Self {
        let rows = vec![vec![Tile::FLOOR.glyph; grid.size.x as usize]; grid.size.y as usize];
        Self { grid, rows }
    }

    /// Says whether it covered any cell.
    pub fn paint(&mut self, selection: &Selection, map: &EditorMap) -> bool {
        let (grid, mut has_covered) = (self.grid, false);
        for (kind, first, end) in selection.layers.iter().flat_map(|cells| cells.runs()) {
            if selection.kinds[kind.index()] {
                has_covered |=
                    self.fill(grid.cell_from(first), grid.cell_from(end), selection.glyph);
            }
        }
        for shape in selection.shapes(map) {
            let (top, bottom) = shape.bounds();
            for y in grid.cell_from(top).y..grid.cell_from(bottom).y {
                for span in shape.spans((f64::from(y) + grid.first.y + 0.5) * grid.grid.y) {
                    let [first, end] = span.map(|x| grid.cell_from(DVec2::splat(x)));
                    has_covered |= self.fill(first.with_y(y), end.with_y(y + 1), selection.glyph);
                }
            }
        }
        has_covered
    }

    /// Paints the cell that holds a pixel, if that is on the map.
    pub fn dot(&mut self, pixel: DVec2, glyph: char) {
        let cell = (self.grid.position(pixel) + 0.5).floor().as_ivec2();
        if cell.min_element() >= 0 && cell.cmplt(self.grid.size).all() {
            self.fill(cell, cell + 1, glyph);
        }
    }

    fn fill(&mut self, first: IVec2, end: IVec2, glyph: char) -> bool {
        for y in first.y..end.y {
            self.rows[y as usize][first.x as usize..end.x.max(first.x) as usize].fill(glyph);
        }
        first.cmplt(end).all()
    }

    pub fn rows(self) -> Vec<String> {
        self.rows.into_iter().map(String::from_iter).collect()
    }
}
