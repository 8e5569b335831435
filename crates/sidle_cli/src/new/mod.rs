//! `sidle new`.

mod from_map;

use std::fs;
use std::path::{Path, PathBuf};

use sidle::format::Diagnostic;
use sidle_harness::{way_to, write_new_file};

use crate::console;
use crate::exit::{self, Result, Status};

const FILES: [(&str, &str); 3] = [
    ("behaviours/watchman.ron", include_str!("../../templates/behaviours/watchman.ron")),
    ("levels/yard.ron", include_str!("../../templates/levels/yard.ron")),
    ("tests/yard.replay.ron", include_str!("../../templates/tests/yard.replay.ron")),
];

/// Start a project with a level, a behaviour and a passing replay
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sidle new game                       Make the folder `game`, with a project in it
  sidle new .                          Add one to this folder
  sidle new game --from world.ldtk     Start from a map of your own

If any of its files is there already, nothing is written.")]
pub struct New {
    /// The project's folder, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write a level that imports this Tiled, LDtk or MovingAI map, and lists what is in it
    #[arg(long, value_name = "MAP")]
    from: Option<PathBuf>,
}

impl New {
    pub fn execute(self) -> Result {
        let (level, files) = match &self.from {
            Some(map) => self.files_for(map)?,
            None => {
                (FILES[1].0.into(), FILES.map(|(name, text)| (name.into(), text.into())).into())
            }
        };
        exit::undisturbed(|| self.write(&level, files))
    }

    /// The name of the level, and it and its replay.
    fn files_for(&self, map: &Path) -> Result<(String, Vec<(String, String)>)> {
        let stem = map.file_stem().unwrap_or_default().to_string_lossy();
        // A name that needs no quotes in a shell, and that isn't hidden or taken for a replay's.
        let stem = stem.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        let level = format!("levels/{stem}.ron");
        let path = self.folder.join(&level);
        let way = way_to(map, &path)
            .ok_or_else(|| Diagnostic::about(map, "a level can't name this path"))?;
        let replay = format!(
            "// Fails if a class loses its behaviour. After `sidle test --accept`, it fails on any change.\n\
             (level: {:?}, ticks: 500)\n",
            format!("../{level}")
        );
        let files = vec![
            (level.clone(), from_map::level_text(map, &way, &path)?),
            (format!("tests/{stem}.replay.ron"), replay),
        ];
        Ok((level, files))
    }

    fn write(&self, level: &str, files: Vec<(String, String)>) -> Result {
        let files =
            Vec::from_iter(files.into_iter().map(|(name, text)| (self.folder.join(name), text)));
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
        let choose =
            self.from.as_ref().map(|_| format!("choose walls and enemies in {level}, and "));
        console::say(format!(
            "\nIn {}, {}try:\n  sidle run {level}\n  sidle play {level}\n  sidle test",
            console::path(&self.folder),
            choose.unwrap_or_default()
        ))?;
        Ok(Status::Done)
    }
}
