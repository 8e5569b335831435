//! Reads conditions that are asked from outside, as a replay's expectations are.
//!
//! Invariant: each is read when its actor's rules are, through the same words, clocks and facts, and
//! again at the tick's end. That is done on a copy of the blackboard, so asking changes nothing.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use sidle_format::{ActorName, Probe, Stream};

use super::{ReactParams, Reactor};
use crate::eval::{Batch, SingleActor, WorldView};
use crate::model::{Blackboard, EdgeState, Facts, Pose, RowMask};
use crate::world::Actor;

#[derive(Resource, Default)]
pub(crate) struct Questions {
    pub open: BTreeMap<usize, Question>,
    /// The key of the next.
    pub asked: usize,
    /// Those whose script's last stage ended in the latest tick.
    finished: EntityHashSet,
}

pub(crate) struct Question {
    actor: Option<ActorName>,
    probe: Probe,
    pub with_rules: Sample,
    pub at_end: Sample,
    /// What it read with the rules, if it held.
    pub readings: Vec<String>,
    /// For a condition with `Cleared`, the actor as its other rules found it.
    postponed: Option<Subject>,
}

/// What a question gave at one point of the latest tick, and what it keeps for that point of the next.
#[derive(Clone, Default)]
pub(crate) struct Sample {
    /// `None` if the actor wasn't there.
    pub holds: Option<bool>,
    stream: Stream,
    edges: Vec<EdgeState>,
}

/// An actor, with a question's own draws and edges in a copy of its blackboard.
#[derive(Clone)]
struct Subject {
    entity: Entity,
    actor: Actor,
    pose: Pose,
    facts: Facts,
    finished: bool,
    blackboard: Blackboard,
    /// How many of the edges are the behaviour's.
    own_edges: usize,
}

impl Subject {
    fn with<R>(&mut self, world: &WorldView, work: impl FnOnce(&mut Batch) -> R) -> R {
        let Self { entity, actor, pose, facts, finished, .. } = *self;
        work(&mut world.single(&mut SingleActor {
            entity,
            actor,
            pose,
            facts,
            finished,
            blackboard: Some(&mut self.blackboard),
        }))
    }

    fn watch(&mut self, world: &WorldView, probe: &Probe, late: bool) {
        let first = self.own_edges;
        self.with(world, |batch| batch.watch(&probe.watches, first, |watch| watch.late == late));
    }

    /// Reads what is judged late, and then the condition.
    fn sample(&mut self, world: &WorldView, probe: &Probe) -> Sample {
        self.watch(world, probe, true);
        let holds =
            self.with(world, |batch| !batch.holds(&probe.condition, RowMask::FIRST).is_empty());
        Sample {
            holds: Some(holds),
            stream: self.blackboard.stream.get(),
            edges: self.blackboard.edges[self.own_edges..].to_vec(),
        }
    }
}

/// What questions are read against.
struct Reader<'a, 'w, 's> {
    world: WorldView<'a, 'w, 's>,
    actors: &'a Query<'w, 's, Reactor>,
    finished: &'a EntityHashSet,
}

impl Reader<'_, '_, '_> {
    fn subject(&self, question: &Question, earlier: &Sample) -> Option<Subject> {
        let WorldView { roster, library, .. } = &self.world;
        let entity = roster.entity(roster.named(question.actor?, library)?)?;
        let (_, &actor, &pose, &facts, own) = self.actors.get(entity).ok()?;
        let own_edges = library.behaviour(library.mode(actor.mode)).uses.watches.len();
        let mut blackboard =
            Blackboard { stream: earlier.stream.into(), ..own.cloned().unwrap_or_default() };
        blackboard.edges.resize(own_edges, EdgeState::Low);
        blackboard.edges.extend(&earlier.edges);
        Some(Subject {
            entity,
            actor,
            pose,
            facts,
            finished: self.finished.contains(&entity),
            blackboard,
            own_edges,
        })
    }
}

impl Question {
    pub fn new(actor: Option<ActorName>, probe: Probe) -> Self {
        Self {
            actor,
            probe,
            with_rules: Sample::default(),
            at_end: Sample::default(),
            readings: Vec::new(),
            postponed: None,
        }
    }

    fn answer_with_rules(&mut self, world: &WorldView, mut subject: Subject) {
        self.with_rules = subject.sample(world, &self.probe);
        if self.with_rules.holds == Some(true) {
            self.readings = subject.with(world, |batch| batch.readings(&self.probe.condition));
        }
    }
}

/// Visits the questions that have these keys.
fn for_each(
    params: &mut ReactParams,
    keys: impl RangeBounds<usize>,
    mut visit: impl FnMut(&Reader, &mut Question),
) {
    let Some(Questions { open, finished, .. }) = params.questions.as_deref_mut() else { return };
    let reader = Reader { world: params.access.open(), actors: &params.actors, finished };
    open.range_mut(keys).for_each(|(_, question)| visit(&reader, question));
}

pub(super) fn read_with_rules(params: &mut ReactParams, finished: &[Entity]) {
    if let Some(questions) = &mut params.questions {
        questions.finished.clear();
        questions.finished.extend(finished);
    }
    for_each(params, .., |reader, question| {
        question.with_rules.holds = None;
        let Some(mut subject) = reader.subject(question, &question.with_rules) else { return };
        subject.watch(&reader.world, &question.probe, false);
        question.postponed = question.probe.late.then(|| subject.clone());
        // For a late one, this stands only if the actor is about to leave.
        question.answer_with_rules(&reader.world, subject);
    });
}

pub(super) fn read_late(mut params: ReactParams) {
    params.access.open().expire_indexes();
    for_each(&mut params, .., |reader, question| {
        let Some(then) = question.postponed.take() else { return };
        let Some(now) = reader.subject(question, &Sample::default()) else { return };
        // As for a rule, the state and its clocks are those that it was in.
        let Blackboard { state, stage, stream, edges, .. } = then.blackboard;
        let blackboard = Blackboard { state, stage, stream, edges, ..now.blackboard };
        question.answer_with_rules(
            &reader.world,
            Subject { actor: then.actor, blackboard, own_edges: then.own_edges, ..now },
        );
    });
}

/// Answers the questions from the key `first` on.
pub(crate) fn read_at_end(In(first): In<usize>, mut params: ReactParams) {
    params.access.open().expire_indexes();
    for_each(&mut params, first.., |reader, question| {
        question.at_end.holds = None;
        let Some(mut subject) = reader.subject(question, &question.at_end) else { return };
        subject.watch(&reader.world, &question.probe, false);
        question.at_end = subject.sample(&reader.world, &question.probe);
        let mut blackboard = Blackboard {
            edges: std::mem::take(&mut question.with_rules.edges),
            ..subject.blackboard
        };
        blackboard.reset_timed_edges(&question.probe.watches);
        question.with_rules.edges = blackboard.edges;
    });
}

/// What a question reads of the world as the latest tick left it.
pub(crate) fn readings(In(key): In<usize>, mut params: ReactParams) -> Vec<String> {
    let mut phrases = Vec::new();
    for_each(&mut params, key..=key, |reader, question| {
        if let Some(mut subject) = reader.subject(question, &question.at_end) {
            phrases =
                subject.with(&reader.world, |batch| batch.readings(&question.probe.condition));
        }
    });
    phrases
}
