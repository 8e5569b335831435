//! The disk, with a note of what one load found there.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxBuildHasher;
use sidle_format::{Disk, Files};

use super::Alarm;

#[derive(Clone)]
pub(super) struct TrackedFiles {
    /// Relative paths start here, even once the current folder has been replaced by another.
    home: PathBuf,
    alarm: Sender<Alarm>,
    notes: Arc<Mutex<Notes>>,
}

#[derive(Default)]
struct Notes {
    found: BTreeMap<PathBuf, PathState>,
    /// The load is over, so that whatever is read now is a behaviour that a host has asked for.
    loaded: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum PathState {
    /// Times are coarse, so two quick saves may differ in their text alone.
    File {
        saved: Option<SystemTime>,
        text: u64,
    },
    Unreadable(io::ErrorKind),
    Folder(bool),
}

impl TrackedFiles {
    pub fn new(home: PathBuf, alarm: Sender<Alarm>) -> Self {
        Self { home, alarm, notes: Arc::default() }
    }

    /// One for the next load.
    pub fn afresh(&self) -> Self {
        Self::new(self.home.clone(), self.alarm.clone())
    }

    /// From now on, raises the alarm when another file is read, so that it is watched too.
    pub fn expect_more(&self) {
        self.notes().loaded = true;
    }

    /// Every path that was looked at, found or not.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.notes().found.keys().cloned().collect()
    }

    /// Whether a file that was read is gone.
    pub fn has_lost_a_file(&self) -> bool {
        let found = self.notes().found.clone();
        found.iter().any(|(path, found)| matches!(found, PathState::File { .. }) && !path.exists())
    }

    /// Whether the same load would now find something else. It reads each file, since a network
    /// drive may answer a question about times from its cache.
    pub fn is_stale(&self) -> bool {
        let found = self.notes().found.clone();
        found.into_iter().any(|(path, found)| match found {
            PathState::Folder(was) => was != Disk.is_folder(&path),
            _ => found != read(&path).0,
        })
    }

    fn note(&self, path: PathBuf, found: PathState) {
        let mut notes = self.notes();
        if notes.loaded && !notes.found.contains_key(&path) {
            self.alarm.send(Alarm::Look).ok();
        }
        notes.found.entry(path).or_insert(found);
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read(path: &Path) -> (PathState, io::Result<Vec<u8>>) {
    // The time comes second, or a save between the two would be loaded twice.
    let (bytes, saved) = (Disk.read(path), path.metadata().and_then(|file| file.modified()).ok());
    match bytes {
        Ok(bytes) => (PathState::File { saved, text: FxBuildHasher.hash_one(&bytes) }, Ok(bytes)),
        Err(error) => (PathState::Unreadable(error.kind()), Err(error)),
    }
}

impl Files for TrackedFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.home.join(path);
        let (found, bytes) = read(&path);
        self.note(path, found);
        bytes
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let inside = Disk.list(&self.home.join(folder))?;
        Some(inside.iter().filter_map(|path| Some(folder.join(path.file_name()?))).collect())
    }

    fn is_folder(&self, path: &Path) -> bool {
        let path = self.home.join(path);
        let is_folder = Disk.is_folder(&path);
        self.note(path, PathState::Folder(is_folder));
        is_folder
    }

    fn folders_above(&self, file: &Path) -> Vec<PathBuf> {
        Disk.folders_above(&self.home.join(file))
    }

    fn link_target(&self, file: &Path) -> Option<PathBuf> {
        Disk.link_target(&self.home.join(file))
    }
}
