//! Registers the words that a host adds to the language.

use bevy_ecs::prelude::*;
use bevy_ecs::system::BoxedSystem;
use sidle_format::CallKind;
use smallvec::SmallVec;

use crate::compile::Library;
use crate::eval::Extensions;
use crate::eval::custom::{Answer, Call, CustomWord, Reading, Request, Round};
use crate::phases::custom::cause;

/// Adds a word whose system only reads.
pub(super) fn add_reading<T: 'static>(
    world: &mut World,
    (kind, name): (CallKind, &str),
    mut system: impl ReadOnlySystem<In = In<Call>, Out = T>,
    answer: impl Fn(T) -> Answer + Send + Sync + 'static,
) {
    system.initialize(world);
    // The loop is here, where the system's type is known, so that the two compile as one.
    let read: Reading = Box::new(move |world, Round { call, args, requests }, answers| {
        let mut error = None;
        for &Request { entity, actor, pose } in requests {
            let args = if args.is_empty() { SmallVec::new() } else { SmallVec::from_slice(args) };
            match system.run_readonly(Call { actor: entity, pose, args }, world) {
                Ok(given) => answers.set(actor.id, entity, call, answer(given)),
                Err(failed) => {
                    error = error.or(cause(failed));
                    answers.set(actor.id, entity, call, Answer::Nothing);
                }
            }
        }
        error
    });
    register(world, kind, name, CustomWord::Reading(read));
}

pub(super) fn add_action(world: &mut World, name: &str, mut system: BoxedSystem<In<Call>>) {
    system.initialize(world);
    register(world, CallKind::Action, name, CustomWord::Action(system));
}

/// A second word of one kind and name replaces the first.
fn register(world: &mut World, kind: CallKind, name: &str, word: CustomWord) {
    let words = &mut world.get_resource_or_init::<Extensions>().into_inner().words;
    match words.vocabulary.find(kind, name).and_then(|index| words.systems.get_mut(index)) {
        Some(earlier) => *earlier = word,
        None => {
            words.vocabulary.0.push((kind, name.into()));
            words.systems.push(word);
        }
    }
    let vocabulary = words.vocabulary.clone();
    if let Some(mut library) = world.get_resource_mut::<Library>() {
        std::sync::Arc::make_mut(&mut library.registry).vocabulary = vocabulary;
    }
}
