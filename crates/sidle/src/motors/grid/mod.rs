//! The grid motor: Cell actors step one by one in actor order, so a cell left earlier in the tick is free.

mod coast;
mod obstacles;
mod queue;
pub(super) mod step;

use std::ops::Range;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use smallvec::SmallVec;

use self::coast::{Chunk, look_ahead, slide};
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
    /// How many more times to use `turns` before looking at `order` again. Both give the same result.
    interleaved_for: u32,
}

type Stepper = (Entity, &'static Actor, &'static Facts, &'static mut Stride, &'static mut Pose);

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
    facts: &'t [Facts],
    strides: &'t mut [Stride],
    poses: &'t mut [Pose],
}

struct GridMotor<'m, 'w, 's> {
    library: &'m Library,
    space: &'m mut Space,
    context: &'m mut StepContext<'w, 's>,
}

pub(crate) fn step_cells(
    Steppers { library, caches, mut steppers, mut context, mut scratch }: Steppers,
) {
    let (Ok(columns), mut tables) = (steppers.contiguous_iter_mut(), SmallVec::<[_; 4]>::new())
    else {
        return;
    };
    for (entities, actors, facts, strides, poses) in columns {
        // Observe marks the poses that really changed.
        tables.push(Table {
            entities,
            actors,
            facts,
            strides: unmarked(strides),
            poses: unmarked(poses),
        });
    }
    let Caches { space, roster, .. } = caches.into_inner();
    let Scratch { order, turns, interleaved_for } = &mut *scratch;
    let mut motor = GridMotor { library: &library, space, context: &mut context };
    if *interleaved_for == 0 {
        let (rows, stretches) = (
            tables.iter().map(|table| table.facts.len()).sum::<usize>(),
            order.through(&tables, |table| table.actors),
        );
        if stretches.len() <= 1 + rows / SHORT {
            for stretch in stretches {
                chunks(stretch.rows.clone())
                    .for_each(|rows| motor.step_chunk(&mut tables[stretch.table], rows));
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
    turns.take(|table, row| motor.step(&mut tables[table], row));
}

impl GridMotor<'_, '_, '_> {
    /// Up to 64 rows that follow one another in actor order.
    #[inline]
    fn step_chunk(&mut self, table: &mut Table, rows: Range<usize>) {
        let (mut due, first) =
            (RowMask::of(&table.facts[rows.clone()], Facts::STEPPING), rows.start);
        let coasts =
            |table: &Table, row: usize| table.strides[first + row].routine != CodeSet::NONE;
        // Coasting sends for the cells of a whole chunk by itself.
        if !(due.is_full() && coasts(table, 0)) {
            let bytes = self.space.occupancy.bytes();
            due.for_each(|row| _ = look_ahead(&bytes, &table.strides[first + row]));
        }
        while due.first().is_some_and(|row| coasts(table, row)) {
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
            due.next().into_iter().for_each(|row| self.step(table, first + row));
        }
        due.for_each(|row| self.step(table, first + row));
    }

    #[inline(always)]
    fn step(&mut self, table: &mut Table, row: usize) {
        let (actor, stride, pose) =
            (&table.actors[row], &mut table.strides[row], &mut table.poses[row]);
        let (mode, followed) =
            (self.library.mode(actor.mode), table.facts[row].has(Facts::FOLLOWED));
        if followed || slide(mode, stride, pose, self.library.map(), self.space).is_none() {
            let stepping = Stepping { entity: table.entities[row], actor, mode, followed };
            stepping.step(stride, pose, self.library, self.space, self.context);
        }
    }
}
