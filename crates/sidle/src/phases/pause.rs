//! Takes `Paused` actors out of play, and puts them back, between ticks.
//!
//! Invariant: a pause changes none of an actor's state, so it goes on as if no time had passed.

use bevy_ecs::prelude::*;

use crate::compile::Library;
use crate::model::{
    Blackboard, Body, BoxShape, Clock, Directions, Facts, Frozen, HostMotor, Intent, Journal, Note,
    Paused, Pose, PreviousPose, Radius, Run, Stride, Tail,
};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::colliders::Collider;
use crate::world::queries::{IsGuest, outline};
use crate::world::sleepers::Area;

/// How far beyond its own way a body may go that no intent tells of, as when a host moves it.
const MARGIN: f32 = 4.0;
/// How far a body may go as it is parted from others that it overlaps.
const PARTING: f32 = 1.0;

type Mover = (&'static Actor, &'static Pose, &'static Body, &'static Intent, Has<HostMotor>);
type Figure = (
    &'static Actor,
    &'static Pose,
    Option<(&'static Body, &'static Intent)>,
    Option<&'static BoxShape>,
    Option<&'static Tail>,
);
/// Marked as paused, and still in play.
type IsPausing = (With<Paused>, With<Facts>, With<Actor>);

#[derive(FromWorld)]
pub(crate) struct Pauses {
    pausing: QueryState<Entity, IsPausing>,
    resuming: QueryState<Entity, (With<Frozen>, Without<Paused>)>,
    bodies: QueryState<Mover, With<Facts>>,
    guests: QueryState<(&'static Pose, Option<&'static Radius>), IsGuest>,
    figures: QueryState<Figure, With<Facts>>,
    /// Kept only for its memory.
    areas: Vec<Area>,
}

impl Pauses {
    /// Says whether any actor is paused.
    pub fn update(&mut self, world: &mut World) -> bool {
        let sleepers = &world.resource::<Caches>().space.sleepers;
        if sleepers.is_empty() && self.pausing.iter(world).next().is_none() {
            return false;
        }
        let moved = std::mem::take(&mut world.resource_mut::<Caches>().space.sleepers.moved);
        moved.into_iter().for_each(|entity| lend_facts(world, entity));
        for entity in Vec::from_iter(self.resuming.iter(world)) {
            resume(world, entity);
        }
        let library = world.resource::<Library>().clone();
        for entity in Vec::from_iter(self.pausing.iter(world)) {
            freeze(world, entity, &library);
        }
        true
    }

    /// Lists the paused discs that those on `Path` may have to steer round.
    pub fn find_in_view(&mut self, world: &mut World) {
        self.areas.clear();
        if world.resource::<Caches>().space.sleepers.has_discs() {
            let library = world.resource::<Library>();
            let steerers = self.bodies.iter(world).filter(|it| library.mode(it.0.mode).avoids);
            let view = |body: &Body| MARGIN + 8.0 * body.physique.radius;
            self.areas.extend(steerers.map(|(_, pose, body, ..)| (pose.at, view(body))));
        }
        world.resource_mut::<Caches>().space.sleepers.gather(&self.areas);
    }

    /// Lists the paused actors that those in play may meet, by their latest intents.
    pub fn find_near(&mut self, world: &mut World) {
        self.areas.clear();
        if world.resource::<Caches>().space.sleepers.has_discs() {
            self.add_ways_of_bodies(world);
            self.add_guests(world);
        }
        world.resource_mut::<Caches>().space.sleepers.gather(&self.areas);
        if world.resource::<Library>().tables.has_boxes {
            self.areas.clear();
            self.add_figures(world);
            self.add_guests(world);
            world.resource_mut::<Caches>().space.sleepers.gather_side_on(&self.areas);
        }
    }

    fn add_ways_of_bodies(&mut self, world: &World) {
        let library = world.resource::<Library>();
        let (seconds, mut furthest) = (library.tick_seconds(), 0.0_f32);
        self.bodies.iter(world).for_each(|(actor, pose, body, intent, is_hosted)| {
            let way = body.furthest(*intent, seconds);
            furthest = furthest.max(way);
            let is_carried = is_hosted
                || library.tables.attaches
                    && library.mode(actor.mode).movement.attachment().is_some();
            let margin = if is_carried { MARGIN } else { 0.0 };
            self.areas.push((pose.at, body.physique.radius + way + margin));
        });
        // A push throws a body at up to twice the speed of the fastest.
        let push = MARGIN.min(PARTING + 2.0 * furthest);
        self.areas.iter_mut().for_each(|(_, reach)| *reach += push);
    }

    /// Every actor in play and each of its segments, since any of them may meet a box.
    fn add_figures(&mut self, world: &World) {
        let library = world.resource::<Library>();
        for (actor, pose, body, shape, tail) in self.figures.iter(world) {
            let size = shape.map_or(library.mode(actor.mode).size.into(), |it| it.size.y);
            let way = body.map_or(0.0, |(body, intent)| {
                body.physique.radius + body.furthest(*intent, library.tick_seconds())
            });
            let segments = tail.into_iter().flat_map(Tail::places).map(|segment| segment.at);
            self.areas.extend(segments.chain([pose.at]).map(|at| (at, size + way + MARGIN)));
        }
    }

    fn add_guests(&mut self, world: &World) {
        let reach = |radius: Option<&Radius>| radius.copied().unwrap_or_default().0 + MARGIN;
        self.areas.extend(self.guests.iter(world).map(|(pose, radius)| (pose.at, reach(radius))));
    }
}

/// Tells the journal if the actor that it follows is paused.
pub(crate) fn note(world: &mut World) {
    let followed = world.resource::<Journal>().followed();
    if followed.is_some_and(|entity| world.get::<Frozen>(entity).is_some()) {
        world.resource_mut::<Journal>().note(Note::Paused);
    }
}

/// Lets actions reach a paused actor, no older than it was. The next [`Pauses::update`] hides it again.
pub(crate) fn lend_facts(world: &mut World, entity: Entity) {
    let now = world.resource::<Run>().tick;
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    let Some(mut frozen) = entity.get_mut::<Frozen>() else { return };
    let (facts, since) = (frozen.facts, std::mem::replace(&mut frozen.since, now));
    if let Some(mut blackboard) = entity.insert_if_new(facts).get_mut::<Blackboard>() {
        blackboard.born = blackboard.born.wrapping_add(now.wrapping_sub(since));
    }
}

/// Puts an actor back in play.
pub(crate) fn resume(world: &mut World, entity: Entity) {
    lend_facts(world, entity);
    world.resource_mut::<Caches>().space.sleepers.remove(entity);
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove::<Frozen>();
    }
}

/// For a state that is about to be overwritten. Those that are still `Paused` then start a new pause.
pub(crate) fn resume_all(world: &mut World) {
    let Some(caches) = world.get_resource::<Caches>() else { return };
    for entity in Vec::from_iter(caches.space.sleepers.entities()) {
        resume(world, entity);
    }
}

fn freeze(world: &mut World, entity: Entity, library: &Library) {
    let now = world.resource::<Run>().tick;
    let Ok(mut actor) = world.get_entity_mut(entity) else { return };
    let since = actor.get::<Frozen>().map_or(now, |frozen| frozen.since);
    let Some(mut facts) = actor.take::<Facts>() else { return };
    // Its ground may change meanwhile.
    if let Ok((actor, mut stride, mut clock)) =
        actor.get_components_mut::<(&Actor, &mut Stride, &mut Clock)>()
    {
        library.wake(actor.mode, &mut stride, &mut clock, &mut facts);
    }
    actor.insert(Frozen { facts, since });
    let (Some(&Actor { mode, .. }), Some(&pose)) = (actor.get(), actor.get::<Pose>()) else {
        return;
    };
    // So that a host neither draws it between two places nor moves it.
    if let Some(mut previous) = actor.get_mut::<PreviousPose>() {
        previous.0 = pose;
    }
    if let Some(mut intent) = actor.get_mut::<Intent>() {
        *intent = Intent::Stand;
    }
    if let Some(mut stride) = actor.get_mut::<Stride>() {
        stride.tries = Directions::NONE;
    }
    let mode = library.mode(mode);
    let (body, tail) = (actor.get::<Body>().copied(), actor.get::<Tail>().cloned());
    let outline = outline(mode, body.as_ref(), actor.get());
    let sleepers = &mut world.resource_mut::<Caches>().into_inner().space.sleepers;
    sleepers.remove(entity);
    sleepers.tags |= library.state(mode).tags;
    match body {
        Some(body) => (Collider::of_body(entity, mode, &pose, &body.physique).shaped(outline))
            .with_segments(tail.as_ref())
            .for_each(|part| sleepers.add_body(part)),
        None => Collider::of_cells(entity, mode, &pose, tail.as_ref())
            .for_each(|part| sleepers.add_cell(part)),
    }
}
