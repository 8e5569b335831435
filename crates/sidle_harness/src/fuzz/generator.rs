//! Random inputs, of the kinds that a level's behaviours read.

use sidle::format::{Number, Stream};
use sidle::{Compass, Input, Level};

pub(super) struct InputGenerator {
    seed: u64,
    tick_rate: u32,
    turn_ticks: Option<u32>,
    /// One that is here twice is twice as likely.
    keys: Vec<Input>,
    /// A body follows the stick, and so tells every position apart.
    is_analogue: bool,
}

impl InputGenerator {
    pub fn new(level: &Level, seed: u64) -> Self {
        let behaviours = || level.catalog().behaviours().map(|(_, behaviour)| behaviour);
        let mut keys = Vec::new();
        if behaviours().any(|it| it.is_played()) {
            let straight = Compass::ALL.into_iter().filter(|way| !way.is_diagonal());
            keys.extend(straight.cycle().take(8).chain(Compass::ALL).map(Input::from));
        }
        if behaviours().any(|it| it.uses.stick) && level.turn_ticks().is_none() {
            keys.extend([Input::Release, Input::Release]);
        }
        for button in level.catalog().buttons() {
            keys.extend(std::iter::repeat_n(Input::Press(button.into()), 6));
            if level.catalog().reads_held_buttons() {
                keys.extend(std::iter::repeat_n(Input::Hold(button.into()), 6));
                keys.extend(std::iter::repeat_n(Input::LetGo(button.into()), 3));
            }
        }
        let is_analogue = behaviours().any(|it| it.uses.stick && !it.body.is_cell());
        Self {
            seed,
            tick_rate: level.tick_rate(),
            turn_ticks: level.turn_ticks(),
            keys,
            is_analogue,
        }
    }

    /// An endless stream, earliest first. Each run has its own longest pause between inputs.
    pub fn inputs(&self, run: u32) -> impl Iterator<Item = (u32, Input)> {
        let (mut stream, mut tick) = (Stream::new(self.seed, "run", run), 1_u32);
        let longest_pause = ((self.tick_rate as usize) << stream.below(6)) / 8 + 2;
        let mut turns = 0_u32;
        std::iter::from_fn(move || {
            if let Some(length) = self.turn_ticks {
                // A turn that gets no input is a wait. Some runs have few of them, and some many.
                while stream.below(longest_pause + self.tick_rate as usize)
                    > self.tick_rate as usize
                {
                    turns = turns.checked_add(1)?;
                }
                tick = turns.checked_mul(length)?.checked_add(1)?;
                turns = turns.checked_add(1)?;
            } else if stream.below(8) > 0 {
                // The rest come in the same tick as the one before, as quick fingers' do.
                tick = tick.checked_add(stream.below(longest_pause) as u32)?;
            }
            let key = self.keys.get(stream.below(self.keys.len()))?;
            let is_stick = self.is_analogue && stream.below(4) == 0;
            let mut part =
                || Number::from_billionths((stream.below(21) as i64 - 10) * Number::UNIT / 10);
            Some((tick, if is_stick { Input::Stick(part(), part()) } else { key.clone() }))
        })
    }
}
