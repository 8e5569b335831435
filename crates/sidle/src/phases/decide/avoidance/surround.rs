//! Leads a chaser round those who are there before it, so that they surround their goal.
//!
//! Invariant: each heeds only rivals that are nearer to the goal, so all come to rest.

use glam::Vec2;
use smallvec::SmallVec;

use super::Agent;
use crate::support::scalar::{larger, smaller};

/// It looks for a place within so many radii of the goal, and in earnest within `EARNEST`.
pub(super) const RANGE: f32 = 8.0;
const EARNEST: f32 = 5.0;
/// The swerve for each radian that it has yet to go round.
const GAIN: f32 = 6.0;
/// In radii, how much further out than the nearest rival the innermost ring reaches.
const DEPTH: f32 = 0.35;
/// Only a heap has more in the innermost ring.
const FULL: usize = 16;

/// The swerve that takes it out from exactly behind a rival.
#[inline]
pub(super) fn sidestep(me: &Agent, other: &Agent, toward: Vec2, gap: f32) -> f32 {
    let across = me.course.perp_dot(toward);
    let in_line = larger(1.0 - 5.0 * across.abs(), 0.0);
    let nearness = (1.0 - 2.0 * gap / me.radius).clamp(0.0, 1.0);
    let applies = is_inside(other, me) && me.course.dot(toward) > 0.0;
    let swerve = if applies { 0.5 * in_line * nearness } else { 0.0 };
    if across > 1e-3 { -swerve } else { swerve }
}

/// The swerve toward the thinner side of a crowd, which would otherwise pile up where they come from, like sand.
#[inline]
pub(super) fn skirt(me: &Agent, lopsidedness: f32) -> f32 {
    -12.0 * lopsidedness * (1.0 - keenness(me))
}

/// How much it is looking for a place in the innermost ring, from 0 to 1.
fn keenness(me: &Agent) -> f32 {
    ((RANGE - me.distance / me.radius) / (RANGE - EARNEST)).clamp(0.0, 1.0)
}

/// The directions from the goal that a rival takes up.
struct Arc {
    middle: Vec2,
    /// The cosine and sine of the angle to either end.
    half: Vec2,
}

/// The swerve toward the nearest free place, if it isn't making for one already and there is one.
pub(super) fn to_free_place<'a>(
    me: &Agent,
    nearby: impl Iterator<Item = &'a Agent> + Clone,
    most: f32,
    is_wall: impl Fn(Vec2) -> bool,
) -> Option<f32> {
    let outward = (me.at - me.goal) / me.distance;
    let rivals = nearby.filter(|other| {
        other.tags.meets(me.blocked_by) && me.is_rival_of(other) && other.distance > other.radius
    });
    // Who is in the ring must not depend on where the chaser is, or a place would come and go as it moved.
    let least = rivals.clone().map(|other| other.distance).reduce(smaller)?;
    let rim = least + DEPTH * me.radius;
    let outside = smaller((me.distance - rim) / (DEPTH * me.radius), 1.0);
    if outside <= 0.0 {
        return None;
    }
    let ring = rivals.filter(|other| other.distance < rim).take(FULL);
    let taken: SmallVec<[Arc; FULL]> = ring.map(|other| arc(me, other)).collect();

    let is_free = |way: Vec2| taken.iter().all(|arc| way.dot(arc.middle) < arc.half.x + 1e-3);
    if is_free(outward) {
        return None;
    }
    let ends = taken.iter().flat_map(|Arc { middle, half }| {
        [half.y, -half.y].map(|sine| *middle * half.x + middle.perp() * sine)
    });
    let place = ends
        .filter(|&way| is_free(way) && !is_wall(me.goal + way * (least + me.radius)))
        .max_by(|a, b| a.dot(outward).total_cmp(&b.dot(outward)))?;
    let swerve = smaller(place.distance(outward) * GAIN, most) * keenness(me) * outside;
    Some(if place.dot(me.course.perp()) < 0.0 { -swerve } else { swerve })
}

/// Whether a rival is clearly nearer to the goal, but not on it.
#[inline]
fn is_inside(other: &Agent, me: &Agent) -> bool {
    me.is_rival_of(other)
        && other.distance < me.distance - 0.5 * me.radius
        && other.distance > other.radius
}

fn arc(me: &Agent, other: &Agent) -> Arc {
    // Of a quarter of the whole arc.
    let sine = smaller((me.radius + other.radius) / (2.0 * other.distance), 0.7);
    Arc {
        middle: (other.at - other.goal) / other.distance,
        half: Vec2::new(1.0 - 2.0 * sine * sine, 2.0 * sine * (1.0 - sine * sine).sqrt()),
    }
}
