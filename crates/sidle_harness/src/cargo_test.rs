//! Replays as tests of a user's own `cargo test`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use sidle::Loader;

use crate::{Wanted, find_files, verify_file};

/// The `main` of a test target with `harness = false`. Each replay under the folder is a test,
/// named by its path, that passes as it would under `sidle test`. Finding none is a failure.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     sidle_harness::test_replays("tests")
/// }
/// ```
pub fn test_replays(folder: impl AsRef<Path>) -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), replay_trials(folder)).exit_code()
}

/// The tests of [`test_replays`], to run with others of your own through `libtest-mimic`.
pub fn replay_trials(folder: impl AsRef<Path>) -> Vec<Trial> {
    let found = find_files(&[folder.as_ref().to_owned()], Wanted::Replays);
    let trial = |found: Result<PathBuf, sidle::format::Diagnostic>| {
        let name = found.as_ref().unwrap_or_else(|fault| &fault.path).display().to_string();
        Trial::test(name, move || passes(&found?))
    };
    found.into_iter().map(trial).collect()
}

fn passes(replay: &Path) -> Result<(), Failed> {
    let verdict = verify_file(&Loader::default(), replay)?;
    if verdict.passed() { Ok(()) } else { Err(verdict.into()) }
}
