//! A flow field: the quickest paths to one goal, searched only as far as needed. For a crowd the
//! search spreads evenly from the goal, and for a lone traveller it is drawn toward that one.

use std::mem::replace;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::IVec2;
use sidle_format::{Compass, Map};

use super::FirstSteps;
use super::best_first::{BestFirst, Landmark};
use super::connectivity::Connectivity;
use super::cost::time;
use super::eight_way::EightWay;
use super::focused::Focused;
use super::four_way::FourWay;
use super::goal::{Ends, Goal};
use super::repair::{self, Patches};
use super::window::SearchWindow;

/// Within so many cells of the goal, an even search is the cheaper one even for a lone traveller.
pub(super) const NEAR: u32 = 16;
/// A field that must grow for so many travellers in one tick is better shared.
const CROWD: u8 = 4;

pub(super) struct FlowField {
    pub goal: Goal,
    /// The tick on which it was last asked about.
    pub last_used: AtomicU32,
    pub is_shared: bool,
    /// From the field that led its chaser before, until the search starts.
    pub landmark: Option<Box<Landmark>>,
    ends: Ends,
    search: FieldSearch,
    stage: Stage,
    window: SearchWindow,
    patches: Patches,
    /// The tick and the cell that it last grew for, and how many travellers it grew for then.
    last_growth: (u32, IVec2, u8),
}

enum FieldSearch {
    Four(FourWay),
    Eight(EightWay),
    Focused(Focused),
    BestFirst(BestFirst),
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unstarted,
    Growing,
    /// The map has changed. What the search knows still holds, with the patches, but it can't go on.
    Patched,
    /// It can't go on: it has handed on its landmark, or to save memory it knows only one traveller's way.
    Trimmed,
}

/// What a field can say of a cell so far.
#[derive(Clone, Copy)]
pub(super) enum Lookup {
    /// Every first step of a quickest path; none at the goal.
    Steps(FirstSteps),
    NoWay,
    NotYet,
}

impl FlowField {
    pub fn new(goal: Goal, ends: Ends) -> Self {
        Self {
            goal,
            last_used: AtomicU32::new(0),
            is_shared: false,
            landmark: None,
            ends,
            search: FieldSearch::Four(FourWay::default()),
            stage: Stage::Unstarted,
            window: SearchWindow::default(),
            patches: Patches::default(),
            last_growth: (0, goal.cell, 0),
        }
    }

    pub fn take_memory_of(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.search, &mut other.search);
    }

    pub fn ends(&self) -> &[IVec2] {
        &self.ends
    }

    #[cfg(test)]
    pub fn work(&self) -> usize {
        if let FieldSearch::BestFirst(search) = &self.search { search.work } else { 0 }
    }

    pub fn bytes(&self) -> usize {
        let search = match &self.search {
            FieldSearch::Four(search) => search.bytes(),
            FieldSearch::Eight(search) => search.bytes(),
            FieldSearch::Focused(search) => search.bytes(),
            FieldSearch::BestFirst(search) => search.bytes(),
        };
        size_of::<Self>() + search + self.patches.capacity() * 24
    }

    #[inline(always)]
    pub fn known(&self, cell: IVec2) -> Lookup {
        match self.ways(cell) {
            Some(ways) => Lookup::Steps(ways),
            None if self.is_exhausted() => Lookup::NoWay,
            None => Lookup::NotYet,
        }
    }

    /// The first steps from a cell that is known to have a path.
    #[inline(always)]
    pub fn ways(&self, cell: IVec2) -> Option<FirstSteps> {
        match self.stage {
            Stage::Growing | Stage::Trimmed => self.searched_ways(cell),
            Stage::Unstarted => None,
            Stage::Patched => self.patched_ways(cell),
        }
    }

    #[inline(never)]
    fn patched_ways(&self, cell: IVec2) -> Option<FirstSteps> {
        match self.patches.get(&cell) {
            Some(patch) => patch.map(|patch| patch.ways),
            None => self.searched_ways(cell),
        }
    }

    #[inline(always)]
    fn searched_ways(&self, cell: IVec2) -> Option<FirstSteps> {
        match &self.search {
            FieldSearch::Four(search) => search.ways(cell),
            FieldSearch::Eight(search) => search.ways(cell),
            FieldSearch::Focused(search) => search.ways(cell),
            FieldSearch::BestFirst(search) => search.ways(cell),
        }
    }

    fn is_exhausted(&self) -> bool {
        self.stage == Stage::Growing
            && match &self.search {
                FieldSearch::Four(search) => search.is_exhausted() && self.window.is_whole(),
                FieldSearch::Eight(search) => search.is_exhausted() && self.window.is_whole(),
                FieldSearch::Focused(search) => search.is_exhausted(),
                FieldSearch::BestFirst(search) => search.is_exhausted(),
            }
    }

    /// Notes that it must grow for an asker, and says whether that has made it a shared field.
    pub fn draws_a_crowd(&mut self, asker: IVec2, now: u32) -> bool {
        let (tick, cell, count) = self.last_growth;
        let is_another = cell.chebyshev_distance(asker) > NEAR / 2;
        let count = if tick == now { count.saturating_add(is_another.into()) } else { 1 };
        self.last_growth = (now, asker, count);
        let is_news = count >= CROWD && !replace(&mut self.is_shared, true);
        if is_news && matches!(self.search, FieldSearch::Focused(_) | FieldSearch::BestFirst(_)) {
            self.stage = Stage::Unstarted;
        }
        is_news
    }

    /// Searches until `cell`, and so every cell on its paths, is known.
    pub fn grow_to(&mut self, map: &Map, connectivity: &mut Connectivity, cell: IVec2) -> Lookup {
        if self.stage != Stage::Growing {
            self.start(map, connectivity, cell);
        }
        loop {
            match &mut self.search {
                FieldSearch::Four(search) => search.spread_to(map, connectivity, self.window, cell),
                FieldSearch::Eight(search) => search.spread_to(cell),
                FieldSearch::Focused(search) => search.spread_to(map, connectivity, cell),
                FieldSearch::BestFirst(search) => search.spread_to(map, connectivity, cell),
            }
            let Lookup::NotYet = self.known(cell) else { return self.known(cell) };
            self.window = self.window.wider(map, self.goal.mobility, &self.ends, cell);
            match &mut self.search {
                FieldSearch::Four(it) => it.open(map, connectivity, self.window, &self.ends),
                FieldSearch::Eight(it) => it.open(map, connectivity, self.window, &self.ends),
                FieldSearch::Focused(search) => search.widen(map, cell),
                FieldSearch::BestFirst(_) => return Lookup::NoWay,
            }
        }
    }

    /// Whether it led a lone chaser from about there until this tick, and can go on.
    pub fn has_led(&self, chaser: IVec2, now: u32) -> bool {
        let (_, cell, count) = self.last_growth;
        self.stage == Stage::Growing
            && !self.is_shared
            && count == 1
            && cell.chebyshev_distance(chaser) <= NEAR
            && self.last_used.load(Relaxed) != now
    }

    /// The landmark for the field that takes over from this one, as its target moves on.
    pub fn hand_on(&mut self, chaser: IVec2) -> Option<Box<Landmark>> {
        let FieldSearch::BestFirst(search) = &mut self.search else { return None };
        let landmark = search.hand_on(self.goal.cell.chebyshev_distance(chaser) as usize)?;
        self.stage = Stage::Trimmed;
        Some(landmark)
    }

    /// Gives up most of a lone traveller's search, if that is of the kind that takes much memory.
    pub fn trim(&mut self, map: &Map, connectivity: &mut Connectivity, traveller: IVec2) {
        if let FieldSearch::BestFirst(search) = &mut self.search
            && !self.is_shared
            && self.stage == Stage::Growing
        {
            search.trim(map, connectivity, traveller);
            self.stage = Stage::Trimmed;
        }
    }

    /// Chooses the search, which keeps its memory if that is of the right kind.
    fn start(&mut self, map: &Map, connectivity: &mut Connectivity, asker: IVec2) {
        let Goal { cell, mobility, .. } = self.goal;
        let is_lone = !self.is_shared && cell.chebyshev_distance(asker) > NEAR;
        let wraps = mobility.wraps && map.wraps();
        (self.stage, self.window) = (Stage::Growing, SearchWindow::default());
        self.patches = Patches::default();
        let mut landmark = self.landmark.take().filter(|_| is_lone);
        let old = replace(&mut self.search, FieldSearch::Four(FourWay::default()));
        self.search = if is_lone && (mobility.diagonal || !map.is_even()) {
            let mut search = if let FieldSearch::BestFirst(it) = old { it } else { <_>::default() };
            if let Some((landmark, &end)) = landmark.as_mut().zip(self.ends.first()) {
                landmark.extend(map, connectivity, asker, end);
            }
            search.open(map, connectivity, &self.ends, asker, landmark);
            FieldSearch::BestFirst(search)
        } else if let (&[end], true) = (&self.ends[..], is_lone && !wraps) {
            let mut search = if let FieldSearch::Focused(it) = old { it } else { <_>::default() };
            search.open(map, end, asker);
            FieldSearch::Focused(search)
        } else if mobility.diagonal {
            let mut search = if let FieldSearch::Eight(it) = old { it } else { <_>::default() };
            search.clear();
            FieldSearch::Eight(search)
        } else {
            let mut search = if let FieldSearch::Four(it) = old { it } else { <_>::default() };
            search.clear();
            FieldSearch::Four(search)
        };
    }

    /// How long the quickest path takes, from a cell that is known to have one.
    pub fn distance(&self, map: &Map, mut cell: IVec2) -> u32 {
        let mut walked = 0_u32;
        loop {
            if let Some(rest) = self.stored_distance(cell) {
                return walked.saturating_add(rest);
            }
            let Some(next) = self.onward(map, cell) else { return walked };
            (cell, walked) = (next, walked.saturating_add(time(map, cell, Compass::North)));
        }
    }

    /// The same, if that needs no walk along the path. If it does, each step is a straight one.
    #[inline]
    pub fn stored_distance(&self, cell: IVec2) -> Option<u32> {
        if let Some(patch) = self.patches.get(&cell) {
            return patch.map(|patch| patch.distance);
        }
        match &self.search {
            FieldSearch::Eight(search) => Some(search.distance(cell)),
            FieldSearch::BestFirst(search) => Some(search.distance(cell)),
            FieldSearch::Four(_) | FieldSearch::Focused(_) => None,
        }
    }

    /// The next cell on some quickest path.
    #[inline]
    pub fn onward(&self, map: &Map, cell: IVec2) -> Option<IVec2> {
        Some(self.goal.mobility.neighbour(map, cell, self.ways(cell)?.next()?))
    }

    /// Makes it true of a map in which one tile has changed. `None` if it is better found afresh.
    pub fn repair(&mut self, map: &Map, change: repair::Change) -> Option<()> {
        matches!(self.stage, Stage::Growing | Stage::Patched).then_some(())?;
        let patches = repair::patches(self, map, change)?;
        self.patches.extend(patches);
        self.stage = Stage::Patched;
        (self.patches.len() <= repair::MOST_PATCHES).then_some(())
    }
}
