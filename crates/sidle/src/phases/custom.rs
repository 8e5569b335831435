//! Runs the systems behind a host's own words.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use glam::Vec2;
use sidle_format as format;
use sidle_format::{CallKind, Number, StandIn};
use smallvec::SmallVec;

use super::reports::call_host;
use crate::compile::{Args, Library, Need, Occasion};
use crate::eval::custom::{Answer, Call, CustomWord, QueuedAction, Request, Round};
use crate::eval::{Extensions, SingleActor, Uncounted, WorldAccess};
use crate::model::{ActorId, Blackboard, Facts, Pose, Run, chunks};
use crate::support::system_state::with_state;
use crate::world::caches::Caches;
use crate::world::{Actor, profiles};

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
            ask(world, &self.0, occasion);
        }
    }

    fn list(&mut self, askers: &Askers, library: &Library, occasion: Occasion) {
        self.0.clear();
        let needs = |actor: &Actor| !library.tables.calls.of_mode(actor.mode, occasion).is_empty();
        // Decide passes over a Cell actor whose step can't be due.
        let sleeps = |actor: &Actor, facts: Facts| {
            matches!(occasion, Occasion::Decide)
                && facts.sleep() > 0
                && library.mode(actor.mode).motor.occupies_cells()
        };
        for (entities, actors, poses, facts) in askers.contiguous_iter().into_iter().flatten() {
            for rows in chunks(0..actors.len()) {
                if Actor::are_in_one_mode(&actors[rows.clone()]) && !needs(&actors[rows.start]) {
                    continue;
                }
                for row in rows.filter(|&row| needs(&actors[row])) {
                    let (entity, actor, pose) = (entities[row], actors[row], poses[row]);
                    if !sleeps(&actor, facts[row]) {
                        self.0.push(Request { entity, actor, pose });
                    }
                }
            }
        }
        self.0.sort_unstable_by_key(|request| request.actor.id);
    }
}

/// Asks every word of some actors, which are about to enter a state between ticks.
pub(crate) fn answer_for(world: &mut World, ids: &[ActorId]) {
    let (library, Caches { roster, .. }) = (world.resource::<Library>(), world.resource());
    if library.tables.calls.is_needed(Occasion::Entry) {
        let request = |&id: &ActorId| {
            let entity = roster.entity(id)?;
            Some(Request { entity, actor: *world.get(entity)?, pose: *world.get(entity)? })
        };
        let requests = Vec::from_iter(ids.iter().filter_map(request));
        ask(world, &requests, Occasion::Entry);
    }
}

fn written<'a>(library: &'a Library, request: &Request, need: &Need) -> &'a format::Call {
    &library.behaviour(library.mode(request.actor.mode)).uses.calls[need.call.index()]
}

/// Each word of each run of actors in one mode, in the order of asking.
fn rounds<'a>(
    library: &'a Library,
    requests: &'a [Request],
    occasion: Occasion,
) -> impl Iterator<Item = (&'a Need, &'a [Request])> {
    requests.chunk_by(|a, b| a.actor.mode == b.actor.mode).flat_map(move |run| {
        let needs = library.tables.calls.of_mode(run[0].actor.mode, occasion);
        needs.iter().map(move |need| (need, run))
    })
}

/// Those `args` that need more than params, in the order of asking. `None` where a target is missing.
fn work_out_args(
    world: &mut World,
    requests: &[Request],
    occasion: Occasion,
) -> Vec<Option<SmallVec<[f32; 4]>>> {
    let mut all = Vec::new();
    if !world.resource::<Library>().tables.calls.reads_the_world {
        return all;
    }
    profiles::refresh(world);
    with_state::<ArgReaders, _>(world, |world, readers| {
        let Ok((mut access, mut actors)) = readers.get_mut(world) else { return };
        let mut world = access.open();
        world.uncounted = uncounted(occasion);
        world.expire_indexes();
        let rounds = rounds(world.library, requests, occasion);
        for (need, run) in rounds.filter(|(need, _)| matches!(need.args, Args::World)) {
            all.extend(run.iter().map(|request @ &Request { entity, actor, pose }| {
                let (&facts, blackboard) = actors.get_mut(entity).ok()?;
                let blackboard = blackboard.map(Mut::into_inner);
                let mut me =
                    SingleActor { entity, actor, pose, facts, finished: false, blackboard };
                let (me, call) = (world.single(&mut me), written(world.library, request, need));
                call.args.iter().map(|arg| me.try_number(0, arg).map(Number::to_f32)).collect()
            }));
        }
    });
    all
}

fn uncounted(occasion: Occasion) -> Uncounted {
    match occasion {
        Occasion::Decide => Uncounted::BEFORE_DECIDE,
        Occasion::React => Uncounted::IN_DECIDE,
        Occasion::Entry => Uncounted::default(),
    }
}

fn args_by_params(world: &World, request: &Request, need: &Need) -> SmallVec<[f32; 4]> {
    let (library, run) = (world.resource::<Library>(), world.resource::<Run>());
    let mode = library.mode(request.actor.mode);
    let own = mode.private.then(|| world.get::<Blackboard>(request.entity)).flatten();
    let params = library.params(mode, own.map_or(&[], |it| &it.params));
    let args = written(library, request, need).args.iter();
    args.map(|arg| arg.get(params, &run.shared).to_f32()).collect()
}

fn ask(world: &mut World, requests: &[Request], occasion: Occasion) {
    if requests.is_empty() {
        return;
    }
    let mut worked_out = work_out_args(world, requests, occasion).into_iter();
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    let (mut systems, mut answers) =
        (std::mem::take(&mut words.systems), std::mem::take(&mut words.answers));
    let (library, mut fault) = (world.resource::<Library>(), None);
    let tick = world.resource::<Run>().tick.wrapping_add(uncounted(occasion).run);
    answers.width = library.tables.calls.width;
    for (need, run) in rounds(library, requests, occasion) {
        let mut play = |args: Option<&[f32]>, requests: &[Request]| {
            let call = || written(library, &requests[0], need);
            let answer = match (args, need.system.and_then(|index| systems.get_mut(index))) {
                (Some(args), Some(CustomWord::Reading(read))) => {
                    let round = Round { call: need.call, args, requests };
                    if let Some(error) = read(world, round, &mut answers) {
                        fault.get_or_insert_with(|| failure(call(), &error));
                    }
                    return;
                }
                (Some(_), None) => stand_in(library, call(), tick),
                (None, _) | (_, Some(CustomWord::Action(_))) => Answer::Nothing,
            };
            requests.iter().for_each(|it| answers.set(it.actor.id, it.entity, need.call, answer));
        };
        match &need.args {
            Args::Constant(args) => play(Some(args), run),
            Args::Params => (run.chunks(1))
                .for_each(|one| play(Some(&args_by_params(world, &one[0], need)), one)),
            Args::World => {
                run.chunks(1).for_each(|one| play(worked_out.next().flatten().as_deref(), one))
            }
        }
    }
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    (words.systems, words.answers) = (systems, answers);
    world.resource_mut::<Run>().note_fault(fault);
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
                && let Some(error) =
                    system.run(Call { actor, pose, args }, world).err().and_then(cause)
            {
                let call = &library.catalog()[behaviour].uses.calls[call.index()];
                world.resource_mut::<Run>().note_fault(Some(failure(call, &error)));
            }
        }
        // An action may itself have registered a word.
        world.resource_mut::<Extensions>().words.systems.splice(..0, systems);
    });
}

/// A system that Bevy skips, such as one whose `Single` matches nothing, just gives no answer.
pub(crate) fn cause(error: RunSystemError) -> Option<BevyError> {
    if let RunSystemError::Failed(error) = error { Some(error) } else { None }
}

fn failure(call: &format::Call, error: &BevyError) -> format::Diagnostic {
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default();
    call.place.error(format!("the custom `{}` could not run: {cause}", call.name))
}
