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

#[derive(Default)]
pub(crate) struct Sleepers {
    /// Every paused actor, with the buckets that it is filed in.
    filed: EntityHashMap<SmallVec<[IVec2; 2]>>,
    /// The heads of bodies, in each bucket that they overlap.
    bodies: FxHashMap<IVec2, Vec<Collider>>,
    /// Each cell that a Cell actor or one of its segments covers.
    cells: FxHashMap<IVec2, Vec<Collider>>,
    /// The bodies that someone in play may meet in this tick, by entity.
    pub near: Vec<Collider>,
    /// Those that a host has moved since they were filed.
    pub moved: Vec<Entity>,
    /// At least every tag that any of them has.
    pub tags: TagSet,
    /// For each bucket of bodies that someone reaches into, the corners of a box round all who do.
    reached: FxHashMap<IVec2, (Vec2, Vec2)>,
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

    pub fn has_bodies(&self) -> bool {
        !self.bodies.is_empty()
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

    pub fn add_unfiled(&mut self, entity: Entity) {
        self.filed.entry(entity).or_default();
    }

    pub fn add_body(&mut self, body: Collider) {
        for bucket in between(corners(body.at, body.radius)) {
            self.bodies.entry(bucket).or_default().push(body);
            self.filed.entry(body.entity).or_default().push(bucket);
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
            for buckets in [&mut self.bodies, &mut self.cells] {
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

    /// Lists as [near](Self::near) the bodies within reach of some places.
    pub fn gather(&mut self, areas: impl Iterator<Item = (Vec2, f32)>) {
        let Self { bodies, near, reached, .. } = self;
        reached.clear();
        for (centre, reach) in areas {
            let (least, most) = (centre - reach, centre + reach);
            let (first, last) = corners(centre, reach);
            let mut visit = |bucket: IVec2| {
                let bounds = reached.entry(bucket).or_insert((least, most));
                *bounds = (bounds.0.min(least), bounds.1.max(most));
            };
            // A body may be thrown across more buckets than there are.
            if (last - first + 1).as_i64vec2().element_product() > bodies.len() as i64 {
                let is_inside = |bucket: &IVec2| bucket.clamp(first, last) == *bucket;
                bodies.keys().copied().filter(is_inside).for_each(&mut visit);
            } else {
                between((first, last)).filter(|it| bodies.contains_key(it)).for_each(&mut visit);
            }
        }
        near.clear();
        for (bucket, &(least, most)) in reached.iter() {
            let is_reached = |body: &&Collider| {
                (body.at.max(least).min(most) - body.at).abs().max_element() <= body.radius
            };
            near.extend(bodies[bucket].iter().filter(is_reached));
        }
        near.sort_unstable_by_key(|body| body.entity);
        near.dedup_by_key(|body| body.entity);
    }
}
