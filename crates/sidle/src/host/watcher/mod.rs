//! Notices when a level's files are saved, and loads each new version on a thread of its own.
//!
//! Invariant: an event only says when to look. Whether to reload is decided by comparing the files
//! with what the last load read, so doubled and reordered events change nothing. It also looks
//! unprompted, since network and WSL drives send no events, and a system may refuse to watch.

mod folders;
mod inbox;
mod tracked_files;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, thread};

use sidle_format::{Diagnostic, Diagnostics, Level, Loader};

use self::folders::Folders;
use self::inbox::Inbox;
use self::tracked_files::TrackedFiles;

/// The events of one save come closer together than this.
const SETTLE: Duration = Duration::from_millis(15);
/// A file that never settles is read after this long.
const LONGEST_WAIT: Duration = Duration::from_millis(250);
/// An error is held back for this long, since it may be a save that is half done.
const GRACE: Duration = Duration::from_millis(45);
/// A file must be gone for this long before a built-in behaviour takes its place, since an editor
/// may delete it on the way to saving it.
const ABSENCE: Duration = Duration::from_millis(500);
/// The shortest and the longest wait between two looks that no event has asked for.
const POLL: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(5)];
/// Within those bounds, the wait is this many times as long as a look takes.
const POLL_RATIO: u32 = 100;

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

#[derive(Clone, Copy)]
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
    /// When the current folder is gone, or no thread can be started.
    pub fn new(
        load: impl Fn(Loader) -> Result<T, Diagnostics> + Send + 'static,
    ) -> Result<(Self, Result<T, Diagnostics>), Diagnostics> {
        let (alarm, alarms) = mpsc::channel();
        let home = env::current_dir().map_err(cannot_watch)?;
        let files = TrackedFiles::new(home, alarm.clone());
        let inbox = Arc::new(Inbox::new());
        let mut worker = Worker {
            load: Box::new(load),
            folders: Folders::new(alarm.clone()),
            last_good: files.clone(),
            files,
            inbox: inbox.clone(),
            alarms,
        };
        let first = worker.load();
        worker.last_good = worker.files.clone();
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
    /// What the latest load read.
    files: TrackedFiles,
    /// What the version that the host is running read.
    last_good: TrackedFiles,
    inbox: Arc<Inbox<T>>,
    alarms: Receiver<Alarm>,
}

/// A version that is given to the host when it is due, unless the files change first.
struct PendingVersion<T> {
    version: Result<T, Diagnostics>,
    due: Instant,
}

impl<T> Worker<T> {
    fn load(&mut self) -> Result<T, Diagnostics> {
        self.files = self.files.afresh();
        let loaded = (self.load)(Loader::new(self.files.clone()));
        self.files.expect_more();
        loaded
    }

    fn reload(&mut self) -> PendingVersion<T> {
        let version = self.load();
        let delay = match version {
            Err(_) => GRACE,
            Ok(_) if self.last_good.has_lost_a_file() => ABSENCE,
            Ok(_) => Duration::ZERO,
        };
        PendingVersion { version, due: Instant::now() + delay }
    }

    fn work(mut self) {
        let mut pending = None;
        let mut alarm = Some(Alarm::Look);
        loop {
            // Watching comes before comparing, so that no save falls between the two.
            if alarm.is_some() {
                self.folders.cover(&self.files.paths());
            }
            let looked = Instant::now();
            let is_stale = self.files.is_stale();
            let pause = (looked.elapsed() * POLL_RATIO).clamp(POLL[0], POLL[1]);
            if is_stale {
                pending = Some(self.reload());
            }
            if let Some(ready) = pending.take_if(|pending| pending.due <= Instant::now()) {
                if ready.version.is_ok() {
                    self.last_good = self.files.clone();
                }
                self.inbox.put(ready.version);
            }
            alarm = match &pending {
                // The new version may have read other files.
                _ if is_stale => Some(Alarm::Look),
                Some(pending) => {
                    let wait = pending.due.saturating_duration_since(Instant::now());
                    self.alarms.recv_timeout(wait).ok()
                }
                None => self.alarms.recv_timeout(pause).ok(),
            };
            if !self.settle(alarm) {
                return;
            }
        }
    }

    /// Waits for the alarms that follow this one to stop. False if the watcher has been dropped.
    fn settle(&self, mut alarm: Option<Alarm>) -> bool {
        let started = Instant::now();
        while matches!(alarm, Some(Alarm::Look)) && started.elapsed() < LONGEST_WAIT {
            alarm = self.alarms.recv_timeout(SETTLE).ok();
        }
        !matches!(alarm, Some(Alarm::Stop))
    }
}

fn cannot_watch(error: impl std::error::Error) -> Diagnostic {
    Diagnostic::about(".".as_ref(), format!("can't watch for saves: {error}"))
}
