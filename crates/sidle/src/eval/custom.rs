//! Headings, conditions and actions that a host adds.
//!
//! Invariant: headings and conditions only read, so they can all be asked before a phase starts.

use bevy_ecs::prelude::*;
use bevy_ecs::system::BoxedSystem;
use glam::Vec2;
use rustc_hash::FxHashMap;
use sidle_format::{BehaviourId, CallId};
use smallvec::SmallVec;

use crate::compile::registry::Vocabulary;
use crate::model::{ActorId, Pose};

/// What a custom heading, condition or action is given.
#[derive(Clone, Debug)]
pub struct Call {
    /// The actor whose file has the `Custom`.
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

pub(crate) enum CustomWord {
    Heading(Box<dyn ReadOnlySystem<In = In<Call>, Out = Vec2>>),
    Condition(Box<dyn ReadOnlySystem<In = In<Call>, Out = bool>>),
    Action(BoxedSystem<In<Call>>),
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
    /// What headings and conditions gave, for the phase at hand. A condition that holds has an entry.
    pub answers: FxHashMap<(Entity, CallId), Vec2>,
    pub deeds: Vec<QueuedAction>,
}

impl CustomWords {
    pub fn is_empty(&self) -> bool {
        self.systems.is_empty()
    }

    pub fn holds(&self, actor: Entity, call: CallId) -> bool {
        self.answers.contains_key(&(actor, call))
    }

    pub fn heading(&self, actor: Entity, call: CallId) -> Vec2 {
        self.answers.get(&(actor, call)).copied().unwrap_or_default()
    }
}
