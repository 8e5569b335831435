//! Finds which spawns have yet to be apart from their parents, and excepts those pairs from this tick's collisions.

use bevy_ecs::prelude::*;
use sidle_format::{Outline, TagSet, cell_of};

use crate::compile::{Library, Mode};
use crate::eval::WorldView;
use crate::model::{Physique, Segment, Tail};
use crate::world::queries::{SpatialQueries, outline};

/// A little more than the gap at which the body motor reports a touch.
const CLEARANCE: f32 = 2e-3;

/// `is_followed` says that the journal wants every touch.
pub(super) fn update(world: &mut WorldView, is_followed: bool) {
    let WorldView { run, roster, space, queries, library, .. } = world;
    space.exceptions.clear();
    if run.encounters.unparted.is_empty() {
        return;
    }
    let figure = |id| Figure::of(roster.entity(id)?, queries, library);
    // The spawns of one volley come together.
    let (mut parent_id, mut parent) = (None, None);
    run.encounters.unparted.retain(|&ids| {
        if parent_id.replace(ids[1]) != Some(ids[1]) {
            parent = figure(ids[1]);
        }
        let Some((entity, parent)) = roster.entity(ids[0]).zip(parent.as_ref()) else {
            return false;
        };
        let Some(spawn) = &Figure::of(entity, queries, library) else { return false };
        if !spawn.overlaps(parent) {
            return false;
        }
        if is_followed || spawn.heeds(parent) || parent.heeds(spawn) {
            let on_grid = [spawn, parent].into_iter().filter(|it| it.mode.motor.occupies_cells());
            space.exceptions.add(ids, [spawn.entity, parent.entity], on_grid.clone().count() > 0);
            for it in on_grid {
                space.exceptions.place(it.entity, it.mode, cell_of(it.head.at), it.tail);
            }
        }
        true
    });
}

/// The room that an actor takes up.
struct Figure<'a> {
    entity: Entity,
    mode: &'a Mode,
    head: Segment,
    tail: Option<&'a Tail>,
    outline: Outline,
    tallness: f32,
}

impl<'a> Figure<'a> {
    #[inline(always)]
    fn of(entity: Entity, queries: &'a SpatialQueries, library: &'a Library) -> Option<Self> {
        let (actor, pose, body) = queries.actor(entity)?;
        let mode = library.mode(actor.mode);
        let physique = body.map(|body| &body.physique);
        Some(Self {
            entity,
            mode,
            head: (*pose).into(),
            tail: mode.has_tail.then(|| queries.tails.get(entity).ok()).flatten().map(|it| it.2),
            outline: outline(
                mode,
                body,
                mode.motor.is_side_on().then(|| queries.box_shape(entity)).flatten(),
            ),
            tallness: physique.map_or(1.0, Physique::tallness),
        })
    }

    /// Whether it would be blocked by the other, or would feel it.
    #[inline]
    fn heeds(&self, other: &Self) -> bool {
        let tail = if other.mode.has_tail { TagSet::TAIL } else { TagSet::NONE };
        let tags = other.mode.stamp.tags | tail;
        tags.meets(self.mode.blocked_by | self.mode.feels)
    }

    /// Two tails that only cross each other don't count, since that would cost their product.
    #[inline(always)]
    fn overlaps(&self, other: &Self) -> bool {
        self.meets(self.head, other, other.head)
            || self
                .tail
                .is_some_and(|tail| tail.places().any(|it| self.meets(it, other, other.head)))
            || other
                .tail
                .is_some_and(|tail| tail.places().any(|it| self.meets(self.head, other, it)))
    }

    #[inline(always)]
    fn meets(&self, mine: Segment, other: &Self, theirs: Segment) -> bool {
        let gap = self.outline.separation(mine.at, other.outline, theirs.at);
        let is_near = match (self.outline, other.outline) {
            (Outline::Square(_), Outline::Square(_)) => gap < 0.0,
            _ => gap <= CLEARANCE,
        };
        is_near
            && mine.height <= theirs.height + other.tallness + CLEARANCE
            && theirs.height <= mine.height + self.tallness + CLEARANCE
    }
}
