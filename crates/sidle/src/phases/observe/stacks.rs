//! Keeps many who meet many in one cell from costing their product.
//!
//! A rule asks only which tags were touched. So in a deep stack it is enough that the first and
//! the last of each kind, in actor order, meet everyone on the other side.

use std::ops::Range;

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::TagSet;

use crate::model::{ActorId, Among};

/// Up to this many in a cell all meet whatever comes.
const SHALLOW: usize = 64;

/// Its tags, and what it is blocked by.
pub(super) type Kind = (TagSet, TagSet);

/// A Cell actor or a segment that was in a cell of interest, before Move or after.
#[derive(Clone, Copy)]
pub(super) struct Visitor {
    pub cell: IVec2,
    pub id: ActorId,
    /// For a segment, its owner.
    pub entity: Entity,
    pub is_segment: bool,
    pub tags: TagSet,
    pub from: IVec2,
    pub to: IVec2,
}

/// Each method takes the same visitors, in order of cell and then of actor.
#[derive(Default)]
pub(super) struct Stacks {
    /// Where each cell's visitors are.
    ranges: FxHashMap<IVec2, Range<u32>>,
    /// For each deep stack, the first and the last of each kind in it.
    samples: FxHashMap<IVec2, Vec<Visitor>>,
    /// The first and the last of each kind to bump into each.
    bumpers: FxHashMap<(IVec2, Kind), [ActorId; 2]>,
    /// The tags of the bodies that have reached each, and how far.
    reached: FxHashSet<(IVec2, TagSet, Among)>,
}

impl Stacks {
    pub fn find(&mut self, visitors: &[Visitor]) {
        self.samples.clear();
        self.bumpers.clear();
        self.reached.clear();
        self.ranges.clear();
        let mut end = 0;
        for stack in visitors.chunk_by(|a, b| a.cell == b.cell) {
            self.ranges.insert(stack[0].cell, end..end + stack.len() as u32);
            end += stack.len() as u32;
            if stack.len() <= SHALLOW {
                continue;
            }
            let mut ends = FxHashMap::<_, [usize; 2]>::default();
            for (index, one) in stack.iter().enumerate() {
                let kind = (one.tags, one.is_segment, one.from, one.to);
                ends.entry(kind).or_insert([index; 2])[1] = index;
            }
            let mut chosen: Vec<_> = ends.into_values().flatten().collect();
            chosen.sort_unstable();
            chosen.dedup();
            self.samples.insert(stack[0].cell, chosen.into_iter().map(|at| stack[at]).collect());
        }
    }

    /// Those whom each of one cell's visitors may have met.
    pub fn sample<'a>(&'a self, stack: &'a [Visitor]) -> &'a [Visitor] {
        self.samples.get(&stack[0].cell).map_or(stack, Vec::as_slice)
    }

    /// Every bump must be told of before any is asked about.
    pub fn expect(&mut self, cell: IVec2, kind: impl FnOnce() -> Kind, id: ActorId) {
        if self.samples.contains_key(&cell) {
            let [first, last] = self.bumpers.entry((cell, kind())).or_insert([id; 2]);
            (*first, *last) = (id.min(*first), id.max(*last));
        }
    }

    /// Those whom a Cell actor that bumped into a cell may have met.
    pub fn bumped<'a>(
        &'a self,
        visitors: &'a [Visitor],
        cell: IVec2,
        kind: Kind,
        id: ActorId,
    ) -> &'a [Visitor] {
        match self.bumpers.get(&(cell, kind)) {
            Some(ends) if !ends.contains(&id) => &self.samples[&cell],
            _ => of_cell(visitors, &self.ranges, cell),
        }
    }

    /// Those whom a body that reached a cell may have met.
    pub fn reached<'a>(
        &'a mut self,
        visitors: &'a [Visitor],
        cell: IVec2,
        tags: TagSet,
        among: Among,
    ) -> &'a [Visitor] {
        match self.samples.get(&cell) {
            Some(samples) if !self.reached.insert((cell, tags, among)) => samples,
            _ => of_cell(visitors, &self.ranges, cell),
        }
    }
}

fn of_cell<'a>(
    visitors: &'a [Visitor],
    ranges: &FxHashMap<IVec2, Range<u32>>,
    cell: IVec2,
) -> &'a [Visitor] {
    ranges.get(&cell).map_or(&[], |range| &visitors[range.start as usize..range.end as usize])
}
