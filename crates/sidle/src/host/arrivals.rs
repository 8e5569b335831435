//! Actors that a host spawns.
//!
//! Invariant: they join actor order between ticks, in the order that they were spawned.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use glam::Vec2;
use sidle_format::{
    Behaviour, BehaviourId, Diagnostic, Diagnostics, Ends, Level, Number, cell_of, limits,
};

use super::view::ActorView;
use super::{Host, lineage};
use crate::compile::Library;
use crate::compile::registry::Addition;
use crate::eval::{WorldAccess, WorldView};
use crate::model::{Frozen, Pose, Run};
use crate::motors::host::poses;
use crate::persist::draft;
use crate::phases::{pause, react};
use crate::support::system_state::with_state;
use crate::world::Actor;
use crate::world::record::{Blueprint, Record};

/// An actor to spawn, from [`Library::actor`], alone or in a bundle with components of your own.
///
/// The entity has a [`Pose`] at once, and becomes an [`Actor`] before the next Decide. If a tile
/// that blocks it is there, it takes the nearest free cell. A place outside the map is the run's
/// [fault](Run::fault). Clone it to spawn many.
#[derive(Component, Clone)]
#[component(on_add = note_missing_pose, on_insert = queue_up)]
#[require(Pose = NO_POSE)]
#[must_use = "nothing appears until it is spawned"]
pub struct NewActor {
    /// The level that it was asked of, to check its params and state against.
    level: Level,
    behaviour: BehaviourId,
    request: SpawnRequest,
    /// Its entity had no [`Pose`] until this required one.
    lacked_pose: bool,
}

/// Tells a pose that was required from one that was given. It is gone before any observer runs.
const NO_POSE: Pose = Pose { height: f32::NEG_INFINITY, ..Pose::at(0.0, 0.0) };

/// It goes by names, since it may be spawned into a later level than it was asked of.
#[derive(Clone, Default)]
pub(super) struct SpawnRequest {
    behaviour: Box<str>,
    at: Option<Vec2>,
    facing: Option<Vec2>,
    velocity: Vec2,
    name: Option<Box<str>>,
    state: Option<Box<str>>,
    params: Vec<(Box<str>, Number)>,
    route: Box<[Vec2]>,
    ends: Ends,
    /// Only for an actor that comes from an earlier level.
    sequel: Option<Sequel>,
}

#[derive(Clone, Copy)]
struct Sequel {
    waypoint: u32,
    segments: usize,
}

impl Library {
    /// An actor with the named behaviour, to spawn. The level needn't use it: it is looked up in
    /// the level, then in the project's `behaviours/`, then among those built in.
    ///
    /// # Errors
    /// When it is unknown or broken, or calls a `Custom` that isn't registered.
    pub fn actor(&mut self, behaviour: &str) -> Result<NewActor, Diagnostics> {
        self.add(Addition::Behaviour(behaviour.into()))?;
        Ok(NewActor {
            level: self.level.clone(),
            behaviour: self.catalog().behaviour_named(behaviour).unwrap_or_default(),
            request: SpawnRequest { behaviour: behaviour.into(), ..SpawnRequest::default() },
            lacked_pose: false,
        })
    }
}

impl NewActor {
    /// Where it starts, which is also its `Home`. A [`Pose`] in the same bundle does as well.
    pub fn at(mut self, x: f32, y: f32) -> Self {
        self.request.at = Some(Vec2::new(x, y));
        self
    }

    /// The way that it faces at first: a [`Compass`](crate::Compass) or a vector.
    pub fn facing(mut self, way: impl Into<Vec2>) -> Self {
        self.request.facing = Some(way.into());
        self
    }

    /// Throws a body, without spin.
    pub fn thrown(mut self, velocity: Vec2) -> Self {
        self.request.velocity = velocity;
        self
    }

    /// Its name, in place of its behaviour's. A second `"zed"` becomes `"zed#2"`.
    pub fn named(mut self, name: &str) -> Self {
        self.request.name = Some(name.into());
        self
    }

    /// The points that `Waypoint` goes through. Any that isn't finite is left out.
    pub fn route(mut self, points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        let points = points.into_iter().map(Into::into).filter(|point| point.is_finite());
        self.request.route = points.collect();
        self
    }

    /// The same, from one of the level's `routes`.
    ///
    /// # Errors
    /// When the level has no such route.
    pub fn on_route(self, name: &str) -> Result<Self, Diagnostics> {
        let routes = || self.level.catalog().routes();
        let Some((_, points)) = routes().find(|(known, _)| *known == name) else {
            let error = self.level.place().field("routes").error(format!("unknown route `{name}`"));
            return Err(error.suggest(name, routes().map(|(known, _)| known)).into());
        };
        let points: Vec<_> = points.iter().map(|point| point.to_vec2()).collect();
        Ok(self.route(points))
    }

    /// What `NextWaypoint` does at its route's last point.
    pub fn ends(mut self, ends: Ends) -> Self {
        self.request.ends = ends;
        self
    }

    /// The state that it starts in.
    ///
    /// # Errors
    /// When its behaviour has no such state.
    pub fn in_state(mut self, state: &str) -> Result<Self, Diagnostics> {
        if self.behaviour().state_named(state).is_none() {
            let states = self.behaviour().states.iter().map(|state| &*state.name);
            return Err(self.unknown("state", state).suggest(state, states).into());
        }
        self.request.state = Some(state.into());
        Ok(self)
    }

    /// Overrides one of its behaviour's params.
    ///
    /// # Errors
    /// When there is no such param, or the value is out of its range.
    pub fn param(mut self, name: &str, value: impl Into<f64>) -> Result<Self, Diagnostics> {
        let (behaviour, value) = (self.behaviour(), value.into());
        let Some(param) = behaviour.param_named(name).map(|index| &behaviour.params[index]) else {
            let names = behaviour.params.iter().map(|param| &*param.name);
            return Err(self.unknown("param", name).suggest(name, names).into());
        };
        let number = Number::from_f64(value)
            .ok_or_else(|| param.place.error(format!("param `{name}` can't be {value}")))?;
        if let Some(refusal) = param.refusal(number, self.level.tick_rate()) {
            return Err(param.place.error(refusal).into());
        }
        self.request.params.push((name.into(), number));
        Ok(self)
    }

    /// For a host with its own way of placing entities: `pose`, turned as [`Self::facing`] asks.
    /// It is `None` if this was spawned with a place, by [`Self::at`] or a [`Pose`].
    pub fn fallback_pose(&self, pose: Pose) -> Option<Pose> {
        let facing = self.request.facing.unwrap_or(pose.facing);
        (self.lacked_pose && self.request.at.is_none()).then_some(Pose { facing, ..pose })
    }

    /// The shape that it will start with.
    pub fn outline(&self) -> sidle_format::Outline {
        let value = |spec: &sidle_format::ParamSpec| {
            let given = self.request.params.iter().rfind(|(name, _)| *name == spec.name);
            given.map_or(spec.value, |&(_, value)| value)
        };
        let own: Vec<_> = self.behaviour().params.iter().map(value).collect();
        let shared: Vec<_> = self.level.catalog().shared().iter().map(|spec| spec.value).collect();
        self.behaviour().body.outline(|value| value.get(&own, &shared).to_f32())
    }

    fn behaviour(&self) -> &Behaviour {
        &self.level.catalog()[self.behaviour]
    }

    fn unknown(&self, kind: &str, name: &str) -> Diagnostic {
        let behaviour = self.behaviour();
        behaviour.place.error(format!("unknown {kind} `{name}` of `{}`", behaviour.name))
    }
}

impl SpawnRequest {
    /// For an actor to go on as it is, in another level.
    pub(super) fn sequel_to(actor: ActorView) -> Self {
        let (behaviour, (route, ends, waypoint)) = (actor.behaviour(), actor.route());
        let changed =
            actor.params().zip(&behaviour.params).filter(|((_, now), spec)| *now != spec.value);
        Self {
            behaviour: behaviour.name.clone(),
            name: Some(actor.name().to_string().into()),
            state: Some(actor.state().name.clone()),
            params: changed.map(|((name, value), _)| (name.into(), value)).collect(),
            route: route.into(),
            ends,
            sequel: Some(Sequel { waypoint, segments: actor.tail().count() }),
            ..Self::default()
        }
    }

    pub(super) fn additions(&self) -> [Addition; 2] {
        [Addition::Behaviour(self.behaviour.clone()), Addition::Name(self.stem().into())]
    }

    fn stem(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.behaviour)
    }

    /// Counts it in and finds it room.
    fn admit(self, pose: Pose, world: &mut WorldView) -> Result<Record, Diagnostic> {
        let (library, catalog, map) = (world.library, world.library.catalog(), world.library.map());
        let id = catalog.behaviour_named(&self.behaviour).unwrap_or_default();
        let behaviour = &catalog[id];
        if !pose.is_finite() {
            return Err(behaviour
                .place
                .error(format!("`{}` was spawned at {pose:?}", self.stem())));
        }
        let params = (!self.params.is_empty()).then(|| {
            let given = |name| self.params.iter().rfind(|given| &given.0 == name);
            let params = behaviour.params.iter();
            params.map(|param| given(&param.name).map_or(param.value, |given| given.1)).collect()
        });
        let (first, last) = map.corners();
        let at = pose.at.clamp(first.as_vec2() - 0.5, last.as_vec2() + 0.5);
        if at != pose.at && self.sequel.is_none() {
            let message = format!("`{}` was spawned at {}, outside the map", self.stem(), pose.at);
            let error = library.level.place().error(message);
            return Err(error.hint(format!("its cells go from {first} to {last}")));
        }
        let pose = Pose {
            at,
            height: if map.is_open() {
                pose.height
            } else {
                pose.height.max(map.height(cell_of(at)))
            },
            facing: pose.facing.normalize_or(Vec2::X),
        };
        let asked = catalog.actor_named(self.stem()).unwrap_or_default();
        let holder = world.roster.named(asked, library).and_then(|id| world.roster.entity(id));
        let is_free = self.name.is_some() && holder.is_none();
        let name = if is_free { asked } else { world.run.new_name(asked.stem).max(asked) };
        world.run.note_name(name);
        let seed = Blueprint {
            id: world.roster.new_id(),
            name,
            variant: library.variant_of_spawn(id, params.is_some()),
            state: self.state.and_then(|state| behaviour.state_named(&state)).unwrap_or_default(),
            pose,
            params,
            shared: &world.run.shared,
            tick: world.run.tick,
        };
        let mut record = Record::new(library, seed);
        if let Some(Sequel { waypoint, segments }) = self.sequel {
            record.blackboard.iter_mut().for_each(|kept| kept.waypoint = waypoint);
            record.tail.iter_mut().for_each(|tail| tail.resize(segments, record.pose.into()));
        }
        let segments = record.tail.as_ref().map_or(0, |tail| tail.segments.len());
        if world.roster.population + segments >= limits::POPULATION {
            return Err(behaviour.place.error(format!("a spawn made {}", limits::too_many())));
        }
        if self.velocity.is_finite() {
            record.throw(self.velocity);
        }
        record.set_origin(None, self.route, self.ends);
        react::admit(world, &mut record);
        Ok(record)
    }
}

fn note_missing_pose(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let pose = world.get_mut::<Pose>(entity).filter(|pose| **pose == NO_POSE);
    let lacked_pose = pose.map(|mut pose| *pose = Pose::default()).is_some();
    if let Some(mut new) = world.get_mut::<NewActor>(entity) {
        new.lacked_pose = lacked_pose;
    }
}

fn queue_up(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(&NewActor { request: SpawnRequest { at, facing, .. }, .. }) = world.get(entity) else {
        return;
    };
    if let Some(mut pose) = world.get_mut::<Pose>(entity) {
        (pose.at, pose.facing) = (at.unwrap_or(pose.at), facing.unwrap_or(pose.facing));
    }
    match world.get_resource_mut::<Host>() {
        Some(mut host) => host.arrivals.push(entity),
        None => world.commands().queue(move |world: &mut World| {
            world.get_resource_or_init::<Host>().arrivals.push(entity)
        }),
    }
}

/// Makes actors of the entities that are waiting. One that can't be is the run's fault.
pub(crate) fn adopt(world: &mut World) {
    let arrivals = std::mem::take(&mut world.resource_mut::<Host>().arrivals);
    let waiting: Vec<_> = arrivals.into_iter().filter_map(|entity| take(world, entity)).collect();
    admit_all(world, waiting);
}

pub(super) fn admit_all(world: &mut World, waiting: Vec<(Entity, Pose, SpawnRequest)>) {
    draft::recompile(world);
    if waiting.is_empty() {
        return;
    }
    let records: Vec<_> = with_state::<WorldAccess, _>(world, |world, access| {
        let Ok(mut access) = access.get_mut(world) else { return Vec::new() };
        let mut world = access.open();
        world.expire_indexes();
        let admit = |(entity, pose, new): (Entity, Pose, SpawnRequest)| {
            let is_new = new.sequel.is_none();
            let record = new
                .admit(pose, &mut world)
                .map_err(|fault| world.run.note_fault(Some(fault)))
                .ok()?;
            // At once, so that its name is taken for those that follow.
            world.roster.seat(record.id, entity, record.spawned_as());
            Some((entity, record, is_new))
        };
        waiting.into_iter().filter_map(admit).collect()
    });
    let (library, shared) =
        (world.resource::<Library>().clone(), world.resource::<Run>().shared.clone());
    let mut entering = Vec::new();
    for (entity, record, is_new) in records {
        let mode = library.mode(record.mode(&library));
        let acts = !(library.state(mode).enter.is_empty() && library.stage(mode).enter.is_empty());
        if is_new && (acts || library.behaviour(mode).starts_by_formula()) {
            entering.push(record.id);
        }
        record.write(world, Some(entity), &library, &shared);
    }
    if !entering.is_empty() {
        poses::sync_teleports(world);
        react::enter_first_states(world, entering.into_iter());
    }
    lineage::update(world);
}

/// Takes the request off the entity, and sees that the library has what it needs.
fn take(world: &mut World, entity: Entity) -> Option<(Entity, Pose, SpawnRequest)> {
    if world.get::<Frozen>(entity).is_some() {
        pause::resume(world, entity);
    }
    let mut waiting = world.get_entity_mut(entity).ok()?;
    // Its copy of the level goes here, so that a new name needn't copy the catalog.
    let (new, pose) = (waiting.take::<NewActor>()?.request, *waiting.get::<Pose>()?);
    // An actor that is given another behaviour starts again.
    waiting.remove::<Actor>();
    let mut library = world.resource_mut::<Library>();
    let added = new.additions().into_iter().try_for_each(|addition| library.add(addition));
    let note =
        |faults: Diagnostics| world.resource_mut::<Run>().note_fault(faults.into_iter().next());
    added.map_err(note).ok().map(|()| (entity, pose, new))
}
