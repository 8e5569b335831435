//! Paths in characters: ruled lines from cell to cell, and Braille dots for any other way.

use sidle::format::{Color, cell_of};
use sidle::{Compass, IVec2, Vec2};

use crate::{CellWidth, Scene, Viewport};

/// By the sides that a line leaves a cell through: 1 North, 2 East, 4 South, 8 West.
const LINES: [char; 16] =
    [' ', '╵', '╶', '└', '╷', '│', '┌', '├', '╴', '┘', '─', '┴', '┐', '┤', '┬', '┼'];
const EAST: usize = 2;
/// The bit of each dot of a Braille pattern, by column and row.
const DOTS: [[u8; 4]; 2] = [[0x01, 0x02, 0x04, 0x40], [0x08, 0x10, 0x20, 0x80]];

#[derive(Clone, Copy, Default)]
struct Strokes {
    sides: usize,
    dots: [u8; 2],
    color: Option<Color>,
}

struct PathGrid {
    viewport: Viewport,
    width: CellWidth,
    cells: Vec<Strokes>,
}

/// The index, the characters and the colour of each cell that a path crosses.
pub(super) fn of(
    scene: &Scene,
    width: CellWidth,
) -> impl Iterator<Item = (usize, [char; 2], Color)> {
    let cells = vec![Strokes::default(); scene.viewport.size.element_product() as usize];
    let mut grid = PathGrid { viewport: scene.viewport, width, cells };
    // Lines go last, since they hide the dots of a cell that has both.
    for ruled in [false, true] {
        for path in &scene.paths {
            for &[from, to] in path.points.array_windows() {
                match (ruled, path.on_grid && (from.x == to.x || from.y == to.y)) {
                    (true, true) => grid.rule(cell_of(from), cell_of(to), path.color),
                    (false, false) => grid.dot(from, to, path.color),
                    _ => {}
                }
            }
        }
    }
    let drawn = |(index, cell): (usize, Strokes)| Some((index, cell.glyphs(), cell.color?));
    grid.cells.into_iter().enumerate().filter_map(drawn)
}

impl Strokes {
    fn glyphs(self) -> [char; 2] {
        let braille = |dots: u8| char::from_u32(0x2800 + u32::from(dots)).filter(|_| dots != 0);
        match self.sides {
            0 => self.dots.map(|dots| braille(dots).unwrap_or(' ')),
            sides => [LINES[sides], if sides & EAST == 0 { ' ' } else { '─' }],
        }
    }
}

impl PathGrid {
    fn ink(&mut self, cell: IVec2, color: Color, draw: impl FnOnce(&mut Strokes)) {
        if let Some(strokes) = self.viewport.index(cell).and_then(|at| self.cells.get_mut(at)) {
            strokes.color = Some(color);
            draw(strokes);
        }
    }

    fn rule(&mut self, from: IVec2, to: IVec2, color: Color) {
        let near = |cell: IVec2| cell.clamp(self.viewport.first - 1, self.viewport.last() + 1);
        let (mut cell, to) = (near(from), near(to));
        while let Some(way) = Compass::of_offset(to - cell) {
            for (cell, side) in [(cell, way), (cell + way.offset(), way.opposite())] {
                self.ink(cell, color, |strokes| strokes.sides |= 1 << (side as usize / 2));
            }
            cell += way.offset();
        }
    }

    fn dot(&mut self, from: Vec2, to: Vec2, color: Color) {
        let length = from.distance(to);
        if !self.viewport.shows(from, length) {
            return;
        }
        let (steps, columns) =
            ((length * 4.0).ceil().clamp(1.0, 32_768.0), self.width as usize * 2);
        for step in 0..=steps as usize {
            let at = from.lerp(to, step as f32 / steps);
            let inside = at - cell_of(at).as_vec2() + 0.5;
            let column = ((inside.x * columns as f32) as usize).min(columns - 1);
            let row = ((inside.y * 4.0) as usize).min(3);
            self.ink(cell_of(at), color, |strokes| {
                strokes.dots[column / 2] |= DOTS[column % 2][row]
            });
        }
    }
}
