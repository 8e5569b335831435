//! Standard output and standard error. Colour and progress show only on a terminal.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anstyle::{Ansi256Color, AnsiColor, RgbColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use sidle::format::{Color, printable};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// The nearest of the 256 colours that every terminal has.
pub fn indexed(Color([red, green, blue]): Color) -> Ansi256Color {
    anstyle_lossy::rgb_to_xterm(RgbColor(red, green, blue))
}

pub fn styled(style: Style, text: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{style}{text}{style:#}"))
}

pub fn path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Prints a line. That nobody reads it is no error, and must not hide a failure's exit status.
pub fn say(line: impl Display) -> io::Result<()> {
    match anstream::stdout().write_all(format!("{line}\n").as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn complain(line: impl Display) {
    anstream::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

/// A bar that appears once work has gone on for a while, and leaves nothing behind.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    const PATIENCE: Duration = Duration::from_millis(500);

    /// `None` unless standard error is a terminal.
    pub fn new(total: u64, unit: &'static str) -> Option<Self> {
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
        let bar =
            bar.with_style(style.ok()?).with_message(unit).with_finish(ProgressFinish::AndClear);
        (!ProgressDrawTarget::stderr().is_hidden()).then(|| Self { bar, started: Instant::now() })
    }

    pub fn advance(&self) {
        if self.started.elapsed() > Self::PATIENCE && self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }
}

/// Does a job for each item on all cores, and gives the results in the items' order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    unit: &'static str,
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    use rayon::prelude::*;

    let progress = Progress::new(items.len() as u64, unit);
    let results = items.par_iter().with_max_len(1).map(&job);
    results.inspect(|_| progress.iter().for_each(Progress::advance)).collect()
}
