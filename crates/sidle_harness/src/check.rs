//! Finds what is wrong with files, without running them.

use std::collections::HashSet;
use std::path::Path;

use sidle::format::{Diagnostic, FileKind};
use sidle::{Diagnostics, Loader};

/// Every fault in a file of any kind, and in those that it uses.
pub fn check_file(loader: &Loader, path: &Path) -> Vec<Diagnostic> {
    let load = || -> Result<(), Diagnostics> {
        let source = loader.source(path)?;
        match source.kind() {
            FileKind::Behaviour => loader.behaviour_from(&source).map(drop),
            FileKind::Level | FileKind::Replay => loader.replay_from(&source).map(drop),
        }
    };
    load().err().into_iter().flatten().collect()
}

/// Each fault once, however many files led to it and however they spelt its path.
pub fn distinct(faults: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    let is_new = |fault: &Diagnostic| {
        let file = fault.path.canonicalize().unwrap_or_else(|_| fault.path.clone());
        let position = fault.position().map(|at| (at.line, at.column));
        seen.insert((file, position, fault.message.clone()))
    };
    faults.into_iter().filter(is_new).collect()
}
