//! What stands in each cell: tagged tiles, Cell actors and their segments.
//!
//! Invariant: a cache. It holds tags and no identities, so that a step reads one byte.

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Map, TagSet};
use smallvec::SmallVec;

const EMPTY: u8 = 0;
/// The cell's contents are in `crowds`.
const CROWDED: u8 = u8::MAX;

/// What one thing leaves in its cell: its tags, and the byte that stands for them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stamp {
    pub tags: TagSet,
    code: u8,
}

/// The sets of tags that have a byte of their own. Further sets work too, more slowly.
#[derive(Clone, Debug, Default)]
pub(crate) struct Palette(Vec<TagSet>);

impl Palette {
    pub fn stamp(&mut self, tags: TagSet) -> Stamp {
        let index = self.0.iter().position(|&known| known == tags).unwrap_or(self.0.len());
        if index == self.0.len() && index + 1 < usize::from(CROWDED) {
            self.0.push(tags);
        }
        Stamp { tags, code: (index + 1) as u8 }
    }
}

/// The things that share a cell, and how many there are of each.
pub(crate) type Crowd = SmallVec<[(Stamp, u32); 3]>;

pub(crate) struct Occupancy {
    size: IVec2,
    codes: Vec<u8>,
    tags: [TagSet; 256],
    crowds: FxHashMap<IVec2, Crowd>,
}

impl Occupancy {
    /// The map's tiles, and no actors. `palette` must already have every stamp that will be put.
    pub fn new(map: &Map, mut palette: Palette) -> Self {
        let stamps: Vec<_> = (map.kinds().iter())
            .map(|tile| (tile.tags != TagSet::NONE).then(|| palette.stamp(tile.tags)))
            .collect();
        let mut tags = [TagSet::NONE; 256];
        tags[1..=palette.0.len()].copy_from_slice(&palette.0);
        let stamp_of = |kind: &u16| stamps[usize::from(*kind)];
        let codes = map.cells().iter().map(|kind| stamp_of(kind).map_or(EMPTY, |s| s.code));
        let mut this =
            Self { size: map.size(), codes: codes.collect(), tags, crowds: <_>::default() };
        if stamps.iter().flatten().any(|stamp| stamp.code == CROWDED) {
            for (index, stamp) in (0..).zip(map.cells().iter().map(stamp_of)) {
                if let Some(stamp) = stamp.filter(|stamp| stamp.code == CROWDED) {
                    this.join(IVec2::new(index % this.size.x, index / this.size.x), stamp);
                }
            }
        }
        this
    }

    #[inline]
    fn index(&self, cell: IVec2) -> usize {
        let inside = (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32;
        if inside { (cell.y * self.size.x + cell.x) as usize } else { usize::MAX }
    }

    /// Cells without a byte, as on open floor, keep all their contents in `crowds`.
    #[inline]
    fn code(&self, cell: IVec2) -> u8 {
        self.codes.get(self.index(cell)).copied().unwrap_or(CROWDED)
    }

    /// The tags of everything in the cell, its tile included.
    #[inline]
    pub fn tags(&self, cell: IVec2) -> TagSet {
        match self.code(cell) {
            CROWDED => self.crowd_tags(cell),
            code => self.tags[usize::from(code)],
        }
    }

    /// The same, but `None` for a cell that has no tile.
    #[inline]
    pub fn look(&self, cell: IVec2) -> Option<TagSet> {
        (self.index(cell) < self.codes.len()).then(|| self.tags(cell))
    }

    #[cold]
    fn crowd_tags(&self, cell: IVec2) -> TagSet {
        self.crowds.get(&cell).into_iter().flatten().map(|(stamp, _)| stamp.tags).collect()
    }

    /// Everything in the cell, its tile included if that has tags.
    pub fn contents(&self, cell: IVec2) -> Crowd {
        match self.code(cell) {
            EMPTY => Crowd::new(),
            CROWDED => self.crowds.get(&cell).cloned().unwrap_or_default(),
            code => Crowd::from_elem((Stamp { tags: self.tags[usize::from(code)], code }, 1), 1),
        }
    }

    /// The cells that may hold more than one thing, in no particular order.
    pub fn crowds(&self) -> impl Iterator<Item = (IVec2, &Crowd)> {
        self.crowds.iter().map(|(&cell, crowd)| (cell, crowd))
    }

    #[inline]
    pub fn put(&mut self, cell: IVec2, stamp: Stamp) {
        let index = self.index(cell);
        match self.codes.get_mut(index) {
            Some(code) if *code == EMPTY && stamp.code != CROWDED => *code = stamp.code,
            _ => self.join(cell, stamp),
        }
    }

    #[inline]
    pub fn lift(&mut self, cell: IVec2, stamp: Stamp) {
        let index = self.index(cell);
        match self.codes.get_mut(index) {
            Some(code) if *code == stamp.code && stamp.code != CROWDED => *code = EMPTY,
            _ => self.leave(cell, stamp),
        }
    }

    #[cold]
    fn join(&mut self, cell: IVec2, stamp: Stamp) {
        let mut crowd = self.contents(cell);
        match crowd.iter_mut().find(|(there, _)| there.tags == stamp.tags) {
            Some((_, count)) => *count += 1,
            None => crowd.push((stamp, 1)),
        }
        self.store(cell, crowd);
    }

    #[cold]
    fn leave(&mut self, cell: IVec2, stamp: Stamp) {
        let mut crowd = self.contents(cell);
        crowd.retain(|(there, count)| {
            *count -= u32::from(there.tags == stamp.tags);
            *count > 0
        });
        self.store(cell, crowd);
    }

    fn store(&mut self, cell: IVec2, crowd: Crowd) {
        let code = match crowd[..] {
            [] => EMPTY,
            [(only, 1)] => only.code,
            _ => CROWDED,
        };
        let index = self.index(cell);
        if let Some(slot) = self.codes.get_mut(index) {
            *slot = code;
        }
        if !crowd.is_empty() && self.code(cell) == CROWDED {
            self.crowds.insert(cell, crowd);
        } else {
            self.crowds.remove(&cell);
        }
    }
}
