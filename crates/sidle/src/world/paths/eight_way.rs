//! The quickest paths with diagonals, by Dijkstra's search. Plain floor has only two costs of step, so
//! two queues stand in for a heap. Only tiles of other speeds go through a real one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use glam::IVec2;
use sidle_format::{Compass, Map};

use super::FirstSteps;
use super::connectivity::{Connectivity, Entrances};
use super::cost::{DIAGONAL, STRAIGHT};
use super::window::SearchWindow;
use crate::model::RowMask;

const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct EightWay {
    window: SearchWindow,
    size: IVec2,
    /// A distance below this is final.
    settled: u32,
    distances: Vec<u32>,
    /// As [`Connectivity`] has them, less those from outside the window.
    entrances: Vec<Entrances>,
    /// Each cell's kind of tile as the search found it, unless the map is even, and the times of each kind.
    kinds: Vec<u16>,
    times: Vec<[u32; 2]>,
    /// The time of the quickest step.
    quickest: u32,
    /// The first steps from each cell that has been asked about, or else 0. Bodies ask again on every tick.
    ways: Vec<Block>,
    /// Cells reached by a straight step, and by a diagonal one. Each stays sorted by distance.
    frontier: [Queue; 2],
    /// Those whose tiles have another speed.
    uneven: BinaryHeap<Reverse<(u32, u32)>>,
}

/// A square of cells in one cache line, so that a path in any direction reads few.
#[derive(Default)]
#[repr(align(64))]
struct Block([[AtomicU8; 8]; 8]);

/// A ring of cells with their distances. Pushing is conditional without a branch.
#[derive(Default)]
struct Queue {
    slots: Vec<(u32, u32)>,
    head: usize,
    tail: usize,
}

impl Queue {
    #[inline(always)]
    fn first(&self) -> (u32, u32) {
        if self.head == self.tail {
            (UNKNOWN, 0)
        } else {
            self.slots[self.head & (self.slots.len() - 1)]
        }
    }

    #[inline(always)]
    fn make_room_for_four(&mut self) {
        if self.tail - self.head + 4 >= self.slots.len() {
            self.widen();
        }
    }

    /// With the ring laid out twice over, every entry is where the wider mask looks for it.
    #[cold]
    fn widen(&mut self) {
        self.slots.resize(self.slots.len().max(8), (0, 0));
        self.slots.extend_from_within(..);
    }
}

impl EightWay {
    pub fn bytes(&self) -> usize {
        let frontier = self.frontier[0].slots.capacity() + self.frontier[1].slots.capacity();
        4 * self.distances.capacity()
            + 2 * (self.entrances.capacity() + self.kinds.capacity())
            + size_of::<Block>() * self.ways.capacity()
            + 8 * (frontier + self.uneven.capacity())
    }

    pub fn clear(&mut self) {
        self.size = IVec2::ZERO;
    }

    /// Unused cells before and after the window, so that every cell has eight neighbours to read.
    #[inline]
    fn margin(&self) -> usize {
        self.size.x as usize + 1
    }

    #[inline]
    fn index(&self, cell: IVec2) -> Option<usize> {
        let within = cell - self.window.first;
        within
            .as_uvec2()
            .cmplt(self.size.as_uvec2())
            .all()
            .then(|| self.margin() + (within.y * self.size.x + within.x) as usize)
    }

    /// The length of the best path found so far.
    #[inline]
    pub fn distance(&self, cell: IVec2) -> u32 {
        self.index(cell).map_or(UNKNOWN, |index| self.distances[index])
    }

    /// The first steps from a cell whose distance is final.
    #[inline(always)]
    pub fn ways(&self, cell: IVec2) -> Option<FirstSteps> {
        let (within, size) = ((cell - self.window.first).as_uvec2(), self.size.as_uvec2());
        within.cmplt(size).all().then_some(())?;
        let block = self.ways.get((within.y / 8 * size.x.div_ceil(8) + within.x / 8) as usize)?;
        let known = &block.0[within.y as usize % 8][within.x as usize % 8];
        match known.load(Relaxed) {
            0 => self.find_ways(cell).inspect(|ways| known.store(ways.0, Relaxed)),
            ways => Some(FirstSteps(ways)),
        }
    }

    #[inline(never)]
    fn find_ways(&self, cell: IVec2) -> Option<FirstSteps> {
        let index = self.index(cell).filter(|&index| self.distances[index] < self.settled)?;
        Some(match self.window.wraps {
            true => self.ways_at::<true>(index),
            false => self.ways_at::<false>(index),
        })
    }

    #[inline(always)]
    fn ways_at<const WRAPS: bool>(&self, index: usize) -> FirstSteps {
        let (distances, entrances) = (&self.distances[..], &self.entrances[..self.distances.len()]);
        let times = self.kinds.get(index).map(|&kind| self.times[usize::from(kind)]);
        let (times, mut ways) = (times.unwrap_or([STRAIGHT, DIAGONAL]), 0);
        for (bit, way) in Compass::TIE_ORDER.into_iter().enumerate() {
            let next = neighbour::<WRAPS>(self.size, index, way);
            let is_nearer = distances[next]
                == distances[index].wrapping_sub(times[usize::from(way.is_diagonal())]);
            ways |= (u8::from(is_nearer) & entrances[next].all() >> way.opposite() as u8) << bit;
        }
        FirstSteps(ways)
    }

    /// Whether the search has nowhere left to go.
    pub fn is_exhausted(&self) -> bool {
        self.settled == UNKNOWN
    }

    /// Starts afresh.
    pub fn open(
        &mut self,
        map: &Map,
        connectivity: &mut Connectivity,
        window: SearchWindow,
        ends: &[IVec2],
    ) {
        let SearchWindow { first, last, .. } = window;
        (self.window, self.size, self.settled) = (window, last - first + 1, 0);

        let toward = |side: Compass| {
            if window.is_whole() {
                0
            } else {
                [7, 0, 1].iter().fold(0, |bits, &turn| bits | 1 << side.turned(turn) as u8)
            }
        };
        let width = self.size.x as usize;
        self.entrances.clear();
        let cells = self.size.element_product() as usize + 2 * self.margin();
        self.entrances.reserve_exact(cells);
        self.entrances.resize(self.margin(), Entrances::default());
        for y in first.y..=last.y {
            let start = self.entrances.len();
            self.entrances.extend_from_slice(
                &connectivity.entrances(map, y)[first.x as usize..=last.x as usize],
            );
            let row = &mut self.entrances[start..];
            row[0].close(toward(Compass::West));
            row[width - 1].close(toward(Compass::East));
            for (_, side) in [(first.y, Compass::North), (last.y, Compass::South)]
                .into_iter()
                .filter(|&(edge, _)| edge == y)
            {
                row.iter_mut().for_each(|entrances| entrances.close(toward(side)));
            }
        }
        self.entrances.resize(cells, Entrances::default());
        self.quickest = connectivity.quickest[0];
        self.uneven.clear();
        self.kinds.clear();
        if !map.is_even() {
            self.times.clone_from(&connectivity.times);
            self.kinds.resize(self.margin(), 0);
            for row in (first.y..=last.y).filter_map(|y| map.index(first.with_y(y))) {
                self.kinds.extend_from_slice(&map.cells()[row..][..width]);
            }
        }
        self.ways.clear();
        let blocks = ((self.size + 7) / 8).element_product() as usize;
        self.ways.reserve_exact(blocks);
        self.ways.resize_with(blocks, Block::default);
        self.distances.clear();
        self.distances.reserve_exact(cells);
        self.distances.resize(cells, UNKNOWN);
        for queue in &mut self.frontier {
            (queue.head, queue.tail) = (0, 0);
            queue.make_room_for_four();
        }
        for &end in ends {
            let Some(end) = self.index(end) else { continue };
            let queue = &mut self.frontier[0];
            queue.make_room_for_four();
            (self.distances[end], queue.slots[queue.tail]) = (0, (0, end as u32));
            queue.tail += 1;
        }
    }

    /// Searches until the distance of `cell` is final, or is beyond what the window can be trusted for.
    pub fn spread_to(&mut self, cell: IVec2) {
        let Some(wanted) = self.index(cell) else { return };
        let nearest = if self.window.wraps {
            self.spread::<true>(wanted)
        } else {
            self.spread::<false>(wanted)
        };
        let trusted = self.window.reach.saturating_mul(self.quickest);
        self.settled = nearest.saturating_add(self.quickest).min(trusted.saturating_add(1));
    }

    /// Gives the least distance on the frontier that it leaves.
    #[inline(never)]
    fn spread<const WRAPS: bool>(&mut self, wanted: usize) -> u32 {
        let size = self.size;
        let (distances, entrances) = (&mut self.distances[..], &self.entrances[..]);
        // On the stack, so that their ends can stay in registers.
        let [mut straight, mut diagonal] = std::mem::take(&mut self.frontier);
        let (uneven, quickest) = (&mut self.uneven, self.quickest);
        let nearest = loop {
            let aslant = diagonal.first() < straight.first();
            let plain = if aslant { diagonal.first() } else { straight.first() };
            let other = uneven.peek().map(|first| first.0).filter(|other| other.0 < plain.0);
            let (distance, index) = other.unwrap_or(plain);
            if distances[wanted] < distance.saturating_add(quickest) || distance == UNKNOWN {
                break distance;
            }
            if other.is_some() {
                uneven.pop();
            } else if aslant {
                diagonal.head += 1
            } else {
                straight.head += 1
            }
            let (index, open) = (index as usize, entrances[index as usize].plain);
            for way in RowMask::from_bits(entrances[index].uneven.into()) {
                let way = Compass::North.turned(way as u8);
                let next = neighbour::<WRAPS>(size, index, way);
                let times = self.times[usize::from(self.kinds[next])];
                let offer = distance.saturating_add(times[usize::from(way.is_diagonal())]);
                if offer < distances[next] {
                    distances[next] = offer;
                    uneven.push(Reverse((offer, next as u32)));
                }
            }
            let mut relax = |queue: &mut Queue, first: u8, cost: u32| {
                queue.make_room_for_four();
                let (mask, total) = (queue.slots.len() - 1, distance.saturating_add(cost));
                for way in [0, 2, 4, 6].map(|turn| Compass::North.turned(first + turn)) {
                    let (next, offer) = (
                        neighbour::<WRAPS>(size, index, way),
                        select_unpredictable(open >> way as u8 & 1 == 1, total, UNKNOWN),
                    );
                    let known = distances[next];
                    (distances[next], queue.slots[queue.tail & mask]) =
                        (known.min(offer), (total, next as u32));
                    queue.tail += usize::from(offer < known);
                }
            };
            relax(&mut straight, 0, STRAIGHT);
            relax(&mut diagonal, 1, DIAGONAL);
        };
        self.frontier = [straight, diagonal];
        nearest
    }
}

/// The index of a cell's neighbour, in a window of this size.
#[inline(always)]
fn neighbour<const WRAPS: bool>(size: IVec2, index: usize, way: Compass) -> usize {
    if WRAPS {
        let margin = size.x as usize + 1;
        let within = (index - margin) as i32;
        let cell = (IVec2::new(within % size.x, within / size.x) + way.offset()).rem_euclid(size);
        return margin + (cell.y * size.x + cell.x) as usize;
    }
    index.wrapping_add_signed((way.offset().y * size.x + way.offset().x) as isize)
}
