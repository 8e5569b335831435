//! The components that indexes are built from, and that one actor may read of another.

use std::ops::Range;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ROQueryItem;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use sidle_format::{Outline, TagSet, cell_of, cells_under};

use super::Actor;
use super::colliders::Collider;
use super::roster::Roster;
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

type TaggedRow<'w> = ROQueryItem<'w, 'w, Tagged>;
/// Who is in the level.
type Population<'a> = (&'a Library, &'a Roster);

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

    /// Visits at least the actors in `wanted` modes, paused ones too, in no particular order.
    pub fn each_actor(
        &self,
        (library, roster): Population,
        wanted: impl Fn(&Mode) -> bool + Clone,
        visit: impl FnMut(&Actor),
    ) {
        match roster.few(library, wanted) {
            Some(few) => few.filter_map(|entity| self.tagged.get(entity).ok()?.3).for_each(visit),
            None => self.tagged.iter().filter_map(|row| row.3).for_each(visit),
        }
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

    /// Visits the guests that have one of some tags, and the actors that do and may be `wanted`, in no
    /// particular order. It leaves out any whose pose is nonsense.
    #[inline]
    fn each_tagged(
        &self,
        (library, roster): Population,
        (tags, of_paused): (TagSet, TagSet),
        wanted: impl Fn(&Mode) -> bool + Copy,
        mut visit: impl FnMut(TaggedRow),
    ) {
        let few = roster.few(library, move |mode| mode.stamp.tags.meets(tags) && wanted(mode));
        let skips_actors = few.is_some();
        let skips_paused = of_paused != TagSet::NONE && !of_paused.meets(tags);
        let mut visit = |row: TaggedRow| {
            if row.2.0.meets(tags) && row.1.is_finite() {
                visit(row);
            }
        };
        let listed = few.into_iter().flatten().filter_map(|entity| self.tagged.get(entity).ok());
        listed.for_each(&mut visit);
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, own, actors, bodies, radii, shapes) in columns {
            let is_paused = || entities.first().is_some_and(|&first| self.paused.contains(first));
            if actors.is_some() && (skips_actors || skips_paused && is_paused()) {
                continue;
            }
            // Without an early exit, this compiles to vector instructions.
            let any =
                |rows: &Range<usize>| own[rows.clone()].iter().map(|it| it.0).collect::<TagSet>();
            for row in chunks(0..own.len()).filter(|rows| any(rows).meets(tags)).flatten() {
                let (actor, body) = (actors.map(|it| &it[row]), bodies.map(|it| &it[row]));
                let (radius, shape) = (radii.map(|it| &it[row]), shapes.map(|it| &it[row]));
                visit((entities[row], &poses[row], &own[row], actor, body, radius, shape));
            }
        }
    }

    /// Adds everything with the tag, in no particular order. `of_paused` has every tag of a paused actor.
    pub fn with_tag(
        &self,
        all: Population,
        tag: TagSet,
        of_paused: TagSet,
        found: &mut Vec<Neighbour>,
    ) {
        self.each_tagged(
            all,
            (tag, of_paused),
            |_| true,
            |(entity, pose, _, actor, ..)| {
                let id = actor.map_or(ActorId::GUEST, |actor| actor.id);
                found.push(Neighbour::new(pose.at, pose.facing, entity, id));
            },
        );
        if tag == TagSet::TAIL {
            for (entity, &Actor { id, .. }, tail) in &self.tails {
                found.extend(
                    tail.segments()
                        .map(|segment| Neighbour::new(segment.at, Vec2::ZERO, entity, id)),
                );
            }
        }
    }

    /// The same for those within a range of a place along both axes, but for segments.
    pub fn with_tag_near(
        &self,
        tag: TagSet,
        (centre, range): (Vec2, f32),
        found: &mut Vec<Neighbour>,
    ) {
        for (entities, poses, tags, actors, ..) in
            self.tagged.contiguous_iter().into_iter().flatten()
        {
            Pose::each_within(poses, centre, range, |row| {
                let (pose, id) = (&poses[row], actors.map_or(ActorId::GUEST, |it| it[row].id));
                if tags[row].0.meets(tag) && pose.is_finite() {
                    found.push(Neighbour::new(pose.at, pose.facing, entities[row], id));
                }
            });
        }
    }

    /// Adds the cells that actors and guests tagged `"wall"` cover, in no particular order.
    pub fn wall_cells(&self, all @ (library, _): Population, found: &mut Vec<WallCell>) {
        let add = |(entity, pose, tags, actor, body, radius, shape): TaggedRow| {
            let outline = match actor {
                Some(actor) => Some(outline(library.mode(actor.mode), body, shape)),
                None => Collider::of_guest(entity, tags, pose, radius).map(|it| it.outline()),
            };
            let is_on_grid = body.is_none() && actor.is_some();
            let at = if is_on_grid { cell_of(pose.at).as_vec2() } else { pose.at };
            found
                .extend(outline.into_iter().flat_map(|it| it.cells(at)).map(|cell| (cell, entity)));
        };
        self.each_tagged(all, (TagSet::WALL, TagSet::ALL), |_| true, add);
    }

    /// Adds the cells whose centres [obstacles](Mode::is_obstacle) stand on or cover.
    pub fn obstacle_cells(&self, all @ (library, _): Population, found: &mut Vec<WallCell>) {
        let add = |(entity, &Pose { at, .. }, _, actor, body, ..): TaggedRow| {
            let Some(mode) = actor.map(|it| library.mode(it.mode)).filter(|it| it.is_obstacle)
            else {
                return;
            };
            let covered = |cell| (cell, entity);
            match body.map(|body| body.physique.radius - 0.5) {
                Some(beyond) if beyond > 0.1 => found.extend(cells_under(at, beyond).map(covered)),
                _ => found.extend(mode.mobility().square(cell_of(at)).map(covered)),
            }
        };
        self.each_tagged(all, (library.tables.obstacles, TagSet::ALL), |it| it.is_obstacle, add);
    }

    /// Adds the cells of the [fixtures](Mode::is_fixture) that some box plans round.
    pub fn fixtures(&self, all @ (library, _): Population, found: &mut Vec<Fixture>) {
        let add = |(_, pose, &Tags(tags), actor, body, _, shape): TaggedRow| {
            if let Some(mode) = actor.map(|it| library.mode(it.mode)).filter(|it| it.is_fixture) {
                let one_way = shape.is_some_and(|shape| shape.one_way);
                let cells = outline(mode, body, shape).cells(pose.at);
                found.extend(cells.map(|cell| Fixture { cell, tags, one_way }));
            }
        };
        self.each_tagged(all, (library.tables.fixtures, TagSet::ALL), |it| it.is_fixture, add);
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

    /// Every body in a `wanted` mode with its segments, and every guest.
    pub fn each_collider(
        &self,
        library: &Library,
        wanted: impl Fn(&Mode) -> bool,
        mut visit: impl FnMut(Collider),
    ) {
        let Ok(columns) = self.tagged.contiguous_iter() else { return };
        for (entities, poses, _, actors, bodies, _, shapes) in columns {
            let Some((actors, bodies)) = actors.zip(bodies) else { continue };
            for (row, (&entity, pose)) in entities.iter().zip(poses).enumerate() {
                let mode = library.mode(actors[row].mode);
                if !wanted(mode) {
                    continue;
                }
                let tail = mode.has_tail.then(|| self.tails.get(entity).ok()).flatten();
                let head = Collider::of_body(entity, mode, pose, &bodies[row].physique);
                let head =
                    shapes.map_or(head, |shapes| head.shaped(Outline::Box(shapes[row].size)));
                match tail {
                    Some((.., tail)) => head.with_segments(Some(tail)).for_each(&mut visit),
                    None => visit(head),
                }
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
