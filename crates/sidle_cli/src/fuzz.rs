//! `sidle fuzz`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use sidle::format::{Expectation, printable};
use sidle::{Level, Loader};
use sidle_harness::{FuzzReport, FuzzSettings, Violation, fuzz, turns_of, words};

use crate::console::{self, STRONG, styled};
use crate::exit::{self, Result, Status};
use crate::{output, progress};

/// Play at random many times, to break `never` expectations and to see how runs end
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle fuzz levels/tour.ron                                 How often is it won, and what kills?
  sidle fuzz tests/guard.replay.ron -o tests/bug.replay.ron  Keep a short way to break a `never`

Exit status: 0 no `never` was broken, 1 one was or tests nothing, 2 bad input or usage.")]
pub struct Fuzz {
    /// A level, or a replay whose `never` expectations should hold whatever the player does
    #[arg(value_name = "LEVEL_OR_REPLAY")]
    file: PathBuf,
    /// Play so many times
    #[arg(long, value_name = "N", default_value = "2000")]
    runs: NonZeroU32,
    /// Stop each run after N ticks [default: a replay's own, or 10 seconds]
    #[arg(long, value_name = "N")]
    ticks: Option<u32>,
    /// Draw the inputs from this seed. The level keeps its own
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the first broken `never` here, as a short replay that fails
    #[arg(long, short, value_name = "REPLAY")]
    output: Option<PathBuf>,
    #[command(flatten)]
    custom: crate::stand_ins::Custom,
}

impl Fuzz {
    pub fn execute(self) -> Result {
        let loader = self.custom.given_to(Loader::default());
        let replay = loader.replay(&self.file)?;
        console::warn_of(&replay.level);
        let recording =
            self.output.map(|path| output::recording(&path, &replay.level, &loader)).transpose()?;
        let (runs, ticks) = (self.runs.get(), self.ticks.unwrap_or(replay.ticks));
        let settings = FuzzSettings { runs, ticks, seed: self.seed };
        let report =
            progress::showing(Some(runs.into()), "runs", |done| fuzz(&replay, settings, done))?;
        exit::undisturbed(|| {
            console::say(endings(&report, settings))?;
            report.unasked.iter().try_for_each(|never| console::say(unasked(never)))?;
            for (expectation, cause) in &report.vacuous {
                console::say(format!("\n{}", expectation.place.error(cause)))?;
            }
            report
                .violations
                .iter()
                .try_for_each(|it| console::say(violation(it, runs, &replay.level)))?;
            match (report.violations.first(), &recording) {
                (Some(violation), Some(recording)) => {
                    recording.save_violation(&replay.level, violation)?;
                    console::say("")?;
                    output::announce(recording)?;
                }
                (Some(_), None) => console::say("\nhint: `-o FILE` keeps this as a replay")?,
                (None, _) => {}
            }
            let is_sound = report.violations.is_empty()
                && report.unasked.is_empty()
                && report.vacuous.is_empty();
            Ok(if is_sound { Status::Done } else { Status::Failed })
        })
    }
}

fn endings(report: &FuzzReport, FuzzSettings { runs, ticks, .. }: FuzzSettings) -> String {
    let row = |count: u32, what: &str| {
        let (share, width) = (100.0 * f64::from(count) / f64::from(runs), runs.to_string().len());
        format!("\n{count:>width$} {share:>5.1}%  {}", printable(what))
    };
    let [many, long] =
        [(runs, "run"), (ticks, "tick")].map(|(n, noun)| words::count(n as usize, noun));
    let mut text = styled(STRONG, format!("{many} of up to {long}")).to_string();
    text += &(row(report.won, "won") + &row(report.running, "still running"));
    text.extend(report.lost.iter().map(|(cause, count)| row(*count, &format!("lost: {cause}"))));
    text
}

fn unasked(never: &Expectation) -> String {
    let actor = never.actor.as_deref().unwrap_or_default();
    format!("\n{}", never.place.error(format!("no run had `{actor}` on any of these ticks")))
}

fn violation(
    Violation { expectation, runs, inputs, tick }: &Violation,
    of: u32,
    level: &Level,
) -> String {
    let actor = expectation.actor.as_deref().unwrap_or_default();
    let error = expectation.place.error(format!("this holds for `{actor}` in {runs} of {of} runs"));
    let (field, inputs): (_, Vec<_>) = match turns_of(level, inputs, *tick) {
        Some(turns) => ("turns", turns.iter().map(ToString::to_string).collect()),
        None => {
            ("inputs", inputs.iter().map(|(tick, input)| format!("({tick}, {input})")).collect())
        }
    };
    format!("\n{error}\n  on tick {tick}, with {field}: [{}]", printable(&inputs.join(", ")))
}
