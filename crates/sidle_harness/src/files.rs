//! Writes files so that nobody ever finds half of one.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sidle::format::Diagnostic;
use tempfile::{Builder, NamedTempFile};

/// Writes a file, in place of any that is there. A link is followed.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        let target = destination(path)?;
        Ok(draft(&target, contents)?.persist(&target).map(drop)?)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Writes a file, unless there is one.
pub fn write_new_file(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        let target = std::path::absolute(path)?;
        std::fs::create_dir_all(folder_of(&target))?;
        Ok(draft(&target, contents)?.persist_noclobber(&target).map(drop)?)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Where [`write_file`] would put a file, if it could now. It leaves nothing behind.
pub fn try_writing(path: &Path) -> Result<PathBuf, Diagnostic> {
    let write = || destination(path).and_then(|target| draft(&target, b"\n").map(|_| target));
    write().map_err(|error| cannot_write(path, &error))
}

/// The folder that holds a file, with no links or dots in its path.
pub(crate) fn real_folder_of(path: &Path) -> io::Result<PathBuf> {
    folder_of(&std::path::absolute(path)?).canonicalize()
}

fn destination(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.file_name()) {
        (Ok(real), _) if real.is_file() => Ok(real),
        (Err(_), Some(name)) => Ok(real_folder_of(path)?.join(name)),
        _ => Err(io::Error::other("it is a folder or a device")),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn draft(target: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    // Opened as any other file is, so that it gets the usual permissions and plain errors.
    let mut draft = Builder::new().make_in(folder_of(target), |path| File::create_new(path))?;
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::about(path, format!("can't write this file: {error}"))
}
