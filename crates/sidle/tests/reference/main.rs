//! Holds the engine and the shipped behaviours to the output of other programs.
//!
//! The data is not part of the project. It is read from `../shared/reference`, beside the
//! repository, and each test prints a skip where that is absent.

#[cfg(feature = "import")]
mod crowds;
#[cfg(feature = "import")]
mod maps;
mod monsters;
#[cfg(feature = "import")]
mod paths;
mod rolling;

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use sidle::format::MemoryFiles;
use sidle::{Loader, Sim};

/// The `count` files of one set that have this extension, or none where the set is absent.
fn files(set: &str, extension: &str, count: usize) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/reference").join(set);
    let Ok(entries) = fs::read_dir(&folder) else {
        eprintln!("skipped: there is no {}", folder.display());
        return Vec::new();
    };
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|found| found == extension));
    files.sort();
    assert_eq!(files.len(), count, "files in {}", folder.display());
    files
}

fn read_json<T: DeserializeOwned>(file: &Path) -> T {
    serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap()
}

/// A level that imports `file`, with more fields for `import` and for the level.
#[cfg(feature = "import")]
fn import(file: &Path, options: &str, fields: &str) -> Result<sidle::Level, sidle::Diagnostics> {
    let text = format!("(import: (file: {file:?}, {options}), {fields})");
    Loader::default().level_from(&sidle::format::Source::new("level.ron", text))
}

/// Starts a level that finds its behaviours in the built-in library.
fn start(level: &str) -> Sim {
    let level = Loader::new(MemoryFiles::default().with("level.ron", level)).level("level.ron");
    level.and_then(Sim::new).unwrap_or_else(|errors| panic!("{errors}"))
}
