//! What a body is made of, how it is moving, and what it wants to do.

use bevy_ecs::prelude::*;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};
use sidle_format::Motor;

/// An `Upright`, a `Ball` or a `Box`. A box is [`Form::Upright`], with half its width as its radius, and also has a [`BoxShape`].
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
    /// That of a box, which neither slides nor bounces.
    pub(crate) fn of_box(width: f32, gravity: f32, climb: f32) -> Self {
        let (form, radius) = (Form::Upright, width / 2.0);
        Self { form, radius, mass: 1.0, friction: 0.0, bounce: 0.0, drag: 0.0, gravity, climb }
    }

    /// The force that it takes to keep it going over the ground. A ball rolls.
    pub(crate) fn sliding_friction(&self) -> f32 {
        match self.form {
            Form::Upright => self.friction * self.mass * self.gravity,
            Form::Ball => 0.0,
        }
    }

    /// From its feet to its top.
    pub fn tallness(&self) -> f32 {
        match self.form {
            Form::Upright => 1.0,
            Form::Ball => 2.0 * self.radius,
        }
    }
}

/// What a `Box` has besides its [`Body`]. Its position is half a cell above the middle of its feet.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Carry)]
pub struct BoxShape {
    /// Its width and its height, in cells.
    pub size: Vec2,
    /// The fastest that it falls, in cells a second.
    pub max_fall: f32,
    /// The fastest that `Path` has it jump.
    pub jump: f32,
    /// Whether it climbs ladders.
    pub ladders: bool,
    /// Whether it stops other boxes only from above.
    pub one_way: bool,
}

/// How far a box was carried or pushed in the latest Move. That isn't its own way, so `Blocked` leaves it out.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Carry(pub Vec2);

/// What holds a box up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Footing {
    /// Nothing, or it isn't a box.
    #[default]
    Air,
    /// It stands on a tile.
    Ground,
    /// It stands on another actor.
    Actor,
    /// It hangs from a ladder.
    Ladder,
}

/// How a body is moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
// Rounds its size up to two whole vectors. Copies of 28 bytes overlap, and stall the processor.
#[repr(align(8))]
pub struct Momentum {
    /// Along the map, in cells a second. So a box that falls has a positive `y`, and `Jump` makes that negative.
    pub velocity: Vec2,
    /// Upward, in cells a second.
    pub rise: f32,
    /// A ball's spin, as the velocity at which that spin would roll it.
    pub spin: Vec2,
    /// The part of its position that is too fine for an `f32`, so that a slow body far from the
    /// origin still moves at its speed.
    pub remainder: Vec2,
    /// For a box, as its latest move left it.
    pub footing: Footing,
}

impl Momentum {
    /// A position with its remainder.
    #[inline]
    pub(crate) fn exactly(&self, at: Vec2) -> DVec2 {
        at.as_dvec2() + self.remainder.as_dvec2()
    }

    /// Sets its upward speed, which for a box is to the North.
    #[inline]
    pub(crate) fn launch(&mut self, motor: Motor, speed: f32) {
        match motor.is_side_on() {
            true => (self.velocity.y, self.footing) = (0.0 - speed, Footing::Air),
            false => self.rise = speed,
        }
    }
}

/// What a body wants to do this tick. Decide writes it, and a motor acts on it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub enum Intent {
    /// No drive. An `Upright` stops at once, and a `Ball` rolls on.
    #[default]
    Stand,
    /// Take this velocity along the ground, and keep the vertical one. A box that falls takes only its
    /// `x`. Its `y` is the speed at which to climb a ladder, and above 0 also drops through a platform.
    Velocity(Vec2),
    /// Be pushed through the centre.
    Force {
        /// Along the ground.
        force: Vec2,
        /// The speed beyond which it adds no more; infinite if there is none.
        max_speed: f32,
    },
}

impl Body {
    /// At least how far it goes by itself in a tick.
    #[inline]
    pub(crate) fn furthest(&self, intent: Intent, seconds: f32) -> f32 {
        let drive = match intent {
            Intent::Stand => Vec2::ZERO,
            Intent::Velocity(velocity) => velocity,
            Intent::Force { force, .. } => force / self.physique.mass * seconds,
        };
        (self.momentum.velocity.abs() + drive.abs()).element_sum() * seconds
    }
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
