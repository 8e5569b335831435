//! Saves inputs as a replay.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use sidle::format::{Diagnostic, Expectation, When};
use sidle::{ActorView, Input, Level, Outcome, Sim};

use crate::files::{destination, real_folder_of, way_to};
use crate::find::why_not_found;
use crate::{Output, OutputKind, Session, Violation, turns_of, words, write_new_file};

/// A place to save a replay of one level.
pub struct Recording {
    output: Output,
    /// From the replay's folder to the level.
    level: String,
}

impl Recording {
    /// Fails now, rather than after the game, if the file can't be written, is one of the level's,
    /// or is there already and is no replay.
    pub fn new(path: &Path, level: &Level) -> Result<Self, Diagnostic> {
        Self::sparing(path, level, Vec::new())
    }

    /// The same, and it also refuses these `inputs`, such as all that a loader has consulted.
    pub fn sparing(
        path: &Path,
        level: &Level,
        mut inputs: Vec<PathBuf>,
    ) -> Result<Self, Diagnostic> {
        let source = level.place().source().path();
        inputs.push(source.to_owned());
        inputs.extend(level.catalog().files().map(|(_, file)| file.to_owned()));
        let output = Output::open(path, OutputKind::Replay, &inputs)?;
        let level = way_to(source, path)
            .ok_or_else(|| Diagnostic::about(source, "a replay can't name this path"))?;
        Ok(Self { output, level })
    }

    /// Where it saves.
    pub fn path(&self) -> &Path {
        self.output.path()
    }

    /// A warning if a search for replays from the current folder would pass over this one.
    pub fn warning(&self) -> Option<Diagnostic> {
        let path = self.path();
        // Through a link it has two names, and either may be found.
        why_not_found(&destination(path).ok()?)?;
        let cause = why_not_found(&real_folder_of(path).ok()?.join(path.file_name()?))?;
        let message = format!("`sidle test` won't find this replay, since {cause}");
        let warning = Diagnostic::about(path, message).into_warning();
        Some(warning.hint("name it like `tests/first.replay.ron`, or give `sidle test` its path"))
    }

    /// Writes the inputs so far, and expects the outcome, and the players to end where they are.
    pub fn save(&self, session: &Session) -> Result<(), Diagnostic> {
        self.output.write(self.text_of_run(session.sim(), session.inputs()).as_bytes())
    }

    /// The same for an engine and the inputs that led it there, unless the file exists by now.
    pub(crate) fn save_new(&self, sim: &Sim, inputs: &[(u32, Input)]) -> Result<(), Diagnostic> {
        write_new_file(self.path(), self.text_of_run(sim, inputs).as_bytes())
    }

    fn text_of_run(&self, sim: &Sim, inputs: &[(u32, Input)]) -> String {
        const PLAYERS: usize = 8;
        let ticks = sim.run().tick();
        let players = sim.actors().filter(ActorView::is_player);
        let outcome = format!("(tick: {ticks}, outcome: {:?})", sim.run().outcome());
        let expect = players.take(PLAYERS).map(whereabouts).chain([outcome]);
        let is_over = sim.run().outcome() != Outcome::Running;
        self.text(sim.level(), ticks, is_over, inputs, expect)
    }

    /// Writes a replay that fails for as long as these inputs break that expectation.
    pub fn save_violation(&self, level: &Level, violation: &Violation) -> Result<(), Diagnostic> {
        let Expectation { actor, place, when, .. } = &violation.expectation;
        let mut never =
            format!("actor: {:?}, never: {}", actor.as_deref().unwrap_or_default(), place.text());
        if let When::Never { from: Some(from), .. } = when {
            write!(never, ", from: {from}").ok();
        }
        let text = self.text(
            level,
            violation.tick,
            false,
            &violation.inputs,
            [format!("({never})")].into_iter(),
        );
        self.output.write(text.as_bytes())
    }

    fn text(
        &self,
        level: &Level,
        ticks: u32,
        is_over: bool,
        inputs: &[(u32, Input)],
        expect: impl Iterator<Item = String>,
    ) -> String {
        let mut text = format!("(\n    level: {:?},\n    seed: {},\n", self.level, level.seed());
        if let Some(all) = level.stand_ins().filter(|all| all.summary(level.catalog()).is_some()) {
            writeln!(text, "    custom: {all},").ok();
        }
        // Turns say how long it lasts, unless it was cut short.
        let is_whole = |turn| ticks > 0 && (is_over || ticks.is_multiple_of(turn));
        if !level.turn_ticks().is_some_and(is_whole) {
            writeln!(text, "    ticks: {ticks},").ok();
        }
        if let Some(turns) = turns_of(level, inputs, ticks) {
            const IN_A_LINE: usize = 8;
            let line =
                |turns: &[Input]| Vec::from_iter(turns.iter().map(Input::to_string)).join(", ");
            list(&mut text, "turns", turns.chunks(IN_A_LINE).map(line));
        } else {
            let arrived = inputs.iter().take_while(|(tick, _)| *tick <= ticks);
            list(&mut text, "inputs", arrived.map(|(tick, input)| format!("({tick}, {input})")));
        }
        list(&mut text, "expect", expect);
        text + ")\n"
    }
}

/// A name that no file has, for a replay of this level.
pub(crate) fn free_path(level: &Path) -> PathBuf {
    let folder = level.parent().unwrap_or(level);
    let above =
        if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") };
    let tests = Some(above.join("tests")).filter(|tests| tests.is_dir());
    let stem = level.file_stem().unwrap_or_default().to_string_lossy();
    // A hidden replay would never be tested.
    let stem = stem.trim_start_matches('.');
    let named = |number| {
        Path::join(tests.as_deref().unwrap_or(folder), format!("{stem}-{number}.replay.ron"))
    };
    let free = (1..u32::MAX).map(named).find(|path| path.symlink_metadata().is_err());
    free.unwrap_or_default()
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
