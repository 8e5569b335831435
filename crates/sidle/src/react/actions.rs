//! What each action does.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use glam::Vec2;
use sidle_format::{
    Action, BehaviourId, Compass, Heading, Number, Outcome, Param, Place, Ref, StateId, Table,
    Value, limits,
};

use super::commit::Change;
use super::rules::{Deed, Due, rules_of};
use super::{Agenda, Reactors};
use crate::actor::{EdgeState, Memory, Pose, Spent, Tail};
use crate::inspect::journal::{Journal, Note};
use crate::library::ModeId;
use crate::motion::solver::ground_under;
use crate::senses::{Mind, Spot, Surroundings};
use crate::state::record::{Motion, Record};
use crate::state::signals::Emission;

/// An actor while it acts. Its pose and mode change here, and reach its components afterwards.
pub(super) struct Doer<'d, 'm, 'a, 'w, 's> {
    pub mind: Mind<'m, 'a, 'w, 's>,
    pub mode: ModeId,
    pub tail: Option<&'d mut Tail>,
    /// The speed at which it has jumped.
    pub jump: Option<f32>,
    pub teleported: bool,
    pub despawned: bool,
    newborn: &'d mut VecDeque<Record>,
    journal: &'d mut Journal,
}

pub(super) fn perform(reactors: &mut Reactors, Agenda { due, changes, .. }: &mut Agenda) {
    if due.is_empty() {
        return;
    }
    let (mut world, journal) = (reactors.senses.open(), &mut *reactors.journal);
    let (mut newborn, mut blank) = (VecDeque::new(), Memory::default());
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
        let mind =
            world.mind(entity, actor, pose, facts, memory.map_or(&mut blank, Mut::into_inner));
        let mut doer = Doer::new(mind, actor.mode, tail.as_mut(), &mut newborn, journal);
        deeds.iter().for_each(|due| doer.carry_out(due));
        if doer.despawned
            || doer.teleported
            || doer.jump.is_some()
            || doer.mode != actor.mode
            || doer.mind.pose != pose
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
}

/// Runs a spawn's first `enter` while it is still only a record.
fn begin(
    world: &mut Surroundings,
    mut record: Record,
    newborn: &mut VecDeque<Record>,
    journal: &mut Journal,
) -> Option<Change> {
    let actor = crate::Actor { id: record.id, mode: record.mode(world.library) };
    let mind = world.mind(
        Entity::PLACEHOLDER,
        actor,
        record.pose,
        record.facts,
        record.memory.as_deref_mut()?,
    );
    let mut doer = Doer::new(mind, actor.mode, record.tail.as_deref_mut(), newborn, journal);
    doer.carry_out(&Due { entity: Entity::PLACEHOLDER, actor, deed: Deed::Begin });
    let Change::Update { pose, jump, .. } = doer.finish() else { return None };
    record.pose = pose;
    match &mut record.motion {
        Motion::Cell(stride, _) => *stride = crate::Stride::at_pose(&pose),
        Motion::Body(momentum) => momentum.rise = jump.unwrap_or(0.0),
    }
    Some(Change::Spawn(Box::new(record)))
}

impl<'d, 'm, 'a, 'w, 's> Doer<'d, 'm, 'a, 'w, 's> {
    fn new(
        mind: Mind<'m, 'a, 'w, 's>,
        mode: ModeId,
        tail: Option<&'d mut Tail>,
        newborn: &'d mut VecDeque<Record>,
        journal: &'d mut Journal,
    ) -> Self {
        Self { mind, mode, tail, jump: None, teleported: false, despawned: false, newborn, journal }
    }

    fn finish(&mut self) -> Change {
        let Self { mode, jump, teleported, .. } = *self;
        let (entity, pose) = (self.mind.entity, self.mind.pose);
        if !self.despawned {
            return Change::Update { entity, mode, pose, jump, teleported };
        }
        self.withdraw();
        Change::Despawn(entity)
    }

    fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.journal.followed() == Some(self.mind.entity) {
            self.journal.note(note());
        }
    }

    fn carry_out(&mut self, due: &Due) {
        let (library, mode) = (self.mind.world.library, self.mind.mode);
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
                let Some(rule) = rules_of(library, library.mode(due.actor.mode)).nth(index) else {
                    return;
                };
                self.note(|| Note::Fired(rule.place.clone()));
                self.act(&rule.actions, &rule.place);
                if let Some(state) = rule.goto {
                    self.mind.world.host.post.note_goto(due.entity, library, self.mind.mode, state);
                    self.switch(state, 0);
                    self.begin_state();
                }
            }
        }
    }

    fn switch(&mut self, state: StateId, stage: usize) {
        let library = self.mind.world.library;
        let mode = library.mode_id(self.mind.mode.breed, state, stage);
        let become_it = |doer: &mut Self| (doer.mode, doer.mind.mode) = (mode, library.mode(mode));
        let (was, is) = (self.mind.mode, library.mode(mode));
        if (was.stamp, was.blocked_by) == (is.stamp, is.blocked_by) {
            become_it(self)
        } else {
            self.change_presence(become_it)
        }
    }

    fn begin_state(&mut self) {
        let state = self.mind.world.library.state(self.mind.mode);
        self.note(|| Note::Entered(state.name.clone()));
        self.mind.memory.state = Spent::default();
        self.forget_timed_edges(false);
        self.act(&state.enter, &state.place);
        self.begin_stage();
    }

    fn begin_stage(&mut self) {
        let (library, mode) = (self.mind.world.library, self.mind.mode);
        let stage = library.stage(mode);
        if library.state(mode).stages.len() > 1 {
            self.note(|| Note::Started(stage.place.clone()));
        }
        self.mind.memory.stage = Spent::default();
        self.forget_timed_edges(true);
        self.act(&stage.enter, &stage.place);
    }

    /// A clock that starts again has stopped holding, even if no tick shows it.
    fn forget_timed_edges(&mut self, in_until: bool) {
        let watches = &self.mind.world.library.behaviour(self.mind.mode).uses.watches;
        let restarted = self
            .mind
            .memory
            .edges
            .iter_mut()
            .zip(watches)
            .filter(|(_, watch)| watch.timed && watch.in_until == in_until);
        restarted.for_each(|(edge, _)| *edge = EdgeState::Low);
    }

    /// `place` is what an error should point at.
    fn act(&mut self, actions: &[Action], place: &Place) {
        for action in actions {
            let mind = &mut self.mind;
            match action {
                Action::Turn(turn) => {
                    let turned = |vector: Vec2| {
                        (0..turn.eighths() / 2).fold(vector, |vector, _| vector.perp()) + 0.0
                    };
                    (mind.pose.facing, mind.memory.course) =
                        (turned(mind.pose.facing), turned(mind.memory.course));
                }
                Action::Face(heading) => {
                    if let Some(facing) = self.facing(heading, self.mind.mode.behaviour) {
                        (self.mind.pose.facing, self.mind.memory.course) = (facing, facing);
                    }
                }
                Action::Remember(target) => {
                    mind.memory.remembered = mind.locate(target).or(mind.memory.remembered)
                }
                Action::NextWaypoint => {
                    let points = mind.world.library.route(mind.id, mind.memory).1 as u32;
                    mind.memory.waypoint =
                        (mind.memory.waypoint + 1).checked_rem(points).unwrap_or(0);
                }
                Action::Jump(speed) => {
                    let (pose, map) = (mind.pose, mind.world.library.map());
                    let ground = mind.physique().map(|physique| {
                        ground_under(map, pose.at, pose.height, &physique, mind.mode.blocked_by)
                    });
                    self.jump = ground
                        .filter(|&ground| {
                            pose.height <= ground
                                || mind.ask_host(|space, me| space.supports(me)) == Some(true)
                        })
                        .map(|_| mind.float(speed))
                        .or(self.jump);
                }
                Action::Grow(count) => self.grow(self.mind.number(count).truncated(), place),
                Action::Set(param, value) => self.set(param, value, |_, value| value),
                Action::Add(param, value) => self.set(param, value, Number::saturating_add),
                Action::Emit(signal) => {
                    let from = Spot { at: mind.pose.at, facing: mind.pose.facing };
                    mind.world.run.signals.sent.push(Emission {
                        signal: signal.id,
                        by: mind.id,
                        from,
                    });
                }
                Action::Spawn { behaviour, facing, params } => {
                    self.spawn(behaviour.id, facing, params, place)
                }
                Action::Teleport(target) => {
                    if let Some(spot) = mind.locate(target) {
                        self.teleport(spot.at);
                    }
                }
                Action::Respawn => self.respawn(),
                Action::Despawn => self.despawned = true,
                Action::Win => mind.world.run.end(Outcome::Won, mind.entity, place),
                Action::Lose => mind.world.run.end(Outcome::Lost, mind.entity, place),
                Action::Custom { name, args } => mind.call_for(name.id, args),
            }
        }
    }

    /// The facing that a heading gives an actor of some behaviour: one of the eight, if that is a Cell.
    fn facing(&mut self, heading: &Heading, of: BehaviourId) -> Option<Vec2> {
        match self.mind.world.library.catalog()[of].body.is_cell() {
            true => self.mind.first_direction(heading).map(Compass::unit),
            false => self.mind.bearing(heading, 0.0).direction.try_normalize(),
        }
    }

    fn set(
        &mut self,
        param: &Ref<Param>,
        value: &Value,
        combine: impl Fn(Number, Number) -> Number,
    ) {
        let value = self.mind.number(value);
        let slot = match param.id {
            Param::Own(index) => self.mind.memory.params.get_mut(index),
            Param::Shared(index) => self.mind.world.run.shared.get_mut(index),
        };
        if let Some(slot) = slot {
            *slot = combine(*slot, value);
        }
    }

    /// Whether the level has room for so many more. If not, the run has a fault.
    fn has_room(&mut self, more: i64, action: &str, place: &Place) -> bool {
        let world = &mut *self.mind.world;
        let fits = world.roster.population as i64 + more <= limits::POPULATION as i64;
        if !fits && world.run.fault.is_none() {
            let error = place.error(format!(
                "on tick {}, `{action}` made {}",
                world.run.tick,
                limits::too_many()
            ));
            world.run.fault = Some(error.hint("a rule fires on every tick that its condition holds; `Becomes` or `Every` fires less often"));
        }
        fits
    }

    fn grow(&mut self, count: i64, place: &Place) {
        if self.has_room(count, "Grow", place) {
            self.resize_tail(count);
        }
    }

    fn spawn(
        &mut self,
        behaviour: BehaviourId,
        facing: &Heading,
        overrides: &Table<Ref<Param>, Value>,
        place: &Place,
    ) {
        if !self.has_room(1, "Spawn", place) {
            return;
        }
        let library = self.mind.world.library;
        let params = (!overrides.is_empty()).then(|| {
            let mut params: Vec<_> =
                library.catalog()[behaviour].params.iter().map(|param| param.value).collect();
            for (param, value) in overrides.iter() {
                if let Param::Own(index) = param.id {
                    params[index] = self.mind.number(value);
                }
            }
            params
        });
        let pose = Pose {
            facing: self.facing(facing, behaviour).unwrap_or(self.mind.pose.facing),
            ..self.mind.pose
        };
        let world = &mut *self.mind.world;
        let mut record = Record::spawned(library, world.run, world.roster, behaviour, pose, params);
        let segments = record.tail.as_ref().map_or(0, |tail| tail.segments.len() as i64);
        if self.has_room(1 + segments, "Spawn", place) {
            super::placing::admit(self.mind.world, &mut record);
            self.newborn.push_back(record);
        }
    }
}
