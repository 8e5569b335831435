//! One actor's whole state as plain data. Starting, spawning, saving and reloading all go through it.

use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use sidle_format::{
    ActorName, BehaviourId, Compass, Number, Start, StateId, Stream, TagSet, Value, cell_of,
};

use super::caches::Caches;
use super::roster::Roster;
use super::{Actor, Space};
use crate::compile::{BreedId, Library, physique};
use crate::model::{
    ActorId, Birth, Body, Clock, Facts, Intent, Memory, ModeId, Momentum, Pose, PreviousPose, Run,
    Segment, Stride, Tags, Tail, Touches, Unhindered,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub id: ActorId,
    pub breed: BreedId,
    pub state: StateId,
    pub stage: u32,
    pub pose: Pose,
    pub facts: Facts,
    pub touched: TagSet,
    pub motion: Motion,
    pub tail: Option<Box<Tail>>,
    pub memory: Option<Box<Memory>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Motion {
    Cell(Stride, Clock),
    Body(Momentum),
}

/// What an actor is made from.
pub(crate) struct Seed<'a> {
    pub id: ActorId,
    pub name: ActorName,
    pub breed: BreedId,
    pub state: StateId,
    pub pose: Pose,
    /// Its own params, if they aren't its breed's.
    pub params: Option<Vec<Number>>,
    pub shared: &'a [Number],
}

impl Record {
    /// An actor of the level at tick 0.
    pub fn placed(library: &Library, id: ActorId, start: &Start, shared: &[Number]) -> Self {
        let template = &library.level.templates()[start.template.index()];
        let pose = Pose {
            at: start.at,
            height: library.map().height(cell_of(start.at)),
            facing: template.facing.unit(),
        };
        let (breed, state) = (library.breed_of_start(start), template.first_state());
        let mut record = Self::new(
            library,
            Seed { id, name: start.name, breed, state, pose, params: None, shared },
        );
        if let (Motion::Body(momentum), Some(velocity)) = (&mut record.motion, template.velocity) {
            momentum.velocity = velocity.to_vec2();
        }
        record
    }

    /// An actor that the level didn't place. It comes last in actor order.
    pub fn spawned(
        library: &Library,
        run: &mut Run,
        roster: &mut Roster,
        behaviour: BehaviourId,
        pose: Pose,
        params: Option<Vec<Number>>,
    ) -> Self {
        let stem = library
            .catalog()
            .actor_named(&library.catalog()[behaviour].name)
            .unwrap_or_default()
            .stem;
        let (id, name, breed) = (
            roster.new_id(),
            run.new_name(stem),
            library.breed_of_spawn(behaviour, params.is_some()),
        );
        Self::new(
            library,
            Seed { id, name, breed, state: StateId::default(), pose, params, shared: &run.shared },
        )
    }

    pub fn new(library: &Library, seed: Seed) -> Self {
        let Seed { id, name, state, mut pose, .. } = seed;
        let breed = &library.tables.breeds[seed.breed.index()];
        let (behaviour, facing) = (
            &library.catalog()[breed.behaviour],
            Compass::nearest(pose.facing).unwrap_or_default(),
        );
        let motion = if behaviour.body.is_cell() {
            let cell = library.map().clamp(cell_of(pose.at));
            pose = Pose {
                at: cell.as_vec2(),
                height: library.map().height(cell),
                facing: facing.unit(),
            };
            Motion::Cell(Stride::standing(cell, facing), Clock::default())
        } else {
            Motion::Body(Momentum::default())
        };
        let tail = behaviour.has_tail().then(|| {
            let length = behaviour
                .tail
                .get(seed.params.as_deref().unwrap_or(&breed.params), seed.shared)
                .truncated();
            let mut tail = Box::<Tail>::default();
            // One over the limit is enough for the limit to refuse it.
            tail.resize(length.min(sidle_format::limits::POPULATION as i64) as usize, pose.into());
            tail
        });
        let birth = library.start(id).is_none().then_some(Birth { name, home: pose.at });
        let memory = (breed.remembers || birth.is_some()).then(|| {
            Box::new(Memory {
                stream: Stream::new(
                    library.level.seed(),
                    library.catalog().stem(name.stem),
                    name.ordinal,
                ),
                params: seed.params.unwrap_or_else(|| {
                    if breed.private { breed.params.to_vec() } else { Vec::new() }
                }),
                course: pose.facing,
                birth,
                ..Memory::default()
            })
        });
        Self {
            id,
            breed: seed.breed,
            state,
            stage: 0,
            pose,
            facts: Facts::NONE,
            touched: TagSet::NONE,
            motion,
            tail,
            memory,
        }
    }

    pub fn read(entity: EntityRef, library: &Library, touches: &Touches) -> Option<Self> {
        let (actor, pose) = (entity.get::<Actor>()?, *entity.get::<Pose>()?);
        let (mode, facts) = (library.mode(actor.mode), *entity.get::<Facts>()?);
        let motion = match entity.get::<Stride>() {
            Some(stride) => Motion::Cell(*stride, entity.get::<Clock>()?.woken(mode.rate, facts)),
            None => Motion::Body(entity.get::<Body>()?.momentum),
        };
        Some(Self {
            id: actor.id,
            breed: mode.breed,
            state: mode.state,
            stage: mode.stage,
            pose,
            facts: facts.woken(),
            touched: touches.felt_by(entity.id()),
            motion,
            tail: entity.get().cloned().map(Box::new),
            memory: entity.get().cloned().map(Box::new),
        })
    }

    pub fn mode(&self, library: &Library) -> ModeId {
        library.mode_id(self.breed, self.state, self.stage as usize)
    }

    /// About how many bytes it takes.
    pub fn bytes(&self) -> usize {
        const ALLOCATION: usize = 32;
        let tail = self.tail.as_ref().map_or(0, |tail| {
            let points = tail.segments.len() + tail.path.len();
            size_of::<Tail>() + 2 * ALLOCATION + points * size_of::<Segment>()
        });
        let memory = self.memory.as_ref().map_or(0, |memory| {
            size_of::<Memory>() + 2 * ALLOCATION + size_of_val(&memory.params[..])
        });
        size_of::<Self>() + tail + memory
    }

    /// Its name, if it was spawned.
    pub fn spawned_as(&self) -> Option<ActorName> {
        Some(self.memory.as_ref()?.birth?.name)
    }

    /// One of its behaviour's numbers, as it stands for this actor.
    pub fn number(&self, value: &Value, library: &Library, shared: &[Number]) -> Number {
        let own = self.memory.as_ref().map_or(&[][..], |memory| &memory.params);
        value.get(library.params(library.mode(self.mode(library)), own), shared)
    }

    /// Puts it somewhere else at once, with its tail stacked under it.
    pub fn relocate(&mut self, at: Vec2, height: f32) {
        (self.pose.at, self.pose.height) = (at, height);
        if let Motion::Cell(stride, _) = &mut self.motion {
            *stride = Stride::standing(cell_of(at), stride.facing);
        }
        if let Some(tail) = &mut self.tail {
            tail.restack(self.pose.into());
        }
    }

    /// Counts it and puts it on the grid.
    pub fn enrol(&self, library: &Library, run: &mut Run, roster: &mut Roster, space: &mut Space) {
        let (mode, tail) = (library.mode(self.mode(library)), self.tail.as_deref());
        roster.tally(library.state(mode).tags, tail, 1);
        run.note_tags(library.state(mode).tags, tail);
        if let Motion::Cell(stride, _) = self.motion {
            space.put(library, mode, stride.cell(), tail);
        }
    }

    /// What every actor has.
    fn core(&self, library: &Library) -> (Actor, Pose, Tags, Facts) {
        let mode = self.mode(library);
        (
            Actor { id: self.id, mode },
            self.pose,
            Tags(library.state(library.mode(mode)).tags),
            self.facts,
        )
    }

    /// Whether an actor of the level is a Cell actor that has no tail and keeps nothing, as multitudes are.
    pub fn starts_simple(library: &Library, start: &Start) -> bool {
        let breed = &library.tables.breeds[library.breed_of_start(start).index()];
        let mode = library.mode(breed.first_modes[0]);
        mode.on_grid && !mode.has_tail && !breed.remembers
    }

    /// All the components of such an actor, as it starts.
    pub fn simple_bundle(&self, library: &Library) -> impl Bundle<Effect: NoBundleEffect> + use<> {
        (self.core(library), Stride::at_pose(&self.pose), Clock::default())
    }

    /// [Writes](Self::write) an actor that is already counted, and lets it be found by id and by name.
    pub fn seat(
        self,
        world: &mut World,
        entity: Option<Entity>,
        library: &Library,
        shared: &[Number],
    ) {
        let (id, name, touched) = (self.id, self.spawned_as(), self.touched);
        let entity = self.write(world, entity, library, shared);
        let Caches { roster, touches, .. } = world.resource_mut::<Caches>().into_inner();
        roster.seat(id, entity, name);
        touches.set_felt(entity, touched);
    }

    /// Makes an entity this actor, and leaves the host's own components be. With none, it spawns one.
    pub fn write(
        self,
        world: &mut World,
        entity: Option<Entity>,
        library: &Library,
        shared: &[Number],
    ) -> Entity {
        type CellParts = (Stride, Clock);
        type BodyParts = (Body, PreviousPose, Intent, Unhindered);
        let (core, behaviour) =
            (self.core(library), library.behaviour(library.mode(self.mode(library))));
        match (self.motion, physique(behaviour, |value| self.number(value, library, shared))) {
            (Motion::Body(momentum), Some(physique)) => {
                let body: BodyParts = (
                    Body { physique, momentum },
                    PreviousPose(self.pose),
                    Intent::Stand,
                    Unhindered::default(),
                );
                self.assemble::<CellParts>(world, entity, (core, body))
            }
            (Motion::Cell(stride, clock), _) => {
                self.assemble::<BodyParts>(world, entity, (core, stride, clock))
            }
            (Motion::Body(_), None) => self.assemble::<()>(world, entity, ()),
        }
    }

    /// `Other` is what an actor of the other kind would have.
    fn assemble<Other: Bundle>(
        self,
        world: &mut World,
        entity: Option<Entity>,
        parts: impl Bundle,
    ) -> Entity {
        if let Some(entity) = entity {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                // `Actor` goes on last, since a host's observer of it may look at all the rest.
                set(&mut entity, self.tail);
                set(&mut entity, self.memory);
                entity.remove::<Other>().insert(parts);
            }
            return entity;
        }
        // All at once, since each insert moves an entity to another table.
        match (self.tail, self.memory) {
            (None, None) => world.spawn(parts).id(),
            (None, Some(memory)) => world.spawn((parts, *memory)).id(),
            (Some(tail), None) => world.spawn((parts, *tail)).id(),
            (Some(tail), Some(memory)) => world.spawn((parts, *tail, *memory)).id(),
        }
    }
}

fn set<C: Component>(entity: &mut EntityWorldMut, component: Option<Box<C>>) {
    match component {
        Some(component) => entity.insert(*component),
        None => entity.remove::<C>(),
    };
}
