//! Where files come from.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::limits;

/// A store of files: the disk, or a host's own assets.
pub trait Files: Send + Sync + 'static {
    /// A file's bytes. An error of kind `NotFound` lets a behaviour's lookup go on.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The paths directly inside a folder, or `None` if it is not a folder.
    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>>;

    /// Whether there is such a folder. Every load asks this, so it shouldn't cost a listing.
    fn is_folder(&self, path: &Path) -> bool {
        self.list(path).is_some()
    }

    /// The folder that holds `file`, then each one above it.
    fn folders_above(&self, file: &Path) -> Vec<PathBuf> {
        without_dots(file).ancestors().skip(1).map(Path::to_owned).collect()
    }

    /// The file that a symbolic link leads to in the end, or `None` if `file` is no such link.
    fn link_target(&self, _file: &Path) -> Option<PathBuf> {
        None
    }
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let too_big = || {
            let limit = limits::FILE_BYTES >> 20;
            io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("it is over the limit of {limit} MB"),
            )
        };
        let file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        if size > limits::FILE_BYTES {
            return Err(too_big());
        }
        // A pipe or a device has no size to ask for.
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limits::FILE_BYTES { Err(too_big()) } else { Ok(bytes) }
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        // `folders_above` gives the current folder as an empty path.
        let entries = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
        Some(entries.map(|entry| folder.join(entry.file_name())).collect())
    }

    fn is_folder(&self, path: &Path) -> bool {
        Path::new(".").join(path).is_dir()
    }

    fn folders_above(&self, file: &Path) -> Vec<PathBuf> {
        let folder = Path::new(".").join(file.parent().unwrap_or(file));
        let folder = folder.canonicalize().unwrap_or(folder);
        // Messages read best with paths that start from the current folder.
        let here = env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
        folder
            .ancestors()
            .map(|above| above.strip_prefix(&here).unwrap_or(above).to_owned())
            .collect()
    }

    fn link_target(&self, file: &Path) -> Option<PathBuf> {
        file.canonicalize().ok().filter(|_| file.is_symlink())
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    /// Adds or replaces a file.
    pub fn with(mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) -> Self {
        self.0.insert(without_dots(path.as_ref()), contents.into());
        self
    }

    /// For each file under a folder, the entry of the folder that leads to it.
    fn inside(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let plain = without_dots(folder);
        let after = self.0.range((Bound::Excluded(plain.clone()), Bound::Unbounded));
        after.map_while(move |(path, _)| {
            Some(folder.join(path.strip_prefix(&plain).ok()?.iter().next()?))
        })
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&without_dots(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let mut paths = Vec::from_iter(self.inside(folder));
        paths.dedup();
        (!paths.is_empty()).then_some(paths)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.inside(path).next().is_some()
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
