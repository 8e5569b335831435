//! Actions that change where an actor is or how much room it takes. Each finds the grid as earlier ones left it.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{TagSet, cell_of};

use super::ActionRunner;
use crate::eval::WorldView;
use crate::model::{Note, Pose};
use crate::world::colliders::{Collider, ColliderEdit};
use crate::world::record::Record;
use crate::world::room::Placement;

/// Counts a spawn in. Where its maker stands on a tile that blocks it, it takes the nearest free cell.
pub(crate) fn admit(world: &mut WorldView, record: &mut Record) {
    let library = world.library;
    let (map, mode) = (library.map(), library.mode(record.mode(library)));
    let placement =
        || Placement::of_record(record, Entity::PLACEHOLDER, library, &world.run.shared);
    let is_admitted = match mode.motor.is_side_on() {
        true => placement().fits_tiles(record.pose.at, record.pose.height, map),
        false => mode.mobility().admits(map, cell_of(record.pose.at)),
    };
    if !is_admitted {
        let placement = placement();
        world.space.colliders.refresh(world.queries, library);
        let found = placement.nearest_room(record.pose.at, map, world.space);
        if let Some(at) = found {
            record.relocate(at, mode.ground(map, at));
        }
    }
    record.enrol(library, world.run, world.roster, world.space);
    if let Some(physique) = record.physique(library, &world.run.shared) {
        let head = Collider::of_body(Entity::PLACEHOLDER, mode, &record.pose, &physique);
        let head = if mode.motor.is_side_on() {
            head.shaped(record.outline(library, &world.run.shared))
        } else {
            head
        };
        head.with_segments(record.tail.as_deref())
            .for_each(|collider| world.space.edit_collider(collider, ColliderEdit::Insert));
    }
}

impl ActionRunner<'_, '_, '_, '_> {
    /// Takes it out of the counts and off the grid.
    pub(super) fn withdraw(&mut self) {
        self.tally(-1);
    }

    /// Makes a change to its place, tags or tail, and keeps the indexes true.
    pub(super) fn change_presence(&mut self, change: impl FnOnce(&mut Self)) {
        self.tally(-1);
        change(self);
        self.tally(1);
    }

    fn tally(&mut self, change: i32) {
        let (physique, outline, mode) =
            (self.batch().physique(0), self.batch().outline(0), self.mode());
        let (world, cell, tail) =
            (&mut *self.world, cell_of(self.me.pose.at), self.tail.as_deref());
        let tags = world.library.state(mode).tags;
        world.roster.tally(tags, tail, change);
        world.run.note_tags(tags, tail);
        match physique {
            None if change > 0 => world.space.put(world.library, mode, cell, tail),
            None => world.space.lift(world.library, mode, cell, tail),
            Some(physique) => {
                let edit = if change > 0 { ColliderEdit::Insert } else { ColliderEdit::Remove };
                let head = Collider::of_body(self.me.entity, mode, &self.me.pose, &physique)
                    .shaped(outline);
                head.with_segments(tail)
                    .for_each(|collider| world.space.edit_collider(collider, edit));
            }
        }
    }

    /// Touches only the segments that come or go, since a tail may be very long.
    pub(super) fn resize_tail(&mut self, count: i64) {
        let on_grid = self.mode().motor.occupies_cells();
        let (Some(tail), world) = (self.tail.as_deref_mut(), &mut *self.world) else { return };
        let before = tail.segments.len();
        let after = (before as i64 + count).max(0) as usize;
        world.roster.tally(TagSet::NONE, Some(tail), -1);
        if on_grid {
            world.space.lift_segments(world.library, tail.segments.iter().skip(after).copied());
        }
        tail.resize(after, self.me.pose.into());
        if on_grid {
            world.space.put_segments(world.library, tail.segments.iter().skip(before).copied());
        }
        world.roster.tally(TagSet::NONE, Some(tail), 1);
        world.run.note_tags(TagSet::NONE, Some(tail));
    }

    fn placement(&mut self) -> Placement {
        self.world.space.colliders.refresh(self.world.queries, self.world.library);
        let (entity, mode, physique) = (self.me.entity, self.mode(), self.batch().physique(0));
        Placement::of(entity, mode, physique, self.batch().outline(0))
    }

    fn relocate(&mut self, at: Vec2) {
        let from = self.me.pose;
        let to = Pose { at, height: self.mode().ground(self.world.library.map(), at), ..from };
        self.me.pose = to;
        self.note(|| Note::Teleported { from, to });
        if let Some(tail) = &mut self.tail {
            tail.restack(self.me.pose.into());
        }
        self.teleported = true;
    }

    pub(super) fn teleport(&mut self, to: Vec2) {
        self.change_presence(|runner| {
            let found =
                runner.placement().nearest_room(to, runner.world.library.map(), runner.world.space);
            if let Some(at) = found {
                runner.relocate(at);
            }
        });
    }

    pub(super) fn respawn(&mut self) {
        /// With no map, "anywhere" is within so many cells of where it is.
        const NEARBY: i32 = 16;
        self.world.space.colliders.refresh_all(self.world.queries, self.world.library);
        let (placement, map, here) =
            (self.placement(), self.world.library.map(), cell_of(self.me.pose.at));
        let corners: (IVec2, IVec2) = if map.is_open() {
            (map.clamp(here - NEARBY), map.clamp(here + NEARBY))
        } else {
            map.corners()
        };
        let Some(blackboard) = &mut self.me.blackboard else { return };
        let space = &mut *self.world.space;
        match blackboard
            .stream
            .draw(|stream| placement.random_empty_cell(corners, map, space, stream))
        {
            Some(cell) => self.change_presence(|runner| runner.relocate(cell.as_vec2())),
            None => self.despawned = true,
        }
    }
}
