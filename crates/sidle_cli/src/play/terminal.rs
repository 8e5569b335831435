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

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::env;
    use std::fs::File;
    use std::io::Read;
    use std::process::Command;

    use rustix::pty::{self, OpenptFlags};
    use rustix::termios::tcgetattr;

    use super::*;

    /// The test runs itself again on a terminal of its own, with this set, to do the panicking.
    const IS_CHILD: &str = "SIDLE_PANIC_ON_A_TERMINAL";

    #[test]
    fn a_panic_gives_the_terminal_back_before_its_message() {
        if env::var_os(IS_CHILD).is_some() {
            let _terminal = Terminal::open().unwrap();
            panic!("raw: {}", terminal::is_raw_mode_enabled().unwrap());
        }
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let mut outside = File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&outside).unwrap();
        let inside = File::from(pty::ioctl_tiocgptpeer(&outside, flags).unwrap());
        let modes =
            |inside| tcgetattr(inside).map(|it| (it.input_modes, it.output_modes, it.local_modes));
        let before = modes(&inside).unwrap();

        let [stdin, stdout, stderr] = [(); 3].map(|()| inside.try_clone().unwrap());
        let status = Command::new(env::current_exe().unwrap())
            .args(["a_panic_gives_the_terminal_back", "--nocapture"])
            .envs([(IS_CHILD, "1"), ("RUST_BACKTRACE", "0")])
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr)
            .status();
        assert!(!status.unwrap().success());
        assert_eq!(modes(&inside).unwrap(), before);

        drop(inside);
        let mut shown = Vec::new();
        // Once nobody has it open, a terminal ends in an error.
        outside.read_to_end(&mut shown).ok();
        let shown = String::from_utf8_lossy(&shown);
        let (enter, pop_flags, leave, cursor) =
            ("\x1b[?1049h", "\x1b[<1u", "\x1b[?1049l", "\x1b[?25h");
        let places = [enter, pop_flags, leave, cursor, "raw: true\r\n"].map(|it| shown.rfind(it));
        assert!(places[0].is_some() && places.is_sorted(), "{shown:?}");
    }
}
