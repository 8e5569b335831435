//! The shortest ways from every cell to one goal, worked out only as far as anyone has asked.

use std::sync::atomic::AtomicU32;

use glam::IVec2;
use sidle_format::Map;

use super::eight_way::EightWay;
use super::four_way::FourWay;
use super::survey::Survey;
use super::window::Window;
use super::{Going, Ways};

pub(super) struct Field {
    goal: IVec2,
    going: Going,
    /// The tick on which it was last asked about.
    pub asked: AtomicU32,
    window: Window,
    search: Search,
}

enum Search {
    Four(FourWay),
    Eight(EightWay),
}

/// What a field can say of a cell so far.
#[derive(Clone, Copy)]
pub(super) enum Known {
    /// Every first step of a shortest way; none at the goal.
    Ways(Ways),
    NoWay,
    NotYet,
}

impl Field {
    pub fn new(goal: IVec2, going: Going) -> Self {
        let search = match going.is_diagonal() {
            true => Search::Eight(EightWay::default()),
            false => Search::Four(FourWay::default()),
        };
        Self { goal, going, asked: AtomicU32::new(0), window: Window::default(), search }
    }

    /// Keeps its memory, if that is of the right kind.
    pub fn aim_at(&mut self, goal: IVec2, going: Going) {
        match (&mut self.search, going.is_diagonal()) {
            (Search::Four(search), false) => search.clear(),
            (Search::Eight(search), true) => search.clear(),
            _ => *self = Self::new(goal, going),
        }
        (self.goal, self.going, self.window) = (goal, going, Window::default());
    }

    #[inline]
    pub fn key(&self) -> (IVec2, Going) {
        (self.goal, self.going)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.search {
                Search::Four(search) => search.bytes(),
                Search::Eight(search) => search.bytes(),
            }
    }

    #[inline(always)]
    pub fn known(&self, cell: IVec2) -> Known {
        let (ways, is_spent) = match &self.search {
            Search::Four(search) => (search.ways(cell), search.is_spent()),
            Search::Eight(search) => (search.ways(cell), search.is_spent()),
        };
        match ways {
            Some(ways) => Known::Ways(ways),
            None if is_spent && self.window.is_whole() => Known::NoWay,
            None => Known::NotYet,
        }
    }

    /// Searches outward until `cell`, and so all that are nearer, are known.
    pub fn grow_to(&mut self, map: &Map, survey: &mut Survey, cell: IVec2) -> Known {
        let Self { goal, going, .. } = *self;
        loop {
            match &mut self.search {
                Search::Four(search) => search.spread_to(self.window, cell),
                Search::Eight(search) => search.spread_to(cell),
            }
            let Known::NotYet = self.known(cell) else { return self.known(cell) };
            self.window = self.window.wider(map, going, goal, cell);
            match &mut self.search {
                Search::Four(search) => search.open(map, survey, going, self.window, goal),
                Search::Eight(search) => search.open(map, survey, going, self.window, goal),
            }
        }
    }

    /// The length of the shortest way from a cell that is known to have one.
    pub fn distance(&self, map: &Map, cell: IVec2) -> u32 {
        match &self.search {
            Search::Eight(search) => search.distance(cell),
            Search::Four(search) => {
                let onward = |&cell: &IVec2| {
                    Some(self.going.neighbour(map, cell, search.ways(cell)?.next()?))
                };
                let steps = std::iter::successors(Some(cell), onward).skip(1).count();
                Going::STRAIGHT.saturating_mul(steps as u32)
            }
        }
    }
}
