//! Gives each body its intent.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Compass, Move};

use super::{Driver, steer};
use crate::actor::{Facts, Intent, Memory, PreviousPose, Unhindered};
use crate::motion::bodies::unhindered;
use crate::senses::{Mind, Surroundings, rotated};

pub(super) fn decide(
    world: &mut Surroundings,
    drivers: &mut Query<Driver, Without<crate::Stride>>,
    turns: &mut Vec<(Entity, Vec2)>,
) {
    let (library, mut blank) = (world.library, Memory::default());
    for (entity, actor, mut intent, mut expected, mut previous, mut facts, memory) in drivers {
        let (pose, memory) = (world.pose(entity), memory.map_or(&mut blank, Mut::into_inner));
        let mut mind = world.mind(entity, *actor, pose, *facts, memory);
        let (mode, movement) = (mind.mode, &library.stage(mind.mode).movement);
        let course;
        (*intent, course) = drive(&mut mind, movement);
        let facing = match movement.face() {
            Some(face) => mind.bearing(face, 0.0).direction.normalize_or_zero(),
            None => course,
        };
        if course != Vec2::ZERO {
            mind.memory.course = course;
        }
        if facing != Vec2::ZERO && facing != pose.facing {
            turns.push((entity, facing));
        }
        let changed = mode.physique_varies.then(|| mind.physique()).flatten();
        if let Ok((.., mut body)) = world.things.bodies.get_mut(entity) {
            changed.into_iter().for_each(|physique| body.physique = physique);
            *expected = Unhindered(unhindered(library, mode, &pose, &body, *intent));
        }
        *previous = PreviousPose(pose);
        *facts = *facts & Facts::OBSERVED | mode.standing;
    }
}

/// The intent, and its direction: of length 1, or zero.
fn drive(mind: &mut Mind, movement: &Move) -> (Intent, Vec2) {
    let (seconds, steers) = (
        mind.world.library.tick_seconds(),
        mind.mode.attentive && steer::take_presses(mind, movement),
    );
    let ground = mind.ground_speed().to_f32();
    let (intent, course) = match movement {
        Move::Stand { .. } | Move::Step { .. } => (Intent::Stand, Vec2::ZERO),
        Move::Velocity { speed, heading, turn_rate, .. } => {
            let speed = mind.float(speed) * ground;
            let bearing = mind.bearing(heading, speed * seconds);
            let (mut course, strength) = bearing.direction.normalize_and_length();
            if strength == 0.0 {
                course = Vec2::ZERO;
            } else if let Some(rate) = turn_rate {
                course =
                    turn_toward(mind.course(), course, mind.float(rate).to_radians() * seconds);
            }
            (
                Intent::Velocity(
                    course * (speed * strength.min(1.0)).min(bearing.distance / seconds),
                ),
                course,
            )
        }
        Move::Force { force, heading, max_speed, .. } => {
            let direction = mind.bearing(heading, 0.0).direction;
            let max_speed =
                max_speed.as_ref().map_or(f32::INFINITY, |most| mind.float(most) * ground);
            (
                Intent::Force { force: direction * (mind.float(force) * ground), max_speed },
                direction.normalize_or_zero(),
            )
        }
    };
    if steers {
        mind.memory.presses.pop_front();
        mind.memory.last_moved = Compass::nearest(course).unwrap_or(mind.memory.last_moved);
    }
    (intent, course)
}

/// Turns by at most `most` radians; clockwise when it has its back to where it wants to go.
fn turn_toward(from: Vec2, to: Vec2, most: f32) -> Vec2 {
    let (side, ahead) = (from.perp_dot(to), from.dot(to));
    if libm::atan2f(side.abs(), ahead) <= most {
        to
    } else {
        rotated(from, if side < 0.0 { -most } else { most })
    }
}
