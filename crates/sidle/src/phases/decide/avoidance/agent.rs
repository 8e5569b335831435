//! What avoidance knows of one disc, and which of two has the right of way.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::TagSet;

use crate::compile::Mode;
use crate::model::{ActorId, Body, Intent, Pose};
use crate::phases::decide::jams::Order;
use crate::phases::decide::turning::Turning;
use crate::world::colliders::Collider;
use crate::world::ground::CELL_TALLNESS;

/// Within so many radii of its goal, an agent makes room for those who have further to go.
const SETTLING: f32 = 3.0;
/// Goals nearer together than this share of two agents' radii can't both be stood on.
pub(super) const SAME_GOAL: f32 = 0.99;

/// A body on `Path`, or an obstacle to such bodies.
#[derive(Clone, Copy)]
pub(in crate::phases::decide) struct Agent {
    pub entity: Entity,
    pub id: ActorId,
    pub at: Vec2,
    pub radius: f32,
    pub feet: f32,
    pub top: f32,
    pub climb: f32,
    pub tags: TagSet,
    pub blocked_by: TagSet,
    /// As the last tick left it.
    pub velocity: Vec2,
    /// The velocity that it would take alone.
    pub preferred: Vec2,
    /// The direction of that, or zero.
    pub course: Vec2,
    /// The fastest that it may go. Zero for an obstacle.
    pub speed: f32,
    /// The same, or the hardest that it may push.
    pub pace: f32,
    pub goal: Vec2,
    /// To its goal, in a straight line. Zero for an obstacle that has none.
    pub distance: f32,
    pub turning: Option<Turning>,
    /// A Cell actor is coming up behind it, so it can't back out.
    pub is_driven_on: bool,
    /// It is following a plan that clears a jam, and so steers round nobody.
    pub has_order: bool,
    /// In the last tick.
    pub was_blocked: bool,
    /// Its index among the [stays](super::stays), if it is still in that place.
    pub stay: Option<u32>,
    pub has_given_up: bool,
}

impl Agent {
    /// An obstacle, until it is [given a goal](Self::bound_for).
    pub fn of_body(entity: Entity, id: ActorId, mode: &Mode, pose: &Pose, body: &Body) -> Self {
        Self {
            climb: body.physique.climb,
            velocity: body.momentum.velocity,
            ..Self::of_collider(id, Collider::of_body(entity, mode, pose, &body.physique))
        }
    }

    /// The disc inside a Cell actor's square.
    pub fn of_cell(entity: Entity, id: ActorId, mode: &Mode, pose: &Pose) -> Self {
        let radius = f32::from(mode.size) / 2.0;
        let collider = Collider {
            entity,
            is_segment: false,
            at: pose.at + (radius - 0.5),
            radius,
            box_height: None,
            height: pose.height,
            tallness: CELL_TALLNESS,
            tags: mode.stamp.tags,
            blocked_by: mode.blocked_by,
        };
        Self::of_collider(id, collider)
    }

    pub fn of_collider(id: ActorId, collider: Collider) -> Self {
        let Collider { entity, at, radius, height, tallness, tags, blocked_by, .. } = collider;
        Self {
            entity,
            id,
            at,
            radius,
            feet: height,
            top: height + tallness,
            climb: 0.0,
            tags,
            blocked_by,
            velocity: Vec2::ZERO,
            preferred: Vec2::ZERO,
            course: Vec2::ZERO,
            speed: 0.0,
            pace: 0.0,
            goal: at,
            distance: 0.0,
            turning: None,
            is_driven_on: false,
            has_order: false,
            was_blocked: false,
            stay: None,
            has_given_up: false,
        }
    }

    /// `pace` is the speed of its `Velocity` or the strength of its `Force`, which the intent falls short of once it is there.
    pub fn bound_for(self, goal: Vec2, course: Vec2, pace: f32, intent: Intent) -> Self {
        let (speed, preferred) = match intent {
            Intent::Velocity(velocity) if self.turning.is_none() => (pace, velocity),
            Intent::Velocity(velocity) => (pace, course * velocity.length()),
            Intent::Stand => return self,
            Intent::Force { .. } if pace == 0.0 => return self,
            Intent::Force { max_speed, .. } => {
                let coasting = self.velocity.length().max(1.0);
                let speed = if max_speed.is_finite() { max_speed } else { coasting };
                (speed, course * speed)
            }
        };
        Self { preferred, course, speed, pace, goal, distance: goal.distance(self.at), ..self }
    }

    /// Has it go straight to a place, and stop there.
    pub fn obey(&mut self, Order { aim, .. }: Order, seconds: f32) {
        /// The seconds in which it means to close the last of the gap.
        const EASING: f32 = 0.05;
        let velocity = ((aim - self.at) / seconds.max(EASING)).clamp_length_max(self.speed);
        self.preferred = if aim.distance(self.at) < 0.02 { Vec2::ZERO } else { velocity };
        (self.course, self.has_order) = (self.preferred.normalize_or_zero(), true);
    }

    #[inline]
    pub fn is_obstacle(&self) -> bool {
        self.speed <= 0.0
    }

    /// Whether another blocks it, and isn't what it makes for.
    pub fn heeds(&self, other: &Self) -> bool {
        let room = (self.radius + other.radius) * SAME_GOAL;
        let is_target = other.is_obstacle() && self.goal.distance(other.at) < room;
        other.tags.meets(self.blocked_by) && !is_target
    }

    /// Whether there is no corner between it and its goal.
    #[inline]
    pub fn goes_straight(&self) -> bool {
        self.course.dot(self.goal - self.at) > 0.999 * self.distance
    }

    /// Whether both make for one place.
    #[inline]
    pub fn is_rival_of(&self, other: &Self) -> bool {
        let room = (self.radius + other.radius) * SAME_GOAL;
        !other.is_obstacle() && self.goal.distance_squared(other.goal) < room * room
    }

    /// The product of the straight lines to their goals.
    #[inline]
    fn accord(&self, other: &Self) -> f32 {
        (self.goal - self.at).dot(other.goal - other.at)
    }

    /// Whether both are bound the same way, with a corner to come for one at least.
    #[inline]
    pub fn queues_with(&self, other: &Self) -> bool {
        (self.is_rival_of(other) || self.accord(other) > 0.5 * self.distance * other.distance)
            && !(self.goes_straight() && other.goes_straight())
    }

    /// Of two agents that block each other, exactly one yields. `toward` is the direction of the other.
    #[inline]
    pub fn yields_to(&self, other: &Self, toward: Vec2) -> bool {
        /// How clearly one must be in front of the other for that to count.
        const IN_FRONT: f32 = 0.3;
        /// And how much more so as their courses differ, but for a queue. A ring of agents that were each behind the next would lock.
        const IN_FRONT_AT_AN_ANGLE: f32 = 5.0;

        if !self.tags.meets(other.blocked_by) || other.has_order {
            return true;
        }
        if self.is_driven_on != other.is_driven_on && self.course.dot(other.course) < 0.0 {
            return other.is_driven_on;
        }
        let (mine, theirs) = ((self.distance, self.id), (other.distance, other.id));
        let (nearer, further) = if mine < theirs { (self, other) } else { (other, self) };
        let lead = toward.dot(self.course + other.course);
        if self.is_rival_of(other) {
            let is_queue = nearer.distance >= 2.0 * nearer.radius && lead.abs() >= IN_FRONT;
            return if is_queue { lead > 0.0 } else { theirs < mine };
        }
        let alignment = self.course.dot(other.course);
        // Two in file go the same way, wherever their goals are.
        let is_opposed = alignment < -0.5
            || (alignment < 0.7 && self.accord(other) < -0.3 * self.distance * other.distance);
        let angle = if self.queues_with(other) { 0.0 } else { 1.0 - alignment };
        // One that has begun to back out of a corridor goes on backing out.
        let is_backing = is_opposed
            && nearer.velocity.dot(nearer.course) < -0.05 * nearer.speed
            && nearer.distance < 0.5 * further.distance;
        // One that is still coming through a door to its goal would only be sent to and fro.
        let is_passing = is_opposed && further.distance > 2.0 * SETTLING * further.radius;
        let settling = if is_passing { 1.0 } else { SETTLING };
        if nearer.distance < settling * nearer.radius || is_backing {
            mine < theirs
        } else if !is_opposed && lead.abs() > IN_FRONT + IN_FRONT_AT_AN_ANGLE * angle {
            lead > 0.0
        } else {
            other.rank() < self.rank()
        }
    }

    /// By its goal, along a line that no row or diagonal follows. So it lasts, and a whole stream has much the same.
    fn rank(&self) -> (f32, ActorId) {
        (self.goal.x + 0.37 * self.goal.y, self.id)
    }
}
