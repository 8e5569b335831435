//! What stands in each cell: tagged tiles, Cell actors and their segments.
//!
//! Invariant: a cache. It holds tags and no identities, so that a step reads one byte.
//! That has a code for what is in the cell, and the tile's [`Surface`].

use std::hint::select_unpredictable;

use glam::IVec2;
use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;
use sidle_format::{Compass, Map, TagSet};
use smallvec::SmallVec;

use crate::compile::palette::{CROWDED, EDGE, EMPTY, FIRST_STAMP, Occupant, Palette};
use crate::compile::{Mode, Surface};
use crate::model::{CodeSet, PackedCell};

/// The grid's bytes alone, for the grid motor's fast path.
pub(crate) struct OccupancyBytes<'a> {
    codes: &'a mut [u8],
    pitch: u32,
    neighbours: &'a [u32; 8],
}

/// The bytes of a cell and of its neighbour.
#[derive(Clone, Copy, Default)]
pub(crate) struct StepOffsets {
    from: u32,
    to: u32,
}

impl OccupancyBytes<'_> {
    /// Whether the grid is large enough for its bytes to be worth prefetching.
    pub fn exceeds_near_cache(&self) -> bool {
        self.codes.len() > 1 << 18
    }

    /// Whether it is so large that its bytes must be prefetched a whole chunk ahead.
    pub fn exceeds_cache(&self) -> bool {
        self.codes.len() > 1 << 22
    }

    #[inline(always)]
    pub fn offsets(&self, cell: PackedCell, direction: Compass) -> StepOffsets {
        let from = cell.index(self.pitch);
        StepOffsets { from, to: from.wrapping_add(self.neighbours[direction as usize]) }
    }

    /// Prefetches what [`Self::slide`] will read. On a map of 12 million cells this halves the time of a step.
    #[inline(always)]
    pub fn prefetch(&self, offsets: StepOffsets) {
        prefetch_index(&*self.codes, offsets.from as usize);
        prefetch_index(&*self.codes, offsets.to as usize);
    }

    /// Moves the one thing in a cell to the next if that is empty, and says whether it did; or
    /// does nothing and gives `None`, if the cell has more in it or the next is on another surface,
    /// is flagged or isn't `routine`.
    ///
    /// No processor can predict whether the way is free, so neither a branch nor an address depends on it.
    #[inline(always)]
    pub fn slide(&mut self, offsets: StepOffsets, routine: CodeSet) -> Option<bool> {
        let (from, to) = (offsets.from as usize, offsets.to as usize);
        let (here, there) = (*self.codes.get(from)?, *self.codes.get(to)?);
        let free = there == Surface::of_byte(here).bits() | EMPTY;
        let is_routine = u32::from(routine.0).wrapping_shr(there.into()) & 1 == 1;
        let is_plain = (there < Surface::OTHER.bits()) & (code(here) != CROWDED);
        if !(is_routine & is_plain & (free | (code(there) != EMPTY))) {
            return None;
        }
        // Words, since a processor has no conditional move of a byte.
        let [here, there] = [here, there].map(u32::from);
        self.codes[from] = select_unpredictable(free, there, here) as u8;
        self.codes[to] = select_unpredictable(free, here, there) as u8;
        Some(free)
    }
}

#[inline(always)]
fn code(byte: u8) -> u8 {
    byte & CROWDED
}

/// The things that share a cell, and how many there are of each.
pub(crate) type Occupants = SmallVec<[(Occupant, u32); 3]>;

pub(crate) struct Occupancy {
    origin: IVec2,
    size: IVec2,
    codes: Vec<u8>,
    /// From a cell's byte to its neighbour's. A diagonal one, which no actor can coast to, leads off the grid.
    neighbours: [u32; 8],
    /// By code.
    tags: [TagSet; CROWDED as usize + 1],
    /// For each kind of tile.
    surfaces: Vec<Surface>,
    /// The bytes that are flagged, and the surface that each had.
    flagged: Vec<(usize, Surface)>,
    shared_cells: FxHashMap<IVec2, Occupants>,
}

impl Occupancy {
    /// The map's tiles, and no actors. `palette` must already have every stamp that will be put.
    pub fn new(map: &Map, mut palette: Palette) -> Self {
        let stamps: Vec<_> = (map.kinds().iter())
            .map(|tile| (tile.tags != TagSet::NONE).then(|| palette.stamp(tile.tags)))
            .collect();
        let mut tags = [TagSet::NONE; CROWDED as usize + 1];
        tags[usize::from(FIRST_STAMP)..][..palette.0.len()].copy_from_slice(&palette.0);
        let (size, pitch) = (map.size(), map.size().x as usize + 1);
        let codes = vec![EDGE; size.y as usize * pitch];
        let neighbours = Compass::ALL.map(|way| match way.is_diagonal() {
            true => 1 << 31,
            false => (way.offset().y * pitch as i32 + way.offset().x) as u32,
        });
        let mut this = Self {
            origin: map.origin(),
            size,
            codes,
            neighbours,
            tags,
            surfaces: Surface::of_kinds(map),
            flagged: Vec::new(),
            shared_cells: FxHashMap::default(),
        };
        let codes: Vec<_> = (stamps.iter().zip(&this.surfaces))
            .map(|(stamp, surface)| stamp.map_or(EMPTY, |stamp| stamp.code) | surface.bits())
            .collect();
        for (y, kinds) in map.cells().chunks((pitch - 1).max(1)).enumerate() {
            for (code, &kind) in this.codes[y * pitch..].iter_mut().zip(kinds) {
                *code = codes[usize::from(kind)];
            }
        }
        if codes.iter().any(|&byte| code(byte) == CROWDED) {
            for (index, &kind) in map.cells().iter().enumerate() {
                if let Some(stamp) = stamps[usize::from(kind)].filter(|stamp| stamp.code == CROWDED)
                {
                    this.join(map.cell(index), stamp);
                }
            }
        }
        this
    }

    /// Prefetches a cell's byte and its neighbours'.
    #[inline(always)]
    pub fn prefetch_round(&self, cell: IVec2) {
        let (cell, pitch) = ((cell - self.origin).as_i64vec2(), i64::from(self.size.x) + 1);
        for y in cell.y - 1..=cell.y + 1 {
            prefetch_index(&self.codes, (y * pitch + cell.x) as usize);
        }
    }

    #[inline]
    pub fn bytes(&mut self) -> OccupancyBytes<'_> {
        OccupancyBytes {
            codes: &mut self.codes,
            pitch: self.size.x as u32 + 1,
            neighbours: &self.neighbours,
        }
    }

    /// The place of a cell's byte, which is past them all if it has none. Each row has one more than its cells.
    #[inline]
    pub fn index(&self, cell: IVec2) -> usize {
        let cell = cell.wrapping_sub(self.origin);
        let inside = (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32;
        if inside { (cell.y * (self.size.x + 1) + cell.x) as usize } else { usize::MAX }
    }

    /// Gives a cell the surface of another kind of tile.
    pub fn resurface(&mut self, cell: IVec2, kind: u16) {
        let index = self.index(cell);
        if let Some(byte) = self.codes.get_mut(index) {
            *byte = code(*byte) | self.surfaces[usize::from(kind)].bits();
        }
    }

    /// Keeps the grid motor's fast path out of some cells, until [`Self::clear_flags`].
    #[inline]
    pub fn flag(&mut self, cells: impl Iterator<Item = IVec2>) {
        cells.for_each(|cell| {
            let index = self.index(cell);
            if let Some(byte) = self.codes.get_mut(index) {
                self.flagged.push((index, Surface::of_byte(*byte)));
                *byte |= Surface::OTHER.bits();
            }
        });
    }

    #[inline]
    pub fn clear_flags(&mut self) {
        // The first note of a cell is the one that has its own surface.
        for (index, surface) in self.flagged.drain(..).rev() {
            self.codes[index] = code(self.codes[index]) | surface.bits();
        }
    }

    /// Prefetches a cell, and those to its right and below.
    #[inline]
    pub fn prefetch_square(&self, first: IVec2) {
        let (index, pitch) = (self.index(first), self.size.x as usize + 1);
        prefetch_index(&self.codes, index);
        prefetch_index(&self.codes, index.wrapping_add(pitch));
    }

    /// Whether a cell and its eight neighbours are on the map, and have none of these tags.
    #[inline]
    pub fn is_clear_around(&self, cell: IVec2, tags: TagSet) -> bool {
        let pitch = self.size.x as usize + 1;
        let rows =
            self.codes.get(self.index(cell - 1)..).and_then(|rest| rest.get(..2 * pitch + 3));
        let Some(rows) = rows else { return false };
        let is_clear = |row: usize| {
            let codes = &rows[row * pitch..][..3];
            codes == [EMPTY; 3] || !codes.iter().any(|&code| self.is_hazard(code, tags))
        };
        is_clear(0) && is_clear(1) && is_clear(2)
    }

    /// Adds a byte for each of its own: 1 if that is off the map or may have one of these tags, or else 0.
    pub fn find_hazards(&self, tags: TagSet, found: &mut Vec<u8>) {
        let first = found.len();
        found.resize(first + self.codes.len(), 0);
        for (codes, found) in self.codes.chunks(16).zip(found[first..].chunks_mut(16)) {
            if codes != [EMPTY; 16] {
                let both = codes.iter().zip(found);
                both.for_each(|(&code, found)| *found = self.is_hazard(code, tags).into());
            }
        }
    }

    #[inline]
    fn is_hazard(&self, byte: u8, tags: TagSet) -> bool {
        let code = code(byte);
        (code == EDGE) | (code == CROWDED) | self.tags[usize::from(code)].meets(tags)
    }

    /// Cells without a byte, as on open floor, keep all their contents in `shared_cells`.
    #[inline]
    fn code(&self, cell: IVec2) -> u8 {
        self.codes.get(self.index(cell)).copied().map_or(CROWDED, code)
    }

    /// The tags of everything in the cell, its tile included.
    #[inline]
    pub fn tags(&self, cell: IVec2) -> TagSet {
        match self.code(cell) {
            CROWDED => self.shared_tags(cell),
            code => self.tags[usize::from(code)],
        }
    }

    /// The same, but `None` for a cell that has no tile.
    #[inline]
    pub fn look(&self, cell: IVec2) -> Option<TagSet> {
        (self.index(cell) < self.codes.len()).then(|| self.tags(cell))
    }

    #[cold]
    fn shared_tags(&self, cell: IVec2) -> TagSet {
        self.shared_cells.get(&cell).into_iter().flatten().map(|(stamp, _)| stamp.tags).collect()
    }

    /// Everything in the cell, its tile included if that has tags.
    pub fn contents(&self, cell: IVec2) -> Occupants {
        match self.code(cell) {
            EMPTY => Occupants::new(),
            CROWDED => self.shared_cells.get(&cell).cloned().unwrap_or_default(),
            code => {
                Occupants::from_elem((Occupant { tags: self.tags[usize::from(code)], code }, 1), 1)
            }
        }
    }

    /// The cells that may hold more than one thing, in no particular order.
    pub fn shared_cells(&self) -> impl Iterator<Item = (IVec2, &Occupants)> {
        self.shared_cells.iter().map(|(&cell, occupants)| (cell, occupants))
    }

    #[inline]
    pub fn put(&mut self, cell: IVec2, stamp: Occupant) {
        let index = self.index(cell);
        match self.codes.get_mut(index) {
            Some(byte) if code(*byte) == EMPTY && stamp.code != CROWDED => *byte |= stamp.code,
            _ => self.join(cell, stamp),
        }
    }

    #[inline]
    pub fn lift(&mut self, cell: IVec2, stamp: Occupant) {
        let index = self.index(cell);
        match self.codes.get_mut(index) {
            Some(byte) if code(*byte) == stamp.code && stamp.code != CROWDED => *byte ^= stamp.code,
            _ => self.leave(cell, stamp),
        }
    }

    /// Puts a Cell actor in each cell that it covers from `first`.
    #[inline]
    pub fn put_square(&mut self, first: IVec2, mode: &Mode) {
        match mode.size {
            1 => self.put(first, mode.stamp),
            _ => mode.mobility().square(first).for_each(|cell| self.put(cell, mode.stamp)),
        }
    }

    #[inline]
    pub fn lift_square(&mut self, first: IVec2, mode: &Mode) {
        match mode.size {
            1 => self.lift(first, mode.stamp),
            _ => mode.mobility().square(first).for_each(|cell| self.lift(cell, mode.stamp)),
        }
    }

    #[cold]
    fn join(&mut self, cell: IVec2, stamp: Occupant) {
        let mut occupants = self.contents(cell);
        match occupants.iter_mut().find(|(there, _)| there.tags == stamp.tags) {
            Some((_, count)) => *count += 1,
            None => occupants.push((stamp, 1)),
        }
        self.store(cell, occupants);
    }

    #[cold]
    fn leave(&mut self, cell: IVec2, stamp: Occupant) {
        let mut occupants = self.contents(cell);
        occupants.retain(|(there, count)| {
            *count -= u32::from(there.tags == stamp.tags);
            *count > 0
        });
        self.store(cell, occupants);
    }

    fn store(&mut self, cell: IVec2, occupants: Occupants) {
        let code = match occupants[..] {
            [] => EMPTY,
            [(only, 1)] => only.code,
            _ => CROWDED,
        };
        let index = self.index(cell);
        if let Some(byte) = self.codes.get_mut(index) {
            *byte = Surface::of_byte(*byte).bits() | code;
        }
        if !occupants.is_empty() && self.code(cell) == CROWDED {
            self.shared_cells.insert(cell, occupants);
        } else {
            self.shared_cells.remove(&cell);
        }
    }
}
