//! Which steps the map allows one [`Mobility`]. All its flow fields share this.

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility};

use super::cost::times;
use super::four_way::{SIDE, WAYS};
use super::obstructions::Obstructions;
use super::regions::Regions;

pub(super) struct Connectivity {
    pub mobility: Mobility,
    /// The [`times`] of each kind of tile.
    pub times: Vec<[u32; 2]>,
    pub regions: Regions,
    pub obstructions: Obstructions,
    /// A row is worked out when some field first needs it.
    entrances: Vec<Box<[u8]>>,
    exits: Vec<Box<[[u64; 4]]>>,
}

impl Connectivity {
    pub fn new(map: &Map, mobility: Mobility) -> Self {
        let rows = map.size().y as usize;
        Self {
            mobility,
            times: map.kinds().iter().map(|tile| times(tile.speed)).collect(),
            regions: Regions::default(),
            obstructions: Obstructions::new(map, mobility),
            entrances: vec![Box::default(); rows],
            exits: vec![Box::default(); rows.div_ceil(SIDE as usize)],
        }
    }

    /// For each cell in a row, a bit for each direction: whether the neighbour that way can step in.
    #[inline]
    pub fn entrances(&mut self, map: &Map, y: i32) -> &[u8] {
        let row = &mut self.entrances[y as usize];
        if row.is_empty() {
            let cells = (0..map.size().x).map(|x| IVec2::new(x, y));
            *row = cells.map(|cell| entrances(map, self.mobility, cell)).collect();
        }
        row
    }

    /// For each block in a row of blocks, and each of its four ways, the cells that can step that way.
    #[inline]
    pub fn exits(&mut self, map: &Map, y: i32) -> &[[u64; 4]] {
        let row = &mut self.exits[y as usize];
        if row.is_empty() {
            let blocks = (0..=(map.size().x - 1) / SIDE).map(|x| IVec2::new(x, y));
            *row = blocks.map(|block| exits(map, self.mobility, block)).collect();
        }
        row
    }

    pub fn tile_changed(&mut self, map: &Map, cell: IVec2) {
        let mut done = None;
        for cell in cells_near(map, self.mobility, cell, 1) {
            if let Some(known) = self.entrances[cell.y as usize].get_mut(cell.x as usize) {
                *known = entrances(map, self.mobility, cell);
            }
            let block = cell / SIDE;
            if let Some(known) = self.exits[block.y as usize].get_mut(block.x as usize)
                && done.replace(block) != Some(block)
            {
                *known = exits(map, self.mobility, block);
            }
        }
    }
}

/// The cells from which an actor would cover a tile within so many steps.
pub(super) fn cells_near(
    map: &Map,
    mobility: Mobility,
    tile: IVec2,
    steps: i32,
) -> impl Iterator<Item = IVec2> {
    let (first, last) = (tile - i32::from(mobility.size) + 1 - steps, tile + steps);
    let cells =
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    cells.map(|cell| map.wrapped(cell)).filter(|&cell| map.index(cell).is_some())
}

#[inline(never)]
fn entrances(map: &Map, mobility: Mobility, cell: IVec2) -> u8 {
    let enters = |&way: &Compass| {
        let from = mobility.neighbour(map, cell, way);
        mobility.admits(map, from) && mobility.step(map, from, way.opposite()).is_some()
    };
    mobility.directions().filter(enters).fold(0, |bits, way| bits | 1 << way as u8)
}

#[inline(never)]
fn exits(map: &Map, mobility: Mobility, block: IVec2) -> [u64; 4] {
    let cell = |bit: i32| block * SIDE + IVec2::new(bit % SIDE, bit / SIDE);
    let mut exits = [0; 4];
    for bit in (0..SIDE * SIDE).filter(|&bit| mobility.admits(map, cell(bit))) {
        for (exits, way) in exits.iter_mut().zip(WAYS) {
            *exits |= u64::from(mobility.step(map, cell(bit), way).is_some()) << bit;
        }
    }
    exits
}
