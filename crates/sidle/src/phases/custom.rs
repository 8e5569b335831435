//! Runs the systems behind a host's own words.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use glam::Vec2;
use sidle_format as format;
use sidle_format::{CallId, Number};

use crate::compile::Library;
use crate::eval::Extensions;
use crate::eval::custom::{Call, CustomWord, QueuedAction};
use crate::model::{Blackboard, Pose, Run};
use crate::motors::host::poses;
use crate::world::Actor;
use crate::world::caches::Caches;

/// Asks every heading and condition of every actor, in actor order.
pub(crate) fn answer(world: &mut World) {
    let words = &mut world.resource_mut::<Extensions>().into_inner().words;
    if words.is_empty() {
        return;
    }
    let (mut systems, mut answers) =
        (std::mem::take(&mut words.systems), std::mem::take(&mut words.answers));
    let (library, run, mut fault) = (world.resource::<Library>(), world.resource::<Run>(), None);
    answers.clear();
    for entity in world.resource::<Caches>().roster.entities() {
        let Some(mode) = world.get::<Actor>(entity).map(|actor| library.mode(actor.mode)) else {
            continue;
        };
        for (index, call) in library.behaviour(mode).uses.calls.iter().enumerate() {
            let given = || {
                let own = world
                    .get::<Blackboard>(entity)
                    .map_or(&[][..], |blackboard| &blackboard.params);
                let args =
                    call.args.iter().map(|arg| arg.get(library.params(mode, own), &run.shared));
                let pose = world.get(entity).copied().unwrap_or_default();
                Call { actor: entity, pose, args: args.map(Number::to_f32).collect() }
            };
            let id = CallId::new(index);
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
