//! The line of presses that wait for `Steer`'s next step.

use std::collections::VecDeque;

use sidle_format::{Compass, Heading, Move};

use crate::senses::Mind;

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
pub(super) fn take_presses(mind: &mut Mind) {
    let world = &mind.world;
    if mind.mode.steers && (!world.run.controls.presses.is_empty() || world.host.heed.is_some()) {
        line_up(mind);
    }
}

fn line_up(mind: &mut Mind) {
    let movement = &*mind.mode.movement;
    let Some(queue) = movement.heading().and_then(Heading::steering) else { return };
    let gate = Gate {
        length: usize::try_from(mind.number(queue).truncated()).unwrap_or(usize::MAX),
        four_way: matches!(movement, Move::Step { diagonal: false, .. }),
        last_moved: mind.memory.last_moved.unwrap_or(mind.facing()),
    };
    let (id, line) = (mind.id, &mut mind.memory.presses);
    mind.world.heed(|heed, _| heed.note_line(id, gate, line));
    mind.world.run.controls.presses.iter().for_each(|&press| gate.admit(press, line));
}

/// Takes the first press off the line, once the actor has moved.
pub(super) fn spend_press(mind: &mut Mind) {
    mind.memory.presses.pop_front();
    mind.world.heed(|heed, _| heed.turns = true);
}
