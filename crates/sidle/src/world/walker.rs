//! Whether a cell lets an actor in: its [`Mobility`], and whoever is there. Steps and `Free` ask here.

use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle_format::{Compass, Map, Mobility, TagSet};

use super::Space;
use super::colliders::Collider;

#[derive(Clone, Copy)]
pub(crate) struct Walker {
    pub entity: Entity,
    pub cell: IVec2,
    pub mobility: Mobility,
    /// The height of its feet. With `None`, no rise stops it.
    pub feet: Option<f32>,
    /// The cell that its last segment will leave.
    pub vacating: Option<IVec2>,
    /// Whether to look for bodies, whose colliders must then be fresh.
    pub meets_bodies: bool,
}

/// What a walker finds in one direction.
#[derive(Clone, Copy)]
pub(crate) struct StepProbe {
    pub cell: IVec2,
    /// The tags of whatever is there, and of what is in the way beside a diagonal.
    pub tags: TagSet,
    pub free: bool,
}

impl Walker {
    #[inline(always)]
    pub fn look(&self, direction: Compass, map: &Map, space: &Space) -> StepProbe {
        let mut probe =
            self.look_at(self.mobility.neighbour(map, self.cell, direction), map, space);
        if direction.is_diagonal() {
            for side in self.beside(direction, map, space) {
                if !side.free {
                    probe.free = false;
                    probe.tags |= side.tags;
                }
            }
        }
        probe
    }

    /// What it finds in the [cells](Mobility::sides) that a step passes between.
    #[inline]
    pub fn beside(
        &self,
        way: Compass,
        map: &Map,
        space: &Space,
    ) -> impl Iterator<Item = StepProbe> {
        self.mobility.sides(map, self.cell, way).map(|side| self.look_at(side, map, space))
    }

    /// The cells that it would newly cover, were it in `cell`.
    pub fn entered(&self, cell: IVec2) -> impl Iterator<Item = IVec2> + use<> {
        let Self { cell: here, mobility, .. } = *self;
        let is_new = move |&cell: &IVec2| mobility.nearest_covered(here, cell) != cell;
        mobility.square(cell).filter(move |cell| mobility.size == 1 || is_new(cell))
    }

    /// What it finds in all of those.
    #[inline(always)]
    pub fn look_at(&self, cell: IVec2, map: &Map, space: &Space) -> StepProbe {
        match self.mobility.size {
            1 => self.look_in(cell, map, space),
            _ => self.look_in_all(cell, map, space),
        }
    }

    #[inline(never)]
    fn look_in_all(&self, cell: IVec2, map: &Map, space: &Space) -> StepProbe {
        let mut all = StepProbe { cell, tags: TagSet::NONE, free: true };
        for part in self.entered(cell).map(|cell| self.look_in(cell, map, space)) {
            all.tags |= part.tags;
            all.free &= part.free;
        }
        all
    }

    /// Whether one tile lets it in.
    #[inline(always)]
    pub fn can_enter(&self, cell: IVec2, map: &Map) -> bool {
        Mobility { size: 1, ..self.mobility }.can_enter(
            map,
            self.feet.unwrap_or(f32::INFINITY),
            cell,
        )
    }

    /// Whether [it finds](Self::look_in) one cell free. Usually the grid's byte alone says.
    #[inline(always)]
    pub fn is_free(&self, cell: IVec2, map: &Map, space: &Space) -> bool {
        let is_plain = self.feet.is_none() && !self.meets_bodies;
        let is_clear = |tags: TagSet| !tags.meets(self.mobility.blocked_by);
        (is_plain && space.occupancy.look(cell).is_some_and(is_clear))
            || self.looks_free(cell, map, space)
    }

    #[inline(never)]
    fn looks_free(&self, cell: IVec2, map: &Map, space: &Space) -> bool {
        self.look_in(cell, map, space).free
    }

    /// What it finds in one cell.
    #[inline(always)]
    pub fn look_in(&self, cell: IVec2, map: &Map, space: &Space) -> StepProbe {
        let (mut tags, on_map) = match space.occupancy.look(cell) {
            Some(tags) => (tags, true),
            None => (space.occupancy.tags(cell), map.tile(cell).is_some()),
        };
        let is_vacated = self.vacating == Some(cell);
        if is_vacated || space.exceptions.involves(self.entity) {
            let contents = space.exceptions.contents(self.entity, cell, &space.occupancy);
            let stays = contents
                .into_iter()
                .filter(|&(stamp, count)| !is_vacated || stamp.tags != TagSet::TAIL || count > 1);
            tags = stays.map(|(stamp, _)| stamp.tags).collect();
        }
        if self.meets_bodies {
            tags |= self.bodies(cell, map, space).map(|collider| collider.tags).collect();
        }
        // `tags` includes the tile's, so only a rise calls for a look at the map.
        let is_low = self.feet.is_none() || self.can_enter(cell, map);
        StepProbe { cell, tags, free: on_map & is_low & !tags.meets(self.mobility.blocked_by) }
    }

    /// The bodies in the way in a cell. One that it overlaps already doesn't keep it from leaving.
    pub fn bodies<'a>(
        &self,
        cell: IVec2,
        map: &'a Map,
        space: &'a Space,
    ) -> impl Iterator<Item = &'a Collider> {
        let me = self.entity;
        let here = self.mobility.nearest_covered(self.cell, cell);
        space.colliders.over(cell).filter(move |collider| {
            let parting = || {
                collider.at.distance_squared(cell.as_vec2())
                    >= collider.at.distance_squared(here.as_vec2())
                    && collider.cells().any(|under| under == here)
            };
            collider.entity != me
                && collider.reaches(map.height(cell), 1.0)
                && !parting()
                && !space.exceptions.has(me, collider.entity)
        })
    }
}
