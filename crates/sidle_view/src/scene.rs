//! What there is to draw.
//!
//! Invariant: a scene holds only the actors that its viewport shows, shares the map, and borrows
//! nothing from the world.

use bevy_ecs::prelude::*;
use sidle::format::{Behaviour, Body, Color, Outline, Tile, cells_under};
use sidle::tooling::{Outlook, SimTools};
use sidle::{Actor, ActorView, BoxShape, Library, Pose, Segment, Sim, Tail, Vec2};

use crate::crowd::{self, CrowdInView};
use crate::{Appearance, Ground, Speck, Trails, Viewport};

/// One moment of one part of a level.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The part that it shows.
    pub viewport: Viewport,
    /// The tiles.
    pub ground: Ground,
    /// Where actors have been, and will go.
    pub paths: Vec<Path>,
    /// The actors, to be drawn in this order: what lies still, then what moves, then players.
    pub figures: Vec<Figure>,
    /// In a crowd, the actors and segments that aren't figures.
    pub specks: Vec<Speck>,
    /// Where actors would be now, under the files as they were before the latest save.
    pub ghosts: Vec<(Vec2, Color)>,
    /// The actor that is singled out.
    pub selection: Option<Selection>,
}

/// The actor that is singled out.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// The actor, even where the others are specks.
    pub figure: Figure,
    /// Where it senses from. Between ticks it is drawn a little way off.
    pub eye: Vec2,
    /// Its target, its route and what it keeps an eye on.
    pub outlook: Outlook,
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
    /// How many cells a [`Shape::Square`] has along each side. Its `pose` is in the top left one.
    pub size: u8,
    /// Whether it goes anywhere or turns, so that its facing is worth showing.
    pub mobile: bool,
    /// How far it is off the ground.
    pub aloft: f32,
    /// Its segments, from the head back.
    pub tail: Vec<Segment>,
}

/// An outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Fills its cells.
    Square,
    /// An `Upright` of this radius.
    Disc(f32),
    /// A `Ball` of this radius.
    Ball(f32),
    /// A `Box` of this width and height.
    Box(Vec2),
    /// The same for one that stops others only from above.
    Platform(Vec2),
}

/// An unbroken stretch of one actor's way.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The actor's colour.
    pub color: Color,
    /// When.
    pub kind: PathKind,
    /// Whether it goes from cell to cell, or freely.
    pub on_grid: bool,
    /// Its corners, earliest first.
    pub points: Vec<Vec2>,
}

/// When an actor goes along a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathKind {
    /// Where it went under the files as they were before the latest save.
    Former,
    /// Where it has been.
    Past,
    /// Where it will go.
    Future,
}

impl Scene {
    /// What the viewport shows as the latest tick left it.
    pub fn of(world: &World, viewport: Viewport) -> Self {
        Self::with_figures(world, viewport, actors_in(world, viewport), None)
    }

    /// The same for a picture: a crowd is specks, and so costs little. With a `share` (0 to 1),
    /// actors are on their way, that much of a tick later, for smooth motion.
    pub fn for_picture(world: &World, viewport: Viewport, share: Option<f32>) -> Self {
        match crowd::in_view(world, viewport) {
            Some(CrowdInView { specks, players }) => {
                Self { specks, ..Self::with_figures(world, viewport, players, share) }
            }
            None => Self::with_figures(world, viewport, actors_in(world, viewport), share),
        }
    }

    /// Adds the paths that actors took.
    pub fn with_paths(self, trails: &Trails) -> Self {
        Self { paths: trails.paths_to(&self.figures), ..self }
    }

    /// Singles out one actor, as [`Self::for_picture`] with this `share` would draw it.
    pub fn select(&mut self, sim: &mut Sim, actor: Entity, share: Option<f32>) {
        self.selection =
            sim.outlook(actor).zip(sim.view(actor)).map(|(outlook, actor)| Selection {
                figure: Figure::of(actor, sim.world().resource(), share),
                eye: actor.pose().at,
                outlook,
            });
    }

    /// The actor nearest to a point, if that is on it or within `slack` cells of it.
    pub fn actor_near(&self, at: Vec2, slack: f32) -> Option<Entity> {
        let reach = |figure: &Figure| match figure.shape {
            Shape::Square => f32::from(figure.size) / 2.0,
            Shape::Disc(radius) | Shape::Ball(radius) => radius,
            Shape::Box(size) | Shape::Platform(size) => size.max_element() / 2.0,
        };
        let figures = self.figures.iter().rev().map(|it| (it.entity, it.centre(), reach(it)));
        let specks = self.specks.iter().map(|speck| (speck.entity, speck.at, 0.5));
        let gaps = figures
            .chain(specks)
            .map(|(entity, centre, reach)| (entity, centre.distance(at) - reach));
        Some(gaps.filter(|&(_, gap)| gap <= slack).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    fn with_figures(
        world: &World,
        viewport: Viewport,
        actors: Vec<ActorView>,
        share: Option<f32>,
    ) -> Self {
        let Some(library) = world.get_resource::<Library>() else {
            return Self::default();
        };
        let figures = actors.into_iter().map(|actor| Figure::of(actor, library, share)).collect();
        Self { viewport, ground: Ground::of(library), figures, ..Self::default() }
    }
}

impl Figure {
    /// The middle of its outline.
    pub fn centre(&self) -> Vec2 {
        self.pose.at + self.outline().offset()
    }

    /// The room that it takes up.
    pub fn outline(&self) -> Outline {
        match self.shape {
            Shape::Square => Outline::Square(self.size.max(1)),
            Shape::Disc(radius) | Shape::Ball(radius) => Outline::Disc(radius),
            Shape::Box(size) | Shape::Platform(size) => Outline::Box(size),
        }
    }

    fn of(actor: ActorView, library: &Library, share: Option<f32>) -> Self {
        let exact = actor.pose();
        let pose = share.map_or(exact, |share| actor.smooth_pose(share));
        let mut tail: Vec<_> = actor.tail().collect();
        match actor.body() {
            Some(_) => hold_back(&mut tail, exact.at, pose.at.distance(exact.at)),
            None => draw_in(&mut tail, (pose.at - exact.at).abs().max_element()),
        }
        Self {
            entity: actor.entity(),
            pose,
            shape: shape(actor),
            size: actor.behaviour().body.size(),
            appearance: Appearance::of(actor, library.catalog()),
            mobile: actor.behaviour().has_a_front(),
            aloft: actor.body().map_or(0.0, |body| {
                let under = cells_under(pose.at, body.physique.radius);
                let ground = under.map(|cell| library.map().height(cell));
                let ground = ground.filter(|&height| height <= exact.height + Tile::SLACK);
                (pose.height - ground.reduce(f32::max).unwrap_or(pose.height)).max(0.0)
            }),
            tail,
        }
    }
}

/// Keeps a body's segments as far short of their places as its head is drawn.
fn hold_back(tail: &mut [Segment], mut ahead: Vec2, lag: f32) {
    for segment in tail {
        let onward = std::mem::replace(&mut ahead, segment.at) - segment.at;
        segment.at -= onward.normalize_or_zero() * lag;
    }
}

/// Has the tip of a tail leave its cell as the head, `lag` of a step short, enters its own.
fn draw_in(tail: &mut [Segment], lag: f32) {
    if let [.., next, tip] = tail
        && lag > 0.0
        && next.at.distance(tip.at) < 1.5
    {
        tip.at = next.at.lerp(tip.at, lag);
    }
}

fn shape(actor: ActorView) -> Shape {
    if let Some(&BoxShape { size, one_way, .. }) = actor.box_shape() {
        return if one_way { Shape::Platform(size) } else { Shape::Box(size) };
    }
    match (actor.body(), &actor.behaviour().body) {
        (None, _) => Shape::Square,
        (Some(body), Body::Ball { .. }) => Shape::Ball(body.physique.radius),
        (Some(body), _) => Shape::Disc(body.physique.radius),
    }
}

/// Those that show, in drawing order. Those that are far off cost a comparison or two each.
pub(crate) fn actors_in(world: &World, viewport: Viewport) -> Vec<ActorView<'_>> {
    let reach = |body: &sidle::Body| body.physique.radius.max(0.5);
    let bodies = world.try_query::<&sidle::Body>();
    let widest = bodies.map_or(0.5, |mut all| all.iter(world).map(reach).fold(0.5, f32::max));
    let behaviours =
        world.get_resource::<Library>().into_iter().flat_map(|it| it.catalog().behaviours());
    let widest = behaviours.map(|(_, it)| square_reach(it)).fold(widest, f32::max);
    let box_reach = |shape: &BoxShape| Outline::Box(shape.size).reach();
    let boxes = world.try_query::<&BoxShape>();
    let widest =
        boxes.map_or(widest, |mut all| all.iter(world).map(box_reach).fold(widest, f32::max));
    let mut near = having(world, |pose: &Pose| viewport.shows(pose.at, widest));
    near.extend(having(world, |tail: &Tail| {
        tail.segments().any(|part| viewport.shows(part.at, widest))
    }));
    let shows = |actor: &ActorView| {
        let mut parts = [actor.pose().at].into_iter().chain(actor.tail().map(|part| part.at));
        let reach = actor.body().map_or(square_reach(actor.behaviour()), reach);
        let reach = actor.box_shape().map_or(reach, box_reach);
        !actor.is_hidden() && parts.any(|at| viewport.shows(at, reach))
    };
    let views = near.into_iter().filter_map(|entity| ActorView::of(world, entity));
    let mut actors: Vec<_> = views.filter(shows).collect();
    actors
        .sort_by_cached_key(|actor| (actor.is_player(), actor.behaviour().can_move(), actor.key()));
    actors.dedup_by_key(|actor| actor.entity());
    actors
}

/// From a Cell actor's position to the far side of its square.
fn square_reach(behaviour: &Behaviour) -> f32 {
    f32::from(behaviour.body.size()) - 0.5
}

fn having<C: Component>(world: &World, wanted: impl Fn(&C) -> bool) -> Vec<Entity> {
    let Some(mut query) = world.try_query_filtered::<(Entity, &C), With<Actor>>() else {
        return Vec::new();
    };
    query.iter(world).filter(|(_, component)| wanted(component)).map(|(entity, _)| entity).collect()
}
