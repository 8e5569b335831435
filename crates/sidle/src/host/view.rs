//! One actor, in the words of its files.

use std::fmt::Display;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{
    ActorName, Behaviour, Condition, Ends, MapObject, Number, State, TagSet, Template, cell_of,
};

use super::source::{Row, Source};
use crate::compile::{Library, step_rate};
use crate::eval::outlook::Outlook;
use crate::eval::{Batch, SingleActor};
use crate::model::{Body, BoxShape, Clock, Facts, Pose, Rate, Segment, Tail};
use crate::world::Actor;

/// A read-only look at one actor, from [`Actors`](crate::Actors) in a system or from a whole world.
#[derive(Clone, Copy)]
pub struct ActorView<'w> {
    source: &'w (dyn Source + Sync),
    library: &'w Library,
    entity: Entity,
    row: Row<'w>,
    actor: Actor,
}

impl<'w> ActorView<'w> {
    /// The entity as an actor, if it is one.
    pub fn of(world: &'w World, entity: Entity) -> Option<Self> {
        Self::from_source(world, entity)
    }

    pub(super) fn from_source(source: &'w (dyn Source + Sync), entity: Entity) -> Option<Self> {
        Self::in_library(source, source.library()?, entity)
    }

    #[inline]
    fn in_library(
        source: &'w (dyn Source + Sync),
        library: &'w Library,
        entity: Entity,
    ) -> Option<Self> {
        let row = source.row(entity)?;
        Some(Self { source, library, entity, row, actor: *row.actor()? })
    }

    /// Every actor of a world, in actor order.
    pub fn all(world: &'w World) -> impl Iterator<Item = Self> {
        Self::all_in(world)
    }

    pub(super) fn all_in(source: &'w (dyn Source + Sync)) -> impl Iterator<Item = Self> {
        source.library().zip(source.caches()).into_iter().flat_map(move |(library, caches)| {
            let entities = caches.roster.entities();
            entities.filter_map(move |entity| Self::in_library(source, library, entity))
        })
    }

    /// The actor with this name, such as `"zombie#2"`, if it is in the level now.
    pub fn named(world: &'w World, name: &str) -> Option<Self> {
        Self::keyed(world, world.get_resource::<Library>()?.catalog().actor_named(name)?)
    }

    /// The actor with this [key](Self::key), if it is in the level now.
    pub fn keyed(world: &'w World, key: ActorName) -> Option<Self> {
        Self::keyed_in(world, key)
    }

    pub(super) fn keyed_in(source: &'w (dyn Source + Sync), key: ActorName) -> Option<Self> {
        let (library, roster) = (source.library()?, &source.caches()?.roster);
        Self::in_library(source, library, roster.entity(roster.named(key, library)?)?)
    }

    /// Its entity.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Its name, as ids: cheap to compare and to keep, for as long as the level isn't reloaded.
    pub fn key(&self) -> ActorName {
        let spawned = || Some(self.row.blackboard()?.birth?.name);
        self.library
            .start(self.actor.id)
            .map(|(start, _)| start.name)
            .or_else(spawned)
            .unwrap_or_default()
    }

    /// Its name.
    pub fn name(&self) -> impl Display + use<'w> {
        self.library.catalog().actor_name(self.key())
    }

    /// Its behaviour.
    pub fn behaviour(&self) -> &'w Behaviour {
        self.library.behaviour(self.library.mode(self.actor.mode))
    }

    /// The state that it is in, which has its tags and its look.
    pub fn state(&self) -> &'w State {
        self.library.state(self.library.mode(self.actor.mode))
    }

    /// Whether it is tagged `"player"` in that state.
    pub fn is_player(&self) -> bool {
        self.state().tags.meets(TagSet::PLAYER)
    }

    /// What the level says of it, unless it was spawned.
    pub fn template(&self) -> Option<&'w Template> {
        self.library.start(self.actor.id).map(|(_, template)| template)
    }

    /// The Tiled object or LDtk entity that it came from, with the game's own properties.
    pub fn map_object(&self) -> Option<&'w MapObject> {
        self.library.level.map_object(self.library.start(self.actor.id)?.0.name)
    }

    /// Who spawned it, or whom its entry's `parent` names, if that one is still in the level.
    pub fn parent(&self) -> Option<Self> {
        let roster = &self.source.caches()?.roster;
        let id = roster.parent(self.actor.id, self.row.blackboard(), self.library)?;
        Self::in_library(self.source, self.library, roster.entity(id)?)
    }

    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.row.pose().copied().unwrap_or_default()
    }

    /// Where to draw it, `between_ticks` of the way (0 to 1) from this tick to the next.
    /// A body glides from its last pose to this one, and a Cell actor from its last cell until its next step.
    pub fn smooth_pose(&self, between_ticks: f32) -> Pose {
        let (pose, map) = (self.pose(), self.library.map());
        if self.is_paused() {
            return pose;
        }
        let (from, share) = match (self.row.stride(), self.row.clock(), self.row.previous()) {
            (Some(stride), Some(clock), _)
                if stride.previous_cell().distance_squared(stride.cell()) <= 2
                    // A glide comes after its step, so it would stop short when the turn ends.
                    && self.library.level.turn_ticks().is_none() =>
            {
                let (cell, mut clock) = (stride.previous_cell(), *clock);
                self.library.wake(self.actor.mode, &mut { *stride }, &mut clock, &mut self.facts());
                (
                    Pose { at: cell.as_vec2(), height: map.height(cell), ..pose },
                    self.rate().map_or(1.0, |rate| clock.progress(rate, between_ticks)),
                )
            }
            (.., Some(previous)) => (previous.0, between_ticks),
            _ => (pose, 1.0),
        };
        Pose {
            at: from.at.lerp(pose.at, share),
            height: from.height + (pose.height - from.height) * share,
            ..pose
        }
    }

    /// How long a straight step takes it, where it is now. `None` unless it is stepping.
    pub fn step_seconds(&self) -> Option<f32> {
        Some(self.library.tick_seconds() / Clock::default().progress(self.rate()?, 1.0))
    }

    fn rate(&self) -> Option<Rate> {
        let mode = self.library.mode(self.actor.mode);
        let varied = || {
            let shared = &self.source.run()?.shared;
            let pace = |value: &_| self.library.pace(value, mode, self.row.blackboard(), shared);
            let ground = self.library.map().tile(cell_of(self.pose().at))?.speed;
            let (movement, tick_rate) =
                (&self.library.stage(mode).movement, self.library.level.tick_rate());
            Some(step_rate(movement, ground, tick_rate, pace))
        };
        let ground = self.library.ground_speed(cell_of(self.pose().at));
        let tabled = self.library.rate(self.actor.mode, ground).filter(|_| !mode.rate_varies);
        tabled.or_else(varied).filter(|&rate| rate != Rate::ZERO)
    }

    fn own_params(&self) -> &'w [Number] {
        let own = self.row.blackboard().map_or(&[][..], |blackboard| &blackboard.params);
        self.library.params(self.library.mode(self.actor.mode), own)
    }

    /// Its body, unless it is a Cell actor.
    pub fn body(&self) -> Option<&'w Body> {
        self.row.body()
    }

    /// The rest of its body, if that is a `Box`.
    pub fn box_shape(&self) -> Option<&'w BoxShape> {
        self.row.box_shape()
    }

    /// Whether it can go diagonally in this state, and so whether two keys that are held together
    /// should point the stick between them. Otherwise each key is a press of its own, as a snake needs.
    pub fn goes_diagonally(&self) -> bool {
        self.body().is_some()
            || self.state().stages.iter().any(|stage| stage.movement.is_diagonal())
    }

    /// Whether viewers should leave it out, as its `look` may ask.
    pub fn is_hidden(&self) -> bool {
        self.state().look.is_hidden()
    }

    /// Along the ground, in cells a second. Zero for a Cell actor.
    pub fn velocity(&self) -> Vec2 {
        self.body().map_or(Vec2::ZERO, |body| body.momentum.velocity)
    }

    /// Whether so many cells in one tick are more than its own motion explains, as after a teleport
    /// or a step across the map's edge. A line that shows its path should break there.
    pub fn is_discontinuity(&self, distance: f32) -> bool {
        // A box that lands has lost the speed that it fell at.
        let fastest =
            self.box_shape().map_or(0.0, |shape| shape.max_fall).max(self.velocity().length());
        distance > 1.5 + fastest * self.library.tick_seconds()
    }

    /// Whether it moved, or was blocked, in the latest tick.
    pub fn facts(&self) -> Facts {
        self.row.facts().copied().unwrap_or_default()
    }

    /// The tags of what it touched in the latest tick, of those that anything asks it about.
    pub fn touched(&self) -> TagSet {
        self.source.caches().map_or(TagSet::NONE, |caches| caches.touches.felt_by(self.entity()))
    }

    /// Its segments, from the head back.
    pub fn tail(&self) -> impl Iterator<Item = Segment> + use<'w> {
        self.row.tail().into_iter().flat_map(Tail::segments)
    }

    /// The name and the present value of each of its own params.
    pub fn params(&self) -> impl Iterator<Item = (&'w str, Number)> + use<'w> {
        let values = self.own_params();
        self.behaviour().params.iter().map(|param| &*param.name).zip(values.iter().copied())
    }

    /// The present value of one of its own params, or else of a shared one.
    pub fn param(&self, name: &str) -> Option<f64> {
        let own = self.behaviour().param_named(name).map(|index| self.own_params()[index]);
        own.or_else(|| self.library.shared(self.source.run()?, name)).map(Number::to_f64)
    }

    /// Whether it has a tag of this name in its present state.
    pub fn has_tag(&self, name: &str) -> bool {
        self.library.tag_named(name).is_some_and(|tag| self.state().tags.meets(tag))
    }

    /// Whether [`Paused`](crate::Paused) has taken it out of play.
    pub fn is_paused(&self) -> bool {
        self.row.facts().is_none()
    }

    /// Where the first target of its move is, unless that is missing.
    pub fn target(&self) -> Option<Vec2> {
        self.read(|me| me.target_place())
    }

    /// That target, if it is an actor or one of your own entities.
    pub fn target_entity(&self) -> Option<Entity> {
        self.read(|me| me.target_entity())
    }

    /// The cells of the quickest way to that target, from its own on. Empty unless it goes by `Path`.
    pub fn path(&self) -> Vec<Vec2> {
        self.read(|me| me.path())
    }

    /// The outline of each `Sees` and `InLine` that it now checks, as walls cut it short.
    pub fn view(&self) -> Vec<Vec<Vec2>> {
        self.read(|me| {
            me.zones_of(|it| matches!(it, Condition::Sees { .. } | Condition::InLine { .. }))
        })
    }

    /// All that it is after and keeps an eye on.
    pub fn outlook(&self) -> Outlook {
        self.read(|me| me.outlook())
    }

    /// Reads through its own words, on a copy of its blackboard, so that asking changes nothing.
    fn read<T: Default>(&self, read: impl Fn(&mut Batch) -> T) -> T {
        let mut blackboard = self.row.blackboard().cloned().unwrap_or_default();
        let Self { entity, actor, .. } = *self;
        let (pose, facts, blackboard) = (self.pose(), self.facts(), Some(&mut blackboard));
        let mut me = SingleActor { entity, actor, pose, facts, finished: false, blackboard };
        let mut result = T::default();
        self.source.read(&mut |world| result = read(&mut world.single(&mut me)));
        result
    }

    /// Its points, what it does at the last, and the leg that it is on.
    pub(super) fn route(&self) -> (Vec<Vec2>, Ends, u32) {
        let (id, blackboard) = (self.actor.id, self.row.blackboard());
        let (points, (_, ends)) =
            (self.library.route(id, blackboard), self.library.route_shape(id, blackboard));
        (points, ends, blackboard.map_or(0, |kept| kept.waypoint))
    }
}
