//! Asks a condition about an actor on every tick, as a replay's expectations do.

use bevy_ecs::prelude::*;
use sidle_format::{ActorName, Probe, StateId};

use crate::eval::{SingleActor, WorldAccess, WorldView};
use crate::host::sim::Sim;
use crate::model::{Blackboard, Facts, RowMask};
use crate::world::Actor;

/// Stands for something that [`Sim::ask`](crate::Sim::ask) was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuestionId(pub(crate) usize);

pub(crate) struct Question {
    actor: Option<ActorName>,
    probe: Probe,
    /// Its own, so that asking draws nothing from the actor's random stream.
    blackboard: Blackboard,
    state: Option<StateId>,
    pub answer: Option<bool>,
    /// Its clock is another question's, and has already counted this tick.
    is_up_to_date: bool,
    /// If it has been forgotten, how many in a row are known to be, itself included.
    forgotten: usize,
}

#[derive(Resource, Default)]
pub(crate) struct Questions(pub Vec<Question>);

impl Questions {
    /// Leaps over those that are forgotten, and notes each leap for the next time.
    fn each_from(&mut self, first: usize, mut visit: impl FnMut(&mut Question)) {
        let (mut index, mut gap) = (first, first);
        while let Some(question) = self.0.get_mut(index) {
            if question.forgotten == 0 {
                visit(question);
                (index, gap) = (index + 1, index + 1);
            } else {
                index += question.forgotten;
                self.0[gap].forgotten = index - gap;
            }
        }
    }
}

impl Sim {
    /// [`Self::ask`] for many conditions in one go, each about the actor of an earlier question.
    /// Each counts time and steps as that one does, so it needn't be asked before it matters.
    pub fn ask_more(
        &mut self,
        sequels: impl IntoIterator<Item = (QuestionId, Probe)>,
    ) -> Vec<QuestionId> {
        let Some(questions) = self.world_mut().get_resource_mut::<Questions>() else {
            return Vec::new();
        };
        let Questions(questions) = questions.into_inner();
        let first = questions.len();
        for (QuestionId(earlier), probe) in sequels {
            let mut question = Question { is_up_to_date: true, ..Question::new(None, probe) };
            if let Some(earlier) = questions.get(earlier) {
                (question.actor, question.state) = (earlier.actor, earlier.state);
                question.blackboard.state = earlier.blackboard.state;
            }
            questions.push(question);
        }
        let asked = first..questions.len();
        if !asked.is_empty() {
            self.world_mut().run_system_cached_with(answer, first).ok();
        }
        asked.map(QuestionId).collect()
    }

    /// Stops asking a question, which then takes no time and has no answer. Its clock stops too.
    pub fn forget_question(&mut self, QuestionId(index): QuestionId) {
        let questions = self.world_mut().get_resource_mut::<Questions>();
        if let Some(question) = questions.and_then(|it| it.into_inner().0.get_mut(index)) {
            (question.answer, question.forgotten) = (None, question.forgotten.max(1));
        }
    }
}

type Subjects<'w, 's> =
    Query<'w, 's, (&'static Actor, &'static Facts, Option<&'static Blackboard>)>;

impl Question {
    pub fn new(actor: Option<ActorName>, probe: Probe) -> Self {
        Self {
            actor,
            probe,
            blackboard: Blackboard::default(),
            state: None,
            answer: None,
            is_up_to_date: false,
            forgotten: 0,
        }
    }

    /// The answer, and what it would then remember. `None` if the actor isn't there.
    fn ask(&self, world: &WorldView, subjects: &Subjects) -> Option<(bool, Blackboard, StateId)> {
        let entity = world.roster.entity(world.roster.named(self.actor?, world.library)?)?;
        let (&actor, &facts, own) = subjects.get(entity).ok()?;
        let mode = world.library.mode(actor.mode);
        let mut blackboard = Blackboard {
            stream: self.blackboard.stream,
            edges: self.blackboard.edges.clone(),
            ..own.cloned().unwrap_or_default()
        };
        if !world.library.behaviour(mode).uses.timed && self.state == Some(mode.state) {
            blackboard.state = self.blackboard.state;
            if !self.is_up_to_date {
                blackboard.age(facts.has(Facts::STEPPING));
            }
        }
        let mut me = SingleActor {
            entity,
            actor,
            pose: world.pose(entity),
            facts,
            blackboard: Some(&mut blackboard),
        };
        let mut batch = world.single(&mut me);
        batch.watch(&self.probe.watches, false);
        batch.watch(&self.probe.watches, true);
        let holds = !batch.holds(&self.probe.condition, RowMask::FIRST).is_empty();
        Some((holds, blackboard, mode.state))
    }
}

/// An actor that React is about to despawn gets its last answer here.
pub(crate) fn answer_before_react(
    mut access: WorldAccess,
    subjects: Subjects,
    mut questions: ResMut<Questions>,
) {
    let mut world = access.open();
    world.expire_indexes();
    questions.each_from(0, |question| {
        question.answer = question.ask(&world, &subjects).map(|(holds, ..)| holds);
    });
}

/// Answers the questions from `first` on.
pub(crate) fn answer(
    In(first): In<usize>,
    mut access: WorldAccess,
    subjects: Subjects,
    mut questions: ResMut<Questions>,
) {
    let mut world = access.open();
    world.expire_indexes();
    questions.each_from(first, |question| {
        if let Some((holds, blackboard, state)) = question.ask(&world, &subjects) {
            (question.answer, question.blackboard, question.state) =
                (Some(holds), blackboard, Some(state));
        }
        question.is_up_to_date = false;
    });
}
