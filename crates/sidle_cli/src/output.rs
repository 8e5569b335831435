//! What the commands that write a replay have in common.

use std::path::Path;

use sidle::{Level, Loader};
use sidle_harness::Recording;

use crate::console;
use crate::exit::Result;

/// A place for a replay of `level`, which is none of the files that `loader` has read.
pub fn recording(path: &Path, level: &Level, loader: &Loader) -> Result<Recording> {
    let recording = Recording::sparing(path, level, loader.consulted())?;
    console::make_way_for(path);
    Ok(recording)
}

/// Says that a replay has been written, and warns if `sidle test` won't find it.
pub fn announce(recording: &Recording) -> Result<()> {
    console::say(format!("wrote {}", console::path(recording.path())))?;
    if let Some(warning) = recording.warning() {
        console::complain(warning);
    }
    Ok(())
}
