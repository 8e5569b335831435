//! `sidle play`.

mod keys;
mod screen;
mod terminal;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use sidle::format::Diagnostic;
use sidle::{Loader, Watcher};
use sidle_harness::{Game, Recording, Session, review_level, words};

use self::keys::{KeyAction, Keys};
use self::screen::Screen;
use self::terminal::Terminal;
use crate::exit::{Error, Interrupt, Result, Status};
use crate::{console, output};

const FRAME: Duration = Duration::from_millis(16);

/// Play a level in the terminal, and see each save take effect
#[derive(clap::Args)]
#[command(after_help = "\
Keys:
  arrows, W A S D    Steer. A body goes diagonally on two keys together
  1 to 9             Steer as on a number pad, diagonals too
  X or 5             Let go of the stick, which stops a body; or wait for a turn
  space              The button \"action\"
  P or Enter         Pause, or go on
  N or .             Run one tick
  R                  Restart
  Q, Esc or Ctrl-C   Quit

Examples:
  sidle play levels/tour.ron
  sidle play levels/tour.ron --record tests/mine.replay.ron")]
pub struct Play {
    /// The level to play
    level: PathBuf,
    /// On quitting, save the game since its last restart as a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Use this seed in place of the level's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    custom: crate::stand_ins::Custom,
}

impl Play {
    pub fn execute(self) -> Result {
        let recording = self.recording()?;
        let (path, seed, custom) = (self.level, self.seed, self.custom);
        let (watcher, level) =
            Watcher::new(move |loader| custom.given_to(loader).with_seed(seed).level(&path))?;
        let mut game = Game::new(level?, recording)?;
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(Error::Usage(
                "`sidle play` needs a terminal; `sidle run` works without one",
            ));
        }
        console::warn_of(game.session().sim().level());
        let interrupt = Interrupt::catch_all()?;
        // The recording is saved even if the terminal has gone.
        let played = play(&mut game, &watcher, &interrupt);
        game.finish_turns();
        if let Some(recording) = game.recording() {
            save(recording, game.session())?;
        }
        interrupt.status().map_or_else(|| Ok(played?), Ok)
    }

    fn recording(&self) -> Result<Option<Recording>> {
        let Some(path) = &self.record else { return Ok(None) };
        let loader = self.custom.given_to(Loader::default()).with_seed(self.seed);
        let level = loader.level(&self.level)?;
        output::recording(path, &level, &loader).map(Some)
    }
}

fn save(recording: &Recording, session: &Session) -> Result<()> {
    let path = console::path(recording.path());
    if session.now() == 0 {
        console::complain(format!("no tick was played, so nothing was written to {path}"));
        return Ok(());
    }
    recording.save(session)?;
    let ticks = words::elapsed(session.sim());
    console::complain(format!("recorded {ticks} in {path}"));
    if let Some(warning) = recording.warning() {
        console::complain(warning);
    }
    Ok(())
}

fn play(game: &mut Game, watcher: &Watcher, interrupt: &Interrupt) -> io::Result<Status> {
    let (mut terminal, mut screen, mut keys) =
        (Terminal::open()?, Screen::default(), Keys::default());
    let mut last_frame = Instant::now();
    let mut warnings = review_in_background(game);
    while interrupt.status().is_none() {
        terminal
            .draw(|frame| screen.draw(frame, game, warnings.get().map_or(&[], Vec::as_slice)))?;
        keys.holds_button = game.session().sim().level().catalog().reads_held_buttons();
        while let Some(key) = terminal.key_before(last_frame + FRAME)? {
            let action = match game.session().sim().run().turn() {
                Some(_) => keys::read_turn(key),
                None => keys.read(key, screen.goes_diagonally(game), Instant::now()),
            };
            match action {
                Some(KeyAction::Send(input)) => game.send(input),
                Some(KeyAction::Pause) => game.toggle_pause(),
                Some(KeyAction::Step) => game.step(),
                Some(KeyAction::Restart) => game.restart(),
                Some(KeyAction::Quit) => return Ok(Status::Done),
                None => {}
            }
        }
        let now = Instant::now();
        game.advance(now - std::mem::replace(&mut last_frame, now));
        while let Some(saved) = watcher.poll() {
            game.reload(saved);
            screen.note_reload();
            warnings = review_in_background(game);
        }
    }
    Ok(Status::Done)
}

/// The design warnings of the level in play, once another thread has found them.
fn review_in_background(game: &Game) -> Arc<OnceLock<Vec<Diagnostic>>> {
    let level = game.session().sim().level().clone();
    let warnings = Arc::new(OnceLock::new());
    let shared = warnings.clone();
    rayon::spawn(move || _ = shared.set(review_level(&level).faults()));
    warnings
}
