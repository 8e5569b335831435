//! What the engine keeps beside the components. It is one resource, since fetching resources is
//! much of what a small level's tick costs.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use super::Space;
use super::profiles::Profiles;
use super::roster::Roster;
use super::terrain::TileEdit;
use crate::compile::Library;
use crate::model::Touches;

#[derive(Resource)]
pub(crate) struct Caches {
    pub roster: Roster,
    pub space: Space,
    pub touches: Touches,
    pub profiles: Profiles,
    /// What this tick's actions are to do to the map.
    pub tile_edits: Vec<TileEdit>,

    /// Poses written after this were written by a host.
    pub synced: Tick,
}

impl Caches {
    /// With the map's tiles, and no actors.
    pub fn new(library: &Library) -> Self {
        Self {
            roster: Roster::with_ids(0),
            space: Space::new(library),
            touches: Touches::default(),
            profiles: Profiles::default(),
            tile_edits: Vec::new(),

            synced: Tick::default(),
        }
    }
}
