//! What each action does.

use glam::Vec2;
use sidle_format::{
    Action, BehaviourId, CallId, Compass, Heading, Number, Outcome, Param, Place, Ref, SignalId,
    Target, Value, cell_of, limits,
};

use super::ActionRunner;
use crate::eval::Bearing;
use crate::eval::custom::QueuedAction;
use crate::model::{
    ActorId, Deed, Directions, Emission, Footing, Knock, Location, Note, Pose, RowMask,
};

/// A formula asked about a target that isn't there, so its action does nothing.
pub(super) struct MissingTarget;

/// Turned clockwise by whole right angles, which is exact.
#[inline]
pub(super) fn quarter_turned(way: Vec2, eighths: u8) -> Vec2 {
    (0..eighths / 2).fold(way, |way, _| way.perp()) + 0.0
}

impl ActionRunner<'_, '_, '_, '_> {
    /// `place` is what an error should point at.
    #[inline]
    pub(super) fn act(&mut self, actions: &[Action], place: &Place) {
        for action in actions {
            match action {
                Action::Turn(turn) => self.point(|way| quarter_turned(way, turn.eighths())),
                Action::Face(heading) => {
                    if let Ok(Some(facing)) = self.facing(heading, self.mode().behaviour) {
                        self.point(|_| facing);
                    }
                }
                Action::Remember(target) => {
                    if let (Some(spot), Some(blackboard)) =
                        (self.locate(target), &mut self.me.blackboard)
                    {
                        blackboard.remembered = Some(spot);
                    }
                }
                Action::NextWaypoint => {
                    let Some(blackboard) = &mut self.me.blackboard else { continue };
                    let (points, ends) =
                        self.world.library.route_shape(self.me.actor.id, Some(blackboard));
                    blackboard.waypoint = ends.next_leg(blackboard.waypoint, points);
                }
                Action::Jump(speed) => self.jump(speed),
                Action::Launch(speed) => self.launch(speed),
                Action::Knock { heading, by, over } => self.knock(heading, by, over),
                Action::Grow(count) => {
                    if let Some(count) = self.number(count) {
                        self.grow(count.truncated(), place);
                    }
                }
                Action::Set(param, value) => self.set(param, value, |_, value| value),
                Action::Add(param, value) => self.set(param, value, Number::saturating_add),
                Action::Emit(signal) => {
                    self.send(signal.id, None);
                    self.report(Deed::Emit(signal.id));
                }
                Action::Tell(target, signal) => {
                    let hearer = self.batch().resolve(0, target).and_then(|found| found.actor);
                    if let Some((_, id)) = hearer.filter(|&(_, id)| id != ActorId::GUEST) {
                        self.send(signal.id, Some(id));
                    }
                }
                Action::Spawn { .. } => self.spawn(action, place),
                Action::Teleport(target) => {
                    if let Some(spot) = self.locate(target) {
                        self.teleport(spot.at);
                    }
                }
                Action::SetTile { tile, at } => self.set_tile(*tile, at, place),
                Action::Respawn => self.respawn(),
                Action::Despawn => self.despawn(),
                Action::Win => self.world.run.end(Outcome::Won, self.me.entity, place),
                Action::Lose => self.world.run.end(Outcome::Lost, self.me.entity, place),
                Action::Custom { name, args } => self.call_for(name.id, args),
            }
        }
    }

    fn despawn(&mut self) {
        self.despawned = true;
        let (touches, entity) = (self.world.touches, self.me.entity);
        self.note(|| Note::Despawned(touches.felt_by(entity)));
    }

    fn send(&mut self, signal: SignalId, to: Option<ActorId>) {
        let Pose { at, facing, .. } = self.me.pose;
        let sent = Emission { signal, by: self.me.actor.id, to, from: Location { at, facing } };
        self.world.run.signals.sent.push(sent);
    }

    /// Has a custom action run once the tick's other actions have taken effect.
    fn call_for(&mut self, call: CallId, args: &[Value]) {
        let args = args.iter().map(|arg| self.number(arg).map(Number::to_f32));
        let Some(args) = args.collect() else { return };
        let (actor, entity, behaviour) = (self.me.actor.id, self.me.entity, self.mode().behaviour);
        self.world.words.deeds.push(QueuedAction { actor, entity, behaviour, call, args });
    }

    /// The map changes once every action has found its target.
    fn set_tile(&mut self, glyph: char, at: &Target, place: &Place) {
        let map = self.world.library.map();
        let Some(cell) = self.locate(at).map(|location| map.wrapped(cell_of(location.at))) else {
            return;
        };
        match (map.index(cell), map.kind_of(glyph)) {
            (None, _) => {}
            (Some(index), Some(kind)) => {
                self.note(|| Note::SetTile(cell, glyph));
                self.world.tile_edits.push((index as u32, kind));
            }
            // A host's own map, or a behaviour that it added, wasn't checked at load.
            (Some(_), None) => self.world.run.note_fault(Some(map.unknown_tile(glyph, place))),
        }
    }

    pub(super) fn locate(&mut self, target: &Target) -> Option<Location> {
        self.batch().locate(0, target)
    }

    /// Changes its facing, and the course that it keeps apart from that.
    #[inline]
    fn point(&mut self, change: impl Fn(Vec2) -> Vec2) {
        let facing = self.me.pose.facing;
        self.me.pose.facing = self.mode().motor.facing(facing, change(facing));
        if let Some(blackboard) = &mut self.me.blackboard {
            blackboard.course = change(blackboard.course);
        }
    }

    /// The facing that a heading gives an actor of some behaviour: one of the eight, if that is a Cell.
    #[inline(never)]
    pub(super) fn facing(
        &mut self,
        heading: &Heading,
        of: BehaviourId,
    ) -> Result<Option<Vec2>, MissingTarget> {
        let turns_freely = self.world.library.catalog()[of].body.motor().turns_freely();
        let mut me = self.batch();
        let facing = if turns_freely {
            let mut bearing = [Bearing::NONE];
            me.bearings(heading, None, RowMask::FIRST, &mut bearing);
            bearing[0].direction.try_normalize()
        } else {
            let mut ways = [Directions::NONE];
            me.first_directions(heading, RowMask::FIRST, &mut ways);
            ways[0].next().map(Compass::unit)
        };
        if me.take_lacking().is_empty() {
            return Ok(facing);
        }
        self.note(|| Note::ActionLacksTarget);
        Err(MissingTarget)
    }

    #[inline(never)]
    fn jump(&mut self, speed: &Value) {
        let me = self.batch();
        let can_jump = if me.mode.motor.is_side_on() {
            me.footing(0) != Footing::Air
        } else {
            me.is_on_ground(0)
        };
        if can_jump {
            self.launch(speed);
        }
    }

    fn launch(&mut self, speed: &Value) {
        self.jump = self.number(speed).map(Number::to_f32).or(self.jump);
    }

    #[inline(never)]
    fn knock(&mut self, heading: &Heading, by: &Value, over: &Value) {
        if let Ok(Some(direction)) = self.facing(heading, self.mode().behaviour)
            && let Some(distance) = self.number(by)
            && let Some(seconds) = self.number(over)
        {
            self.knock = Some(Knock { direction, distance, seconds, ticks: 0 });
        }
    }

    fn set(
        &mut self,
        param: &Ref<Param>,
        value: &Value,
        combine: impl Fn(Number, Number) -> Number,
    ) {
        let Some(value) = self.number(value) else { return };
        let slot = match param.id {
            Param::Own(index) => {
                self.me.blackboard.as_mut().and_then(|it| it.params.get_mut(index))
            }
            Param::Shared(index) => self.world.run.shared.get_mut(index),
        };
        if let Some(slot) = slot {
            *slot = combine(*slot, value);
        }
        let (mode, tables) = (self.mode(), &self.world.library.tables);
        let stale = &mut self.world.space.stale_physiques;
        match param.id {
            Param::Own(_) => stale.some.extend(mode.physique_varies.then_some(self.me.entity)),
            Param::Shared(_) => stale.all |= tables.shaping_params.contains(&param.id),
        }
    }

    /// Whether the level has room for so many more. If not, the run has a fault.
    pub(super) fn has_room(&mut self, more: i64, action: &str, place: &Place) -> bool {
        let world = &mut *self.world;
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

    pub(super) fn grow(&mut self, count: i64, place: &Place) {
        if self.has_room(count, "Grow", place) {
            self.resize_tail(count);
        }
    }
}
