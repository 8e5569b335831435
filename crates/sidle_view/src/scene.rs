//! What there is to draw.
//!
//! Invariant: a scene holds only what its viewport shows, and borrows nothing from the world.

use bevy_ecs::prelude::*;
use sidle::format::{Body, Color, Tile};
use sidle::{Actor, ActorView, IVec2, Library, Pose, Segment, TagSet, Tail, Vec2};

use crate::{Appearance, Trails, Viewport, looks};

/// One moment of one part of a level.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The part that it shows.
    pub viewport: Viewport,
    /// The ground in each of the viewport's cells, in reading order.
    pub patches: Vec<Patch>,
    /// Where actors have been.
    pub paths: Vec<Path>,
    /// The actors, to be drawn in this order: what lies still, then what moves, then players.
    pub figures: Vec<Figure>,
}

/// The ground in one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Which cell.
    pub cell: IVec2,
    /// Its character, tags and height.
    pub tile: Tile,
    /// Its colour.
    pub color: Color,
}

/// One actor.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Which actor, for a viewer that lets one be picked.
    pub entity: Entity,
    /// Where it is.
    pub pose: Pose,
    /// Its outline, which its segments share.
    pub shape: Shape,
    /// Its character and colour.
    pub appearance: Appearance,
    /// Whether it goes anywhere, so that its facing is worth showing.
    pub mobile: bool,
    /// Its segments, from the head back.
    pub tail: Vec<Segment>,
}

/// An outline, seen from above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Fills its cell.
    Square,
    /// An `Upright` of this radius.
    Disc(f32),
    /// A `Ball` of this radius.
    Ball(f32),
}

/// An unbroken stretch of one actor's way.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The actor's colour.
    pub color: Color,
    /// Whether it goes from cell to cell, or freely.
    pub on_grid: bool,
    /// Its corners, earliest first.
    pub points: Vec<Vec2>,
}

impl Scene {
    /// What the viewport shows as the latest tick left it.
    pub fn of(world: &World, viewport: Viewport) -> Self {
        Self::posed(world, viewport, |actor| actor.pose())
    }

    /// The same with actors on their way, `share` (0 to 1) of a tick later, for smooth motion.
    pub fn between_ticks(world: &World, viewport: Viewport, share: f32) -> Self {
        Self::posed(world, viewport, |actor| actor.smooth_pose(share))
    }

    /// Adds the paths that actors took.
    pub fn with_paths(self, trails: &Trails) -> Self {
        Self { paths: trails.paths().cloned().collect(), ..self }
    }

    fn posed(world: &World, viewport: Viewport, pose: impl Fn(ActorView) -> Pose) -> Self {
        let Some(library) = world.get_resource::<Library>() else { return Self::default() };
        let patch = |cell| {
            let tile = *library.map().tile(cell).unwrap_or(&Tile::WALL);
            Patch { cell, tile, color: looks::tile_color(&tile) }
        };
        let figure = |actor: ActorView| Figure {
            entity: actor.entity(),
            pose: pose(actor),
            shape: shape(actor),
            appearance: Appearance::of(actor, library.catalog()),
            mobile: actor.behaviour().can_move(),
            tail: actor.tail().collect(),
        };
        Self {
            viewport,
            patches: viewport.cells().map(patch).collect(),
            paths: Vec::new(),
            figures: actors_in(world, viewport).into_iter().map(figure).collect(),
        }
    }
}

fn shape(actor: ActorView) -> Shape {
    match (actor.body(), &actor.behaviour().body) {
        (None, _) => Shape::Square,
        (Some(body), Body::Ball { .. }) => Shape::Ball(body.physique.radius),
        (Some(body), _) => Shape::Disc(body.physique.radius),
    }
}

/// Those that show, in drawing order. Each of the others costs one comparison.
pub(crate) fn actors_in(world: &World, viewport: Viewport) -> Vec<ActorView<'_>> {
    let mut shown = having(world, |pose: &Pose| viewport.shows(pose.at, 0.5));
    shown.extend(having(world, |tail: &Tail| {
        tail.segments().any(|part| viewport.shows(part.at, 0.5))
    }));
    let mut actors: Vec<_> =
        shown.into_iter().filter_map(|entity| ActorView::of(world, entity)).collect();
    actors.sort_by_cached_key(|actor| {
        (actor.state().tags.meets(TagSet::PLAYER), actor.behaviour().can_move(), actor.key())
    });
    actors.dedup_by_key(|actor| actor.entity());
    actors
}

fn having<C: Component>(world: &World, wanted: impl Fn(&C) -> bool) -> Vec<Entity> {
    let Some(mut query) = world.try_query_filtered::<(Entity, &C), With<Actor>>() else {
        return Vec::new();
    };
    query.iter(world).filter(|(_, component)| wanted(component)).map(|(entity, _)| entity).collect()
}
