//! Checks and links a syntax tree. Only a word that needs more than its children linked has an arm here.

use std::mem::discriminant;

use super::catalog::intern;
use super::{Override, Scope, Watch};
use crate::language::NodeMut;
use crate::{
    Access, Action, Body, ButtonId, CallKind, Condition, EdgeId, Effects, Heading, Motor, Move,
    Node, Only, Place, Range, Route, SignalId, Slot, Target, Word, limits,
};

impl Scope<'_> {
    pub fn body(&mut self, body: &mut Body, place: &Place) {
        self.motor = Some(body.motor());
        self.children(NodeMut::Body(body), place);
        self.sample(NodeMut::Body(body));
        if let Body::Cell { size } = body
            && size.constant().is_none()
        {
            self.faults.add(|| {
                let error = place.field("size").error("a `Cell` can't change its size in play");
                error.hint(
                    "give a plain number; for another size, `extends` this with another `body`",
                )
            });
        }
        self.uses.add(Node::Body(body));
    }

    pub fn movement(&mut self, movement: &mut Move, place: &Place) {
        self.check(Node::Move(movement), place);
        if let Move::Step { speed, every, .. } = movement
            && speed.is_some() == every.is_some()
        {
            self.faults.add(|| {
                let error = place.error("`Step` needs either `speed` or `every`");
                error.hint("`speed` is cells a second, and `every` is seconds a step")
            });
        }
        self.children(NodeMut::Move(movement), place);
        if let Move::Step { speed: Some(speed), .. } = movement {
            self.sample(NodeMut::Value(speed, Range::StepSpeed));
        } else if let Move::Step { every: Some(every), .. } = movement {
            self.sample(NodeMut::Value(every, Range::StepTime));
        }
        // It slows for a target that stands still.
        let homing = movement.homing().map(|it| Node::Heading(it).subtree(place.clone()));
        for (node, _) in homing.into_iter().flatten() {
            if let Node::Target(target) = node
                && !Access::OWN.contains(node.own_effects().reads)
            {
                self.catalog.ask_speed_of(target);
            }
        }
        self.uses.add(Node::Move(movement));
    }

    fn heading(&mut self, heading: &mut Heading, place: &Place) {
        self.check(Node::Heading(heading), place);
        self.children(NodeMut::Heading(heading), place);
        if let Heading::Custom { name, args } = heading {
            self.call(CallKind::Heading, name, args, place);
        }
        self.uses.add(Node::Heading(heading));
    }

    pub fn target(&mut self, target: &mut Target, place: &Place) {
        self.check(Node::Target(target), place);
        let context = self.context;
        if let Target::Spot { .. } = target {
            if context.for_each_cell {
                self.faults.add(|| {
                    let error = place.error("a `Spot` can't be in another's `where` or `least`");
                    error.hint("`Remember` it first, and use `Remembered` here")
                });
            }
            self.context.in_spot = true;
        }
        self.children(NodeMut::Target(target), place);
        self.context = context;
        if let Target::Custom { name, args } = target {
            self.call(CallKind::Target, name, args, place);
        }
        self.uses.add(Node::Target(target));
    }

    /// What an actor's entry has `Player` stand for. The behaviour keeps nothing up for it.
    pub fn player(&mut self, target: &mut Target, place: &Place) {
        self.target(target, place);
        self.catalog.mark_asked_params();
        let kept = Access::CLOCK | Access::AGE | Access::DRAWS | Access::HELD_DRAWS | Access::EDGES;
        if self.uses.effects.reads(kept | Access::TOUCHES | Access::INPUT) {
            self.faults.add(|| {
                let error = place.error("`player` can't read time, draws, touches or the input");
                error.hint("write this target in the behaviour, in place of `Player`")
            });
        }
    }

    pub fn condition(&mut self, condition: &mut Condition, place: &Place) {
        self.check(Node::Condition(condition), place);
        self.children(NodeMut::Condition(condition), place);
        match condition {
            Condition::Becomes(edge) => {
                edge.id = EdgeId::new(self.uses.watches.len());
                let timing = timing(Node::Condition(&edge.condition));
                self.uses.watches.push(Watch {
                    condition: (*edge.condition).clone(),
                    late: timing.reads(Access::CLEARED),
                    timed: timing.reads(Access::CLOCK),
                    finished: Node::Condition(&edge.condition)
                        .any(&|node| matches!(node, Node::Condition(Condition::Finished))),
                    in_until: false,
                });
            }
            Condition::Custom { name, args } => self.call(CallKind::Condition, name, args, place),
            _ => {}
        }
        self.uses.add(Node::Condition(condition));
    }

    pub fn actions(&mut self, actions: &[Action], list: &Place) -> Vec<Action> {
        let mut actions = actions.to_vec();
        for (index, action) in actions.iter_mut().enumerate() {
            self.action(action, &list.item(index));
        }
        actions
    }

    fn action(&mut self, action: &mut Action, place: &Place) {
        self.check(Node::Action(action), place);
        let context = self.context;
        self.context.in_action = true;
        let motor = self.motor;
        if let Action::Spawn { .. } = action {
            self.context.in_spawn = true;
            // Its `facing` is for the new actor, which may have another kind of body.
            self.motor = None;
        }
        self.children(NodeMut::Action(action), place);
        self.motor = motor;
        self.context = context;
        match action {
            Action::Spawn { behaviour, params, state, route, velocity, .. } => {
                if let Route::Named(name) = route {
                    self.catalog.link_route(name, || place.field("route"), self.faults);
                }
                if let Some(id) = self.catalog.behaviour_named(&behaviour.text) {
                    if let Some(state) = state {
                        let mut theirs = Scope::new(self.catalog, id, self.faults);
                        state.id = theirs.state(&state.text, &place.field("state"));
                    }
                    if velocity.is_some() {
                        self.catalog.thrown.push((id, place.field("velocity")));
                    }
                }
                let table = place.field("params");
                if let Some(id) = self.catalog.behaviour_named(&behaviour.text)
                    && self.catalog.link_keys(id, params, || table.clone(), self.faults)
                {
                    let given = params
                        .iter()
                        .map(|(key, value)| Override { param: key.id, value: value.constant() });
                    self.catalog.check_start_later(id, given.collect(), table);
                }
            }
            Action::Custom { name, args } => self.call(CallKind::Action, name, args, place),
            _ => {}
        }
        self.uses.add(Node::Action(action));
    }

    pub(super) fn children(&mut self, parent: NodeMut, place: &Place) {
        let kind = discriminant(&parent);
        let depth = self.depth;
        let for_each_cell = self.context.for_each_cell;
        parent.for_each_child(|slot, child| {
            self.context.for_each_cell =
                for_each_cell || matches!(slot, Slot::Field("where" | "least"));
            // Only a word inside another of its own kind counts as nesting.
            self.depth = depth + usize::from(discriminant(&child) == kind);
            if self.depth > limits::NESTING {
                self.faults.add(|| place.error(crate::text::too_deep()));
            } else {
                self.node(child, &slot.within(place));
            }
        });
        self.depth = depth;
        self.context.for_each_cell = for_each_cell;
    }

    fn node(&mut self, node: NodeMut, place: &Place) {
        match node {
            NodeMut::Body(body) => self.body(body, place),
            NodeMut::Move(movement) => self.movement(movement, place),
            NodeMut::Heading(heading) => self.heading(heading, place),
            NodeMut::Target(target) => self.target(target, place),
            NodeMut::Condition(condition) => self.condition(condition, place),
            NodeMut::Action(action) => self.action(action, place),
            NodeMut::Quantity(quantity) => {
                self.children(NodeMut::Quantity(quantity), place);
                self.uses.add(Node::Quantity(quantity));
            }
            NodeMut::Value(value, range) => self.value(value, range, place),
            NodeMut::Variable(variable) => self.variable(variable, place),
            NodeMut::Assigned(param) => {
                if let Some(spec) = self.param(param, Range::Any, place) {
                    spec.is_written = true;
                }
            }
            NodeMut::Tag(tag) => tag.id = self.catalog.tag(&tag.text, place, self.faults),
            NodeMut::Signal(signal) => {
                signal.id = SignalId::new(intern(&mut self.catalog.signals, &signal.text));
            }
            NodeMut::Button(button) => {
                button.id = ButtonId::new(intern(&mut self.catalog.buttons, &button.text));
            }
            NodeMut::State(state) => state.id = self.state(&state.text, place),
            NodeMut::Actor(name) => {
                name.id = self.catalog.name(&name.text);
                self.catalog.targeted.insert(name.id);
            }
            NodeMut::Spawned(behaviour) => {
                let id = self.catalog.declare(&behaviour.text, place, self.faults);
                behaviour.id = id.unwrap_or_default();
            }
        }
    }

    /// Refuses a word that is only for another kind of body.
    fn check(&mut self, node: Node, place: &Place) {
        let Some(Word { name, only: Some(only), .. }) = node.word() else { return };
        match (only, self.motor) {
            (Only::Cell { instead }, Some(Motor::Disc | Motor::Platform)) => {
                self.faults.add(|| {
                    let error = place.error(format!("`{name}` is only for a `Cell` body"));
                    error.hint(format!("use {instead}, or leave out `body`"))
                })
            }
            (Only::Bodies { instead } | Only::Discs { instead }, Some(Motor::Grid)) => {
                self.faults.add(|| {
                    let needs = "needs an `Upright` or `Ball` body, and this is a `Cell`";
                    let error = place.error(format!("`{name}` {needs}"));
                    error.hint(format!("use {instead}, or add `body: Upright`"))
                })
            }
            (Only::Discs { instead }, Some(Motor::Platform)) => self.faults.add(|| {
                let needs = "needs an `Upright` or `Ball` body, and this is a `Box`";
                let error = place.error(format!("`{name}` {needs}"));
                error.hint(format!(
                    "use {instead}, or `body: Upright`, which doesn't fall in a side view"
                ))
            }),
            _ => {}
        }
    }
}

/// The effects that decide when a condition is read, and when a `Becomes` of it starts afresh.
/// A heading has no say in that, even with an `If` inside it.
pub(super) fn timing(node: Node) -> Effects {
    let mut effects = node.own_effects();
    node.for_each_child(|_, child| match child {
        Node::Heading(_) => {}
        child => effects |= timing(child),
    });
    effects
}
