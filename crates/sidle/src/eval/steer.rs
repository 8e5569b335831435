//! The line of presses that wait for `Steer`'s next step.

use std::collections::VecDeque;

use sidle_format::{Compass, Heading, Move};

use super::Batch;
use crate::model::RowMask;

/// All that decides which presses may join one actor's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PressFilter {
    length: usize,
    pub four_way: bool,
    last_moved: Compass,
}

impl PressFilter {
    pub fn admit(self, press: Compass, line: &mut VecDeque<Compass>) {
        let before = line.back().copied().filter(|_| self.length > 1).unwrap_or(self.last_moved);
        let allowed = |turn: &_| *turn != before.opposite();
        let turn =
            if self.four_way { press.parts().find(allowed) } else { Some(press).filter(allowed) };
        match turn {
            Some(turn) if self.length == 1 => {
                line.clear();
                line.push_back(turn);
            }
            Some(turn) if turn != before && line.len() < self.length => line.push_back(turn),
            _ => {}
        }
    }
}

/// Lines up this tick's presses, if the move has a `Steer`.
#[inline]
pub(crate) fn take_presses(batch: &mut Batch) {
    let world = batch.world;
    if batch.mode.steers && (!world.run.controls.presses.is_empty() || world.tracks_input()) {
        batch.members.for_each(|row| line_up(batch, row));
    }
}

fn line_up(batch: &mut Batch, row: usize) {
    let (world, movement) = (batch.world, &*batch.mode.movement);
    let Some(queue) = movement.heading().and_then(Heading::steering) else { return };
    let (length, facing, id) =
        (batch.number(row, queue).truncated(), batch.facing(row), batch.rows.actors[row].id);
    let Some(blackboard) = batch.blackboard_mut(row) else { return };
    let gate = PressFilter {
        length: usize::try_from(length).unwrap_or(usize::MAX),
        four_way: matches!(movement, Move::Step { diagonal: false, .. }),
        last_moved: blackboard.last_moved.unwrap_or(facing),
    };
    world.note_input(|usage| usage.note_line(id, gate, &blackboard.presses));
    world.run.controls.presses.iter().for_each(|&press| gate.admit(press, &mut blackboard.presses));
}

/// Takes the first press off the line of each that has moved, if the move has a `Steer`.
#[inline]
pub(crate) fn spend_presses(batch: &mut Batch, moved: RowMask) {
    for row in moved.when(batch.mode.steers) {
        batch.blackboard_mut(row).and_then(|blackboard| blackboard.presses.pop_front());
        batch.world.note_input(|usage| usage.turns = true);
    }
}
