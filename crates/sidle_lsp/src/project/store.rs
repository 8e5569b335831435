//! The disk, as the loader should see it while files have unsaved text.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use sidle_format::{Disk, Files, Source};

/// The disk, with the editor's text in place of the files that it has open.
pub struct Unsaved(pub Vec<Source>);

impl Files for Unsaved {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let real = real_path(path);
        match self.0.iter().find(|open| open.path() == real) {
            Some(open) => Ok(open.text().into()),
            None => Disk.read(path),
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let is_new = |path: &&Path| path.parent() == Some(folder) && !path.exists();
        let new =
            Vec::from_iter(self.0.iter().map(Source::path).filter(is_new).map(Path::to_owned));
        let saved = Disk.list(folder).or_else(|| (!new.is_empty()).then(Vec::new))?;
        Some([saved, new].concat())
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path) || self.0.iter().any(|open| open.path().parent() == Some(path))
    }

    fn folders_above(&self, file: &Path) -> Vec<PathBuf> {
        real_path(file).ancestors().skip(1).map(Path::to_owned).collect()
    }

    fn link_target(&self, file: &Path) -> Option<PathBuf> {
        Disk.link_target(file)
    }
}

/// The one spelling of a file's path, whether or not it has been saved yet. The file itself may be a link.
pub fn real_path(path: &Path) -> PathBuf {
    let Some((last, folder)) = path.components().next_back().zip(path.parent()) else {
        return path.to_owned();
    };
    let mut real = folder.canonicalize().unwrap_or_else(|_| real_path(folder));
    match last {
        Component::ParentDir => _ = real.pop(),
        name => real.push(name),
    }
    real
}

/// Changes when a file does. `None` if there is no such file.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
