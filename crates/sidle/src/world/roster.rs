//! Who is in the level: actors by id and by name, and how many there are of each tag.
//!
//! Invariant: a cache, kept in step as actors come and go.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use rustc_hash::FxHashMap;
use sidle_format::{ActorName, BehaviourId, TagSet};

use super::Actor;
use super::caches::Caches;
use super::census::Census;
use super::record::Record;
use super::spawn_names::SpawnNames;
use crate::compile::{Library, Mode};
use crate::model::{ActorCopy, ActorId, Blackboard, Run, Stride, Tail};

pub(crate) struct Roster {
    /// By id; `None` for one that has gone.
    entities: Vec<Option<Entity>>,
    spawned: SpawnNames,
    census: Census,
    /// How many spawned actors are there, and the least id that any has had.
    spawns: usize,
    first_spawn: ActorId,
    /// While actions run, the parents that are themselves too new to have an entity.
    pub unseated: FxHashMap<ActorId, ActorCopy>,
    counts: [u32; 64],
    /// The same for the host's own entities, counted afresh on each tick.
    pub guests: Option<[u32; 64]>,
    /// Actors and segments.
    pub population: usize,
    /// The ids before this one have had their `SpawnedBy` set.
    pub linked: usize,
}

impl Roster {
    pub fn with_ids(ids: usize) -> Self {
        Self {
            entities: vec![None; ids],
            spawned: SpawnNames::default(),
            census: Census::default(),
            spawns: 0,
            first_spawn: ActorId::GUEST,
            unseated: FxHashMap::default(),
            counts: [0; 64],
            guests: None,
            population: 0,
            linked: 0,
        }
    }

    /// How many ids have been given out.
    pub fn ids(&self) -> usize {
        self.entities.len()
    }

    /// Whether enough of the ids after those of the level's own actors are unused to be worth closing up.
    pub fn has_gaps(&self, placed: usize) -> bool {
        const WORTHWHILE: usize = 1024;
        self.ids() - placed >= 2 * self.spawns + WORTHWHILE
    }

    pub fn new_id(&mut self) -> ActorId {
        self.entities.push(None);
        ActorId(self.entities.len() as u32 - 1)
    }

    #[inline]
    pub fn seat(&mut self, id: ActorId, entity: Entity, spawned_as: Option<ActorName>) {
        let is_new = self.entities[id.index()].replace(entity).is_none();
        if let Some(name) = spawned_as {
            self.spawns += usize::from(is_new);
            self.first_spawn = self.first_spawn.min(id);
            self.spawned.insert(name, id);
        }
    }

    /// Notes the name of one that is to be seated later, since names are quickest to add in order.
    pub fn expect(&mut self, id: ActorId, spawned_as: Option<ActorName>) {
        if let Some(name) = spawned_as {
            self.spawned.insert(name, id);
        }
    }

    #[inline]
    pub fn unseat(&mut self, id: ActorId) {
        let was_there = self.entities[id.index()].take().is_some();
        self.spawns = self.spawns.saturating_sub(usize::from(was_there && id >= self.first_spawn));
    }

    fn spawn_named(&self, name: ActorName) -> Option<ActorId> {
        self.spawned.get(name).filter(|&id| self.entity(id).is_some())
    }

    #[inline]
    pub fn entity(&self, id: ActorId) -> Option<Entity> {
        *self.entities.get(id.index())?
    }

    /// The ids of those who are there, in order.
    pub fn living(&self) -> impl Iterator<Item = ActorId> {
        (0..).map(ActorId).zip(&self.entities).filter_map(|(id, entity)| entity.map(|_| id))
    }

    #[inline]
    pub fn enlist(&mut self, id: ActorId, behaviour: BehaviourId) {
        self.census.add(behaviour, id);
    }

    /// At least the actors that are in a `wanted` mode, in no particular order. `None` if a pass
    /// over the tables would be as quick. No variant's params may decide what is wanted.
    #[inline]
    pub fn few(
        &self,
        library: &Library,
        wanted: impl Fn(&Mode) -> bool + Clone,
    ) -> Option<impl Iterator<Item = Entity>> {
        /// About how many rows can be passed over in the time that one entity is looked up.
        const ROWS: usize = 32;
        let most = Some(self.population / ROWS).filter(|&most| most > 0)?;
        Some(self.census.at_most(most, library, wanted)?.filter_map(|id| self.entity(id)))
    }

    /// The id of the actor that has the same name as a record's.
    pub fn namesake(&self, record: &Record, library: &Library) -> Option<ActorId> {
        match record.spawned_as() {
            Some(name) => self.named(name, library),
            None if self.entity(record.id).is_some() => Some(record.id),
            // A host may have put it in again.
            None => self.spawn_named(library.start(record.id)?.0.name),
        }
    }

    /// In actor order.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.entities.iter().flatten().copied()
    }

    pub fn named(&self, name: ActorName, library: &Library) -> Option<ActorId> {
        self.spawn_named(name).or_else(|| library.placed(name))
    }

    /// Who spawned an actor, or whom its entry names. That one may have gone.
    pub fn parent(
        &self,
        id: ActorId,
        blackboard: Option<&Blackboard>,
        library: &Library,
    ) -> Option<ActorId> {
        match library.start(id) {
            Some((_, template)) => {
                self.named(template.parent.as_ref()?.id, library).filter(|&parent| parent != id)
            }
            None => blackboard?.birth?.parent,
        }
    }

    /// How many actors, segments and guests have a tag.
    pub fn count(&self, tag: TagSet) -> u32 {
        tag.indexes()
            .map(|index| {
                self.counts[index] + self.guests.as_ref().map_or(0, |guests| guests[index])
            })
            .sum()
    }

    /// Counts an actor and its segments in, for a `change` of 1, or out, for -1.
    pub fn tally(&mut self, tags: TagSet, tail: Option<&Tail>, change: i32) {
        let segments = tail.map_or(0, |tail| tail.segments.len() as i32);
        for (tags, number) in [(tags, change), (TagSet::TAIL, change * segments)] {
            tags.indexes().for_each(|index| {
                self.counts[index] = self.counts[index].saturating_add_signed(number)
            });
            self.population = self.population.saturating_add_signed(number as isize);
        }
    }
}

/// Frees the cell and the name of an actor that a host despawns.
pub(crate) fn forget(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (Some(&actor), Some(caches)) = (world.get::<Actor>(entity), world.get_resource::<Caches>())
    else {
        return;
    };
    // The engine unseats its own before it despawns them.
    if caches.roster.entity(actor.id) != Some(entity) {
        return;
    }
    let Some(library) = world.get_resource::<Library>().cloned() else { return };
    let (mode, tail) = (library.mode(actor.mode), world.get::<Tail>(entity).cloned());
    let cell = world.get::<Stride>(entity).map(Stride::cell);
    let Caches { roster, space, .. } = world.resource_mut::<Caches>().into_inner();
    roster.unseat(actor.id);
    space.sleepers.remove(entity);
    roster.tally(library.state(mode).tags, tail.as_ref(), -1);
    if let Some(cell) = cell {
        space.lift(&library, mode, cell, tail.as_ref());
    }
}

/// Closes up the ids of spawned actors once most have gone, so that a long game doesn't grow.
/// Their order, which is all that an id is for, stays the same.
pub(crate) fn close_gaps(world: &mut World) {
    let placed = world.resource::<Library>().level.starts().len();
    if !world.resource::<Caches>().roster.has_gaps(placed) {
        return;
    }
    world.resource_scope(|world, caches: Mut<Caches>| {
        let roster = &mut caches.into_inner().roster;
        let old = roster.entities.split_off(placed);
        roster.linked = roster.linked.min(placed);
        // One that the run still refers to, such as a sender that has just gone,
        // keeps its place among the others for one more tick.
        let mut keep: Vec<_> = old.iter().map(Option::is_some).collect();
        let mut run = world.resource_mut::<Run>();
        let spawned = |id: ActorId| id.index().checked_sub(placed);
        for index in run.ids_mut().filter_map(|id| spawned(*id)) {
            keep[index] = true;
        }
        let renumbered: Vec<_> = (old.iter().zip(keep))
            .map(|(entity, keep)| {
                let id = ActorId(roster.ids() as u32);
                roster.entities.extend(keep.then_some(*entity));
                id
            })
            .collect();
        let renumber = |id: &mut ActorId| *id = spawned(*id).map_or(*id, |index| renumbered[index]);
        run.ids_mut().for_each(renumber);
        roster.first_spawn = ActorId(placed as u32);
        let stays = |id: &mut ActorId| {
            let is_there = spawned(*id).is_none_or(|index| old[index].is_some());
            renumber(id);
            is_there
        };
        roster.spawned.retain(stays);
        roster.census.retain(stays);
        let mut actors = world.query_filtered::<(&mut Actor, &mut Blackboard), Allow<Disabled>>();
        actors.iter_mut(world).for_each(|(mut actor, mut blackboard)| {
            if let Some(birth) = &mut blackboard.bypass_change_detection().birth {
                birth.parent.take_if(|id| spawned(*id).is_some_and(|index| old[index].is_none()));
                birth.parent.iter_mut().for_each(renumber);
                renumber(&mut actor.id);
            }
        });
    });
}
