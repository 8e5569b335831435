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
pub(crate) mod misses;
pub(crate) mod outlook;
mod places;
mod readings;
mod sight;
pub(crate) mod steer;

mod batch;
mod targets;

use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::TagSet;

use self::custom::CustomWords;
use self::host_space::HostSpace;
use self::input_usage::InputUsage;
use self::misses::Miss;
use crate::compile::Library;
use crate::model::{Inbox, Occurrence, Pose, Reports, Run, Touches};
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
    /// The messages that the host wants.
    pub listened: Reports,
    /// The `goto`s and the `Emit`s that are yet to be announced.
    pub occurrences: Vec<Occurrence>,
    pub inbox: Inbox,
    /// What the latest tick asked of the player, if a tool wants that.
    pub usage: Option<InputUsage>,
    /// The followed actor's rules that haven't fired, if a tool wants those.
    pub misses: Option<Mutex<Vec<Miss>>>,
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
        let Extensions { words, occurrences, space: scenery, usage, misses, .. } =
            &mut **extensions;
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
            occurrences,
            scenery,
            usage,
            misses: misses.as_ref(),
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

/// The world, as a phase has it. An action may change it.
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
    pub occurrences: &'a mut Vec<Occurrence>,
    pub scenery: Option<&'a dyn HostSpace>,
    usage: Option<Mutex<&'a mut InputUsage>>,
    misses: Option<&'a Mutex<Vec<Miss>>>,
    pub queries: &'a SpatialQueries<'w, 's>,
}

impl<'a, 'w, 's> WorldView<'a, 'w, 's> {
    /// Must come before any reading, once things have moved.
    #[inline]
    pub fn expire_indexes(&mut self) {
        self.space.expire();
        self.space.neighbours.expect(self.run.signals.heard.last().map(|last| last.signal));
        let (paths, all) = (&mut self.space.paths, (self.library, &*self.roster));
        if self.roster.count(TagSet::WALL) > 0 || !paths.wall_actors().is_empty() {
            let gather = |found: &mut _| self.queries.wall_cells(all, found);
            paths.place_wall_actors(self.library.map(), gather);
        }
        if self.library.tables.fixtures != TagSet::NONE {
            self.space.side_view.place_fixtures(|found| self.queries.fixtures(all, found));
        }
        if self.library.tables.obstacles != TagSet::NONE {
            self.space.detours.place_wall_actors(self.library.map(), |found| {
                self.queries.obstacle_cells(all, found);
                if !found.is_empty() {
                    self.queries.wall_cells(all, found);
                }
            });
        }
    }

    /// Notes something that the tick asks of the player, if anyone wants to know.
    #[inline]
    pub fn note_input(&self, note: impl FnOnce(&mut InputUsage)) {
        self.shared().note_input(note);
    }

    #[inline(always)]
    pub fn shared(&self) -> WorldRef<'_, 'a, 'w, 's> {
        WorldRef {
            library: self.library,
            run: self.run,
            roster: self.roster,
            space: self.space,
            touches: self.touches,
            profiles: self.profiles,
            uncounted: self.uncounted,
            is_attaching: self.is_attaching,
            spawn_index: self.spawn_index,
            words: self.words,
            scenery: self.scenery,
            usage: self.usage.as_ref(),
            misses: self.misses,
            queries: self.queries,
        }
    }
}

/// The same, as actors read it. Batches share it, and a host's system can have one too.
#[derive(Clone, Copy)]
pub(crate) struct WorldRef<'q, 'a, 'w, 's> {
    pub library: &'a Library,
    pub run: &'q Run,
    pub roster: &'q Roster,
    pub space: &'q Space,
    pub touches: &'q Touches,
    pub profiles: &'q Profiles,
    pub uncounted: Uncounted,
    pub is_attaching: bool,
    pub spawn_index: u32,
    pub words: &'q CustomWords,
    pub scenery: Option<&'a dyn HostSpace>,
    usage: Option<&'q Mutex<&'a mut InputUsage>>,
    misses: Option<&'a Mutex<Vec<Miss>>>,
    pub queries: &'q SpatialQueries<'w, 's>,
}

impl<'a, 'w, 's> WorldRef<'a, 'a, 'w, 's> {
    pub fn between_ticks(
        library: &'a Library,
        run: &'a Run,
        Caches { roster, space, touches, profiles, .. }: &'a Caches,
        extensions: &'a Extensions,
        queries: &'a SpatialQueries<'w, 's>,
    ) -> Self {
        Self {
            library,
            run,
            roster,
            space,
            touches,
            profiles,
            uncounted: Uncounted::default(),
            // The host may have moved something since an index was built.
            is_attaching: true,
            spawn_index: 0,
            words: &extensions.words,
            scenery: extensions.space.as_deref(),
            usage: None,
            misses: None,
            queries,
        }
    }
}

impl WorldRef<'_, '_, '_, '_> {
    #[inline]
    pub fn note_input(&self, note: impl FnOnce(&mut InputUsage)) {
        if let Some(usage) = self.usage {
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
