//! Places the actors that have a `count` on empty cells.

use std::ops::Range;

use glam::{IVec2, Vec2};

use super::Start;
use super::footprint::Footprint;
use crate::link::Faults;
use crate::{Map, Place, Stream, TagSet};

pub(super) struct Scatter {
    /// The starts to place.
    pub range: Range<usize>,
    pub corners: (IVec2, IVec2),
    /// Each entry has its own random stream, so that an edit elsewhere moves few of its actors.
    pub stream: Stream,
    pub place: Place,
}

struct FreeCells<'a> {
    map: &'a Map,
    taken: Vec<bool>,
}

impl FreeCells<'_> {
    fn take(&mut self, footprint: &Footprint, at: Vec2) {
        footprint
            .cells(at)
            .filter_map(|cell| self.map.index(cell))
            .for_each(|index| self.taken[index] = true);
    }

    fn fits(&self, footprint: &Footprint, cell: IVec2) -> bool {
        let is_free = |cell| self.map.index(cell).is_some_and(|index| !self.taken[index]);
        self.map.tile(cell).is_some_and(|tile| !tile.tags.meets(TagSet::WALL))
            && footprint.cells(cell.as_vec2()).all(is_free)
            && footprint.obstacle(cell.as_vec2(), self.map).is_none()
    }
}

/// Fills in the starts whose `at` is NaN.
pub(super) fn scatter(
    starts: &mut [Start],
    scatters: Vec<Scatter>,
    map: &Map,
    footprints: &[Footprint],
    faults: &mut Faults,
) {
    /// After so many misses in a row, it is quicker to list the cells that are left.
    const GUESSES: usize = 64;
    if scatters.is_empty() {
        return;
    }
    let mut room = FreeCells { map, taken: vec![false; map.cells().len()] };
    for start in starts.iter().filter(|start| !start.at.is_nan()) {
        room.take(&footprints[start.template.index()], start.at);
    }
    for Scatter { range, corners: (first, last), mut stream, place } in scatters {
        let (size, count) = (last - first + 1, range.len());
        let (area, cell) = (size.element_product() as usize, |n: usize| {
            first + IVec2::new(n as i32 % size.x, n as i32 / size.x)
        });
        let mut left: Option<Vec<IVec2>> = None;
        for (placed, start) in starts[range].iter_mut().enumerate() {
            let footprint = &footprints[start.template.index()];
            let fits = |&cell: &IVec2| room.fits(footprint, cell);
            let guesses = if left.is_none() { GUESSES } else { 0 };
            let found = (0..guesses).map(|_| cell(stream.below(area))).find(fits).or_else(|| {
                let left = left.get_or_insert_with(|| {
                    let mut left: Vec<_> = (0..area).map(cell).filter(fits).collect();
                    stream.shuffle(&mut left);
                    left
                });
                std::iter::from_fn(|| left.pop()).find(fits)
            });
            let Some(found) = found else {
                let error = || {
                    place.error(format!("there are empty cells for only {placed} of these {count}"))
                };
                return faults.add(|| error().hint("lower `count`, or make more room"));
            };
            start.at = found.as_vec2();
            room.take(footprint, start.at);
        }
    }
}
