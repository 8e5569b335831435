//! Standard output and standard error. Colour shows only on a terminal.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;

use anstyle::{Ansi256Color, AnsiColor, RgbColor, Style};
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
