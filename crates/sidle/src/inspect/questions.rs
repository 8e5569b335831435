//! Asks a condition about an actor on every tick, as a replay's expectations do.

use bevy_ecs::prelude::*;
use sidle_format::{ActorName, Probe, StateId};

use crate::actor::{Actor, Facts, Marks, Memory};
use crate::senses::{Senses, Solo, Surroundings};

/// Stands for something that [`Sim::ask`](crate::Sim::ask) was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuestionId(pub(crate) usize);

pub(crate) struct Question {
    actor: Option<ActorName>,
    probe: Probe,
    /// Its own, so that asking draws nothing from the actor's random stream.
    memory: Memory,
    state: Option<StateId>,
    pub answer: Option<bool>,
}

#[derive(Resource, Default)]
pub(crate) struct Questions(pub Vec<Question>);

type Subjects<'w, 's> = Query<'w, 's, (&'static Actor, &'static Facts, Option<&'static Memory>)>;

impl Question {
    pub fn new(actor: Option<ActorName>, probe: Probe) -> Self {
        Self { actor, probe, memory: Memory::default(), state: None, answer: None }
    }

    /// The answer, and what it would then remember. `None` if the actor isn't there.
    fn ask(
        &self,
        world: &mut Surroundings,
        subjects: &Subjects,
    ) -> Option<(bool, Memory, StateId)> {
        let entity = world.roster.entity(world.roster.named(self.actor?, world.library)?)?;
        let (&actor, &facts, own) = subjects.get(entity).ok()?;
        let mode = world.library.mode(actor.mode);
        let mut memory = Memory {
            stream: self.memory.stream,
            edges: self.memory.edges.clone(),
            ..own.cloned().unwrap_or_default()
        };
        if !world.library.behaviour(mode).uses.timed && self.state == Some(mode.state) {
            memory.state = self.memory.state;
            memory.age(facts.has(Facts::STEPPING));
        }
        let mut me =
            Solo { entity, actor, pose: world.pose(entity), facts, memory: Some(&mut memory) };
        let mut squad = world.solo(&mut me);
        squad.watch(&self.probe.watches, false);
        squad.watch(&self.probe.watches, true);
        let holds = !squad.holds(&self.probe.condition, Marks::FIRST).is_empty();
        Some((holds, memory, mode.state))
    }
}

/// An actor that React is about to despawn gets its last answer here.
pub(crate) fn answer_before_react(
    mut senses: Senses,
    subjects: Subjects,
    mut questions: ResMut<Questions>,
) {
    let mut world = senses.open();
    world.look_afresh();
    for question in &mut questions.0 {
        question.answer = question.ask(&mut world, &subjects).map(|(holds, ..)| holds);
    }
}

/// Answers the questions from `first` on.
pub(crate) fn answer(
    In(first): In<usize>,
    mut senses: Senses,
    subjects: Subjects,
    mut questions: ResMut<Questions>,
) {
    let mut world = senses.open();
    world.look_afresh();
    for question in &mut questions.0[first..] {
        if let Some((holds, memory, state)) = question.ask(&mut world, &subjects) {
            (question.answer, question.memory, question.state) = (Some(holds), memory, Some(state));
        }
    }
}
