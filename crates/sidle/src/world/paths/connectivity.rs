//! Which steps the map allows one [`Mobility`]. All its flow fields share this.

use glam::IVec2;
use sidle_format::{Map, Mobility, Number};

use super::cost::{speed, times};
use super::four_way::{SIDE, WAYS};
use super::obstructions::Obstructions;
use super::regions::Regions;

pub(super) struct Connectivity {
    pub mobility: Mobility,
    /// The [`times`] of each kind of tile.
    pub times: Vec<[u32; 2]>,
    /// The least of those.
    pub quickest: [u32; 2],
    pub regions: Regions,
    pub obstructions: Obstructions,
    /// A row is worked out when some field first needs it.
    entrances: Vec<Box<[Entrances]>>,
    exits: Vec<Box<[[u64; 4]]>>,
    uneven: Vec<Box<[u64]>>,
}

/// A bit for each direction: whether the neighbour that way can step into a cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Entrances {
    /// From a tile of plain floor's speed.
    pub plain: u8,
    pub uneven: u8,
}

impl Entrances {
    #[inline(always)]
    pub fn all(self) -> u8 {
        self.plain | self.uneven
    }

    pub fn close(&mut self, ways: u8) {
        (self.plain, self.uneven) = (self.plain & !ways, self.uneven & !ways);
    }
}

impl Connectivity {
    pub fn new(map: &Map, mobility: Mobility) -> Self {
        let rows = map.size().y as usize;
        let times = Vec::from_iter(map.kinds().iter().map(|tile| times(tile.speed)));
        Self {
            mobility,
            quickest: times.iter().copied().min().unwrap_or_default(),
            times,
            regions: Regions::default(),
            obstructions: Obstructions::new(map, mobility),
            entrances: vec![Box::default(); rows],
            exits: vec![Box::default(); rows.div_ceil(SIDE as usize)],
            uneven: vec![Box::default(); rows.div_ceil(SIDE as usize)],
        }
    }

    /// For each cell in a row.
    #[inline]
    pub fn entrances(&mut self, map: &Map, y: i32) -> &[Entrances] {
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

    /// For each block in a row of blocks, the cells whose tiles have another speed than plain floor.
    pub fn uneven(&mut self, map: &Map, y: i32) -> &[u64] {
        let row = &mut self.uneven[y as usize];
        if row.is_empty() {
            *row = (0..=(map.size().x - 1) / SIDE).map(|x| uneven(map, IVec2::new(x, y))).collect();
        }
        row
    }

    pub fn tile_changed(&mut self, map: &Map, cell: IVec2) {
        if let Some(known) = self.uneven[(cell.y / SIDE) as usize].get_mut((cell.x / SIDE) as usize)
        {
            *known = uneven(map, cell / SIDE);
        }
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
fn entrances(map: &Map, mobility: Mobility, cell: IVec2) -> Entrances {
    let mut all = Entrances::default();
    for way in mobility.directions() {
        let from = mobility.neighbour(map, cell, way);
        if mobility.admits(map, from) && mobility.step(map, from, way.opposite()).is_some() {
            let is_plain = map.is_even() || speed(map, from) == Number::ONE;
            *(if is_plain { &mut all.plain } else { &mut all.uneven }) |= 1 << way as u8;
        }
    }
    all
}

fn cell_in(block: IVec2, bit: i32) -> IVec2 {
    block * SIDE + IVec2::new(bit % SIDE, bit / SIDE)
}

fn uneven(map: &Map, block: IVec2) -> u64 {
    (0..SIDE * SIDE)
        .map(|bit| u64::from(speed(map, cell_in(block, bit)) != Number::ONE) << bit)
        .sum()
}

#[inline(never)]
fn exits(map: &Map, mobility: Mobility, block: IVec2) -> [u64; 4] {
    let cell = |bit| cell_in(block, bit);
    let mut exits = [0; 4];
    for bit in (0..SIDE * SIDE).filter(|&bit| mobility.admits(map, cell(bit))) {
        for (exits, way) in exits.iter_mut().zip(WAYS) {
            *exits |= u64::from(mobility.step(map, cell(bit), way).is_some()) << bit;
        }
    }
    exits
}
