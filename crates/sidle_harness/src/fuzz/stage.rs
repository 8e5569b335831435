//! One level that is played again and again from its start.

use sidle::format::{Claim, Expectation, When};
use sidle::{Diagnostics, Input, Level, Outcome, Sim, Snapshot, TagSet};

use super::cause::Causes;

pub(super) struct Stage<'a> {
    sim: Sim,
    start: Snapshot,
    nevers: &'a [&'a Expectation],
    causes: Causes,
}

pub(super) struct Ending {
    pub outcome: Outcome,
    /// Why it was lost.
    pub cause: Option<String>,
    pub nevers: Vec<Never>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Never {
    pub was_asked: bool,
    /// The first tick on which its condition held.
    pub broken: Option<u32>,
}

impl<'a> Stage<'a> {
    pub fn new(level: &Level, nevers: &'a [&'a Expectation]) -> Result<Self, Diagnostics> {
        let mut level = level.clone();
        // So that a loss can be put down to a wall, which no rule may ask about.
        level.catalog_mut().feel(TagSet::WALL);
        let sim = Sim::new(level)?;
        Ok(Self { start: sim.save(), sim, nevers, causes: Causes::default() })
    }

    pub fn play(
        &mut self,
        inputs: impl Iterator<Item = (u32, Input)>,
        ticks: u32,
    ) -> Result<Ending, Diagnostics> {
        let (sim, mut inputs) = (&mut self.sim, inputs.peekable());
        sim.restore(&self.start).expect("a stage keeps to one level");
        sim.forget_questions();
        let questions = Vec::from_iter(self.nevers.iter().map(|never| {
            let (Some(actor), Claim::Holds(Some(probe)), When::Never { from, to }) =
                (&never.actor, &never.claim, never.when)
            else {
                return None;
            };
            Some((sim.ask(actor, probe.clone()), from.unwrap_or(0)..=to.unwrap_or(u32::MAX)))
        }));
        let mut nevers = vec![Never::default(); questions.len()];
        loop {
            let (tick, outcome) = (sim.run().tick(), sim.run().outcome());
            for (never, question) in nevers.iter_mut().zip(&questions) {
                let open = question.as_ref().filter(|(_, span)| span.contains(&tick));
                if let Some(holds) = open.and_then(|(question, _)| sim.answer(*question)) {
                    *never =
                        Never { was_asked: true, broken: never.broken.or(holds.then_some(tick)) };
                }
            }
            if outcome != Outcome::Running || tick == ticks {
                let cause = (outcome == Outcome::Lost).then(|| self.causes.of_loss(sim));
                return Ok(Ending { outcome, cause, nevers });
            }
            while let Some((_, input)) = inputs.next_if(|(at, _)| *at <= tick + 1) {
                sim.send(input);
            }
            sim.tick()?;
        }
    }
}
