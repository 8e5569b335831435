//! A scene in characters.
//!
//! Invariant: every cell takes exactly one cell's width, whatever glyph a file asks for.

mod strokes;

use std::fmt;

use sidle::format::{Color, Outline, Tile, cell_of};
use sidle::{Compass, TagSet, Vec2};
use unicode_width::UnicodeWidthChar;

use crate::looks::{TIMBER, WHITE, mix};
use crate::{Figure, Scene, Shape, Viewport};

/// How many columns of a terminal a cell takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellWidth {
    /// One, to fit more in.
    Narrow = 1,
    /// Two, which looks square.
    Square = 2,
}

/// What stands in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextCell {
    first: char,
    second: Option<char>,
    /// The colour of its characters.
    pub ink: Color,
    /// The colour behind them.
    pub paper: Color,
}

impl TextCell {
    /// A glyph, and another beside it if there is room. One that can't be shown in line is a `?`.
    pub fn new([first, second]: [char; 2], ink: Color, paper: Color, width: CellWidth) -> Self {
        let (first, second) = match (first.width(), width) {
            (Some(2), CellWidth::Square) => (first, None),
            (Some(1), _) => (first, Some(second)),
            _ => ('?', Some(' ')),
        };
        Self { first, second: second.filter(|_| width == CellWidth::Square), ink, paper }
    }
}

impl fmt::Display for TextCell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        [self.first].iter().chain(&self.second).try_for_each(|glyph| glyph.fmt(f))
    }
}

/// A cell for each cell of a scene.
#[derive(Clone, Debug)]
pub struct TextPicture {
    viewport: Viewport,
    width: CellWidth,
    cells: Vec<TextCell>,
}

impl TextPicture {
    /// Draws the ground, then paths, then tails, then actors.
    pub fn of(scene: &Scene, width: CellWidth) -> Self {
        let bare = |cell| ground(*scene.ground.tile(cell), scene.ground.color(cell), width);
        let cells = scene.viewport.cells().map(bare).collect();
        let mut picture = Self { viewport: scene.viewport, width, cells };
        for (index, glyphs, color) in strokes::of(scene, width) {
            picture.put(Some(index), glyphs, mix(color, picture.cells[index].paper, 0.3));
        }
        let index = |at| scene.viewport.index(cell_of(at));
        for figure in &scene.figures {
            for segment in &figure.tail {
                picture.put(index(segment.at), ['o', ' '], figure.appearance.color);
            }
        }
        for figure in &scene.figures {
            let glyphs = [figure.appearance.glyph, pointer(figure)];
            let glyphs =
                if let Shape::Platform(_) = figure.shape { [glyphs[0]; 2] } else { glyphs };
            let (outline, at) = match figure.outline() {
                // In whole cells, so that it keeps its size as it moves.
                Outline::Box(size) => {
                    let size = size.round().max(Vec2::ONE);
                    let shift = Vec2::new((size.x - 1.0) / 2.0, 0.0);
                    (Outline::Box(size), cell_of(figure.pose.at - shift).as_vec2() + shift)
                }
                _ => (Outline::Square(figure.size), cell_of(figure.pose.at).as_vec2()),
            };
            for cell in outline.cells(at) {
                picture.put(scene.viewport.index(cell), glyphs, figure.appearance.color);
            }
        }
        picture
    }

    /// The cells of each row, from the top.
    pub fn rows(&self) -> impl Iterator<Item = &[TextCell]> {
        self.cells.chunks(self.viewport.size.x.max(1) as usize)
    }

    fn put(&mut self, index: Option<usize>, glyphs: [char; 2], ink: Color) {
        if let Some(cell) = index.and_then(|index| self.cells.get_mut(index)) {
            *cell = TextCell::new(glyphs, ink, cell.paper, self.width);
        }
    }
}

/// Without colour.
impl fmt::Display for TextPicture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.rows().try_for_each(|row| {
            row.iter().try_for_each(|cell| cell.fmt(f))?;
            writeln!(f)
        })
    }
}

/// Tiles keep the level's own characters, so that the picture reads without colour too. Ladders and platforms are drawn.
fn ground(tile: Tile, color: Color, width: CellWidth) -> TextCell {
    if tile.ladder || tile.one_way {
        let glyphs = match (tile.ladder, width) {
            (true, CellWidth::Square) => ['├', '┤'],
            (true, CellWidth::Narrow) => ['╫'; 2],
            (false, _) => ['▀'; 2],
        };
        return TextCell::new(glyphs, TIMBER, color, width);
    }
    let (glyphs, contrast) = match tile.glyph {
        glyph if tile.tags.meets(TagSet::WALL) => {
            ([glyph; 2], if glyph == '#' { 0.0 } else { 0.3 })
        }
        glyph if tile == Tile { glyph, ..Tile::FLOOR } && ". ".contains(glyph) => ([' '; 2], 0.0),
        glyph => ([glyph, ' '], 0.2),
    };
    TextCell::new(glyphs, mix(color, WHITE, contrast), color, width)
}

/// A ball has no front, and nor has what never moves.
fn pointer(figure: &Figure) -> char {
    const ARROWS: [char; 8] = ['↑', '↗', '→', '↘', '↓', '↙', '←', '↖'];
    let has_front = figure.mobile && !matches!(figure.shape, Shape::Ball(_));
    Compass::nearest(figure.pose.facing)
        .filter(|_| has_front)
        .map_or(' ', |way| ARROWS[way as usize])
}
