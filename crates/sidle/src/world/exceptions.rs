//! Collision exceptions: pairs of actors that, with their tails, neither collide nor touch in this tick.
//!
//! Invariant: Decide fills it, and it is empty between ticks. It leaves out pairs that would ignore
//! each other anyway.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use glam::IVec2;
use sidle_format::TagSet;
use smallvec::SmallVec;

use super::occupancy::{Occupancy, Occupants};
use crate::compile::Mode;
use crate::model::{ActorId, Tail};

#[derive(Default)]
pub(crate) struct Exceptions {
    /// Each spawn, and its parent.
    pub pairs: Vec<[ActorId; 2]>,
    /// The same as entities.
    entities: Vec<[Entity; 2]>,
    /// By a spawn's entity's index, its place among those. What is left from earlier ticks leads to another spawn, or to none.
    places: Vec<u32>,
    /// Only those in a pair that has a Cell actor.
    members: EntityHashMap<Member>,
}

#[derive(Default)]
struct Member {
    parent: Option<Entity>,
    spawns: SmallVec<[Entity; 2]>,
    /// What it has on the grid, which itself holds no identities.
    cells: SmallVec<[(IVec2, TagSet); 1]>,
}

impl Exceptions {
    #[inline]
    pub fn clear(&mut self) {
        if !self.pairs.is_empty() {
            self.pairs.clear();
            self.entities.clear();
            self.members.clear();
        }
    }

    /// `is_on_grid` says that either is a Cell actor.
    pub fn add(&mut self, ids: [ActorId; 2], [spawn, parent]: [Entity; 2], is_on_grid: bool) {
        let index = spawn.index_u32() as usize;
        if self.places.len() <= index {
            self.places.resize(index + 1, 0);
        }
        self.places[index] = self.pairs.len() as u32;
        self.pairs.push(ids);
        self.entities.push([spawn, parent]);
        if is_on_grid {
            self.members.entry(spawn).or_default().parent = Some(parent);
            self.members.entry(parent).or_default().spawns.push(spawn);
        }
    }

    /// Notes where a Cell actor is now, if it is in a pair.
    #[inline]
    pub fn place(&mut self, entity: Entity, mode: &Mode, cell: IVec2, tail: Option<&Tail>) {
        let Some(Member { cells, .. }) = self.members.get_mut(&entity) else { return };
        cells.clear();
        cells.extend(mode.mobility().square(cell).map(|cell| (cell, mode.stamp.tags)));
        cells.extend(tail.into_iter().flat_map(Tail::segments).map(|it| (it.cell(), TagSet::TAIL)));
    }

    /// Those who are in a pair that has a Cell actor, in no particular order.
    pub fn members(&self) -> impl Iterator<Item = Entity> {
        self.members.keys().copied()
    }

    /// Whether it is one of the [`Self::members`].
    #[inline]
    pub fn involves(&self, entity: Entity) -> bool {
        !self.pairs.is_empty() && self.members.contains_key(&entity)
    }

    pub fn parent_of(&self, spawn: Entity) -> Option<Entity> {
        let place = *self.places.get(spawn.index_u32() as usize)?;
        self.entities.get(place as usize).filter(|pair| pair[0] == spawn).map(|pair| pair[1])
    }

    #[inline]
    pub fn has(&self, one: Entity, other: Entity) -> bool {
        !self.pairs.is_empty()
            && (self.parent_of(one) == Some(other) || self.parent_of(other) == Some(one))
    }

    /// Its parent and its spawns, as far as it is paired with them and the pair has a Cell actor.
    pub fn partners_of(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let member = self.members.get(&entity);
        member.into_iter().flat_map(|member| member.parent.iter().chain(&member.spawns)).copied()
    }

    /// What an actor has on the grid.
    pub fn cells_of(&self, entity: Entity) -> &[(IVec2, TagSet)] {
        self.members.get(&entity).map_or(&[], |member| &member.cells)
    }

    /// Everything in a cell but what belongs to those that `viewer` is paired with.
    pub fn contents(&self, viewer: Entity, cell: IVec2, occupancy: &Occupancy) -> Occupants {
        let mut contents = occupancy.contents(cell);
        let Some(Member { parent, spawns, .. }) = self.members.get(&viewer) else {
            return contents;
        };
        let theirs = parent.iter().chain(spawns).flat_map(|&other| self.cells_of(other));
        for &(_, tags) in theirs.filter(|(at, _)| *at == cell) {
            contents.retain(|(there, count)| {
                *count -= u32::from(there.tags == tags);
                *count > 0
            });
        }
        contents
    }
}
