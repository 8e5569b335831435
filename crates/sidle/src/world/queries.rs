//! The components that indexes are built from, and that one actor may read of another.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use sidle_format::{Outline, TagSet, cell_of, cells_under};

use super::Actor;
use super::colliders::Collider;
use super::side_view::Fixture;
use super::wall_actors::WallCell;
use crate::compile::{Library, Mode};
use crate::model::{ActorId, Body, BoxShape, Facts, Focus, Pose, Radius, Tags, Tail, chunks};

/// Finds a host's own entities that actors can chase, see and touch.
pub(crate) type IsGuest = (With<Pose>, With<Tags>, Without<Actor>);

#[derive(SystemParam)]
pub(crate) struct SpatialQueries<'w, 's> {
    pub poses: Query<'w, 's, &'static Pose>,
    pub tails: Query<'w, 's, Tailed>,
    pub focus: Query<'w, 's, &'static Focus>,
    tagged: Query<'w, 's, Tagged>,
    paused: Query<'w, 's, (), IsPaused>,
}

type IsPaused = (With<Actor>, Without<Facts>);
type Tailed = (Entity, &'static Actor, &'static Tail);

/// An actor or a guest.
type Tagged = (
    Entity,
    &'static Pose,
    &'static Tags,
    Option<&'static Actor>,
    Option<&'static Body>,
    Option<&'static Radius>,
    Option<&'static BoxShape>,
);

/// An actor's shape, from the components that it has.
#[inline]
pub(crate) fn outline(mode: &Mode, body: Option<&Body>, shape: Option<&BoxShape>) -> Outline {
    match (shape, body) {
        (Some(shape), _) => Outline::Box(shape.size),
        (None, Some(body)) => Outline::Disc(body.physique.radius),
        (None, None) => Outline::Square(mode.size),
    }
}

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
    /// Lends them outside a system. It takes some microseconds.
    pub fn of(world: &World, read: impl FnOnce(&SpatialQueries)) {
        if let (Some(poses), Some(tails), Some(focus), Some(tagged), Some(paused)) = (
            world.try_query::<&Pose>(),
            world.try_query::<Tailed>(),
            world.try_query::<&Focus>(),
            world.try_query::<Tagged>(),
            world.try_query_filtered::<(), IsPaused>(),
        ) {
            read(&SpatialQueries {
                poses: poses.query_manual(world),
                tails: tails.query_manual(world),
                focus: focus.query_manual(world),
                tagged: tagged.query_manual(world),
                paused: paused.query_manual(world),
            });
        }
    }

    /// Paused ones too, in no particular order.
    pub fn actors(&self) -> impl Iterator<Item = &Actor> {
        self.tagged.iter().filter_map(|(_, _, _, actor, ..)| actor)
    }

    pub fn neighbour(&self, entity: Entity, id: ActorId) -> Option<Neighbour> {
        let pose = self.poses.get(entity).ok().filter(|pose| pose.is_finite())?;
        Some(Neighbour::new(pose.at, pose.facing, entity, id))
    }

    /// An actor's mode and pose, and its body if it has one.
    #[inline(always)]
    pub fn actor(&self, entity: Entity) -> Option<(&Actor, &Pose, Option<&Body>)> {
        let (_, pose, _, actor, body, ..) = self.tagged.get(entity).ok()?;
        Some((actor?, pose, body))
    }

    #[inline]
    pub fn box_shape(&self, entity: Entity) -> Option<&BoxShape> {
        self.tagged.get(entity).ok()?.6
    }

    /// Adds everything with the tag, in no particular order. `of_paused` has every tag of a paused actor.
    pub fn with_tag(&self, tag: TagSet, of_paused: TagSet, found: &mut Vec<Neighbour>) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        let skips_paused = of_paused != TagSet::NONE && !of_paused.meets(tag);
        for (entities, poses, tags, actors, ..) in columns {
            if skips_paused && entities.first().is_some_and(|&first| self.paused.contains(first)) {
                continue;
            }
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
        for (entities, poses, tags, actors, bodies, radii, shapes) in columns {
            let is_wall = |&row: &usize| tags[row].0.meets(TagSet::WALL) && poses[row].is_finite();
            for row in (0..tags.len()).filter(is_wall) {
                let (entity, pose) = (entities[row], &poses[row]);
                let outline = match actors {
                    Some(actors) => {
                        let (body, shape) = (bodies.map(|it| &it[row]), shapes.map(|it| &it[row]));
                        Some(outline(library.mode(actors[row].mode), body, shape))
                    }
                    None => {
                        let radius = radii.map(|radii| &radii[row]);
                        Collider::of_guest(entity, &tags[row], pose, radius).map(|it| it.outline())
                    }
                };
                let at = if bodies.is_none() && actors.is_some() {
                    cell_of(pose.at).as_vec2()
                } else {
                    pose.at
                };
                found.extend(
                    outline.into_iter().flat_map(|it| it.cells(at)).map(|cell| (cell, entity)),
                );
            }
        }
    }

    /// Adds the cells whose centres [obstacles](crate::compile::Mode::is_obstacle) stand on or cover.
    pub fn obstacle_cells(&self, library: &Library, found: &mut Vec<WallCell>) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, tags, actors, bodies, ..) in columns {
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

    /// Adds the cells of the [fixtures](Mode::is_fixture) that some box plans round.
    pub fn fixtures(&self, library: &Library, found: &mut Vec<Fixture>) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (_, poses, tags, actors, bodies, _, shapes) in columns {
            let Some(actors) = actors else { continue };
            for row in (0..tags.len()).filter(|&row| tags[row].0.meets(library.tables.fixtures)) {
                let (mode, shape) = (library.mode(actors[row].mode), shapes.map(|it| &it[row]));
                if mode.is_fixture && poses[row].is_finite() {
                    let cells =
                        outline(mode, bodies.map(|it| &it[row]), shape).cells(poses[row].at);
                    let one_way = shape.is_some_and(|shape| shape.one_way);
                    found.extend(cells.map(|cell| Fixture { cell, tags: tags[row].0, one_way }));
                }
            }
        }
    }

    /// How far its head is above its feet.
    pub fn tallness(&self, entity: Entity) -> f32 {
        let body = self.tagged.get(entity).ok().and_then(|(.., body, _, _)| body);
        body.map_or(1.0, |body| body.physique.tallness())
    }

    /// In no particular order.
    pub fn each_guest(&self, mut visit: impl FnMut(Collider)) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, tags, .., radii, _) in columns.filter(|table| table.3.is_none()) {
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
        for (entities, poses, _, actors, bodies, _, shapes) in columns {
            let Some((actors, bodies)) = actors.zip(bodies) else { continue };
            for (row, (&entity, pose)) in entities.iter().zip(poses).enumerate() {
                let mode = library.mode(actors[row].mode);
                let tail = mode.has_tail.then(|| self.tails.get(entity).ok()).flatten();
                let head = Collider::of_body(entity, mode, pose, &bodies[row].physique);
                let head =
                    shapes.map_or(head, |shapes| head.shaped(Outline::Box(shapes[row].size)));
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
