//! Winds each Cell actor's clock, and gives those whose step is due their directions.

use bevy_ecs::prelude::*;
use sidle_format::Move;

use super::rates::Rates;
use super::{Pending, Stepper, steer};
use crate::actor::{Clock, Directions, Facts, Marks, Memory, Stride, chunks};
use crate::senses::{Mind, Surroundings};
use crate::space::occupancy::Codes;

pub(super) fn decide(
    world: &mut Surroundings,
    steppers: &mut Query<Stepper>,
    pending: &mut Pending,
) {
    let (modes, mut blank) = (&world.library.tables.modes[..], Memory::default());
    let mut rates = None;
    for (entities, actors, mut clocks, mut strides, mut facts, mut memories, hosted, poses) in
        steppers.contiguous_iter_mut().into_iter().flatten()
    {
        let (clocks, strides, facts) = (
            clocks.bypass_change_detection(),
            strides.bypass_change_detection(),
            facts.bypass_change_detection(),
        );
        for rows in chunks(0..facts.len()) {
            facts[rows.clone()].iter_mut().for_each(|facts| *facts = facts.next_tick());
            for row in Marks::of(&facts[rows.clone()], Facts::AWAKE).map(|row| rows.start + row) {
                let (mode, clock, stride) =
                    (&modes[actors[row].mode.index()], &mut clocks[row], &mut strides[row]);
                let rate = match mode.rate_varies {
                    true => rates.get_or_insert_with(Rates::default).of(
                        actors[row].mode,
                        stride,
                        memories.as_ref().map(|memories| &memories[row]),
                        world,
                    ),
                    false => mode.rate,
                };
                let mut due = clock.wind(rate);
                stride.routine = if mode.coasts { mode.routine } else { Codes::NONE };
                if mode.attentive | (due & !mode.coasts) {
                    stride.tries = mode.tries[stride.facing as usize];
                    if mode.attentive | stride.tries.is_empty() {
                        let memory = memories.as_mut().map_or(&mut blank, |memories| {
                            &mut memories.bypass_change_detection()[row]
                        });
                        let mut mind =
                            world.mind(entities[row], actors[row], poses[row], facts[row], memory);
                        due = think(&mut mind, due, clock, stride, pending);
                    }
                }
                let doze = if mode.attentive | mode.rate_varies {
                    Facts::NONE
                } else {
                    clock.doze(mode.rate)
                };
                facts[row] =
                    facts[row] & Facts::OBSERVED | mode.standing | Facts::STEPPING.when(due) | doze;
            }
        }
        // The grid motor reads directions from the mode and notes where it started. A host's motor needs both written out.
        for ((actor, stride), facts) in
            actors.iter().zip(strides).zip(facts).take(if hosted { usize::MAX } else { 0 })
        {
            (stride.tries, stride.from) = match facts.has(Facts::STEPPING) {
                true => (modes[actor.mode.index()].tries(stride), stride.at),
                false => (Directions::NONE, stride.from),
            };
        }
    }
}

/// What the mode's row can't say. Gives whether there is a step to take after all.
#[inline(never)]
fn think(
    mind: &mut Mind,
    due: bool,
    clock: &mut Clock,
    stride: &mut Stride,
    pending: &mut Pending,
) -> bool {
    let movement = &*mind.mode.movement;
    if mind.mode.steers {
        mind.memory.last_moved = stride.direction().or(mind.memory.last_moved);
    }
    steer::take_presses(mind);
    stride.tries = Directions::NONE;
    if let (true, Move::Step { heading, diagonal, .. }) = (due, movement) {
        stride.tries = mind.directions(heading, *diagonal);
        if stride.tries.is_empty() {
            *clock = Clock::WAITING;
        } else if mind.mode.steers {
            steer::spend_press(mind);
        }
    }
    if let Some(facing) = movement
        .face()
        .and_then(|face| mind.first_direction(face))
        .filter(|&facing| facing != stride.facing)
    {
        stride.facing = facing;
        pending.facings.push((mind.entity, facing.unit()));
    }
    !stride.tries.is_empty()
}
