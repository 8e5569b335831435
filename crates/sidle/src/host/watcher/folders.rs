//! Asks the system for events about some files, so that most saves are seen at once.
//!
//! Invariant: this is only a short cut. The files are also polled, so a watch that is refused or
//! stays silent is no error.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, PoisonError, RwLock};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Alarm;

pub(super) struct Folders {
    watcher: Option<RecommendedWatcher>,
    watched: Arc<RwLock<WatchSet>>,
}

impl Folders {
    pub fn new(alarm: Sender<Alarm>) -> Self {
        let watched = Arc::<RwLock<WatchSet>>::default();
        let shared = watched.clone();
        let handle = move |event: notify::Result<Event>| {
            let watched = shared.read().unwrap_or_else(PoisonError::into_inner);
            let matters = |event: Event| {
                event.need_rescan() || event.paths.iter().any(|path| watched.includes(path))
            };
            if event.is_ok_and(matters) {
                alarm.send(Alarm::Look).ok();
            }
        };
        let without_reads = Config::default().with_event_kinds(EventKindMask::CORE);
        Self { watcher: RecommendedWatcher::new(handle, without_reads).ok(), watched }
    }

    /// Watches for changes to these absolute paths, and nothing else.
    pub fn cover(&mut self, paths: &[PathBuf]) {
        let Some(watcher) = &mut self.watcher else { return };
        let new = WatchSet::in_paths(paths);
        let old = std::mem::replace(
            &mut *self.watched.write().unwrap_or_else(PoisonError::into_inner),
            new.clone(),
        );
        // A folder of the same name may be another folder by now.
        for folder in &old.folders {
            watcher.unwatch(folder).ok();
        }
        for folder in &new.folders {
            watcher.watch(folder, RecursiveMode::NonRecursive).ok();
        }
    }
}

/// The folders to watch, and the names whose events count.
#[derive(Clone, Default)]
struct WatchSet {
    folders: BTreeSet<PathBuf>,
    names: BTreeSet<String>,
}

impl WatchSet {
    /// A watch on a file ends when an editor replaces it, so each is watched through its folder.
    /// Those further up are left to polling: macOS allows a whole process about 21 folders.
    fn in_paths(paths: &[PathBuf]) -> Self {
        let targets = Vec::from_iter(paths.iter().filter_map(|path| path.canonicalize().ok()));
        let mut watched = Self::default();
        for path in paths.iter().chain(&targets) {
            let nearest = path.ancestors().skip(1).find_map(|above| above.canonicalize().ok());
            watched.folders.extend(nearest);
            watched.names.extend(path.ancestors().filter_map(folded_name));
        }
        watched
    }

    fn includes(&self, path: &Path) -> bool {
        folded_name(path).is_some_and(|name| self.names.contains(&name))
    }
}

/// An event spells a name as the disk does, which may be in another case than the level's.
fn folded_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().to_lowercase())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_the_nearest_folders_are_watched() {
        let scratch = tempfile::tempdir().unwrap();
        let game = scratch.path().canonicalize().unwrap().join("far/down/game");
        fs::create_dir_all(game.join("levels")).unwrap();
        let paths = ["levels/hall.ron", "levels/../levels/cave.tmx", "behaviours/bats/small.ron"];
        let watched = WatchSet::in_paths(&paths.map(|path| game.join(path)));
        assert_eq!(watched.folders, BTreeSet::from([game.join("levels"), game]));
    }

    #[test]
    fn an_event_counts_in_whatever_case_it_is_spelt() {
        let watched = WatchSet::in_paths(&["/game/behaviours/Élan.ron".into()]);
        assert!(watched.includes("/Game/Behaviours/éLAN.RON".as_ref()));
        assert!(!watched.includes("/game/behaviours/other.ron".as_ref()));
    }
}
