//! Saves a session as a replay that passes.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use sidle::format::Diagnostic;
use sidle::{ActorView, Level, TagSet};

use crate::files::real_folder_of;
use crate::{Session, try_writing, words, write_file};

/// A place to save a replay of one level.
pub struct Recording {
    path: PathBuf,
    /// From the replay's folder to the level.
    level: String,
}

impl Recording {
    /// Fails now, rather than after the game, if the file can't be written or is one of the level's.
    pub fn new(path: &Path, level: &Level) -> Result<Self, Diagnostic> {
        let (target, source) = (try_writing(path)?, level.place().source().path());
        let mut own = level.catalog().files().map(|(_, file)| file).chain([source]);
        if own.any(|file| file.canonicalize().is_ok_and(|file| file == target)) {
            let error =
                Diagnostic::about(path, "a replay would overwrite a file that is being played");
            return Err(error.hint("name another, such as `tests/first.replay.ron`"));
        }
        let way = || {
            let level = real_folder_of(source).ok()?.join(source.file_name()?);
            let way = pathdiff::diff_paths(level, real_folder_of(path).ok()?)?;
            Some(way.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
        };
        let level =
            way().ok_or_else(|| Diagnostic::about(source, "a replay can't name this path"))?;
        Ok(Self { path: path.to_owned(), level })
    }

    /// Where it saves.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the inputs so far, and expects the outcome, and the players to end where they are.
    pub fn save(&self, session: &Session) -> Result<(), Diagnostic> {
        write_file(&self.path, self.text(session).as_bytes())
    }

    fn text(&self, session: &Session) -> String {
        const PLAYERS: usize = 8;
        let (sim, ticks, level) = (session.sim(), session.now(), &self.level);
        let seed = sim.level().seed();
        let mut text =
            format!("(\n    level: {level:?},\n    seed: {seed},\n    ticks: {ticks},\n");
        let arrived = session.inputs().iter().take_while(|(tick, _)| *tick <= ticks);
        list(&mut text, "inputs", arrived.map(|(tick, input)| format!("({tick}, {input})")));
        let players = sim.actors().filter(|actor| actor.state().tags.meets(TagSet::PLAYER));
        let outcome = format!("(tick: {ticks}, outcome: {:?})", sim.run().outcome());
        list(&mut text, "expect", players.take(PLAYERS).map(whereabouts).chain([outcome]));
        text + ")\n"
    }
}

fn whereabouts(actor: ActorView) -> String {
    let (name, [x, y]) = (actor.name().to_string(), actor.pose().at.to_array().map(words::number));
    match actor.behaviour().has_tail() {
        true => format!("(actor: {name:?}, at: ({x}, {y}), tail: {})", actor.tail().count()),
        false => format!("(actor: {name:?}, at: ({x}, {y}))"),
    }
}

fn list(text: &mut String, field: &str, items: impl Iterator<Item = String>) {
    let items: String = items.map(|item| format!("        {item},\n")).collect();
    if !items.is_empty() {
        write!(text, "    {field}: [\n{items}    ],\n").ok();
    }
}
