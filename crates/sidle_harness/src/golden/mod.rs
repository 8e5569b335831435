//! What happened in a replay, stored beside it, and the first place where a run departs from that.
//!
//! Invariant: only [`Golden::accept`] writes.

mod checksums;
mod compare;
mod digest;
mod encoding;
mod history;
mod limits;
mod locator;
mod reading;
mod series;
mod writing;

use std::fmt;
use std::path::{Path, PathBuf};

use sidle::format::{Diagnostic, Replay, printable};
use sidle::{Diagnostics, Loader};

use self::history::History;
use crate::{Output, OutputKind};

/// The first line of a golden.
const HEADER: &str = "sidle golden 3";
/// Those of goldens that hold neither `params` nor `shared`.
const OLDER_HEADERS: [&str; 2] = ["sidle golden 1", "sidle golden 2"];
/// Starts each line of the digest.
const DIGEST: &str = "digest ";
/// In the digest, a tick that has no word.
const QUIET: &str = ".";

/// What happens in a replay now, as the text to store.
pub struct Golden {
    path: PathBuf,
    text: String,
}

/// Where a run first departs from its golden.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The golden's file.
    pub path: PathBuf,
    /// The first tick that differs.
    pub tick: u32,
    /// The first actor that differs then, unless it is only the run that does, or a very large golden can't tell.
    pub actor: Option<String>,
    /// As `sidle run --json` names it.
    pub field: &'static str,
    /// What the golden says. Of a long run it may know only a later value.
    pub expected: String,
    /// What happened.
    pub actual: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { path, tick, field, .. } = self;
        let whose = self.actor.as_ref().map_or(String::new(), |actor| format!(" of `{actor}`"));
        let message = format!("on tick {tick}, `{field}`{whose} differs from the golden");
        writeln!(f, "{}", Diagnostic::about(path, message))?;
        writeln!(f, "  expected: {}", printable(&self.expected))?;
        write!(f, "    actual: {}", printable(&self.actual))
    }
}

impl Golden {
    /// `lane.replay.ron` has `lane.replay.golden`.
    pub fn path_for(replay: &Path) -> PathBuf {
        match replay.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron")) {
            true => replay.with_extension("golden"),
            false => replay.with_added_extension("golden"),
        }
    }

    /// Runs a replay and notes what happens.
    pub fn of(replay: &Replay) -> Result<Self, Diagnostics> {
        let path = Self::path_for(replay.place.source().path());
        Ok(Self { path, text: writing::text(&History::of(replay)?) })
    }

    /// Where it belongs.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Stores it, and says whether that changed the file.
    pub fn accept(&self) -> Result<bool, Diagnostic> {
        let stored = self.path.is_file().then(|| std::fs::read_to_string(&self.path).ok());
        if stored.flatten().is_some_and(|stored| stored.lines().eq(self.text.lines())) {
            return Ok(false);
        }
        Output::open(&self.path, OutputKind::Golden, &[])?
            .write(self.text.as_bytes())
            .map(|()| true)
    }

    /// Runs a replay against its golden. One with no golden has no difference.
    pub fn compare(loader: &Loader, replay: &Replay) -> Result<Option<Difference>, Diagnostics> {
        let path = Self::path_for(replay.place.source().path());
        let Some(source) = loader.source_if_any(&path)? else { return Ok(None) };
        let actual = History::of(replay)?;
        let expected = reading::parse(source.text(), actual.ticks).map_err(|line| {
            let message = format!(
                "line {line} of this golden is damaged, or is from another version of Sidle"
            );
            Diagnostic::about(&path, message).hint("`sidle test --accept` writes it afresh")
        })?;
        Ok(compare::first_difference(&expected, &actual, path))
    }
}
