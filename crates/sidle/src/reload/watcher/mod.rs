//! Notices when a level's files are saved, and loads each new version on a thread of its own.
//!
//! Invariant: an event only says when to look. Whether to reload is decided by comparing the files
//! with what the last load read, so lost, doubled and reordered events change nothing.

mod folders;
mod inbox;
mod witness;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, thread};

use sidle_format::{Diagnostic, Diagnostics, Level, Loader};

use self::folders::Folders;
use self::inbox::Inbox;
use self::witness::Witness;

/// The events of one save come closer together than this.
const SETTLE: Duration = Duration::from_millis(15);
/// A file that never settles is read after this long.
const RESTLESS: Duration = Duration::from_millis(250);
/// An error is held back for this long, since it may be a save that is half done.
const GRACE: Duration = Duration::from_millis(45);

/// Gives a new version of a level, or the errors in it, each time that one of its files is saved.
///
/// ```no_run
/// use sidle::{Sim, Watcher};
///
/// let (watcher, level) = Watcher::level("levels/tour.ron")?;
/// let mut sim = Sim::new(level)?;
/// loop {
///     if let Some(Err(errors)) = watcher.poll().map(|saved| sim.reload(saved?)) {
///         eprintln!("{errors}"); // The last good version runs on.
///     }
///     sim.tick()?;
/// }
/// # Ok::<(), sidle::Diagnostics>(())
/// ```
pub struct Watcher<T = Level> {
    inbox: Arc<Inbox<T>>,
    alarm: Sender<Alarm>,
}

enum Alarm {
    Look,
    Stop,
}

impl Watcher {
    /// Loads a level from the disk, and watches it from then on.
    pub fn level(path: impl Into<PathBuf>) -> Result<(Self, Level), Diagnostics> {
        let path = path.into();
        let (watcher, first) = Self::new(move |loader| loader.level(&path))?;
        Ok((watcher, first?))
    }
}

impl<T: AsRef<Level> + Send + 'static> Watcher<T> {
    /// Calls `load` now, and again when any file changes that it reads through the loader that it
    /// is given. A first version with errors is watched too, until it is mended.
    ///
    /// # Errors
    /// When the system won't watch files.
    pub fn new(
        load: impl Fn(Loader) -> Result<T, Diagnostics> + Send + 'static,
    ) -> Result<(Self, Result<T, Diagnostics>), Diagnostics> {
        let (alarm, alarms) = mpsc::channel();
        let home = env::current_dir().map_err(cannot_watch)?;
        let mut worker = Worker {
            load: Box::new(load),
            folders: Folders::new(alarm.clone()).map_err(cannot_watch)?,
            witness: Witness::new(home, alarm.clone()),
            last_good: None,
            inbox: Arc::new(Inbox::new()),
            alarms,
        };
        let (first, inbox) = (worker.load(), worker.inbox.clone());
        worker.folders.cover(&worker.witness.paths()).map_err(cannot_watch)?;
        let thread = thread::Builder::new().name("sidle watcher".into());
        thread.spawn(move || worker.work()).map_err(cannot_watch)?;
        Ok((Self { inbox, alarm }, first))
    }
}

impl<T> Watcher<T> {
    /// What has been saved since the last call, if anything. It never blocks.
    /// Of several good versions that are waiting, it gives only the newest.
    pub fn poll(&self) -> Option<Result<T, Diagnostics>> {
        self.wait(Duration::ZERO)
    }

    /// The same, but waits up to `patience` for a save.
    pub fn wait(&self, patience: Duration) -> Option<Result<T, Diagnostics>> {
        self.inbox.take(patience)
    }

    /// Whether [`Self::poll`] has something to give.
    pub fn has_news(&self) -> bool {
        !self.inbox.is_empty()
    }
}

impl<T> Drop for Watcher<T> {
    fn drop(&mut self) {
        self.alarm.send(Alarm::Stop).ok();
    }
}

struct Worker<T> {
    load: Box<dyn Fn(Loader) -> Result<T, Diagnostics> + Send>,
    folders: Folders,
    witness: Witness,
    last_good: Option<Level>,
    inbox: Arc<Inbox<T>>,
    alarms: Receiver<Alarm>,
}

impl<T: AsRef<Level>> Worker<T> {
    fn load(&mut self) -> Result<T, Diagnostics> {
        self.witness = self.witness.afresh();
        let loader = Loader::new(self.witness.clone());
        let after = self.last_good.as_ref().map(|level| loader.after(level));
        let loaded = (self.load)(after.unwrap_or(loader));
        self.witness.expect_more();
        loaded.inspect(|version| self.last_good = Some(version.as_ref().clone()))
    }

    fn work(mut self) {
        let mut held = None;
        loop {
            // Watching comes before comparing, so that no save falls between the two.
            if let Err(error) = self.folders.cover(&self.witness.paths()) {
                self.inbox.put(Err(cannot_watch(error).into()));
            }
            let alarm = if self.witness.is_stale() {
                held = self.load().map(|version| self.inbox.put(Ok(version))).err();
                Some(Alarm::Look)
            } else if held.is_some() {
                let alarm = self.alarms.recv_timeout(GRACE).ok();
                if let Some(errors) = held.take_if(|_| alarm.is_none()) {
                    self.inbox.put(Err(errors));
                }
                alarm
            } else {
                self.alarms.recv().ok()
            };
            if !self.settle(alarm) {
                return;
            }
        }
    }

    /// Waits for the alarms that follow this one to stop. False if the watcher has been dropped.
    fn settle(&self, mut alarm: Option<Alarm>) -> bool {
        let started = Instant::now();
        while matches!(alarm, Some(Alarm::Look)) && started.elapsed() < RESTLESS {
            alarm = self.alarms.recv_timeout(SETTLE).ok();
        }
        !matches!(alarm, Some(Alarm::Stop))
    }
}

fn cannot_watch(error: impl std::error::Error) -> Diagnostic {
    Diagnostic::about(".".as_ref(), format!("can't watch for saves: {error}"))
}
