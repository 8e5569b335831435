//! The words that a host adds.
//!
//! Invariant: all but actions only read, so they can be asked before a phase starts.

use bevy_ecs::prelude::*;
use bevy_ecs::system::BoxedSystem;
use glam::Vec2;
use sidle_format::{BehaviourId, CallId};
use smallvec::SmallVec;

use super::Batch;
use crate::compile::registry::Vocabulary;
use crate::model::{ActorId, Pose};
use crate::world::Actor;

/// What the system behind a custom word is given.
#[derive(Clone, Debug)]
pub struct Call {
    /// The actor whose file has the word.
    pub actor: Entity,
    /// Where that actor is.
    pub pose: Pose,
    pub(crate) args: SmallVec<[f32; 4]>,
}

impl Call {
    /// The file's `args`, with each param's present value.
    pub fn args(&self) -> &[f32] {
        &self.args
    }

    /// One of [`Self::args`], if the file gives so many.
    pub fn arg(&self, index: usize) -> Option<f32> {
        self.args.get(index).copied()
    }
}

/// What a custom target comes to. An `Entity` and a `Vec2` both turn into one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CustomTarget {
    /// An actor, or any other entity with a [`Pose`].
    Entity(Entity),
    /// A mere place.
    Place(Vec2),
}

impl From<Entity> for CustomTarget {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Vec2> for CustomTarget {
    fn from(place: Vec2) -> Self {
        Self::Place(place)
    }
}

/// An actor that has words to be asked about.
pub(crate) struct Request {
    pub entity: Entity,
    pub actor: Actor,
    pub pose: Pose,
}

/// One word with its `args`, to be asked about some actors in turn.
pub(crate) struct Round<'a> {
    pub call: CallId,
    pub args: &'a [f32],
    pub requests: &'a [Request],
}

/// Runs a word's system for a round, and gives the first error.
pub(crate) type Reading =
    Box<dyn FnMut(&World, Round, &mut Answers) -> Option<BevyError> + Send + Sync>;

pub(crate) enum CustomWord {
    Reading(Reading),
    Action(BoxedSystem<In<Call>>),
}

/// What a word gave. All its numbers are finite.
#[derive(Clone, Copy)]
pub(crate) enum Answer {
    /// It doesn't hold, has no direction, or is missing.
    Nothing,
    Holds,
    Way(Vec2),
    Target(CustomTarget),
    Number(f32),
}

impl Answer {
    #[inline]
    pub fn way(way: Vec2) -> Self {
        if way.is_finite() { Self::Way(way.clamp_length_max(1.0)) } else { Self::Nothing }
    }

    #[inline]
    pub fn holds(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Nothing }
    }

    #[inline]
    pub fn target(target: Option<CustomTarget>) -> Self {
        let is_finite = |target: &_| !matches!(target, CustomTarget::Place(at) if !at.is_finite());
        target.filter(is_finite).map_or(Self::Nothing, Self::Target)
    }

    #[inline]
    pub fn number(number: f32) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Nothing }
    }
}

/// A custom action that a rule has called for.
pub(crate) struct QueuedAction {
    pub actor: ActorId,
    /// Not yet known for an actor that is just being spawned.
    pub entity: Entity,
    pub behaviour: BehaviourId,
    pub call: CallId,
    pub args: SmallVec<[f32; 4]>,
}

#[derive(Default)]
pub(crate) struct CustomWords {
    pub vocabulary: Vocabulary,
    pub systems: Vec<CustomWord>,
    pub answers: Answers,
    pub deeds: Vec<QueuedAction>,
}

/// The latest answers, in a row for each actor id.
#[derive(Default)]
pub(crate) struct Answers {
    /// Each with the entity that it was for, since ids are used again.
    slots: Vec<(Entity, Answer)>,
    pub width: usize,
}

impl Answers {
    #[inline]
    pub fn set(&mut self, id: ActorId, entity: Entity, call: CallId, answer: Answer) {
        let slot = id.index() * self.width + call.index();
        if self.slots.len() <= slot {
            self.slots.resize(slot + 1, (Entity::PLACEHOLDER, Answer::Nothing));
        }
        self.slots[slot] = (entity, answer);
    }
}

impl Batch<'_, '_, '_, '_> {
    #[inline]
    pub(super) fn answer(&self, row: usize, call: CallId) -> Answer {
        let Answers { slots, width } = &self.world.words.answers;
        match slots.get(self.rows.actors[row].id.index() * width + call.index()) {
            Some(&(entity, answer)) if entity == self.rows.entities[row] => answer,
            _ => Answer::Nothing,
        }
    }
}
