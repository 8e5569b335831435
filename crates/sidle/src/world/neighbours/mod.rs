//! Who is near: an index for each tag or signal that is asked about, built when first asked.
//!
//! A uniform grid answers where members are spread out. In a heap, or far from all, a k-d tree does.
//!
//! Invariant: an index's layout depends on query order, so no answer may depend on the order of visits.

mod grid;
mod kd_tree;

use std::hint::{cold_path, select_unpredictable};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use glam::Vec2;
use sidle_format::{SignalId, TagSet};

use self::grid::{HANDFUL, UniformGrid};
use self::kd_tree::KdTree;
use super::lazy::Lazy;
use super::queries::Neighbour;

/// The most neighbours that count in steering.
const FLOCK: usize = 128;
/// So many askers each get an index of their own surroundings. For more, one of the whole group is cheaper.
const LOCAL: usize = 4;
/// The groups that come before the signals: one for each tag, and one for none.
const TAGS: usize = 65;

#[derive(Clone, Copy)]
pub(crate) enum NeighbourGroup {
    Tagged(TagSet),
    Senders(SignalId),
}

impl NeighbourGroup {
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
    indexes: Vec<Lazy<Option<Box<SpatialIndex>>>>,
    /// The places of those that have been built.
    built: Mutex<Vec<usize>>,
    /// Each holds just those round one asker, and `asked` counts the askers.
    local: [Lazy<SpatialIndex>; LOCAL],
    asked: AtomicUsize,
}

impl Neighbours {
    #[inline]
    pub fn expire(&mut self) {
        let built = self.built.get_mut().unwrap_or_else(PoisonError::into_inner);
        built.drain(..).for_each(|place| self.indexes[place].expire());
        let asked = std::mem::take(self.asked.get_mut());
        self.local.iter_mut().take(asked).for_each(Lazy::expire);
    }

    /// Makes room for every tag, and for the signals up to this one. Any later signal has no senders.
    #[inline]
    pub fn expect(&mut self, last: Option<SignalId>) {
        let groups = last.map_or(TAGS, |signal| NeighbourGroup::Senders(signal).place() + 1);
        if self.indexes.len() < groups {
            self.indexes.resize_with(groups, Lazy::default);
        }
    }

    /// `gather` adds the group's members, if they aren't known yet.
    #[inline(always)]
    pub fn of(
        &self,
        group: NeighbourGroup,
        gather: impl FnOnce(&mut Vec<Neighbour>),
    ) -> Option<&SpatialIndex> {
        let index = self.indexes.get(group.place())?.get_or_build(|index| {
            self.built.lock().unwrap_or_else(PoisonError::into_inner).push(group.place());
            index.get_or_insert_default().fill(gather);
        });
        index.as_deref()
    }

    /// Whether a few more askers may each have a [local](Self::local) index in place of the group's.
    #[inline(always)]
    pub fn has_local(&self, group: NeighbourGroup) -> bool {
        self.indexes.get(group.place()).is_some_and(|index| index.get().is_none())
            && self.asked.load(Relaxed) < LOCAL
    }

    /// An index of those that `gather` adds, unless too many have been made.
    pub fn local(&self, gather: impl FnOnce(&mut Vec<Neighbour>)) -> Option<&SpatialIndex> {
        let index = self.local.get(self.asked.fetch_add(1, Relaxed))?;
        Some(index.get_or_build(|index| index.fill(gather)))
    }
}

#[derive(Default)]
pub(crate) struct SpatialIndex {
    members: Vec<Neighbour>,
    grid: UniformGrid,
    tree: Lazy<KdTree>,
}

/// The nearest so far.
#[derive(Clone, Copy)]
struct NearestSoFar<'a> {
    /// The bits of its squared distance, which sort as that does, and then its id.
    rank: u64,
    member: Option<&'a Neighbour>,
}

impl<'a> NearestSoFar<'a> {
    const NONE: Self = Self { rank: u64::MAX - 1, member: None };

    /// Ties go to the first in actor order, and then in reading order. Says whether `member` is the best now.
    #[inline(always)]
    fn offer(&mut self, member: &'a Neighbour, to: Vec2, is_wanted: bool) -> bool {
        let rank =
            u64::from(member.at.distance_squared(to).to_bits()) << 32 | u64::from(member.id.0);
        let rank = select_unpredictable(is_wanted, rank, u64::MAX);
        let mut better = rank < self.rank;
        if rank == self.rank {
            cold_path();
            let place = |member: &Neighbour| (member.at.y, member.at.x);
            better = self.member.is_none_or(|best| place(member) < place(best));
        }
        *self = select_unpredictable(better, Self { rank, member: Some(member) }, *self);
        better
    }

    /// Squared.
    fn distance(self) -> f32 {
        f32::from_bits((self.rank >> 32) as u32)
    }
}

impl SpatialIndex {
    fn fill(&mut self, gather: impl FnOnce(&mut Vec<Neighbour>)) {
        self.members.clear();
        gather(&mut self.members);
        self.grid.sort(&mut self.members);
        self.tree.expire();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// In no particular order.
    #[inline]
    pub fn members(&self) -> &[Neighbour] {
        &self.members
    }

    fn tree(&self) -> &KdTree {
        self.tree.get_or_build(|tree| tree.build(&self.members))
    }

    /// Ties go to the first in actor order.
    #[inline(always)]
    pub fn nearest(&self, to: Vec2, wanted: impl Fn(&Neighbour) -> bool) -> Option<&Neighbour> {
        match &self.members[..] {
            [only] => Some(only).filter(|only| wanted(only)),
            few if few.len() <= HANDFUL => {
                let mut best = NearestSoFar::NONE;
                few.iter().for_each(|member| _ = best.offer(member, to, wanted(member)));
                best.member
            }
            _ => self.nearest_of_many(to, wanted),
        }
    }

    #[inline(never)]
    fn nearest_of_many(&self, to: Vec2, wanted: impl Fn(&Neighbour) -> bool) -> Option<&Neighbour> {
        /// How far to look, in buckets, before leaving it to the tree.
        const TRIES: [f32; 3] = [0.75, 2.0, 4.0];
        for range in TRIES.map(|buckets| buckets * self.grid.side()) {
            let mut best = NearestSoFar::NONE;
            let offer = |member| _ = best.offer(member, to, wanted(member));
            if self.grid.visit(&self.members, to, range, offer).is_none() {
                break;
            } else if best.distance() <= range * range || range == f32::INFINITY {
                return best.member;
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
        add: impl Fn(T, &Neighbour) -> T,
    ) -> T {
        // Listed first, with no branch on the distance, which no processor can predict.
        let Some(first) = self.members.first() else { return start };
        let (mut near, mut count) = ([first; FLOCK], 0);
        let listed = self.grid.visit(&self.members, of, range, |member| {
            near[count % FLOCK] = member;
            count += usize::from(member.at.distance_squared(of) <= range * range);
        });
        match listed {
            Some(()) if count < FLOCK => near[..count].iter().copied().fold(start, add),
            _ => self.tree().within(range, of).iter().fold(start, add),
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy_ecs::entity::Entity;
    use proptest::prelude::*;

    use super::*;
    use crate::model::ActorId;

    proptest! {
        #[test]
        fn an_index_answers_as_a_look_at_everything_does(
            cells in prop::collection::vec((0_u8..60, 0_u8..60), 0..900),
            spread in (1_u8..60, 1_u8..60),
            stray in prop::sample::select(vec![3.5, 70.0, -1e4, 3e38]),
            me in 0_u32..300,
        ) {
            let places = cells.iter().map(|&(x, y)| Vec2::new((x % spread.0).into(), (y % spread.1).into())).chain([Vec2::splat(stray)]);
            let members: Vec<_> = places.zip(0..).map(|(at, id)| Neighbour::new(at, Vec2::X, Entity::PLACEHOLDER, ActorId(id))).collect();
            let mut neighbours = Neighbours::default();
            neighbours.expect(None);
            let index = neighbours.of(NeighbourGroup::Tagged(TagSet::ENEMY), |found| found.extend(members.iter().rev())).unwrap();
            for from in members.iter().skip(me as usize).take(8).map(|member| member.at).chain([Vec2::splat(2.5), Vec2::new(-40.0, 9.0)]) {
                let rank = |member: &&Neighbour| (member.at.distance_squared(from).to_bits(), member.id);
                let nearest = members.iter().filter(|member| member.id.0 != me).min_by_key(rank);
                prop_assert_eq!(index.nearest(from, |member| member.id.0 != me).map(|member| member.id), nearest.map(|member| member.id));
                let mut near: Vec<_> = members.iter().filter(|member| member.at.distance(from) <= 2.0).collect();
                near.sort_by_key(rank);
                let add = |sum: u32, member: &Neighbour| sum + (member.id.0 + 1).pow(2);
                prop_assert_eq!(index.fold_within(2.0, from, 0, add), near.into_iter().take(FLOCK).fold(0, add));
            }
        }
    }
}
