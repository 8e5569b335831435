//! How actors read the world: targets, conditions and headings. Decide and React both ask here.
//!
//! Invariant: reading changes nothing that another actor can read, so neither the order of actors
//! nor the thread that reads for each can matter.

mod bearings;
mod conditions;
mod directions;
mod squad;
mod targets;

use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use sidle_format::TagSet;

pub(crate) use self::bearings::{Bearing, rotated};
pub(crate) use self::directions::fixed_directions;
pub(crate) use self::squad::{Rows, Solo, Squad};
use crate::actor::Pose;
use crate::host::Host;
use crate::host::custom::Words;
use crate::host::messages::Post;
use crate::host::space::HostSpace;
use crate::inspect::heed::Heed;
use crate::library::Library;
use crate::observe::Touches;
use crate::space::Space;
use crate::space::things::Things;
use crate::state::Run;
use crate::state::caches::Caches;
use crate::state::roster::Roster;

/// Where a target is. A mere place faces nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spot {
    pub at: Vec2,
    pub facing: Vec2,
}

#[derive(SystemParam)]
pub(crate) struct Senses<'w, 's> {
    library: Res<'w, Library>,
    run: ResMut<'w, Run>,
    caches: ResMut<'w, Caches>,
    host: ResMut<'w, Host>,
    things: Things<'w, 's>,
}

impl<'w, 's> Senses<'w, 's> {
    #[inline]
    pub fn open(&mut self) -> Surroundings<'_, 'w, 's> {
        let Self { library, run, caches, host, things } = self;
        let Caches { roster, space, touches, .. } = &mut **caches;
        let Host { words, post, space: scenery, heed, .. } = &mut **host;
        let (scenery, heed) = (scenery.as_deref(), heed.as_mut().map(Mutex::new));
        Surroundings { library, run, roster, space, touches, words, post, scenery, heed, things }
    }
}

/// The world, as actors read it. Squads share it, and an action has it to itself.
pub(crate) struct Surroundings<'a, 'w, 's> {
    pub library: &'a Library,
    pub run: &'a mut Run,
    pub roster: &'a mut Roster,
    pub space: &'a mut Space,
    pub touches: &'a Touches,
    pub words: &'a mut Words,
    pub post: &'a mut Post,
    pub scenery: Option<&'a dyn HostSpace>,
    heed: Option<Mutex<&'a mut Heed>>,
    pub things: &'a mut Things<'w, 's>,
}

impl Surroundings<'_, '_, '_> {
    /// Must come before any reading, once things have moved.
    #[inline]
    pub fn look_afresh(&mut self) {
        self.space.expire();
        self.space.neighbours.expect(self.run.signals.heard.last().map(|last| last.signal));
    }

    /// Notes something that the tick asks of the player, if anyone wants to know.
    #[inline]
    pub fn heed(&self, note: impl FnOnce(&mut Heed)) {
        if let Some(heed) = &self.heed {
            note(&mut heed.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// There have been things with this tag, and none is left.
    #[inline]
    pub fn is_cleared(&self, tag: TagSet) -> bool {
        self.run.seen.meets(tag) && self.roster.count(tag) == 0
    }

    #[inline]
    pub fn is_heeded(&self) -> bool {
        self.heed.is_some()
    }

    #[inline]
    pub fn pose(&self, entity: Entity) -> Pose {
        self.things.poses.get(entity).copied().unwrap_or_default()
    }
}
