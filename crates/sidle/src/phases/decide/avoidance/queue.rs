//! Those who are bound the same way wait their turn at a door or a corner, where they would otherwise jostle.
//!
//! Invariant: nobody waits who is at the front, or who has to make room, so a queue can't lock.

use std::ops::Range;

use glam::Vec2;

use super::half_planes::HalfPlane;
use super::steering::{Neighbour, TRUST};
use super::{Agent, surround};
use crate::support::scalar::{larger, smaller};

/// In radii, the gap that it keeps. It leaves those in front room to sort themselves out.
const GAP: f32 = 0.45;
/// In radii, how far from its goal it may give up. Any nearer, it could keep the first from getting there.
const NEAR: Range<f32> = 2.5..2.0 * surround::RANGE;
/// The share of its speed that there must be room for, before it sets off.
const WORTH_MOVING: f32 = 0.4;

/// Whether it is held up behind another, with a corner still to come.
#[inline]
pub(super) fn is_waiting(me: &Agent, close: &[Neighbour]) -> bool {
    let holds_it_up = |&Neighbour { other, normal, .. }: &Neighbour| {
        normal.dot(me.course) > 0.5
            && other.course.dot(me.course) > 0.0
            && other.velocity.dot(other.course) < 0.5 * other.speed
            && me.queues_with(other)
            && me.yields_to(other, normal)
    };
    (me.distance > surround::RANGE * me.radius || !me.goes_straight())
        && close.iter().all(|neighbour| neighbour.limit >= 0.0)
        && close.iter().any(holds_it_up)
}

/// Whether it is near its goal, and behind one who is clearly nearer. Nobody must need it to make room.
#[inline]
pub(super) fn is_behind(me: &Agent, close: &[Neighbour]) -> bool {
    let is_ahead = |&Neighbour { other, normal, .. }: &Neighbour| {
        let is_post = other.is_obstacle() && other.distance == 0.0;
        normal.dot(me.course) > 0.0 && !is_post && other.distance < me.distance - GAP * me.radius
    };
    let is_idle = |&Neighbour { other, limit, .. }: &Neighbour| {
        me.is_rival_of(other) || (other.is_obstacle() && limit >= 0.0)
    };
    NEAR.contains(&(me.distance / me.radius))
        && close.iter().all(is_idle)
        && close.iter().any(is_ahead)
}

/// Adds a plane for each neighbour. `braking` is the distance in which it slows to a stop.
pub(super) fn keep_distance(
    me: &Agent,
    close: &[Neighbour],
    braking: f32,
    planes: &mut Vec<HalfPlane>,
) {
    planes.extend(close.iter().map(|&Neighbour { other, normal, gap, limit }| {
        let receding = TRUST * larger(other.velocity.dot(normal), 0.0);
        let room = me.speed * (gap - GAP * me.radius) / braking + receding;
        HalfPlane { normal, limit: larger(smaller(limit, room), 0.0) }
    }));
}

/// An allowed velocity, if that gets it anywhere. It takes more to set off than to go on.
pub(super) fn move_up(me: &Agent, allowed: Vec2) -> Vec2 {
    let progress = (allowed + me.velocity).dot(me.course);
    if progress < WORTH_MOVING * me.speed { Vec2::ZERO } else { allowed }
}
