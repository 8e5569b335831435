//! What formulas may ask of other actors: their speeds, and some of their params.
//!
//! Invariant: it is a copy, made before a phase reads it, since each actor has its own blackboard to
//! itself meanwhile. So what one actor reads doesn't depend on whether another has acted yet.

use bevy_ecs::prelude::*;
use bevy_ecs::query::ROQueryItem;
use sidle_format::{Move, Number, TagSet};

use super::Actor;
use super::caches::Caches;
use crate::compile::{Library, Mode};
use crate::model::{ActorId, Blackboard, Body, Clock, Focus, Run, Stride};

type Parts = (
    &'static Actor,
    Option<&'static Blackboard>,
    Option<&'static Body>,
    Option<(&'static Stride, &'static Clock)>,
);

/// Each is by actor id, and empty unless some formula asks.
#[derive(Default)]
pub(crate) struct Profiles {
    speeds: Vec<f32>,
    /// A row of [`Catalog::asked_params`](sidle_format::Catalog::asked_params) for each actor.
    params: Vec<Number>,
    row_length: usize,
    queries: Option<Box<Queries>>,
}

#[derive(FromWorld)]
struct Queries {
    actors: QueryState<Parts>,
    focus: QueryState<(), With<Focus>>,
}

impl Profiles {
    #[inline]
    pub fn speed(&self, id: ActorId) -> f32 {
        self.speeds.get(id.index()).copied().unwrap_or(0.0)
    }

    #[inline]
    pub fn param(&self, id: ActorId, asked: usize) -> Number {
        let index = id.index().saturating_mul(self.row_length).saturating_add(asked);
        self.params.get(index).copied().unwrap_or_default()
    }

    #[inline]
    pub fn note_params(
        &mut self,
        actor: Actor,
        blackboard: Option<&Blackboard>,
        library: &Library,
    ) {
        if self.row_length == 0 {
            return;
        }
        let mode = library.mode(actor.mode);
        let own = library.params(mode, blackboard.map_or(&[], |it| &it.params));
        let first = actor.id.index() * self.row_length;
        if self.params.len() < first + self.row_length {
            self.params.resize(first + self.row_length, Number::ZERO);
        }
        for &(asked, index) in &library.tables.asked_params[mode.behaviour.index()] {
            self.params[first + asked] = own[index];
        }
    }
}

/// Brings them up to date, in a level whose formulas ask.
#[inline]
pub(crate) fn refresh(world: &mut World) {
    if world.get_resource::<Library>().is_some_and(|library| library.tables.has_profiles) {
        copy(world);
    }
}

fn copy(world: &mut World) {
    let mut profiles = std::mem::take(&mut world.resource_mut::<Caches>().profiles);
    let mut queries =
        profiles.queries.take().unwrap_or_else(|| Box::new(Queries::from_world(world)));
    let (library, run) = (world.resource::<Library>(), world.resource::<Run>());
    let (roster, mut tags) = (&world.resource::<Caches>().roster, library.catalog().asked_speeds());
    if tags.meets(TagSet::PLAYER)
        && (library.tables.other_players || !queries.focus.query(world).is_empty())
    {
        tags = TagSet::ALL;
    }
    profiles.row_length = library.catalog().asked_params().len();
    profiles.params.clear();
    profiles.params.resize(roster.ids() * profiles.row_length, Number::ZERO);
    profiles.speeds.clear();
    profiles.speeds.resize(if tags == TagSet::NONE { 0 } else { roster.ids() }, 0.0);
    let is_timed = |mode: &Mode| tags == TagSet::ALL || mode.stamp.tags.meets(tags);
    let is_asked = |mode: &Mode| {
        is_timed(mode) || !library.tables.asked_params[mode.behaviour.index()].is_empty()
    };
    let note = |(&actor, blackboard, body, stepper): ROQueryItem<Parts>| {
        profiles.note_params(actor, blackboard, library);
        let mode = library.mode(actor.mode);
        let Some(speed) = profiles.speeds.get_mut(actor.id.index()).filter(|_| is_timed(mode))
        else {
            return;
        };
        if let Some(body) = body {
            *speed = body.momentum.velocity.length();
        } else if let Some((stride, &clock)) = stepper
            && stride.direction().is_some()
            && clock != Clock::WAITING
        {
            *speed = step_speed(mode, stride, blackboard, library, run);
        }
    };
    let actors = queries.actors.query(world);
    match roster.few(library, is_asked) {
        Some(few) => few.filter_map(|entity| actors.get(entity).ok()).for_each(note),
        None => actors.iter().for_each(note),
    }
    profiles.queries = Some(queries);
    world.resource_mut::<Caches>().profiles = profiles;
}

fn step_speed(
    mode: &Mode,
    stride: &Stride,
    blackboard: Option<&Blackboard>,
    library: &Library,
    run: &Run,
) -> f32 {
    let number = |value| library.pace(value, mode, blackboard, &run.shared).map(Number::to_f64);
    let speed = match &*mode.movement {
        Move::Step { speed: Some(speed), .. } => number(speed),
        Move::Step { every: Some(every), .. } => number(every).map(f64::recip),
        _ => None,
    };
    let ground = library.map().tile(stride.cell()).map_or(1.0, |tile| tile.speed.to_f64());
    (speed.unwrap_or(0.0) * ground).min(library.level.tick_rate().into()) as f32
}
