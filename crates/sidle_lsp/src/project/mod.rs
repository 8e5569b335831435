//! The files that the server knows: those that are open, and those on disk around them.

mod file;
mod lineage;
mod lines;
mod mentions;
mod references;
mod store;

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::{Loader, Source};
use walkdir::{DirEntry, WalkDir};

pub use self::file::{BUILT_IN, File};
pub use self::lineage::Behaviour;
pub use self::lines::{Encoding, Lines};
pub use self::mentions::{Mention, Owner, is_identifier};
pub use self::references::Occurrence;
use self::store::Unsaved;
pub use self::store::{Stamp, real_path, stamp};

/// Paths here are all [real](real_path).
#[derive(Default)]
pub struct Project {
    /// The editor's workspace.
    pub folders: Vec<PathBuf>,
    open: FxHashMap<PathBuf, File>,
    saved: FxHashMap<PathBuf, (Stamp, File)>,
}

impl Project {
    /// A search looks at no more entries under one folder, in case that is a whole disk.
    const MOST_ENTRIES: usize = 200_000;

    /// Takes the editor's text for a file, in place of the disk's.
    pub fn set_text(&mut self, path: &Path, text: String) {
        let mut file = File::new(Source::from_editor(path, text));
        // With the file itself in the store, a folder that holds nothing else counts.
        let loader = Loader::new(Unsaved(self.sources().chain([file.source.clone()]).collect()));
        file.library = loader.behaviours_folder(file.level.as_deref().unwrap_or(path));
        self.open.insert(path.to_owned(), file);
    }

    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
    }

    fn sources(&self) -> impl Iterator<Item = Source> {
        self.open.values().map(|file| file.source.clone())
    }

    /// Reads files as they are now, saved or not.
    pub fn loader(&self) -> Loader {
        Loader::new(Unsaved(self.sources().collect()))
    }

    pub fn file(&self, path: &Path) -> Option<&File> {
        let built_in = || BUILT_IN.values().find(|file| file.path() == path);
        let saved = || self.saved.get(path).map(|(_, file)| file);
        self.open.get(path).or_else(saved).or_else(|| path.is_relative().then(built_in)?)
    }

    /// `file`, and the other files of its project.
    pub fn around<'a>(&'a self, file: &'a File) -> impl Iterator<Item = &'a File> {
        let closed = self.saved.iter().filter(|(path, _)| !self.open.contains_key(*path));
        let all = self.open.values().chain(closed.map(|(_, (_, file))| file));
        let bytes = |file: &'a File| file.library.as_ref().map(|path| path.as_os_str());
        let is_other = move |other: &&'a File| {
            bytes(other) == bytes(file) && other.path().as_os_str() != file.path().as_os_str()
        };
        [file].into_iter().chain(all.filter(is_other))
    }

    /// Catches up with the disk, and says whether anything had changed.
    pub fn refresh(&mut self) -> bool {
        let (loader, disk) = (self.loader(), Loader::default());
        let mut libraries = FxHashMap::default();
        let mut locate = |file: &mut File| {
            let path = file.level.as_deref().unwrap_or(file.source.path());
            let known = libraries.entry(path.parent().map(Path::to_owned));
            file.library.clone_from(known.or_insert_with(|| loader.behaviours_folder(path)));
        };
        self.open.values_mut().for_each(&mut locate);
        let (mut before, mut has_changed) = (std::mem::take(&mut self.saved), false);
        for path in self.paths() {
            let stamp = stamp(&path);
            let kept = before.remove(&path).filter(|(old, _)| *old == stamp);
            has_changed |= kept.is_none();
            let read = || File::new(disk.source(&path).unwrap_or_else(|_| Source::new(&path, "")));
            let mut file = kept.map_or_else(read, |(_, file)| file);
            locate(&mut file);
            self.saved.insert(path, (stamp, file));
        }
        has_changed || !before.is_empty()
    }

    /// The RON files of the workspace and of the open files' projects, and the open replays' levels.
    fn paths(&self) -> FxHashSet<PathBuf> {
        let projects = self.open.values().filter_map(|file| file.library.as_deref()?.parent());
        let mut roots = Vec::from_iter(self.folders.iter().map(PathBuf::as_path).chain(projects));
        roots.sort();
        roots.dedup_by(|inner, outer| {
            let way = inner.strip_prefix(outer);
            way.is_ok_and(|way| !way.iter().any(|part| is_ignored(&part.to_string_lossy())))
        });
        let is_wanted = |entry: &DirEntry| {
            entry.depth() == 0 || !is_ignored(&entry.file_name().to_string_lossy())
        };
        let walk = |root| {
            let entries = WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted);
            entries.take(Self::MOST_ENTRIES).flatten().filter(|entry| entry.file_type().is_file())
        };
        let is_ron =
            |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"));
        let found = roots.into_iter().flat_map(walk).map(DirEntry::into_path).filter(is_ron);
        let levels = self.open.values().filter_map(|file| file.level.clone());
        found.chain(levels.filter(|level| level.is_file())).collect()
    }
}

fn is_ignored(name: &str) -> bool {
    name.starts_with('.') || name == "target" || name == "node_modules"
}
