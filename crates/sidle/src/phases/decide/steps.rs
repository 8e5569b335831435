//! Winds each Cell actor's clock, and gives those whose step is due their directions.

use bevy_ecs::prelude::*;
use sidle_format::{Move, TagSet};

use super::rates::Rates;
use super::{Pending, Stepper};
use crate::compile::Gait;
use crate::eval::{Batch, Rows, WorldView, steer};
use crate::model::{
    Blackboard, Clock, CodeSet, Directions, Facts, Knock, ModeId, Pose, RowMask, Stride, chunks,
    toward, unmarked,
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
    blackboards: &'t mut [Blackboard],
}

threads::columns!(Steppers { entities, actors, poses, clocks, strides, facts, blackboards });

/// Says whether a body may be in the way of some step.
pub(super) fn decide(
    world: &WorldView,
    steppers: &mut Query<Stepper>,
    pending: &mut Vec<Pending>,
) -> bool {
    let (mut any_step, meets_bodies) = (false, world.library.tables.step_blockers != TagSet::NONE);
    let Ok(columns) = steppers.contiguous_iter_mut() else { return false };
    for (entities, actors, clocks, strides, facts, blackboards, knocks, hosted, poses) in columns {
        let (clocks, strides, facts) = (unmarked(clocks), unmarked(strides), unmarked(facts));
        let awake = Facts::begin_tick(facts);
        let blackboards = blackboards.map(unmarked).unwrap_or_default();
        if awake > 0 && world.library.tables.samples {
            sample(world, Rows { entities, actors, poses, facts, blackboards });
        }
        let table = Steppers { entities, actors, poses, clocks, strides, facts, blackboards };
        if let Some(knocks) = knocks {
            throw(world, table, unmarked(knocks));
            any_step |= meets_bodies;
            continue;
        }
        if awake > 0 {
            let shares = threads::shares(awake, SHARE);
            threads::share_rows((table, entities.len()), shares, pending, |rows, pending| {
                wind(world, rows, pending)
            });
        }
        any_step = any_step || meets_bodies && Facts::any(facts, Facts::STEPPING);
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

/// Works out the formulas that give their speeds and their `climb`.
#[inline(never)]
fn sample(world: &WorldView, mut table: Rows) {
    let actors = table.actors;
    for rows in chunks(0..actors.len()) {
        let samples = |row: usize| world.library.mode(actors[rows.start + row].mode).samples;
        let among = RowMask::up_to(rows.len()).such_that(samples);
        world.batches(table.part(rows), among, |batch| batch.sample());
    }
}

/// Gives each the step that its knock has for this tick. Its own clock waits meanwhile.
fn throw(world: &WorldView, table: Steppers, knocks: &mut [Knock]) {
    for (row, knock) in knocks.iter_mut().enumerate() {
        let (mode, stride) = (world.library.mode(table.actors[row].mode), &mut table.strides[row]);
        if let Some(blackboard) = table.blackboards.get_mut(row).filter(|_| mode.steers) {
            blackboard.last_moved = stride.direction().or(blackboard.last_moved);
        }
        knock.ticks = knock.ticks.saturating_add(1);
        let step = knock.step(world.library.level.tick_rate());
        (stride.tries, stride.from, stride.routine) =
            (toward(step, true), stride.at, CodeSet::NONE);
        table.facts[row] = table.facts[row] & Facts::OBSERVED
            | mode.standing
            | (Facts::STEPPING | Facts::DISPLACED).when(step.is_some());
    }
}

fn wind(world: &WorldView, table: Steppers, pending: &mut Pending) {
    let (modes, gaits, mut rates) = (&world.library.tables.modes[..], world.library.gaits(), None);
    for rows in chunks(0..table.facts.len()) {
        let facts = &mut table.facts[rows.clone()];
        let awake = RowMask::of(facts, Facts::AWAKE);
        if awake.is_empty() {
            continue;
        }
        let (actors, clocks, strides) = (
            &table.actors[rows.clone()],
            &mut table.clocks[rows.clone()],
            &mut table.strides[rows.clone()],
        );
        let blackboards = table.blackboards.get_mut(rows.clone()).unwrap_or_default();
        let mut thinkers = RowMask::NONE;
        for row in awake {
            let (id, clock, stride) = (actors[row].mode, &mut clocks[row], &mut strides[row]);
            let gait = gaits(id, stride.ground).copied();
            let gait = gait
                .unwrap_or_else(|| find_gait(world, id, stride, blackboards.get(row), &mut rates));
            let due = clock.wind(gait.rate);
            let sleep = if gait.sleeps { clock.sleep(gait.rate) } else { Facts::NONE };
            stride.routine = gait.routine;
            if gait.thinks[usize::from(due)] {
                let mode = &modes[id.index()];
                stride.tries = mode.tries[stride.facing as usize];
                thinkers |= RowMask::only(row).when(mode.attentive | stride.tries.is_empty());
            }
            facts[row] =
                facts[row] & Facts::OBSERVED | gait.standing | Facts::STEPPING.when(due) | sleep;
        }
        if thinkers.is_empty() {
            continue;
        }
        let (entities, poses, mut waiting) =
            (&table.entities[rows.clone()], &table.poses[rows], RowMask::NONE);
        world.batches(Rows { entities, actors, poses, facts, blackboards }, thinkers, |batch| {
            waiting |= think(batch, strides, pending);
        });
        for row in waiting {
            (clocks[row], facts[row]) = (Clock::WAITING, facts[row].wide_awake());
        }
    }
}

/// For one that is on new ground, or whose rate isn't tabled.
#[inline(never)]
fn find_gait(
    world: &WorldView,
    id: ModeId,
    stride: &mut Stride,
    blackboard: Option<&Blackboard>,
    rates: &mut Option<Rates>,
) -> Gait {
    let (library, mode) = (world.library, world.library.mode(id));
    if !mode.rate_varies {
        stride.ground = library.ground_speed(stride.cell());
    }
    let varying =
        || Gait::varying(mode, rates.get_or_insert_default().of(id, stride, blackboard, world));
    library.gaits()(id, stride.ground).copied().unwrap_or_else(varying)
}

/// What the mode's row can't say. Gives those whose step is due, but who have no direction to try.
#[inline(never)]
fn think(batch: &mut Batch, strides: &mut [Stride], pending: &mut Pending) -> RowMask {
    let (mode, members) = (batch.mode, batch.members);
    for row in members.when(mode.steers) {
        if let Some(blackboard) = batch.blackboard_mut(row) {
            blackboard.last_moved = strides[row].direction().or(blackboard.last_moved);
        }
    }
    steer::take_presses(batch);
    let due = members & RowMask::of(batch.rows.facts, Facts::STEPPING);
    let mut lists = [Directions::NONE; RowMask::ROWS];
    if let Move::Step { heading, diagonal, .. } = &*mode.movement {
        match mode.gives_way {
            true => batch.set_out(heading, *diagonal, due, &mut lists),
            false => batch.add_directions(heading, *diagonal, due, &mut lists),
        }
    }
    for row in batch.take_lacking() {
        lists[row] = Directions::NONE;
        batch.aim(row, None);
    }
    let stepping = members.such_that(|row| {
        strides[row].tries = lists[row];
        !lists[row].is_empty()
    });
    pending.any_journey |= mode.gives_way && !stepping.is_empty();
    steer::spend_presses(batch, stepping);
    if let Some(face) = mode.movement.face() {
        batch.first_directions(face, members, &mut lists);
        for row in members.without(batch.take_lacking()) {
            if let Some(facing) = lists[row].next().filter(|&way| way != strides[row].facing) {
                strides[row].facing = facing;
                pending.facings.push((batch.rows.entities[row], facing.unit()));
            }
        }
    }
    due.without(stepping)
}
