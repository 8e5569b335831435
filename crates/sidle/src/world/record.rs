//! One actor's whole state as plain data. Starting, spawning, saving and reloading all go through it.

use std::borrow::Cow;

use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{
    ActorName, Compass, Ends, Motor, Number, Outline, Start, StateId, Stream, TagSet, Value,
    cell_of,
};

use super::caches::Caches;
use super::roster::Roster;
use super::{Actor, Space};
use crate::compile::{Library, VariantId, box_shape, physique};
use crate::model::{
    ActorId, Blackboard, Body, BoxShape, Carry, Clock, Facts, Frozen, Intent, Knock, ModeId,
    Momentum, Physique, Pose, PreviousPose, Run, Segment, SpawnInfo, Stride, Tags, Tail, Touches,
    Unhindered,
};

/// All of an actor's state. The hash, the search key and saved games take it apart in full, so a
/// new field doesn't compile until each of them has it.
#[derive(Clone, Debug)]
pub(crate) struct Record<T = Box<Tail>, B = Box<Blackboard>> {
    pub id: ActorId,
    pub variant: VariantId,
    pub state: StateId,
    pub stage: u32,
    pub pose: Pose,
    pub facts: Facts,
    pub touched: TagSet,
    pub motion: Motion,
    pub knock: Option<Box<Knock>>,
    pub tail: Option<T>,
    pub blackboard: Option<B>,
}

/// The same, lent by an entity.
pub(crate) type RecordRef<'a> = Record<&'a Tail, Cow<'a, Blackboard>>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Motion {
    Cell(Stride, Clock),
    Body(Momentum),
}

type CellParts = (Stride, Clock);
type BodyParts = (Body, PreviousPose, Intent, Unhindered);

/// What an actor is made from.
pub(crate) struct Blueprint<'a> {
    pub id: ActorId,
    pub name: ActorName,
    pub variant: VariantId,
    pub state: StateId,
    pub pose: Pose,
    /// Its own params, if they aren't its variant's.
    pub params: Option<Vec<Number>>,
    pub shared: &'a [Number],
    /// The tick on which it appears.
    pub tick: u32,
}

impl<T, B> Record<T, B> {
    pub fn mode(&self, library: &Library) -> ModeId {
        library.mode_id(self.variant, self.state, self.stage as usize)
    }
}

impl<'a> RecordRef<'a> {
    pub fn read(entity: EntityRef<'a>, library: &Library, touches: &Touches) -> Option<Self> {
        let (actor, pose) = (entity.get::<Actor>()?, *entity.get::<Pose>()?);
        let facts = entity.get().copied().or_else(|| Some(entity.get::<Frozen>()?.facts))?;
        let mode = library.mode(actor.mode);
        let motion = match entity.get::<Stride>() {
            Some(stride) => {
                let (mut stride, mut clock) = (*stride, *entity.get()?);
                library.wake(actor.mode, &mut stride, &mut clock, &mut { facts });
                Motion::Cell(stride, clock)
            }
            None => Motion::Body(entity.get::<Body>()?.momentum),
        };
        let mut blackboard = entity.get::<Blackboard>().map(Cow::Borrowed);
        if let Some(blackboard) = &mut blackboard
            && mode.timers.is_some()
            && facts.has(Facts::ASLEEP)
        {
            blackboard.to_mut().wake(&mut { facts });
        }
        Some(Self {
            id: actor.id,
            variant: mode.variant,
            state: mode.state,
            stage: mode.stage,
            pose,
            facts: facts.woken(),
            touched: if facts.has(Facts::TOUCHED) {
                touches.felt_by(entity.id())
            } else {
                TagSet::NONE
            },
            motion,
            knock: entity.get().copied().map(Box::new),
            tail: entity.get(),
            blackboard,
        })
    }

    pub fn into_owned(self) -> Record {
        let Self {
            id,
            variant,
            state,
            stage,
            pose,
            facts,
            touched,
            motion,
            knock,
            tail,
            blackboard,
        } = self;
        let tail = tail.cloned().map(Box::new);
        let blackboard = blackboard.map(|blackboard| Box::new(blackboard.into_owned()));
        Record { id, variant, state, stage, pose, facts, touched, motion, knock, tail, blackboard }
    }
}

/// Every actor of a world, in actor order.
pub(crate) fn records(world: &World) -> impl Iterator<Item = RecordRef<'_>> {
    let (library, Caches { roster, touches, .. }) = (world.resource(), world.resource());
    roster
        .entities()
        .filter_map(|entity| Record::read(world.get_entity(entity).ok()?, library, touches))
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
        let (variant, state) = (library.variant_of_start(start), template.first_state());
        let mut record = Self::new(
            library,
            Blueprint { id, name: start.name, variant, state, pose, params: None, shared, tick: 0 },
        );
        record.throw(template.velocity.unwrap_or_default().to_vec2());
        record
    }

    pub fn new(library: &Library, seed: Blueprint) -> Self {
        let Blueprint { id, name, state, mut pose, .. } = seed;
        let variant = &library.tables.variants[seed.variant.index()];
        let (behaviour, facing) = (
            &library.catalog()[variant.behaviour],
            Compass::nearest(pose.facing).unwrap_or_default(),
        );
        let motion = match behaviour.body.motor() {
            Motor::Grid => {
                let mobility = library.mode(variant.first_modes[0]).mobility();
                let cell = mobility.clamp(library.map(), cell_of(pose.at));
                pose = Pose {
                    at: cell.as_vec2(),
                    height: mobility.ground(library.map(), cell),
                    facing: facing.unit(),
                };
                let clock = if variant.leads { Clock::WAITING } else { Clock::default() };
                Motion::Cell(Stride::standing(cell, facing), clock)
            }
            Motor::Disc | Motor::Platform => Motion::Body(Momentum::default()),
        };
        let course = pose.facing;
        pose.facing = behaviour.body.motor().facing(Vec2::X, course);
        let tail = behaviour.has_tail().then(|| {
            let length = behaviour
                .tail
                .get(seed.params.as_deref().unwrap_or(&variant.params), seed.shared)
                .truncated();
            let mut tail = Box::<Tail>::default();
            // One over the limit is enough for the limit to refuse it.
            tail.resize(length.min(sidle_format::limits::POPULATION as i64) as usize, pose.into());
            tail
        });
        let birth = library.start(id).is_none().then_some(SpawnInfo::new(name, pose.at));
        let blackboard = (variant.has_blackboard || birth.is_some()).then(|| {
            let stem = library.catalog().stem(name.stem);
            let mut blackboard = Box::new(Blackboard {
                born: seed.tick,
                stream: Stream::new(library.level.seed(), stem, name.ordinal).into(),
                params: seed.params.unwrap_or_else(|| {
                    if variant.private { variant.params.to_vec() } else { Vec::new() }
                }),
                course,
                birth,
                ..Blackboard::default()
            });
            if behaviour.uses.held_draws > 0 {
                blackboard.state.seed = blackboard.draw_seed();
                blackboard.stage.seed = blackboard.draw_seed();
            }
            blackboard
        });
        Self {
            id,
            variant: seed.variant,
            state,
            stage: 0,
            pose,
            facts: Facts::NONE,
            touched: TagSet::NONE,
            motion,
            knock: None,
            tail,
            blackboard,
        }
    }

    /// Lets every param of its own differ from its variant's.
    pub fn give_own_params(&mut self, library: &Library) {
        let variant = &library.tables.variants[self.variant.index()];
        self.variant = library.variant_of_spawn(variant.behaviour, true);
        if variant.private {
            return;
        }
        let name = library.start(self.id).map(|(start, _)| start.name).unwrap_or_default();
        let blackboard = self.blackboard.get_or_insert_with(|| {
            let stem = library.catalog().stem(name.stem);
            let stream = Stream::new(library.level.seed(), stem, name.ordinal).into();
            Box::new(Blackboard { stream, course: self.pose.facing, ..Blackboard::default() })
        });
        blackboard.params = variant.params.to_vec();
    }

    /// Whether it has a value for some param that its variant takes to be fixed at another.
    pub fn differs_from_variant(&self, library: &Library) -> bool {
        let variant = &library.tables.variants[self.variant.index()];
        let (behaviour, own) = (
            &library.catalog()[variant.behaviour],
            self.blackboard.iter().flat_map(|it| &it.params),
        );
        (own.zip(&variant.params).enumerate())
            .any(|(param, (own, fixed))| own != fixed && !variant.can_differ(param, behaviour))
    }

    /// Sets a body going, without spin.
    pub fn throw(&mut self, velocity: Vec2) {
        if let Motion::Body(momentum) = &mut self.motion {
            momentum.velocity = velocity;
        }
    }

    /// Gives a spawn what an entry would give one of the level's own actors.
    pub fn set_origin(&mut self, parent: Option<ActorId>, route: Box<[Vec2]>, ends: Ends) {
        if let Some(Blackboard { birth: Some(birth), route: own, .. }) =
            self.blackboard.as_deref_mut()
        {
            (birth.parent, birth.ends, *own) = (parent, ends, route);
        }
    }

    /// About how many bytes it takes.
    pub fn bytes(&self) -> usize {
        const ALLOCATION: usize = 32;
        let tail = self.tail.as_ref().map_or(0, |tail| {
            let points = tail.segments.len() + tail.path.len();
            size_of::<Tail>() + 2 * ALLOCATION + points * size_of::<Segment>()
        });
        let blackboard = self.blackboard.as_ref().map_or(0, |blackboard| {
            size_of::<Blackboard>() + 2 * ALLOCATION + size_of_val(&blackboard.params[..])
        });
        size_of::<Self>() + tail + blackboard
    }

    /// Its name, if it was spawned.
    pub fn spawned_as(&self) -> Option<ActorName> {
        Some(self.blackboard.as_ref()?.birth?.name)
    }

    /// One of its behaviour's numbers, as it stands for this actor.
    pub fn number(&self, value: &Value, library: &Library, shared: &[Number]) -> Number {
        library.number(value, library.mode(self.mode(library)), self.blackboard.as_deref(), shared)
    }

    /// What it is made of, if it is a body.
    #[inline]
    pub fn physique(&self, library: &Library, shared: &[Number]) -> Option<Physique> {
        let mode = library.mode(self.mode(library));
        let number = |value: &_| self.number(value, library, shared);
        mode.physique.or_else(|| physique(library.behaviour(mode), number))
    }

    pub fn outline(&self, library: &Library, shared: &[Number]) -> Outline {
        let body = &library.behaviour(library.mode(self.mode(library))).body;
        body.outline(|value| self.number(value, library, shared).to_f32())
    }

    /// Puts it somewhere else at once, with its tail stacked under it.
    pub fn relocate(&mut self, at: Vec2, height: f32) {
        (self.pose.at, self.pose.height) = (at, height);
        match &mut self.motion {
            Motion::Cell(stride, _) => *stride = Stride::standing(cell_of(at), stride.facing),
            Motion::Body(momentum) => momentum.footing = Default::default(),
        }
        if let Some(tail) = &mut self.tail {
            tail.restack(self.pose.into());
        }
    }

    /// Counts it and puts it on the grid.
    pub fn enrol(&self, library: &Library, run: &mut Run, roster: &mut Roster, space: &mut Space) {
        let (mode, tail) = (library.mode(self.mode(library)), self.tail.as_deref());
        roster.enlist(self.id, mode.behaviour);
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
        let variant = &library.tables.variants[library.variant_of_start(start).index()];
        let mode = library.mode(variant.first_modes[0]);
        mode.motor.occupies_cells() && !mode.has_tail && !variant.has_blackboard && !variant.leads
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
        let core = self.core(library);
        match (self.motion, self.physique(library, shared)) {
            (Motion::Body(momentum), Some(physique)) => {
                let body = self.body_parts(Body { physique, momentum });
                let behaviour = library.behaviour(library.mode(self.mode(library)));
                match box_shape(behaviour, |value| self.number(value, library, shared)) {
                    Some(shape) => self.assemble::<CellParts>(world, entity, (core, body, shape)),
                    None => {
                        self.assemble::<(CellParts, BoxShape, Carry)>(world, entity, (core, body))
                    }
                }
            }
            (Motion::Cell(stride, clock), _) => {
                self.assemble::<(BodyParts, BoxShape, Carry)>(world, entity, (core, stride, clock))
            }
            (Motion::Body(_), None) => self.assemble::<()>(world, entity, ()),
        }
    }

    fn body_parts(&self, body: Body) -> BodyParts {
        (body, PreviousPose(self.pose), Intent::Stand, Unhindered::default())
    }

    /// Whether it is a spawned disc with no tail and no knock, as those of a volley are.
    #[inline]
    pub fn is_simple_body(&self, library: &Library) -> bool {
        let is_disc = library.mode(self.mode(library)).motor == Motor::Disc;
        is_disc && self.blackboard.is_some() && self.tail.is_none() && self.knock.is_none()
    }

    /// All the components of such an actor.
    #[inline]
    pub fn into_body_bundle(
        self,
        library: &Library,
        shared: &[Number],
    ) -> Option<impl Bundle<Effect: NoBundleEffect> + use<>> {
        let Motion::Body(momentum) = self.motion else { return None };
        let body = Body { physique: self.physique(library, shared)?, momentum };
        Some((self.core(library), self.body_parts(body), *self.blackboard?))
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
                set(&mut entity, self.knock);
                set(&mut entity, self.tail);
                set(&mut entity, self.blackboard);
                entity.remove::<Other>().insert(parts);
            }
            return entity;
        }
        // All at once, since each insert moves an entity to another table.
        let entity = match (self.tail, self.blackboard) {
            (None, None) => world.spawn(parts).id(),
            (None, Some(blackboard)) => world.spawn((parts, *blackboard)).id(),
            (Some(tail), None) => world.spawn((parts, *tail)).id(),
            (Some(tail), Some(blackboard)) => world.spawn((parts, *tail, *blackboard)).id(),
        };
        if let Some(knock) = self.knock
            && let Ok(mut entity) = world.get_entity_mut(entity)
        {
            entity.insert(*knock);
        }
        entity
    }
}

fn set<C: Component>(entity: &mut EntityWorldMut, component: Option<Box<C>>) {
    match component {
        Some(component) => entity.insert(*component),
        None => entity.remove::<C>(),
    };
}
