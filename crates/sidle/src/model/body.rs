//! What a body is made of, how it is moving, and what it wants to do.

use bevy_ecs::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// An `Upright` or a `Ball`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// What it is made of, from its behaviour.
    pub physique: Physique,
    /// How it is moving.
    pub momentum: Momentum,
}

/// How a body stands on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// A cylinder, 1 tall, that never tips.
    Upright,
    /// A solid sphere.
    Ball,
}

/// What a body is made of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Physique {
    /// Cylinder or sphere.
    pub form: Form,
    /// In cells, above 0.
    pub radius: f32,
    /// Above 0.
    pub mass: f32,
    /// Coulomb friction against the ground.
    pub friction: f32,
    /// The share of its speed that it keeps in an impact, 0 to 1.
    pub bounce: f32,
    /// The rate at which a ball's speed decays, per second.
    pub drag: f32,
    /// Downward acceleration, in cells a second squared. With 0 it flies.
    pub gravity: f32,
    /// The tallest rise that it walks up.
    pub climb: f32,
}

impl Physique {
    /// From its feet to its top.
    pub fn tallness(&self) -> f32 {
        match self.form {
            Form::Upright => 1.0,
            Form::Ball => 2.0 * self.radius,
        }
    }
}

/// How a body is moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
// Rounds its size up to two whole vectors. Copies of 28 bytes overlap, and stall the processor.
#[repr(align(8))]
pub struct Momentum {
    /// Along the ground, in cells a second.
    pub velocity: Vec2,
    /// Upward, in cells a second.
    pub rise: f32,
    /// A ball's spin, as the velocity at which that spin would roll it.
    pub spin: Vec2,
    /// The part of its position that is too fine for an `f32`, so that a slow body far from the
    /// origin still moves at its speed.
    pub remainder: Vec2,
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

impl Intent {
    /// Whether it asks for no movement at all.
    #[inline]
    pub(crate) fn is_idle(self) -> bool {
        matches!(
            self,
            Self::Stand | Self::Velocity(Vec2::ZERO) | Self::Force { force: Vec2::ZERO, .. }
        )
    }
}

/// How far a body would go in this tick with nothing in the way. Decide works it out, but leaves
/// that of a velocity to the body motor, which has the body at hand.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Unhindered {
    /// By its intent. Zero if it isn't trying to move.
    pub driven: Vec2,
    /// The same, or else by its momentum. Only kept up for one that notices the map's edge.
    pub free: Vec2,
}
