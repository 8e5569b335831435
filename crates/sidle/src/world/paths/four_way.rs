//! The quickest paths without diagonals. A wavefront spreads from the goal, through 64 cells at a time
//! as the bits of a word. A tile of another speed passes it on sooner or later than the rest.

use std::collections::VecDeque;
use std::hint::select_unpredictable;

use glam::{IVec2, UVec2};
use sidle_format::{Compass, Map};

use super::FirstSteps;
use super::connectivity::Connectivity;
use super::cost::STRAIGHT;
use super::window::SearchWindow;
use crate::model::RowMask;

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
    /// Those of `reached` that have passed the wavefront on.
    shown: u64,
    /// The cells whose tiles have another speed than plain floor.
    uneven: u64,
    /// The latest step for which it has been listed.
    listed: u32,
}

impl Block {
    /// Round the window, so that every block has four neighbours to read.
    const MARGIN: Self = Self { leads: [0; 4], reached: 0, shown: 0, uneven: 0, listed: u32::MAX };
}

/// Some cells, by block, that are all as far from the goal.
type Wave = Vec<(u32, u64)>;

/// The waves that have yet to spread, each with its distance, the nearest first.
#[derive(Default)]
struct Waves {
    pending: VecDeque<(u64, Wave)>,
    /// Kept only for their memory.
    spare: Vec<Wave>,
}

impl Waves {
    #[inline]
    fn at(&mut self, distance: u64) -> &mut Wave {
        let place = self.pending.partition_point(|wave| wave.0 < distance);
        if self.pending.get(place).is_none_or(|wave| wave.0 != distance) {
            let mut wave = self.spare.pop().unwrap_or_default();
            wave.clear();
            self.pending.insert(place, (distance, wave));
        }
        &mut self.pending[place].1
    }
}

#[derive(Default)]
pub(super) struct FourWay {
    /// The window's first block and its size, in blocks.
    corner: IVec2,
    size: UVec2,
    blocks: Vec<Block>,
    /// How many waves have spread.
    steps: u32,
    waves: Waves,
    /// The blocks that the wave at hand may add to.
    front: Vec<u32>,
    /// What it has reached that is uneven.
    delayed: Wave,
}

impl FourWay {
    pub fn bytes(&self) -> usize {
        // Two waves are at most as long as the front.
        size_of::<Block>() * self.blocks.capacity() + 36 * self.front.capacity()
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
        self.waves.pending.is_empty()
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
            let (columns, row) = (first.x as usize..=last.x as usize, self.blocks.len());
            let exits = &connectivity.exits(map, y)[columns.clone()];
            self.blocks.extend(exits.iter().map(|&leads| Block {
                leads,
                listed: 0,
                ..Block::MARGIN
            }));
            if !map.is_even() {
                let both = self.blocks[row..].iter_mut().zip(&connectivity.uneven(map, y)[columns]);
                both.for_each(|(block, &uneven)| block.uneven = uneven);
            }
            self.blocks.push(Block::MARGIN);
        }
        self.blocks.resize(self.blocks.len() + pitch, Block::MARGIN);

        self.steps = 0;
        self.waves.spare.extend(self.waves.pending.drain(..).map(|(_, wave)| wave));
        for &end in ends {
            let Some((index, bit)) = self.find(end) else { continue };
            let block = &mut self.blocks[index];
            block.leads = block.leads.map(|leads| leads & !(1 << bit));
            block.reached |= 1 << bit;
            self.waves.at(0).push((index as u32, 1 << bit));
        }
    }

    /// Spreads until it reaches `cell`, or as far as the window can be trusted.
    pub fn spread_to(
        &mut self,
        map: &Map,
        connectivity: &Connectivity,
        window: SearchWindow,
        cell: IVec2,
    ) {
        let Some((index, bit)) = self.find(cell) else { return };
        let last = (window.last % SIDE).as_uvec2();
        let trusted = u64::from(window.reach) * u64::from(connectivity.quickest[0]);
        while self.blocks[index].reached >> bit & 1 == 0
            && let Some((distance, mut wave)) =
                self.waves.pending.pop_front_if(|wave| wave.0 < trusted)
        {
            if window.wraps {
                self.step::<true>(&mut wave, last)
            } else {
                self.step::<false>(&mut wave, last)
            }
            if !wave.is_empty() {
                let next = self.waves.at(distance + u64::from(STRAIGHT));
                std::mem::swap(next, &mut wave);
                next.append(&mut wave);
            }
            self.waves.spare.push(wave);
            if !self.delayed.is_empty() {
                self.delay(distance, map, &connectivity.times);
            }
        }
    }

    /// Puts each uneven cell that a wave has reached in the wave of its own distance.
    fn delay(&mut self, distance: u64, map: &Map, times: &[[u32; 2]]) {
        let pitch = self.pitch() as u32;
        for (index, mut cells) in self.delayed.drain(..) {
            let first =
                (self.corner + UVec2::new(index % pitch, index / pitch - 1).as_ivec2()) * SIDE;
            let kind = |bit: u32| {
                let cell = first + IVec2::new(bit as i32 % SIDE, bit as i32 / SIDE);
                map.cells()[(cell.y * map.size().x + cell.x) as usize]
            };
            while cells != 0 {
                let wanted = kind(cells.trailing_zeros());
                let alike =
                    RowMask::from_bits(cells).such_that(|bit| kind(bit as u32) == wanted).bits();
                self.waves
                    .at(distance + u64::from(times[usize::from(wanted)][0]))
                    .push((index, alike));
                cells &= !alike;
            }
        }
    }

    /// Spreads one wave, and leaves in its place the plain cells that it has reached.
    /// `last` is where the map's last cell lies in its block.
    #[inline(never)]
    fn step<const WRAPS: bool>(&mut self, wave: &mut Wave, last: UVec2) {
        self.steps += 1;
        if self.front.len() < 5 * wave.len() {
            self.front.resize(5 * wave.len(), 0);
        }
        let (pitch, size, now) = (self.pitch(), self.size, self.steps);
        // Each neighbour, and how far the far row or column of the pair is from the first.
        let beside = |index: usize| {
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
            beside
        };
        let (blocks, front, mut count) = (&mut self.blocks[..], &mut self.front[..], 0);
        for &(index, cells) in &*wave {
            blocks[index as usize].shown |= cells;
            let [north, west, south, east] = beside(index as usize);
            let mut list = |block: usize, edge: u64| {
                let listed = &mut blocks[block].listed;
                let is_news = (cells & edge != 0) & (*listed < now);
                (*listed, front[count]) =
                    (select_unpredictable(is_news, now, *listed), block as u32);
                count += usize::from(is_news);
            };
            list(index as usize, u64::MAX);
            list(north.0, FIRST_ROW);
            list(west.0, FIRST_COLUMN);
            list(south.0, FIRST_ROW << south.1);
            list(east.0, FIRST_COLUMN << east.1);
        }
        wave.resize(count, (0, 0));
        let (next, mut reached) = (&mut wave[..], 0);
        for &index in &front[..count] {
            let [north, west, south, east] = beside(index as usize);
            let shown = |(block, _): (usize, u32)| blocks[block].shown;
            let across = [
                shown(north) >> north.1 & FIRST_ROW,
                shown(west) >> west.1 & FIRST_COLUMN,
                (shown(south) & FIRST_ROW) << south.1,
                (shown(east) & FIRST_COLUMN) << east.1,
            ];
            let block = &mut blocks[index as usize];
            let here = block.shown;
            let toward = [
                across[0] | here << 8,
                across[1] | here << 1 & !FIRST_COLUMN,
                across[2] | here >> 8,
                across[3] | here >> 1 & !LAST_COLUMN,
            ];
            let new =
                (0..4).fold(0, |new, way| new | toward[way] & block.leads[way]) & !block.reached;
            (0..4).for_each(|way| block.leads[way] &= toward[way] | !new);
            block.reached |= new;
            next[reached] = (index, new & !block.uneven);
            reached += usize::from(new & !block.uneven != 0);
            if new & block.uneven != 0 {
                self.delayed.push((index, new & block.uneven));
            }
        }
        wave.truncate(reached);
    }
}
