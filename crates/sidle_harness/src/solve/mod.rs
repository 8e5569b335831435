//! Searches the real engine, through snapshots, for inputs that win.

mod best_first;
mod distances;
mod expander;
mod feasibility;
mod frontier;
mod goal;
mod hamiltonian;
mod hazards;
mod heuristic;
mod tour;
mod tree;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use sidle::format::Replay;
use sidle::{Diagnostics, Input, Level, Outcome, Sim};

use self::best_first::{BestFirstSearch, SearchContext, SearchStatus};
use self::goal::Goal;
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
    /// Every state that any inputs can reach was tried, and none wins. Actors that can only lose
    /// the run may have been left out.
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
                return write!(f, "won in {}", crate::words::elapsed(session.sim()));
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
    states.store(1, Relaxed);
    let answer = match sim.run().outcome() {
        Outcome::Won => won(level, Win { inputs: Vec::new(), end: 0 })?,
        Outcome::Lost => Answer::Impossible,
        Outcome::Running if !feasibility::may_be_won(level.catalog()) => Answer::NothingWins,
        Outcome::Running => {
            let (goal, is_late) = (Goal::of(level.catalog()), || began.elapsed() >= budget.time);
            let context =
                SearchContext { level, goal, expanders: Pool::default(), is_late: &is_late };
            search(sim, &context, budget.bytes, states)?
        }
    };
    Ok(Search { answer, states: states.load(Relaxed) as usize, time: began.elapsed() })
}

/// Inputs that win, and the tick on which they do.
struct Win {
    inputs: Vec<(u32, Input)>,
    end: u32,
}

/// Most levels are won in fewer states than this, so nothing else is tried before.
const HEAD_START: usize = 4096;
/// From then on, the relaxed search, which leaves out the hazards, gets so many states for each of the full one's.
const RELAXED_SHARE: usize = 4;

fn search(
    mut sim: Sim,
    context: &SearchContext,
    bytes: usize,
    states: &AtomicU64,
) -> Result<Answer, Diagnostics> {
    let start = sim.save();
    let mut relaxed =
        hazards::remove(&mut sim).then(|| BestFirstSearch::new(sim.save(), bytes / 4));
    let mut full = BestFirstSearch::new(start, bytes / if relaxed.is_some() { 4 } else { 2 });
    drop(sim);
    let (mut has_toured, mut relaxed_states) = (false, 0);
    loop {
        let lead = full.states().saturating_sub(HEAD_START);
        if lead > 0
            && !std::mem::replace(&mut has_toured, true)
            && let Some(win) = tour::win(context.level, context.is_late)
        {
            return won(context.level, win);
        }
        let mut answer = None;
        if let Some(search) = relaxed.as_mut().filter(|_| relaxed_states < lead * RELAXED_SHARE) {
            let status = search.advance(context)?;
            relaxed_states = search.states();
            match status {
                SearchStatus::Going => {}
                SearchStatus::Exhausted { is_exact: true } => answer = Some(Answer::Impossible),
                SearchStatus::Exhausted { is_exact: false } | SearchStatus::Won(_) => {
                    relaxed = None
                }
            }
        } else {
            answer = match full.advance(context)? {
                SearchStatus::Going => None,
                SearchStatus::Won(win) => Some(won(context.level, win)?),
                SearchStatus::Exhausted { is_exact: true } => Some(Answer::Impossible),
                SearchStatus::Exhausted { is_exact: false } => {
                    Some(Answer::GaveUp(Shortage::Inputs))
                }
            };
        }
        states.store((full.states() + relaxed_states) as u64, Relaxed);
        if let Some(answer) = answer {
            return Ok(answer);
        } else if (context.is_late)() {
            return Ok(Answer::GaveUp(Shortage::Time));
        } else if full.bytes() + relaxed.as_ref().map_or(0, BestFirstSearch::bytes) > bytes / 2
            && relaxed.take().is_none()
        {
            return Ok(Answer::GaveUp(Shortage::Memory));
        }
    }
}

/// Plays the inputs afresh, so that the answer doesn't rest on any snapshot.
fn won(level: &Level, Win { inputs, end }: Win) -> Result<Answer, Diagnostics> {
    let mut session = Session::scripted(level.clone(), inputs)?;
    session.run_to(end)?;
    match session.sim().run().outcome() {
        Outcome::Won => Ok(Answer::Won(Box::new(session))),
        _ => {
            Err(level.place().error("a win that was found didn't replay: a fault in Sidle").into())
        }
    }
}
