//! The grid motor: Cell actors step one by one in actor order, so a cell left earlier in the tick is free.

mod coast;
mod followers;
mod obstacles;
mod push;
mod queue;
pub(super) mod step;

use std::ops::Range;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::TagSet;
use smallvec::SmallVec;

use self::coast::{Chunk, look_ahead, slide};
use self::push::Pushables;
use self::queue::StepQueue;
use self::step::{StepContext, Stepping};
use super::order::Order;
use crate::compile::Library;
use crate::model::{CodeSet, Facts, HostMotor, Pose, RowMask, Stride, chunks, unmarked};
use crate::world::caches::Caches;
use crate::world::{Actor, Space};

/// Stretches of a table shorter than this, on average, aren't worth going through one by one.
const SHORT: usize = 16;
/// Tables that are so interleaved are taken to stay so for this many ticks with a step in them.
const PATIENCE: u32 = 64;

#[derive(Default)]
pub(crate) struct Scratch {
    order: Order,
    turns: StepQueue,
    pushables: Pushables,
    /// How many more times to use `turns` before looking at `order` again. Both give the same result.
    interleaved_for: u32,
}

type Stepper = (Entity, &'static Actor, &'static mut Facts, &'static mut Stride, &'static mut Pose);

#[derive(SystemParam)]
pub(crate) struct Steppers<'w, 's> {
    library: Res<'w, Library>,
    caches: ResMut<'w, Caches>,
    steppers: Query<'w, 's, Stepper, Without<HostMotor>>,
    context: StepContext<'w, 's>,
    scratch: Local<'s, Scratch>,
}

struct Table<'t> {
    entities: &'t [Entity],
    actors: &'t [Actor],
    facts: &'t mut [Facts],
    strides: &'t mut [Stride],
    poses: &'t mut [Pose],
}

struct GridMotor<'m, 'w, 's> {
    library: &'m Library,
    space: &'m mut Space,
    context: &'m mut StepContext<'w, 's>,
    pushables: &'m mut Pushables,
}

pub(crate) fn step_cells(mut all: Steppers) {
    let Space { occupancy, colliders, followers, .. } = &mut all.caches.space;
    occupancy.flag(colliders.cells_under(all.library.tables.step_blockers));
    followers::set_aside(followers, &mut all.steppers);
    step_in_order(&mut all);
    let space = &mut all.caches.space;
    space.occupancy.clear_flags();
    if !space.followers.is_empty() {
        followers::step(&mut all.steppers, &all.library, space, &mut all.context);
    }
}

fn step_in_order(Steppers { library, caches, steppers, context, scratch }: &mut Steppers) {
    let (Ok(columns), mut tables) = (steppers.contiguous_iter_mut(), SmallVec::<[_; 4]>::new())
    else {
        return;
    };
    for (entities, actors, facts, strides, poses) in columns {
        // Observe marks the poses that really changed.
        tables.push(Table {
            entities,
            actors,
            facts: unmarked(facts),
            strides: unmarked(strides),
            poses: unmarked(poses),
        });
    }
    let Caches { space, roster, .. } = &mut **caches;
    let Scratch { order, turns, pushables, interleaved_for } = &mut **scratch;
    pushables.expire();
    let mut motor = GridMotor { library, space, context, pushables };
    if *interleaved_for == 0 {
        let (rows, stretches) = (
            tables.iter().map(|table| table.facts.len()).sum::<usize>(),
            order.through(&tables, |table| table.actors),
        );
        if stretches.len() <= 1 + rows / SHORT {
            for stretch in stretches {
                chunks(stretch.rows.clone())
                    .for_each(|rows| motor.step_chunk(&mut tables, stretch.table, rows));
            }
            return;
        }
        *interleaved_for = PATIENCE;
    }
    *interleaved_for -= 1;
    turns.expect(roster.ids());
    let bytes = motor.space.occupancy.bytes();
    for (index, table) in tables.iter().enumerate() {
        for rows in chunks(0..table.facts.len()) {
            for row in
                RowMask::of(&table.facts[rows.clone()], Facts::STEPPING).map(|row| rows.start + row)
            {
                look_ahead(&bytes, &table.strides[row]);
                turns.add(table.actors[row].id, index, row);
            }
        }
    }
    turns.take(|table, row| motor.step(&mut tables, table, row));
}

impl GridMotor<'_, '_, '_> {
    /// Up to 64 rows that follow one another in actor order.
    #[inline]
    fn step_chunk(&mut self, tables: &mut [Table], index: usize, rows: Range<usize>) {
        let table = &tables[index];
        let (mut due, first) =
            (RowMask::of(&table.facts[rows.clone()], Facts::STEPPING), rows.start);
        let coasts =
            |table: &Table, row: usize| table.strides[first + row].routine != CodeSet::NONE;
        // Coasting sends for the cells of a whole chunk by itself.
        let bytes = self.space.occupancy.bytes();
        if bytes.exceeds_near_cache() && !(due.is_full() && coasts(table, 0)) {
            due.for_each(|row| _ = look_ahead(&bytes, &table.strides[first + row]));
        }
        while due.first().is_some_and(|row| coasts(&tables[index], row)) {
            let table = &mut tables[index];
            let (strides, next) = table.strides[first..].split_at_mut(rows.len());
            let mut chunk = Chunk { strides, poses: &mut table.poses[rows.clone()], next };
            let Some(stuck) = coast::coast(&mut chunk, due, self.space.occupancy.bytes()) else {
                return;
            };
            due = due.onward_from(stuck);
            // Among other kinds, runs are too short to be worth it.
            if !coasts(table, stuck) {
                break;
            }
            if let Some(row) = due.next() {
                self.step(tables, index, first + row);
            }
        }
        due.for_each(|row| self.step(tables, index, first + row));
    }

    #[inline(always)]
    fn step(&mut self, tables: &mut [Table], index: usize, row: usize) {
        let table = &mut tables[index];
        let (stride, pose) = (&mut table.strides[row], &mut table.poses[row]);
        let mode = self.library.mode(table.actors[row].mode);
        if table.facts[row].has(Facts::FOLLOWED | Facts::DISPLACED)
            || self.space.exceptions.involves(table.entities[row])
            || slide(mode, stride, pose, self.space.occupancy.bytes()).is_none()
        {
            self.step_in_full(tables, index, row);
        }
    }

    #[inline(never)]
    fn step_in_full(&mut self, tables: &mut [Table], index: usize, row: usize) {
        let table = &tables[index];
        // A push has taken its step away.
        if !table.facts[row].has(Facts::STEPPING) {
            return;
        }
        let (stepping, stride) = (table.stepping(row, self.library), &table.strides[row]);
        let mut tries = if stepping.displaced { stride.tries } else { stepping.mode.tries(stride) };
        if stepping.mode.pushes != TagSet::NONE && !stepping.displaced {
            tries = self.push(tables, index, row, tries);
        }
        stepping.step(tries, tables[index].row_mut(row), self.library, self.space, self.context);
    }
}

impl<'t> Table<'t> {
    #[inline]
    fn row_mut(&mut self, row: usize) -> (&mut Stride, &mut Pose, &mut Facts) {
        (&mut self.strides[row], &mut self.poses[row], &mut self.facts[row])
    }

    #[inline]
    fn stepping<'a>(&self, row: usize, library: &'a Library) -> Stepping<'a>
    where
        't: 'a,
    {
        let (actor, facts) = (&self.actors[row], self.facts[row]);
        Stepping {
            entity: self.entities[row],
            actor,
            mode: library.mode(actor.mode),
            followed: facts.has(Facts::FOLLOWED),
            displaced: facts.has(Facts::DISPLACED),
        }
    }
}
