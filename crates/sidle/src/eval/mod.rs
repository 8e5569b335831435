//! How actors read the world: targets, conditions and headings. Decide and React both ask here.
//!
//! Invariant: reading changes nothing that another actor can read, so neither the order of actors
//! nor the thread that reads for each can matter.

mod bearings;
mod boxes;
mod conditions;
pub(crate) mod custom;
mod directions;
mod footing;
mod formulas;
pub(crate) mod host_space;
pub(crate) mod input_usage;
mod journeys;
mod places;
mod readings;
mod sight;
pub(crate) mod steer;

mod batch;
mod targets;

use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::{BehaviourId, StateId, TagSet};

use self::custom::CustomWords;
use self::host_space::HostSpace;
use self::input_usage::InputUsage;
use crate::compile::Library;
use crate::model::{Pose, Run, Touches};
use crate::world::Space;
use crate::world::caches::Caches;
use crate::world::profiles::Profiles;
use crate::world::queries::SpatialQueries;
use crate::world::roster::Roster;
use crate::world::terrain::TileEdit;

pub(crate) use self::bearings::{Bearing, rotated};

pub(crate) use self::batch::{Batch, Rows, SingleActor};

/// What a host or a tool has plugged into a tick. It outlasts any one level.
#[derive(Resource, Default)]
pub(crate) struct Extensions {
    pub words: CustomWords,
    pub space: Option<Box<dyn HostSpace>>,
    /// The tags whose touches the host wants, whatever rules ask.
    pub felt: TagSet,
    /// The `goto`s of this tick, if the host wants them.
    pub transitions: Option<Vec<Transition>>,
    /// What the latest tick asked of the player, if a tool wants that.
    pub usage: Option<InputUsage>,
}

/// A `goto` that an actor has followed.
pub(crate) struct Transition {
    pub actor: Entity,
    pub behaviour: BehaviourId,
    pub from: StateId,
    pub to: StateId,
}

#[derive(SystemParam)]
pub(crate) struct WorldAccess<'w, 's> {
    library: Res<'w, Library>,
    run: ResMut<'w, Run>,
    caches: ResMut<'w, Caches>,
    extensions: ResMut<'w, Extensions>,
    queries: SpatialQueries<'w, 's>,
}

impl<'w, 's> WorldAccess<'w, 's> {
    /// Whether formulas ask about other actors, so that [`Profiles`] must be refreshed.
    #[inline]
    pub fn has_profiles(&self) -> bool {
        self.library.tables.has_profiles
    }

    #[inline]
    pub fn open(&mut self) -> WorldView<'_, 'w, 's> {
        let Self { library, run, caches, extensions, queries } = self;
        let Caches { roster, space, touches, profiles, tile_edits, .. } = &mut **caches;
        let Extensions { words, transitions, space: scenery, usage, .. } = &mut **extensions;
        let (scenery, usage) = (scenery.as_deref(), usage.as_mut().map(Mutex::new));
        WorldView {
            library,
            run,
            roster,
            space,
            touches,
            profiles,
            uncounted: Uncounted::default(),
            is_attaching: false,
            spawn_index: 0,
            tile_edits,
            words,
            transitions,
            scenery,
            usage,
            queries,
        }
    }
}

/// A formula's `time` and `age` count the present tick. This is 1 for each count that has yet to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Uncounted {
    /// The run's.
    pub run: u32,
    /// Those of each actor's state and stage, which go on as its rules are read.
    pub clocks: u32,
}

impl Uncounted {
    pub const BEFORE_DECIDE: Self = Self { run: 1, clocks: 1 };
    /// And up to React.
    pub const IN_DECIDE: Self = Self { run: 0, clocks: 1 };
}

/// The world, as actors read it. Batches share it, and an action has it to itself.
pub(crate) struct WorldView<'a, 'w, 's> {
    pub library: &'a Library,
    pub run: &'a mut Run,
    pub roster: &'a mut Roster,
    pub space: &'a mut Space,
    pub touches: &'a Touches,
    pub profiles: &'a mut Profiles,
    pub uncounted: Uncounted,
    /// Poses are changing under the index of neighbours.
    pub is_attaching: bool,
    /// A formula's `index`: which of its `count` the `Spawn` at hand is making.
    pub spawn_index: u32,
    pub tile_edits: &'a mut Vec<TileEdit>,
    pub words: &'a mut CustomWords,
    pub transitions: &'a mut Option<Vec<Transition>>,
    pub scenery: Option<&'a dyn HostSpace>,
    usage: Option<Mutex<&'a mut InputUsage>>,
    pub queries: &'a mut SpatialQueries<'w, 's>,
}

impl WorldView<'_, '_, '_> {
    /// Must come before any reading, once things have moved.
    #[inline]
    pub fn expire_indexes(&mut self) {
        self.space.expire();
        self.space.neighbours.expect(self.run.signals.heard.last().map(|last| last.signal));
        let paths = &mut self.space.paths;
        if self.roster.count(TagSet::WALL) > 0 || !paths.wall_actors().is_empty() {
            let gather = |found: &mut _| self.queries.wall_cells(self.library, found);
            paths.place_wall_actors(self.library.map(), gather);
        }
        if self.library.tables.fixtures != TagSet::NONE {
            self.space.side_view.place_fixtures(|found| self.queries.fixtures(self.library, found));
        }
        if self.library.tables.obstacles != TagSet::NONE {
            self.space.detours.place_wall_actors(self.library.map(), |found| {
                self.queries.obstacle_cells(self.library, found);
                if !found.is_empty() {
                    self.queries.wall_cells(self.library, found);
                }
            });
        }
    }

    /// Notes something that the tick asks of the player, if anyone wants to know.
    #[inline]
    pub fn note_input(&self, note: impl FnOnce(&mut InputUsage)) {
        if let Some(usage) = &self.usage {
            note(&mut usage.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// There have been things with this tag, and none is left.
    #[inline]
    pub fn is_cleared(&self, tag: TagSet) -> bool {
        self.run.seen.meets(tag) && self.roster.count(tag) == 0
    }

    #[inline]
    pub fn tracks_input(&self) -> bool {
        self.usage.is_some()
    }

    #[inline]
    pub fn pose(&self, entity: Entity) -> Pose {
        self.queries.poses.get(entity).copied().unwrap_or_default()
    }
}
