//! Headings, conditions and actions that a host adds.
//!
//! Invariant: headings and conditions only read, so they can all be asked before a phase starts.

use bevy_ecs::prelude::*;
use bevy_ecs::system::{BoxedSystem, RunSystemError};
use glam::Vec2;
use rustc_hash::FxHashMap;
use sidle_format::{self as format, BehaviourId, CallId, CallKind, Catalog, Diagnostics, Number};
use smallvec::SmallVec;

use super::{Host, catch_up};
use crate::actor::{Actor, ActorId, Memory, Pose};
use crate::library::Library;
use crate::state::Run;
use crate::state::caches::Caches;

/// What a custom heading, condition or action is given.
#[derive(Clone, Debug)]
pub struct Call {
    /// The actor whose file has the `Custom`.
    pub actor: Entity,
    /// Where that actor is.
    pub pose: Pose,
    args: SmallVec<[f32; 4]>,
}

impl Call {
    /// The file's `args`, with each param's present value.
    pub fn args(&self) -> &[f32] {
        &self.args
    }

    /// One of [`Self::args`], if the file gives so many.
    pub fn arg(&self, index: usize) -> Option<f32> {
        self.args.get(index).copied()
    }
}

pub(crate) enum Word {
    Heading(Box<dyn ReadOnlySystem<In = In<Call>, Out = Vec2>>),
    Condition(Box<dyn ReadOnlySystem<In = In<Call>, Out = bool>>),
    Action(BoxedSystem<In<Call>>),
}

/// The kind and the name of each word.
#[derive(Clone, Default)]
pub(crate) struct Vocabulary(Vec<(CallKind, Box<str>)>);

impl Vocabulary {
    fn find(&self, kind: CallKind, name: &str) -> Option<usize> {
        self.0.iter().position(|known| known.0 == kind && &*known.1 == name)
    }

    /// Finds the word for each call of each behaviour but the first `known`.
    pub fn bind(&self, catalog: &Catalog, known: usize) -> Result<Vec<Vec<usize>>, Diagnostics> {
        let mut faults = Vec::new();
        let mut bind = |call: &format::Call| {
            let word = self.find(call.kind, &call.name);
            faults.extend(word.is_none().then(|| self.unknown(call)));
            word.unwrap_or_default()
        };
        let calls = catalog.behaviours().skip(known).map(|(_, behaviour)| &behaviour.uses.calls);
        let bound = calls.map(|calls| calls.iter().map(&mut bind).collect()).collect();
        Diagnostics::check(faults).map(|()| bound)
    }

    fn unknown(&self, call: &format::Call) -> format::Diagnostic {
        let kind = format!("{:?}", call.kind).to_lowercase();
        let alike = self.0.iter().filter(|word| word.0 == call.kind);
        (call.place.error(format!("this program has no custom {kind} `{}`", call.name)))
            .hint(format!("a game registers it with `add_{kind}`, before it loads the file"))
            .suggest(&call.name, alike.map(|word| &*word.1))
    }
}

/// A custom action that a rule has called for.
struct Deed {
    actor: ActorId,
    /// Not yet known for an actor that is just being spawned.
    entity: Entity,
    behaviour: BehaviourId,
    call: CallId,
    args: SmallVec<[f32; 4]>,
}

#[derive(Default)]
pub(crate) struct Words {
    pub vocabulary: Vocabulary,
    systems: Vec<Word>,
    /// What headings and conditions gave, for the phase at hand. A condition that holds has an entry.
    answers: FxHashMap<(Entity, CallId), Vec2>,
    deeds: Vec<Deed>,
}

impl Words {
    pub fn is_empty(&self) -> bool {
        self.systems.is_empty()
    }

    pub fn holds(&self, actor: Entity, call: CallId) -> bool {
        self.answers.contains_key(&(actor, call))
    }

    pub fn heading(&self, actor: Entity, call: CallId) -> Vec2 {
        self.answers.get(&(actor, call)).copied().unwrap_or_default()
    }
}

impl crate::react::Doer<'_, '_, '_, '_> {
    /// Has a custom action run once the tick's other actions have taken effect.
    pub fn call_for(&mut self, call: CallId, args: &[format::Value]) {
        let args = args.iter().map(|arg| self.number(arg).to_f32()).collect();
        let (actor, entity, behaviour) = (self.me.actor.id, self.me.entity, self.mode().behaviour);
        self.world.words.deeds.push(Deed { actor, entity, behaviour, call, args });
    }
}

/// A second word of one kind and name replaces the first.
pub(super) fn register(world: &mut World, name: &str, mut word: Word) {
    let (kind, _) = match &mut word {
        Word::Heading(system) => (CallKind::Heading, system.initialize(world)),
        Word::Condition(system) => (CallKind::Condition, system.initialize(world)),
        Word::Action(system) => (CallKind::Action, system.initialize(world)),
    };
    let words = &mut world.get_resource_or_init::<Host>().into_inner().words;
    match words.vocabulary.find(kind, name).and_then(|index| words.systems.get_mut(index)) {
        Some(earlier) => *earlier = word,
        None => {
            words.vocabulary.0.push((kind, name.into()));
            words.systems.push(word);
        }
    }
    let vocabulary = words.vocabulary.clone();
    if let Some(mut library) = world.get_resource_mut::<Library>() {
        std::sync::Arc::make_mut(&mut library.annex).vocabulary = vocabulary;
    }
}

/// Asks every heading and condition of every actor, in actor order.
pub(crate) fn answer(world: &mut World) {
    let words = &mut world.resource_mut::<Host>().into_inner().words;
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
                let own = world.get::<Memory>(entity).map_or(&[][..], |memory| &memory.params);
                let args =
                    call.args.iter().map(|arg| arg.get(library.params(mode, own), &run.shared));
                let pose = world.get(entity).copied().unwrap_or_default();
                Call { actor: entity, pose, args: args.map(Number::to_f32).collect() }
            };
            let id = CallId::new(index);
            let answer = match systems.get_mut(library.annex.word(mode.behaviour, id)) {
                Some(Word::Heading(system)) => system
                    .run_readonly(given(), world)
                    .map(|way| way.is_finite().then(|| way.clamp_length_max(1.0))),
                Some(Word::Condition(system)) => {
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
    let words = &mut world.resource_mut::<Host>().into_inner().words;
    (words.systems, words.answers) = (systems, answers);
    world.resource_mut::<Run>().note_fault(fault);
}

/// Runs the actions that rules have called for, in actor order.
pub(crate) fn act(world: &mut World) {
    let words = &mut world.resource_mut::<Host>().into_inner().words;
    if words.deeds.is_empty() {
        return;
    }
    let (mut systems, deeds) =
        (std::mem::take(&mut words.systems), std::mem::take(&mut words.deeds));
    let library = world.resource::<Library>().clone();
    for Deed { actor, entity, behaviour, call, args } in deeds {
        let actor = world.resource::<Caches>().roster.entity(actor).unwrap_or(entity);
        if let Some(&pose) = world.get::<Pose>(actor)
            && let Some(Word::Action(system)) = systems.get_mut(library.annex.word(behaviour, call))
            && let Err(error) = system.run(Call { actor, pose, args }, world)
        {
            let call = &library.catalog()[behaviour].uses.calls[call.index()];
            world.resource_mut::<Run>().note_fault(failure(call, error));
        }
    }
    // An action may itself have registered a word.
    world.resource_mut::<Host>().words.systems.splice(..0, systems);
    catch_up::obey_teleports(world);
}

/// A system that Bevy skips, such as one whose `Single` matches nothing, just gives no answer.
fn failure(call: &format::Call, error: RunSystemError) -> Option<format::Diagnostic> {
    let RunSystemError::Failed(error) = error else { return None };
    let error = error.to_string();
    let cause = error.lines().next().unwrap_or_default();
    Some(call.place.error(format!("the custom `{}` could not run: {cause}", call.name)))
}
