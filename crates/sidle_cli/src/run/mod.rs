//! `sidle run`.

pub mod picture;
mod summary;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use sidle::format::Replay;
use sidle::{Loader, Sim, Watcher};
use sidle_harness::{Event, Explainer, RuleLine, Session, write_json_line};

use self::picture::Picture;
use crate::console::{self, FAINT, styled};
use crate::exit::{Error, Interrupt, Result, Status};
use crate::progress;

/// Run a level or a replay as fast as possible, and show what happened
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle run levels/tour.ron                      The map with paths, and a summary
  sidle run levels/tour.ron --watch              The same again on each save
  sidle run levels/tour.ron --explain zombie     Why one actor did what it did
  sidle run levels/tour.ron --explain snake --why-not 9 --from 20 --to 40
                                                 Why its rule on line 9 didn't fire then
  sidle run levels/tour.ron --json --every 50    Every actor, once a second")]
pub struct Run {
    /// A level, or a replay with its inputs
    #[arg(value_name = "LEVEL_OR_REPLAY")]
    file: PathBuf,
    /// Stop after N ticks, if not won or lost before [default: a replay's own, or 10 seconds]
    #[arg(long, visible_alias = "to", value_name = "N")]
    ticks: Option<u32>,
    /// Use this seed in place of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    custom: crate::stand_ins::Custom,
    /// Print a line of JSON for each tick
    #[arg(long, conflicts_with = "quiet")]
    json: bool,
    /// With --json, print only tick 0, every Kth tick and the last
    #[arg(long, value_name = "K", requires = "json")]
    every: Option<NonZeroU32>,
    /// Print only the summary's last line: tick, outcome, hash
    #[arg(long, short)]
    quiet: bool,
    /// Tell what this actor tried, what stopped it and which rules fired
    #[arg(long, value_name = "ACTOR", conflicts_with = "json")]
    explain: Option<String>,
    /// With --explain, tell why the rule on this line of its behaviour didn't fire: LINE or FILE:LINE
    #[arg(long, value_name = "LINE", requires = "explain")]
    why_not: Option<RuleLine>,
    /// With --explain, start at this tick
    #[arg(long, value_name = "N", requires = "explain")]
    from: Option<u32>,
    /// Run again on each save of a file that it uses, until Ctrl-C
    #[arg(long, short)]
    watch: bool,
}

impl Run {
    pub fn execute(self) -> Result {
        if self.watch {
            return self.on_each_save();
        }
        let replay =
            self.custom.given_to(Loader::default()).with_seed(self.seed).replay(&self.file)?;
        let interrupt = Interrupt::catch()?;
        self.once(&replay, &|| interrupt.status().is_some())?;
        Ok(interrupt.status().unwrap_or(Status::Done))
    }

    /// A save during a run cuts it short. An error in the files is shown, and waited out.
    fn on_each_save(&self) -> Result {
        const NAP: Duration = Duration::from_millis(50);
        const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
        let (file, seed, interrupt) = (self.file.clone(), self.seed, Interrupt::catch()?);
        let custom = self.custom.clone();
        let (watcher, first) =
            Watcher::new(move |loader| custom.given_to(loader).with_seed(seed).replay(&file))?;
        let stop = || interrupt.status().is_some() || watcher.has_news();
        let mut saved = Some(first);
        loop {
            if let Some(version) = saved {
                if version.is_ok() && io::stdout().is_terminal() {
                    write!(io::stdout(), "{CLEAR_SCREEN}")?;
                }
                match version.map_err(Error::Files).and_then(|replay| self.once(&replay, &stop)) {
                    Err(Error::Files(faults)) => console::complain(faults),
                    ran => ran?,
                }
                console::complain(styled(FAINT, "Watching for saves. Ctrl-C ends.\n"));
            }
            if let Some(status) = interrupt.status() {
                return Ok(status);
            }
            saved = watcher.wait(NAP);
        }
    }

    /// Runs to the end, or until `stop` says so, and prints what was asked for.
    fn once(&self, replay: &Replay, stop: &dyn Fn() -> bool) -> Result<()> {
        console::warn_of(&replay.level);
        let ticks = self.ticks.unwrap_or(replay.ticks);
        let runner = Runner { session: Session::replaying(replay)?, ticks, stop };
        if self.json {
            return print_json(runner, self.every.map_or(1, NonZeroU32::get));
        }
        if let Some(actor) = &self.explain {
            let sim = runner.session.sim();
            let explainer = Explainer::new(sim, actor)?.from_tick(self.from.unwrap_or(0));
            let explainer = match &self.why_not {
                Some(line) => explainer.why_not(sim, line)?,
                None => explainer,
            };
            return print_explanation(runner, explainer);
        }
        let mut out = anstream::stdout().lock();
        let mut picture = (!self.quiet).then(|| Picture::around(runner.session.sim(), None));
        let session = runner.finish(true, |sim| {
            picture.iter_mut().for_each(|picture| picture.record(sim));
            Ok(())
        })?;
        if let Some(picture) = picture {
            writeln!(out, "{}", picture.draw(session.sim()))?;
            writeln!(out, "{}", summary::actors(session.sim()))?;
        }
        Ok(writeln!(out, "{}", summary::last_line(session.sim()))?)
    }
}

/// A run, and what ends it.
struct Runner<'a> {
    session: Session,
    ticks: u32,
    stop: &'a dyn Fn() -> bool,
}

impl Runner<'_> {
    fn finish(
        mut self,
        show_progress: bool,
        mut after_tick: impl FnMut(&mut Sim) -> io::Result<()>,
    ) -> Result<Session> {
        progress::showing(show_progress.then_some(self.ticks.into()), "ticks", |done| {
            while self.session.is_short_of(self.ticks) && !(self.stop)() {
                done.store(self.session.now().into(), Relaxed);
                self.session.tick()?;
                after_tick(self.session.sim_mut())?;
            }
            Ok(self.session)
        })
    }
}

fn print_json(runner: Runner, every: u32) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let is_due = |sim: &Sim| sim.run().tick().is_multiple_of(every);
    write_json_line(runner.session.sim(), &mut out)?;
    let session = runner.finish(!io::stdout().is_terminal(), |sim| match is_due(sim) {
        true => write_json_line(sim, &mut out),
        false => Ok(()),
    })?;
    if !is_due(session.sim()) {
        write_json_line(session.sim(), &mut out)?;
    }
    Ok(out.flush()?)
}

fn print_explanation(mut runner: Runner, mut explainer: Explainer) -> Result<()> {
    let width = if runner.session.sim().run().turn().is_some() { 19 } else { 15 };
    let print = |events: Vec<Event>| print_events(&events, width);
    print(explainer.observe(runner.session.sim_mut()))?;
    let session =
        runner.finish(!io::stdout().is_terminal(), |sim| print(explainer.observe(sim)))?;
    let tally = explainer.tally();
    print(explainer.finish(session.sim())?)?;
    tally.iter().try_for_each(|line| writeln!(io::stdout(), "\n{line}"))?;
    Ok(writeln!(anstream::stdout(), "\n{}", summary::last_line(session.sim()))?)
}

/// Events of the same ticks go under one label, of this `width`.
fn print_events(events: &[Event], width: usize) -> io::Result<()> {
    for together in events.chunk_by(|a, b| (a.first, a.last) == (b.first, b.last)) {
        let mut label = together[0].when();
        for event in together {
            writeln!(io::stdout(), "{:<width$} {event}", std::mem::take(&mut label))?;
        }
    }
    Ok(())
}
