//! Lets actors sense a world that the host holds: its meshes, colliders or navigation graph.

use std::any::Any;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{Batch, Extensions};
use crate::model::Pose;

/// The actor that asks a [`HostSpace`] something.
#[derive(Clone, Copy, Debug)]
pub struct Asker {
    /// Its entity, to leave its own collider out.
    pub actor: Entity,
    /// Where it is.
    pub pose: Pose,
    /// Its body's radius; 0.5 for a Cell actor.
    pub radius: f32,
}

/// Your own scenery, as actors sense it. It comes on top of the tile map, if there is one.
///
/// It doesn't stop the built-in motors. To be stopped by your colliders, an actor needs a
/// [`HostMotor`](crate::HostMotor). Points are along the ground, in cells.
pub trait HostSpace: Any + Send + Sync {
    /// For `Sees` and `InLine`: whether nothing hides `target` from the asker.
    fn is_clear(&self, asker: Asker, target: Vec2) -> bool;

    /// For `Free`: whether the asker could get to `place`, one cell away.
    fn is_free(&self, asker: Asker, place: Vec2) -> bool {
        let _ = (asker, place);
        true
    }

    /// For `Path` and `CanReach`: the point to make for next on the way to `goal`, if there is a way.
    fn way(&self, asker: Asker, goal: Vec2) -> Option<Vec2> {
        let _ = asker;
        Some(goal)
    }

    /// For `Jump`: whether the asker stands on something of yours.
    fn supports(&self, asker: Asker) -> bool {
        let _ = asker;
        false
    }
}

impl Extensions {
    pub fn space_mut<S: HostSpace>(&mut self) -> Option<&mut S> {
        (self.space.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }
}

impl Batch<'_, '_, '_, '_> {
    /// What the host's space says, if it has one.
    #[inline]
    pub fn ask_host<T>(
        &self,
        row: usize,
        question: impl FnOnce(&dyn HostSpace, Asker) -> T,
    ) -> Option<T> {
        let (space, radius) = (self.world.scenery?, self.radius(row).unwrap_or(0.5));
        Some(question(
            space,
            Asker { actor: self.rows.entities[row], pose: *self.pose(row), radius },
        ))
    }
}
