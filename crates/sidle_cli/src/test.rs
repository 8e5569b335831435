//! `sidle test`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sidle::format::{Diagnostic, Replay};
use sidle::{Diagnostics, Loader};
use sidle_harness::{
    Case, Difference, Golden, Output, OutputKind, Problem, Session, Verdict, Wanted, distinct,
    find_files, junit, read_replay, review_replay, stray_goldens, verify, words,
};

use crate::console::{self, BAD, FAINT, GOOD, styled};
use crate::exit::{self, Result, Status};
use crate::progress::in_parallel;
use crate::run::picture::Picture;

/// Run replays, and check their expectations and goldens
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle test                           Every *.replay.ron under this folder
  sidle test tests/guard.replay.ron    One replay
  sidle test --accept                  From now on, fail on any change in what happens

Exit status: 0 all passed, 1 some failed, 2 one couldn't be run or a PATH had none.")]
pub struct Test {
    /// Replays, or folders to search for *.replay.ron
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Store what happens beside each replay whose expectations pass, as its golden
    #[arg(long)]
    accept: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

/// What came of one replay.
struct TestResult {
    verdict: Verdict,
    warnings: Vec<Diagnostic>,
    /// To be stored.
    /// What its custom words came to.
    stand_ins: Option<String>,
    golden: Option<Golden>,
    /// As it stands where the run departs from its golden.
    map: Option<String>,
}

type Tried = std::result::Result<TestResult, Diagnostics>;

impl Test {
    pub fn execute(self) -> Result {
        let found = find_files(&self.paths, Wanted::Replays);
        let replays = Vec::from_iter(found.iter().flatten().cloned());
        let report = self.junit.as_deref().map(|path| open_report(path, &replays)).transpose()?;
        let loader = Loader::default().batch();
        let (results, inputs): (Vec<_>, Vec<_>) = in_parallel(&found, "replays", |path| {
            let began = Instant::now();
            let loader = loader();
            let trial = path.clone().map_err(Into::into).and_then(|path| self.run(&loader, &path));
            ((trial, began.elapsed()), loader.consulted())
        })
        .into_iter()
        .unzip();
        if let Some(report) = &report {
            // Only now is it known what else the replays read.
            Output::check(report.path(), OutputKind::Report, &inputs.concat())?;
        }
        exit::undisturbed(|| self.conclude(&found, results, report))
    }

    fn run(&self, loader: &Loader, path: &Path) -> Tried {
        let replay = read_replay(loader, path)?;
        if self.accept {
            Output::check(&Golden::path_for(path), OutputKind::Golden, &loader.consulted())?;
        }
        let stand_ins =
            replay.level.stand_ins().and_then(|all| all.summary(replay.level.catalog()));
        let (mut verdict, mut warnings) = (verify(&replay)?, review_replay(&replay).faults());
        warnings.retain(|warning| !verdict.unknown_classes.contains(warning));
        if self.accept {
            let golden = verdict.passed().then(|| Golden::of(&replay)).transpose()?;
            return Ok(TestResult { verdict, warnings, stand_ins, golden, map: None });
        }
        verdict.difference = Golden::compare(loader, &replay)?;
        let map = verdict.difference.as_ref().map(|it| map(&replay, it)).transpose()?;
        Ok(TestResult { verdict, warnings, stand_ins, golden: None, map })
    }

    /// Stores the goldens and reports.
    fn conclude(
        &self,
        found: &[std::result::Result<PathBuf, Diagnostic>],
        results: Vec<(Tried, Duration)>,
        report: Option<Output>,
    ) -> Result {
        let (mut cases, mut faults, mut written) = (Vec::new(), Vec::new(), 0);
        for (path, (trial, time)) in found.iter().zip(results) {
            let name = console::path(path.as_ref().unwrap_or_else(|fault| &fault.path));
            let stored = trial.and_then(|trial| {
                let changed = trial.golden.as_ref().map(Golden::accept).transpose()?;
                Ok((trial, changed == Some(true)))
            });
            let problem = match stored {
                Ok((trial, changed)) => {
                    written += usize::from(changed);
                    self.report(&name, &trial, changed)?;
                    if let Some(summary) = &trial.stand_ins {
                        console::say(format!("  {}", sidle::format::printable(summary)))?;
                    }
                    trial.warnings.iter().for_each(console::complain);
                    (!trial.verdict.passed()).then(|| Problem::Failure(trial.verdict.to_string()))
                }
                Err(fault) => {
                    if path.is_ok() {
                        console::say(format!("{} {name}", styled(BAD, "ERROR")))?;
                    }
                    let problem = Problem::Error(fault.to_string());
                    faults.push(fault);
                    Some(problem)
                }
            };
            cases.push(Case { name, time, problem });
        }
        let (passed, broken) =
            (cases.iter().filter(|it| it.problem.is_none()).count(), faults.len());
        let failed = cases.len() - passed - broken;
        distinct(faults.into_iter().flatten()).iter().for_each(console::complain);
        stray_goldens(&self.paths).iter().for_each(console::complain);
        let (status, style, mut more) = match (broken, failed) {
            (0, 0) => (Status::Done, GOOD, String::new()),
            (0, _) => (Status::Failed, BAD, String::new()),
            _ => (Status::BadInput, BAD, format!(", {broken} couldn't be run")),
        };
        if self.accept {
            more += &format!(", {} written", words::count(written, "golden"));
        }
        if found.iter().any(|path| path.is_ok()) {
            console::say(styled(style, format!("\n{passed} passed, {failed} failed{more}")))?;
        }
        if let Some(report) = report {
            report.write(&junit(&cases)?)?;
        }
        Ok(status)
    }

    fn report(&self, path: &str, trial: &TestResult, is_written: bool) -> std::io::Result<()> {
        let verdict = &trial.verdict;
        let mark = if verdict.passed() { styled(GOOD, "ok   ") } else { styled(BAD, "FAIL ") };
        let golden = match (is_written, self.accept && !verdict.passed()) {
            (true, _) => ", golden written",
            (_, true) => ", not accepted",
            _ => "",
        };
        let (ticks, outcome) =
            (words::count(verdict.ticks as usize, "tick"), words::outcome(verdict.outcome));
        let end = styled(FAINT, format!("({ticks}, {outcome}{golden})"));
        let map = trial.map.as_ref().map_or(String::new(), |map| {
            format!("{map}hint: if this change is meant, run `sidle test --accept {path}`\n\n")
        });
        let text = format!("{mark} {path} {end}\n{verdict}{map}");
        console::say(text.strip_suffix('\n').unwrap_or(&text))
    }
}

/// Fails now, rather than after the tests.
fn open_report(path: &Path, replays: &[PathBuf]) -> Result<Output> {
    // As when `--junit` is taken for a flag, and a replay follows it.
    if path.extension().is_some_and(|ending| ending == "ron" || ending == "golden") {
        let error = Diagnostic::about(path, "`--junit` would overwrite a Sidle file with XML");
        return Err(error.hint("name another, such as `--junit report.xml`").into());
    }
    let report = Output::open(path, OutputKind::Report, replays)?;
    console::make_way_for(path);
    Ok(report)
}

fn map(replay: &Replay, at: &Difference) -> std::result::Result<String, Diagnostics> {
    let mut session = Session::replaying(replay)?;
    session.run_to(at.tick)?;
    let picture = Picture::around(session.sim(), at.actor.as_deref());
    Ok(format!("On tick {}:\n{}", at.tick, picture.draw(session.sim())))
}
