//! Who is near: an index for each tag or signal that is asked about, built when first asked.
//!
//! Buckets answer quickly where things are spread out. In a heap, or far from everything, a tree does.
//!
//! Invariant: an index's layout depends on query order, so no answer may depend on the order of visits.

mod buckets;
mod tree;

use std::hint::{cold_path, select_unpredictable};
use std::sync::{Mutex, PoisonError};

use glam::Vec2;
use sidle_format::{SignalId, TagSet};

use self::buckets::{Buckets, HANDFUL};
use self::tree::Tree;
use super::lazy::Lazy;
use super::things::Thing;

/// The most neighbours that steering heeds.
const FLOCK: usize = 128;
/// The groups that come before the signals: one for each tag, and one for none.
const TAGS: usize = 65;

#[derive(Clone, Copy)]
pub(crate) enum Group {
    Tagged(TagSet),
    Senders(SignalId),
}

impl Group {
    #[inline]
    fn place(self) -> usize {
        match self {
            Self::Tagged(tag) => tag.0.trailing_zeros() as usize,
            Self::Senders(signal) => TAGS + signal.index(),
        }
    }
}

#[derive(Default)]
pub(crate) struct Neighbours {
    /// Boxed, since most groups are never asked about.
    indexes: Vec<Lazy<Option<Box<Index>>>>,
    /// The places of those that have been built.
    built: Mutex<Vec<usize>>,
}

impl Neighbours {
    #[inline]
    pub fn expire(&mut self) {
        let built = self.built.get_mut().unwrap_or_else(PoisonError::into_inner);
        built.drain(..).for_each(|place| self.indexes[place].expire());
    }

    /// Makes room for every tag, and for the signals up to this one. Any later signal has no senders.
    #[inline]
    pub fn expect(&mut self, last: Option<SignalId>) {
        let groups = last.map_or(TAGS, |signal| Group::Senders(signal).place() + 1);
        if self.indexes.len() < groups {
            self.indexes.resize_with(groups, Lazy::default);
        }
    }

    /// `gather` adds the group's members, if they aren't known yet.
    #[inline(always)]
    pub fn of(&self, group: Group, gather: impl FnOnce(&mut Vec<Thing>)) -> Option<&Index> {
        let index = self.indexes.get(group.place())?.get_or_build(|index| {
            self.built.lock().unwrap_or_else(PoisonError::into_inner).push(group.place());
            let Index { things, buckets, tree } = &mut **index.get_or_insert_default();
            things.clear();
            gather(things);
            buckets.sort(things);
            tree.expire();
        });
        index.as_deref()
    }
}

#[derive(Default)]
pub(crate) struct Index {
    things: Vec<Thing>,
    buckets: Buckets,
    tree: Lazy<Tree>,
}

/// The nearest so far.
#[derive(Clone, Copy)]
struct Best<'a> {
    /// The bits of its squared distance, which sort as that does, and then its id.
    rank: u64,
    thing: Option<&'a Thing>,
}

impl<'a> Best<'a> {
    const NONE: Self = Self { rank: u64::MAX - 1, thing: None };

    /// Ties go to the first in actor order, and then in reading order. Says whether `thing` is the best now.
    #[inline(always)]
    fn offer(&mut self, thing: &'a Thing, to: Vec2, is_wanted: bool) -> bool {
        let rank = u64::from(thing.at.distance_squared(to).to_bits()) << 32 | u64::from(thing.id.0);
        let rank = select_unpredictable(is_wanted, rank, u64::MAX);
        let mut better = rank < self.rank;
        if rank == self.rank {
            cold_path();
            let place = |thing: &Thing| (thing.at.y, thing.at.x);
            better = self.thing.is_none_or(|best| place(thing) < place(best));
        }
        *self = select_unpredictable(better, Self { rank, thing: Some(thing) }, *self);
        better
    }

    /// Squared.
    fn distance(self) -> f32 {
        f32::from_bits((self.rank >> 32) as u32)
    }
}

impl Index {
    #[inline]
    pub fn len(&self) -> usize {
        self.things.len()
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_build(|tree| tree.plant(&self.things))
    }

    /// Ties go to the first in actor order.
    #[inline(always)]
    pub fn nearest(&self, to: Vec2, wanted: impl Fn(&Thing) -> bool) -> Option<&Thing> {
        match &self.things[..] {
            [only] => Some(only).filter(|only| wanted(only)),
            few if few.len() <= HANDFUL => {
                let mut best = Best::NONE;
                few.iter().for_each(|thing| _ = best.offer(thing, to, wanted(thing)));
                best.thing
            }
            _ => self.nearest_of_many(to, wanted),
        }
    }

    #[inline(never)]
    fn nearest_of_many(&self, to: Vec2, wanted: impl Fn(&Thing) -> bool) -> Option<&Thing> {
        /// How far to look, in buckets, before leaving it to the tree.
        const TRIES: [f32; 3] = [0.75, 2.0, 4.0];
        for range in TRIES.map(|buckets| buckets * self.buckets.side()) {
            let mut best = Best::NONE;
            let offer = |thing| _ = best.offer(thing, to, wanted(thing));
            if self.buckets.visit(&self.things, to, range, offer).is_none() {
                break;
            } else if best.distance() <= range * range || range == f32::INFINITY {
                return best.thing;
            }
        }
        self.tree().nearest(to, wanted)
    }

    /// Folds those within range, in no order. Of more than [`FLOCK`], only the nearest so many
    /// count, or a heap would cost the square of its size.
    #[inline]
    pub fn fold_within<T: Copy>(
        &self,
        range: f32,
        of: Vec2,
        start: T,
        add: impl Fn(T, &Thing) -> T,
    ) -> T {
        // Listed first, with no branch on the distance, which no processor can predict.
        let Some(first) = self.things.first() else { return start };
        let (mut near, mut count) = ([first; FLOCK], 0);
        let listed = self.buckets.visit(&self.things, of, range, |thing| {
            near[count % FLOCK] = thing;
            count += usize::from(thing.at.distance_squared(of) <= range * range);
        });
        match listed {
            Some(()) if count < FLOCK => near[..count].iter().copied().fold(start, add),
            _ => self.tree().fold_within(range, of, start, add),
        }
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
        fn an_index_answers_as_a_look_at_everything_does(
            cells in prop::collection::vec((0_u8..60, 0_u8..60), 0..900),
            spread in (1_u8..60, 1_u8..60),
            stray in prop::sample::select(vec![3.5, 70.0, -1e4, 3e38]),
            me in 0_u32..300,
        ) {
            let places = cells.iter().map(|&(x, y)| Vec2::new((x % spread.0).into(), (y % spread.1).into())).chain([Vec2::splat(stray)]);
            let things: Vec<_> = places.zip(0..).map(|(at, id)| Thing::new(at, Vec2::X, Entity::PLACEHOLDER, ActorId(id))).collect();
            let mut neighbours = Neighbours::default();
            neighbours.expect(None);
            let index = neighbours.of(Group::Tagged(TagSet::ENEMY), |found| found.extend(things.iter().rev())).unwrap();
            for from in things.iter().skip(me as usize).take(8).map(|thing| thing.at).chain([Vec2::splat(2.5), Vec2::new(-40.0, 9.0)]) {
                let rank = |thing: &&Thing| (thing.at.distance_squared(from).to_bits(), thing.id);
                let nearest = things.iter().filter(|thing| thing.id.0 != me).min_by_key(rank);
                prop_assert_eq!(index.nearest(from, |thing| thing.id.0 != me).map(|thing| thing.id), nearest.map(|thing| thing.id));
                let mut near: Vec<_> = things.iter().filter(|thing| thing.at.distance(from) <= 2.0).collect();
                near.sort_by_key(rank);
                let add = |sum: u32, thing: &Thing| sum + (thing.id.0 + 1).pow(2);
                prop_assert_eq!(index.fold_within(2.0, from, 0, add), near.into_iter().take(FLOCK).fold(0, add));
            }
        }
    }
}
