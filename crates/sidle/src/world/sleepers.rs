//! Where paused actors are, so that only those near someone in play cost anything.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use sidle_format::{TagSet, cell_of};
use smallvec::SmallVec;

use super::colliders::Collider;

/// A bucket is `1 << SHIFT` cells on a side.
const SHIFT: u32 = 3;

type Buckets = FxHashMap<IVec2, Vec<Collider>>;
/// A place, and how far something there reaches along each axis.
pub(crate) type Area = (Vec2, f32);

#[derive(Default)]
pub(crate) struct Sleepers {
    /// Every paused actor, with the buckets that it is filed in.
    filed: EntityHashMap<SmallVec<[IVec2; 2]>>,
    /// The heads of discs, in each bucket that they overlap.
    discs: Buckets,
    /// Each cell that a Cell actor or one of its segments covers.
    cells: Buckets,
    /// Boxes and the segments of discs, which only the platform motor meets. A `radius` bounds each.
    others: Buckets,
    /// The discs that someone in play may meet in this tick, by entity.
    pub near: Vec<Collider>,
    /// In a level with boxes, all whom someone in play may meet. Some may have gone since.
    pub side_on: Vec<Entity>,
    /// Those that a host has moved since they were filed.
    pub moved: Vec<Entity>,
    /// At least every tag that any of them has.
    pub tags: TagSet,
    reached: Reached,
}

fn corners(centre: Vec2, reach: f32) -> (IVec2, IVec2) {
    (cell_of(centre - reach) >> SHIFT, cell_of(centre + reach) >> SHIFT)
}

fn between((first, last): (IVec2, IVec2)) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

impl Sleepers {
    pub fn is_empty(&self) -> bool {
        self.filed.is_empty()
    }

    pub fn has_discs(&self) -> bool {
        !self.discs.is_empty()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.filed.keys().copied()
    }

    /// Says whether it is paused.
    pub fn note_move(&mut self, entity: Entity) -> bool {
        let is_paused = self.filed.contains_key(&entity);
        self.moved.extend(is_paused.then_some(entity));
        is_paused
    }

    /// A body, or one of its segments.
    pub fn add_body(&mut self, part: Collider) {
        let (buckets, part) = match part.box_height {
            None if !part.is_segment => (&mut self.discs, part),
            height => {
                let radius = height.map_or(part.radius, |height| part.radius.max(height + 0.5));
                (&mut self.others, Collider { radius, ..part })
            }
        };
        let filed = self.filed.entry(part.entity).or_default();
        for bucket in between(corners(part.at, part.radius)) {
            buckets.entry(bucket).or_default().push(part);
            filed.extend((filed.last() != Some(&bucket)).then_some(bucket));
        }
    }

    pub fn add_cell(&mut self, part: Collider) {
        let bucket = cell_of(part.at) >> SHIFT;
        self.cells.entry(bucket).or_default().push(part);
        let buckets = self.filed.entry(part.entity).or_default();
        if buckets.last() != Some(&bucket) {
            buckets.push(bucket);
        }
    }

    pub fn remove(&mut self, entity: Entity) {
        let Some(filed) = self.filed.remove(&entity) else { return };
        if let Ok(place) = self.near.binary_search_by_key(&entity, |body| body.entity) {
            self.near.remove(place);
        }
        for bucket in filed {
            for buckets in [&mut self.discs, &mut self.cells, &mut self.others] {
                let Some(parts) = buckets.get_mut(&bucket) else { continue };
                parts.retain(|part| part.entity != entity);
                if parts.is_empty() {
                    buckets.remove(&bucket);
                }
            }
        }
    }

    /// The paused Cell actors and segments in a cell.
    pub fn in_cell(&self, cell: IVec2) -> impl Iterator<Item = &Collider> {
        let parts = self.cells.get(&(cell >> SHIFT)).into_iter().flatten();
        parts.filter(move |part| cell_of(part.at) == cell)
    }

    /// Lists as [near](Self::near) the discs within reach of some places.
    pub fn gather(&mut self, areas: &[Area]) {
        let Self { discs, near, reached, .. } = self;
        near.clear();
        near.extend(reached.parts(discs, areas));
        near.sort_unstable_by_key(|body| body.entity);
        near.dedup_by_key(|body| body.entity);
    }

    /// Lists as [side on](Self::side_on) the actors of any kind within reach of some places.
    pub fn gather_side_on(&mut self, areas: &[Area]) {
        let Self { discs, cells, others, side_on, reached, .. } = self;
        side_on.clear();
        for buckets in [discs, cells, others] {
            side_on.extend(reached.parts(buckets, areas).map(|part| part.entity));
        }
        side_on.sort_unstable();
        side_on.dedup();
    }
}

/// For each bucket that someone reaches into, the corners of a box round all who do.
/// So a heap of sleepers is looked through once, however many are near it.
#[derive(Default)]
struct Reached(FxHashMap<IVec2, (Vec2, Vec2)>);

impl Reached {
    /// In no particular order, and some more than once.
    fn parts<'a>(
        &'a mut self,
        buckets: &'a Buckets,
        areas: &[Area],
    ) -> impl Iterator<Item = &'a Collider> + use<'a> {
        self.0.clear();
        for &(centre, reach) in if buckets.is_empty() { &[] } else { areas } {
            let (least, most) = (centre - reach, centre + reach);
            let (first, last) = corners(centre, reach);
            let mut visit = |bucket: IVec2| {
                let bounds = self.0.entry(bucket).or_insert((least, most));
                *bounds = (bounds.0.min(least), bounds.1.max(most));
            };
            // A body may be thrown across more buckets than there are.
            if (last - first + 1).as_i64vec2().element_product() > buckets.len() as i64 {
                let is_inside = |bucket: &IVec2| bucket.clamp(first, last) == *bucket;
                buckets.keys().copied().filter(is_inside).for_each(&mut visit);
            } else {
                between((first, last)).filter(|it| buckets.contains_key(it)).for_each(&mut visit);
            }
        }
        self.0.iter().flat_map(|(bucket, &(least, most))| {
            buckets[bucket].iter().filter(move |part| {
                (part.at.max(least).min(most) - part.at).abs().max_element() <= part.radius
            })
        })
    }
}
