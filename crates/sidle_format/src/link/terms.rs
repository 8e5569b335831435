//! Checks and links each word of the language: one arm a word.

use super::catalog::intern;
use super::{Override, Scope, Watch};
use crate::Range::{self, *};
use crate::{
    Action, Body, ButtonId, CallKind, Condition, EdgeId, Heading, Move, Param, Place, Quantity,
    Ref, SignalId, Target, Value,
};

/// What a condition depends on, where that changes when it is read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Timing {
    pub late: bool,
    pub timed: bool,
}

impl Scope<'_> {
    fn fields<const N: usize>(
        &mut self,
        place: &Place,
        fields: [(&'static str, Option<&mut Value>, Range); N],
    ) {
        for (name, value, range) in fields {
            if let Some(value) = value {
                self.value(value, range, &place.field(name));
            }
        }
    }

    pub fn body(&mut self, body: &mut Body, place: &Place) {
        self.on_grid = Some(body.is_cell());
        if let Body::Ball { drag, .. } = body {
            self.value(drag, NotNegative, &place.field("drag"));
        }
        if let Body::Upright { radius, mass, friction, bounce, gravity }
        | Body::Ball { radius, mass, friction, bounce, gravity, .. } = body
        {
            self.fields(
                place,
                [
                    ("radius", Some(radius), Radius),
                    ("mass", Some(mass), Positive),
                    ("friction", Some(friction), NotNegative),
                    ("bounce", Some(bounce), Share),
                    ("gravity", Some(gravity), NotNegative),
                ],
            );
        }
    }

    pub fn movement(&mut self, movement: &Move, place: &Place) -> Move {
        let mut movement = movement.clone();
        let (heading, face) = match &mut movement {
            Move::Stand { face } => (None, face),
            Move::Step { speed, every, heading, face, .. } => {
                self.only_for(true, "Step", "`Velocity` or `Force`", place);
                if speed.is_some() == every.is_some() {
                    let error = || place.error("`Step` needs either `speed` or `every`");
                    self.faults.add(|| {
                        error().hint("`speed` is cells a second, and `every` is seconds a step")
                    });
                }
                self.fields(
                    place,
                    [("speed", speed.as_mut(), StepSpeed), ("every", every.as_mut(), StepTime)],
                );
                (Some(heading), face)
            }
            Move::Velocity { speed, heading, turn_rate, face } => {
                self.only_for(false, "Velocity", "`Step`", place);
                self.fields(
                    place,
                    [
                        ("speed", Some(speed), NotNegative),
                        ("turn_rate", turn_rate.as_mut(), NotNegative),
                    ],
                );
                (Some(heading), face)
            }
            Move::Force { force, heading, max_speed, face } => {
                self.only_for(false, "Force", "`Step`", place);
                self.fields(
                    place,
                    [
                        ("force", Some(force), NotNegative),
                        ("max_speed", max_speed.as_mut(), NotNegative),
                    ],
                );
                (Some(heading), face)
            }
        };
        for (name, heading) in [("heading", heading), ("face", face.as_mut())] {
            if let Some(heading) = heading {
                self.heading(heading, &place.field(name));
            }
        }
        movement
    }

    fn heading(&mut self, heading: &mut Heading, place: &Place) {
        use Heading::*;
        match heading {
            Forward | Back | Left | Right => {}
            Input => self.uses.stick = true,
            North | NorthEast | East | SouthEast | South | SouthWest | West | NorthWest => {}
            Steer { queue } => {
                (self.uses.memory, self.uses.steers) = (true, true);
                self.value(queue, Length, &place.field("queue"));
            }
            Toward(target) | Away(target) | Path(target) => self.target(target, &place.item(0)),
            Closest(target) => {
                self.only_for(true, "Closest", "`Toward`", place);
                self.target(target, &place.item(0));
            }
            Random | Wander => (self.uses.memory, self.uses.draws) = (true, true),
            FirstFree(headings) => self.nested(place, |scope| {
                scope.only_for(true, "FirstFree", "`If` or `Blend`", place);
                for (index, heading) in headings.iter_mut().enumerate() {
                    scope.heading(heading, &place.item(0).item(index));
                }
            }),
            If(condition, then, otherwise) => self.nested(place, |scope| {
                scope.condition(condition, &place.item(0));
                scope.heading(then, &place.item(1));
                scope.heading(otherwise, &place.item(2));
            }),
            Blend(parts) => self.nested(place, |scope| {
                scope.only_for(false, "Blend", "`FirstFree`", place);
                for (index, (weight, heading)) in parts.iter_mut().enumerate() {
                    let part = place.item(0).item(index);
                    scope.value(weight, Any, &part.item(0));
                    scope.heading(heading, &part.item(1));
                }
            }),
            Orbit(target) => {
                self.only_for(false, "Orbit", "a route", place);
                self.target(target, &place.item(0));
            }
            Separate { tag, range } | Align { tag, range } | Cohere { tag, range } => {
                self.only_for(
                    false,
                    "Separate`, `Align` or `Cohere",
                    "`Toward` or `Away` with `Nearest`",
                    place,
                );
                self.tag(tag, &place.field("tag"));
                self.value(range, NotNegative, &place.field("range"));
            }
            Custom { name, args } => self.call(CallKind::Heading, name, args, place),
        }
    }

    pub fn target(&mut self, target: &mut Target, place: &Place) {
        use Target::*;
        match target {
            Player | Me | Home | Waypoint | Remembered => {}
            Sender(signal) => self.signal(signal),
            Nearest(tag) => self.tag(tag, &place.item(0)),
            Named(name) => {
                name.id = self.catalog.name(&name.text);
                self.catalog.targeted.insert(name.id);
            }
            Cell(x, y) => {
                self.value(x, Any, &place.item(0));
                self.value(y, Any, &place.item(1));
            }
            Ahead { of, by } => self.nested(place, |scope| {
                scope.target(of, &place.field("of"));
                scope.value(by, Any, &place.field("by"));
            }),
            Mirror { of, through } => self.nested(place, |scope| {
                scope.target(of, &place.field("of"));
                scope.target(through, &place.field("through"));
            }),
        }
    }

    pub fn condition(&mut self, condition: &mut Condition, place: &Place) -> Timing {
        use Condition::*;
        let (first, mut timing) = (place.item(0), Timing::default());
        timing.timed = matches!(condition, After(_) | Every(_) | Steps(_));
        self.uses.timed |= timing.timed;
        self.uses.memory |= timing.timed || matches!(condition, Chance(_) | Becomes(_));
        self.uses.draws |= matches!(condition, Chance(_));
        match condition {
            Blocked | Moved | Arrived | Finished | Ledge | Always => {}
            Touches(tag) => {
                self.tag(tag, &first);
                self.uses.feels |= tag.id;
            }
            After(seconds) => {
                self.value(seconds, NotNegative, &first);
                self.uses.afters.push(seconds.clone());
            }
            Every(seconds) => {
                self.value(seconds, Positive, &first);
                self.uses.everys.push(seconds.clone());
            }
            Steps(count) => {
                self.only_for(true, "Steps", "`After`", place);
                self.value(count, Count, &first);
                self.uses.steps.push(count.clone());
            }
            InState(states) => {
                for (index, state) in states.iter_mut().enumerate() {
                    state.id = self.state(&state.text, &first.item(index));
                }
            }
            Within { range, of } | InLine { range, of } => {
                self.value(range, NotNegative, &place.field("range"));
                self.target(of, &place.field("of"));
            }
            InBox { x, y, of } => {
                self.fields(place, [("x", Some(x), NotNegative), ("y", Some(y), NotNegative)]);
                self.target(of, &place.field("of"));
            }
            Sees { range, arc, of } => {
                self.fields(
                    place,
                    [("range", Some(range), NotNegative), ("arc", Some(arc), Degrees)],
                );
                self.target(of, &place.field("of"));
            }
            FacedBy(target) | CanReach(target) => self.target(target, &first),
            Free(heading) => self.nested(place, |scope| scope.heading(heading, &first)),
            OnTile(tag) => self.tag(tag, &first),
            Chance(share) => self.value(share, Share, &first),
            Signal(signal) => self.signal(signal),
            Pressed(button) => {
                button.id = ButtonId::new(intern(&mut self.catalog.buttons, &button.text))
            }
            Cleared(tag) => {
                self.tag(tag, &first);
                (timing.late, self.uses.late) = (true, true);
            }
            AtLeast(a, b) => {
                for (quantity, place) in [(a, first), (b, place.item(1))] {
                    match quantity {
                        Quantity::Value(value) => self.value(value, Range::Any, &place),
                        Quantity::Count(tag) => self.tag(tag, &place.item(0)),
                    }
                }
            }
            All(parts) | Any(parts) => self.nested(place, |scope| {
                for (index, part) in parts.iter_mut().enumerate() {
                    let part = scope.condition(part, &first.item(index));
                    timing =
                        Timing { late: timing.late | part.late, timed: timing.timed | part.timed };
                }
            }),
            Not(inner) => timing = self.nested(place, |scope| scope.condition(inner, &first)),
            Becomes(edge) => {
                timing = self.nested(place, |scope| scope.condition(&mut edge.condition, &first));
                edge.id = EdgeId::new(self.uses.watches.len());
                let Timing { late, timed } = timing;
                self.uses.watches.push(Watch {
                    condition: (*edge.condition).clone(),
                    late,
                    timed,
                    in_until: false,
                });
            }
            Custom { name, args } => self.call(CallKind::Condition, name, args, place),
        }
        timing
    }

    pub fn actions(&mut self, actions: &[Action], list: &Place) -> Vec<Action> {
        let mut actions = actions.to_vec();
        for (index, action) in actions.iter_mut().enumerate() {
            self.action(action, &list.item(index));
        }
        actions
    }

    fn action(&mut self, action: &mut Action, place: &Place) {
        use Action::*;
        let first = place.item(0);
        self.uses.memory |= matches!(action, Remember(_) | NextWaypoint | Respawn);
        self.uses.draws |= matches!(action, Respawn);
        match action {
            Turn(_) | NextWaypoint | Respawn | Despawn | Win | Lose => {}
            Face(heading) => self.heading(heading, &first),
            Remember(target) | Teleport(target) => self.target(target, &first),
            Jump(speed) => {
                self.only_for(false, "Jump", "`Teleport`", place);
                self.value(speed, NotNegative, &first);
            }
            Grow(count) => {
                self.uses.grows = true;
                self.value(count, Whole, &first);
            }
            Set(param, value) | Add(param, value) => {
                if let Some(spec) = self.param(param, Any, &first) {
                    spec.is_written = true;
                }
                self.value(value, Any, &place.item(1));
                self.uses.writes_params |= matches!(param.id, Param::Own(_));
                self.uses.memory |= self.uses.writes_params;
            }
            Emit(signal) => self.signal(signal),
            Spawn { behaviour, facing, params } => {
                // The maker and what it makes may be of different kinds.
                let on_grid = self.on_grid.take();
                self.heading(facing, &place.field("facing"));
                self.on_grid = on_grid;
                let table = place.field("params");
                for (index, (_, value)) in params.iter_mut().enumerate() {
                    self.value(value, Any, &table.item(index));
                }
                if let Some(id) =
                    self.catalog.declare(&behaviour.text, &place.field("behaviour"), self.faults)
                {
                    behaviour.id = id;
                    let typed = |value: &Value| {
                        if let Value::Number(number) = value { Some(*number) } else { None }
                    };
                    if self.catalog.link_keys(id, params, || table.clone(), self.faults) {
                        let given = params
                            .iter()
                            .map(|(key, value)| Override { param: key.id, value: typed(value) });
                        self.catalog.check_start_later(id, given.collect(), table);
                    }
                }
            }
            Custom { name, args } => self.call(CallKind::Action, name, args, place),
        }
    }

    fn signal(&mut self, signal: &mut Ref<SignalId>) {
        signal.id = SignalId::new(intern(&mut self.catalog.signals, &signal.text));
    }
}
