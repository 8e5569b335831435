//! The components that indexes are built from, and that one actor may read of another.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use sidle_format::TagSet;

use super::shadows::Shadow;
use crate::actor::{Actor, ActorId, Body, Pose, Radius, Tags, Tail};
use crate::library::Library;

/// Finds a host's own entities that actors can chase, see and touch.
pub(crate) type IsGuest = (With<Pose>, With<Tags>, Without<Actor>);

#[derive(SystemParam)]
pub(crate) struct Things<'w, 's> {
    pub poses: Query<'w, 's, &'static Pose>,
    pub tails: Query<'w, 's, (Entity, &'static Actor, &'static mut Tail)>,
    bodies: Query<'w, 's, (Entity, &'static Actor, &'static Body)>,
    tagged: Query<'w, 's, (Entity, &'static Tags, Option<&'static Actor>), With<Pose>>,
    guests: Query<'w, 's, (Entity, &'static Tags, Option<&'static Radius>), IsGuest>,
}

/// An actor, a segment or a guest, as the neighbour index holds it.
#[derive(Clone, Copy)]
pub(crate) struct Thing {
    pub at: Vec2,
    pub facing: Vec2,
    /// For a segment, its owner.
    pub entity: Entity,
    pub id: ActorId,
    /// The branch of the tree that it heads is all on one spot, and so is in actor order.
    pub(super) heads_pile: bool,
}

impl Thing {
    pub fn new(at: Vec2, facing: Vec2, entity: Entity, id: ActorId) -> Self {
        Self { at, facing, entity, id, heads_pile: false }
    }
}

impl Things<'_, '_> {
    pub fn thing(&self, entity: Entity, id: ActorId) -> Option<Thing> {
        let pose = self.poses.get(entity).ok().filter(|pose| pose.is_finite())?;
        Some(Thing::new(pose.at, pose.facing, entity, id))
    }

    /// Adds everything with the tag, in no particular order.
    pub fn with_tag(&self, tag: TagSet, found: &mut Vec<Thing>) {
        for (entities, tags, actors) in self.tagged.contiguous_iter().into_iter().flatten() {
            let rows = tags.iter().enumerate().filter(|(_, tags)| tags.0.meets(tag));
            let id = |row: usize| actors.map_or(ActorId::GUEST, |actors| actors[row].id);
            found.extend(rows.filter_map(|(row, _)| self.thing(entities[row], id(row))));
        }
        if tag == TagSet::TAIL {
            for (entity, &Actor { id, .. }, tail) in &self.tails {
                found.extend(
                    tail.segments().map(|segment| Thing::new(segment.at, Vec2::ZERO, entity, id)),
                );
            }
        }
    }

    /// Every body, segment of a body and guest.
    pub fn each_shadow(&self, library: &Library, mut visit: impl FnMut(Shadow)) {
        for (entity, actor, body) in &self.bodies {
            if let Ok(pose) = self.poses.get(entity) {
                let head = Shadow::of_body(entity, library.mode(actor.mode), pose, &body.physique);
                let tail = self.tails.get(entity).ok().map(|(.., tail)| tail);
                head.with_segments(tail).for_each(&mut visit);
            }
        }
        for (entity, tags, radius) in &self.guests {
            if let Some(shadow) = self
                .poses
                .get(entity)
                .ok()
                .and_then(|pose| Shadow::of_guest(entity, tags, pose, radius))
            {
                visit(shadow);
            }
        }
    }
}
