//! What is known of the map for one way of going, whatever the goal.

use std::ops::Range;

use sidle_format::{Compass, Map};

use super::Going;

#[derive(Default)]
pub(super) struct Survey {
    /// Each cell's [`Going::entrances`], for the rows that some field has needed.
    rows: Vec<Box<[u8]>>,
    /// A number for each cell, such that no way joins two whose numbers differ. Empty until some search has failed.
    regions: Vec<u32>,
}

impl Survey {
    pub fn entrances(&mut self, map: &Map, going: Going, row: i32, columns: Range<usize>) -> &[u8] {
        self.rows.resize(map.size().y as usize, Box::default());
        let entrances = &mut self.rows[row as usize];
        if entrances.is_empty() {
            *entrances = (0..map.size().x)
                .map(|column| going.entrances(map, (column, row).into()))
                .collect();
        }
        &entrances[columns]
    }

    /// Whether two cells, by their place in reading order, are known to have no way between them.
    #[inline]
    pub fn parts(&self, a: usize, b: usize) -> bool {
        self.regions.get(a) != self.regions.get(b)
    }

    /// From now on a walled-off target costs no search, however it moves.
    pub fn find_regions(&mut self, map: &Map, going: Going) {
        if !self.regions.is_empty() {
            return;
        }
        let (regions, mut open) = (&mut self.regions, Vec::new());
        regions.resize(map.cells().len(), 0);
        for first in 0..regions.len() {
            if regions[first] == 0 && going.admits(map, map.cell(first)) {
                regions[first] = first as u32 + 1;
                open.push(map.cell(first));
            }
            while let Some(cell) = open.pop() {
                for next in
                    Compass::TIE_ORDER[..4].iter().map(|&way| going.neighbour(map, cell, way))
                {
                    if let Some(index) = map
                        .index(next)
                        .filter(|&index| regions[index] == 0 && going.admits(map, next))
                    {
                        regions[index] = first as u32 + 1;
                        open.push(next);
                    }
                }
            }
        }
    }
}
