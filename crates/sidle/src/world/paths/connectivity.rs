//! Which steps the map allows one [`Mobility`]. All its flow fields share this.

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility};

use super::four_way::{SIDE, WAYS};

/// A row is worked out when some field first needs them.
#[derive(Default)]
pub(super) struct Connectivity {
    entrances: Vec<Box<[u8]>>,
    exits: Vec<Box<[[u64; 4]]>>,
    /// A number for each cell, such that no path joins two whose numbers differ. Empty until some search has failed.
    regions: Vec<u32>,
}

impl Connectivity {
    /// For each cell in a row, a bit for each direction: whether the neighbour that way can step in.
    pub fn entrances(&mut self, map: &Map, mobility: Mobility, row: i32) -> &[u8] {
        let entrances = |column: i32| {
            let enters = |&way: &Compass| {
                let from = mobility.neighbour(map, IVec2::new(column, row), way);
                mobility.admits(map, from) && mobility.step(map, from, way.opposite()).is_some()
            };
            mobility.directions().filter(enters).fold(0, |bits, way| bits | 1 << way as u8)
        };
        cached_row(&mut self.entrances, row, || (0..map.size().x).map(entrances).collect())
    }

    /// For each block in a row of blocks, and each of its four ways, the cells that can step that way.
    pub fn exits(&mut self, map: &Map, mobility: Mobility, row: i32) -> &[[u64; 4]] {
        let block = |column: i32| {
            let cell =
                |bit: i32| IVec2::new(column, row) * SIDE + IVec2::new(bit % SIDE, bit / SIDE);
            let mut exits = [0; 4];
            for bit in (0..SIDE * SIDE).filter(|&bit| mobility.admits(map, cell(bit))) {
                for (exits, way) in exits.iter_mut().zip(WAYS) {
                    *exits |= u64::from(mobility.step(map, cell(bit), way).is_some()) << bit;
                }
            }
            exits
        };
        cached_row(&mut self.exits, row, || (0..=(map.size().x - 1) / SIDE).map(block).collect())
    }

    /// Forgets the rows from which something of this `size` could step on a cell. If that cell `was_shut`, it may now join two regions.
    pub fn forget_near(&mut self, map: &Map, cell: IVec2, size: u8, was_shut: bool) {
        for row in (cell.y - i32::from(size)..=cell.y + 1).map(|row| row.rem_euclid(map.size().y)) {
            if let Some(entrances) = self.entrances.get_mut(row as usize) {
                *entrances = Box::default();
            }
            if let Some(exits) = self.exits.get_mut((row / SIDE) as usize) {
                *exits = Box::default();
            }
        }
        if was_shut {
            self.regions.clear();
        }
    }

    /// Whether two cells, by their place in reading order, are known to have no path between them.
    #[inline]
    pub fn separates(&self, a: usize, b: usize) -> bool {
        self.regions.get(a) != self.regions.get(b)
    }

    /// From now on a walled-off target costs no search, however it moves.
    pub fn find_regions(&mut self, map: &Map, mobility: Mobility) {
        if !self.regions.is_empty() {
            return;
        }
        // A diagonal step needs both its sides open, so it joins no further cells.
        let mobility = Mobility { diagonal: false, ..mobility };
        self.regions.resize(map.cells().len(), 0);
        for first in 0..self.regions.len() {
            let mut claim = |index: usize| {
                let is_new = self.regions[index] == 0 && mobility.admits(map, map.cell(index));
                if is_new {
                    self.regions[index] = first as u32 + 1;
                }
                is_new
            };
            if claim(first) {
                mobility.flood_fill(map, [map.cell(first)], |_, _, next| claim(next));
            }
        }
    }
}

fn cached_row<T>(rows: &mut Vec<Box<[T]>>, row: i32, fill: impl FnOnce() -> Box<[T]>) -> &[T] {
    rows.resize_with(rows.len().max(row as usize + 1), Box::default);
    let row = &mut rows[row as usize];
    if row.is_empty() {
        *row = fill();
    }
    row
}
