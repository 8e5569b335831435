//! `sidle check`.

use std::path::PathBuf;

use serde_json::json;
use sidle::Loader;
use sidle::format::{Diagnostic, Severity};
use sidle_harness::{Review, Wanted, check_file, find_files, words};

use crate::console::{self, BAD, GOOD, styled};
use crate::exit::{Result, Status};
use crate::progress::in_parallel;

/// Report the errors in behaviours, levels and replays, and design warnings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle check                        Every *.ron under this folder
  sidle check levels/tour.ron        One level, and the behaviours that it uses
  sidle check --json                 The same, for an editor")]
pub struct Check {
    /// Files, or folders to search for *.ron
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print each fault as a line of JSON: file, line, column, severity, message, hint
    #[arg(long)]
    json: bool,
    /// Exit with status 1 if there are warnings
    #[arg(long)]
    deny_warnings: bool,
}

impl Check {
    pub fn execute(self) -> Result {
        let found = find_files(&self.paths, Wanted::Everything);
        let loader = Loader::default().batch();
        let faults = in_parallel(&found, "files", |path| match path {
            Ok(path) => check_file(&loader(), path),
            Err(fault) => Review::from_iter([fault.clone()]),
        });
        let faults = Review::from_iter(faults).faults();
        let errors = faults.iter().filter(|fault| fault.severity == Severity::Error).count();
        let warnings = faults.len() - errors;
        if self.json {
            faults.iter().try_for_each(|fault| console::say(as_json(fault)))?;
        } else {
            faults.iter().for_each(|fault| console::complain(format!("{fault}\n")));
            let files = words::count(found.iter().flatten().count(), "file");
            let mut tally = words::count(errors, "error");
            if warnings > 0 {
                tally += &format!(", {}", words::count(warnings, "warning"));
            }
            let style = if faults.is_empty() { GOOD } else { BAD };
            console::say(format!("checked {files}: {}", styled(style, tally)))?;
        }
        Ok(match errors {
            0 if warnings > 0 && self.deny_warnings => Status::Failed,
            0 => Status::Done,
            _ => Status::BadInput,
        })
    }
}

fn as_json(fault: &Diagnostic) -> serde_json::Value {
    json!({
        "file": fault.path.to_string_lossy(),
        "line": fault.position().map(|at| at.line),
        "column": fault.position().map(|at| at.column),
        "severity": if fault.severity == Severity::Error { "error" } else { "warning" },
        "message": fault.message,
        "hint": fault.hint,
    })
}
