//! The distance from every cell to one goal, worked out only as far as anyone has asked.
//!
//! It covers a window round the goal, which is widened when a way may lead out of it,
//! so that a short search needs little memory.

use std::hint::select_unpredictable;

use glam::IVec2;
use sidle_format::{Compass, Map};

use super::Going;
use super::survey::Survey;

const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Field {
    goal: IVec2,
    going: Going,
    /// The tick on which it was last asked about.
    pub asked: u32,
    /// The window's first cell and its size.
    corner: IVec2,
    size: IVec2,
    /// No way that is this long or shorter leaves the window.
    trusted: u32,
    distances: Vec<u32>,
    /// As the survey has them, but for those from outside the window.
    entrances: Vec<u8>,
    /// Cells reached by a straight step, and by a diagonal one. Each stays sorted by distance.
    frontier: [Queue; 2],
}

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

impl Field {
    pub fn key(&self) -> (IVec2, Going) {
        (self.goal, self.going)
    }

    pub fn bytes(&self) -> usize {
        let frontier = self.frontier[0].slots.capacity() + self.frontier[1].slots.capacity();
        size_of::<Self>() + 4 * self.distances.capacity() + self.entrances.capacity() + 8 * frontier
    }

    pub fn aim_at(&mut self, goal: IVec2, going: Going) {
        (self.goal, self.going, self.size, self.trusted) = (goal, going, IVec2::ZERO, 0);
    }

    /// Unused cells before and after the window, so that every cell has eight neighbours to read.
    #[inline]
    fn margin(&self) -> usize {
        self.size.x as usize + 1
    }

    #[inline]
    fn index(&self, cell: IVec2) -> Option<usize> {
        let within = cell - self.corner;
        within
            .as_uvec2()
            .cmplt(self.size.as_uvec2())
            .all()
            .then(|| self.margin() + (within.y * self.size.x + within.x) as usize)
    }

    /// The length of the best way found so far.
    #[inline]
    pub fn distance(&self, cell: IVec2) -> u32 {
        self.index(cell).map_or(UNKNOWN, |index| self.distances[index])
    }

    /// Searches outward until the distance of `cell`, and so of all that are nearer, is final.
    #[inline]
    pub fn grow_to(&mut self, map: &Map, survey: &mut Survey, cell: IVec2) -> Option<u32> {
        loop {
            let found = self.index(cell).and_then(|index| self.search(index));
            if self.trusted == UNKNOWN || found.is_some_and(|distance| distance <= self.trusted) {
                return found;
            }
            let reach = (self.trusted / Going::STRAIGHT) as i32;
            self.open(
                map,
                survey,
                (4 * reach).max(2 * cell.manhattan_distance(self.goal) as i32).max(4),
            );
        }
    }

    /// Starts afresh, over the cells within `reach` of the goal on each axis.
    fn open(&mut self, map: &Map, survey: &mut Survey, reach: i32) {
        let (first, last) = (map.clamp(self.goal - reach), map.clamp(self.goal + reach));
        let at_an_edge = first != self.goal - reach || last != self.goal + reach;
        let whole = (first, last) == map.corners() || (self.going.wraps() && at_an_edge);
        let (first, last) = if whole { map.corners() } else { (first, last) };
        (self.corner, self.size) = (first, last - first + 1);
        self.trusted = if whole { UNKNOWN } else { reach as u32 * Going::STRAIGHT };

        let toward = |side: Compass| {
            if whole {
                0
            } else {
                [7, 0, 1].iter().fold(0, |bits, &turn| bits | 1 << side.turned(turn) as u8)
            }
        };
        let width = self.size.x as usize;
        self.entrances.clear();
        let cells = self.size.element_product() as usize + 2 * self.margin();
        self.entrances.reserve_exact(cells);
        self.entrances.resize(self.margin(), 0);
        for y in first.y..=last.y {
            let start = self.entrances.len();
            self.entrances.extend_from_slice(survey.entrances(
                map,
                self.going,
                y,
                first.x as usize..last.x as usize + 1,
            ));
            let row = &mut self.entrances[start..];
            row[0] &= !toward(Compass::West);
            row[width - 1] &= !toward(Compass::East);
            for (_, side) in [(first.y, Compass::North), (last.y, Compass::South)]
                .into_iter()
                .filter(|&(edge, _)| edge == y)
            {
                row.iter_mut().for_each(|entrances| *entrances &= !toward(side));
            }
        }
        self.distances.clear();
        self.distances.reserve_exact(cells);
        self.distances.resize(cells, UNKNOWN);
        for queue in &mut self.frontier {
            (queue.head, queue.tail) = (0, 0);
            queue.make_room_for_four();
        }
        if let Some(goal) = self.index(self.goal) {
            (self.distances[goal], self.frontier[0].slots[0], self.frontier[0].tail) =
                (0, (0, goal as u32), 1);
        }
    }

    #[inline]
    fn search(&mut self, wanted: usize) -> Option<u32> {
        let nearest = self.frontier[0].first().0.min(self.frontier[1].first().0);
        if self.distances[wanted] < nearest.saturating_add(Going::STRAIGHT) {
            return Some(self.distances[wanted]);
        }
        match (self.going.is_diagonal(), self.going.wraps() && self.trusted == UNKNOWN) {
            (false, false) => self.spread::<false, false>(wanted),
            (false, true) => self.spread::<false, true>(wanted),
            (true, false) => self.spread::<true, false>(wanted),
            (true, true) => self.spread::<true, true>(wanted),
        }
    }

    #[inline(never)]
    fn spread<const DIAGONAL: bool, const WRAPS: bool>(&mut self, wanted: usize) -> Option<u32> {
        let (size, margin) = (self.size, self.margin());
        let (distances, entrances) = (&mut self.distances[..], &self.entrances[..]);
        // On the stack, so that their ends can stay in registers.
        let [mut straight, mut diagonal] = std::mem::take(&mut self.frontier);
        let found = loop {
            let aslant = DIAGONAL && diagonal.first() < straight.first();
            let (distance, index) = if aslant { diagonal.first() } else { straight.first() };
            if distances[wanted] < distance.saturating_add(Going::STRAIGHT) || distance == UNKNOWN {
                break Some(distances[wanted]).filter(|&distance| distance != UNKNOWN);
            }
            if aslant {
                diagonal.head += 1
            } else {
                straight.head += 1
            }
            let (index, open) = (index as usize, entrances[index as usize]);
            let neighbour = |way: Compass| {
                if WRAPS {
                    let within = (index - margin) as i32;
                    let cell = (IVec2::new(within % size.x, within / size.x) + way.offset())
                        .rem_euclid(size);
                    return margin + (cell.y * size.x + cell.x) as usize;
                }
                index.wrapping_add_signed((way.offset().y * size.x + way.offset().x) as isize)
            };
            let mut relax = |queue: &mut Queue, first: u8, cost: u32| {
                queue.make_room_for_four();
                let (mask, total) = (queue.slots.len() - 1, distance.saturating_add(cost));
                for way in [0, 2, 4, 6].map(|turn| Compass::North.turned(first + turn)) {
                    let (next, offer) = (
                        neighbour(way),
                        select_unpredictable(open >> way as u8 & 1 == 1, total, UNKNOWN),
                    );
                    let known = distances[next];
                    (distances[next], queue.slots[queue.tail & mask]) =
                        (known.min(offer), (total, next as u32));
                    queue.tail += usize::from(offer < known);
                }
            };
            relax(&mut straight, 0, Going::STRAIGHT);
            if DIAGONAL {
                relax(&mut diagonal, 1, Going::DIAGONAL);
            }
        };
        self.frontier = [straight, diagonal];
        found
    }

    /// Whether a step that way from `cell` begins a shortest way, where `cell` is `distance` from the goal.
    #[inline]
    pub fn leads_on(&self, map: &Map, cell: IVec2, distance: u32, way: Compass) -> bool {
        let next = self.going.neighbour(map, cell, way);
        // The survey knows, unless `cell` is one that blocks the actor.
        let enters = |next: usize| self.entrances[next] >> way.opposite() as u8 & 1 == 1;
        self.index(next).is_some_and(|next| {
            self.distances[next].saturating_add(Going::cost(way)) == distance
                && (enters(next) || self.going.step(map, cell, way).is_some())
        })
    }
}
