//! What a `turn_rate` does to a body's course and speed.

use glam::Vec2;
use sidle_format::{Heading, Move, Node};

use crate::eval::{Batch, Bearing, rotated};

/// A target that has under this share of a body's own speed counts as still.
const STILL: f32 = 0.1;

/// Turns by at most `most` radians; clockwise when it has its back to where it wants to go.
pub(super) fn turn_toward(from: Vec2, to: Vec2, most: f32) -> Vec2 {
    let (side, ahead) = (from.perp_dot(to), from.dot(to));
    if libm::atan2f(side.abs(), ahead) <= most {
        to
    } else {
        rotated(from, if side < 0.0 { -most } else { most })
    }
}

/// How a body with a `turn_rate` may turn in this tick.
#[derive(Clone, Copy)]
pub(super) struct Turning {
    pub from: Vec2,
    /// In radians.
    pub most: f32,
}

impl Batch<'_, '_, '_, '_> {
    #[inline]
    pub(super) fn turning(&self, row: usize) -> Option<Turning> {
        let Move::Velocity { turn_rate: Some(rate), .. } = &*self.mode.movement else {
            return None;
        };
        let most = self.float(row, rate).to_radians() * self.world.library.tick_seconds();
        Some(Turning { from: self.course(row), most })
    }

    /// A body can never reach what lies inside its turning circle, so it slows until a still target
    /// is on that circle. It has turned to `course`, by `most` radians, and wanted `bearing`.
    #[inline]
    pub(super) fn cornering_speed(
        &self,
        row: usize,
        heading: &Heading,
        bearing: Bearing,
        (course, most): (Vec2, f32),
        speed: f32,
    ) -> f32 {
        if course == bearing.direction || bearing.range == f32::INFINITY || most == 0.0 {
            return speed;
        }
        let left =
            libm::atan2f(course.perp_dot(bearing.direction).abs(), course.dot(bearing.direction));
        // Each tick's way is a chord of the circle, and so is the line to the target.
        let sine = libm::sinf(left + most / 2.0);
        let limit = bearing.range * libm::sinf(most / 2.0) / self.world.library.tick_seconds();
        if speed * sine <= limit {
            return speed;
        }
        let mut is_still = true;
        self.each_named_actor(row, Node::Heading(heading), &mut |_, id| {
            is_still &= self.world.profiles.speed(id) < STILL * speed;
        });
        if is_still { limit / sine } else { speed }
    }
}
