//! Who has been held up on `Path`, and the plans by which jams are being cleared.

use std::collections::VecDeque;

use glam::{IVec2, Vec2};

use super::ActorId;

/// All are empty while nobody is in anyone's way.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Jams {
    /// In actor order.
    pub waits: Vec<Wait>,
    /// In actor order.
    pub stays: Vec<Stay>,
    /// No actor is in two.
    pub plans: Vec<JointPlan>,
}

/// What is left to do of it. It has an itinerary at least.
pub(crate) type JointPlan = Vec<Itinerary>;

/// How long an actor has been held up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wait {
    pub actor: ActorId,
    pub delay: Delay,
    /// The fewest who were held up round it, on the times that its patience ran out.
    pub fewest: u16,
    /// How many of those times have come since.
    pub rounds: u16,
}

/// How long a body has jostled in one place, behind others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stay {
    pub actor: ActorId,
    pub at: Vec2,
    pub ticks: u32,
}

/// How much of its patience an actor has used up, or a change in that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Delay(pub i32);

/// One actor's part in a plan.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Itinerary {
    pub actor: ActorId,
    /// Where it is bound in the end, as of the latest tick.
    pub goal: IVec2,
    /// From the cell that it is in or is leaving. Each is beside the one before.
    pub visits: VecDeque<Visit>,
}

/// Those of one plan who visit a cell do so in the order of their turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Visit {
    pub cell: IVec2,
    pub turn: u16,
}

impl Jams {
    pub fn is_empty(&self) -> bool {
        self.waits.is_empty() && self.stays.is_empty() && self.plans.is_empty()
    }

    pub fn ids_mut(&mut self) -> impl Iterator<Item = &mut ActorId> {
        let planned = self.plans.iter_mut().flatten().map(|it| &mut it.actor);
        self.waits
            .iter_mut()
            .map(|it| &mut it.actor)
            .chain(self.stays.iter_mut().map(|it| &mut it.actor))
            .chain(planned)
    }
}

impl Wait {
    pub fn new(actor: ActorId) -> Self {
        Self { actor, delay: Delay(0), fewest: u16::MAX, rounds: 0 }
    }
}

impl Delay {
    /// An actor with so much is in a jam. Small counts divide it.
    pub const PATIENCE: Self = Self(4 * 720_720);
    /// The change that leaves none.
    pub const OVER: Self = Self(-Self::PATIENCE.0);

    /// The change from one of so many setbacks that would use up its patience.
    pub const fn lost(setbacks: u32) -> Self {
        Self(Self::PATIENCE.0 / setbacks as i32)
    }

    /// Getting on makes up for a setback, but more slowly, or going to and fro would never count.
    pub const fn regained(setbacks: u32) -> Self {
        Self(-Self::lost(setbacks).0 / 4)
    }

    pub fn plus(self, change: Self) -> Self {
        Self(self.0.saturating_add(change.0).clamp(0, Self::PATIENCE.0))
    }
}
