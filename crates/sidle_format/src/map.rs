//! The tile map, and the geometry of its cells.

use glam::{IVec2, Vec2};

use crate::{Number, Outline, TagSet, limits};

/// A kind of ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// The character that stands for it.
    pub glyph: char,
    /// What it is, to actors. It stops those that are `blocked_by` one of these.
    pub tags: TagSet,
    /// How far its top lies above plain floor.
    pub height: f32,
    /// Scales the speed of whoever is on it.
    pub speed: Number,
    /// It stops a box that it blocks only from above.
    pub one_way: bool,
    /// A box can climb it, and stand on its top.
    pub ladder: bool,
}

impl Tile {
    /// Plain floor.
    pub const FLOOR: Self = Self {
        glyph: '.',
        tags: TagSet::NONE,
        height: 0.0,
        speed: Number::ONE,
        one_way: false,
        ladder: false,
    };
    /// A wall.
    pub const WALL: Self = Self { glyph: '#', tags: TagSet::WALL, ..Self::FLOOR };

    /// How much a rise may exceed `climb`, so that rounding doesn't decide who gets up.
    pub const SLACK: f32 = 1e-4;

    /// Whether it stops an actor with these `blocked_by` tags that can get up to `reach`.
    #[inline]
    pub fn stops(&self, blocked_by: TagSet, reach: f32) -> bool {
        self.tags.meets(blocked_by) || self.height > reach + Self::SLACK
    }
}

/// A rectangle of tiles, or open floor with no tiles at all.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    origin: IVec2,
    size: IVec2,
    kinds: Vec<Tile>,
    cells: Vec<u16>,
    wrap: bool,
    flat: bool,
    even: bool,
    tags: TagSet,
    /// For each block of cells, how many tiles in it or within [`Self::NEAR`] of it aren't at height 0.
    rises: Vec<u8>,
}

impl Map {
    /// How far open floor stretches from the origin, in cells.
    pub const OPEN_REACH: i32 = 32_000;

    /// How many cells each way [`Self::is_flat_near`] answers for.
    pub const NEAR: i32 = 2;
    /// The side of a block of `rises`.
    const BLOCK: i32 = 4;

    /// Plain floor in every direction, for a game that has no tile map.
    pub fn open() -> Self {
        Self {
            origin: IVec2::ZERO,
            size: IVec2::ZERO,
            kinds: Vec::new(),
            cells: Vec::new(),
            wrap: false,
            flat: true,
            even: true,
            tags: TagSet::NONE,
            rises: Vec::new(),
        }
    }

    /// A map whose `cells`, in reading order, are indexes into `kinds`. `None` if they
    /// don't fill whole rows of `width`, name no kind, or exceed 4096 a side, or a height isn't finite.
    pub fn new(width: usize, kinds: Vec<Tile>, cells: Vec<u16>, wrap: bool) -> Option<Self> {
        let height = cells.len().checked_div(width)?;
        let sound = width * height == cells.len()
            && [width, height].iter().all(|side| (1..=limits::MAP_SIDE).contains(side))
            && cells.iter().max().is_some_and(|&kind| usize::from(kind) < kinds.len());
        let sound = sound && kinds.iter().all(|kind| kind.height.is_finite());
        let flat = kinds.iter().all(|kind| kind.height == 0.0);
        let even = kinds.iter().all(|kind| kind.speed == Number::ONE);
        let size = IVec2::new(width as i32, height as i32);
        let tags = kinds.iter().map(|kind| kind.tags).collect();
        let (origin, rises) = (IVec2::ZERO, Vec::new());
        let mut map =
            sound.then_some(Self { origin, size, kinds, cells, wrap, flat, even, tags, rises })?;
        if !flat {
            map.rises.resize(map.block(size - 1) + 1, 0);
            (0..map.cells.len()).for_each(|index| map.count_rise(index, 1));
        }
        Some(map)
    }

    /// The place in `rises` of a cell that is counted from the first.
    #[inline]
    fn block(&self, cell: IVec2) -> usize {
        let [x, y, last] =
            [cell.x, cell.y, self.size.x - 1].map(|it| it as usize / Self::BLOCK as usize);
        y * (last + 1) + x
    }

    /// Counts the tile at a place in reading order in or out, if it is a rise or a pit.
    #[inline]
    fn count_rise(&mut self, index: usize, change: i8) {
        if self.kinds[usize::from(self.cells[index])].height == 0.0 {
            return;
        }
        let cell = self.cell(index) - self.origin;
        let [first, last] = [-Self::NEAR, Self::NEAR]
            .map(|by| (cell + by).clamp(IVec2::ZERO, self.size - 1) / Self::BLOCK);
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let block = self.block(IVec2::new(x, y) * Self::BLOCK);
                self.rises[block] = self.rises[block].wrapping_add_signed(change);
            }
        }
    }

    /// A map of `size` columns and rows, with the tile that `tile` gives each cell. `None` if a
    /// side isn't from 1 to 4096, or there are over 65,536 kinds of tile.
    pub fn from_fn(size: IVec2, mut tile: impl FnMut(IVec2) -> Tile) -> Option<Self> {
        let fits = size.min_element() > 0 && size.max_element() as usize <= limits::MAP_SIDE;
        let cells =
            fits.then(|| (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))))?;
        let (mut kinds, mut known) = (Vec::new(), rustc_hash::FxHashMap::default());
        let kind_of = |cell| {
            let tile = tile(cell);
            let Tile { glyph, tags, height, speed, one_way, ladder } = tile;
            let key = (glyph, tags, height.to_bits(), speed, one_way, ladder);
            let kind = *known.entry(key).or_insert_with(|| {
                kinds.push(tile);
                kinds.len() - 1
            });
            u16::try_from(kind).ok()
        };
        let cells = cells.map(kind_of).collect::<Option<_>>()?;
        // So that play can put them down.
        for usual in [Tile::FLOOR, Tile::WALL] {
            if kinds.iter().all(|kind| kind.glyph != usual.glyph) && kinds.len() < 1 << 16 {
                kinds.push(usual);
            }
        }
        Self::new(size.x as usize, kinds, cells, false)
    }

    /// The same tiles, with the first of them in this cell. `None` for open floor, or if any would lie
    /// beyond [`Self::OPEN_REACH`].
    pub fn with_origin(self, origin: IVec2) -> Option<Self> {
        let fits = origin.min_element() >= -Self::OPEN_REACH
            && origin.saturating_add(self.size).max_element() <= Self::OPEN_REACH;
        (fits && !self.is_open()).then_some(Self { origin, ..self })
    }

    /// Its top left cell, which for a level's own map is `(0, 0)`.
    #[inline]
    pub fn origin(&self) -> IVec2 {
        self.origin
    }

    /// Whether it has tiles, from cell `(0, 0)` on.
    #[inline]
    pub fn starts_at_zero(&self) -> bool {
        !self.is_open() && self.origin == IVec2::ZERO
    }

    /// Columns and rows; zero for open floor.
    #[inline]
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Whether this is [`Map::open`].
    #[inline]
    pub fn is_open(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether every tile is at height 0.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.flat
    }

    /// True only if every tile within [`Self::NEAR`] of a cell is at height 0.
    #[inline]
    pub fn is_flat_near(&self, cell: IVec2) -> bool {
        self.flat || (self.index(cell).is_some() && self.rises[self.block(cell - self.origin)] == 0)
    }

    /// Whether every tile has a `speed` of 1.
    #[inline]
    pub fn is_even(&self) -> bool {
        self.even
    }

    /// Whether Cell actors step across opposite edges.
    #[inline]
    pub fn wraps(&self) -> bool {
        self.wrap
    }

    /// The kinds of tile that the map may hold.
    pub fn kinds(&self) -> &[Tile] {
        &self.kinds
    }

    /// The index of the kind of tile that a character stands for.
    pub fn kind_of(&self, glyph: char) -> Option<u16> {
        let kind = |glyph| self.kinds.iter().rposition(|tile| tile.glyph == glyph);
        kind(glyph).or_else(|| kind('.').filter(|_| glyph == ' ')).map(|kind| kind as u16)
    }

    /// The index of a kind of tile. [`Tile::FLOOR`] and [`Tile::WALL`] stand for the map's own `.` and `#`.
    pub fn kind_like(&self, tile: Tile) -> Option<u16> {
        let same = self.kinds.iter().rposition(|kind| *kind == tile).map(|kind| kind as u16);
        same.or_else(|| {
            self.kind_of(tile.glyph).filter(|_| [Tile::FLOOR, Tile::WALL].contains(&tile))
        })
    }

    /// Gives the cell at a place in reading order another kind of tile, if there is such a cell and such a kind.
    pub fn set_kind(&mut self, index: usize, kind: u16) {
        if index < self.cells.len() && usize::from(kind) < self.kinds.len() {
            self.count_rise(index, -1);
            self.cells[index] = kind;
            self.count_rise(index, 1);
        }
    }

    /// Each cell's index into [`Map::kinds`], in reading order.
    pub fn cells(&self) -> &[u16] {
        &self.cells
    }

    /// The cell's place in reading order, if it has a tile.
    #[inline]
    pub fn index(&self, cell: IVec2) -> Option<usize> {
        let cell = cell.wrapping_sub(self.origin);
        let inside = (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32;
        inside.then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    /// The cell at a place in reading order.
    #[inline]
    pub fn cell(&self, index: usize) -> IVec2 {
        let width = self.size.x.max(1);
        self.origin + IVec2::new(index as i32 % width, index as i32 / width)
    }

    /// Every tag that some kind of tile has.
    #[inline]
    pub fn tags(&self) -> TagSet {
        self.tags
    }

    /// The tile in a cell, or `None` beyond the edge.
    #[inline]
    pub fn tile(&self, cell: IVec2) -> Option<&Tile> {
        match self.index(cell) {
            Some(index) => Some(&self.kinds[usize::from(self.cells[index])]),
            None => (self.is_open() && self.clamp(cell) == cell).then_some(&Tile::FLOOR),
        }
    }

    /// The height of the ground in a cell; 0 beyond the edge.
    #[inline]
    pub fn height(&self, cell: IVec2) -> f32 {
        if self.flat { 0.0 } else { self.tile(cell).map_or(0.0, |tile| tile.height) }
    }

    /// The first and the last cell.
    #[inline]
    pub fn corners(&self) -> (IVec2, IVec2) {
        match self.is_open() {
            true => (IVec2::splat(-Self::OPEN_REACH), IVec2::splat(Self::OPEN_REACH)),
            false => (self.origin, self.origin + self.size - 1),
        }
    }

    /// The nearest cell that is on the map.
    #[inline]
    pub fn clamp(&self, cell: IVec2) -> IVec2 {
        let (first, last) = self.corners();
        cell.clamp(first, last)
    }

    /// The gap between two cells, across the edges if the map wraps and that is shorter.
    #[inline]
    pub fn short_gap(&self, gap: IVec2) -> IVec2 {
        let is_long = gap.abs().cmpgt(self.size / 2);
        if self.wrap { IVec2::select(is_long, gap - gap.signum() * self.size, gap) } else { gap }
    }

    /// Where a step into `cell` lands: across the map if it wraps, or else there.
    #[inline]
    pub fn wrapped(&self, cell: IVec2) -> IVec2 {
        match self.wrap && self.index(cell).is_none() {
            true => self.origin + cell.wrapping_sub(self.origin).rem_euclid(self.size),
            false => cell,
        }
    }
}

/// The cell that holds a point. Cell `(3, 2)` is centred on `(3.0, 2.0)`.
#[inline]
pub fn cell_of(point: Vec2) -> IVec2 {
    // `floor` is a library call on baseline x86-64, and a cast checks its range. Adding this rounds
    // to a whole number, and leaves that in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let shifted = (point + 0.5).clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_dvec2();
    let floor = |part: f64| {
        let rounded = part + ROUNDER;
        rounded.to_bits() as i32 - i32::from(rounded - ROUNDER > part)
    };
    IVec2::new(floor(shifted.x), floor(shifted.y))
}

/// The cells that a disc overlaps, in reading order. One that it merely rests against is left out.
pub fn cells_under(centre: Vec2, radius: f32) -> impl Iterator<Item = IVec2> {
    Outline::Disc(radius).cells(centre)
}

/// The cells that an actor takes up: those under a body of this radius, or else a Cell actor's square.
pub fn cells_covered(at: Vec2, radius: Option<f32>, size: u8) -> impl Iterator<Item = IVec2> {
    let side = i32::from(size);
    let corners = (0..side * side).map(move |index| IVec2::new(index % side, index / side));
    corners.flat_map(move |corner| cells_under(at + corner.as_vec2(), radius.unwrap_or(0.25)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn a_place_is_called_flat_only_if_no_rise_is_near() {
        let rise = Tile { height: -0.5, ..Tile::FLOOR };
        let cells = (0..23 * 18).map(|index| u16::from(index == 100)).collect();
        let map = Map::new(23, vec![Tile::FLOOR, rise], cells, false);
        let mut map = map.and_then(|map| map.with_origin(IVec2::new(-5, 3))).unwrap();
        let (mut random, mut flat) = (Stream::new(0, "rises", 1), 0);
        for _ in 0..200 {
            let index = random.below(map.cells().len());
            map.set_kind(index, 1);
            for cell in (0..map.cells().len())
                .map(|index| map.cell(index))
                .filter(|&it| map.is_flat_near(it))
            {
                let mut near = (0..25).map(|it| cell + IVec2::new(it % 5, it / 5) - Map::NEAR);
                assert!(near.all(|cell| map.height(cell) == 0.0), "{cell}");
                flat += 1;
            }
            map.set_kind(index, 0);
        }
        assert!(flat > 200 * 23 * 18 / 2, "{flat}");
    }
}
