//! Turns the paths that a user names into files.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use sidle::format::Diagnostic;
use walkdir::{DirEntry, WalkDir};

use crate::Golden;

/// What to look for in folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// `*.replay.ron`.
    Replays,
    /// `*.ron`.
    Everything,
}

impl Wanted {
    fn ending(self) -> &'static str {
        match self {
            Self::Replays => ".replay.ron",
            Self::Everything => ".ron",
        }
    }
}

/// Each named file, and the wanted files in each named folder in order of name, once each.
/// Hidden files and folders, and `target`, are passed over. A path that can't be searched gives
/// an error in its turn, and so does a folder with no replay when those are wanted, or finding nothing at all.
pub fn find_files(paths: &[PathBuf], wanted: Wanted) -> Vec<Result<PathBuf, Diagnostic>> {
    let nothing = |folder: &PathBuf| {
        let message = format!("found no `*{}` files in this folder", wanted.ending());
        Err(Diagnostic::about(folder, message))
    };
    let mut found = IndexMap::new();
    for root in paths {
        let mut is_empty = true;
        for entry in walk(root) {
            let (path, fault) = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) if entry.depth() > 0 && !is(wanted, entry.path()) => continue,
                Ok(entry) => (entry.into_path(), None),
                Err(error) => {
                    // A link back to a folder above leads to nothing new.
                    let Some(cause) = error.io_error() else { continue };
                    let path = error.path().unwrap_or(root);
                    if error.depth() > 0 && !path.is_dir() && !is(wanted, path) {
                        continue;
                    }
                    (path.to_owned(), Some(format!("can't read this path: {cause}")))
                }
            };
            is_empty = false;
            let plain = path.strip_prefix(".").unwrap_or(&path);
            found.entry(path.canonicalize().unwrap_or(path.clone())).or_insert(match fault {
                Some(fault) => Err(Diagnostic::about(plain, fault)),
                None => Ok(plain.to_owned()),
            });
        }
        if is_empty && wanted == Wanted::Replays {
            found.entry(root.canonicalize().unwrap_or(root.clone())).or_insert(nothing(root));
        }
    }
    if found.is_empty() {
        return paths.iter().map(nothing).collect();
    }
    found.into_values().collect()
}

fn is(wanted: Wanted, path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(wanted.ending())
}

/// In order of name, without what is ignored.
fn walk(root: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> + use<> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry.file_name()))
}

fn is_ignored(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "target"
}

/// Why a search would miss the replay at this real path. The search is taken to start in the
/// current folder, or for a replay outside that, in the replay's own.
pub(crate) fn why_not_found(replay: &Path) -> Option<String> {
    if !is(Wanted::Replays, replay) {
        return Some(format!("its name doesn't end with `{}`", Wanted::Replays.ending()));
    }
    let here = Path::new(".").canonicalize().ok()?;
    let way = replay.strip_prefix(here).ok().or(replay.file_name().map(Path::new))?;
    let ignored = way.iter().find(|name| is_ignored(name))?;
    Some(format!("it passes over `{}`", ignored.display()))
}

/// A warning for each golden in the named folders that has no replay, and so checks nothing.
pub fn stray_goldens(paths: &[PathBuf]) -> Vec<Diagnostic> {
    let files =
        Vec::from_iter(paths.iter().flat_map(|root| walk(root)).flatten().map(DirEntry::into_path));
    let used = HashSet::<_>::from_iter(
        files.iter().filter(|it| is(Wanted::Replays, it)).map(|it| Golden::path_for(it)),
    );
    let goldens = files.iter().filter(|path| path.to_string_lossy().ends_with(".replay.golden"));
    let warning = |path: &PathBuf| {
        let path = path.strip_prefix(".").unwrap_or(path);
        Diagnostic::about(path, "this golden has no replay, so it checks nothing")
            .into_warning()
            .hint("rename it along with its replay, or delete it")
    };
    goldens.filter(|path| !used.contains(*path)).map(warning).collect()
}
