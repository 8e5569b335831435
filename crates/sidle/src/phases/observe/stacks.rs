//! Keeps many who meet many in one cell from costing their product.
//!
//! A rule asks only which tags were touched. So in a deep stack it is enough that the first and
//! the last of each kind, in actor order, meet everyone on the other side. Only those who count
//! their touches meet all whom they count.

use std::ops::Range;

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::TagSet;

use crate::model::{ActorId, Among, Part};
use crate::world::exceptions::Exceptions;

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
    /// The tags whose touches it counts.
    pub counts: TagSet,
    pub from: IVec2,
    pub to: IVec2,
}

impl Visitor {
    pub fn part(&self) -> Part {
        Part { entity: self.entity, is_segment: self.is_segment }
    }
}

/// Each method takes the same visitors, in order of cell and then of actor.
#[derive(Default)]
pub(super) struct Stacks {
    /// Where each cell's visitors are.
    ranges: FxHashMap<IVec2, Range<u32>>,
    /// For each deep stack, the first and the last of each kind in it.
    samples: FxHashMap<IVec2, Vec<Visitor>>,
    /// For each deep stack, those who count their touches, and those whom someone counts.
    counting: FxHashMap<IVec2, [Vec<Visitor>; 2]>,
    /// The first and the last of each kind to bump into each.
    bumpers: FxHashMap<(IVec2, Kind), [ActorId; 2]>,
    /// The tags of the bodies that have reached each, and how far.
    reached: FxHashSet<(IVec2, TagSet, Among)>,
}

impl Stacks {
    pub fn find(&mut self, visitors: &[Visitor], counted: TagSet, exceptions: &Exceptions) {
        self.samples.clear();
        self.counting.clear();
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
            if counted != TagSet::NONE {
                let counters =
                    stack.iter().filter(|one| one.counts != TagSet::NONE).copied().collect();
                let counted = stack.iter().filter(|one| one.tags.meets(counted)).copied().collect();
                self.counting.insert(stack[0].cell, [counters, counted]);
            }
            let mut ends = FxHashMap::<_, [usize; 2]>::default();
            for (index, one) in stack.iter().enumerate() {
                let is_excepted = exceptions.parent_of(one.entity).is_some();
                let kind = (one.tags, one.is_segment, is_excepted, one.from, one.to);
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

    /// Those in a deep stack whom an actor with these `counts` must meet, besides a sample.
    pub fn counted(&self, cell: IVec2, counts: TagSet) -> impl Iterator<Item = &Visitor> {
        let lists = self.counting.get(&cell).filter(|_| counts != TagSet::NONE);
        lists.into_iter().flat_map(|[_, counted]| counted).filter(move |one| one.tags.meets(counts))
    }

    /// The same for one that comes from outside, with those who count it.
    pub fn counted_or_counting(
        &self,
        cell: IVec2,
        tags: TagSet,
        counts: TagSet,
    ) -> impl Iterator<Item = &Visitor> {
        let counters = self.counting.get(&cell).into_iter().flat_map(|[counters, _]| counters);
        self.counted(cell, counts).chain(counters.filter(move |one| one.counts.meets(tags)))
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

    /// Notes that a body has reached a cell, and says whether it is the first of its kind to.
    pub fn reach(&mut self, cell: IVec2, tags: TagSet, among: Among) -> bool {
        !self.samples.contains_key(&cell) || self.reached.insert((cell, tags, among))
    }

    /// Those whom such a body may have met.
    pub fn reached<'a>(
        &'a self,
        visitors: &'a [Visitor],
        cell: IVec2,
        is_first: bool,
    ) -> &'a [Visitor] {
        match self.samples.get(&cell) {
            Some(samples) if !is_first => samples,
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
