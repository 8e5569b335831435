//! What motors saw while they moved things. Observe turns it into touches.

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle_format::TagSet;

use crate::actor::ActorId;

#[derive(Resource, Default)]
pub(crate) struct Contacts {
    pub found: Vec<Contact>,
    pub bumps: Vec<Bump>,
    /// Cells in which Cell actors may have met.
    pub cells: Vec<IVec2>,
}

#[derive(Clone, Copy)]
pub(crate) enum Contact {
    /// Two entities met.
    Pair(Entity, Entity),
    /// An entity met a tile, or another's segment.
    Scenery(Entity, TagSet),
    /// A body, or with `None` one of its segments, met the Cell actors and segments in a cell.
    Occupants(Option<Entity>, IVec2),
}

/// A Cell actor found no way, and this is one of the cells that it tried.
#[derive(Clone, Copy)]
pub(crate) struct Bump {
    pub entity: Entity,
    pub id: ActorId,
    pub cell: IVec2,
}
