//! Standard output and standard error. Colour shows only on a terminal.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstyle::{Ansi256Color, AnsiColor, RgbColor, Style};
use sidle::Level;
use sidle::format::{Color, printable};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Whether a file is being written to standard output.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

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

/// If this output is standard output too, sends what is said to standard error, to keep it whole.
pub fn make_way_for(output: &Path) {
    IS_TAKEN.fetch_or(is_standard_output(output).unwrap_or(false), Relaxed);
}

#[cfg(unix)]
fn is_standard_output(path: &Path) -> io::Result<bool> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    let ours = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata()?;
    let theirs = path.metadata()?;
    // On a terminal the two may mix.
    let is_kept = !ours.file_type().is_char_device();
    Ok(is_kept && (ours.dev(), ours.ino()) == (theirs.dev(), theirs.ino()))
}

#[cfg(not(unix))]
fn is_standard_output(_: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Prints a line. That nobody reads it is no error, and must not hide a failure's exit status.
pub fn say(line: impl Display) -> io::Result<()> {
    if IS_TAKEN.load(Relaxed) {
        complain(line);
        return Ok(());
    }
    match anstream::stdout().write_all(format!("{line}\n").as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Tells what loading a level found amiss, and what stands in for its custom words.
pub fn warn_of(level: &Level) {
    level.warnings().for_each(|warning| complain(format!("{warning}\n")));
    if let Some(summary) = level.stand_ins().and_then(|all| all.summary(level.catalog())) {
        complain(styled(FAINT, format!("note: {}", printable(&summary))));
    }
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn complain(line: impl Display) {
    anstream::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}
