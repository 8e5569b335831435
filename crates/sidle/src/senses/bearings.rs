//! What each heading means off the grid: one direction along the ground.

use glam::{I64Vec2, Vec2};
use sidle_format::{Compass, Heading, Ref, TagSet, Target, Value};

use super::Mind;
use crate::space::things::Thing;

#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    /// Of length 1, or zero for no direction.
    pub direction: Vec2,
    /// How hard to go: 1, but for a stick that is only partly over.
    pub share: f32,
    /// How far off the target is, which a body must not step past.
    pub distance: f32,
}

impl Bearing {
    fn along(direction: Vec2) -> Self {
        Self { direction, share: 1.0, distance: f32::INFINITY }
    }

    /// Where a stick, or a host's heading, points.
    fn pushed(vector: Vec2) -> Self {
        Self { share: vector.length().min(1.0), ..Self::along(vector.normalize_or_zero()) }
    }

    /// A target that is only rounding away is right here.
    #[inline]
    fn between(from: Vec2, to: Vec2) -> Self {
        let (gap, rounding) = (to - from, 4.0 * f32::EPSILON * (1.0 + from.abs().max_element()));
        let distance = gap.length();
        Self {
            direction: if distance > rounding { gap / distance } else { Vec2::ZERO },
            share: 1.0,
            distance,
        }
    }
}

/// Clockwise on the map, by an angle in radians.
pub(crate) fn rotated(direction: Vec2, angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    (direction * cos + direction.perp() * sin).normalize_or_zero()
}

impl Mind<'_, '_, '_, '_> {
    /// `stride` is how far the body goes in a tick, where that is known.
    #[inline(always)]
    pub fn bearing(&mut self, heading: &Heading, stride: f32) -> Bearing {
        // The commonest is worth having inline.
        if let Heading::Toward(target) = heading {
            self.toward(target)
        } else {
            self.any_bearing(heading, stride)
        }
    }

    fn any_bearing(&mut self, heading: &Heading, stride: f32) -> Bearing {
        use Heading::*;
        let facing = self.pose.facing;
        Bearing::along(match heading {
            Forward => facing,
            Back => -facing,
            Left => -facing.perp(),
            Right => facing.perp(),
            North | NorthEast | East | SouthEast | South | SouthWest | West | NorthWest => {
                heading.absolute().map_or(Vec2::ZERO, Compass::unit)
            }
            Input => {
                self.world.heed(|heed, _| heed.note_analogue_stick());
                return Bearing::pushed(self.world.run.controls.stick);
            }
            Steer { .. } => {
                self.world.heed(|heed, _| heed.turns = true);
                self.memory.presses.front().map_or(self.course(), |press| press.unit())
            }
            Toward(target) => return self.toward(target),
            Away(target) => -self.toward(target).direction,
            Path(target) => return self.along_path(target).unwrap_or(Bearing::along(Vec2::ZERO)),
            Random => rotated(Vec2::X, self.memory.stream.signed() * std::f32::consts::PI),
            Wander => self.wander(),
            If(condition, then, otherwise) => {
                let branch = if self.holds(condition) { then } else { otherwise };
                return self.bearing(branch, stride);
            }
            Blend(parts) => {
                let weighted = parts.iter().map(|(weight, heading)| {
                    self.float(weight) * self.bearing(heading, stride).direction
                });
                weighted.sum::<Vec2>().normalize_or_zero()
            }
            Orbit(target) => {
                // Along a chord, since the tangent would spiral outward.
                let Bearing { direction, distance, .. } = self.toward(target);
                let inward = (stride / (2.0 * distance.max(f32::MIN_POSITIVE))).min(1.0);
                direction * inward - direction.perp() * (1.0 - inward * inward).sqrt()
            }
            Separate { tag, range } => self.flock(tag, range, |gap, range, _| {
                -gap.normalize_or_zero() * (1.01 - gap.length() / range)
            }),
            Align { tag, range } => self.flock(tag, range, |_, _, other| other.facing),
            Cohere { tag, range } => self.flock(tag, range, |gap, _, _| gap),
            Custom { name, .. } => {
                return Bearing::pushed(self.world.host.words.heading(self.entity, name.id));
            }
            Closest(_) | FirstFree(_) => {
                self.first_direction(heading).map_or(Vec2::ZERO, Compass::unit)
            }
        })
    }

    /// The way that it was last driven.
    pub fn course(&self) -> Vec2 {
        if self.mode.movement.face().is_some() { self.memory.course } else { self.pose.facing }
    }

    #[inline(always)]
    fn toward(&mut self, target: &Target) -> Bearing {
        self.locate(target)
            .map_or(Bearing::along(Vec2::ZERO), |spot| Bearing::between(self.pose.at, spot.at))
    }

    fn along_path(&mut self, target: &Target) -> Option<Bearing> {
        let (goal, from) = (self.waypoint_to(target)?, self.pose.at);
        let (map, going, radius) =
            (self.world.library.map(), self.going(true), self.radius().unwrap_or(0.0));
        self.world
            .space
            .paths
            .aim(map, going, from, radius, goal)
            .map(|aim| Bearing::between(from, aim))
    }

    /// The rate of turn is what wanders, and fades back to straight, so the path has no kinks.
    fn wander(&mut self) -> Vec2 {
        const FADE_PER_SECOND: f32 = 1.0;
        const RESTLESSNESS: f32 = 3.0;
        let seconds = self.world.library.tick_seconds();
        let nudge = RESTLESSNESS * seconds.sqrt() * self.memory.stream.signed();
        self.memory.drift += nudge - self.memory.drift * FADE_PER_SECOND * seconds;
        rotated(self.course(), self.memory.drift * seconds)
    }

    /// The direction of the sum of `pull(gap, range, neighbour)` over the neighbours.
    fn flock(
        &mut self,
        tag: &Ref<TagSet>,
        range: &Value,
        pull: impl Fn(Vec2, f32, &Thing) -> Vec2,
    ) -> Vec2 {
        // Integers add up the same in any order.
        const FIXED_POINT: f32 = 65536.0;
        let (me, at, range) = (self.entity, self.pose.at, self.float(range));
        let sum = self.tagged(tag.id).fold_within(range, at, I64Vec2::ZERO, |sum, other| {
            if other.entity == me {
                return sum;
            }
            sum.wrapping_add((pull(other.at - at, range, other) * FIXED_POINT).as_i64vec2())
        });
        sum.as_vec2().normalize_or_zero()
    }
}
