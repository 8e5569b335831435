//! Registers the words that a host adds to the language.

use bevy_ecs::prelude::*;
use sidle_format::CallKind;

use crate::compile::Library;
use crate::eval::Extensions;
use crate::eval::custom::CustomWord;

/// A second word of one kind and name replaces the first.
pub(super) fn register(world: &mut World, name: &str, mut word: CustomWord) {
    let (kind, _) = match &mut word {
        CustomWord::Heading(system) => (CallKind::Heading, system.initialize(world)),
        CustomWord::Condition(system) => (CallKind::Condition, system.initialize(world)),
        CustomWord::Target(system) => (CallKind::Target, system.initialize(world)),
        CustomWord::Number(system) => (CallKind::Number, system.initialize(world)),
        CustomWord::Action(system) => (CallKind::Action, system.initialize(world)),
    };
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
