//! `sidle new`.

use std::fs;
use std::path::PathBuf;

use sidle::format::Diagnostic;
use sidle_harness::write_new_file;

use crate::console;
use crate::exit::{self, Result, Status};

const FILES: [(&str, &str); 3] = [
    ("behaviours/watchman.ron", include_str!("../templates/behaviours/watchman.ron")),
    ("levels/yard.ron", include_str!("../templates/levels/yard.ron")),
    ("tests/yard.replay.ron", include_str!("../templates/tests/yard.replay.ron")),
];

/// Start a project with a level, a behaviour and a passing replay
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle new game    Make the folder `game`, with a project in it
  sidle new .       Add one to this folder

If any of its files is there already, nothing is written.")]
pub struct New {
    /// The project's folder, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn execute(self) -> Result {
        exit::undisturbed(|| self.write())
    }

    fn write(&self) -> Result {
        let files = FILES.map(|(name, text)| (self.folder.join(name), text));
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            let error =
                Diagnostic::about(taken, "this file exists already, so nothing was written");
            return Err(error.hint("name a new folder").into());
        }
        for (done, (path, text)) in files.iter().enumerate() {
            // Half a project would stand in the way of the next try.
            write_new_file(path, text.as_bytes()).inspect_err(|_| {
                files[..done].iter().for_each(|file| _ = fs::remove_file(&file.0))
            })?;
        }
        for (path, _) in &files {
            console::say(format!("wrote {}", console::path(path)))?;
        }
        console::say(format!(
            "\nIn {}, try:\n  sidle run levels/yard.ron\n  sidle play levels/yard.ron\n  sidle test",
            console::path(&self.folder)
        ))?;
        Ok(Status::Done)
    }
}
