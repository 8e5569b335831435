//! Gives each body its intent.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Compass, Heading, Move};

use super::{Driver, Pending, steer};
use crate::actor::{Facts, Intent, Memory, PreviousPose, Stride, Unhindered};
use crate::motion::bodies::unhindered;
use crate::senses::{Bearing, Mind, Surroundings, rotated};

pub(super) fn decide(
    world: &mut Surroundings,
    drivers: &mut Query<Driver, Without<Stride>>,
    pending: &mut Pending,
) {
    let (library, seconds, mut blank) =
        (world.library, world.library.tick_seconds(), Memory::default());
    for (
        entities,
        actors,
        mut intents,
        mut ways,
        mut previous,
        mut facts,
        mut memories,
        poses,
        bodies,
    ) in drivers.contiguous_iter_mut().into_iter().flatten()
    {
        let (ways, facts) = (ways.bypass_change_detection(), facts.bypass_change_detection());
        for (previous, pose) in previous.iter_mut().zip(poses) {
            *previous = PreviousPose(*pose);
        }
        for (row, intent) in intents.iter_mut().enumerate() {
            let (entity, pose) = (entities[row], &poses[row]);
            let memory = memories
                .as_mut()
                .map_or(&mut blank, |memories| &mut memories.bypass_change_detection()[row]);
            let mut mind = world.mind(entity, actors[row], *pose, facts[row], memory);
            let (mode, (wanted, course)) = (mind.mode, drive(&mut mind, seconds));
            let facing = match mode.movement.face() {
                Some(face) => look(&mut mind, face, course),
                None => course,
            };
            if facing != Vec2::ZERO && facing != pose.facing {
                pending.facings.push((entity, facing));
            }
            let mut body = bodies[row];
            if let Some(physique) = mode
                .physique_varies
                .then(|| mind.physique())
                .flatten()
                .filter(|&physique| physique != body.physique)
            {
                body.physique = physique;
                pending.physiques.push((entity, physique));
            }
            ways[row] = Unhindered(unhindered(library.map(), mode, pose, &body, wanted, seconds));
            (*intent, facts[row]) = (wanted, facts[row] & Facts::OBSERVED | mode.standing);
        }
    }
}

/// The facing that `face` gives. The course is then no longer the facing, and must be remembered.
fn look(mind: &mut Mind, face: &Heading, course: Vec2) -> Vec2 {
    let facing = mind.bearing(face, 0.0).direction;
    if course != Vec2::ZERO {
        mind.memory.course = course;
    }
    facing
}

/// The intent, and its direction: of length 1, or zero.
#[inline(always)]
fn drive(mind: &mut Mind, seconds: f32) -> (Intent, Vec2) {
    let mode = mind.mode;
    steer::take_presses(mind);
    let on_this_ground = |mind: &Mind, value| mind.float(value) * mind.ground_speed().to_f32();
    let (intent, course) = match &*mode.movement {
        Move::Stand { .. } | Move::Step { .. } => (Intent::Stand, Vec2::ZERO),
        Move::Velocity { speed, heading, turn_rate, .. } => {
            let speed = mode.power.unwrap_or_else(|| on_this_ground(mind, speed));
            let Bearing { direction: mut course, share, distance } =
                mind.bearing(heading, speed * seconds);
            if let Some(rate) = turn_rate.as_ref().filter(|_| course != Vec2::ZERO) {
                course =
                    turn_toward(mind.course(), course, mind.float(rate).to_radians() * seconds);
            }
            let speed =
                if speed * share * seconds > distance { distance / seconds } else { speed * share };
            (Intent::Velocity(course * speed), course)
        }
        Move::Force { force, heading, max_speed, .. } => {
            let force = mode.power.unwrap_or_else(|| on_this_ground(mind, force));
            let Bearing { direction, share, .. } = mind.bearing(heading, 0.0);
            let max_speed =
                max_speed.as_ref().map_or(f32::INFINITY, |most| on_this_ground(mind, most));
            (Intent::Force { force: direction * (force * share), max_speed }, direction)
        }
    };
    if mode.steers {
        steer::spend_press(mind);
        mind.world.heed(|heed, _| heed.continuous = true);
        mind.memory.last_moved = Compass::nearest(course).or(mind.memory.last_moved);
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
