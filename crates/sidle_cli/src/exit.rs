//! The ways that the program ends.

use std::ffi::c_int;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{fmt, io};

use sidle::Diagnostics;
use sidle::format::Diagnostic;
use signal_hook::{consts, flag};

use crate::console;

/// How a command went. Of two, the greater stands for both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    Failed,
    BadInput,
    Signalled(u8),
}

/// What stops a command short.
pub enum Error {
    Files(Diagnostics),
    Output(io::Error),
    Usage(&'static str),
}

pub type Result<T = Status> = std::result::Result<T, Error>;

impl From<Diagnostics> for Error {
    fn from(faults: Diagnostics) -> Self {
        Self::Files(faults)
    }
}

impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self::Files(fault.into())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Files(faults) => faults.fmt(f),
            Self::Output(error) => write!(f, "error: can't write the output: {error}"),
            Self::Usage(message) => write!(f, "error: {message}"),
        }
    }
}

/// Reports an error, if there is one, and gives the exit status.
pub fn conclude(result: Result) -> ExitCode {
    let status = result.unwrap_or_else(|error| match error {
        // Whoever was reading has all that they want, as `head` has.
        Error::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => Status::Done,
        error => {
            console::complain(error);
            Status::BadInput
        }
    });
    ExitCode::from(match status {
        Status::Done => 0,
        Status::Failed => 1,
        Status::BadInput => 2,
        Status::Signalled(signal) => 128 + signal,
    })
}

/// Has a write past the limit on a file's size fail as one to a full disk does.
pub fn survive_size_limit() {
    #[cfg(unix)]
    flag::register(consts::SIGXFSZ, Arc::default()).ok();
}

/// Does work that writes files. A signal waits until it is done, and so leaves no draft behind.
/// A second one doesn't wait, since a pipe's reader may have stalled.
pub fn undisturbed(work: impl FnOnce() -> Result) -> Result {
    Interrupt::obey_second(&[consts::SIGINT, consts::SIGTERM])?;
    let interrupt = Interrupt::catch_all()?;
    let status = work()?;
    Ok(interrupt.status().unwrap_or(status))
}

/// Turns Ctrl-C and the like into a request to stop, so that a command can finish what it is writing.
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// Catches Ctrl-C. A second one ends the program at once.
    pub fn catch() -> io::Result<Self> {
        Self::obey_second(&[consts::SIGINT])?;
        Self::by(&[consts::SIGINT])
    }

    /// Catches each signal that asks a program to end, for a command that must tidy up.
    pub fn catch_all() -> io::Result<Self> {
        Self::by(&[
            consts::SIGINT,
            consts::SIGTERM,
            #[cfg(unix)]
            consts::SIGHUP,
            #[cfg(unix)]
            consts::SIGQUIT,
        ])
    }

    fn obey_second(signals: &[c_int]) -> io::Result<()> {
        let asked = Arc::new(AtomicBool::new(false));
        for &signal in signals {
            flag::register_conditional_default(signal, asked.clone())?;
            flag::register(signal, asked.clone())?;
        }
        Ok(())
    }

    fn by(signals: &[c_int]) -> io::Result<Self> {
        let caught = Arc::new(AtomicUsize::new(0));
        for &signal in signals {
            flag::register_usize(signal, caught.clone(), signal as usize)?;
        }
        Ok(Self(caught))
    }

    /// The status to end with, once a signal has come.
    pub fn status(&self) -> Option<Status> {
        let signal = self.0.load(Ordering::Relaxed);
        (signal != 0).then_some(Status::Signalled(signal as u8))
    }
}
