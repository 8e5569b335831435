//! Shortest paths without diagonals for a lone traveller: A* from the goal, through 64 cells at a time.
//!
//! A step away from the traveller costs A* nothing, and any other is a detour. So each round finds
//! all the cells whose paths have one more detour than those of the round before.

use std::collections::VecDeque;

use glam::{IVec2, UVec2};
use sidle_format::Map;

use super::FirstSteps;
use super::connectivity::Connectivity;
use super::four_way::{FIRST_COLUMN, FIRST_ROW, LAST_COLUMN, SIDE, WAYS};

#[derive(Clone, Copy, Default)]
struct Block {
    /// For each of [`WAYS`], the cells for which that begins a shortest path.
    leads: [u64; 4],
    reached: u64,
    /// What was `reached` before the `round` in which it was last visited.
    earlier: u64,
    round: u32,
    is_queued: bool,
    is_listed: bool,
}

impl Block {
    #[inline(always)]
    fn before(&self, round: u32) -> u64 {
        if self.round == round { self.earlier } else { self.reached }
    }
}

#[derive(Default)]
pub(super) struct Focused {
    end: IVec2,
    focus: IVec2,
    /// The window's first block and its size, in blocks. A margin of empty blocks lies round it.
    corner: IVec2,
    size: UVec2,
    blocks: Vec<Block>,
    /// No path with so many detours or fewer leaves the window.
    detours: u32,
    /// How many rounds have begun.
    round: u32,
    /// The blocks to visit in this round and in the next, by their place in the window.
    queue: VecDeque<UVec2>,
    listed: Vec<UVec2>,
}

impl Focused {
    pub fn bytes(&self) -> usize {
        let lists = self.queue.capacity() + self.listed.capacity();
        size_of::<Block>() * self.blocks.capacity() + size_of::<UVec2>() * lists
    }

    #[inline(always)]
    fn index(&self, place: UVec2) -> usize {
        (place.y as usize + 1) * (self.size.x as usize + 1) + place.x as usize
    }

    #[inline]
    fn find(&self, cell: IVec2) -> Option<(UVec2, u32)> {
        let (place, within) = (((cell >> 3_i32) - self.corner).as_uvec2(), cell & (SIDE - 1));
        place.cmplt(self.size).all().then_some((place, (within.y * SIDE + within.x) as u32))
    }

    /// The first steps from a cell that has been reached.
    #[inline]
    pub fn ways(&self, cell: IVec2) -> Option<FirstSteps> {
        let (place, bit) = self.find(cell)?;
        let Block { leads, reached, .. } = &self.blocks[self.index(place)];
        let ways = (0..4).fold(0, |ways, way| ways | (leads[way] >> bit & 1) << way);
        (reached >> bit & 1 == 1).then_some(FirstSteps(ways as u8))
    }

    /// Whether the search has nowhere left to go.
    pub fn is_exhausted(&self) -> bool {
        self.listed.is_empty() && self.detours == u32::MAX
    }

    /// Starts afresh.
    pub fn open(&mut self, map: &Map, end: IVec2, focus: IVec2) {
        (self.end, self.focus) = (end, focus);
        // The nearer a path runs to a row or a column, the less choice it has, and the more detours it needs.
        let gap = (end - focus).abs();
        self.lay_out(map, 8 + gap.x.abs_diff(gap.y) / 8);
    }

    /// Starts afresh in a larger window.
    pub fn widen(&mut self, map: &Map, cell: IVec2) {
        let (first, last) = (self.end.min(self.focus), self.end.max(self.focus));
        let outside = cell.chebyshev_distance(cell.clamp(first, last));
        self.lay_out(map, self.detours.max(outside).saturating_mul(4));
    }

    fn lay_out(&mut self, map: &Map, detours: u32) {
        let margin = detours.min(1 << 16) as i32;
        let first = map.clamp(self.end.min(self.focus) - margin) / SIDE;
        let last = map.clamp(self.end.max(self.focus) + margin) / SIDE;
        let is_whole = (first, last) == (IVec2::ZERO, map.corners().1 / SIDE);
        self.detours = if is_whole { u32::MAX } else { detours };
        (self.corner, self.size, self.round) = (first, (last - first + 1).as_uvec2(), 0);
        let blocks = self.index(UVec2::new(0, self.size.y + 1));
        self.blocks.clear();
        self.blocks.reserve_exact(blocks);
        self.blocks.resize(blocks, Block::default());
        self.listed.clear();
        self.listed.extend(self.find(self.end).map(|(place, _)| place));
    }

    /// Spreads until it reaches `cell`, or as far as the window can be trusted.
    pub fn spread_to(&mut self, map: &Map, connectivity: &mut Connectivity, cell: IVec2) {
        while self.find(cell).is_some()
            && self.ways(cell).is_none()
            && !self.listed.is_empty()
            && self.round <= self.detours
        {
            self.round += 1;
            while let Some(place) = self.listed.pop() {
                let index = self.index(place);
                (self.blocks[index].is_listed, self.blocks[index].is_queued) = (false, true);
                self.queue.push_front(place);
            }
            while let Some(place) = self.queue.pop_front() {
                let block = self.corner + place.as_ivec2();
                self.visit(place, connectivity.exits(map, block.y)[block.x as usize]);
            }
        }
    }

    #[inline(always)]
    fn visit(&mut self, place: UVec2, exits: [u64; 4]) {
        let (index, pitch, round) = (self.index(place), self.size.x as usize + 1, self.round);
        let beside = [index - pitch, index - 1, index + pitch, index + 1];
        let focus = self.focus - (self.corner + place.as_ivec2()) * SIDE;
        let rows = |count: i32| !u64::MAX.unbounded_shl(8 * count.clamp(0, SIDE) as u32);
        let columns = |count: i32| ((1 << count.clamp(0, SIDE)) - 1) * FIRST_COLUMN;
        // For each way, the cells whose step leads away from the focus.
        let onward = [rows(focus.y + 1), columns(focus.x + 1), !rows(focus.y), !columns(focus.x)];
        let onward: [u64; 4] = std::array::from_fn(|way| onward[way] & exits[way]);
        let across = |[north, west, south, east]: [u64; 4]| {
            [north >> 56, west >> 7 & FIRST_COLUMN, south << 56, (east & FIRST_COLUMN) << 7]
        };
        let within = |cells: u64| {
            [cells << 8, cells << 1 & !FIRST_COLUMN, cells >> 8, cells >> 1 & !LAST_COLUMN]
        };
        let now = across(beside.map(|other| self.blocks[other].reached));
        let then = across(beside.map(|other| self.blocks[other].before(round)));
        let end = self.find(self.end).filter(|end| round == 1 && end.0 == place);

        let block = &mut self.blocks[index];
        let (earlier, already) = (block.before(round), block.reached);
        let entered: [u64; 4] = std::array::from_fn(|way| {
            onward[way] & now[way] | exits[way] & (then[way] | within(earlier)[way])
        });
        let any = |cells: [u64; 4]| cells[0] | cells[1] | cells[2] | cells[3];
        let mut reached = already | any(entered) | end.map_or(0, |(_, bit)| 1 << bit);
        let spread = loop {
            let spread: [u64; 4] = std::array::from_fn(|way| onward[way] & within(reached)[way]);
            if any(spread) & !reached == 0 {
                break spread;
            }
            reached |= any(spread);
        };
        for way in 0..4 {
            block.leads[way] |= (entered[way] | spread[way]) & !earlier;
        }
        (block.reached, block.earlier, block.round) = (reached, earlier, round);
        block.is_queued = false;

        let added = reached & !already;
        if added == 0 {
            return;
        }
        self.list(place);
        let edges = [FIRST_ROW, FIRST_COLUMN, FIRST_ROW << 56, LAST_COLUMN];
        let is_toward_focus = [focus.y < 0, focus.x < 0, focus.y >= SIDE, focus.x >= SIDE];
        for way in (0..4).filter(|&way| added & edges[way] != 0) {
            let next = (place.as_ivec2() + WAYS[way].offset()).as_uvec2();
            if !is_toward_focus[way] {
                self.list(next);
            } else if !std::mem::replace(&mut self.blocks[beside[way]].is_queued, true) {
                self.queue.push_back(next);
            }
        }
    }

    /// For the next round.
    #[inline(always)]
    fn list(&mut self, place: UVec2) {
        if place.cmplt(self.size).all() {
            let index = self.index(place);
            if !std::mem::replace(&mut self.blocks[index].is_listed, true) {
                self.listed.push(place);
            }
        }
    }
}
