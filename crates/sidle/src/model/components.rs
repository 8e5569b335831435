//! The components that make an entity an actor.

use bevy_ecs::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use sidle_format::TagSet;

use super::row_mask::each_rare;
use crate::support::simd::widest;

/// Where something is, in cells. A host may write it, and the engine obeys.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(summary_tick)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Pose {
    /// Column and row, from the top left.
    pub at: Vec2,
    /// Of its feet, above plain floor.
    pub height: f32,
    /// A vector of length 1.
    pub facing: Vec2,
}

impl Pose {
    /// Visits the rows of a column that are within a range of a place, along both axes.
    #[inline]
    pub(crate) fn each_within(poses: &[Self], centre: Vec2, range: f32, visit: impl FnMut(usize)) {
        let is_within = |&Self { at, .. }: &Self| {
            ((at.x - centre.x).abs() <= range) & ((at.y - centre.y).abs() <= range)
        };
        each_rare(poses, is_within, visit);
    }

    /// On plain floor, facing East.
    pub const fn at(x: f32, y: f32) -> Self {
        Self { at: Vec2::new(x, y), height: 0.0, facing: Vec2::X }
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.at.is_finite() && self.height.is_finite() && self.facing.is_finite()
    }

    /// Without an early exit, this compiles to vector instructions.
    pub(crate) fn are_finite(poses: &[Self]) -> bool {
        widest(
            poses.len(),
            #[inline(always)]
            || {
                let mut all = true;
                for Self { at, height, facing } in poses {
                    for number in [at.x, at.y, *height, facing.x, facing.y] {
                        all &= number.is_finite();
                    }
                }
                all
            },
        )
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
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Radius(pub f32);

impl Default for Radius {
    fn default() -> Self {
        Self(0.4)
    }
}

/// Leaves an actor's movement to the host, which reads its [`Intent`](crate::Intent) or [`Stride`](crate::Stride) after
/// Decide, and writes its [`Pose`] before Observe.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct HostMotor;

/// Where a target is. A mere place faces nowhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Location {
    pub at: Vec2,
    pub facing: Vec2,
}
