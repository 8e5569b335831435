//! Who is near: a k-d tree for each tag or signal that is asked about, built when first asked.
//!
//! Invariant: a tree's shape depends on query order, so no answer may depend on the order of visits.

use glam::Vec2;
use sidle_format::{SignalId, TagSet};

use super::things::Thing;

/// Below this many, looking at each is quicker than splitting.
const LEAF: usize = 12;

#[derive(Clone, Copy)]
pub(crate) enum Group {
    Tagged(TagSet),
    Senders(SignalId),
}

#[derive(Default)]
pub(crate) struct Neighbours {
    epoch: u64,
    /// Each tree, and one more than the epoch in which it was built.
    trees: Vec<(Vec<Thing>, u64)>,
}

impl Neighbours {
    pub fn expire(&mut self) {
        self.epoch += 1;
    }

    /// `gather` adds the group's members, if they aren't known yet.
    #[inline(always)]
    pub fn of(&mut self, group: Group, gather: impl FnOnce(&mut Vec<Thing>)) -> Tree<'_> {
        let index = match group {
            Group::Tagged(tag) => tag.0.trailing_zeros() as usize,
            Group::Senders(signal) => 65 + signal.index(),
        };
        if self.trees.get(index).is_none_or(|(_, built)| *built != self.epoch + 1) {
            self.build(index, gather);
        }
        Tree(&self.trees[index].0)
    }

    #[cold]
    fn build(&mut self, index: usize, gather: impl FnOnce(&mut Vec<Thing>)) {
        self.trees.resize_with(self.trees.len().max(index + 1), Default::default);
        let (things, built) = &mut self.trees[index];
        *built = self.epoch + 1;
        things.clear();
        gather(things);
        split(things, 0);
    }
}

fn split(things: &mut [Thing], axis: usize) {
    if things.len() > LEAF {
        let (low, _, high) = things
            .select_nth_unstable_by(things.len() / 2, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        split(low, 1 - axis);
        split(high, 1 - axis);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tree<'a>(&'a [Thing]);

impl Tree<'_> {
    /// Ties go to the first in actor order.
    #[inline(always)]
    pub fn nearest(self, to: Vec2, wanted: impl Fn(&Thing) -> bool) -> Option<Thing> {
        match self.0 {
            [only] => Some(*only).filter(wanted),
            _ => self.nearest_of_many(to, wanted),
        }
    }

    #[inline(never)]
    fn nearest_of_many(self, to: Vec2, wanted: impl Fn(&Thing) -> bool) -> Option<Thing> {
        let rank = |thing: &Thing| (thing.id, thing.at.y, thing.at.x);
        let mut best: Option<Thing> = None;
        let mut reach = f32::INFINITY;
        search(self.0, 0, to, &mut reach, &mut |thing, distance, reach| {
            if wanted(thing)
                && (distance < *reach || best.is_none_or(|best| rank(thing) < rank(&best)))
            {
                (best, *reach) = (Some(*thing), distance);
            }
        });
        best
    }

    pub fn within(self, range: f32, of: Vec2, mut visit: impl FnMut(&Thing)) {
        search(self.0, 0, of, &mut (range * range), &mut |thing, _, _| visit(thing));
    }
}

/// Visits all that lie within `reach`, a squared distance that the visitor may shorten.
fn search(
    things: &[Thing],
    axis: usize,
    from: Vec2,
    reach: &mut f32,
    visit: &mut impl FnMut(&Thing, f32, &mut f32),
) {
    let mut try_each = |things: &[Thing], reach: &mut f32| {
        for thing in things {
            let distance = thing.at.distance_squared(from);
            if distance <= *reach {
                visit(thing, distance, reach);
            }
        }
    };
    if things.len() <= LEAF {
        return try_each(things, reach);
    }
    let middle = things.len() / 2;
    try_each(&things[middle..=middle], reach);
    let beyond = from[axis] - things[middle].at[axis];
    let (low, high) = (&things[..middle], &things[middle + 1..]);
    let (near, far) = if beyond < 0.0 { (low, high) } else { (high, low) };
    search(near, 1 - axis, from, reach, visit);
    if beyond * beyond <= *reach {
        search(far, 1 - axis, from, reach, visit);
    }
}
