//! A lone traveller's quickest paths over tiles of any speed: an A* from the goal, which can be resumed.
//!
//! A chaser needs a new search whenever its target moves. These hand on a landmark (Goldberg and
//! Harrelson, 2005): one search outward from where the chaser was. Its distances estimate so well
//! that each new search keeps to a narrow band along the way.

use std::collections::VecDeque;

use glam::{IVec2, UVec2};
use rustc_hash::FxHashMap;
use sidle_format::{Compass, Map};

use super::FirstSteps;
use super::connectivity::Connectivity;
use super::four_way::WAYS;

const UNKNOWN: u32 = u32::MAX;
/// Cells are kept in square pages of this side, so that memory goes only where the search does.
const PAGE: i32 = 16;
const PAGE_CELLS: usize = (PAGE * PAGE) as usize;

struct Page {
    distances: [u32; PAGE_CELLS],
    ways: [FirstSteps; PAGE_CELLS],
    /// A bit for each cell whose distance is final.
    finals: [u64; PAGE_CELLS / 64],
}

impl Page {
    #[inline(always)]
    fn is_final(&self, slot: usize) -> bool {
        self.finals[slot / 64] >> (slot % 64) & 1 == 1
    }

    #[inline(always)]
    fn finalise(&mut self, slot: usize) {
        self.finals[slot / 64] |= 1 << (slot % 64);
    }
}

/// A cell to spread from. Its rank is its distance, and the estimate from there on to the focus.
#[derive(Clone, Copy)]
struct Entry {
    rank: u64,
    cell: IVec2,
}

/// The least time that a path from the focus could take.
#[derive(Clone, Copy, Default)]
struct Heuristic {
    focus: IVec2,
    /// The map's size if paths cross its edges, or else more than any gap.
    period: UVec2,
    straight: u32,
    corner: u32,
}

impl Heuristic {
    #[inline(always)]
    fn estimate(self, cell: IVec2) -> u64 {
        let gap = (cell - self.focus).abs().as_uvec2();
        let gap = gap.min(self.period - gap);
        (gap.min_element() * self.corner + gap.x.abs_diff(gap.y) * self.straight).into()
    }
}

/// Only for a map on which a way takes as long in either direction.
#[derive(Default)]
pub(super) struct Landmark {
    search: BestFirst,
    /// The work that it took to reach the first target.
    first_work: usize,
    at_focus: u64,
}

impl Landmark {
    /// Has it reach a target's cell. A new one begins where the chaser is.
    pub fn extend(&mut self, map: &Map, links: &mut Connectivity, chaser: IVec2, target: IVec2) {
        let is_new = self.first_work == 0;
        if is_new {
            self.search.open(map, links, &[chaser], target, None);
        }
        self.search.spread_to(map, links, target);
        if is_new {
            self.first_work = self.search.work;
        }
        self.at_focus = self.least_distance(chaser);
    }

    /// From the landmark to a cell. It differs between two cells by no more than the way between them.
    #[inline]
    fn least_distance(&self, cell: IVec2) -> u64 {
        match self.search.find(cell).filter(|(page, slot)| page.is_final(*slot)) {
            Some((page, slot)) => page.distances[slot].into(),
            None => {
                let settled = self.search.settled.min(UNKNOWN.into());
                settled.saturating_sub(self.search.heuristic.estimate(cell))
            }
        }
    }
}

#[derive(Default)]
pub(super) struct BestFirst {
    heuristic: Heuristic,
    landmark: Option<Box<Landmark>>,
    /// How many cells it has spread from.
    pub work: usize,
    pages: Vec<Page>,
    by_place: FxHashMap<IVec2, u32>,
    /// A cell whose rank is below this is final.
    settled: u64,
    /// The frontier is taken a band of ranks at a time, which is cheaper than a heap.
    band: u64,
    in_band: VecDeque<Entry>,
    beyond: Vec<Entry>,
}

#[inline(always)]
fn split(cell: IVec2) -> (IVec2, usize) {
    let within = cell & (PAGE - 1);
    (cell - within, (within.y * PAGE + within.x) as usize)
}

impl BestFirst {
    pub fn bytes(&self) -> usize {
        let entries = self.in_band.capacity() + self.beyond.capacity();
        let landmark = self.landmark.as_ref().map_or(0, |landmark| landmark.search.bytes());
        (size_of::<Page>() + 16) * self.pages.capacity() + size_of::<Entry>() * entries + landmark
    }

    /// The landmark for the search that follows this one, over a way of about so many cells, if one would pay.
    /// This one can't search on after that.
    pub fn hand_on(&mut self, length: usize) -> Option<Box<Landmark>> {
        /// A search of no more cells than this, for each of the way, has little to gain.
        const NARROW: usize = 40;
        let Some(landmark) = self.landmark.take() else {
            return (self.work > NARROW * length).then(Box::default);
        };
        // The two have moved too far from where it began.
        let is_stale =
            self.work > landmark.first_work / 3 || landmark.search.work > 3 * landmark.first_work;
        Some(if is_stale { Box::default() } else { landmark })
    }

    #[inline(always)]
    fn rank(&self, cell: IVec2, distance: u32) -> u64 {
        let by_landmark = |it: &Landmark| it.least_distance(cell).saturating_sub(it.at_focus);
        let by_landmark = self.landmark.as_deref().map_or(0, by_landmark);
        u64::from(distance) + self.heuristic.estimate(cell).max(by_landmark)
    }

    /// Starts afresh.
    pub fn open(
        &mut self,
        map: &Map,
        connectivity: &Connectivity,
        ends: &[IVec2],
        focus: IVec2,
        landmark: Option<Box<Landmark>>,
    ) {
        (self.landmark, self.work) = (landmark, 0);
        let mobility = connectivity.mobility;
        let [straight, diagonal] = connectivity.quickest;
        let corner = if mobility.diagonal { diagonal } else { 2 * straight };
        let wraps = mobility.wraps && map.wraps();
        let period = if wraps { map.size().as_uvec2() } else { UVec2::MAX };
        self.heuristic = Heuristic { focus, period, straight, corner };
        (self.settled, self.band) = (0, u64::from(straight / 2 + 1));
        self.pages.clear();
        self.by_place.clear();
        self.beyond.clear();
        for &cell in ends {
            let (place, slot) = split(cell);
            let page = self.page(place);
            self.pages[page].distances[slot] = 0;
            self.beyond.push(Entry { rank: self.rank(cell, 0), cell });
        }
    }

    #[inline]
    fn page(&mut self, place: IVec2) -> usize {
        *self.by_place.entry(place).or_insert_with(|| {
            let ways = [FirstSteps::default(); PAGE_CELLS];
            self.pages.push(Page { distances: [UNKNOWN; PAGE_CELLS], ways, finals: [0; _] });
            self.pages.len() as u32 - 1
        }) as usize
    }

    #[inline]
    fn find(&self, cell: IVec2) -> Option<(&Page, usize)> {
        let (place, slot) = split(cell);
        Some((&self.pages[*self.by_place.get(&place)? as usize], slot))
    }

    /// The time of the best path found so far.
    #[inline]
    pub fn distance(&self, cell: IVec2) -> u32 {
        self.find(cell).map_or(UNKNOWN, |(page, slot)| page.distances[slot])
    }

    /// The first steps from a cell whose distance is final.
    #[inline]
    pub fn ways(&self, cell: IVec2) -> Option<FirstSteps> {
        let (page, slot) = self.find(cell)?;
        page.is_final(slot).then_some(page.ways[slot])
    }

    /// Whether the search has nowhere left to go.
    pub fn is_exhausted(&self) -> bool {
        self.settled == u64::MAX
    }

    /// Searches until the distance of `cell` is final.
    pub fn spread_to(&mut self, map: &Map, connectivity: &mut Connectivity, cell: IVec2) {
        while self.ways(cell).is_none() && !self.is_exhausted() {
            self.take_band(map, connectivity);
        }
        // Doubling would leave a third of the budget unused.
        if self.pages.capacity() > self.pages.len() + self.pages.len() / 8 + 64 {
            self.pages.shrink_to_fit();
        }
    }

    /// Keeps only the paths from a cell, and from those a little way off them. It can't search on after this.
    pub fn trim(&mut self, map: &Map, connectivity: &mut Connectivity, from: IVec2) {
        const MARGIN: u64 = 3;
        let mobility = connectivity.mobility;
        // A step aside is at most two steps' detour, and a band is half a step.
        let enough = self.settled.saturating_add(4 * MARGIN * self.band);
        while self.settled < enough {
            self.take_band(map, connectivity);
        }
        let mut kept = Self::default();
        let mut beside = vec![from];
        for _ in 0..=MARGIN {
            let mut onward = std::mem::take(&mut beside);
            while let Some(cell) = onward.pop() {
                let is_new = kept.distance(cell) == UNKNOWN;
                let Some(ways) = is_new.then(|| self.ways(cell)).flatten() else { continue };
                let (place, slot) = split(cell);
                let page = kept.page(place);
                kept.pages[page].distances[slot] = self.distance(cell);
                kept.pages[page].ways[slot] = ways;
                kept.pages[page].finalise(slot);
                onward.extend(ways.map(|way| mobility.neighbour(map, cell, way)));
                beside.extend(WAYS.map(|way| mobility.neighbour(map, cell, way)));
            }
        }
        kept.pages.shrink_to_fit();
        *self = kept;
    }

    fn take_band(&mut self, map: &Map, connectivity: &mut Connectivity) {
        let least = self.beyond.iter().map(|entry| entry.rank).min();
        let settled = least.map_or(u64::MAX, |least| least + self.band);
        self.settled = settled;
        self.in_band.extend(self.beyond.extract_if(.., |entry| entry.rank < settled));
        while let Some(entry) = self.in_band.pop_front() {
            self.expand(map, connectivity, entry);
        }
    }

    #[inline(always)]
    fn expand(&mut self, map: &Map, connectivity: &mut Connectivity, Entry { rank, cell }: Entry) {
        let (place, slot) = split(cell);
        let page = self.page(place);
        let distance = self.pages[page].distances[slot];
        if self.rank(cell, distance) != rank {
            return;
        }
        self.pages[page].finalise(slot);
        self.work += 1;
        let entrances = connectivity.entrances(map, cell.y)[cell.x as usize].all();
        for (bit, way) in Compass::TIE_ORDER.into_iter().enumerate() {
            if entrances >> way.opposite() as u8 & 1 == 0 {
                continue;
            }
            let before = map.wrapped(cell - way.offset());
            let kind = map.cells()[(before.y * map.size().x + before.x) as usize];
            let time = connectivity.times[usize::from(kind)][usize::from(way.is_diagonal())];
            let offer = distance.saturating_add(time);
            let (its_place, slot) = split(before);
            let its_page = if its_place == place { page } else { self.page(its_place) };
            let Page { distances, ways, .. } = &mut self.pages[its_page];
            ways[slot].0 |= u8::from(offer == distances[slot]) << bit;
            if offer < distances[slot] {
                (distances[slot], ways[slot]) = (offer, FirstSteps(1 << bit));
                let entry = Entry { rank: self.rank(before, offer), cell: before };
                if entry.rank < self.settled {
                    self.in_band.push_back(entry);
                } else {
                    self.beyond.push(entry);
                }
            }
        }
    }
}
