//! Gives each body its intent.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{Compass, Heading, Move};

use super::{Driver, Pending};
use crate::compile::Mode;
use crate::eval::{Bearing, Rows, Squad, Surroundings, rotated, steer};
use crate::model::{
    Body, Facts, Intent, Marks, Memory, Pose, PreviousPose, Stride, Unhindered, chunks, unmarked,
};
use crate::motors::disc::unhindered;
use crate::support::threads;
use crate::world::Actor;

/// Fewer bodies like this one aren't worth another thread.
fn share(mode: &Mode) -> usize {
    use Heading::*;
    match mode.movement.heading() {
        Some(Path(_) | Blend(_) | If(..) | Separate { .. } | Align { .. } | Cohere { .. }) => {
            1 << 10
        }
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
    memories: &'t mut [Memory],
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
    memories
});

pub(super) fn decide(
    world: &Surroundings,
    drivers: &mut Query<Driver, Without<Stride>>,
    pending: &mut Vec<Pending>,
) {
    let Ok(columns) = drivers.contiguous_iter_mut() else { return };
    for (entities, actors, mut intents, ways, mut previous, facts, memories, poses, bodies) in
        columns
    {
        let (ways, facts, memories) =
            (unmarked(ways), unmarked(facts), memories.map(unmarked).unwrap_or_default());
        let (intents, previous) = (&mut *intents, &mut *previous);
        let table =
            Drivers { entities, actors, poses, bodies, intents, ways, previous, facts, memories };
        let shares = threads::shares(
            entities.len(),
            actors.first().map_or(1, |first| share(world.library.mode(first.mode))),
        );
        threads::share_rows((table, entities.len()), shares, pending, |rows, pending| {
            intend(world, rows, pending)
        });
    }
}

fn intend(world: &Surroundings, table: Drivers, pending: &mut Pending) {
    let Drivers { entities, actors, poses, bodies, intents, ways, previous, facts, memories } =
        table;
    let (library, seconds) = (world.library, world.library.tick_seconds());
    let (mut all, mut bearings) =
        (Rows { entities, actors, poses, facts, memories }, [Bearing::NONE; Marks::ROWS]);
    for rows in chunks(0..entities.len()) {
        let (first, everyone) = (rows.start, Marks::up_to(rows.len()));
        world.squads(all.part(rows.clone()), everyone, |squad| {
            let mode = squad.mode;
            drive(squad, &mut bearings, &mut intents[rows.clone()]);
            look(squad, &mut bearings, pending);
            for member in squad.members {
                let row = first + member;
                let (pose, mut body) = (&poses[row], bodies[row]);
                let physique = mode.physique_varies.then(|| squad.physique(member)).flatten();
                if let Some(physique) = physique.filter(|&physique| physique != body.physique) {
                    body.physique = physique;
                    pending.physiques.push((entities[row], physique));
                }
                let way = unhindered(library.map(), mode, pose, &body, intents[row], seconds);
                (ways[row], previous[row]) = (Unhindered(way), PreviousPose(*pose));
            }
        });
    }
    for (facts, actor) in facts.iter_mut().zip(actors) {
        *facts = *facts & Facts::OBSERVED | library.mode(actor.mode).standing;
    }
}

/// Writes each intent, and leaves its direction, of length 1 or zero, in `courses`.
fn drive(squad: &mut Squad, courses: &mut [Bearing], intents: &mut [Intent]) {
    let (mode, members, seconds) = (squad.mode, squad.members, squad.world.library.tick_seconds());
    steer::take_presses(squad);
    match &*mode.movement {
        Move::Stand { .. } | Move::Step { .. } => {
            members.for_each(|row| (intents[row], courses[row]) = (Intent::Stand, Bearing::NONE));
        }
        Move::Velocity { speed, heading, turn_rate, .. } => {
            squad.bearings(heading, Some(speed), members, courses);
            for row in members {
                let Bearing { direction: course, share, distance } = &mut courses[row];
                if let Some(rate) = turn_rate.as_ref().filter(|_| *course != Vec2::ZERO) {
                    let most = squad.float(row, rate).to_radians() * seconds;
                    *course = turn_toward(squad.course(row), *course, most);
                }
                let speed = squad.power(row, speed) * *share;
                let speed = if speed * seconds > *distance { *distance / seconds } else { speed };
                intents[row] = Intent::Velocity(*course * speed);
            }
        }
        Move::Force { force, heading, max_speed, .. } => {
            squad.bearings(heading, None, members, courses);
            for row in members {
                let Bearing { direction, share, .. } = courses[row];
                let most = max_speed.as_ref().map(|most| squad.on_this_ground(row, most));
                intents[row] = Intent::Force {
                    force: direction * (squad.power(row, force) * share),
                    max_speed: most.unwrap_or(f32::INFINITY),
                };
            }
        }
    }
    steer::spend_presses(squad, members);
    for row in members.when(mode.steers) {
        squad.world.heed(|heed| heed.continuous = true);
        if let Some(memory) = squad.memory_mut(row) {
            memory.last_moved = Compass::nearest(courses[row].direction).or(memory.last_moved);
        }
    }
}

/// Turns each to face its course, or else the way that `face` gives, when its course must be remembered.
fn look(squad: &mut Squad, bearings: &mut [Bearing; Marks::ROWS], pending: &mut Pending) {
    if let Some(face) = squad.mode.movement.face() {
        let courses = *bearings;
        squad.bearings(face, None, squad.members, bearings);
        for row in squad.members.such_that(|row| courses[row].direction != Vec2::ZERO) {
            squad.memory_mut(row).into_iter().for_each(|it| it.course = courses[row].direction);
        }
    }
    for row in squad.members {
        let facing = bearings[row].direction;
        if facing != Vec2::ZERO && facing != squad.pose(row).facing {
            pending.facings.push((squad.rows.entities[row], facing));
        }
    }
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
