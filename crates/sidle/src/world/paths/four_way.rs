//! Shortest paths without diagonals. Every step costs the same, so a wavefront that spreads from the goal
//! finds them, and it moves through 64 cells at a time as the bits of a word.

use glam::{IVec2, UVec2};
use sidle_format::{Compass, Map};

use super::FirstSteps;
use super::connectivity::Connectivity;
use super::window::SearchWindow;

/// A block is this many cells each way, and has a bit for each in reading order.
pub(super) const SIDE: i32 = 8;
/// The order of a block's `leads`.
pub(super) const WAYS: [Compass; 4] =
    [Compass::North, Compass::West, Compass::South, Compass::East];

pub(super) const FIRST_ROW: u64 = 0xff;
pub(super) const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
pub(super) const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block {
    /// For each direction, the cells that can step that way. Once reached, a cell keeps only the
    /// directions that begin a shortest path.
    leads: [u64; 4],
    reached: u64,
    /// `reached` as its neighbours see it, on even and on odd steps: without what the step at hand adds.
    shown: [u64; 2],
    /// The latest step for which it has been listed.
    listed: u32,
}

impl Block {
    /// Round the window, so that every block has four neighbours to read.
    const MARGIN: Self = Self { leads: [0; 4], reached: 0, shown: [0; 2], listed: u32::MAX };
}

#[derive(Default)]
pub(super) struct FourWay {
    /// The window's first block and its size, in blocks.
    corner: IVec2,
    size: UVec2,
    blocks: Vec<Block>,
    /// How far the wavefront has come.
    steps: u32,
    /// The first `count` are the blocks that its next step may add to.
    front: Vec<u32>,
    count: usize,
    next: Vec<u32>,
}

impl FourWay {
    pub fn bytes(&self) -> usize {
        let lists = self.front.capacity() + self.next.capacity();
        size_of::<Block>() * self.blocks.capacity() + size_of::<u32>() * lists
    }

    pub fn clear(&mut self) {
        self.size = UVec2::ZERO;
    }

    #[inline]
    fn pitch(&self) -> usize {
        self.size.x as usize + 1
    }

    /// A cell's block, and its bit there.
    #[inline]
    fn find(&self, cell: IVec2) -> Option<(usize, u32)> {
        let (block, within) = (((cell >> 3_i32) - self.corner).as_uvec2(), cell & (SIDE - 1));
        let index = || (block.y as usize + 1) * self.pitch() + block.x as usize;
        block.cmplt(self.size).all().then(|| (index(), (within.y * SIDE + within.x) as u32))
    }

    /// The first steps from a cell that the wavefront has reached.
    #[inline]
    pub fn ways(&self, cell: IVec2) -> Option<FirstSteps> {
        let (index, bit) = self.find(cell)?;
        let Block { leads, reached, .. } = &self.blocks[index];
        let ways = (0..4).fold(0, |ways, way| ways | (leads[way] >> bit & 1) << way);
        (reached >> bit & 1 == 1).then_some(FirstSteps(ways as u8))
    }

    /// Whether the wavefront has nowhere left to go.
    pub fn is_exhausted(&self) -> bool {
        self.count == 0
    }

    /// Starts afresh.
    pub fn open(
        &mut self,
        map: &Map,
        connectivity: &mut Connectivity,
        window: SearchWindow,
        ends: &[IVec2],
    ) {
        let (first, last) = (window.first / SIDE, window.last / SIDE);
        (self.corner, self.size) = (first, (last - first + 1).as_uvec2());
        let pitch = self.pitch();
        self.blocks.clear();
        self.blocks.reserve_exact(pitch * (self.size.y as usize + 2));
        self.blocks.resize(pitch, Block::MARGIN);
        for y in first.y..=last.y {
            let exits = &connectivity.exits(map, y)[first.x as usize..=last.x as usize];
            self.blocks.extend(exits.iter().map(|&leads| Block {
                leads,
                listed: 0,
                ..Block::MARGIN
            }));
            self.blocks.push(Block::MARGIN);
        }
        self.blocks.resize(self.blocks.len() + pitch, Block::MARGIN);

        self.front.clear();
        let mobility = connectivity.mobility;
        let beside = ends.iter().flat_map(|&end| WAYS.map(|way| mobility.neighbour(map, end, way)));
        for (cell, is_end) in beside.map(|it| (it, false)).chain(ends.iter().map(|&it| (it, true)))
        {
            let Some((index, bit)) = self.find(cell) else { continue };
            let block = &mut self.blocks[index];
            if is_end {
                block.leads = block.leads.map(|leads| leads & !(1 << bit));
                block.reached |= 1 << bit;
                block.shown = [block.reached; 2];
            }
            if std::mem::replace(&mut block.listed, 1) == 0 {
                self.front.push(index as u32);
            }
        }
        (self.steps, self.count) = (0, self.front.len());
    }

    /// Spreads until it reaches `cell`, or as far as the window can be trusted.
    pub fn spread_to(&mut self, window: SearchWindow, cell: IVec2) {
        let Some((index, bit)) = self.find(cell) else { return };
        let last = (window.last % SIDE).as_uvec2();
        while self.blocks[index].reached >> bit & 1 == 0
            && self.count > 0
            && self.steps < window.reach
        {
            if window.wraps { self.step::<true>(last) } else { self.step::<false>(last) }
        }
    }

    /// `last` is where the map's last cell lies in its block.
    #[inline(never)]
    fn step<const WRAPS: bool>(&mut self, last: UVec2) {
        self.steps += 1;
        if self.next.len() < 5 * self.count {
            self.next.resize(5 * self.count, 0);
        }
        let (pitch, size, following) = (self.pitch(), self.size, self.steps + 1);
        let (blocks, next, parity) =
            (&mut self.blocks[..], &mut self.next[..], self.steps as usize % 2);
        let mut count = 0;
        for index in self.front[..self.count].iter().map(|&index| index as usize) {
            // Each neighbour, and how far the far row or column of the pair is from the first.
            let mut beside =
                [(index - pitch, 56), (index - 1, 7), (index + pitch, 56), (index + 1, 7)];
            if WRAPS {
                let (x, y) = (index % pitch, index / pitch - 1);
                let (across, down) = (size.x as usize - 1, size.y as usize - 1);
                let seams = [
                    (y == 0, index + down * pitch, 8 * last.y),
                    (x == 0, index + across, last.x),
                    (y == down, index - y * pitch, 8 * last.y),
                    (x == across, index - x, last.x),
                ];
                for (side, (is_seam, block, shift)) in beside.iter_mut().zip(seams) {
                    *side = if is_seam { (block, shift) } else { *side };
                }
            }
            let [north, west, south, east] = beside;
            let shown = |(block, _): (usize, u32)| blocks[block].shown[parity];
            let across = [
                shown(north) >> north.1 & FIRST_ROW,
                shown(west) >> west.1 & FIRST_COLUMN,
                (shown(south) & FIRST_ROW) << south.1,
                (shown(east) & FIRST_COLUMN) << east.1,
            ];
            let block = &mut blocks[index];
            let here = block.reached;
            let toward = [
                across[0] | here << 8,
                across[1] | here << 1 & !FIRST_COLUMN,
                across[2] | here >> 8,
                across[3] | here >> 1 & !LAST_COLUMN,
            ];
            let new = (0..4).fold(0, |new, way| new | toward[way] & block.leads[way]) & !here;
            (0..4).for_each(|way| block.leads[way] &= toward[way] | !new);
            (block.reached, block.shown[1 - parity]) = (here | new, here | new);

            let mut list = |block: usize, edge: u64| {
                let listed = &mut blocks[block].listed;
                let is_news = (new & edge != 0) & (*listed < following);
                (*listed, next[count]) =
                    (std::hint::select_unpredictable(is_news, following, *listed), block as u32);
                count += usize::from(is_news);
            };
            list(index, u64::MAX);
            list(north.0, FIRST_ROW);
            list(west.0, FIRST_COLUMN);
            list(south.0, FIRST_ROW << south.1);
            list(east.0, FIRST_COLUMN << east.1);
        }
        self.count = count;
        std::mem::swap(&mut self.front, &mut self.next);
    }
}
