//! `sidle solve`.

use std::path::PathBuf;
use std::time::Duration;

use sidle::Loader;
use sidle_harness::{Answer, Budget, Search, Shortage, solve, words};

use crate::console::{self, BAD, FAINT, GOOD, styled};
use crate::exit::{self, Result, Status};
use crate::{output, progress};

/// Search for inputs that win a level, or prove that none do
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle solve levels/tour.ron                             Can it be won?
  sidle solve levels/tour.ron -o tests/tour.replay.ron    Keep the win as a test

Exit status: 0 won, 1 proved impossible or gave up, 2 bad input or usage.")]
pub struct Solve {
    /// The level to win
    level: PathBuf,
    /// Write the win here, as a replay that passes
    #[arg(long, short, value_name = "REPLAY")]
    output: Option<PathBuf>,
    /// Give up after so long
    #[arg(long, value_name = "S", default_value = "60", value_parser = seconds)]
    seconds: Duration,
    /// Give up rather than keep more than so many megabytes of states
    #[arg(long, value_name = "MB", default_value_t = Budget::MEGABYTES as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 17))]
    memory: u32,
    /// Use this seed in place of the level's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    custom: crate::stand_ins::Custom,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds > 0.0);
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("expected a number of seconds above 0")
}

impl Solve {
    pub fn execute(self) -> Result {
        let loader = self.custom.given_to(Loader::default()).with_seed(self.seed);
        let level = loader.level(&self.level)?;
        console::warn_of(&level);
        let recording =
            self.output.map(|path| output::recording(&path, &level, &loader)).transpose()?;
        let bytes = (self.memory as usize).saturating_mul(1 << 20);
        let budget = Budget { time: self.seconds, bytes };
        let Search { answer, states, time } =
            progress::counting("states", |states| solve(&level, budget, states))?;
        let (status, style) = match answer {
            Answer::Won(_) => (Status::Done, GOOD),
            _ => (Status::Failed, BAD),
        };
        exit::undisturbed(|| {
            let saved = match (&answer, &recording) {
                (Answer::Won(session), Some(file)) => file.save(session).map(|()| Some(file))?,
                _ => None,
            };
            let hint = match answer {
                Answer::GaveUp(Shortage::Time) => "; `--seconds` gives it more",
                Answer::GaveUp(Shortage::Memory) => "; `--memory` gives it more",
                _ => "",
            };
            console::say(format!("{}{hint}", styled(style, &answer)))?;
            let (count, seconds) = (words::count(states, "state"), time.as_secs_f64());
            let rate = states as f64 / seconds;
            console::say(styled(
                FAINT,
                format!("{count} in {seconds:.2} s, {rate:.0} states a second"),
            ))?;
            saved.map_or(Ok(()), output::announce)?;
            Ok(status)
        })
    }
}
