//! Writes files so that nobody ever finds half of one, and nothing else is lost to them.

mod kind;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sidle::format::Diagnostic;
use tempfile::{Builder, NamedTempFile};

pub use self::kind::OutputKind;

/// A place that has been found fit for one kind of file, before the work of making it.
pub struct Output {
    path: PathBuf,
    kind: OutputKind,
    /// A pipe or a device is opened at once, as a shell would, so that its reader always sees an end.
    stream: Option<File>,
}

impl Output {
    /// Makes sure that [`Self::write`] may and can write there. It leaves nothing behind.
    ///
    /// # Errors
    /// Those of [`Self::check`], and when the path can't be written.
    pub fn open(path: &Path, kind: OutputKind, inputs: &[PathBuf]) -> Result<Self, Diagnostic> {
        Self::check(path, kind, inputs)?;
        let stream = match Self::is_stream(path) {
            true => File::options().write(true).open(path).map(Some),
            false => try_writing(path).map(|()| None),
        };
        let stream = stream.map_err(|error| cannot_write(path, &error))?;
        Ok(Self { path: path.to_owned(), kind, stream })
    }

    /// Refuses a path that leads to one of the `inputs`, by any link or spelling, or to an
    /// existing file of another kind.
    pub fn check(path: &Path, kind: OutputKind, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
        if Self::is_stream(path) {
            return Ok(());
        }
        let target = destination(path).map_err(|error| cannot_write(path, &error))?;
        let refuse = |what: String| {
            let error = Diagnostic::about(path, format!("{kind} would overwrite {what}"));
            Err(error.hint(kind.advice()))
        };
        if let Some(input) = inputs.iter().find(|input| leads_to(input, &target)) {
            return refuse(format!("`{}`, which this command reads", input.display()));
        }
        match kind.may_replace(&target) {
            Ok(true) => Ok(()),
            Ok(false) => refuse("a file of another kind".into()),
            Err(error) => Err(cannot_write(path, &error)),
        }
    }

    /// Whether a path leads to a pipe, a device or the like, which is written to and never replaced.
    pub fn is_stream(path: &Path) -> bool {
        // A file with no name can be reached through `/dev/stdout`.
        let is_nameless = || path.canonicalize().is_err();
        path.metadata().is_ok_and(|found| !found.is_dir() && (!found.is_file() || is_nameless()))
    }

    /// Where it writes, as that was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the whole file, unless one of another kind has come there meanwhile. It follows links,
    /// makes missing folders, and keeps the permissions of a file that it replaces.
    pub fn write(&self, contents: &[u8]) -> Result<(), Diagnostic> {
        if let Some(stream) = &self.stream {
            return pour(stream, contents).map_err(|error| cannot_write(&self.path, &error));
        }
        Self::check(&self.path, self.kind, &[])?;
        let write = || {
            let target = destination(&self.path)?;
            Ok(draft_of(&target, contents)?.persist(&target).map(drop)?)
        };
        write().map_err(|error| cannot_write(&self.path, &error))
    }
}

/// Writes a file, unless there is one.
pub fn write_new_file(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        let target = destination(path)?;
        Ok(draft_of(&target, contents)?.persist_noclobber(&target).map(drop)?)
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// How a file that is to be written at `from` names `file`.
pub fn way_to(file: &Path, from: &Path) -> Option<String> {
    let file = real_folder_of(file).ok()?.join(file.file_name()?);
    // There is no telling where a file that goes down a pipe will be kept.
    let way = match Output::is_stream(from) {
        true => file,
        false => pathdiff::diff_paths(file, destination(from).ok()?.parent()?)?,
    };
    Some(way.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Finds out whether a file could be written there now. It leaves nothing behind.
fn try_writing(path: &Path) -> io::Result<()> {
    let target = destination(path)?;
    let nearest = target.ancestors().skip(1).find(|folder| folder.exists());
    draft_in(nearest.unwrap_or(&target))?.write_all(b"\n")
}

/// The folder that holds a file, with no links or dots in its path. It needn't exist yet.
pub(crate) fn real_folder_of(path: &Path) -> io::Result<PathBuf> {
    resolve(folder_of(&std::path::absolute(path)?), &mut 0)
}

/// The ordinary file that a path leads to, or would once it was made.
pub(crate) fn destination(path: &Path) -> io::Result<PathBuf> {
    let target = resolve(&std::path::absolute(path)?, &mut 0)?;
    if target.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::other("it is a folder"));
    }
    if Output::is_stream(&target) {
        return Err(io::Error::other("it is a pipe or a device"));
    }
    Ok(target)
}

/// As `canonicalize`, but for a path whose end, or whose link's end, may be missing.
fn resolve(path: &Path, links: &mut u32) -> io::Result<PathBuf> {
    const MOST_LINKS: u32 = 40;
    let folder = match (path.canonicalize(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            resolve(folder, links)?
        }
        (real, _) => return real,
    };
    // Only `..` has no name.
    let Some(name) = path.file_name() else { return Ok(folder_of(&folder).to_owned()) };
    let entry = folder.join(name);
    let Ok(target) = entry.read_link() else { return Ok(entry) };
    *links += 1;
    if *links > MOST_LINKS {
        return Err(io::Error::other("its links go round in a circle"));
    }
    resolve(&folder.join(target), links)
}

/// An input that is missing counts too: a file there would take the place of a built-in behaviour.
fn leads_to(input: &Path, target: &Path) -> bool {
    destination(input).is_ok_and(|input| {
        input == target || same_file::is_same_file(input, target).unwrap_or(false)
    })
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The whole file under another name, beside the `target` that it is to become.
fn draft_of(target: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(target))?;
    let draft = draft_in(folder_of(target))?;
    let mut file = draft.as_file();
    if let Ok(old) = target.metadata() {
        // Only the superuser may give a file away, and some drives have no modes at all.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(file, None, Some(old.gid())).ok();
            fchown(file, Some(old.uid()), None).ok();
        }
        file.set_permissions(old.permissions()).ok();
    }
    file.write_all(contents)?;
    file.sync_all()?;
    Ok(draft)
}

fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Opened as any other file is, so that it gets the usual permissions and plain errors.
    Builder::new().make_in(folder, |path| File::create_new(path))
}

fn pour(mut stream: &File, contents: &[u8]) -> io::Result<()> {
    match stream.write_all(contents) {
        // Whoever was reading has all that they want.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::about(path, format!("can't write this file: {error}"))
}
