//! Runs a replay and judges its expectations.
//!
//! Invariant: an expectation that couldn't be asked, or that tests nothing, fails. None passes by default.

mod asker;
mod claims;
mod satisfiability;
mod spans;
mod vacuous;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use sidle::format::{
    Claim, Diagnostic, Expectation, FileKind, Place, Replay, Severity, When, printable,
};
use sidle::{Diagnostics, Loader, Outcome, Sim};

pub(crate) use self::asker::Asker;
pub(crate) use self::spans::{Sighting, Spans};
pub(crate) use self::vacuous::vacuous;
use crate::{Difference, Golden, Session, words};

/// What came of a replay.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The last tick that ran.
    pub ticks: u32,
    /// How the run stood then.
    pub outcome: Outcome,
    /// The expectations that weren't met, in the file's order.
    pub failures: Vec<Failure>,
    /// The level's [unknown classes](sidle::Level::unknown_classes). A run that lacks enemies proves nothing.
    pub unknown_classes: Vec<Diagnostic>,
    /// Where the run first departs from its golden, if it has one. Only [`verify_file`] looks.
    pub difference: Option<Difference>,
}

impl Verdict {
    /// Whether nothing was wrong.
    pub fn passed(&self) -> bool {
        self.failures.is_empty() && self.unknown_classes.is_empty() && self.difference.is_none()
    }
}

/// What was wrong, each thing followed by an empty line.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        /// One wrong step makes every later expectation wrong too.
        const SHOWN: usize = 20;
        for unknown in &self.unknown_classes {
            let mut error = unknown.clone();
            error.severity = Severity::Error;
            writeln!(f, "{error}\n")?;
        }
        self.failures.iter().take(SHOWN).try_for_each(|failure| writeln!(f, "{failure}\n"))?;
        if let more @ 1.. = self.failures.len().saturating_sub(SHOWN) {
            writeln!(f, "… and {}\n", words::count(more, "more failure"))?;
        }
        self.difference.iter().try_for_each(|difference| writeln!(f, "{difference}\n"))
    }
}

/// An expectation that wasn't met.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Where it is written.
    pub place: Place,
    /// The tick on which it was found wrong.
    pub tick: u32,
    /// Whom and when it is about.
    pub subject: String,
    /// What the replay says.
    pub expected: String,
    /// What happened.
    pub actual: String,
}

/// `file:line:column` and the line, then what was expected and what happened.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.place.error(format!("failed expectation about {}", self.subject)))?;
        writeln!(f, "  expected: {}", printable(&self.expected))?;
        write!(f, "    actual: {}", printable(&self.actual))
    }
}

/// An expectation, and its place in the replay's list.
#[derive(Clone, Copy)]
struct Asked<'a> {
    index: usize,
    expectation: &'a Expectation,
}

impl<'a> Asked<'a> {
    fn actor(&self) -> &'a str {
        self.expectation.actor.as_deref().unwrap_or_default()
    }

    fn failure(&self, tick: u32, when: &str, expected: String, actual: String) -> (usize, Failure) {
        let subject = match (&self.expectation.actor, &self.expectation.claim) {
            (_, Claim::Winnable { .. }) => "the level".into(),
            (_, Claim::Outcome(_)) => format!("the outcome {when}"),
            (_, Claim::Tile { cell, .. }) => format!("the tile at ({}, {}) {when}", cell.x, cell.y),
            (Some(actor), _) => format!("`{actor}` {when}"),
            (None, _) => format!("a shared param {when}"),
        };
        let place = self.expectation.place.clone();
        (self.index, Failure { place, tick, subject, expected, actual })
    }

    /// Judges a claim about one tick, when the run has reached it or has ended short of it.
    fn judge(&self, tick: u32, asker: &Asker, sim: &mut Sim) -> Option<(usize, Failure)> {
        let (now, holds) = (sim.run().tick(), asker.answer(self.index, sim));
        let actual = match tick > now {
            true => ended(sim),
            false => claims::contradiction(self, holds, sim)? + &asker.readings(self.index, sim),
        };
        let expected = claims::expected(&self.expectation.claim);
        Some(self.failure(now, &format!("on tick {tick}"), expected, actual))
    }
}

/// Loads a replay, [`verify`]s it, and compares it with its [`Golden`] if it has one.
pub fn verify_file(loader: &Loader, path: &Path) -> Result<Verdict, Diagnostics> {
    let replay = read_replay(loader, path)?;
    let verdict = verify(&replay)?;
    Ok(Verdict { difference: Golden::compare(loader, &replay)?, ..verdict })
}

/// Loads a replay to test. Any other kind of file is an error, since it expects nothing.
pub fn read_replay(loader: &Loader, path: &Path) -> Result<Replay, Diagnostics> {
    let source = loader.source(path)?;
    if source.kind() != FileKind::Replay {
        let error = Place::top(&source).error("expected a replay, and this isn't one");
        return Err(error.hint("a replay names a `level`, and says what to `expect` of it").into());
    }
    loader.replay_from(&source)
}

/// Runs a replay to its end, and judges every expectation.
///
/// # Errors
/// When the level can't start, or play goes over a limit.
pub fn verify(replay: &Replay) -> Result<Verdict, Diagnostics> {
    let mut session = Session::replaying(replay)?;
    let mut asker = Asker::new(replay)?;
    let (mut timed, mut last, mut spans) = (Vec::new(), Vec::new(), Spans::of(replay));
    for (index, expectation) in replay.expect.iter().enumerate() {
        let asked = Asked { index, expectation };
        match expectation.when {
            When::At(Some(tick)) => timed.push((tick, asked)),
            When::At(None) => last.push(asked),
            When::Never { .. } | When::Eventually { .. } => {}
        }
    }
    timed.sort_by_key(|(tick, _)| *tick);
    let (mut timed, mut failures) = (timed.into_iter().peekable(), Vec::new());
    loop {
        asker.ask_what_is_due(session.sim_mut());
        while let Some((tick, asked)) = timed.next_if(|(tick, _)| *tick == session.now()) {
            failures.extend(asked.judge(tick, &asker, session.sim_mut()));
            asker.close(asked.index, session.sim_mut());
        }
        spans.observe(&mut asker, session.sim_mut());
        if !session.is_short_of(replay.ticks) {
            break;
        }
        session.tick()?;
    }
    let ticks = session.now();
    let sim = session.sim_mut();
    let remaining = timed.chain(last.into_iter().map(|asked| (ticks, asked)));
    failures.extend(remaining.filter_map(|(tick, asked)| asked.judge(tick, &asker, sim)));
    failures.extend(spans.failures(&asker, sim));
    let mut failures = BTreeMap::from_iter(failures);
    for (index, cause) in vacuous(replay) {
        if let Some(failure) = failures.get_mut(&index) {
            failure.actual += &format!("; {cause}");
        } else {
            let asked = Asked { index, expectation: &replay.expect[index] };
            let expected = "something that this level can put to the test".into();
            failures.extend([asked.failure(ticks, "in any run", expected, cause)]);
        }
    }
    let failures = failures.into_values().collect();
    let unknown_classes = replay.level.unknown_classes().to_vec();
    Ok(Verdict { ticks, outcome: sim.run().outcome(), failures, unknown_classes, difference: None })
}

/// Why a later tick was never reached.
fn ended(sim: &Sim) -> String {
    match (sim.run().outcome(), sim.run().tick()) {
        (Outcome::Running, tick) => format!("the replay's `ticks` ended the run on tick {tick}"),
        (outcome, tick) => format!("the run ended on tick {tick}, {}", words::outcome(outcome)),
    }
}
