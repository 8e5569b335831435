//! Runs the systems behind a host's own words.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use glam::Vec2;
use rustc_hash::FxHashMap;
use sidle_format as format;
use sidle_format::{CallId, CallKind, Number, Value, Varies};
use smallvec::SmallVec;

use crate::compile::Library;
use crate::eval::custom::{Call, CustomWord, QueuedAction};
use crate::eval::{Extensions, SingleActor, Uncounted, WorldAccess};
use crate::model::{Blackboard, Facts, Pose, Run};
use crate::motors::host::poses;
use crate::world::caches::Caches;
use crate::world::{Actor, profiles};

type WorkedOutArgs = FxHashMap<(Entity, CallId), SmallVec<[f32; 4]>>;

/// Whether it is a heading or a condition whose `args` need more than params.
fn reads_the_world(call: &format::Call) -> bool {
    call.kind != CallKind::Action && call.args.iter().any(|arg| arg.varies() >= Varies::EachTick)
}

fn work_out_args(
    In(uncounted): In<Uncounted>,
    mut access: WorldAccess,
    mut actors: Query<(Entity, &Actor, &Pose, &Facts, Option<&mut Blackboard>)>,
) -> WorkedOutArgs {
    let mut world = access.open();
    world.uncounted = uncounted;
    world.expire_indexes();
    let mut worked_out = WorkedOutArgs::default();
    for (entity, &actor, &pose, &facts, blackboard) in &mut actors {
        let blackboard = blackboard.map(Mut::into_inner);
        let mut me = SingleActor { entity, actor, pose, facts, finished: false, blackboard };
        let me = world.single(&mut me);
        let calls = world.library.behaviour(me.mode).uses.calls.iter().enumerate();
        for (index, call) in calls.filter(|(_, call)| reads_the_world(call)) {
            let args = call.args.iter().map(|arg| me.try_number(0, arg).map(Number::to_f32));
            if let Some(args) = args.collect() {
                worked_out.insert((entity, CallId::new(index)), args);
            }
        }
    }
    worked_out
}

/// Asks every heading and condition of every actor, in actor order.
pub(crate) fn answer(world: &mut World, uncounted: Uncounted) {
    if world.resource::<Extensions>().words.is_empty() {
        return;
    }
    let mut worked_out = WorkedOutArgs::default();
    let mut behaviours = world.resource::<Library>().catalog().behaviours();
    let any_reads_the_world = behaviours.any(|(_, it)| it.uses.calls.iter().any(reads_the_world));
    drop(behaviours);
    if any_reads_the_world {
        profiles::refresh(world);
        worked_out = world.run_system_cached_with(work_out_args, uncounted).unwrap_or_default();
    }
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    let (mut systems, mut answers) =
        (std::mem::take(&mut words.systems), std::mem::take(&mut words.answers));
    let (library, run, mut fault) = (world.resource::<Library>(), world.resource::<Run>(), None);
    answers.clear();
    for entity in world.resource::<Caches>().roster.entities() {
        let Some(mode) = world.get::<Actor>(entity).map(|actor| library.mode(actor.mode)) else {
            continue;
        };
        for (index, call) in library.behaviour(mode).uses.calls.iter().enumerate() {
            let id = CallId::new(index);
            let args = worked_out.remove(&(entity, id));
            // With a missing target, a condition doesn't hold, and a heading has no direction.
            if args.is_none() && reads_the_world(call) {
                continue;
            }
            let given = || {
                let own = world
                    .get::<Blackboard>(entity)
                    .map_or(&[][..], |blackboard| &blackboard.params);
                let by_params =
                    |arg: &Value| arg.get(library.params(mode, own), &run.shared).to_f32();
                let args = args.unwrap_or_else(|| call.args.iter().map(by_params).collect());
                let pose = world.get(entity).copied().unwrap_or_default();
                Call { actor: entity, pose, args }
            };
            let answer = match systems.get_mut(library.registry.word(mode.behaviour, id)) {
                Some(CustomWord::Heading(system)) => system
                    .run_readonly(given(), world)
                    .map(|way| way.is_finite().then(|| way.clamp_length_max(1.0))),
                Some(CustomWord::Condition(system)) => {
                    system.run_readonly(given(), world).map(|holds| holds.then_some(Vec2::ZERO))
                }
                _ => continue,
            };
            match answer {
                Ok(answer) => answers.extend(answer.map(|answer| ((entity, id), answer))),
                Err(error) => fault = fault.or_else(|| failure(call, error)),
            }
        }
    }
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    (words.systems, words.answers) = (systems, answers);
    world.resource_mut::<Run>().note_fault(fault);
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
    for QueuedAction { actor, entity, behaviour, call, args } in deeds {
        let actor = world.resource::<Caches>().roster.entity(actor).unwrap_or(entity);
        if let Some(&pose) = world.get::<Pose>(actor)
            && let Some(CustomWord::Action(system)) =
                systems.get_mut(library.registry.word(behaviour, call))
            && let Err(error) = system.run(Call { actor, pose, args }, world)
        {
            let call = &library.catalog()[behaviour].uses.calls[call.index()];
            world.resource_mut::<Run>().note_fault(failure(call, error));
        }
    }
    // An action may itself have registered a word.
    world.resource_mut::<Extensions>().words.systems.splice(..0, systems);
    poses::sync_teleports(world);
}

/// A system that Bevy skips, such as one whose `Single` matches nothing, just gives no answer.
fn failure(call: &format::Call, error: RunSystemError) -> Option<format::Diagnostic> {
    let RunSystemError::Failed(error) = error else { return None };
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default();
    Some(call.place.error(format!("the custom `{}` could not run: {cause}", call.name)))
}
