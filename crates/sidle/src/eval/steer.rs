//! The line of presses that wait for `Steer`'s next step.

use std::collections::VecDeque;

use sidle_format::{Compass, Heading, Move};

use super::Squad;
use crate::model::Marks;

/// All that decides which presses may join one actor's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Gate {
    length: usize,
    pub four_way: bool,
    last_moved: Compass,
}

impl Gate {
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
pub(crate) fn take_presses(squad: &mut Squad) {
    let world = squad.world;
    if squad.mode.steers && (!world.run.controls.presses.is_empty() || world.is_heeded()) {
        squad.members.for_each(|row| line_up(squad, row));
    }
}

fn line_up(squad: &mut Squad, row: usize) {
    let (world, movement) = (squad.world, &*squad.mode.movement);
    let Some(queue) = movement.heading().and_then(Heading::steering) else { return };
    let (length, facing, id) =
        (squad.number(row, queue).truncated(), squad.facing(row), squad.rows.actors[row].id);
    let Some(memory) = squad.memory_mut(row) else { return };
    let gate = Gate {
        length: usize::try_from(length).unwrap_or(usize::MAX),
        four_way: matches!(movement, Move::Step { diagonal: false, .. }),
        last_moved: memory.last_moved.unwrap_or(facing),
    };
    world.heed(|heed| heed.note_line(id, gate, &memory.presses));
    world.run.controls.presses.iter().for_each(|&press| gate.admit(press, &mut memory.presses));
}

/// Takes the first press off the line of each that has moved, if the move has a `Steer`.
#[inline]
pub(crate) fn spend_presses(squad: &mut Squad, moved: Marks) {
    for row in moved.when(squad.mode.steers) {
        squad.memory_mut(row).and_then(|memory| memory.presses.pop_front());
        squad.world.heed(|heed| heed.turns = true);
    }
}
