//! Keeps the flow fields that actors have lately asked about, within a budget.

use std::sync::atomic::Ordering::Relaxed;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Map, Mobility, Tile};

use super::best_first::Landmark;
use super::connectivity::{Connectivity, cells_near};
use super::escape::EscapeField;
use super::flow_field::{FlowField, Lookup};
use super::goal::{Arrival, Ends, Goal};
use super::obstructions::Obstructions;
use super::regions::{RegionId, Regions};

/// The most that all fields together may hold.
pub(super) const BUDGET_BYTES: usize = 256 << 20;
/// Once half the budget is used, a lone traveller's field is trimmed if it has more than this.
const SMALL_BYTES: usize = 64 << 10;
/// A field that nobody has asked about for so many ticks is used again for another target.
/// A small one, which is quick to make again, is kept for only a tick for each kilobyte.
const STALE_TICKS: usize = 60;
/// So many escape fields take 20 MB.
const ESCAPES: usize = 4096;

#[derive(Default)]
pub(super) struct FlowFieldCache {
    pub all: Vec<FlowField>,
    by_goal: FxHashMap<Goal, usize>,
    connectivities: Vec<Connectivity>,
    escapes: FxHashMap<Goal, EscapeField>,
    crowds: Vec<Crowd>,
    pub bytes: usize,
    /// Where the search for a stale field goes on from.
    hand: usize,
    pub now: u32,
    /// How many tiles have changed.
    pub changes: u64,
}

/// A goal that many have asked about. When its target moves on, the next field is shared from the start.
struct Crowd {
    goal: IVec2,
    /// How many more fields take that on trust.
    credit: u8,
}

impl FlowFieldCache {
    #[inline]
    fn regions(&self, mobility: Mobility) -> Option<&Regions> {
        Some(&self.connectivities.iter().find(|known| known.mobility == mobility)?.regions)
    }

    #[inline]
    pub fn obstructions(&self, mobility: Mobility) -> Option<&Obstructions> {
        Some(&self.connectivities.iter().find(|known| known.mobility == mobility)?.obstructions)
    }

    pub fn connectivity(&mut self, map: &Map, mobility: Mobility) -> usize {
        self.connectivities.iter().position(|known| known.mobility == mobility).unwrap_or_else(
            || {
                self.connectivities.push(Connectivity::new(map, mobility));
                self.connectivities.len() - 1
            },
        )
    }

    pub fn region(&self, map: &Map, mobility: Mobility, cell: IVec2) -> Option<RegionId> {
        self.regions(mobility)?.of(map, cell)
    }

    pub fn find_region(&mut self, map: &Map, mobility: Mobility, cell: IVec2) -> Option<RegionId> {
        let index = self.connectivity(map, mobility);
        self.connectivities[index].regions.find(map, mobility, cell)
    }

    fn ends(&self, map: &Map, Goal { cell, arrival, mobility }: Goal) -> Ends {
        let admits = |&end: &IVec2| mobility.admits(map, end);
        match arrival {
            Arrival::Exact => Ends::from_iter(Some(cell).filter(admits)),
            Arrival::Covering => {
                mobility.square(cell - i32::from(mobility.size - 1)).filter(admits).collect()
            }
            Arrival::NearestIn(region) => (self.regions(mobility))
                .map_or_else(Ends::new, |regions| regions.nearest(map, mobility, region, cell)),
        }
    }

    /// Whether it is known with no search that there is no path.
    pub fn are_apart(&self, map: &Map, goal: Goal, from: IVec2) -> bool {
        let regions = self.regions(goal.mobility);
        let is_apart = |&end: &IVec2| regions.is_some_and(|it| it.separate(map, from, end));
        !matches!(goal.arrival, Arrival::NearestIn(_)) && self.ends(map, goal).iter().all(is_apart)
    }

    /// Which field is the goal's, if any is, and what it says of `from`.
    #[inline]
    pub fn look_up(&self, goal: Goal, from: IVec2) -> Option<(usize, Lookup)> {
        let index = *self.by_goal.get(&goal)?;
        self.keep(index);
        Some((index, self.all[index].known(from)))
    }

    /// Notes that a field is in use.
    #[inline]
    pub fn keep(&self, index: usize) {
        // Read first, so that threads that share the field don't contend for its cache line.
        if let Some(field) = self.all.get(index).filter(|it| it.last_used.load(Relaxed) != self.now)
        {
            field.last_used.store(self.now, Relaxed);
        }
    }

    /// The same, with the field opened and grown as far as it takes.
    pub fn grow(&mut self, map: &Map, goal: Goal, from: IVec2) -> (usize, Lookup) {
        const CROWDS: usize = 8;
        let connectivity = self.connectivity(map, goal.mobility);
        let index = self.by_goal.get(&goal).copied().unwrap_or_else(|| {
            let landmark = self.inherit(map, goal, from);
            let index = self.open(map, goal);
            self.all[index].landmark = landmark;
            index
        });
        let (field, connectivity) = (&mut self.all[index], &mut self.connectivities[connectivity]);
        let before = field.bytes();
        if field.draws_a_crowd(from, self.now) {
            self.crowds.truncate(CROWDS - 1);
            self.crowds.insert(0, Crowd { goal: goal.cell, credit: u8::MAX });
        }
        let known = field.grow_to(map, connectivity, from);
        if matches!(known, Lookup::Steps(_))
            && self.bytes > BUDGET_BYTES / 2
            && field.bytes() > SMALL_BYTES
        {
            field.trim(map, connectivity, from);
        }
        (*field.last_used.get_mut(), self.bytes) = (self.now, self.bytes + field.bytes() - before);
        if let Lookup::NoWay = known {
            connectivity.regions.find(map, goal.mobility, from);
        }
        (index, known)
    }

    /// The landmark of the field that led a far chaser to where its target has just been.
    fn inherit(&mut self, map: &Map, goal: Goal, chaser: IVec2) -> Option<Box<Landmark>> {
        const FAR: u32 = 48;
        const MOVED: i32 = 2;
        let is_symmetric = map.is_flat() && map.is_even();
        let is_far = goal.cell.chebyshev_distance(chaser) > FAR;
        (is_symmetric && is_far && goal.mobility.diagonal).then_some(())?;
        let around = (-MOVED..=MOVED).flat_map(|y| (-MOVED..=MOVED).map(move |x| IVec2::new(x, y)));
        let index = around
            .filter_map(|step| self.by_goal.get(&Goal { cell: goal.cell + step, ..goal }).copied())
            .find(|&index| self.all[index].has_led(chaser, self.now))?;
        let field = &mut self.all[index];
        let before = field.bytes();
        let landmark = field.hand_on(chaser);
        self.bytes -= before - field.bytes();
        landmark
    }

    #[inline]
    pub fn escape(&self, threat: Goal) -> Option<&EscapeField> {
        self.escapes.get(&threat)
    }

    pub fn find_escape(&mut self, map: &Map, threat: Goal) {
        if self.escapes.len() >= ESCAPES {
            self.escapes.clear();
        }
        self.escapes.entry(threat).or_insert_with(|| EscapeField::new(map, threat));
    }

    pub fn tile_changed(&mut self, map: &Map, cell: IVec2, [old, new]: [Tile; 2]) {
        let reshapes = |Mobility { blocked_by, .. }| {
            old.height != new.height || old.tags.meets(blocked_by) != new.tags.meets(blocked_by)
        };
        self.changes += 1;
        for connectivity in &mut self.connectivities {
            for cell in cells_near(map, connectivity.mobility, cell, 0) {
                connectivity.obstructions.cell_changed(map, cell);
            }
            if reshapes(connectivity.mobility) || old.speed != new.speed {
                connectivity.tile_changed(map, cell);
            }
            if reshapes(connectivity.mobility) {
                connectivity.regions = Regions::default();
            }
        }
        self.escapes
            .retain(|threat, field| !reshapes(threat.mobility) || !field.is_near(map, cell));
        for index in (0..self.all.len()).rev() {
            let field = &mut self.all[index];
            let is_reshaped = reshapes(field.goal.mobility);
            if !is_reshaped && old.speed == new.speed {
                continue;
            }
            let has_lost_region =
                is_reshaped && matches!(field.goal.arrival, Arrival::NearestIn(_));
            let before = field.bytes();
            let is_repaired = !has_lost_region && field.repair(map, (cell, old.speed)).is_some();
            self.bytes = self.bytes + field.bytes() - before;
            if !is_repaired {
                self.remove(index);
            }
        }
    }

    fn remove(&mut self, index: usize) {
        let field = self.all.swap_remove(index);
        self.by_goal.remove(&field.goal);
        self.bytes -= field.bytes();
        if let Some(moved) = self.all.get(index) {
            self.by_goal.insert(moved.goal, index);
        }
    }

    fn open(&mut self, map: &Map, goal: Goal) -> usize {
        const LOOKS: usize = 8;
        // Evicts the newest. Fields are used in a cycle, so evicting the oldest would always miss.
        while self.bytes > BUDGET_BYTES && !self.all.is_empty() {
            self.remove(self.all.len() - 1);
        }
        let stale = (0..LOOKS.min(self.all.len())).find_map(|_| {
            self.hand = (self.hand + 1) % self.all.len();
            let field = &mut self.all[self.hand];
            let unasked = self.now.abs_diff(*field.last_used.get_mut()) as usize;
            (unasked > (field.bytes() >> 10).clamp(1, STALE_TICKS)).then_some(self.hand)
        });
        let mut field = FlowField::new(goal, self.ends(map, goal));
        let follows = |it: &&mut Crowd| it.credit > 0 && it.goal.chebyshev_distance(goal.cell) <= 2;
        if let Some(crowd) = self.crowds.iter_mut().find(follows) {
            *crowd = Crowd { goal: goal.cell, credit: crowd.credit - 1 };
            field.is_shared = true;
        }
        let index = stale.unwrap_or(self.all.len());
        match self.all.get_mut(index) {
            Some(old) => {
                self.by_goal.remove(&old.goal);
                self.bytes -= old.bytes();
                field.take_memory_of(old);
                *old = field;
            }
            None => self.all.push(field),
        }
        self.bytes += self.all[index].bytes();
        self.by_goal.insert(goal, index);
        index
    }
}
