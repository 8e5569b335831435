//! The distance from every cell to one goal, worked out only as far as anyone has asked.

use std::collections::VecDeque;

use glam::IVec2;
use sidle_format::Map;

use super::Going;

/// Distances are kept in pages of so many cells, so that a short search needs little memory.
const PAGE: usize = 128;
const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Field {
    goal: IVec2,
    going: Going,
    /// The tick on which it was last asked about.
    pub asked: u32,
    /// Where each page starts in `distances`. Those not yet reached share the first.
    pages: Vec<u32>,
    distances: Vec<u32>,
    /// Cells reached by a straight step, and by a diagonal one. Each stays sorted by itself.
    frontier: [VecDeque<(u32, IVec2)>; 2],
}

impl Field {
    pub fn key(&self) -> (IVec2, Going) {
        (self.goal, self.going)
    }

    pub fn bytes(&self) -> usize {
        let frontier = self.frontier[0].capacity() + self.frontier[1].capacity();
        4 * (self.pages.capacity() + self.distances.capacity() + 3 * frontier)
    }

    pub fn restart(&mut self, map: &Map, going: Going, goal: IVec2) {
        (self.goal, self.going) = (goal, going);
        self.pages.clear();
        self.pages.resize(map.cells().len().div_ceil(PAGE), 0);
        self.distances.clear();
        self.distances.resize(PAGE, UNKNOWN);
        self.frontier.iter_mut().for_each(VecDeque::clear);
        if let Some(index) = map.index(goal) {
            self.set(index, 0);
            self.frontier[0].push_back((0, goal));
        }
    }

    /// The length of the best way found so far.
    #[inline]
    pub fn distance(&self, map: &Map, cell: IVec2) -> u32 {
        map.index(cell).map_or(UNKNOWN, |index| self.get(index))
    }

    #[inline]
    fn get(&self, index: usize) -> u32 {
        self.distances[self.pages[index / PAGE] as usize + index % PAGE]
    }

    #[inline]
    fn set(&mut self, index: usize, distance: u32) {
        let page = &mut self.pages[index / PAGE];
        if *page == 0 {
            *page = self.distances.len() as u32;
            self.distances.resize(self.distances.len() + PAGE, UNKNOWN);
        }
        self.distances[*page as usize + index % PAGE] = distance;
    }

    /// Searches outward until the distance of `cell`, and so of all that are nearer, is final.
    pub fn grow_to(&mut self, map: &Map, cell: IVec2) -> Option<u32> {
        let wanted = map.index(cell)?;
        loop {
            let [straight, diagonal] =
                self.frontier.each_ref().map(|queue| queue.front().map_or(UNKNOWN, |next| next.0));
            if self.get(wanted) < straight.min(diagonal).saturating_add(Going::STRAIGHT) {
                return Some(self.get(wanted));
            }
            let (distance, cell) = self.frontier[usize::from(diagonal < straight)].pop_front()?;
            if distance == self.distance(map, cell) {
                self.expand(map, cell, distance);
            }
        }
    }

    #[inline]
    fn expand(&mut self, map: &Map, cell: IVec2, distance: u32) {
        for way in self.going.ways() {
            let (before, total) =
                (self.going.neighbour(map, cell, way), distance.saturating_add(Going::cost(way)));
            let Some(index) = map.index(before).filter(|&index| total < self.get(index)) else {
                continue;
            };
            if self.going.step(map, before, way.opposite()).is_some() {
                // An actor may find itself on a tile that blocks it, and can then leave; no way leads through.
                self.set(index, total);
                if self.going.admits(map, before) {
                    self.frontier[usize::from(way.is_diagonal())].push_back((total, before));
                }
            }
        }
    }
}
