//! `sidle test`.

use std::path::PathBuf;

use sidle::{Diagnostics, Loader};
use sidle_harness::{Verdict, Wanted, distinct, find_files, verify_file, words};

use crate::console::{self, BAD, FAINT, GOOD, styled};
use crate::exit::{Result, Status};
use crate::progress::in_parallel;

/// Run replays and check their expectations
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle test                           Every *.replay.ron under this folder
  sidle test tests/guard.replay.ron    One replay

Exit status: 0 all passed, 1 some failed, 2 one couldn't be run or there were none.")]
pub struct Test {
    /// Replays, or folders to search for *.replay.ron
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Test {
    pub fn execute(self) -> Result {
        let found = find_files(&self.paths, Wanted::Replays);
        let verdicts =
            in_parallel(&found, "replays", |path| verify_file(&Loader::default(), &path.clone()?));
        let (mut passed, mut failed, mut faults) = (0, 0, Vec::<Diagnostics>::new());
        for (path, verdict) in found.iter().zip(verdicts) {
            let path = path.as_ref().map(|path| console::path(path));
            match (path, verdict) {
                (Ok(path), Ok(verdict)) => {
                    *(if verdict.failures.is_empty() { &mut passed } else { &mut failed }) += 1;
                    report(&path, &verdict)?;
                }
                (Ok(path), Err(fault)) => {
                    console::say(format!("{} {path}", styled(BAD, "ERROR")))?;
                    faults.push(fault);
                }
                (Err(fault), _) => faults.push(fault.clone().into()),
            }
        }
        let broken = faults.len();
        distinct(faults.into_iter().flatten()).iter().for_each(console::complain);
        let (status, style, unrun) = match (broken, failed) {
            (0, 0) => (Status::Done, GOOD, String::new()),
            (0, _) => (Status::Failed, BAD, String::new()),
            _ => (Status::BadInput, BAD, format!(", {broken} couldn't be run")),
        };
        if found.iter().any(|path| path.is_ok()) {
            console::say(styled(style, format!("\n{passed} passed, {failed} failed{unrun}")))?;
        }
        Ok(status)
    }
}

fn report(path: &str, verdict: &Verdict) -> std::io::Result<()> {
    /// One wrong step makes every later expectation wrong too.
    const SHOWN: usize = 20;
    let Verdict { ticks, outcome, failures } = verdict;
    let mark = if failures.is_empty() { styled(GOOD, "ok   ") } else { styled(BAD, "FAIL ") };
    let end = format!("({}, {})", words::count(*ticks as usize, "tick"), words::outcome(*outcome));
    console::say(format!("{mark} {path} {}", styled(FAINT, end)))?;
    failures.iter().take(SHOWN).try_for_each(|failure| console::say(format!("{failure}\n")))?;
    match failures.len().saturating_sub(SHOWN) {
        0 => Ok(()),
        more => console::say(format!("… and {}\n", words::count(more, "more failure"))),
    }
}
