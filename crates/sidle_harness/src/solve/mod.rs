//! Searches the real engine, through snapshots, for inputs that win.

mod aim;
mod circuit;
mod distances;
mod frontier;
mod guide;
mod hazards;
mod hope;
mod hunt;
mod scout;
mod sweep;
mod tree;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use sidle::format::Replay;
use sidle::{Diagnostics, Input, Level, Outcome, Sim};

use self::aim::Aim;
use self::hunt::{Hunt, Party, Progress};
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
    states.store(1, Relaxed);
    let answer = match sim.run().outcome() {
        Outcome::Won => won(level, Win { inputs: Vec::new(), end: 0 })?,
        Outcome::Lost => Answer::Impossible,
        Outcome::Running if !hope::has_hope(level.catalog()) => Answer::NothingWins,
        Outcome::Running => {
            let (aim, is_late) = (Aim::of(level.catalog()), || began.elapsed() >= budget.time);
            let party = Party { level, aim, scouts: Pool::default(), is_late: &is_late };
            search(sim, &party, budget.bytes, states)?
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
/// From then on, the search without the hazards has so many states for each of the level's own.
const PROOFS_SHARE: usize = 4;

fn search(
    mut sim: Sim,
    party: &Party,
    bytes: usize,
    states: &AtomicU64,
) -> Result<Answer, Diagnostics> {
    let start = sim.save();
    let mut proof = hazards::remove(&mut sim).then(|| Hunt::new(sim.save(), bytes / 4));
    let mut hunt = Hunt::new(start, bytes / if proof.is_some() { 4 } else { 2 });
    drop(sim);
    let (mut has_swept, mut proof_states) = (false, 0);
    loop {
        let lead = hunt.states().saturating_sub(HEAD_START);
        if lead > 0
            && !std::mem::replace(&mut has_swept, true)
            && let Some(win) = sweep::win(party.level, party.is_late)
        {
            return won(party.level, win);
        }
        let mut answer = None;
        if let Some(easier) = proof.as_mut().filter(|_| proof_states < lead * PROOFS_SHARE) {
            let progress = easier.advance(party)?;
            proof_states = easier.states();
            match progress {
                Progress::Going => {}
                Progress::Spent { is_exact: true } => answer = Some(Answer::Impossible),
                Progress::Spent { is_exact: false } | Progress::Won(_) => proof = None,
            }
        } else {
            answer = match hunt.advance(party)? {
                Progress::Going => None,
                Progress::Won(win) => Some(won(party.level, win)?),
                Progress::Spent { is_exact: true } => Some(Answer::Impossible),
                Progress::Spent { is_exact: false } => Some(Answer::GaveUp(Shortage::Inputs)),
            };
        }
        states.store((hunt.states() + proof_states) as u64, Relaxed);
        if let Some(answer) = answer {
            return Ok(answer);
        } else if (party.is_late)() {
            return Ok(Answer::GaveUp(Shortage::Time));
        } else if hunt.bytes() + proof.as_ref().map_or(0, Hunt::bytes) > bytes / 2
            && proof.take().is_none()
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
