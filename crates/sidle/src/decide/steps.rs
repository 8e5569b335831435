//! Winds each Cell actor's clock, and gives those whose step is due their directions.

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::Move;

use super::{Stepper, steer};
use crate::actor::{Clock, Facts, Memory, Stride};
use crate::library::step_rate;
use crate::senses::{Mind, Surroundings};

/// Says whether any has a step to take.
pub(super) fn decide(
    world: &mut Surroundings,
    steppers: &mut Query<Stepper>,
    turns: &mut Vec<(Entity, Vec2)>,
) -> bool {
    let (modes, mut any_step, mut blank) =
        (&world.library.tables.modes[..], false, Memory::default());
    for (entities, actors, mut clocks, mut strides, mut facts, mut memories) in
        steppers.contiguous_iter_mut().into_iter().flatten()
    {
        let rows = actors
            .iter()
            .zip(clocks.bypass_change_detection())
            .zip(strides.bypass_change_detection())
            .zip(facts.bypass_change_detection());
        for (row, (((actor, clock), stride), facts)) in rows.enumerate() {
            let mode = &modes[actor.mode.index()];
            let mut due = clock.wind(mode.rate);
            if due | mode.attentive {
                stride.tries = mode.tries[stride.facing as usize];
                if mode.attentive | stride.tries.is_empty() {
                    let memory = memories.as_mut().map_or(&mut blank, |memories| {
                        &mut memories.bypass_change_detection()[row]
                    });
                    let mind = world.mind(
                        entities[row],
                        *actor,
                        world.pose(entities[row]),
                        *facts,
                        memory,
                    );
                    due = think(mind, due, clock, stride, turns);
                }
                stride.from = if due { stride.at } else { stride.from };
                any_step |= due;
            }
            *facts = *facts & Facts::OBSERVED | mode.standing | Facts::STEPPING.when(due);
        }
    }
    any_step
}

/// What the mode's row can't say. Gives whether there is a step to take after all.
#[inline(never)]
fn think(
    mut mind: Mind,
    due: bool,
    clock: &mut Clock,
    stride: &mut Stride,
    turns: &mut Vec<(Entity, Vec2)>,
) -> bool {
    let library = mind.world.library;
    let movement = &library.stage(mind.mode).movement;
    if mind.facts.moved() {
        mind.memory.last_moved = stride.direction().unwrap_or(mind.memory.last_moved);
    }
    let steers = steer::take_presses(&mut mind, movement);
    let rate = || {
        step_rate(movement, mind.ground_speed(), library.level.tick_rate(), |value| {
            mind.number(value)
        })
    };
    let due = due || (mind.mode.rate_varies && clock.wind(rate()));
    stride.tries = Default::default();
    if let (true, Move::Step { heading, diagonal, .. }) = (due, movement) {
        stride.tries = mind.directions(heading, *diagonal);
        if stride.tries.is_empty() {
            *clock = Clock::WAITING;
        } else if steers {
            mind.memory.presses.pop_front();
        }
    }
    if let Some(facing) = movement
        .face()
        .and_then(|face| mind.first_direction(face))
        .filter(|&facing| facing != stride.facing)
    {
        stride.facing = facing;
        turns.push((mind.entity, facing.unit()));
    }
    !stride.tries.is_empty()
}
