//! A flow field: the shortest paths from every cell to one goal, searched only as far as needed.

use std::sync::atomic::AtomicU32;

use glam::IVec2;
use sidle_format::{Map, Mobility};

use super::FirstSteps;
use super::connectivity::Connectivity;
use super::cost::STRAIGHT;
use super::eight_way::EightWay;
use super::four_way::FourWay;
use super::window::SearchWindow;

pub(super) struct FlowField {
    goal: IVec2,
    mobility: Mobility,
    /// The tick on which it was last asked about.
    pub last_used: AtomicU32,
    window: SearchWindow,
    search: FieldSearch,
}

enum FieldSearch {
    Four(FourWay),
    Eight(EightWay),
}

/// What a field can say of a cell so far.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    /// Every first step of a shortest path; none at the goal.
    Steps(FirstSteps),
    NoWay,
    NotYet,
}

impl FlowField {
    pub fn new(goal: IVec2, mobility: Mobility) -> Self {
        let search = match mobility.diagonal {
            true => FieldSearch::Eight(EightWay::default()),
            false => FieldSearch::Four(FourWay::default()),
        };
        Self {
            goal,
            mobility,
            last_used: AtomicU32::new(0),
            window: SearchWindow::default(),
            search,
        }
    }

    /// Keeps its memory, if that is of the right kind.
    pub fn aim_at(&mut self, goal: IVec2, mobility: Mobility) {
        match (&mut self.search, mobility.diagonal) {
            (FieldSearch::Four(search), false) => search.clear(),
            (FieldSearch::Eight(search), true) => search.clear(),
            _ => *self = Self::new(goal, mobility),
        }
        (self.goal, self.mobility, self.window) = (goal, mobility, SearchWindow::default());
    }

    #[inline]
    pub fn key(&self) -> (IVec2, Mobility) {
        (self.goal, self.mobility)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.search {
                FieldSearch::Four(search) => search.bytes(),
                FieldSearch::Eight(search) => search.bytes(),
            }
    }

    #[inline(always)]
    pub fn known(&self, cell: IVec2) -> Lookup {
        let (ways, is_exhausted) = match &self.search {
            FieldSearch::Four(search) => (search.ways(cell), search.is_exhausted()),
            FieldSearch::Eight(search) => (search.ways(cell), search.is_exhausted()),
        };
        match ways {
            Some(ways) => Lookup::Steps(ways),
            None if is_exhausted && self.window.is_whole() => Lookup::NoWay,
            None => Lookup::NotYet,
        }
    }

    /// Searches outward until `cell`, and so all that are nearer, are known.
    pub fn grow_to(&mut self, map: &Map, connectivity: &mut Connectivity, cell: IVec2) -> Lookup {
        let Self { goal, mobility, .. } = *self;
        loop {
            match &mut self.search {
                FieldSearch::Four(search) => search.spread_to(self.window, cell),
                FieldSearch::Eight(search) => search.spread_to(cell),
            }
            let Lookup::NotYet = self.known(cell) else { return self.known(cell) };
            self.window = self.window.wider(map, mobility, goal, cell);
            match &mut self.search {
                FieldSearch::Four(search) => {
                    search.open(map, connectivity, mobility, self.window, goal)
                }
                FieldSearch::Eight(search) => {
                    search.open(map, connectivity, mobility, self.window, goal)
                }
            }
        }
    }

    /// The length of the shortest path from a cell that is known to have one.
    pub fn distance(&self, map: &Map, cell: IVec2) -> u32 {
        match &self.search {
            FieldSearch::Eight(search) => search.distance(cell),
            FieldSearch::Four(search) => {
                let onward = |&cell: &IVec2| {
                    Some(self.mobility.neighbour(map, cell, search.ways(cell)?.next()?))
                };
                let steps = std::iter::successors(Some(cell), onward).skip(1).count();
                STRAIGHT.saturating_mul(steps as u32)
            }
        }
    }
}
