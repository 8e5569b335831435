//! What motors saw while they moved things, and the touches that Observe makes of that.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::TagSet;

use super::ActorId;

/// Takes the contacts that your own physics saw, between Decide and Observe, for `Touches`.
///
/// The engine finds those between discs by itself. Add those with your scenery or other shapes.
#[derive(Resource, Default)]
pub struct Contacts {
    pub(crate) found: Vec<Contact>,
    pub(crate) bumps: Vec<Bump>,
    /// Cells in which Cell actors may have met.
    pub(crate) cells: Vec<IVec2>,
    /// Each Cell actor that has been pushed, and by whom.
    pub(crate) pushed: FxHashMap<Entity, ActorId>,
}

impl Contacts {
    /// Two entities met. Each that is an actor touches the other's [`Tags`](crate::Tags).
    pub fn met(&mut self, one: Entity, other: Entity) {
        self.found.push(Contact::Pair(Part::head(one), Part::head(other)));
    }

    /// An actor bumped into scenery with these tags.
    pub fn bumped(&mut self, actor: Entity, tags: TagSet) {
        self.found.push(Contact::Scenery(actor, tags));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.found.is_empty() && self.bumps.is_empty() && self.cells.is_empty()
    }
}

/// An actor or a guest, or one of an actor's segments.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// For a segment, its owner.
    pub entity: Entity,
    pub is_segment: bool,
}

impl Part {
    pub fn head(entity: Entity) -> Self {
        Self { entity, is_segment: false }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Contact {
    /// Two things met.
    Pair(Part, Part),
    /// An entity met a tile, or a segment on the grid.
    Scenery(Entity, TagSet),
    /// A body, or one of its segments, met the Cell actors and segments in a cell.
    Occupants(Part, IVec2, Among),
}

/// Which of a cell's occupants a body met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Among {
    /// It overlapped the cell.
    All,
    /// It only rested against the cell, and is blocked by these.
    Blockers(TagSet),
}

impl Among {
    #[inline]
    pub fn includes(self, tags: TagSet) -> bool {
        match self {
            Self::All => true,
            Self::Blockers(blocked_by) => tags.meets(blocked_by),
        }
    }
}

/// A Cell actor found no way, and this is one of the cells that it tried.
#[derive(Clone, Copy)]
pub(crate) struct Bump {
    pub entity: Entity,
    pub id: ActorId,
    pub cell: IVec2,
}

/// An actor met something. Observe tells of it, on each tick that they touch.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// The actor.
    #[event_target]
    pub actor: Entity,
    /// What it met, unless that was a tile or a segment.
    pub other: Option<Entity>,
    /// The tags of what it met.
    pub tags: TagSet,
}

/// The touches of the latest Observe.
#[derive(Default)]
pub(crate) struct Touches {
    felt: FxHashMap<Entity, TagSet>,
    pub all: Vec<Touch>,
}

impl Touches {
    pub fn felt_by(&self, actor: Entity) -> TagSet {
        self.felt.get(&actor).copied().unwrap_or_default()
    }

    pub fn clear(&mut self) {
        self.felt.clear();
        self.all.clear();
    }

    pub fn set_felt(&mut self, actor: Entity, tags: TagSet) {
        if tags != TagSet::NONE {
            *self.felt.entry(actor).or_default() |= tags;
        }
    }
}
