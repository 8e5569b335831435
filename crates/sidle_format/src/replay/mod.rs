//! A replay: a level, the player's inputs, and what should come of them.

mod expect;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::expect::ExpectFile;
pub use self::expect::{Claim, Expectation, When};
use crate::language::LevelPath;
use crate::text::{Version, parse, whole};
use crate::{Diagnostic, Diagnostics, Input, Level, Loader, Place, Ref, Source, StandIns};

/// How a run stands.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Outcome {
    /// Not over yet.
    #[default]
    Running,
    /// Some actor did `Win`.
    Won,
    /// Some actor did `Lose`, which beats a `Win` of the same tick.
    Lost,
}

/// A replay that has been checked, with its level.
#[derive(Clone)]
pub struct Replay {
    /// The replay's file.
    pub place: Place,
    /// The level, under the replay's seed.
    pub level: Level,
    /// How long it runs, unless it is won or lost first.
    pub ticks: u32,
    /// Each input and its tick, earliest first.
    pub inputs: Vec<(u32, Input)>,
    /// Each button that the file presses, and where it first does.
    pub buttons: Vec<(Box<str>, Place)>,
    /// What should happen.
    pub expect: Vec<Expectation>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct Whole<T: TryFrom<u64>>(#[serde(deserialize_with = "whole", bound = "")] T);

#[derive(Deserialize)]
#[serde(rename = "Replay", deny_unknown_fields)]
pub(crate) struct ReplayFile {
    #[serde(rename = "version", default)]
    _version: Version,
    level: Ref<LevelPath>,
    ticks: Option<Whole<u32>>,
    seed: Option<Whole<u64>>,
    inputs: Option<Vec<(Whole<u32>, Input)>>,
    turns: Option<Vec<Input>>,
    custom: Option<StandIns>,
    #[serde(default)]
    expect: Vec<ExpectFile>,
}

impl Replay {
    /// How long a run lasts where nothing says.
    pub const SECONDS: u32 = 10;

    /// How long a search for a win may take where nothing says.
    pub const SEARCH_SECONDS: i32 = 60;

    /// A level on its own: ten seconds, in whole turns if it has them, with no input and no expectations.
    pub fn of(level: Level) -> Self {
        let place = level.place().clone();
        let turn = level.turn_ticks().unwrap_or(1);
        let ticks = (Self::SECONDS * level.tick_rate()).next_multiple_of(turn);
        Self { place, level, ticks, inputs: Vec::new(), buttons: Vec::new(), expect: Vec::new() }
    }

    /// Whether this text has the form of a replay. Its level isn't looked for.
    pub fn is_written_in(source: &Source) -> bool {
        parse::<ReplayFile>(source).is_ok()
    }

    pub(crate) fn read(
        source: &Source,
        loader: &Loader,
        seed: Option<u64>,
    ) -> Result<Self, Diagnostics> {
        let (file, top): (ReplayFile, _) = (parse(source)?, Place::top(source));
        let mut path = level_path(source.path(), &file.level.text);
        let mut bytes = loader.bytes(&path);
        // A replay that is reached through a link may name its level from where it really is.
        if bytes.is_err()
            && let Some(real) = loader.files().link_target(source.path())
        {
            path = level_path(&real, &file.level.text);
            bytes = loader.bytes(&path);
        }
        let bytes = bytes.map_err(|error| {
            let error = top
                .field("level")
                .error(format!("can't read the level {}: {error}", path.display()));
            error.hint("the path is relative to the replay's own folder")
        })?;
        let seed = seed.or(file.seed.map(|seed| seed.0));
        let level = Level::read(&Source::decode(&path, &bytes)?, loader, seed)?;
        let stand_ins = match loader.stand_ins() {
            Some(given) => Some(file.custom.unwrap_or_default().and(given)),
            None => file.custom,
        };
        let mut replay = Self::of(level.standing_in(stand_ins, &top.field("custom"))?);
        match (file.inputs, file.turns) {
            (Some(_), Some(_)) => {
                let error = top.field("turns").error("`turns` takes the place of `inputs`");
                return Err(error.hint("keep one of the two").into());
            }
            (Some(inputs), None) => replay.take_inputs(inputs, &top.field("inputs")),
            (None, Some(turns)) => replay.take_turns(turns, &top.field("turns"))?,
            (None, None) => {}
        }
        replay.ticks = file.ticks.map_or(replay.ticks, |ticks| ticks.0);
        replay.expect = expect::link(file.expect, &top.field("expect"), &mut replay.level)?;
        Ok(Self { place: top, ..replay })
    }

    fn take_inputs(&mut self, inputs: Vec<(Whole<u32>, Input)>, list: &Place) {
        self.inputs = inputs.into_iter().map(|(tick, input)| (tick.0, input)).collect();
        self.note_buttons(|index| list.item(index).item(1));
        self.inputs.sort_by_key(|(tick, _)| *tick);
    }

    fn take_turns(&mut self, turns: Vec<Input>, list: &Place) -> Result<(), Diagnostic> {
        let length = self.level.turn_ticks().ok_or_else(|| {
            let error = list.error("this replay has `turns`, but its level isn't turn-based");
            error.hint(
                "give the level a `turn`, such as `turn: 0.2`, or write `inputs: [(1, East)]`",
            )
        })?;
        let ticks = u32::try_from(turns.len()).ok().and_then(|count| count.checked_mul(length));
        self.ticks = ticks.ok_or_else(|| {
            list.error(format!("too many turns: a replay lasts at most {} ticks", u32::MAX))
        })?;
        self.inputs = (1..=self.ticks).step_by(length as usize).zip(turns).collect();
        self.note_buttons(|index| list.item(index));
        Ok(())
    }

    /// `place` says where each of the inputs is written.
    fn note_buttons(&mut self, place: impl Fn(usize) -> Place) {
        let mut pressed = rustc_hash::FxHashSet::default();
        for (index, (_, input)) in self.inputs.iter().enumerate() {
            if let Some(button) = input.button()
                && pressed.insert(button)
            {
                self.buttons.push((button.into(), place(index).item(0)));
            }
        }
    }
}

impl AsRef<Level> for Replay {
    fn as_ref(&self) -> &Level {
        &self.level
    }
}

/// A replay saved on Windows may have backslashes.
fn level_path(replay: &Path, level: &str) -> PathBuf {
    replay.parent().unwrap_or(replay).join(level.replace('\\', "/"))
}
