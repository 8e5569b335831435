//! Repairs a field round one changed tile. The cells that have lost all their paths are searched
//! again from their neighbours, and a shortcut is followed as far as it helps.
//!
//! Invariant: no cell at the field's frontier changes its distance. So nothing beyond can matter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Compass, Map, Mobility, Number};

use super::FirstSteps;
use super::connectivity::cells_near;
use super::cost::{STRAIGHT, speed, time, times};
use super::flow_field::FlowField;

/// A field with more is found afresh, and so is one in which more cells change at once.
pub(super) const MOST_PATCHES: usize = 1 << 14;
const MOST_CHANGES: usize = 1 << 10;

const UNKNOWN: u32 = u32::MAX;

/// What replaces a search's own answers. `None` is for a cell that the actor can no longer be in.
pub(super) type Patches = FxHashMap<IVec2, Option<Patch>>;

/// A tile's cell, and the speed that it had.
pub(super) type Change = (IVec2, Number);

#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub distance: u32,
    pub ways: FirstSteps,
}

/// `None` if the change reaches the field's ends or its frontier, or goes too far.
pub(super) fn patches(
    field: &FlowField,
    map: &Map,
    changed @ (tile, _): Change,
) -> Option<Patches> {
    let mobility = field.goal.mobility;
    let near = |steps| cells_near(map, mobility, tile, steps);
    if field.goal.cell.chebyshev_distance(tile) < mobility.size.into()
        || near(0).any(|cell| field.ends().contains(&cell))
    {
        return None;
    }
    if near(2).all(|cell| field.ways(cell).is_none()) {
        return Some(Patches::default());
    }
    let mut repair = Repair {
        field,
        map,
        mobility,
        changed,
        old: FxHashMap::default(),
        new: FxHashMap::default(),
    };
    repair.forget(near(0).collect(), near(1).collect())?;
    repair.search(near(1))?;
    repair.patches(near(1))
}

struct Repair<'a> {
    field: &'a FlowField,
    map: &'a Map,
    mobility: Mobility,
    changed: Change,
    /// Distances from before the change, where it took a walk to learn them.
    old: FxHashMap<IVec2, u32>,
    /// Those that may differ now.
    new: FxHashMap<IVec2, u32>,
}

impl<'a> Repair<'a> {
    /// Forgets the distances of the cells on the tile, and of all whose every path is lost.
    fn forget(&mut self, on_tile: Vec<IVec2>, mut suspects: Vec<IVec2>) -> Option<()> {
        self.new.extend(on_tile.into_iter().map(|cell| (cell, UNKNOWN)));
        while let Some(cell) = suspects.pop() {
            let Some(mut ways) = self.field.ways(cell).filter(|ways| !ways.is_empty()) else {
                continue;
            };
            let step = |way| self.mobility.step(self.map, cell, way);
            let holds = |way| step(way).is_some_and(|next| !self.new.contains_key(&next));
            if !self.new.contains_key(&cell) && !ways.any(holds) {
                self.set(cell, UNKNOWN)?;
                suspects.extend(self.neighbours(cell).map(|(_, neighbour)| neighbour));
            }
        }
        Some(())
    }

    /// Dijkstra's search from round the forgotten cells, and those that may have gained a step.
    fn search(&mut self, near: impl Iterator<Item = IVec2>) -> Option<()> {
        let (map, mobility) = (self.map, self.mobility);
        let mut queue = BinaryHeap::new();
        let starts: Vec<_> = self.new.keys().copied().chain(near).collect();
        for cell in starts.into_iter().filter(|&cell| mobility.admits(map, cell)) {
            let mut least = UNKNOWN;
            for way in mobility.directions() {
                if let Some(next) = mobility.step(map, cell, way) {
                    least = least.min(self.distance(next)?.saturating_add(time(map, cell, way)));
                }
            }
            queue.push(Reverse((least, cell.to_array())));
        }
        while let Some(Reverse((offer, cell))) = queue.pop() {
            let cell = IVec2::from(cell);
            if offer >= self.distance(cell)? {
                continue;
            }
            self.set(cell, offer)?;
            for (way, before) in self.neighbours(cell) {
                if mobility.step(map, before, way.opposite()).is_some() {
                    let total = offer.saturating_add(time(map, before, way));
                    queue.push(Reverse((total, before.to_array())));
                }
            }
        }
        Some(())
    }

    /// The first steps of every cell whose own distance, a neighbour's, or steps may have changed.
    fn patches(mut self, near: impl Iterator<Item = IVec2>) -> Option<Patches> {
        let (map, mobility) = (self.map, self.mobility);
        let mut cells: Vec<_> = self.new.keys().copied().chain(near).collect();
        for &cell in self.new.keys() {
            cells.extend(self.neighbours(cell).map(|(_, neighbour)| neighbour));
        }
        let mut patches = Patches::default();
        for cell in cells {
            if !mobility.admits(map, cell) {
                patches.extend(self.field.ways(cell).map(|_| (cell, None)));
            } else if let Entry::Vacant(entry) = patches.entry(cell) {
                let distance = self.distance(cell).filter(|&distance| distance != UNKNOWN)?;
                let ways = FirstSteps::such_that(mobility, |way| {
                    let rest = mobility.step(map, cell, way).and_then(|next| self.distance(next));
                    rest.and_then(|rest| rest.checked_add(time(map, cell, way))) == Some(distance)
                });
                entry.insert(Some(Patch { distance, ways }));
            }
        }
        Some(patches)
    }

    fn set(&mut self, cell: IVec2, distance: u32) -> Option<()> {
        self.new.insert(cell, distance);
        (self.new.len() <= MOST_CHANGES).then_some(())
    }

    /// Those that the actor can be in.
    fn neighbours(&self, cell: IVec2) -> impl Iterator<Item = (Compass, IVec2)> + use<'a> {
        let (map, mobility) = (self.map, self.mobility);
        let all = mobility.directions().map(move |way| (way, mobility.neighbour(map, cell, way)));
        all.filter(move |&(_, neighbour)| mobility.admits(map, neighbour))
    }

    /// `None` beyond the field's frontier.
    fn distance(&mut self, cell: IVec2) -> Option<u32> {
        if let Some(&distance) = self.new.get(&cell) {
            return Some(distance);
        }
        self.field.ways(cell)?;
        // Paths from nearby cells soon merge, so only the first walk is a long one.
        let (mut walked, mut at) = (Vec::new(), cell);
        let mut distance = loop {
            let known = self.old.get(&at).copied().or_else(|| self.field.stored_distance(at));
            let Some(next) = self.field.onward(self.map, at).filter(|_| known.is_none()) else {
                break known.unwrap_or(0);
            };
            walked.push(at);
            at = next;
        };
        self.old.reserve(walked.len());
        for cell in walked.into_iter().rev() {
            let (tile, old_speed) = self.changed;
            let speed = if cell == tile { old_speed } else { speed(self.map, cell) };
            distance = distance.saturating_add(if self.map.is_even() {
                STRAIGHT
            } else {
                times(speed)[0]
            });
            self.old.insert(cell, distance);
        }
        Some(distance)
    }
}
