//! The components that make an entity an actor.

mod clock;
mod facts;
mod memory;
mod rows;
mod stride;
mod tail;

use bevy_ecs::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use sidle_format::TagSet;

pub(crate) use self::clock::{Clock, Rate};
pub use self::facts::Facts;
pub(crate) use self::memory::{Birth, EdgeState, Memory, Spent};
pub(crate) use self::rows::{Marks, chunks, mark_some, unmarked};
pub(crate) use self::stride::PackedCell;
pub use self::stride::{Directions, Stride};
pub use self::tail::{Segment, Tail};
use crate::library::ModeId;
use crate::motion::solver::{Momentum, Physique};

/// Marks an entity that runs a behaviour. Despawn it as you would any other.
#[derive(Component, Clone, Copy, Debug)]
#[component(on_remove = crate::state::roster::forget)]
pub struct Actor {
    pub(crate) id: ActorId,
    pub(crate) mode: ModeId,
}

impl Actor {
    /// A small number that only actors in the same state of the same behaviour share, so that
    /// a viewer can look up their looks once. A reload changes it.
    pub fn role(&self) -> usize {
        self.mode.index()
    }
}

/// A place in actor order. A level's own actors have the index of their start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ActorId(pub u32);

impl ActorId {
    /// Sorts after every actor: what a host's own entities get.
    pub const GUEST: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where something is, in cells. A host may write it, and the engine obeys.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(summary_tick)]
pub struct Pose {
    /// Column and row, from the top left.
    pub at: Vec2,
    /// Of its feet, above plain floor.
    pub height: f32,
    /// A vector of length 1.
    pub facing: Vec2,
}

impl Pose {
    /// On plain floor, facing East.
    pub const fn at(x: f32, y: f32) -> Self {
        Self { at: Vec2::new(x, y), height: 0.0, facing: Vec2::X }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.at.is_finite() && self.height.is_finite() && self.facing.is_finite()
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::at(0.0, 0.0)
    }
}

/// A body's pose before this tick's Move, to compare with and to draw between ticks.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct PreviousPose(pub Pose);

/// What something is, to others. An actor's follow its state.
/// Any other entity with a [`Pose`] and these can be chased, seen and touched.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tags(pub TagSet);

impl Tags {
    /// What the target `Player` looks for.
    pub const PLAYER: Self = Self(TagSet::PLAYER);
}

/// How wide a host's own tagged entity is, to be bumped into and touched. Without one it is 0.4.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Radius(pub f32);

impl Default for Radius {
    fn default() -> Self {
        Self(0.4)
    }
}

/// An `Upright` or a `Ball`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// What it is made of, from its behaviour.
    pub physique: Physique,
    /// How it is moving.
    pub momentum: Momentum,
}

/// What a body wants to do this tick. Decide writes it, and a motor acts on it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub enum Intent {
    /// No drive. An `Upright` stops at once, and a `Ball` rolls on.
    #[default]
    Stand,
    /// Take this velocity along the ground, and keep the vertical one.
    Velocity(Vec2),
    /// Be pushed through the centre.
    Force {
        /// Along the ground.
        force: Vec2,
        /// The speed beyond which it adds no more; infinite if there is none.
        max_speed: f32,
    },
}

/// How far a body's intent would take it with nothing in the way.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Unhindered(pub Vec2);

/// Leaves an actor's movement to the host, which reads its [`Intent`] or [`Stride`] after
/// Decide, and writes its [`Pose`] before Observe.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct HostMotor;
