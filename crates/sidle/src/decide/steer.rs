//! The line of presses that wait for `Steer`'s next step.

use sidle_format::{Heading, Move};

use crate::senses::Mind;

/// Lines up this tick's presses, if the move has a `Steer`.
#[inline]
pub(super) fn take_presses(mind: &mut Mind) {
    if mind.mode.steers && !mind.world.run.controls.presses.is_empty() {
        line_up(mind);
    }
}

fn line_up(mind: &mut Mind) {
    let movement = &*mind.mode.movement;
    let Some(queue) = movement.heading().and_then(Heading::steering) else { return };
    let length = usize::try_from(mind.number(queue).truncated()).unwrap_or(usize::MAX);
    let last_moved = mind.memory.last_moved.unwrap_or(mind.facing());
    let (memory, four_way) =
        (&mut *mind.memory, matches!(movement, Move::Step { diagonal: false, .. }));
    for &press in &mind.world.run.controls.presses {
        let before = memory.presses.back().copied().filter(|_| length > 1).unwrap_or(last_moved);
        let allowed = |turn: &_| *turn != before.opposite();
        let turn = if four_way { press.parts().find(allowed) } else { Some(press).filter(allowed) };
        match turn {
            Some(turn) if length == 1 => {
                memory.presses.clear();
                memory.presses.push_back(turn);
            }
            Some(turn) if turn != before && memory.presses.len() < length => {
                memory.presses.push_back(turn)
            }
            _ => {}
        }
    }
}
