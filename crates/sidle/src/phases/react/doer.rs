//! Takes actors through their deeds, in actor order: rules that fired, and changes of state and stage.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use sidle_format::{Number, StateId, Value};

use super::Reactors;
use super::commit::Change;
use super::rules::{Deed, Due};
use crate::compile::Mode;
use crate::eval::{Solo, Squad, Surroundings, Transition};
use crate::model::{EdgeState, Journal, Note, Spent, Stride, Tail};
use crate::world::Actor;
use crate::world::record::{Motion, Record};

/// An actor while it acts. Its pose and mode change here, and reach its components afterwards.
pub(crate) struct Doer<'d, 'a, 'w, 's> {
    pub world: &'d mut Surroundings<'a, 'w, 's>,
    pub me: Solo<'d>,
    pub(super) tail: Option<&'d mut Tail>,
    /// The speed at which it has jumped.
    pub(super) jump: Option<f32>,
    pub(super) teleported: bool,
    pub(super) despawned: bool,
    pub(super) newborn: &'d mut VecDeque<Record>,
    journal: &'d mut Journal,
}

pub(super) fn perform(reactors: &mut Reactors, due: &mut Vec<Due>, changes: &mut Vec<Change>) {
    if due.is_empty() {
        return;
    }
    let (mut world, journal) = (reactors.senses.open(), &mut *reactors.journal);
    let mut newborn = VecDeque::new();
    due.sort_unstable_by_key(|due| (due.actor.id, due.deed));
    for deeds in due.chunk_by(|a, b| a.entity == b.entity) {
        let Ok((entity, &actor, &pose, &facts, memory)) = reactors.actors.get_mut(deeds[0].entity)
        else {
            continue;
        };
        // Out of the query for the while, since the actor's senses borrow that.
        let has_tail = world.library.mode(actor.mode).has_tail;
        let mut tail = has_tail
            .then(|| world.things.tails.get_mut(entity).ok())
            .flatten()
            .map(|(.., mut tail)| std::mem::take(&mut *tail));
        let me = Solo { entity, actor, pose, facts, memory: memory.map(Mut::into_inner) };
        let mut doer = Doer::new(&mut world, me, tail.as_mut(), &mut newborn, journal);
        deeds.iter().for_each(|due| doer.carry_out(due));
        if doer.despawned
            || doer.teleported
            || doer.jump.is_some()
            || doer.me.actor.mode != actor.mode
            || doer.me.pose != pose
        {
            changes.push(doer.finish());
        }
        if let Some(tail) = tail
            && let Ok((.., mut slot)) = world.things.tails.get_mut(entity)
        {
            *slot = tail;
        }
    }
    due.clear();
    while let Some(record) = newborn.pop_front() {
        changes.extend(begin(&mut world, record, &mut newborn, journal));
    }
    if !world.words.deeds.is_empty() {
        changes.push(Change::Custom);
    }
}

/// Runs a spawn's first `enter` while it is still only a record.
fn begin(
    world: &mut Surroundings,
    mut record: Record,
    newborn: &mut VecDeque<Record>,
    journal: &mut Journal,
) -> Option<Change> {
    let (entity, actor) =
        (Entity::PLACEHOLDER, Actor { id: record.id, mode: record.mode(world.library) });
    let Record { pose, facts, .. } = record;
    let me = Solo { entity, actor, pose, facts, memory: record.memory.as_deref_mut() };
    let mut doer = Doer::new(world, me, record.tail.as_deref_mut(), newborn, journal);
    doer.begin_state();
    let Change::Update { pose, jump, .. } = doer.finish() else { return None };
    record.pose = pose;
    match &mut record.motion {
        Motion::Cell(stride, _) => *stride = Stride::at_pose(&pose),
        Motion::Body(momentum) => momentum.rise = jump.unwrap_or(0.0),
    }
    Some(Change::Spawn(Box::new(record)))
}

impl<'d, 'a, 'w, 's> Doer<'d, 'a, 'w, 's> {
    fn new(
        world: &'d mut Surroundings<'a, 'w, 's>,
        me: Solo<'d>,
        tail: Option<&'d mut Tail>,
        newborn: &'d mut VecDeque<Record>,
        journal: &'d mut Journal,
    ) -> Self {
        Self { world, me, tail, jump: None, teleported: false, despawned: false, newborn, journal }
    }

    #[inline]
    pub fn mode(&self) -> &'a Mode {
        self.world.library.mode(self.me.actor.mode)
    }

    #[inline]
    pub fn number(&self, value: &Value) -> Number {
        self.world.number(value, self.mode(), self.me.memory.as_deref())
    }

    /// Its senses, as a squad of one.
    #[inline]
    pub(super) fn senses(&mut self) -> Squad<'_, 'a, 'w, 's> {
        self.world.solo(&mut self.me)
    }

    fn finish(&mut self) -> Change {
        let Self { me: Solo { entity, actor, pose, .. }, jump, teleported, .. } = *self;
        if !self.despawned {
            return Change::Update { entity, mode: actor.mode, pose, jump, teleported };
        }
        self.withdraw();
        Change::Despawn(entity)
    }

    fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.journal.followed() == Some(self.me.entity) {
            self.journal.note(note());
        }
    }

    fn carry_out(&mut self, due: &Due) {
        let (library, mode) = (self.world.library, self.mode());
        match due.deed {
            Deed::Begin => self.begin_state(),
            Deed::NextStage => {
                self.switch(
                    mode.state,
                    (mode.stage as usize + 1) % library.state(mode).stages.len(),
                );
                self.begin_stage();
            }
            Deed::Rule(index) => {
                let mut rules = library.rules(library.mode(due.actor.mode));
                let Some(rule) = rules.nth(index as usize) else { return };
                self.note(|| Note::Fired(rule.place.clone()));
                self.act(&rule.actions, &rule.place);
                if let Some(state) = rule.goto {
                    if let Some(transitions) = self.world.transitions {
                        let Mode { behaviour, state: from, .. } = *mode;
                        transitions.push(Transition {
                            actor: due.entity,
                            behaviour,
                            from,
                            to: state,
                        });
                    }
                    self.switch(state, 0);
                    self.begin_state();
                }
            }
        }
    }

    fn switch(&mut self, state: StateId, stage: usize) {
        let (library, was) = (self.world.library, self.mode());
        let mode = library.mode_id(was.breed, state, stage);
        let (is, become_it) = (library.mode(mode), |doer: &mut Self| doer.me.actor.mode = mode);
        if (was.stamp, was.blocked_by) == (is.stamp, is.blocked_by) {
            become_it(self)
        } else {
            self.change_presence(become_it)
        }
    }

    fn begin_state(&mut self) {
        let state = self.world.library.state(self.mode());
        self.note(|| Note::Entered(state.name.clone()));
        self.restart_clock(false);
        self.act(&state.enter, &state.place);
        self.begin_stage();
    }

    fn begin_stage(&mut self) {
        let (library, mode) = (self.world.library, self.mode());
        let stage = library.stage(mode);
        if library.state(mode).stages.len() > 1 {
            self.note(|| Note::Started(stage.place.clone()));
        }
        self.restart_clock(true);
        self.act(&stage.enter, &stage.place);
    }

    /// The stage's clock, or the state's. What waits on it has then stopped holding, even if no tick shows that.
    fn restart_clock(&mut self, of_stage: bool) {
        let watches = &self.world.library.behaviour(self.mode()).uses.watches;
        let Some(memory) = &mut self.me.memory else { return };
        *(if of_stage { &mut memory.stage } else { &mut memory.state }) = Spent::default();
        let edges = memory.edges.iter_mut().zip(watches);
        let restarted = edges.filter(|(_, watch)| watch.timed && watch.in_until == of_stage);
        restarted.for_each(|(edge, _)| *edge = EdgeState::Low);
    }
}
