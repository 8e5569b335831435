//! What the engine tells a host: as messages if it listens, and as events if it observes.

use bevy_ecs::prelude::*;
use sidle_format::{BehaviourId, Outcome, SignalId, StateId};

use super::{ActorId, Touch};

/// An actor tried to move and didn't. Observe tells of it, on each tick that this is so.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocked {
    /// The actor.
    #[event_target]
    pub actor: Entity,
}

/// An actor followed a `goto`, perhaps to the state that it was in.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
pub struct StateChanged {
    /// The actor.
    #[event_target]
    pub actor: Entity,
    /// The name of the state that it left.
    pub from: Box<str>,
    /// The name of the one that it entered.
    pub to: Box<str>,
}

/// An actor did `Emit`. Observers hear of it at once, even if the actor is about to despawn.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
pub struct Emitted {
    /// The actor.
    #[event_target]
    pub actor: Entity,
    /// The signal's name.
    pub signal: String,
}

/// A rule has won or lost the run. React tells of it, once.
#[derive(Message, Event, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ended {
    /// `Won` or `Lost`.
    pub outcome: Outcome,
}

/// A message that the engine writes: [`Touch`], [`Blocked`], [`StateChanged`], [`Emitted`] or [`Ended`].
pub trait Report: Message + Clone + sealed::Sealed {}

impl<M: Message + Clone + sealed::Sealed> Report for M {}

mod sealed {
    pub trait Sealed {
        const BIT: u8;
    }
}

macro_rules! reports {
    ($($report:ty = $bit:literal),*) => {$(
        impl sealed::Sealed for $report {
            const BIT: u8 = 1 << $bit;
        }
    )*};
}

reports!(Touch = 0, Blocked = 1, StateChanged = 2, Emitted = 3, Ended = 4);

/// Some kinds of [`Report`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Reports(u8);

impl Reports {
    pub fn add<M: Report>(&mut self) {
        self.0 |= M::BIT;
    }

    pub fn has<M: Report>(self) -> bool {
        self.0 & M::BIT != 0
    }
}

/// Something that an action has done, before it is known whether anyone wants to hear of it.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence {
    pub actor: ActorId,
    /// Not yet known for an actor that is just being spawned.
    pub entity: Entity,
    pub what: Deed,
}

#[derive(Clone, Copy)]
pub(crate) enum Deed {
    Goto { behaviour: BehaviourId, from: StateId, to: StateId },
    Emit(SignalId),
}
