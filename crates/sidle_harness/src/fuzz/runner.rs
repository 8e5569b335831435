//! One level that is played again and again from its start.

use sidle::format::Replay;
use sidle::tooling::SimTools;
use sidle::{Diagnostics, Input, Outcome, Sim, Snapshot, TagSet};

use super::cause;
use crate::quotes::Quotes;
use crate::verify::{Asker, Sighting, Spans};

pub(super) struct FuzzRunner<'a> {
    sim: Sim,
    start: Snapshot,
    /// It expects nothing but `never`s.
    replay: &'a Replay,
    quotes: Quotes,
}

pub(super) struct RunResult {
    pub outcome: Outcome,
    /// Why it was lost.
    pub cause: Option<String>,
    /// For each `never`.
    pub nevers: Vec<Sighting>,
}

impl<'a> FuzzRunner<'a> {
    pub fn new(replay: &'a Replay) -> Result<Self, Diagnostics> {
        let mut level = replay.level.clone();
        // So that a loss can be put down to a wall, which no rule may ask about.
        level.catalog_mut().feel(TagSet::WALL);
        let sim = Sim::new(level)?;
        Ok(Self { start: sim.save(), sim, replay, quotes: Quotes::default() })
    }

    pub fn play(
        &mut self,
        inputs: impl Iterator<Item = (u32, Input)>,
        ticks: u32,
    ) -> Result<RunResult, Diagnostics> {
        let (sim, mut inputs) = (&mut self.sim, inputs.peekable());
        sim.restore(&self.start).expect("the snapshot is of this level");
        sim.forget_questions();
        let (mut asker, mut spans) = (Asker::new(self.replay)?, Spans::of(self.replay));
        loop {
            asker.ask_what_is_due(sim);
            spans.observe(&mut asker, sim);
            let (tick, outcome) = (sim.run().tick(), sim.run().outcome());
            if outcome != Outcome::Running || tick == ticks {
                let cause =
                    (outcome == Outcome::Lost).then(|| cause::of_loss(sim, &mut self.quotes));
                return Ok(RunResult { outcome, cause, nevers: spans.sightings() });
            }
            while let Some((_, input)) = inputs.next_if(|(at, _)| *at <= tick + 1) {
                sim.send(input);
            }
            sim.force_tick()?;
        }
    }
}
