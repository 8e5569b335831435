//! Searches the real engine, through snapshots, for inputs that win.
//!
//! Invariant: the order of the search doesn't depend on how many threads do it. Batches are
//! chosen, and their results taken in, by one thread.

mod aim;
mod distances;
mod frontier;
mod guide;
mod hope;
mod scout;
mod tree;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use sidle::format::Replay;
use sidle::{Diagnostics, Input, Level, Outcome, Sim};

use self::aim::Aim;
use self::frontier::Frontier;
use self::scout::{Expansion, Scout};
use self::tree::Tree;
use crate::Session;
use crate::pool::Pool;

/// What a search may spend.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// On the clock.
    pub time: Duration,
    /// On the states that it keeps, beside one running level for each thread.
    pub bytes: usize,
}

impl Budget {
    /// The default for [`Self::bytes`].
    pub const MEGABYTES: usize = 1024;
}

impl Default for Budget {
    fn default() -> Self {
        let time = Duration::from_secs(Replay::SEARCH_SECONDS as u64);
        Self { time, bytes: Self::MEGABYTES << 20 }
    }
}

/// What a search found out.
pub enum Answer {
    /// This session has been played from tick 0 to a win. There may be a quicker one.
    Won(Box<Session>),
    /// The level has no `Win`, or each waits for something to be `Cleared` that can never be there.
    NothingWins,
    /// Every state that any inputs can reach was tried, and none wins.
    Impossible,
    /// It can't say.
    GaveUp(Shortage),
}

/// What a search ran out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    /// Its budget of time.
    Time,
    /// Its budget of memory.
    Memory,
    /// Inputs to try, where those are only a sample of the ones that the level tells apart.
    Inputs,
}

/// A search that is over.
pub struct Search {
    /// What it found out.
    pub answer: Answer,
    /// How many different states it met.
    pub states: usize,
    /// How long it took.
    pub time: Duration,
}

/// As in "won in 30 ticks".
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Won(session) => {
                return write!(f, "won in {}", crate::words::count(session.now() as usize, "tick"));
            }
            Self::NothingWins => "proved impossible: this level has no `Win` that can ever be done",
            Self::Impossible => "proved impossible: every reachable state was tried",
            Self::GaveUp(Shortage::Time) => "gave up: out of time",
            Self::GaveUp(Shortage::Memory) => "gave up: out of memory",
            Self::GaveUp(Shortage::Inputs) => {
                "gave up: none of the inputs that were tried wins, but there are too many to try them all"
            }
        })
    }
}

/// Searches for inputs that win, on every core. `states` is kept up for another thread to show.
///
/// # Errors
/// When the level can't start.
pub fn solve(level: &Level, budget: Budget, states: &AtomicU64) -> Result<Search, Diagnostics> {
    let (began, sim) = (Instant::now(), Sim::new(level.clone())?);
    let mut tree = Tree::new(sim.save(), budget.bytes / 2);
    let answer = match sim.run().outcome() {
        Outcome::Won => won(level, Vec::new(), 0)?,
        Outcome::Lost => Answer::Impossible,
        Outcome::Running if !hope::has_hope(level.catalog()) => Answer::NothingWins,
        Outcome::Running => {
            drop(sim);
            let aim = Aim::of(level.catalog());
            search(level, &aim, &mut tree, budget, &|| began.elapsed() >= budget.time, states)?
        }
    };
    Ok(Search { answer, states: tree.len(), time: began.elapsed() })
}

fn search(
    level: &Level,
    aim: &Aim,
    tree: &mut Tree,
    budget: Budget,
    is_late: &(dyn Fn() -> bool + Sync),
    states: &AtomicU64,
) -> Result<Answer, Diagnostics> {
    let (scouts, mut frontier, mut exact) = (Pool::default(), Frontier::default(), true);
    loop {
        // Small batches keep a young search on its best lead, and large ones keep cores busy.
        let batch = frontier.take((tree.len() / 1024).clamp(8, 1024).min(tree.room_for_forks()));
        if batch.is_empty() {
            return Ok(if exact { Answer::Impossible } else { Answer::GaveUp(Shortage::Inputs) });
        }
        let expand = |&task| {
            scouts.lend(|| Scout::new(level), |scout| scout.expand(task, tree, aim, is_late))
        };
        let expansions: Vec<Expansion> = batch.par_iter().map(expand).collect::<Result<_, _>>()?;
        let wins = (batch.iter().zip(&expansions))
            .filter_map(|(task, expansion)| Some((task.node, expansion.win.as_ref()?)));
        if let Some((node, last)) = wins.min_by_key(|(_, last)| last.end) {
            return won(level, tree.inputs_through(node, last), last.end);
        }
        for (task, expansion) in batch.into_iter().zip(expansions) {
            exact &= !expansion.is_sample;
            if expansion.has_more {
                frontier.come_back_to(task.node);
            }
            let before = tree.len();
            for child in expansion.children {
                if let Some(node) = tree.add(task.node, child.edge, child.key) {
                    frontier.add(node, child.niche);
                }
            }
            if let Some(fork) = expansion.fork.filter(|_| tree.len() > before) {
                tree.keep_fork(task.node, fork);
            }
        }
        states.store(tree.len() as u64, Relaxed);
        if is_late() {
            return Ok(Answer::GaveUp(Shortage::Time));
        } else if tree.table_bytes() + frontier.bytes() > budget.bytes / 2 {
            return Ok(Answer::GaveUp(Shortage::Memory));
        }
    }
}

/// Plays the inputs afresh, so that the answer doesn't rest on any snapshot.
fn won(level: &Level, inputs: Vec<(u32, Input)>, end: u32) -> Result<Answer, Diagnostics> {
    let mut session = Session::scripted(level.clone(), inputs)?;
    session.run_to(end)?;
    match session.sim().run().outcome() {
        Outcome::Won => Ok(Answer::Won(Box::new(session))),
        _ => {
            Err(level.place().error("a win that was found didn't replay: a fault in Sidle").into())
        }
    }
}
