//! Gives each body its intent.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Compass, Heading, Motor, Move, Node, Number, Value};

use super::boxes::Falling;
use super::force::apply_force;
use super::turning::turn_toward;
use super::{Agent, Driver, Pending};
use crate::compile::Mode;
use crate::eval::{Batch, Bearing, Rows, WorldView, steer};
use crate::model::{
    Blackboard, Body, Facts, Intent, Knock, Pose, PreviousPose, RowMask, Stride, Unhindered,
    chunks, unmarked,
};
use crate::motors::{disc, platform};
use crate::support::threads;
use crate::world::Actor;
use crate::world::attachments::Attached;

/// Fewer bodies like this one aren't worth another thread.
fn share(mode: &Mode) -> usize {
    use Heading::*;
    match mode.movement.heading() {
        Some(
            Path(_) | Flee(_) | Blend(_) | If(..) | Separate { .. } | Align { .. } | Cohere { .. },
        ) => 1 << 10,
        _ => 1 << 13,
    }
}

struct Drivers<'t> {
    entities: &'t [Entity],
    actors: &'t [Actor],
    poses: &'t [Pose],
    bodies: &'t [Body],
    intents: &'t mut [Intent],
    ways: &'t mut [Unhindered],
    previous: &'t mut [PreviousPose],
    facts: &'t mut [Facts],
    blackboards: &'t mut [Blackboard],
    /// Empty unless they are all being knocked.
    knocks: &'t mut [Knock],
}

threads::columns!(Drivers {
    entities,
    actors,
    poses,
    bodies,
    intents,
    ways,
    previous,
    facts,
    blackboards,
    knocks
});

pub(super) fn decide(
    world: &WorldView,
    drivers: &mut Query<Driver, Without<Stride>>,
    pending: &mut Vec<Pending>,
) {
    let Ok(columns) = drivers.contiguous_iter_mut() else { return };
    for (
        entities,
        actors,
        mut intents,
        ways,
        mut previous,
        facts,
        blackboards,
        knocks,
        poses,
        bodies,
        hosted,
    ) in columns
    {
        let (ways, facts, blackboards) =
            (unmarked(ways), unmarked(facts), blackboards.map(unmarked).unwrap_or_default());
        let (intents, previous) = (&mut *intents, &mut *previous);
        let table = Drivers {
            entities,
            actors,
            poses,
            bodies,
            intents,
            ways,
            previous,
            facts,
            blackboards,
            knocks: knocks.map(unmarked).unwrap_or_default(),
        };
        let shares = threads::shares(
            entities.len(),
            actors.first().map_or(1, |first| share(world.library.mode(first.mode))),
        );
        threads::share_rows((table, entities.len()), shares, pending, |rows, pending| {
            intend(world, rows, hosted, pending)
        });
    }
}

fn intend(world: &WorldView, table: Drivers, hosted: bool, pending: &mut Pending) {
    let Drivers {
        entities,
        actors,
        poses,
        bodies,
        intents,
        ways,
        previous,
        facts,
        blackboards,
        knocks,
    } = table;
    let (library, seconds) = (world.library, world.library.tick_seconds());
    let mut bearings = [Bearing::NONE; RowMask::ROWS];
    previous.iter_mut().zip(poses).for_each(|(previous, &pose)| previous.0 = pose);
    for rows in chunks(0..entities.len()) {
        let (first, everyone) = (rows.start, RowMask::up_to(rows.len()));
        let mut standing = [Facts::NONE; RowMask::ROWS];
        let mut all = Rows { entities, actors, poses, facts, blackboards };
        world.batches(all.part(rows.clone()), everyone, |batch| {
            let mode = batch.mode;
            batch.members.each(|member| standing[member] = mode.standing);
            if mode.samples {
                batch.sample();
            }
            let velocities = if !knocks.is_empty() {
                for row in batch.members.map(|member| first + member) {
                    knocks[row].ticks = knocks[row].ticks.saturating_add(1);
                    intents[row] =
                        Intent::Velocity(knocks[row].velocity(library.level.tick_rate()));
                }
                batch.members
            } else if let Some(speed) = straight_speed(mode) {
                go_straight(batch, speed, &mut intents[rows.clone()])
            } else {
                let intents = &mut intents[rows.clone()];
                if !hosted {
                    note_anchors(batch, pending);
                }
                let falling = Falling { bodies: &bodies[rows.clone()], jumps: &mut pending.jumps };
                drive(batch, hosted, falling, &mut bearings, intents);
                if mode.avoids {
                    list_agents(
                        batch,
                        &bearings,
                        &bodies[rows.clone()],
                        intents,
                        &mut pending.agents,
                    );
                }
                look(batch, &mut bearings, pending);
                batch.members.such_that(|row| matches!(intents[row], Intent::Velocity(_)))
            };
            // The body motor works out the way of a velocity.
            let is_motored = mode.motor == Motor::Disc && !hosted;
            for member in
                batch.members.without(velocities.when(is_motored && !mode.physique_varies))
            {
                let row = first + member;
                let (pose, mut body) = (&poses[row], bodies[row]);
                let physique = mode.physique_varies.then(|| batch.physique(member)).flatten();
                if let Some(physique) = physique.filter(|&physique| physique != body.physique) {
                    body.physique = physique;
                    pending.physiques.push((entities[row], physique));
                }
                let shape = mode.physique_varies.then(|| batch.box_shape(member)).flatten();
                pending.shapes.extend(shape.map(|shape| (entities[row], shape)));
                ways[row] = match mode.motor.is_side_on() {
                    true => platform::unhindered(&body, intents[row], !knocks.is_empty(), seconds),
                    false => {
                        disc::unhindered(library.map(), mode, pose, &body, intents[row], seconds)
                    }
                };
            }
        });
        for (facts, standing) in facts[rows].iter_mut().zip(standing) {
            *facts = *facts & (Facts::OBSERVED | Facts::ASLEEP) | standing;
        }
    }
}

/// The speed of a move that only ever goes the way that its actor faces.
#[inline]
fn straight_speed(mode: &Mode) -> Option<&Value> {
    match &*mode.movement {
        // A box may keep a course that isn't its facing.
        _ if mode.motor.is_side_on() => None,
        Move::Velocity { speed, heading: Heading::Forward, turn_rate: None, face: None } => {
            Some(speed)
        }
        _ => None,
    }
}

/// What [`drive`] and [`look`] come to for such a move. Gives those that have a speed.
#[inline(never)]
fn go_straight(batch: &Batch, speed: &Value, intents: &mut [Intent]) -> RowMask {
    let (speeds, poses) = (batch.powers(speed), batch.rows.poses);
    let go = |pose: &Pose, speed: f32| Intent::Velocity(pose.facing * speed);
    let is_fixed = batch.mode.power.is_some() && batch.world.library.map().is_even();
    if batch.members.is_full() && is_fixed && batch.agree_on(speed) {
        let speed = speeds(0);
        intents.iter_mut().zip(poses).for_each(|(intent, pose)| *intent = go(pose, speed));
    } else {
        batch.members.for_each(|row| intents[row] = go(&poses[row], speeds(row)));
    }
    let lacking = batch.take_lacking();
    lacking.for_each(|row| intents[row] = Intent::Stand);
    batch.members.without(lacking)
}

/// Lists those that are attached, with the actors that must move before them.
#[inline]
fn note_anchors(batch: &Batch, pending: &mut Pending) {
    let Some(target) = batch.mode.movement.attachment() else { return };
    for row in batch.members {
        let (entity, id) = (batch.rows.entities[row], batch.rows.actors[row].id);
        let mut attached = Attached { entity, id, anchors: Default::default() };
        batch.each_named_actor(row, Node::Target(target), &mut |anchor, _| {
            attached.anchors.push(anchor)
        });
        pending.attached.push(attached);
    }
}

/// Writes each intent, and leaves its direction, of length 1 or zero, in `courses`.
fn drive(
    batch: &mut Batch,
    hosted: bool,
    mut boxes: Falling,
    courses: &mut [Bearing],
    intents: &mut [Intent],
) {
    let (mode, members) = (batch.mode, batch.members);
    steer::take_presses(batch);
    let falling = batch.falling(members.when(mode.motor.is_side_on()));
    if !falling.is_empty() {
        batch.members = falling;
        boxes.drive(batch, courses, intents);
    }
    if falling != members {
        batch.members = members.without(falling);
        drive_freely(batch, hosted, courses, intents);
    }
    batch.members = members;
    for row in batch.take_lacking() {
        (intents[row], courses[row]) = (Intent::Stand, Bearing::NONE);
    }
    steer::spend_presses(batch, members);
    for row in members.when(mode.steers) {
        batch.world.note_input(|usage| usage.continuous = true);
        if let Some(blackboard) = batch.blackboard_mut(row) {
            blackboard.last_moved =
                Compass::nearest(courses[row].direction).or(blackboard.last_moved);
        }
    }
}

/// The same for those that may go any way.
#[inline]
fn drive_freely(batch: &mut Batch, hosted: bool, courses: &mut [Bearing], intents: &mut [Intent]) {
    let (mode, members, seconds) = (batch.mode, batch.members, batch.world.library.tick_seconds());
    match &*mode.movement {
        // A host's motor needs the intent now. The engine's own waits until the target has moved.
        Move::Attach(target, _) if hosted => {
            for row in members {
                let at = batch.pose(row).at;
                let to = batch.locate(row, target).map(|spot| spot.at);
                intents[row] = to.map_or(Intent::Stand, |to| Intent::Velocity((to - at) / seconds));
                courses[row] = to.map_or(Bearing::NONE, |to| Bearing::between(at, to));
            }
        }
        Move::Stand { .. } | Move::Step { .. } | Move::Attach(..) => {
            members.for_each(|row| (intents[row], courses[row]) = (Intent::Stand, Bearing::NONE));
        }
        Move::Velocity { speed, heading, turn_rate, .. } => {
            batch.bearings(heading, Some(speed), members, courses);
            let speeds = batch.powers(speed);
            let turn_rates =
                turn_rate.as_ref().map(|rate| batch.numbers(rate, members, Number::to_f32));
            for row in members {
                let wanted = courses[row];
                let Bearing { direction: course, share, distance, pace, .. } = &mut courses[row];
                let mut speed = speeds(row) * *share;
                *pace = speed;
                if let Some(rate) = turn_rates.as_ref().filter(|_| *course != Vec2::ZERO) {
                    let most = rate(row).to_radians() * seconds;
                    *course = turn_toward(batch.course(row), *course, most);
                    speed = batch.cornering_speed(row, heading, wanted, (*course, most), speed);
                }
                let speed = if speed * seconds > *distance { *distance / seconds } else { speed };
                intents[row] = Intent::Velocity(*course * speed);
            }
        }
        Move::Force { force, heading, max_speed, .. } => {
            apply_force(batch, heading, force, max_speed.as_ref(), |way| way, courses, intents)
        }
    }
}

/// Lists for avoidance those that are on `Path`, and those that have no drive.
#[inline(never)]
fn list_agents(
    batch: &Batch,
    courses: &[Bearing],
    bodies: &[Body],
    intents: &[Intent],
    agents: &mut Vec<Agent>,
) {
    for row in batch.members {
        let Bearing { way, goal, pace, .. } = courses[row];
        let (entity, id) = (batch.rows.entities[row], batch.rows.actors[row].id);
        let agent = Agent::of_body(entity, id, batch.mode, batch.pose(row), &bodies[row]);
        match goal {
            Some(goal) => {
                let was_blocked = batch.rows.facts[row].blocked();
                let agent = Agent { turning: batch.turning(row), was_blocked, ..agent };
                agents.push(agent.bound_for(goal, way, pace, intents[row]));
            }
            None if intents[row].is_idle() => agents.push(agent),
            None => {}
        }
    }
}

/// Turns each to face its course, or else the way that `face` gives, when its course must be remembered.
fn look(batch: &mut Batch, bearings: &mut [Bearing; RowMask::ROWS], pending: &mut Pending) {
    let (face, motor) = (batch.mode.movement.face(), batch.mode.motor);
    if face.is_some() || (motor.is_side_on() && !batch.rows.blackboards.is_empty()) {
        let courses = *bearings;
        if let Some(face) = face {
            batch.bearings(face, None, batch.members, bearings);
            batch.take_lacking().for_each(|row| bearings[row] = Bearing::NONE);
        }
        for row in batch.members.such_that(|row| courses[row].direction != Vec2::ZERO) {
            batch.blackboard_mut(row).into_iter().for_each(|it| it.course = courses[row].direction);
        }
    }
    for row in batch.members {
        let facing = motor.facing(batch.pose(row).facing, bearings[row].direction);
        if facing != Vec2::ZERO && facing != batch.pose(row).facing {
            pending.facings.push((batch.rows.entities[row], facing));
        }
    }
}
