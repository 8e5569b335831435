//! Saved states, and the checks that keep one from being restored where it doesn't belong.

use std::fmt;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sidle_format::Diagnostics;

use super::commanded::Commanded;
use super::rewind::rewind;
use super::saved::form::SavedGame;
use super::state::State;
use super::stored::{Content, LevelId, Stored};
use super::{draft, saved, state, stored};
use crate::compile::Library;
use crate::model::Run;
use crate::world::record::Record;

/// All that play has changed since the level was loaded. It shares the map and the behaviours.
///
/// It serialises with serde, in any format that keeps 64-bit integers whole. That form has a
/// version and names what it holds, so it outlasts edits to the level's files, and updates of Sidle.
#[derive(Clone)]
pub struct Snapshot(Held);

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "rollback takes a live one on every tick")]
enum Held {
    /// Taken in this program: indexes, and the library that they are about.
    Live(Library, State, Commanded),
    Stored(Arc<Stored>),
}

impl Snapshot {
    /// The tick on which it was taken.
    pub fn tick(&self) -> u32 {
        match &self.0 {
            Held::Live(_, state, _) => state.run.tick,
            Held::Stored(stored) => stored.tick,
        }
    }

    /// About how many bytes it takes.
    pub fn bytes(&self) -> usize {
        // The run's few small lists, with what the allocator adds to each.
        const LISTS: usize = 192;
        let actors = match &self.0 {
            Held::Live(_, State { actors, .. }, _) => {
                actors.iter().map(Record::bytes).sum::<usize>()
                    + (actors.capacity() - actors.len()) * size_of::<Record>()
            }
            Held::Stored(stored) => match &stored.content {
                Some(Content::Current(_, game)) => size_of_val(&game.actors[..]),
                Some(Content::Old(old)) => size_of_val(&old.state.actors[..]),
                None => 0,
            },
        };
        size_of::<Self>() + LISTS + actors
    }

    /// Its actors, unless it was read from storage.
    pub(crate) fn records(&self) -> &[Record] {
        if let Held::Live(_, state, _) = &self.0 { &state.actors } else { &[] }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Held::Live(library, state, commanded) => stored::write(
                serializer,
                &LevelId::of(&library.level),
                &SavedGame::of(state, commanded, &library.with_tiles(&state.run.tiles)),
            ),
            Held::Stored(stored) => match &stored.content {
                Some(Content::Current(level, game)) => stored::write(serializer, level, game),
                Some(Content::Old(old)) => stored::write_old(serializer, old),
                None => Err(serde::ser::Error::custom(RestoreError::Damaged)),
            },
        }
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer).map(|stored| Self(Held::Stored(Arc::new(stored))))
    }
}

/// Why a snapshot was refused. The world is then as it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RestoreError {
    /// No level is running.
    NoLevel,
    /// It was saved under another level.
    OtherLevel,
    /// It was changed after it was serialised.
    Damaged,
    /// A behaviour that the host had added when it was saved can't be loaded now.
    Behaviour(Diagnostics),
}

impl fmt::Display for RestoreError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoLevel => f.write_str("no level is running: start the one that was saved first"),
            Self::OtherLevel => f.write_str("this was saved under another level"),
            Self::Damaged => f.write_str("this save is damaged"),
            Self::Behaviour(faults) => faults.fmt(f),
        }
    }
}

impl std::error::Error for RestoreError {}

pub(crate) fn save(world: &World) -> Snapshot {
    let library = world.resource::<Library>().untouched();
    Snapshot(Held::Live(library, state::save(world), Commanded::read(world)))
}

pub(crate) fn restore(world: &mut World, snapshot: &Snapshot) -> Result<(), RestoreError> {
    let running = world
        .get_resource::<Library>()
        .filter(|_| world.contains_resource::<Run>())
        .ok_or(RestoreError::NoLevel)?;
    match &snapshot.0 {
        Held::Live(library, state, commanded) if running.has_ids_of(library) => {
            draft::recompile(world);
            rewind(world, state);
            commanded.write(world);
            Ok(())
        }
        Held::Live(library, state, commanded) => by_name(
            world,
            Some(&LevelId::of(&library.level)),
            &SavedGame::of(state, commanded, &library.with_tiles(&state.run.tiles)),
        ),
        Held::Stored(stored) => {
            restore_content(world, stored.content.as_ref().ok_or(RestoreError::Damaged)?)
        }
    }
}

pub(crate) fn restore_content(world: &mut World, content: &Content) -> Result<(), RestoreError> {
    match content {
        Content::Current(level, game) => by_name(world, Some(level), game),
        Content::Old(old) => {
            let (library, state) = old.migrate(world.resource())?;
            by_name(world, None, &SavedGame::of(&state, &Commanded::default(), &library))
        }
    }
}

/// With no `level`, it is already known to be of the running one.
fn by_name(
    world: &mut World,
    level: Option<&LevelId>,
    game: &SavedGame,
) -> Result<(), RestoreError> {
    if !game.is_sound() {
        return Err(RestoreError::Damaged);
    }
    if level.is_some_and(|level| !level.stands_for(&world.resource::<Library>().level, game)) {
        return Err(RestoreError::OtherLevel);
    }
    saved::restore(world, game).map_err(RestoreError::Behaviour)
}
