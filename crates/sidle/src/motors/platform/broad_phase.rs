//! Finds the things near a rectangle, among those whose tags concern the asker.
//!
//! Things with the same tags and concerns form a group, and each group has a hash grid of its own. So a
//! crowd costs nothing to those who pass through it.

use glam::{DVec2, IVec2};
use sidle_format::TagSet;
use smallvec::SmallVec;

use crate::world::side_view::geometry::{Rect, nearest};

/// The side of a grid cell.
const PITCH: f64 = 2.0;
/// Anything longer than this is looked at by every search of its group.
const LONGEST: f64 = 2.0 * PITCH;
/// A group this small has no grid.
const FEW: usize = 8;
/// A search looks at no more of one group's grid, so that a heap doesn't cost its square.
const HEAP: usize = 512;
const END: u32 = u32::MAX;
/// The cell of an entry whose thing has moved on.
const NOWHERE: IVec2 = IVec2::MAX;

#[derive(Default)]
struct Group {
    tags: TagSet,
    /// The tags that concern it.
    concerns: TagSet,
    members: Vec<u32>,
    /// The groups that concern it, or that it concerns.
    related: SmallVec<[u32; 4]>,
    /// The members that aren't in the grid.
    loose: Vec<u32>,
    /// For each bucket, its last entry. It is empty if the group has no grid.
    buckets: Vec<u32>,
    /// A member, the cell of its top left corner, and the entry before it in its bucket.
    entries: Vec<(u32, IVec2, u32)>,
    /// Of the largest in the grid.
    size: DVec2,
}

#[derive(Default)]
pub(super) struct BroadPhase {
    groups: Vec<Group>,
    /// How many of those are in use. The rest are kept for their memory.
    count: usize,
    group_of: Vec<u32>,
    bounds: Vec<Rect>,
    /// For each thing, its latest entry in its group's grid, if it is in that.
    entry_of: Vec<u32>,
}

#[inline(always)]
fn cell_of(point: DVec2) -> IVec2 {
    IVec2::new(nearest(point.x / PITCH), nearest(point.y / PITCH))
}

impl BroadPhase {
    /// Sorts things into groups, by their tags and the tags that concern them. Says whether any two are related.
    pub fn sort(&mut self, things: impl Iterator<Item = (TagSet, TagSet)>) -> bool {
        self.count = 0;
        self.group_of.clear();
        let mut group = 0;
        for ((tags, concerns), thing) in things.zip(0..) {
            let suits = |it: &Group| it.tags == tags && it.concerns == concerns;
            let groups = &self.groups[..self.count];
            if !groups.get(group).is_some_and(suits) {
                group = groups.iter().position(suits).unwrap_or(self.count);
                if group == self.count {
                    self.open(tags, concerns);
                }
            }
            self.groups[group].members.push(thing);
            self.group_of.push(group as u32);
        }
        self.entry_of.clear();
        self.entry_of.resize(self.group_of.len(), END);
        for index in 0..self.count {
            let one = &self.groups[index];
            let is_related = |&other: &u32| {
                let other = &self.groups[other as usize];
                one.concerns.meets(other.tags) || other.concerns.meets(one.tags)
            };
            self.groups[index].related = (0..self.count as u32).filter(is_related).collect();
        }
        self.groups[..self.count].iter().any(|group| !group.related.is_empty())
    }

    fn open(&mut self, tags: TagSet, concerns: TagSet) {
        if self.count == self.groups.len() {
            self.groups.push(Group::default());
        }
        let group = &mut self.groups[self.count];
        (group.tags, group.concerns) = (tags, concerns);
        group.members.clear();
        group.loose.clear();
        group.buckets.clear();
        self.count += 1;
    }

    /// Gets ready for [`Self::near`].
    pub fn index(&mut self, bounds: impl Iterator<Item = Rect>) {
        self.bounds.clear();
        self.bounds.extend(bounds);
        let groups = self.groups[..self.count].iter_mut().filter(|group| !group.related.is_empty());
        groups.for_each(|group| group.index(&self.bounds, &mut self.entry_of));
    }

    /// Notes that a thing has moved.
    #[inline]
    pub fn update(&mut self, thing: u32, bounds: Rect) {
        let group = &mut self.groups[self.group_of[thing as usize] as usize];
        if group.related.is_empty() {
            return;
        }
        self.bounds[thing as usize] = bounds;
        let entry = &mut self.entry_of[thing as usize];
        if let Some((_, cell, _)) = group.entries.get_mut(*entry as usize)
            && *cell != cell_of(bounds.min)
        {
            *cell = NOWHERE;
            *entry = group.insert(thing, bounds);
        }
    }

    /// Whether no related thing is in a region.
    #[inline(always)]
    pub fn is_clear(&self, thing: u32, region: impl FnOnce() -> Rect) -> bool {
        let mut is_clear = true;
        if !self.groups[self.group_of[thing as usize] as usize].related.is_empty() {
            self.near(thing, region(), |_| is_clear = false);
        }
        is_clear
    }

    /// Visits every other thing in a region that is related to this one.
    #[inline]
    pub fn near(&self, thing: u32, region: Rect, mut visit: impl FnMut(u32)) {
        for &group in &self.groups[self.group_of[thing as usize] as usize].related {
            self.groups[group as usize].near(region, &mut |other| {
                if (other != thing) & region.meets(self.bounds[other as usize]) {
                    visit(other);
                }
            });
        }
    }

    /// Visits, once each, the related pairs whose bounds meet. It needs no [`Self::index`].
    pub fn pairs(&mut self, bounds: impl Iterator<Item = Rect>, mut visit: impl FnMut(u32, u32)) {
        self.bounds.clear();
        self.bounds.extend(bounds);
        for small in 0..self.count {
            let rank = |groups: &[Group], index: usize| (groups[index].members.len(), index);
            let mut larger = self.groups[small].related.clone();
            larger.retain(|large| rank(&self.groups, *large as usize) >= rank(&self.groups, small));
            if !larger.is_empty() {
                self.groups[small].index(&self.bounds, &mut self.entry_of);
            }
            for large in larger.into_iter().map(|large| large as usize) {
                for &one in &self.groups[large].members {
                    let region = self.bounds[one as usize];
                    self.groups[small].near(region, &mut |other| {
                        if (large != small || other < one)
                            && region.meets(self.bounds[other as usize])
                        {
                            visit(other, one);
                        }
                    });
                }
            }
        }
    }
}

impl Group {
    fn index(&mut self, bounds: &[Rect], entry_of: &mut [u32]) {
        self.entries.clear();
        self.size = DVec2::ZERO;
        if self.members.len() <= FEW {
            return self.loose.extend(&self.members);
        }
        self.buckets.resize((2 * self.members.len()).next_power_of_two(), END);
        for index in 0..self.members.len() {
            let (member, bounds) = (self.members[index], bounds[self.members[index] as usize]);
            match (bounds.max - bounds.min).max_element() <= LONGEST {
                true => entry_of[member as usize] = self.insert(member, bounds),
                false => self.loose.push(member),
            }
        }
    }

    /// Neighbours in a row share a cache line.
    #[inline(always)]
    fn bucket(&self, cell: IVec2) -> usize {
        cell.x.wrapping_add(cell.y.wrapping_mul(0x2545_F491)) as usize & (self.buckets.len() - 1)
    }

    #[inline]
    fn insert(&mut self, member: u32, bounds: Rect) -> u32 {
        let cell = cell_of(bounds.min);
        let bucket = self.bucket(cell);
        let before = std::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32);
        self.entries.push((member, cell, before));
        self.size = self.size.max(bounds.max - bounds.min);
        self.buckets[bucket]
    }

    #[inline]
    fn near(&self, region: Rect, visit: &mut impl FnMut(u32)) {
        self.loose.iter().for_each(|&member| visit(member));
        if self.buckets.is_empty() {
            return;
        }
        let (first, last) = (cell_of(region.min - self.size), cell_of(region.max));
        if (last.as_dvec2() - first.as_dvec2() + 1.0).element_product() > self.buckets.len() as f64
        {
            let entries = self.entries.iter().filter(|(_, cell, _)| *cell != NOWHERE);
            return entries.for_each(|&(member, ..)| visit(member));
        }
        let mut left = HEAP;
        for y in first.y..=last.y {
            for cell in (first.x..=last.x).map(|x| IVec2::new(x, y)) {
                let mut next = self.buckets[self.bucket(cell)];
                while let Some(&(member, there, before)) =
                    self.entries.get(next as usize).filter(|_| left > 0)
                {
                    if there == cell {
                        visit(member);
                        left -= 1;
                    }
                    next = before;
                }
            }
        }
    }
}
