//! Regions: the sets of cells that an actor can go between and come back. One is found when a
//! search from it has failed. After that, a target that is walled off costs no search, however it moves.

use std::mem::replace;
use std::num::NonZeroU32;

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility};

use super::goal::{Ends, gap_from_square};

/// Counts from 1.
pub(super) type RegionId = NonZeroU32;

#[derive(Default)]
pub(super) struct Regions {
    /// Each cell's region, in reading order. Empty until one is found.
    labels: Vec<Option<RegionId>>,
    all: Vec<Region>,
}

struct Region {
    first: IVec2,
    last: IVec2,
    /// No drop leads out of it.
    is_closed: bool,
}

impl Regions {
    #[inline]
    pub fn of(&self, map: &Map, cell: IVec2) -> Option<RegionId> {
        *self.labels.get(map.index(cell)?)?
    }

    /// Whether it is known that no path leads from one cell to another.
    #[inline]
    pub fn separate(&self, map: &Map, from: IVec2, to: IVec2) -> bool {
        self.of(map, from).is_some_and(|id| self.get(id).is_closed && self.of(map, to) != Some(id))
    }

    fn get(&self, id: RegionId) -> &Region {
        &self.all[id.get() as usize - 1]
    }

    /// The region of a cell that the actor can be in.
    pub fn find(&mut self, map: &Map, mobility: Mobility, start: IVec2) -> Option<RegionId> {
        if let Some(known) = self.of(map, start) {
            return Some(known);
        }
        let (id, index) = (RegionId::new(self.all.len() as u32 + 1)?, map.index(start)?);
        if self.labels.is_empty() {
            self.labels = vec![None; map.cells().len()];
        }
        let can_step =
            |from: usize, way: Compass| mobility.step(map, map.cell(from), way).is_some();
        // On a flat map every step can be taken back, and a diagonal joins no further cells.
        let spreading = Mobility { diagonal: mobility.diagonal && !map.is_flat(), ..mobility };
        let mut reached = vec![false; map.cells().len()];
        let mut left_out = 0_usize;
        if !map.is_flat() {
            reached[index] = true;
            spreading.flood_fill(map, [start], |from, way, to| {
                let is_new = !reached[to] && can_step(from, way);
                reached[to] |= is_new;
                left_out += usize::from(is_new);
                is_new
            });
        }
        let (mut first, mut last) = (start, start);
        self.labels[index] = Some(id);
        spreading.flood_fill(map, [start], |_, way, to| {
            let joins = || match map.is_flat() {
                true => mobility.admits(map, map.cell(to)),
                false => reached[to] && can_step(to, way.opposite()),
            };
            let is_new = self.labels[to].is_none() && joins();
            if is_new {
                self.labels[to] = Some(id);
                (first, last) = (first.min(map.cell(to)), last.max(map.cell(to)));
                left_out -= usize::from(replace(&mut reached[to], false));
            }
            is_new
        });
        self.all.push(Region { first, last, is_closed: left_out == 0 });
        Some(id)
    }

    /// Those of a region's cells from which the actor is nearest to a goal, in a straight line.
    pub fn nearest(&self, map: &Map, mobility: Mobility, id: RegionId, goal: IVec2) -> Ends {
        let goal = goal.clamp(IVec2::splat(-1 << 24), IVec2::splat(1 << 24));
        let side = i32::from(mobility.size);
        let (first, last) = match mobility.wraps && map.wraps() && map.index(goal).is_some() {
            true => (goal - map.size(), goal + map.size()),
            false => (self.get(id).first, self.get(id).last),
        };
        let squared = |gap: IVec2| gap.as_i64vec2().length_squared();
        let centre = goal.clamp(first, last + side - 1);
        let mut reach = 2;
        loop {
            let (from, to) = ((centre - reach - side).max(first), (centre + reach).min(last));
            let (mut least, mut ends) = (i64::MAX, Ends::new());
            for cell in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| IVec2::new(x, y)))
            {
                let distance = squared(gap_from_square(mobility, cell, goal));
                if distance <= least && self.of(map, map.wrapped(cell)) == Some(id) {
                    if distance < replace(&mut least, distance) {
                        ends.clear();
                    }
                    if !ends.contains(&map.wrapped(cell)) {
                        ends.push(map.wrapped(cell));
                    }
                }
            }
            // Every cell that is left is further than this.
            let beyond = squared(goal - centre) + i64::from(reach).pow(2);
            if least <= beyond || (from, to) == (first, last) {
                return ends;
            }
            reach *= 2;
        }
    }
}
