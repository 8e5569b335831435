//! The components that indexes are built from, and that one actor may read of another.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use sidle_format::{TagSet, cell_of, cells_under};

use super::Actor;
use super::colliders::Collider;
use super::wall_actors::WallCell;
use crate::compile::Library;
use crate::model::{ActorId, Body, Pose, Radius, Tags, Tail, chunks};

/// Finds a host's own entities that actors can chase, see and touch.
pub(crate) type IsGuest = (With<Pose>, With<Tags>, Without<Actor>);

#[derive(SystemParam)]
pub(crate) struct SpatialQueries<'w, 's> {
    pub poses: Query<'w, 's, &'static Pose>,
    pub tails: Query<'w, 's, (Entity, &'static Actor, &'static mut Tail)>,
    tagged: Query<'w, 's, Tagged>,
}

/// An actor or a guest.
type Tagged = (
    Entity,
    &'static Pose,
    &'static Tags,
    Option<&'static Actor>,
    Option<&'static Body>,
    Option<&'static Radius>,
);

/// An actor, a segment or a guest, as the neighbour index holds it.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub at: Vec2,
    pub facing: Vec2,
    /// For a segment, its owner.
    pub entity: Entity,
    pub id: ActorId,
    /// Set by the k-d tree if its whole subtree is on one spot, and so is sorted in actor order.
    pub(super) is_coincident: bool,
}

impl Neighbour {
    pub fn new(at: Vec2, facing: Vec2, entity: Entity, id: ActorId) -> Self {
        Self { at, facing, entity, id, is_coincident: false }
    }
}

impl SpatialQueries<'_, '_> {
    pub fn neighbour(&self, entity: Entity, id: ActorId) -> Option<Neighbour> {
        let pose = self.poses.get(entity).ok().filter(|pose| pose.is_finite())?;
        Some(Neighbour::new(pose.at, pose.facing, entity, id))
    }

    /// An actor's mode and pose, and its body if it has one.
    #[inline(always)]
    pub fn actor(&self, entity: Entity) -> Option<(&Actor, &Pose, Option<&Body>)> {
        let (_, pose, _, actor, body, _) = self.tagged.get(entity).ok()?;
        Some((actor?, pose, body))
    }

    /// Adds everything with the tag, in no particular order.
    pub fn with_tag(&self, tag: TagSet, found: &mut Vec<Neighbour>) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, tags, actors, ..) in columns {
            for rows in chunks(0..tags.len()) {
                // Without an early exit, this compiles to vector instructions.
                if !tags[rows.clone()].iter().map(|tags| tags.0).collect::<TagSet>().meets(tag) {
                    continue;
                }
                let rows = rows.filter(|&row| tags[row].0.meets(tag) && poses[row].is_finite());
                found.extend(rows.map(|row| {
                    let id = actors.map_or(ActorId::GUEST, |actors| actors[row].id);
                    Neighbour::new(poses[row].at, poses[row].facing, entities[row], id)
                }));
            }
        }
        if tag == TagSet::TAIL {
            for (entity, &Actor { id, .. }, tail) in &self.tails {
                found.extend(
                    tail.segments()
                        .map(|segment| Neighbour::new(segment.at, Vec2::ZERO, entity, id)),
                );
            }
        }
    }

    /// Adds the cells that actors and guests tagged `"wall"` cover, in no particular order.
    pub fn wall_cells(&self, library: &Library, found: &mut Vec<WallCell>) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, tags, actors, bodies, radii) in columns {
            let is_wall = |&row: &usize| tags[row].0.meets(TagSet::WALL) && poses[row].is_finite();
            for row in (0..tags.len()).filter(is_wall) {
                let (entity, pose) = (entities[row], &poses[row]);
                let radius = match (actors, bodies) {
                    (Some(actors), None) => {
                        let mobility = library.mode(actors[row].mode).mobility();
                        found.extend(mobility.square(cell_of(pose.at)).map(|cell| (cell, entity)));
                        continue;
                    }
                    (Some(_), Some(bodies)) => Some(bodies[row].physique.radius),
                    (None, _) => {
                        let radius = radii.map(|radii| &radii[row]);
                        Collider::of_guest(entity, &tags[row], pose, radius).map(|it| it.radius)
                    }
                };
                if let Some(radius) = radius {
                    found.extend(cells_under(pose.at, radius).map(|cell| (cell, entity)));
                }
            }
        }
    }

    /// Adds the cells whose centres [obstacles](crate::compile::Mode::is_obstacle) stand on or cover.
    pub fn obstacle_cells(&self, library: &Library, found: &mut Vec<WallCell>) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, tags, actors, bodies, _) in columns {
            let Some(actors) = actors else { continue };
            for row in (0..tags.len()).filter(|&row| tags[row].0.meets(library.tables.obstacles)) {
                let (mode, at) = (library.mode(actors[row].mode), poses[row].at);
                if !mode.is_obstacle || !at.is_finite() {
                    continue;
                }
                let covered = |cell| (cell, entities[row]);
                match bodies.map(|bodies| bodies[row].physique.radius - 0.5) {
                    Some(beyond) if beyond > 0.1 => {
                        found.extend(cells_under(at, beyond).map(covered))
                    }
                    _ => found.extend(mode.mobility().square(cell_of(at)).map(covered)),
                }
            }
        }
    }

    /// How far its head is above its feet.
    pub fn tallness(&self, entity: Entity) -> f32 {
        let body = self.tagged.get(entity).ok().and_then(|(.., body, _)| body);
        body.map_or(1.0, |body| body.physique.tallness())
    }

    /// In no particular order.
    pub fn each_guest(&self, mut visit: impl FnMut(Collider)) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, tags, .., radii) in columns.filter(|table| table.3.is_none()) {
            let guests =
                entities.iter().zip(poses).enumerate().filter_map(|(row, (&entity, pose))| {
                    Collider::of_guest(entity, &tags[row], pose, radii.map(|radii| &radii[row]))
                });
            guests.for_each(&mut visit);
        }
    }

    /// Every body, segment of a body and guest.
    pub fn each_collider(&self, library: &Library, mut visit: impl FnMut(Collider)) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, _, actors, bodies, _) in columns {
            let Some((actors, bodies)) = actors.zip(bodies) else { continue };
            for (row, (&entity, pose)) in entities.iter().zip(poses).enumerate() {
                let mode = library.mode(actors[row].mode);
                let tail = mode.has_tail.then(|| self.tails.get(entity).ok()).flatten();
                let head = Collider::of_body(entity, mode, pose, &bodies[row].physique);
                head.with_segments(tail.map(|(.., tail)| tail)).for_each(&mut visit);
            }
        }
        self.each_guest(visit);
    }
}

/// Every tag that the host's own entities have.
pub(crate) fn guest_tags(world: &mut World) -> TagSet {
    world
        .query_filtered::<&Tags, (IsGuest, Allow<Disabled>)>()
        .iter(world)
        .map(|tags| tags.0)
        .collect()
}
