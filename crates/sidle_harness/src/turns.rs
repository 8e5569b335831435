//! The inputs of a turn-based level, turn by turn.

use sidle::{Input, Level};

/// The input of each turn that begins within so many ticks, if the level is turn-based.
/// As in play, one that comes during a turn gets the next free one.
pub fn turns_of(level: &Level, inputs: &[(u32, Input)], ticks: u32) -> Option<Vec<Input>> {
    let mut inputs = inputs.iter().peekable();
    let turn = |first_tick| match inputs.next_if(|(tick, _)| *tick <= first_tick) {
        None | Some((_, Input::Release)) => Input::Wait,
        Some((_, input)) => input.clone(),
    };
    Some((1..=ticks).step_by(level.turn_ticks()? as usize).map(turn).collect())
}
