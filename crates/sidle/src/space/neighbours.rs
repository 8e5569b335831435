//! Who is near: a k-d tree for each tag or signal that is asked about, built when first asked.
//!
//! Invariant: a tree's shape depends on query order, so no answer may depend on the order of visits.

use std::ops::ControlFlow::{self, Break, Continue};

use glam::Vec2;
use sidle_format::{SignalId, TagSet};

use super::things::Thing;

/// Below this many, looking at each is quicker than splitting.
const LEAF: usize = 12;
/// The most neighbours that steering heeds.
const FLOCK: usize = 128;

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
    if things.len() > LEAF && things.iter().all(|thing| thing.at == things[0].at) {
        things.sort_unstable_by_key(|thing| {
            (thing.id, [thing.facing.y, thing.facing.x].map(f32::to_bits))
        });
        things[things.len() / 2].heads_pile = true;
    } else if things.len() > LEAF {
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
            if !wanted(thing) {
                return Continue(());
            }
            if distance < *reach || best.is_none_or(|best| rank(thing) < rank(&best)) {
                (best, *reach) = (Some(*thing), distance);
            }
            Break(())
        });
        best
    }

    /// Folds those within range, in no order. Of more than [`FLOCK`], only the nearest so many
    /// count, or a heap would cost the square of its size.
    pub fn fold_within<T: Copy>(
        self,
        range: f32,
        of: Vec2,
        start: T,
        add: impl Fn(T, &Thing) -> T,
    ) -> T {
        let (mut total, mut count) = (start, 0);
        search(self.0, 0, of, &mut (range * range), &mut |thing, _, reach| {
            (total, count) = (add(total, thing), count + 1);
            if count > FLOCK {
                *reach = -1.0;
            }
            Continue(())
        });
        if count <= FLOCK { total } else { self.flock(range, of).iter().fold(start, add) }
    }

    /// The nearest [`FLOCK`], where there are more than that in range.
    #[cold]
    fn flock(self, range: f32, of: Vec2) -> Vec<Thing> {
        let rank = |thing: &Thing| {
            let Thing { at, facing, id, .. } = *thing;
            let rest = [at.y, at.x, facing.y, facing.x].map(f32::to_bits);
            (at.distance_squared(of).to_bits(), id, rest)
        };
        let trim = |found: &mut Vec<Thing>| {
            let last = *found.select_nth_unstable_by_key(FLOCK - 1, rank).1;
            found.truncate(FLOCK);
            last
        };
        let (mut found, mut last) = (Vec::with_capacity(2 * FLOCK), None::<Thing>);
        search(self.0, 0, of, &mut (range * range), &mut |thing, distance, reach| {
            if last.is_some_and(|last| distance == *reach && rank(thing) >= rank(&last)) {
                return Break(());
            }
            found.push(*thing);
            if found.len() == 2 * FLOCK {
                *reach = last.insert(trim(&mut found)).at.distance_squared(of);
            }
            Continue(())
        });
        trim(&mut found);
        found
    }
}

/// Visits all that lie within `reach`, a squared distance that the visitor may shorten.
/// The visitor breaks if it has no use for others on the same spot that come later in actor order.
fn search(
    things: &[Thing],
    axis: usize,
    from: Vec2,
    reach: &mut f32,
    visit: &mut impl FnMut(&Thing, f32, &mut f32) -> ControlFlow<()>,
) {
    let mut try_one = |thing: &Thing, reach: &mut f32| {
        let distance = thing.at.distance_squared(from);
        if distance <= *reach { visit(thing, distance, reach) } else { Break(()) }
    };
    if things.len() <= LEAF {
        return things.iter().for_each(|thing| _ = try_one(thing, reach));
    }
    let middle = things.len() / 2;
    if things[middle].heads_pile {
        _ = things.iter().try_for_each(|thing| try_one(thing, reach));
        return;
    }
    _ = try_one(&things[middle], reach);
    let beyond = from[axis] - things[middle].at[axis];
    let (low, high) = (&things[..middle], &things[middle + 1..]);
    let (near, far) = if beyond < 0.0 { (low, high) } else { (high, low) };
    search(near, 1 - axis, from, reach, visit);
    if beyond * beyond <= *reach {
        search(far, 1 - axis, from, reach, visit);
    }
}

#[cfg(test)]
mod tests {
    use bevy_ecs::entity::Entity;
    use proptest::prelude::*;

    use super::*;
    use crate::actor::ActorId;

    proptest! {
        #[test]
        fn a_tree_answers_as_a_look_at_everything_does(cells in prop::collection::vec((0_u8..12, 0_u8..12), 0..900), spread in 1_u8..12, me in 0_u32..300) {
            let thing = |(&(x, y), id): (&(u8, u8), u32)| Thing::new(Vec2::new((x % spread).into(), (y % spread).into()), Vec2::X, Entity::PLACEHOLDER, ActorId(id));
            let things: Vec<_> = cells.iter().zip(0..).map(thing).collect();
            let (mut neighbours, from) = (Neighbours::default(), things.get(me as usize).map_or(Vec2::splat(2.5), |me| me.at));
            let tree = neighbours.of(Group::Tagged(TagSet::ENEMY), |found| found.extend(things.iter().rev()));
            let others = things.iter().filter(|thing| thing.id.0 != me);
            let nearest = others.min_by_key(|thing| (thing.at.distance_squared(from).to_bits(), thing.id));
            prop_assert_eq!(tree.nearest(from, |thing| thing.id.0 != me).map(|thing| thing.id), nearest.map(|thing| thing.id));
            let mut near: Vec<_> = things.iter().filter(|thing| thing.at.distance(from) <= 2.0).collect();
            near.sort_by_key(|thing| (thing.at.distance_squared(from).to_bits(), thing.id));
            let add = |sum: u32, thing: &Thing| sum + (thing.id.0 + 1).pow(2);
            prop_assert_eq!(tree.fold_within(2.0, from, 0, add), near.into_iter().take(FLOCK).fold(0, add));
        }
    }
}
