//! Keeps the flow fields that actors have lately asked about, within a budget.

use std::sync::atomic::Ordering::Relaxed;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Map, Mobility, TagSet, Tile};

use super::connectivity::Connectivity;
use super::flow_field::{FlowField, Lookup};

/// The most that all fields together may hold.
pub(super) const BUDGET_BYTES: usize = 256 << 20;
/// A field that nobody has asked about for so many ticks is used again for another target.
/// A small one, which is quick to make again, is kept for only a tick for each kilobyte.
const STALE_TICKS: usize = 60;

/// A goal and a [`Mobility`], in a form that can be hashed.
type FieldKey = (IVec2, TagSet, u32, bool, bool, u8);

#[inline]
fn key((goal, mobility): (IVec2, Mobility)) -> FieldKey {
    let Mobility { blocked_by, climb, diagonal, wraps, size } = mobility;
    // Adding 0 makes -0 into 0, which it equals.
    (goal, blocked_by, (climb + 0.0).to_bits(), diagonal, wraps, size)
}

#[derive(Default)]
pub(super) struct FlowFieldCache {
    pub all: Vec<FlowField>,
    by_goal: FxHashMap<FieldKey, usize>,
    connectivities: Vec<(Mobility, Connectivity)>,
    pub bytes: usize,
    /// Where the search for a stale field goes on from.
    hand: usize,
    pub now: u32,
}

impl FlowFieldCache {
    /// Whether two cells are known to have no path between them.
    #[inline]
    pub fn are_apart(&self, map: &Map, mobility: Mobility, from: IVec2, goal: IVec2) -> bool {
        let connectivity = self.connectivities.iter().find(|(known, _)| *known == mobility);
        let cells = map.index(from).zip(map.index(goal));
        cells.is_none_or(|(from, goal)| {
            connectivity.is_some_and(|(_, connectivity)| connectivity.separates(from, goal))
        })
    }

    /// Which field is the goal's, if any is, and what it says of `from`.
    #[inline]
    pub fn look_up(&self, mobility: Mobility, from: IVec2, goal: IVec2) -> Option<(usize, Lookup)> {
        let index = *self.by_goal.get(&key((goal, mobility)))?;
        let field = &self.all[index];
        // Read first, so that threads that share the field don't contend for its cache line.
        if field.last_used.load(Relaxed) != self.now {
            field.last_used.store(self.now, Relaxed);
        }
        Some((index, field.known(from)))
    }

    /// The same, with the field opened and grown as far as it takes.
    pub fn grow(
        &mut self,
        map: &Map,
        mobility: Mobility,
        from: IVec2,
        goal: IVec2,
    ) -> (usize, Lookup) {
        let known = self.connectivities.iter().position(|(known, _)| *known == mobility);
        let connectivity = known.unwrap_or_else(|| {
            self.connectivities.push((mobility, Connectivity::default()));
            self.connectivities.len() - 1
        });
        let index = self.by_goal.get(&key((goal, mobility))).copied();
        let index = index.unwrap_or_else(|| self.open(mobility, goal));
        let (field, connectivity) =
            (&mut self.all[index], &mut self.connectivities[connectivity].1);
        let (before, known) = (field.bytes(), field.grow_to(map, connectivity, from));
        (*field.last_used.get_mut(), self.bytes) = (self.now, self.bytes + field.bytes() - before);
        if let Lookup::NoWay = known {
            connectivity.find_regions(map, mobility);
        }
        (index, known)
    }

    pub fn tile_changed(&mut self, map: &Map, cell: IVec2, [old, new]: [Tile; 2]) {
        let blocks = |tile: Tile, mobility: &Mobility| tile.tags.meets(mobility.blocked_by);
        let differs = |mobility: &Mobility| {
            old.height != new.height || blocks(old, mobility) != blocks(new, mobility)
        };
        for (mobility, connectivity) in self.connectivities.iter_mut().filter(|(it, _)| differs(it))
        {
            connectivity.forget_near(map, cell, mobility.size, blocks(old, mobility));
        }
        for field in self.all.iter_mut().filter(|field| differs(&field.key().1)) {
            let (goal, mobility) = field.key();
            self.bytes -= field.bytes();
            field.aim_at(goal, mobility);
            self.bytes += field.bytes();
        }
    }

    fn open(&mut self, mobility: Mobility, goal: IVec2) -> usize {
        const LOOKS: usize = 8;
        // Evicts the newest. Fields are used in a cycle, so evicting the oldest would always miss.
        while self.bytes > BUDGET_BYTES
            && let Some(newest) = self.all.pop()
        {
            self.by_goal.remove(&key(newest.key()));
            self.bytes -= newest.bytes();
        }
        let stale = (0..LOOKS.min(self.all.len())).find_map(|_| {
            self.hand = (self.hand + 1) % self.all.len();
            let field = &mut self.all[self.hand];
            let unasked = self.now.abs_diff(*field.last_used.get_mut()) as usize;
            (unasked > (field.bytes() >> 10).clamp(1, STALE_TICKS)).then_some(self.hand)
        });
        let index = stale.unwrap_or(self.all.len());
        match self.all.get_mut(index) {
            Some(old) => {
                self.by_goal.remove(&key(old.key()));
                self.bytes -= old.bytes();
                old.aim_at(goal, mobility);
            }
            None => self.all.push(FlowField::new(goal, mobility)),
        }
        self.bytes += self.all[index].bytes();
        self.by_goal.insert(key((goal, mobility)), index);
        index
    }
}
