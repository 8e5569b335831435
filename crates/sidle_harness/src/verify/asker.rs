//! Puts a replay's conditions to the engine, each only for the ticks that it is about.
//!
//! Invariant: each answer is what it would be if the condition had been asked from tick 0.

use std::cell::LazyCell;

use sidle::format::{Access, Claim, Expectation, Probe, Replay, When};
use sidle::tooling::SimTools;
use sidle::{Diagnostics, QuestionId, Sim};

use crate::Session;

/// With more conditions than this about the last tick, it pays to run once just to find that tick.
const FEW: usize = 16;

/// A condition that hasn't been asked yet.
struct Waiting<'a> {
    tick: u32,
    expectation: usize,
    actor: &'a str,
    probe: &'a Probe,
}

pub(crate) struct Asker<'a> {
    /// The latest first.
    waiting: Vec<Waiting<'a>>,
    /// For each expectation.
    asked: Vec<Option<QuestionId>>,
}

impl<'a> Asker<'a> {
    pub fn new(replay: &'a Replay) -> Result<Self, Diagnostics> {
        let (last, arrival_draws) =
            (earliest_end(replay)?, LazyCell::new(|| arrival_draws(replay)));
        let mut waiting = Vec::new();
        for (index, expectation) in replay.expect.iter().enumerate() {
            let Some((actor, probe)) = question(expectation) else { continue };

            let effects = probe.condition.effects();

            let draws =
                effects.reads(Access::DRAWS) || (effects.reads(Access::HEADING) && *arrival_draws);
            let first = match expectation.when {
                // What a draw gives depends on how many came before it.
                _ if draws => 0,
                When::At(tick) => tick.unwrap_or(last),
                When::Never { from, .. } | When::Eventually { from, .. } => from.unwrap_or(0),
            };
            // An actor may leave during that tick, and each `Becomes` looks one tick further back.
            let tick = first.saturating_sub(1 + probe.watches.len() as u32);
            waiting.push(Waiting { tick, expectation: index, actor, probe });
        }

        waiting.sort_by_key(|waiting| std::cmp::Reverse(waiting.tick));
        Ok(Self { waiting, asked: vec![None; replay.expect.len()] })
    }

    /// To be called on each tick.
    pub fn ask_what_is_due(&mut self, sim: &mut Sim) {
        let now = sim.run().tick();
        if self.waiting.last().is_none_or(|next| next.tick > now) {
            return;
        }
        let due = self.waiting.split_off(self.waiting.partition_point(|it| it.tick > now));
        let questions = sim.ask_all(due.iter().map(|it| (it.actor, it.probe.clone())));
        for (waiting, question) in due.iter().zip(questions) {
            self.asked[waiting.expectation] = Some(question);
        }
    }

    /// `None` unless the expectation has a condition, and its actor is there.
    pub fn answer(&self, expectation: usize, sim: &Sim) -> Option<bool> {
        sim.answer(self.asked[expectation]?)
    }

    /// What the condition read, if it held when the actor's rules were read.
    pub fn held_with_rules(&self, expectation: usize, sim: &Sim) -> Option<String> {
        sim.held_with_rules(self.asked[expectation]?).map(clause)
    }

    /// What it reads at the end of the tick.
    pub fn readings(&self, expectation: usize, sim: &mut Sim) -> String {
        self.asked[expectation].map_or(String::new(), |question| clause(&sim.readings(question)))
    }

    pub fn close(&mut self, expectation: usize, sim: &mut Sim) {
        if let Some(question) = self.asked[expectation].take() {
            sim.forget_question(question);
        }
    }
}

fn question(expectation: &Expectation) -> Option<(&str, &Probe)> {
    let Claim::Holds(probe) = &expectation.claim else { return None };
    expectation.actor.as_deref().zip(probe.as_ref())
}

/// A tick that the run doesn't end before.
fn earliest_end(replay: &Replay) -> Result<u32, Diagnostics> {
    let at_the_end = replay.expect.iter().filter(|it| it.when == When::At(None));
    if at_the_end.filter_map(question).count() <= FEW {
        return Ok(0);
    }
    let mut session = Session::replaying(replay)?;
    session.run_to(replay.ticks).map(|()| session.now())
}

/// `Arrived` reads the actor's own heading, and so any `Chance` in an `If` there.
fn arrival_draws(replay: &Replay) -> bool {
    let mut moves = replay.level.catalog().behaviours().flat_map(|(_, it)| it.moves());
    moves.any(|movement| movement.effects().reads(Access::DRAWS))
}

/// The values that a condition read, to follow what is said of it.
fn clause(readings: &[String]) -> String {
    if readings.is_empty() { String::new() } else { format!(": {}", readings.join("; ")) }
}
