//! How an actor reads the world: targets, conditions and headings. Decide and React both ask here.
//!
//! Invariant: reading changes nothing that another actor can read, so the order of actors can't matter.

mod bearings;
mod conditions;
mod directions;
mod targets;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use sidle_format::{Compass, Number, Value, cell_of};

pub(crate) use self::bearings::{Bearing, rotated};
pub(crate) use self::directions::fixed_directions;
use crate::actor::{Actor, ActorId, Facts, Memory, Pose};
use crate::host::Host;
use crate::inspect::heed::Heed;
use crate::library::{Library, Mode, physique};
use crate::motion::solver::Physique;
use crate::observe::Touches;
use crate::space::Space;
use crate::space::paths::Going;
use crate::space::things::Things;
use crate::state::Run;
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
    roster: ResMut<'w, Roster>,
    space: ResMut<'w, Space>,
    touches: Res<'w, Touches>,
    host: ResMut<'w, Host>,
    things: Things<'w, 's>,
}

impl<'w, 's> Senses<'w, 's> {
    pub fn open(&mut self) -> Surroundings<'_, 'w, 's> {
        let Self { library, run, roster, space, touches, host, things } = self;
        Surroundings { library, run, roster, space, touches, host, things }
    }
}

/// The world, as actors read it.
pub(crate) struct Surroundings<'a, 'w, 's> {
    pub library: &'a Library,
    pub run: &'a mut Run,
    pub roster: &'a mut Roster,
    pub space: &'a mut Space,
    pub touches: &'a Touches,
    pub host: &'a mut Host,
    pub things: &'a mut Things<'w, 's>,
}

/// One actor, looking out.
pub(crate) struct Mind<'m, 'a, 'w, 's> {
    pub world: &'m mut Surroundings<'a, 'w, 's>,
    pub entity: Entity,
    pub id: ActorId,
    pub mode: &'a Mode,
    pub pose: Pose,
    pub facts: Facts,
    /// A blank one for an actor that keeps nothing.
    pub memory: &'m mut Memory,
    /// Time and steps count from the start of the stage, as they do in `until`.
    pub in_until: bool,
    /// Its script's last stage has just ended.
    pub finished: bool,
    /// Inside the target that the level gives it for `Player`, that word has its usual meaning.
    in_player: bool,
    /// While `Arrived` looks for its target, an `Arrived` in the heading is false.
    in_arrived: bool,
}

impl<'a, 'w, 's> Surroundings<'a, 'w, 's> {
    #[inline]
    pub fn mind<'m>(
        &'m mut self,
        entity: Entity,
        actor: Actor,
        pose: Pose,
        facts: Facts,
        memory: &'m mut Memory,
    ) -> Mind<'m, 'a, 'w, 's> {
        let mode = self.library.mode(actor.mode);
        Mind {
            world: self,
            entity,
            id: actor.id,
            mode,
            pose,
            facts,
            memory,
            in_until: false,
            finished: false,
            in_player: false,
            in_arrived: false,
        }
    }

    /// Notes something that the tick asks of the player, if anyone wants to know.
    #[inline]
    pub fn heed(&mut self, note: impl FnOnce(&mut Heed, &Run)) {
        if let Some(heed) = &mut self.host.heed {
            note(heed, self.run);
        }
    }

    #[inline]
    pub fn pose(&self, entity: Entity) -> Pose {
        self.things.poses.get(entity).copied().unwrap_or_default()
    }
}

impl Mind<'_, '_, '_, '_> {
    #[inline]
    pub fn number(&self, value: &Value) -> Number {
        value.get(self.world.library.params(self.mode, &self.memory.params), &self.world.run.shared)
    }

    #[inline]
    pub fn float(&self, value: &Value) -> f32 {
        self.number(value).to_f32()
    }

    #[inline]
    pub fn cell(&self) -> IVec2 {
        cell_of(self.pose.at)
    }

    #[inline]
    pub fn facing(&self) -> Compass {
        Compass::nearest(self.pose.facing).unwrap_or_default()
    }

    /// `None` for a Cell actor.
    pub fn radius(&self) -> Option<f32> {
        self.world.library.behaviour(self.mode).body.radius().map(|radius| self.float(radius))
    }

    /// `None` for a Cell actor.
    pub fn physique(&self) -> Option<Physique> {
        physique(self.world.library.behaviour(self.mode), |value| self.number(value))
    }

    pub fn climb(&self) -> f32 {
        self.float(&self.world.library.behaviour(self.mode).climb)
    }

    /// What the tile under it multiplies its speed by.
    #[inline]
    pub fn ground_speed(&self) -> Number {
        self.world.library.map().tile(self.cell()).map_or(Number::ONE, |tile| tile.speed)
    }

    pub fn going(&self, diagonal: bool) -> Going {
        let on_grid = self.mode.on_grid;
        Going::new(
            self.world.library.map(),
            self.mode.blocked_by,
            if self.world.library.map().is_flat() { 0.0 } else { self.climb() },
            diagonal || !on_grid,
            on_grid,
        )
    }
}
