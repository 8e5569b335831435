//! Colliders by the cells that they overlap: a spatial hash, with a linked list in each bucket.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::TagSet;
use smallvec::SmallVec;

use super::colliders::{Collider, ColliderEdit};

/// What tells one collider from another: its entity, the bits of its place, and its tags.
type Key = (Entity, [u32; 2], TagSet);

fn key(collider: &Collider) -> Key {
    (collider.entity, (collider.at + 0.0).to_array().map(f32::to_bits), collider.tags)
}

#[derive(Clone, Copy)]
struct Bucket {
    last: u32,
    /// [Folded](folded), of all that have been here, so that a search can skip a heap that doesn't concern it.
    tags: u16,
    blocked_by: u16,
}

impl Bucket {
    const EMPTY: Self = Self { last: u32::MAX, tags: 0, blocked_by: 0 };
}

/// Sets that meet still do when folded.
#[inline]
fn folded(TagSet(tags): TagSet) -> u16 {
    (tags | tags >> 16 | tags >> 32 | tags >> 48) as u16
}

/// One collider over one cell.
#[derive(Clone, Copy)]
struct Entry {
    cell: IVec2,
    collider: u32,
    /// The one before it in its bucket, if there is such an entry.
    before: u32,
}

#[derive(Default)]
pub(super) struct ColliderGrid {
    /// `None` once removed.
    pub all: Vec<Option<Collider>>,
    /// A power of two of them.
    buckets: Vec<Bucket>,
    entries: Vec<Entry>,
    /// Where the first `indexed` of `all` are. Only removal from a heap needs it.
    index: FxHashMap<Key, SmallVec<[u32; 2]>>,
    indexed: usize,
}

impl ColliderGrid {
    pub fn clear(&mut self) {
        self.all.clear();
        self.entries.clear();
        self.index.clear();
        self.indexed = 0;
    }

    /// Files `all` afresh.
    pub fn link_all(&mut self) {
        self.buckets.clear();
        self.buckets.resize(
            (4 * self.all.len()).max(self.entries.len()).next_power_of_two(),
            Bucket::EMPTY,
        );
        self.entries.clear();
        (0..self.all.len()).for_each(|place| self.link(place));
        self.keep_sparse();
    }

    fn keep_sparse(&mut self) {
        if self.entries.len() > 2 * self.buckets.len() {
            self.link_all();
        }
    }

    /// Neighbours in a row are neighbours here.
    #[inline]
    fn bucket(&self, cell: IVec2) -> usize {
        let row = (cell.y as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (row as usize).wrapping_add(cell.x as usize) & self.buckets.len().wrapping_sub(1)
    }

    #[inline]
    fn link(&mut self, place: usize) {
        let Some(collider) = self.all[place] else { return };
        collider.cells().for_each(|cell| {
            let bucket = self.bucket(cell);
            let bucket = &mut self.buckets[bucket];
            bucket.tags |= folded(collider.tags);
            bucket.blocked_by |= folded(collider.blocked_by);
            let before = std::mem::replace(&mut bucket.last, self.entries.len() as u32);
            self.entries.push(Entry { cell, collider: place as u32, before });
        });
    }

    pub fn edit(&mut self, collider: Collider, edit: ColliderEdit) {
        match edit {
            ColliderEdit::Insert => {
                self.all.push(Some(collider));
                self.link(self.all.len() - 1);
                self.keep_sparse();
            }
            ColliderEdit::Remove => {
                if let Some(place) = self.find(&collider) {
                    self.all[place as usize] = None;
                }
            }
        }
    }

    fn find(&mut self, collider: &Collider) -> Option<u32> {
        const HEAP: usize = 32;
        let (wanted, cell) = (key(collider), collider.cells().next()?);
        let is_there = |all: &[Option<Collider>], place: u32| {
            all[place as usize].is_some_and(|it| key(&it) == wanted)
        };
        let chain = || self.chain(self.buckets[self.bucket(cell)].last);
        if chain().nth(HEAP).is_none() {
            return chain().map(|entry| entry.collider).find(|&place| is_there(&self.all, place));
        }
        for (place, known) in self.all.iter().enumerate().skip(self.indexed) {
            if let Some(known) = known {
                self.index.entry(key(known)).or_default().push(place as u32);
            }
        }
        self.indexed = self.all.len();
        let places = self.index.get_mut(&wanted)?;
        std::iter::from_fn(|| places.pop()).find(|&place| is_there(&self.all, place))
    }

    #[inline]
    fn chain(&self, last: u32) -> impl Iterator<Item = &Entry> {
        let entry = |place: u32| self.entries.get(place as usize);
        std::iter::successors(entry(last), move |last| entry(last.before))
    }

    pub fn cells_under(&self, tags: TagSet) -> impl Iterator<Item = IVec2> {
        let has_tags =
            move |it: &&Entry| self.all[it.collider as usize].is_some_and(|it| it.tags.meets(tags));
        self.entries.iter().filter(has_tags).map(|entry| entry.cell)
    }

    /// Those over a cell. Given someone's tags and `blocked_by`, it may leave out those that don't concern them.
    #[inline]
    pub fn over(
        &self,
        cell: IVec2,
        asker: Option<(TagSet, TagSet)>,
    ) -> impl Iterator<Item = &Collider> {
        let bucket = self.buckets[self.bucket(cell)];
        let matters = asker.is_none_or(|(tags, blocked_by)| {
            bucket.tags & folded(blocked_by) | bucket.blocked_by & folded(tags) != 0
        });
        let entries = self.chain(if matters { bucket.last } else { Bucket::EMPTY.last });
        entries
            .filter(move |it| it.cell == cell)
            .filter_map(|it| self.all[it.collider as usize].as_ref())
    }
}
