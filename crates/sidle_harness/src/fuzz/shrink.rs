//! Makes inputs that break an expectation fewer, earlier and plainer.

use sidle::{Compass, Input};

use super::Inputs;

/// `breaks` gives the tick on which some inputs break it, if they do within so many ticks.
/// No step makes that tick later. With a `turn` of so many ticks, each input keeps to a turn of its own.
pub(super) fn shrink(
    inputs: Inputs,
    tick: u32,
    turn: Option<u32>,
    breaks: impl FnMut(&Inputs, u32) -> Option<u32>,
) -> (Inputs, u32) {
    let mut shrinker = Shrinker { inputs, tick, turn, breaks };
    while shrinker.drop_some() | shrinker.close_pauses() | shrinker.straighten() {}
    (shrinker.inputs, shrinker.tick)
}

struct Shrinker<F> {
    inputs: Inputs,
    tick: u32,
    turn: Option<u32>,
    breaks: F,
}

/// `from`, half of it, and so on down to 1.
fn halvings(from: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(from), |size| Some(size / 2)).take_while(|&size| size > 0)
}

impl<F: FnMut(&Inputs, u32) -> Option<u32>> Shrinker<F> {
    /// Keeps a change if the inputs still break it.
    fn attempt(&mut self, change: impl FnOnce(&mut Inputs)) -> bool {
        let mut inputs = self.inputs.clone();
        change(&mut inputs);
        let broken = (inputs != self.inputs).then(|| (self.breaks)(&inputs, self.tick)).flatten();
        let Some(tick) = broken else { return false };
        inputs.retain(|(at, _)| *at <= tick);
        (self.inputs, self.tick) = (inputs, tick);
        true
    }

    /// Each stretch goes alone, or else with the time that it took, as a detour does.
    fn drop_some(&mut self) -> bool {
        let before = self.inputs.len();
        for size in halvings(before) {
            let mut start = 0;
            while start < self.inputs.len() {
                let end = self.inputs.len().min(start + size);
                let took = self.inputs.get(end).map_or(0, |(next, _)| next - self.inputs[start].0);
                let dropped = [0, took].into_iter().any(|ticks| {
                    self.attempt(|inputs| {
                        inputs.drain(start..end);
                        move_earlier(&mut inputs[start..], ticks);
                    })
                });
                start += if dropped { 0 } else { size };
            }
        }
        self.inputs.len() < before
    }

    fn close_pauses(&mut self) -> bool {
        let (mut changed, mut index) = (false, 0);
        while index < self.inputs.len() {
            let after = |previous: usize| self.inputs[previous].0 + self.turn.unwrap_or(0);
            let pause = self.inputs[index].0.saturating_sub(index.checked_sub(1).map_or(1, after));
            let unit = self.turn.unwrap_or(1);
            let closed = halvings((pause / unit) as usize).any(|units| {
                let ticks = units as u32 * unit;
                self.attempt(|inputs| move_earlier(&mut inputs[index..], ticks))
            });
            (changed, index) = (changed | closed, index + usize::from(!closed));
        }
        changed
    }

    /// A stick becomes the nearest direction, and a diagonal one of its parts.
    fn straighten(&mut self) -> bool {
        let (mut changed, mut index) = (false, 0);
        while let Some((_, input)) = self.inputs.get(index) {
            let way = input.stick_position().and_then(Compass::nearest);
            let plainer: Vec<_> = match input {
                Input::Stick(..) => way.into_iter().collect(),
                _ => way.into_iter().flat_map(Compass::parts).collect(),
            };
            changed |=
                plainer.into_iter().any(|way| self.attempt(|inputs| inputs[index].1 = way.into()));
            index += 1;
        }
        changed
    }
}

fn move_earlier(inputs: &mut [(u32, Input)], ticks: u32) {
    inputs.iter_mut().for_each(|(at, _)| *at -= ticks);
}
