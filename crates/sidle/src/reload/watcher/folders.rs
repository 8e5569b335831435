//! Watches every folder on the way to some files.
//!
//! A watch on a file ends when an editor replaces the file, and a watch on its folder ends when the
//! folder is replaced. The folder above always sees it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, PoisonError, RwLock};

use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Alarm;

pub(super) struct Folders {
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    /// Each file, folder and link on the way. Events about anything else are dropped.
    steps: Arc<RwLock<BTreeSet<PathBuf>>>,
}

impl Folders {
    pub fn new(alarm: Sender<Alarm>) -> notify::Result<Self> {
        let steps = Arc::<RwLock<BTreeSet<PathBuf>>>::default();
        let shared = steps.clone();
        let handle = move |event: notify::Result<Event>| {
            let steps = shared.read().unwrap_or_else(PoisonError::into_inner);
            let matters = |event: Event| {
                event.need_rescan() || event.paths.iter().any(|path| steps.contains(path))
            };
            if event.ok().is_none_or(matters) {
                alarm.send(Alarm::Look).ok();
            }
        };
        let without_reads = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(handle, without_reads)?;
        Ok(Self { watcher, watched: BTreeSet::new(), steps })
    }

    /// Watches the ways to these absolute paths, as they are now, and nothing else.
    pub fn cover(&mut self, paths: &[PathBuf]) -> notify::Result<()> {
        loop {
            let steps = steps_to(paths);
            steps.clone_into(&mut self.steps.write().unwrap_or_else(PoisonError::into_inner));
            // A folder of the same name may be another folder by now.
            for folder in std::mem::take(&mut self.watched) {
                self.watcher.unwatch(&folder).ok();
            }
            self.watched =
                steps.iter().filter_map(|step| step.parent()).map(Path::to_owned).collect();
            for folder in &self.watched {
                self.watcher.watch(folder, RecursiveMode::NonRecursive).or_else(excuse)?;
            }
            if steps == steps_to(paths) {
                return Ok(());
            }
        }
    }
}

/// A folder may have just gone, or be one that can be passed through but not read.
fn excuse(error: notify::Error) -> notify::Result<()> {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match &error.kind {
        ErrorKind::PathNotFound => Ok(()),
        ErrorKind::Io(cause)
            if matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied) =>
        {
            Ok(())
        }
        _ => Err(error),
    }
}

/// Every entry that the system passes in finding these paths, through links, up to the first
/// that is missing.
fn steps_to(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    let (mut steps, mut ways) = (BTreeSet::new(), paths.to_vec());
    while let Some(way) = ways.pop() {
        let entries = way
            .ancestors()
            .filter_map(|step| Some((step.parent()?.canonicalize().ok()?, step.file_name()?)));
        for (folder, name) in entries {
            let step = folder.join(name);
            if steps.insert(step.clone()) {
                ways.extend(step.read_link().map(|target| folder.join(target)));
            }
        }
    }
    steps
}
