//! Takes the terminal over, and gives it back as it was however the game ends.

use std::mem::ManuallyDrop;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;
use std::{io, panic, thread};

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    self, KeyEvent, KeyboardEnhancementFlags as Flags, PopKeyboardEnhancementFlags,
    PushKeyboardEnhancementFlags,
};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::{DefaultTerminal, Frame};

pub struct Terminal {
    /// Its own `drop` panics if the terminal has hung up.
    screen: ManuallyDrop<DefaultTerminal>,
    keys: Receiver<io::Result<KeyEvent>>,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let screen = ManuallyDrop::new(DefaultTerminal::new(CrosstermBackend::new(io::stdout()))?);
        let (sender, keys) = mpsc::channel();
        let opened = Self { screen, keys };
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        // Asks for key releases. A terminal that has none to give ignores it.
        let releases = Flags::DISAMBIGUATE_ESCAPE_CODES | Flags::REPORT_EVENT_TYPES;
        execute!(io::stdout(), PushKeyboardEnhancementFlags(releases)).ok();
        // Reading from a terminal that has hung up never returns, so the game must not do it itself.
        thread::Builder::new().spawn(move || {
            let events = std::iter::repeat_with(event::read);
            let mut keys =
                events.filter_map(|read| read.map(|event| event.as_key_event()).transpose());
            keys.try_for_each(|key| sender.send(key))
        })?;
        Ok(opened)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.screen.draw(draw).map(drop)
    }

    /// The next key, if one is waiting or comes in time.
    pub fn key_before(&self, deadline: Instant) -> io::Result<Option<KeyEvent>> {
        self.keys.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok().transpose()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Each part is tried, whatever came of the others.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        execute!(io::stdout(), PopKeyboardEnhancementFlags).ok();
        execute!(io::stdout(), LeaveAlternateScreen, cursor::Show).ok();
        terminal::disable_raw_mode().ok();
    }
}
