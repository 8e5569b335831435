//! The byte that stands for each set of tags in the occupancy grid.

use sidle_format::{Map, TagSet};

use crate::model::CodeSet;

pub(crate) const EMPTY: u8 = 0;
/// A column of these ends each row, which spares a step any test of its coordinates.
pub(crate) const EDGE: u8 = 1;
pub(crate) const FIRST_STAMP: u8 = 2;
/// The cell's contents are listed apart. The bits above these are the cell's [`Surface`](super::Surface).
pub(crate) const CROWDED: u8 = 31;

/// What one thing leaves in its cell: its tags, and the byte that stands for them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Occupant {
    pub tags: TagSet,
    pub code: u8,
}

/// The sets of tags that have a byte of their own. Further sets work too, more slowly.
#[derive(Clone, Debug, Default)]
pub(crate) struct Palette(pub Vec<TagSet>);

impl Palette {
    /// Starts with the map's tiles.
    pub fn of(map: &Map) -> Self {
        let mut palette = Self::default();
        for tile in map.kinds().iter().filter(|tile| tile.tags != TagSet::NONE) {
            palette.stamp(tile.tags);
        }
        palette
    }

    pub fn stamp(&mut self, tags: TagSet) -> Occupant {
        let index = self.0.iter().position(|&known| known == tags).unwrap_or(self.0.len());
        let code = FIRST_STAMP + index as u8;
        if index == self.0.len() && code < CROWDED {
            self.0.push(tags);
        }
        Occupant { tags, code }
    }

    /// An empty cell, the edge if it `edge_stops`, and each thing that just `stops` an actor.
    pub fn routine(&self, edge_stops: bool, stops: impl Fn(TagSet) -> bool) -> CodeSet {
        let things = self
            .0
            .iter()
            .zip(FIRST_STAMP..)
            .filter(|(tags, _)| stops(**tags))
            .map(|(_, code)| code);
        CodeSet(
            things
                .chain(edge_stops.then_some(EDGE))
                .fold(1 << EMPTY, |codes, code| codes | 1_u16.unbounded_shl(code.into())),
        )
    }
}
