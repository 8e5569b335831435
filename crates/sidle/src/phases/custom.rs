//! Runs the systems behind a host's own words.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use glam::Vec2;
use sidle_format as format;
use sidle_format::{CallId, CallKind, Number, StandIn, Value, Varies};
use smallvec::SmallVec;

use super::reports::call_host;
use crate::compile::{Library, Occasion};
use crate::eval::custom::{Answer, Call, CustomTarget, CustomWord, QueuedAction};
use crate::eval::{Extensions, SingleActor, Uncounted, WorldAccess};
use crate::model::{ActorId, Blackboard, Facts, Pose, Run};
use crate::support::system_state::with_state;
use crate::world::caches::Caches;
use crate::world::{Actor, profiles};

/// One word to ask about one actor.
struct Request {
    entity: Entity,
    actor: Actor,
    pose: Pose,
    call: CallId,
}

type Askers<'w, 's> = Query<'w, 's, (Entity, &'static Actor, &'static Pose, &'static Facts)>;
type ArgReaders<'w, 's> =
    (WorldAccess<'w, 's>, Query<'w, 's, (&'static Facts, Option<&'static mut Blackboard>)>);

/// Kept from tick to tick only for its memory.
#[derive(Default)]
pub(crate) struct Requests(Vec<Request>);

impl Requests {
    /// Asks what each actor's present stage may read in the phase that is about to run, in actor order.
    #[inline]
    pub fn answer(&mut self, world: &mut World, occasion: Occasion) {
        if world.resource::<Library>().tables.calls.is_needed(occasion) {
            with_state::<Askers, _>(world, |world, askers| {
                askers.get(world).map(|askers| self.list(&askers, world.resource(), occasion)).ok()
            });
            let uncounted = match occasion {
                Occasion::Decide => Uncounted::BEFORE_DECIDE,
                Occasion::React => Uncounted::IN_DECIDE,
            };
            ask(world, &self.0, uncounted);
        }
    }

    fn list(&mut self, askers: &Askers, library: &Library, occasion: Occasion) {
        self.0.clear();
        for (entity, &actor, &pose, facts) in askers {
            let mode = library.mode(actor.mode);
            // Decide passes over a Cell actor whose step can't be due.
            let sleeps = mode.motor.occupies_cells() && facts.sleep() > 0;
            if matches!(occasion, Occasion::React) || !sleeps {
                let calls = library.tables.calls.of_mode(mode, occasion);
                self.0.extend(calls.iter().map(|&call| Request { entity, actor, pose, call }));
            }
        }
        self.0.sort_by_key(|request| request.actor.id);
    }
}

/// Asks every word of some actors, which are about to enter a state between ticks.
pub(crate) fn answer_for(world: &mut World, ids: &[ActorId]) {
    let (library, Caches { roster, .. }) = (world.resource::<Library>(), world.resource());
    if library.tables.calls.width == 0 {
        return;
    }
    let mut requests = Vec::new();
    for entity in ids.iter().filter_map(|&id| roster.entity(id)) {
        let (Some(&actor), Some(&pose)) = (world.get::<Actor>(entity), world.get(entity)) else {
            continue;
        };
        let calls = library.behaviour(library.mode(actor.mode)).uses.calls.iter().enumerate();
        let asked = calls.filter(|(_, call)| call.kind != CallKind::Action);
        requests.extend(asked.map(|(at, _)| Request {
            entity,
            actor,
            pose,
            call: CallId::new(at),
        }));
    }
    ask(world, &requests, Uncounted::default());
}

fn written<'a>(library: &'a Library, request: &Request) -> &'a format::Call {
    &library.behaviour(library.mode(request.actor.mode)).uses.calls[request.call.index()]
}

/// Whether its `args` need more than params.
fn reads_the_world(call: &format::Call) -> bool {
    call.args.iter().any(|arg| arg.varies() >= Varies::EachTick)
}

/// The `args` of those requests that [read the world](reads_the_world). `None` where a target is missing.
fn work_out_args(
    world: &mut World,
    requests: &[Request],
    uncounted: Uncounted,
) -> Vec<Option<SmallVec<[f32; 4]>>> {
    let library = world.resource::<Library>();
    if !requests.iter().any(|request| reads_the_world(written(library, request))) {
        return Vec::new();
    }
    profiles::refresh(world);
    with_state::<ArgReaders, _>(world, |world, readers| {
        let Ok((mut access, mut actors)) = readers.get_mut(world) else { return Vec::new() };
        let mut world = access.open();
        world.uncounted = uncounted;
        world.expire_indexes();
        let needy = requests.iter().filter(|it| reads_the_world(written(world.library, it)));
        let work_out = |request @ &Request { entity, actor, pose, .. }: &Request| {
            let (&facts, blackboard) = actors.get_mut(entity).ok()?;
            let blackboard = blackboard.map(Mut::into_inner);
            let mut me = SingleActor { entity, actor, pose, facts, finished: false, blackboard };
            let (me, args) = (world.single(&mut me), &written(world.library, request).args);
            args.iter().map(|arg| me.try_number(0, arg).map(Number::to_f32)).collect()
        };
        needy.map(work_out).collect()
    })
}

fn ask(world: &mut World, requests: &[Request], uncounted: Uncounted) {
    if requests.is_empty() {
        return;
    }
    let mut worked_out = work_out_args(world, requests, uncounted).into_iter();
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    let (mut systems, mut answers) =
        (std::mem::take(&mut words.systems), std::mem::take(&mut words.answers));
    let (library, run, mut fault) = (world.resource::<Library>(), world.resource::<Run>(), None);
    answers.width = library.tables.calls.width;
    for request @ &Request { entity, actor, pose, call: id } in requests {
        let (mode, call) = (library.mode(actor.mode), written(library, request));
        let by_params = |arg: &Value| {
            let own = mode.private.then(|| world.get::<Blackboard>(entity)).flatten();
            arg.get(library.params(mode, own.map_or(&[], |it| &it.params)), &run.shared).to_f32()
        };
        let args = match reads_the_world(call) {
            true => worked_out.next().flatten(),
            false => Some(call.args.iter().map(by_params).collect()),
        };
        let word = library.registry.word(mode.behaviour, id).and_then(|it| systems.get_mut(it));
        let answer = match (args, word) {
            (None, _) => Ok(Answer::Nothing),
            (Some(args), Some(word)) => word.ask(Call { actor: entity, pose, args }, world),
            (Some(_), None) => Ok(stand_in(library, call, run.tick.wrapping_add(uncounted.run))),
        };
        let answer = answer.unwrap_or_else(|error| {
            fault = fault.take().or_else(|| failure(call, error));
            Answer::Nothing
        });
        answers.set(actor.id, entity, id, answer);
    }
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    (words.systems, words.answers) = (systems, answers);
    world.resource_mut::<Run>().note_fault(fault);
}

impl CustomWord {
    #[inline]
    fn ask(&mut self, call: Call, world: &World) -> Result<Answer, RunSystemError> {
        Ok(match self {
            Self::Heading(system) => Answer::way(system.run_readonly(call, world)?),
            Self::Condition(system) => Answer::holds(system.run_readonly(call, world)?),
            Self::Target(system) => Answer::target(system.run_readonly(call, world)?),
            Self::Number(system) => Answer::number(system.run_readonly(call, world)?),
            Self::Action(_) => Answer::Nothing,
        })
    }
}

impl Answer {
    fn way(way: Vec2) -> Self {
        if way.is_finite() { Self::Way(way.clamp_length_max(1.0)) } else { Self::Nothing }
    }

    fn holds(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Nothing }
    }

    fn target(target: Option<CustomTarget>) -> Self {
        let is_finite = |target: &_| !matches!(target, CustomTarget::Place(at) if !at.is_finite());
        target.filter(is_finite).map_or(Self::Nothing, Self::Target)
    }

    fn number(number: f32) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Nothing }
    }
}

/// What a tool has a word come to, with no host there.
fn stand_in(library: &Library, call: &format::Call, tick: u32) -> Answer {
    match (library.level.stand_ins().and_then(|all| all.at(&call.name, tick)), call.kind) {
        (Some(StandIn::Holds(holds)), _) => Answer::holds(holds),
        (Some(StandIn::Number(number)), _) => Answer::number(number),
        (Some(StandIn::Point(x, y)), CallKind::Heading) => Answer::way(Vec2::new(x, y)),
        (Some(StandIn::Point(x, y)), _) => Answer::target(Some(Vec2::new(x, y).into())),
        (None, CallKind::Number) => Answer::Number(0.0),
        (None, _) => Answer::Nothing,
    }
}

/// Runs the actions that rules have called for, in actor order.
pub(crate) fn act(world: &mut World) {
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    if words.deeds.is_empty() {
        return;
    }
    let (mut systems, deeds) =
        (std::mem::take(&mut words.systems), std::mem::take(&mut words.deeds));
    let library = world.resource::<Library>().clone();
    call_host(world, |world| {
        for QueuedAction { actor, entity, behaviour, call, args } in deeds {
            let actor = world.resource::<Caches>().roster.entity(actor).unwrap_or(entity);
            let word = library.registry.word(behaviour, call).and_then(|it| systems.get_mut(it));
            if let Some(&pose) = world.get::<Pose>(actor)
                && let Some(CustomWord::Action(system)) = word
                && let Err(error) = system.run(Call { actor, pose, args }, world)
            {
                let call = &library.catalog()[behaviour].uses.calls[call.index()];
                world.resource_mut::<Run>().note_fault(failure(call, error));
            }
        }
        // An action may itself have registered a word.
        world.resource_mut::<Extensions>().words.systems.splice(..0, systems);
    });
}

/// A system that Bevy skips, such as one whose `Single` matches nothing, just gives no answer.
fn failure(call: &format::Call, error: RunSystemError) -> Option<format::Diagnostic> {
    let RunSystemError::Failed(error) = error else { return None };
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default();
    Some(call.place.error(format!("the custom `{}` could not run: {cause}", call.name)))
}
