//! Takes actors through their deeds, in actor order: rules that fired, and changes of state and stage.

use std::collections::VecDeque;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use sidle_format::{Number, StateId, Uses, Value};

use super::ReactParams;
use super::commit::Change;
use super::rules::{Activation, Trigger};
use crate::compile::{Library, Mode};
use crate::eval::{Batch, SingleActor, WorldView};
use crate::model::{Deed, Elapsed, Journal, Knock, Note, Occurrence, Stride, Tail};
use crate::world::Actor;
use crate::world::record::{Motion, Record};

/// An actor while it acts. Its pose and mode change here, and reach its components afterwards.
pub(crate) struct ActionRunner<'d, 'a, 'w, 's> {
    pub world: &'d mut WorldView<'a, 'w, 's>,
    pub me: SingleActor<'d>,
    pub(super) tail: Option<&'d mut Tail>,
    /// The speed at which it has jumped.
    pub(super) jump: Option<f32>,
    pub(super) knock: Option<Knock>,
    pub(super) teleported: bool,
    pub(super) despawned: bool,
    pub(super) newborn: &'d mut VecDeque<Record>,
    journal: &'d mut Journal,
}

pub(super) fn perform(
    world: &mut World,
    state: &mut SystemState<ReactParams<'static, 'static>>,
    due: &mut Vec<Activation>,
    changes: &mut Vec<Change>,
) {
    perform_with(world, state, due, changes, |runner, due| runner.carry_out(due));
}

pub(super) fn perform_with(
    world: &mut World,
    state: &mut SystemState<ReactParams<'static, 'static>>,
    due: &mut Vec<Activation>,
    changes: &mut Vec<Change>,
    mut carry_out: impl FnMut(&mut ActionRunner, &Activation),
) {
    if due.is_empty() {
        return;
    }
    let mut newborn = VecDeque::new();
    due.sort_unstable_by_key(|due| (due.actor.id, due.trigger));
    // Actors read one another's tails, so one that may change is taken out of the world for the while.
    let tables = Arc::clone(&world.resource::<Library>().tables);
    let has_tail = |due: &Activation| tables.modes[due.actor.mode.index()].has_tail;
    for turns in due.chunk_by(|a, b| a.entity == b.entity || !(has_tail(a) || has_tail(b))) {
        let owner = Some(turns[0].entity).filter(|_| has_tail(&turns[0]));
        let slot = owner.and_then(|owner| world.get_mut::<Tail>(owner));
        let mut tail = slot.map(|mut tail| std::mem::take(&mut *tail));
        if let Ok(mut params) = state.get_mut(world) {
            take_turns(&mut params, turns, tail.as_mut(), &mut newborn, changes, &mut carry_out);
        }
        if let Some((mut slot, tail)) = owner.and_then(|owner| world.get_mut(owner)).zip(tail) {
            *slot = tail;
        }
    }
    let Ok(mut params) = state.get_mut(world) else { return };
    let (mut world, journal) = (params.access.open(), &mut *params.journal);
    // A spawn reads its parent's params as that has left them.
    for Activation { entity, actor, .. } in due.drain(..) {
        if world.library.tables.has_profiles
            && let Ok((.., blackboard)) = params.actors.get(entity)
        {
            world.profiles.note_params(actor, blackboard, world.library);
        }
    }
    while let Some(record) = newborn.pop_front() {
        changes.extend(begin(&mut world, record, &mut newborn, journal));
    }
    changes.extend(world.tile_edits.drain(..).map(Change::SetTile));
    world.roster.unseated.clear();
    if !(world.words.deeds.is_empty() && world.occurrences.is_empty()) {
        changes.push(Change::Custom);
    }
}

/// With a `tail`, all the turns are its owner's.
fn take_turns(
    params: &mut ReactParams,
    turns: &[Activation],
    mut tail: Option<&mut Tail>,
    newborn: &mut VecDeque<Record>,
    changes: &mut Vec<Change>,
    carry_out: &mut impl FnMut(&mut ActionRunner, &Activation),
) {
    let (mut world, journal) = (params.access.open(), &mut *params.journal);
    for deeds in turns.chunk_by(|a, b| a.entity == b.entity) {
        let Ok((entity, &actor, &pose, mut facts, mut blackboard)) =
            params.actors.get_mut(deeds[0].entity)
        else {
            continue;
        };
        if let Some(blackboard) = &mut blackboard
            && world.library.mode(actor.mode).timers.is_some()
        {
            blackboard.wake(facts.bypass_change_detection());
        }
        let (facts, finished) = (*facts, deeds[0].finished);
        let me = SingleActor {
            entity,
            actor,
            pose,
            facts,
            finished,
            blackboard: blackboard.map(Mut::into_inner),
        };
        let mut runner = ActionRunner::new(&mut world, me, tail.as_deref_mut(), newborn, journal);
        deeds.iter().for_each(|due| carry_out(&mut runner, due));
        if runner.despawned
            || runner.teleported
            || runner.jump.is_some()
            || runner.knock.is_some()
            || runner.me.actor.mode != actor.mode
            || runner.me.pose != pose
        {
            changes.push(runner.finish());
        }
    }
}

/// Runs a spawn's first `enter` while it is still only a record.
fn begin(
    world: &mut WorldView,
    mut record: Record,
    newborn: &mut VecDeque<Record>,
    journal: &mut Journal,
) -> Option<Change> {
    let (entity, actor) =
        (Entity::PLACEHOLDER, Actor { id: record.id, mode: record.mode(world.library) });
    let Record { pose, facts, .. } = record;
    let me = SingleActor {
        entity,
        actor,
        pose,
        facts,
        finished: false,
        blackboard: record.blackboard.as_deref_mut(),
    };
    let mut runner = ActionRunner::new(world, me, record.tail.as_deref_mut(), newborn, journal);
    runner.appear();
    let Change::Update { pose, jump, knock, .. } = runner.finish() else { return None };
    world.profiles.note_params(actor, record.blackboard.as_deref(), world.library);
    record.pose = pose;
    record.knock = knock.map(Box::new);
    match &mut record.motion {
        Motion::Cell(stride, _) => *stride = Stride::at_pose(&pose),
        Motion::Body(momentum) => {
            if let Some(speed) = jump {
                momentum.launch(world.library.mode(actor.mode).motor, speed);
            }
        }
    }
    Some(Change::Spawn(record))
}

impl<'d, 'a, 'w, 's> ActionRunner<'d, 'a, 'w, 's> {
    fn new(
        world: &'d mut WorldView<'a, 'w, 's>,
        me: SingleActor<'d>,
        tail: Option<&'d mut Tail>,
        newborn: &'d mut VecDeque<Record>,
        journal: &'d mut Journal,
    ) -> Self {
        Self {
            world,
            me,
            tail,
            jump: None,
            knock: None,
            teleported: false,
            despawned: false,
            newborn,
            journal,
        }
    }

    #[inline]
    pub fn mode(&self) -> &'a Mode {
        self.world.library.mode(self.me.actor.mode)
    }

    /// `None` if it is a formula whose target is missing. The action then does nothing.
    #[inline]
    pub fn number(&mut self, value: &Value) -> Option<Number> {
        if let Value::Number(number) = value {
            return Some(*number);
        }
        let number = self.batch().try_number(0, value);
        if number.is_none() {
            self.note(|| Note::ActionLacksTarget);
        }
        number
    }

    /// Itself, as a batch of one.
    #[inline]
    pub(super) fn batch(&mut self) -> Batch<'_, 'a, 'w, 's> {
        self.world.single(&mut self.me)
    }

    fn finish(&mut self) -> Change {
        let Self { me: SingleActor { entity, actor, pose, .. }, jump, knock, teleported, .. } =
            *self;
        if !self.despawned {
            return Change::Update { entity, mode: actor.mode, pose, jump, knock, teleported };
        }
        self.withdraw();
        Change::Despawn(entity, actor.id)
    }

    pub(super) fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.journal.followed() == Some(self.me.entity) {
            self.journal.note(note());
        }
    }

    fn carry_out(&mut self, due: &Activation) {
        let (library, mode) = (self.world.library, self.mode());
        match due.trigger {
            Trigger::Begin => self.appear(),
            Trigger::NextStage => {
                self.switch(
                    mode.state,
                    (mode.stage as usize + 1) % library.state(mode).stages.len(),
                );
                self.begin_stage();
            }
            Trigger::Refused(index) => {
                let mut rules = library.rules(library.mode(due.actor.mode));
                if let Some(rule) = rules.nth(index as usize)
                    && let Some(goto) = rule.goto
                {
                    let state =
                        &library.behaviour(mode).states[goto.state(self.previous()).index()];
                    self.note(|| Note::Refused {
                        rule: rule.place.clone(),
                        state: state.name.clone(),
                    });
                }
            }
            Trigger::Rule(index) => {
                let mut rules = library.rules(library.mode(due.actor.mode));
                let Some(rule) = rules.nth(index as usize) else { return };
                self.note(|| Note::Fired(rule.place.clone()));
                self.act(&rule.actions, &rule.place);
                if let Some(goto) = rule.goto {
                    self.goto(goto.state(self.previous()));
                }
            }
            Trigger::Command(_) => {}
        }
    }

    pub(super) fn goto(&mut self, state: StateId) {
        let Mode { behaviour, state: from, .. } = *self.mode();
        // Entering a state again, as on a second hit, leaves the way back as it is.
        if let Some(blackboard) = self.me.blackboard.as_mut().filter(|_| state != from) {
            blackboard.previous = from;
        }
        self.report(Deed::Goto { behaviour, from, to: state });
        self.switch(state, 0);
        self.begin_state();
    }

    pub(super) fn report(&mut self, what: Deed) {
        let SingleActor { entity, actor, .. } = self.me;
        self.world.occurrences.push(Occurrence { actor: actor.id, entity, what });
    }

    fn previous(&self) -> StateId {
        self.me.blackboard.as_ref().map_or_else(StateId::default, |kept| kept.previous)
    }

    fn switch(&mut self, state: StateId, stage: usize) {
        let (library, was) = (self.world.library, self.mode());
        let mode = library.mode_id(was.variant, state, stage);
        let (is, become_it) = (library.mode(mode), |runner: &mut Self| runner.me.actor.mode = mode);
        if (was.stamp, was.blocked_by) == (is.stamp, is.blocked_by) {
            become_it(self)
        } else {
            self.change_presence(become_it)
        }
    }

    /// Works out the formulas that it is made by, and starts its first state.
    fn appear(&mut self) {
        let behaviour = self.world.library.behaviour(self.mode());
        if behaviour.starts_by_formula() {
            self.change_presence(|runner| runner.batch().sample());
            let wanted = self.number(&behaviour.tail).map_or(0, Number::truncated);
            let present = self.tail.as_ref().map_or(0, |tail| tail.segments.len() as i64);
            self.grow(wanted - present, &behaviour.place.field("tail"));
        }
        self.begin_state();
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
        // A plain `move` is a stage too, but one that does nothing and never ends.
        let is_scripted = stage.until.is_some() || !stage.enter.is_empty();
        if is_scripted || library.state(mode).stages.len() > 1 {
            self.note(|| Note::Started(stage.place.clone()));
        }
        self.restart_clock(true);
        self.act(&stage.enter, &stage.place);
    }

    /// The stage's clock, or the state's.
    fn restart_clock(&mut self, of_stage: bool) {
        let Uses { watches, held_draws, .. } = &self.world.library.behaviour(self.mode()).uses;
        let Some(blackboard) = &mut self.me.blackboard else { return };
        let was = if of_stage { blackboard.stage } else { blackboard.state };
        // A new actor has drawn already, and its body may have been made from that.
        let seed = if *held_draws > 0 && was.ticks > 0 { blackboard.draw_seed() } else { was.seed };
        let restarted = Elapsed { ticks: 0, steps: 0, seed };
        if of_stage {
            blackboard.stage = restarted;
        } else {
            (blackboard.state, blackboard.leftover) = (restarted, 0);
        }
        blackboard.reset_timed_edges(watches);
    }
}
