//! Cell actors and bodies on `Path`, seen alike.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{Mobility, TagSet, cell_of};

use crate::compile::Mode;
use crate::eval::WorldView;
use crate::model::ActorId;
use crate::phases::decide::avoidance::Avoidance;
use crate::phases::decide::give_way::GiveWay;
use crate::world::paths::Pathfinder;

/// An actor on `Path` that has no tail. If it is a body, it fits in one cell.
#[derive(Clone, Copy)]
pub(in crate::phases::decide) struct Traveller {
    pub id: ActorId,
    pub entity: Entity,
    pub at: Vec2,
    pub goal: IVec2,
    pub mobility: Mobility,
    pub tags: TagSet,
    pub blocked_by: TagSet,
    /// Of the actors at its goal, those with one of these tags are what it is after.
    pub hunts: TagSet,
}

impl Traveller {
    pub fn cell(&self) -> IVec2 {
        cell_of(self.at)
    }

    pub fn covers(&self, cell: IVec2) -> bool {
        self.mobility.nearest_covered(self.cell(), cell) == cell
    }

    /// Neither of such a pair makes room for the other.
    pub fn is_prey_or_hunter_of(&self, other: &Self) -> bool {
        let hunts = |it: &Self, prey: &Self| prey.covers(it.goal) && it.hunts.meets(prey.tags);
        self.goal != other.goal && (hunts(self, other) || hunts(other, self))
    }

    /// The one that it goes by when it is alone.
    pub fn pathfinder<'a>(&self, world: &'a WorldView) -> Pathfinder<'a> {
        let (map, detours) = (world.library.map(), &world.space.detours);
        let mode = world.queries.actor(self.entity).map(|(it, ..)| world.library.mode(it.mode));
        if mode.is_some_and(|mode: &Mode| mode.detours) && !detours.wall_actors().is_empty() {
            let mut pathfinder = detours.pathfinder(map);
            if pathfinder.can_reach(self.mobility, self.cell(), self.goal) {
                return pathfinder;
            }
        }
        world.space.paths.pathfinder(map)
    }
}

/// Both have this tick's agents.
pub(in crate::phases::decide) struct Travellers<'a> {
    pub cells: &'a GiveWay,
    pub bodies: &'a Avoidance,
}

impl Travellers<'_> {
    pub fn with_id(&self, id: ActorId, world: &WorldView) -> Option<Traveller> {
        self.cells.traveller(id).or_else(|| self.bodies.traveller(id, world))
    }

    pub fn body(&self, entity: Entity, world: &WorldView) -> Option<Traveller> {
        self.bodies.traveller(world.queries.actor(entity)?.0.id, world)
    }
}
