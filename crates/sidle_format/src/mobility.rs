//! Who may enter a cell, as far as the tiles go.
//!
//! Invariant: the grid motor, the paths, the design warnings and the solver all ask here, so they agree.

use std::collections::VecDeque;

use glam::IVec2;

use crate::{Compass, Map, TagSet};

/// How an actor gets about on a [`Map`]: which tiles admit it, and where a step leads.
///
/// ```
/// use glam::IVec2;
/// use sidle_format::{Compass, Map, Mobility, TagSet, Tile};
///
/// let map = Map::new(2, vec![Tile::FLOOR, Tile::WALL], vec![0, 1, 0, 0], false).unwrap();
/// let walker = Mobility::blocked_by(TagSet::WALL);
/// assert_eq!(walker.step(&map, IVec2::ZERO, Compass::South), Some(IVec2::new(0, 1)));
/// // That would cut the wall's corner.
/// assert_eq!(walker.step(&map, IVec2::ZERO, Compass::SouthEast), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mobility {
    /// Tiles with one of these tags keep it out.
    pub blocked_by: TagSet,
    /// The tallest rise that it can step up.
    pub climb: f32,
    /// Whether its [`directions`](Self::directions) include the diagonals.
    pub diagonal: bool,
    /// Whether it steps across the edges of a map that wraps. Bodies don't.
    pub wraps: bool,
    /// The side of the square that it covers, in cells. Its own cell is the top left one.
    pub size: u8,
}

impl Mobility {
    /// A Cell actor that goes four ways and climbs nothing.
    #[inline]
    pub const fn blocked_by(tags: TagSet) -> Self {
        Self { blocked_by: tags, climb: 0.0, diagonal: false, wraps: true, size: 1 }
    }

    /// The directions that it chooses among, in [`Compass::TIE_ORDER`].
    #[inline]
    pub fn directions(self) -> impl Iterator<Item = Compass> {
        Compass::TIE_ORDER[..if self.diagonal { 8 } else { 4 }].iter().copied()
    }

    /// The cells that it covers when it is in this one.
    #[inline]
    pub fn square(self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        square(cell, self.size)
    }

    /// Of the cells that it covers when it is in `cell`, the nearest to `other`.
    #[inline]
    pub fn nearest_covered(self, cell: IVec2, other: IVec2) -> IVec2 {
        other.min(cell + (i32::from(self.size) - 1)).max(cell)
    }

    /// The nearest cell in which all of it is on the map, or as much as can be.
    #[inline]
    pub fn clamp(self, map: &Map, cell: IVec2) -> IVec2 {
        let (first, last) = map.corners();
        cell.min(last - (i32::from(self.size) - 1)).max(first)
    }

    /// Whether a step would take some of it off the map.
    pub fn leaves_map(self, map: &Map, from: IVec2, direction: Compass) -> bool {
        let to = self.neighbour(map, from, direction);
        self.clamp(map, to) != to
    }

    /// The cell that a step would land in, whatever is there.
    #[inline]
    pub fn neighbour(self, map: &Map, from: IVec2, direction: Compass) -> IVec2 {
        self.wrapped(map, from + direction.offset())
    }

    /// The two cells that a diagonal step passes between, or none for a straight step. No step cuts
    /// a corner, so these must be free too.
    #[inline]
    pub fn sides(self, map: &Map, from: IVec2, direction: Compass) -> impl Iterator<Item = IVec2> {
        let count = if direction.is_diagonal() { 2 } else { 0 };
        let axes = [IVec2::Y, IVec2::X].into_iter().take(count);
        axes.map(move |axis| self.wrapped(map, from + direction.offset() * axis))
    }

    #[inline]
    fn wrapped(self, map: &Map, cell: IVec2) -> IVec2 {
        if self.wraps { map.wrapped(cell) } else { cell }
    }

    /// Whether it can be in a cell at all.
    #[inline]
    pub fn admits(self, map: &Map, cell: IVec2) -> bool {
        self.can_enter(map, f32::INFINITY, cell)
    }

    /// Whether it can get into a cell with its feet at this height.
    #[inline(always)]
    pub fn can_enter(self, map: &Map, feet: f32, cell: IVec2) -> bool {
        let reach = feet + self.climb;
        is_open(map, cell, self.blocked_by, reach)
            && (self.size <= 1 || is_all_open(map, cell, self.size, self.blocked_by, reach))
    }

    /// Whether it can get into a cell from the ground at `from`.
    #[inline(always)]
    pub fn can_enter_from(self, map: &Map, from: IVec2, cell: IVec2) -> bool {
        self.can_enter(map, self.ground(map, from), cell)
    }

    /// The height of its feet when it stands in a cell.
    #[inline(always)]
    pub fn ground(self, map: &Map, cell: IVec2) -> f32 {
        if self.size <= 1 || map.is_flat() {
            map.height(cell)
        } else {
            highest(map, cell, self.size)
        }
    }

    /// Where a step from the ground at `from` leads, if the tiles allow it.
    #[inline(always)]
    pub fn step(self, map: &Map, from: IVec2, direction: Compass) -> Option<IVec2> {
        self.step_at_height(map, self.ground(map, from), from, direction)
    }

    /// The same with its feet at this height.
    #[inline(always)]
    pub fn step_at_height(
        self,
        map: &Map,
        feet: f32,
        from: IVec2,
        direction: Compass,
    ) -> Option<IVec2> {
        let is_open = |cell| self.can_enter(map, feet, cell);
        let to = self.neighbour(map, from, direction);
        (is_open(to) && self.sides(map, from, direction).all(is_open)).then_some(to)
    }

    /// Spreads breadth first from `starts`, in its [`directions`](Self::directions). `enter` is
    /// given a cell that has been reached, a direction, and the neighbour that way, both cells by
    /// [index](Map::index). It says whether to spread there, which it must say only once for a cell.
    pub fn flood_fill(
        self,
        map: &Map,
        starts: impl IntoIterator<Item = IVec2>,
        mut enter: impl FnMut(usize, Compass, usize) -> bool,
    ) {
        let mut queue = VecDeque::from_iter(starts);
        while let Some(cell) = queue.pop_front() {
            let Some(from) = map.index(cell) else { continue };
            for direction in self.directions() {
                let next = self.neighbour(map, cell, direction);
                if map.index(next).is_some_and(|to| enter(from, direction, to)) {
                    queue.push_back(next);
                }
            }
        }
    }
}

#[inline(always)]
fn is_open(map: &Map, cell: IVec2, blocked_by: TagSet, reach: f32) -> bool {
    map.tile(cell).is_some_and(|tile| !tile.stops(blocked_by, reach))
}

#[inline]
fn square(first: IVec2, size: u8) -> impl Iterator<Item = IVec2> {
    let side = i32::from(size);
    (0..side * side).map(move |index| first + IVec2::new(index % side, index / side))
}

// These two are out of line and take no `Mobility`, so that a caller can keep its own in registers.
#[inline(never)]
fn is_all_open(map: &Map, first: IVec2, size: u8, blocked_by: TagSet, reach: f32) -> bool {
    square(first, size).all(|cell| is_open(map, cell, blocked_by, reach))
}

#[inline(never)]
fn highest(map: &Map, first: IVec2, size: u8) -> f32 {
    square(first, size).map(|cell| map.height(cell)).fold(f32::MIN, f32::max)
}

#[cfg(test)]
mod tests {
    use Compass::*;

    use super::*;
    use crate::Tile;

    const WALKER: Mobility = Mobility::blocked_by(TagSet::WALL);

    /// `#` is a wall, and `^` a rise of 1.
    fn drawn(picture: &str, wraps: bool) -> Map {
        let kinds = vec![Tile::FLOOR, Tile::WALL, Tile { height: 1.0, ..Tile::FLOOR }];
        let cells = picture.chars().filter_map(|glyph| ".#^".find(glyph)).map(|kind| kind as u16);
        let width = picture.split(' ').next().unwrap().len();
        Map::new(width, kinds, cells.collect(), wraps).unwrap()
    }

    fn exits(mobility: Mobility, map: &Map, x: i32, y: i32) -> Vec<Compass> {
        mobility
            .directions()
            .filter(|&way| mobility.step(map, IVec2::new(x, y), way).is_some())
            .collect()
    }

    #[test]
    fn a_diagonal_cuts_the_corner_of_no_wall_or_rise() {
        let map = drawn(".#. ... .^.", false);
        let diagonal = Mobility { diagonal: true, ..WALKER };
        assert_eq!(exits(diagonal, &map, 1, 1), [West, East]);
        assert_eq!(
            exits(Mobility { climb: 1.0, ..diagonal }, &map, 1, 1),
            [West, South, East, SouthWest, SouthEast]
        );
    }

    #[test]
    fn a_step_crosses_the_edge_only_if_both_actor_and_map_wrap() {
        let west = |wraps, map_wraps| {
            Mobility { wraps, ..WALKER }.step(&drawn("...", map_wraps), IVec2::ZERO, West)
        };
        assert_eq!(
            [west(true, true), west(true, false), west(false, true)],
            [Some(IVec2::new(2, 0)), None, None]
        );
    }

    #[test]
    fn a_wide_actor_needs_its_whole_square_and_stands_on_the_highest_tile() {
        let wide = Mobility { size: 2, ..WALKER };
        assert_eq!(exits(wide, &drawn("... ..# ..^", false), 0, 0), [South]);
        assert_eq!(exits(wide, &drawn("..^ ...", false), 0, 0), []);
        assert_eq!(exits(wide, &drawn("..^ ^..", false), 0, 0), [East]);
    }

    #[test]
    fn a_flood_fill_reaches_the_nearest_first() {
        let map = drawn(".#.#. ...#.", false);
        let mut reached = vec![0];
        WALKER.flood_fill(&map, [IVec2::ZERO], |from, way, to| {
            let is_new = WALKER.step(&map, map.cell(from), way).is_some() && !reached.contains(&to);
            reached.extend(is_new.then_some(to));
            is_new
        });
        assert_eq!(reached, [0, 5, 6, 7, 2]);
    }
}
