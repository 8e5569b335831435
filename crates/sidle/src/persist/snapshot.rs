//! Saved states, and the checks that keep one from being restored where it doesn't belong.

use std::fmt;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sidle_format::{ActorName, Diagnostics};

use super::draft::Draft;
use super::rewind::rewind;
use super::state::State;
use super::{draft, state};
use crate::compile::Library;
use crate::compile::fingerprint::Digest;
use crate::compile::registry::Additions;
use crate::world::caches::Caches;
use crate::world::record::Record;

/// All that play has changed since the level was loaded. It shares the map and the behaviours.
///
/// It serialises with serde, in any format that keeps 64-bit integers whole.
#[derive(Clone, Debug)]
pub struct Snapshot {
    level: u64,
    additions: Arc<Additions>,
    pub(crate) state: State,
    is_damaged: bool,
}

impl Snapshot {
    /// The tick on which it was taken.
    pub fn tick(&self) -> u32 {
        self.state.run.tick
    }

    /// About how many bytes it takes.
    pub fn bytes(&self) -> usize {
        // The run's few small lists, with what the allocator adds to each.
        const LISTS: usize = 192;
        let actors = self.state.actors.iter().map(Record::bytes).sum::<usize>();
        let spare = self.state.actors.capacity() - self.state.actors.len();
        size_of::<Self>() + LISTS + actors + spare * size_of::<Record>()
    }
}

/// Why a snapshot was refused. The world is then as it was.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RestoreError {
    /// No level is running.
    NoLevel,
    /// It was saved under another level, seed or version of a file.
    OtherLevel,
    /// It was changed after it was serialised, or written by another version of Sidle.
    Damaged,
    /// A behaviour that the host had added when it was saved can't be loaded now.
    Behaviour(Diagnostics),
}

impl fmt::Display for RestoreError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoLevel => f.write_str("no level is running: start the one that was saved first"),
            Self::OtherLevel => {
                f.write_str("this was saved under another level, or another version of its files")
            }
            Self::Damaged => {
                f.write_str("this save is damaged, or is from another version of Sidle")
            }
            Self::Behaviour(faults) => faults.fmt(f),
        }
    }
}

impl std::error::Error for RestoreError {}

/// A snapshot as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Snapshot")]
struct Stored<A, S> {
    checksum: u64,
    level: u64,
    additions: A,
    state: S,
}

impl Snapshot {
    /// Only storing a snapshot pays for this, so saving and restoring in play stay cheap.
    fn checksum(&self) -> Option<u64> {
        let mut digest = Digest::new();
        ron::ser::to_writer(&mut digest, &(self.level, &*self.additions, &self.state)).ok()?;
        (!self.is_damaged).then(|| digest.finish())
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (checksum, Self { level, additions, state, .. }) = (self.checksum().unwrap_or(0), self);
        Stored { checksum, level: *level, additions: &**additions, state }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { checksum, level, additions, state } = Stored::deserialize(deserializer)?;
        let read = Self { level, additions: Arc::new(additions), state, is_damaged: false };
        Ok(Self { is_damaged: read.checksum() != Some(checksum), ..read })
    }
}

pub(crate) fn save(world: &World) -> Snapshot {
    let registry = &world.resource::<Library>().registry;
    let (level, additions) = (registry.fingerprint(), registry.additions.clone());
    Snapshot { level, additions, state: state::save(world), is_damaged: false }
}

pub(crate) fn restore(world: &mut World, snapshot: &Snapshot) -> Result<(), RestoreError> {
    let registry = &world.get_resource::<Library>().ok_or(RestoreError::NoLevel)?.registry;
    let (ours, theirs) = (&registry.additions, &snapshot.additions);
    if snapshot.is_damaged {
        return Err(RestoreError::Damaged);
    } else if snapshot.level != registry.fingerprint() {
        return Err(RestoreError::OtherLevel);
    } else if Arc::ptr_eq(ours, theirs) || ours.starts_with(theirs) {
        draft::recompile(world);
        rewind(world, &snapshot.state);
    } else {
        restore_with_additions(world, snapshot)?;
    }
    Ok(())
}

/// Makes the snapshot's additions first, so that its ids mean what they did, and then the world's.
fn restore_with_additions(world: &mut World, snapshot: &Snapshot) -> Result<(), RestoreError> {
    let old = world.resource::<Library>().clone();
    let mut draft =
        Draft::new(world, old.registry.base.clone()).map_err(RestoreError::Behaviour)?;
    draft.add_all(&snapshot.additions).map_err(RestoreError::Behaviour)?;
    if draft.additions() != &*snapshot.additions {
        return Err(RestoreError::OtherLevel);
    }
    let new = (draft.add_all(&old.registry.additions).and_then(|()| draft.finish(world)))
        .map_err(RestoreError::Behaviour)?;
    let (roster, State { mut run, ids, actors }) =
        (&world.resource::<Caches>().roster, snapshot.state.clone());
    let id_now = |name: ActorName| {
        let stem = old.catalog().actor_named(new.catalog().stem(name.stem))?.stem;
        roster.named(ActorName { stem, ..name }, &old)
    };
    let actors = actors.into_iter().map(|record| {
        let entity =
            record.spawned_as().map_or(Some(record.id), id_now).and_then(|id| roster.entity(id));
        (record, entity)
    });
    let actors = actors.collect();
    run.cover_shared(new.catalog());
    state::replace(world, &new, run, ids, actors);
    Ok(())
}
