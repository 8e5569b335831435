//! A snapshot as serde writes and reads it: a version, a checksum, the level that it is of, and the game.

use std::fmt;
use std::path::Path;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sidle_format::Level;

use super::legacy::OldSnapshot;
use super::legacy::layout::OldState;
use super::saved::form::{SavedGame, SavedJams};
use crate::compile::registry::Addition;
use crate::support::mixer::Mixer;

const VERSION: u64 = 2;

/// A snapshot that has been read from storage.
pub(super) struct Stored {
    pub tick: u32,
    /// `None` if its checksum was wrong.
    pub content: Option<Content>,
}

#[expect(clippy::large_enum_variant, reason = "nearly every snapshot is the larger kind")]
pub(crate) enum Content {
    Current(LevelId, SavedGame<'static>),
    Old(OldSnapshot),
}

/// Which level a game was saved in.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LevelId {
    name: String,
    /// A checksum of its file.
    text: u64,
}

impl LevelId {
    pub fn of(level: &Level) -> Self {
        let mut mixer = Mixer::default();
        mixer.text(level.place().source().text());
        Self { name: level.name().into(), text: mixer.0 }
    }

    /// Whether a level is this one, edited or moved.
    pub fn stands_for(&self, level: &Level, saved: &SavedGame) -> bool {
        // A project that gains or loses its `behaviours/` has another root.
        let (then, now) = (Path::new(&self.name), Path::new(level.name()));
        let has_the_name =
            then.file_name() == now.file_name() && (then.ends_with(now) || now.ends_with(then));
        Self::of(level).text == self.text || (has_the_name && saved.resembles(level))
    }
}

/// Only storing a snapshot pays for this, so saving and restoring in play stay cheap.
fn checksum(value: &impl Serialize) -> u64 {
    let mut mixer = Mixer::default();
    ron::ser::to_writer(&mut mixer, value).map_or(0, |()| mixer.0)
}

pub(super) fn write<S: Serializer>(
    serializer: S,
    level: &LevelId,
    game: &SavedGame,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Snapshot<'a> {
        version: u64,
        checksum: u64,
        saved_in: &'a LevelId,
        game: &'a SavedGame<'a>,
        jams: &'a SavedJams,
    }
    let (jams, checksum) = (&game.jams, checksum(&(level, game, &game.jams)));
    Snapshot { version: VERSION, checksum, saved_in: level, game, jams }.serialize(serializer)
}

pub(super) fn write_old<S: Serializer>(
    serializer: S,
    old: &OldSnapshot,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Snapshot<'a> {
        checksum: u64,
        level: u64,
        additions: &'a [(Addition, u64)],
        state: &'a OldState,
    }
    let OldSnapshot { level, additions, state } = old;
    Snapshot { checksum: checksum(&(level, additions, state)), level: *level, additions, state }
        .serialize(serializer)
}

impl Stored {
    /// Version 1 has no `jams`.
    fn current(
        sum: u64,
        level: LevelId,
        game: SavedGame<'static>,
        jams: Option<SavedJams>,
    ) -> Self {
        let is_whole = sum
            == match &jams {
                Some(jams) => checksum(&(&level, &game, jams)),
                None => checksum(&(&level, &game)),
            };
        let game = SavedGame { jams: jams.unwrap_or_default(), ..game };
        Self { tick: game.tick, content: is_whole.then_some(Content::Current(level, game)) }
    }

    fn old(sum: u64, old: OldSnapshot) -> Self {
        let is_whole = sum == checksum(&(old.level, &old.additions, &old.state));
        Self { tick: old.state.run.tick, content: is_whole.then_some(Content::Old(old)) }
    }
}

fn known<E: Error>(version: u64) -> Result<(), E> {
    match version {
        1..=VERSION => Ok(()),
        _ => Err(E::custom(format!(
            "this save is version {version}, and this Sidle reads up to {VERSION}"
        ))),
    }
}

impl<'de> Deserialize<'de> for Stored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct(
            "Snapshot",
            &["version", "checksum", "saved_in", "game", "jams"],
            EitherVersion,
        )
    }
}

/// Reads any version, or the form of 0.1.1, which has no version.
struct EitherVersion;

impl<'de> Visitor<'de> for EitherVersion {
    type Value = Stored;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a Sidle snapshot")
    }

    /// For formats that have no field names. The old form starts with its checksum, which is as good as never small.
    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Stored, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
            fields: &mut A,
        ) -> Result<T, A::Error> {
            fields.next_element()?.ok_or_else(|| Error::custom("this save is cut short"))
        }
        let fields = &mut fields;
        match next(fields)? {
            version @ ..=0xffff => {
                known(version)?;
                let (sum, level, game) = (next(fields)?, next(fields)?, next(fields)?);
                Ok(Stored::current(
                    sum,
                    level,
                    game,
                    (version > 1).then(|| next(fields)).transpose()?,
                ))
            }
            sum => Ok(Stored::old(
                sum,
                OldSnapshot {
                    level: next(fields)?,
                    additions: next(fields)?,
                    state: next(fields)?,
                },
            )),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Stored, A::Error> {
        #[derive(Deserialize)]
        #[serde(field_identifier, rename_all = "snake_case")]
        enum Key {
            Version,
            Checksum,
            SavedIn,
            Game,
            Jams,
            Level,
            Additions,
            State,
        }
        let (mut sum, mut saved_in, mut game, mut jams) = (None, None, None, None);
        let (mut level, mut additions, mut state) = (None, None, None);
        while let Some(key) = fields.next_key()? {
            match key {
                Key::Version => known(fields.next_value()?)?,
                Key::Checksum => sum = Some(fields.next_value()?),
                Key::SavedIn => saved_in = Some(fields.next_value()?),
                Key::Game => game = Some(fields.next_value()?),
                Key::Jams => jams = Some(fields.next_value()?),
                Key::Level => level = Some(fields.next_value()?),
                Key::Additions => additions = Some(fields.next_value()?),
                Key::State => state = Some(fields.next_value()?),
            }
        }
        match (sum, saved_in.zip(game), level.zip(additions).zip(state)) {
            (Some(sum), Some((level, game)), None) => Ok(Stored::current(sum, level, game, jams)),
            (Some(sum), None, Some(((level, additions), state))) => {
                Ok(Stored::old(sum, OldSnapshot { level, additions, state }))
            }
            _ => Err(Error::custom("this save lacks a field")),
        }
    }
}
