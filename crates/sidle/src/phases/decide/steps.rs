//! Winds each Cell actor's clock, and gives those whose step is due their directions.

use bevy_ecs::prelude::*;
use sidle_format::Move;

use super::rates::Rates;
use super::{Pending, Stepper};
use crate::compile::Mode;
use crate::eval::{Rows, Squad, Surroundings, steer};
use crate::model::{
    Clock, Codes, Directions, Facts, Marks, Memory, Pose, Stride, chunks, unmarked,
};
use crate::support::threads;
use crate::world::Actor;

/// Fewer actors than this that need a look aren't worth another thread.
const SHARE: usize = 1 << 14;

struct Steppers<'t> {
    entities: &'t [Entity],
    actors: &'t [Actor],
    poses: &'t [Pose],
    clocks: &'t mut [Clock],
    strides: &'t mut [Stride],
    facts: &'t mut [Facts],
    memories: &'t mut [Memory],
}

threads::columns!(Steppers { entities, actors, poses, clocks, strides, facts, memories });

/// Says whether a body may be in the way of some step.
pub(super) fn decide(
    world: &Surroundings,
    steppers: &mut Query<Stepper>,
    pending: &mut Vec<Pending>,
) -> bool {
    let mut any_step = false;
    let Ok(columns) = steppers.contiguous_iter_mut() else { return false };
    for (entities, actors, clocks, strides, facts, memories, hosted, poses) in columns {
        let (clocks, strides, facts) = (unmarked(clocks), unmarked(strides), unmarked(facts));
        let awake = Facts::begin_tick(facts);
        if awake > 0 {
            let memories = memories.map(unmarked).unwrap_or_default();
            let table = Steppers { entities, actors, poses, clocks, strides, facts, memories };
            let shares = threads::shares(awake, SHARE);
            threads::share_rows((table, entities.len()), shares, pending, |rows, pending| {
                wind(world, rows, pending)
            });
        }
        any_step |= world.library.tables.shadowed && Facts::any(facts, Facts::STEPPING);
        // The grid motor reads directions from the mode and notes where it started. A host's motor needs both written out.
        for ((actor, stride), facts) in
            actors.iter().zip(strides).zip(facts).take(if hosted { usize::MAX } else { 0 })
        {
            (stride.tries, stride.from) = match facts.has(Facts::STEPPING) {
                true => (world.library.mode(actor.mode).tries(stride), stride.at),
                false => (Directions::NONE, stride.from),
            };
        }
    }
    any_step
}

fn wind(world: &Surroundings, table: Steppers, pending: &mut Pending) {
    let (modes, mut rates) = (&world.library.tables.modes[..], None);
    for rows in chunks(0..table.facts.len()) {
        let facts = &mut table.facts[rows.clone()];
        let awake = Marks::of(facts, Facts::AWAKE);
        if awake.is_empty() {
            continue;
        }
        let (actors, clocks, strides) = (
            &table.actors[rows.clone()],
            &mut table.clocks[rows.clone()],
            &mut table.strides[rows.clone()],
        );
        let memories = table.memories.get_mut(rows.clone()).unwrap_or_default();
        let mut thinkers = Marks::NONE;
        for row in awake {
            let (mode, clock, stride) =
                (&modes[actors[row].mode.index()], &mut clocks[row], &mut strides[row]);
            let due = clock.wind(match mode.rate_varies {
                true => {
                    let rates = rates.get_or_insert_with(Rates::default);
                    rates.of(actors[row].mode, stride, memories.get(row), world)
                }
                false => mode.rate,
            });
            stride.routine = if mode.coasts { mode.routine } else { Codes::NONE };
            if mode.attentive | (due & !mode.coasts) {
                stride.tries = mode.tries[stride.facing as usize];
                thinkers |= Marks::only(row).when(mode.attentive | stride.tries.is_empty());
            }
            let lasting = facts[row] & Facts::OBSERVED | mode.standing;
            facts[row] = lasting | Facts::STEPPING.when(due) | doze(mode, clock);
        }
        if thinkers.is_empty() {
            continue;
        }
        let (entities, poses, mut waiting) =
            (&table.entities[rows.clone()], &table.poses[rows], Marks::NONE);
        world.squads(Rows { entities, actors, poses, facts, memories }, thinkers, |squad| {
            waiting |= think(squad, strides, pending);
        });
        for row in waiting {
            (clocks[row], facts[row]) = (Clock::WAITING, facts[row].wide_awake());
        }
    }
}

#[inline]
fn doze(mode: &Mode, clock: &mut Clock) -> Facts {
    if mode.attentive | mode.rate_varies | mode.rate.is_every_tick() {
        Facts::NONE
    } else {
        clock.doze(mode.rate)
    }
}

/// What the mode's row can't say. Gives those whose step is due, but who have no direction to try.
#[inline(never)]
fn think(squad: &mut Squad, strides: &mut [Stride], pending: &mut Pending) -> Marks {
    let (mode, members) = (squad.mode, squad.members);
    for row in members.when(mode.steers) {
        if let Some(memory) = squad.memory_mut(row) {
            memory.last_moved = strides[row].direction().or(memory.last_moved);
        }
    }
    steer::take_presses(squad);
    let due = members & Marks::of(squad.rows.facts, Facts::STEPPING);
    let mut lists = [Directions::NONE; Marks::ROWS];
    if let Move::Step { heading, diagonal, .. } = &*mode.movement {
        squad.add_directions(heading, *diagonal, due, &mut lists);
    }
    let stepping = members.such_that(|row| {
        strides[row].tries = lists[row];
        !lists[row].is_empty()
    });
    steer::spend_presses(squad, stepping);
    if let Some(face) = mode.movement.face() {
        squad.first_directions(face, members, &mut lists);
        for row in members {
            if let Some(facing) = lists[row].next().filter(|&way| way != strides[row].facing) {
                strides[row].facing = facing;
                pending.facings.push((squad.rows.entities[row], facing.unit()));
            }
        }
    }
    due.without(stepping)
}
