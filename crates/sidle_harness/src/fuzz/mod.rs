//! Plays a level at random, many times over, to break a replay's `never` expectations and to see
//! how the runs end.
//!
//! Invariant: a run depends on the seed and its number alone, so the report is the same on any
//! number of threads.

mod cause;
mod generator;
mod runner;
mod shrink;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;
use sidle::format::{Expectation, Replay, When};
use sidle::{Diagnostics, Input, Outcome};

pub use self::cause::cause_of_loss;
use self::generator::InputGenerator;
use self::runner::{FuzzRunner, RunResult};
use crate::pool::Pool;
use crate::verify::vacuous;

type Inputs = Vec<(u32, Input)>;

/// How much to play.
#[derive(Clone, Copy, Debug)]
pub struct FuzzSettings {
    /// How many times.
    pub runs: u32,
    /// How long each lasts, unless it is won or lost first.
    pub ticks: u32,
    /// What the inputs are drawn from. The level keeps its own.
    pub seed: u64,
}

/// What came of random play.
#[derive(Clone, Debug)]
pub struct FuzzReport {
    /// How many runs were won.
    pub won: u32,
    /// How many were neither won nor lost.
    pub running: u32,
    /// How many were lost to each cause, the commonest first.
    pub lost: Vec<(String, u32)>,
    /// Each `never` that some run broke, in the file's order.
    pub violations: Vec<Violation>,
    /// Each `never` whose actor no run had on any of its ticks.
    pub unasked: Vec<Expectation>,
    /// Each expectation that names what the level lacks, or that can never hold, and the cause.
    pub vacuous: Vec<(Expectation, String)>,
}

/// A `never` that doesn't survive random play, and a short way to break it.
#[derive(Clone, Debug)]
pub struct Violation {
    /// What was broken.
    pub expectation: Expectation,
    /// By how many runs.
    pub runs: u32,
    /// Inputs that break it, of which none can be left out.
    pub inputs: Vec<(u32, Input)>,
    /// When they do.
    pub tick: u32,
}

/// The sum of some runs.
#[derive(Default)]
struct Tally {
    won: u32,
    running: u32,
    lost: BTreeMap<String, u32>,
    /// For each `never` that was asked: how many runs broke it, and the tick and run that did so soonest.
    nevers: BTreeMap<usize, (u32, Option<(u32, u32)>)>,
}

impl Tally {
    fn of(run: u32, result: RunResult) -> Self {
        let nevers = result.nevers.iter().enumerate().filter(|(_, never)| never.was_asked);
        let count = |broken: Option<u32>| (broken.is_some().into(), broken.map(|tick| (tick, run)));
        Self {
            won: (result.outcome == Outcome::Won).into(),
            running: (result.outcome == Outcome::Running).into(),
            lost: result.cause.into_iter().map(|cause| (cause, 1)).collect(),
            nevers: nevers.map(|(index, never)| (index, count(never.held))).collect(),
        }
    }

    fn plus(mut self, other: Self) -> Self {
        (self.won, self.running) = (self.won + other.won, self.running + other.running);
        for (cause, runs) in other.lost {
            *self.lost.entry(cause).or_default() += runs;
        }
        for (index, (runs, soonest)) in other.nevers {
            let sum = self.nevers.entry(index).or_default();
            *sum = (sum.0 + runs, sum.1.into_iter().chain(soonest).min());
        }
        self
    }
}

/// Plays a replay's level with random inputs in place of its own, on every core.
/// `done` counts the runs for another thread to show.
///
/// # Errors
/// When the level can't start, or play goes over a limit.
pub fn fuzz(
    replay: &Replay,
    settings: FuzzSettings,
    done: &AtomicU64,
) -> Result<FuzzReport, Diagnostics> {
    let with_cause = |(index, cause): (usize, _)| (replay.expect[index].clone(), cause);
    let vacuous = vacuous(replay).into_iter().map(with_cause).collect();
    let mut replay = replay.clone();
    replay.expect.retain(|it| matches!(it.when, When::Never { .. }));
    let (generator, runners) = (InputGenerator::new(&replay.level, settings.seed), Pool::default());
    let new_runner = || FuzzRunner::new(&replay);
    let play = |run| -> Result<_, Diagnostics> {
        let result = runners
            .lend(new_runner, |runner| runner.play(generator.inputs(run), settings.ticks))??;
        done.fetch_add(1, Relaxed);
        Ok(Tally::of(run, result))
    };
    let runs = (0..settings.runs).into_par_iter().map(play);
    let tally = runs.try_reduce(Tally::default, |a, b| Ok(a.plus(b)))?;
    let (mut violations, mut unasked) = (Vec::new(), Vec::new());
    for (index, never) in replay.expect.iter().enumerate() {
        match tally.nevers.get(&index) {
            Some(&(runs, Some((tick, run)))) => {
                let inputs = generator.inputs(run).take_while(|(at, _)| *at <= tick).collect();
                let (inputs, tick) = runners.lend(new_runner, |runner| {
                    let turn = replay.level.turn_ticks();
                    shrink::shrink(inputs, tick, turn, |inputs, ticks| {
                        runner.play(inputs.iter().cloned(), ticks).ok()?.nevers[index].held
                    })
                })?;
                violations.push(Violation { expectation: never.clone(), runs, inputs, tick });
            }
            Some(_) => {}
            None => unasked.push(never.clone()),
        }
    }
    let mut lost = Vec::from_iter(tally.lost);
    lost.sort_by_key(|(_, runs)| std::cmp::Reverse(*runs));
    Ok(FuzzReport { won: tally.won, running: tally.running, lost, violations, unasked, vacuous })
}
