//! The one walk over the language's syntax tree.
//!
//! Invariant: every variant and every field is named here, so a new one doesn't compile until its
//! children are listed. Their order is the order in which names get their indexes.

#![deny(clippy::wildcard_enum_match_arm)]

use self::Slot::{Argument, Coordinate, Entry, Field, Half, Item};
use super::Range::NotNegative;
use super::{
    Action, ActorName, BehaviourId, Body, ButtonId, Condition, Edge, Heading, Move, Param,
    Quantity, Range, Ref, Route, SignalId, StateId, Target, Value, Variable, Word,
};
use crate::{Place, Table, TagSet};

/// Where a child is written inside its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A named field.
    Field(&'static str),
    /// An entry of the list or the table in a named field.
    Entry(&'static str, usize),
    /// One number of such an entry, which is a point.
    Coordinate(&'static str, usize, usize),
    /// An unnamed argument.
    Argument(usize),
    /// An item of the list that is the only argument.
    Item(usize),
    /// One half of such an item, which is a pair.
    Half(usize, usize),
    /// From this character on, in the string that the parent is.
    Embedded(usize),
    /// Just where the parent is.
    Whole,
}

impl Slot {
    /// The child's place, given its parent's.
    pub fn within(self, parent: &Place) -> Place {
        match self {
            Self::Field(name) => parent.field(name),
            Self::Entry(name, index) => parent.field(name).item(index),
            Self::Coordinate(name, index, axis) => parent.field(name).item(index).item(axis),
            Self::Argument(index) => parent.item(index),
            Self::Item(index) => parent.item(0).item(index),
            Self::Half(index, half) => parent.item(0).item(index).item(half),
            Self::Embedded(column) => parent.embedded(column),
            Self::Whole => parent.clone(),
        }
    }
}

/// Declares a node and its walk. It is expanded twice: to read a tree, and for the linker to fill one in.
macro_rules! node {
    ($(#[$attribute:meta])* $visibility:vis $node:ident $(, $mut:tt)?) => {
        $(#[$attribute])*
        #[allow(missing_docs)]
        $visibility enum $node<'a> {
            Body(&'a $($mut)? Body),
            Move(&'a $($mut)? Move),
            Heading(&'a $($mut)? Heading),
            Target(&'a $($mut)? Target),
            Condition(&'a $($mut)? Condition),
            Action(&'a $($mut)? Action),
            Quantity(&'a $($mut)? Quantity),
            /// A number, and the range that its use holds it to.
            Value(&'a $($mut)? Value, Range),
            /// Something that a formula reads.
            Variable(&'a $($mut)? Variable),
            /// A param that an action changes.
            Assigned(&'a $($mut)? Ref<Param>),
            Tag(&'a $($mut)? Ref<TagSet>),
            Signal(&'a $($mut)? Ref<SignalId>),
            Button(&'a $($mut)? Ref<ButtonId>),
            State(&'a $($mut)? Ref<StateId>),
            Actor(&'a $($mut)? Ref<ActorName>),
            /// A behaviour that an action spawns.
            Spawned(&'a $($mut)? Ref<BehaviourId>),
        }

        impl<'a> $node<'a> {
            /// Visits each node that is directly inside this one.
            pub fn for_each_child(self, mut visit: impl FnMut(Slot, Self)) {
                match self {
                    Self::Body(body) => Self::of_body(body, visit),
                    Self::Move(movement) => Self::of_move(movement, visit),
                    Self::Heading(heading) => Self::of_heading(heading, visit),
                    Self::Target(target) => Self::of_target(target, visit),
                    Self::Condition(condition) => Self::of_condition(condition, visit),
                    Self::Action(action) => Self::of_action(action, visit),
                    Self::Quantity(Quantity::Count(tag)) => visit(Argument(0), Self::Tag(tag)),
                    Self::Quantity(Quantity::Value(value)) => {
                        visit(Slot::Whole, Self::Value(value, Range::Any));
                    }
                    Self::Value(Value::Formula(formula), _) => {
                        for (column, variable) in &$($mut)? formula.variables {
                            visit(Slot::Embedded(*column), Self::Variable(variable));
                        }
                    }
                    Self::Variable(variable) => Self::of_variable(variable, visit),
                    Self::Value(Value::Number(_) | Value::Param(_, _), _)
                    | Self::Assigned(_)
                    | Self::Tag(_)
                    | Self::Signal(_)
                    | Self::Button(_)
                    | Self::State(_)
                    | Self::Actor(_)
                    | Self::Spawned(_) => {}
                }
            }

            fn of_variable(variable: &'a $($mut)? Variable, mut visit: impl FnMut(Slot, Self)) {
                use Variable::*;
                match variable {
                    Param(_) | Time(_) | Age | Index | Draw(_) => {}
                    Measure(_, target) | ParamOf(target, _) => visit(Slot::Whole, Self::Target(target)),
                    Count(tag) | Touches(tag) => visit(Slot::Whole, Self::Tag(tag)),
                    Custom(_, args) => {
                        for arg in args {
                            visit(Slot::Whole, Self::Value(arg, Range::Any));
                        }
                    }
                }
            }

            fn of_body(body: &'a $($mut)? Body, mut visit: impl FnMut(Slot, Self)) {
                let (radius, mass, friction, bounce, gravity) = match body {
                    Body::Cell { size } => {
                        return visit(Field("size"), Self::Value(size, Range::Size));
                    }
                    Body::Box { width, height, gravity, max_fall, jump, ladders: _, one_way: _ } => {
                        visit(Field("width"), Self::Value(width, Range::Side));
                        visit(Field("height"), Self::Value(height, Range::Side));
                        visit(Field("gravity"), Self::Value(gravity, NotNegative));
                        visit(Field("max_fall"), Self::Value(max_fall, Range::Positive));
                        return visit(Field("jump"), Self::Value(jump, NotNegative));
                    }
                    Body::Upright { radius, mass, friction, bounce, gravity } => {
                        (radius, mass, friction, bounce, gravity)
                    }
                    Body::Ball { radius, mass, friction, bounce, drag, gravity } => {
                        visit(Field("drag"), Self::Value(drag, NotNegative));
                        (radius, mass, friction, bounce, gravity)
                    }
                };
                visit(Field("radius"), Self::Value(radius, Range::Radius));
                visit(Field("mass"), Self::Value(mass, Range::Positive));
                visit(Field("friction"), Self::Value(friction, NotNegative));
                visit(Field("bounce"), Self::Value(bounce, Range::Share));
                visit(Field("gravity"), Self::Value(gravity, NotNegative));
            }

            fn of_move(movement: &'a $($mut)? Move, mut visit: impl FnMut(Slot, Self)) {
                let mut number = |name, value: Option<&'a $($mut)? Value>, range| {
                    if let Some(value) = value {
                        visit(Field(name), Self::Value(value, range));
                    }
                };
                let (heading, face) = match movement {
                    Move::Stand { face } => (None, face),
                    Move::Attach(target, face) => {
                        visit(Argument(0), Self::Target(target));
                        (None, face)
                    }
                    Move::Step { speed, every, heading, diagonal: _, pushes, face } => {
                        number("speed", speed.into(), Range::StepSpeed);
                        number("every", every.into(), Range::StepTime);
                        for (index, tag) in (0..).zip(pushes) {
                            visit(Entry("pushes", index), Self::Tag(tag));
                        }
                        (Some(heading), face)
                    }
                    Move::Velocity { speed, heading, turn_rate, face } => {
                        number("speed", Some(speed), NotNegative);
                        number("turn_rate", turn_rate.into(), NotNegative);
                        (Some(heading), face)
                    }
                    Move::Force { force, heading, max_speed, face } => {
                        number("force", Some(force), NotNegative);
                        number("max_speed", max_speed.into(), NotNegative);
                        (Some(heading), face)
                    }
                };
                if let Some(heading) = heading {
                    visit(Field("heading"), Self::Heading(heading));
                }
                if let Some(face) = face {
                    visit(Field("face"), Self::Heading(face));
                }
            }

            fn of_heading(heading: &'a $($mut)? Heading, mut visit: impl FnMut(Slot, Self)) {
                use Heading::*;
                match heading {
                    Forward | Back | Left | Right | Input | Random | Wander => {}
                    North | NorthEast | East | SouthEast | South | SouthWest | West | NorthWest => {}
                    Steer { queue } => visit(Field("queue"), Self::Value(queue, Range::Length)),
                    Toward(target) | Away(target) | Closest(target) | Path(target) | Flee(target) | Orbit(target) => {
                        visit(Argument(0), Self::Target(target));
                    }
                    FirstFree(headings) => {
                        for (index, heading) in (0..).zip(headings) {
                            visit(Item(index), Self::Heading(heading));
                        }
                    }
                    If(condition, then, otherwise) => {
                        visit(Argument(0), Self::Condition(condition));
                        visit(Argument(1), Self::Heading(then));
                        visit(Argument(2), Self::Heading(otherwise));
                    }
                    Rotate(heading, degrees) => {
                        visit(Argument(0), Self::Heading(heading));
                        visit(Argument(1), Self::Value(degrees, Range::Any));
                    }
                    Blend(parts) => {
                        for (index, (weight, heading)) in (0..).zip(parts) {
                            visit(Half(index, 0), Self::Value(weight, Range::Any));
                            visit(Half(index, 1), Self::Heading(heading));
                        }
                    }
                    Separate { tag, range } | Align { tag, range } | Cohere { tag, range } => {
                        visit(Field("tag"), Self::Tag(tag));
                        visit(Field("range"), Self::Value(range, NotNegative));
                    }
                    Custom { name: _, args } => Self::of_call(args, visit),
                }
            }

            fn of_target(target: &'a $($mut)? Target, mut visit: impl FnMut(Slot, Self)) {
                use Target::*;
                match target {
                    Player | Me | Parent | Home | Waypoint | Remembered => {}
                    Nearest(tag) | Toucher(tag) => visit(Argument(0), Self::Tag(tag)),
                    Named(name) => visit(Argument(0), Self::Actor(name)),
                    Sender(signal) => visit(Argument(0), Self::Signal(signal)),
                    Cell(x, y) => {
                        visit(Argument(0), Self::Value(x, Range::Any));
                        visit(Argument(1), Self::Value(y, Range::Any));
                    }
                    Ahead { of, by } => {
                        visit(Field("of"), Self::Target(of));
                        visit(Field("by"), Self::Value(by, Range::Any));
                    }
                    Offset { of, x, y, heading, by } => {
                        visit(Field("of"), Self::Target(of));
                        visit(Field("x"), Self::Value(x, Range::Any));
                        visit(Field("y"), Self::Value(y, Range::Any));
                        visit(Field("heading"), Self::Heading(heading));
                        visit(Field("by"), Self::Value(by, Range::Any));
                    }
                    Spot { near, range, beyond, condition, least } => {
                        visit(Field("near"), Self::Target(near));
                        visit(Field("range"), Self::Value(range, NotNegative));
                        visit(Field("beyond"), Self::Value(beyond, NotNegative));
                        visit(Field("where"), Self::Condition(condition));
                        if let Some(least) = least {
                            visit(Field("least"), Self::Value(least, Range::Any));
                        }
                    }
                    Mirror { of, through } => {
                        visit(Field("of"), Self::Target(of));
                        visit(Field("through"), Self::Target(through));
                    }
                    Custom { name: _, args } => Self::of_call(args, visit),
                }
            }

            fn of_condition(condition: &'a $($mut)? Condition, mut visit: impl FnMut(Slot, Self)) {
                use Condition::*;
                match condition {
                    Blocked | Moved | AtEdge | Grounded | Arrived | Finished | Ledge | Always => {}
                    Touches(tag) | TailTouches(tag) | OnTile(tag) | Cleared(tag) => {
                        visit(Argument(0), Self::Tag(tag));
                    }
                    After(seconds) => visit(Argument(0), Self::Value(seconds, NotNegative)),
                    Every(seconds) => visit(Argument(0), Self::Value(seconds, Range::Positive)),
                    Steps(count) => visit(Argument(0), Self::Value(count, Range::Count)),
                    InState(states) => {
                        for (index, state) in (0..).zip(states) {
                            visit(Item(index), Self::State(state));
                        }
                    }
                    Within { range, of } | InLine { range, of } => {
                        visit(Field("range"), Self::Value(range, NotNegative));
                        visit(Field("of"), Self::Target(of));
                    }
                    InBox { x, y, of } => {
                        visit(Field("x"), Self::Value(x, NotNegative));
                        visit(Field("y"), Self::Value(y, NotNegative));
                        visit(Field("of"), Self::Target(of));
                    }
                    Sees { range, arc, of, width } => {
                        visit(Field("range"), Self::Value(range, NotNegative));
                        visit(Field("arc"), Self::Value(arc, Range::Degrees));
                        visit(Field("of"), Self::Target(of));
                        visit(Field("width"), Self::Value(width, NotNegative));
                    }
                    FacedBy(target) | CanReach(target) => visit(Argument(0), Self::Target(target)),
                    Free(heading) => visit(Argument(0), Self::Heading(heading)),
                    Chance(share) => visit(Argument(0), Self::Value(share, Range::Share)),
                    Signal(signal) => visit(Argument(0), Self::Signal(signal)),
                    Pressed(button) | Held(button) => visit(Argument(0), Self::Button(button)),
                    Is(formula) => visit(Argument(0), Self::Value(formula, Range::Any)),
                    AtLeast(a, b) => {
                        visit(Argument(0), Self::Quantity(a));
                        visit(Argument(1), Self::Quantity(b));
                    }
                    All(parts) | Any(parts) => {
                        for (index, part) in (0..).zip(parts) {
                            visit(Item(index), Self::Condition(part));
                        }
                    }
                    Not(condition) | Becomes(Edge { condition, id: _ }) => {
                        visit(Argument(0), Self::Condition(condition));
                    }
                    Custom { name: _, args } => Self::of_call(args, visit),
                }
            }

            fn of_action(action: &'a $($mut)? Action, mut visit: impl FnMut(Slot, Self)) {
                use Action::*;
                match action {
                    Turn(_) | NextWaypoint | Respawn | Despawn | Win | Lose => {}
                    Face(heading) => visit(Argument(0), Self::Heading(heading)),
                    Remember(target) | Teleport(target) => visit(Argument(0), Self::Target(target)),
                    SetTile { tile: _, at } => visit(Field("at"), Self::Target(at)),
                    Jump(speed) | Launch(speed) => visit(Argument(0), Self::Value(speed, NotNegative)),
                    Knock { heading, by, over } => {
                        visit(Field("heading"), Self::Heading(heading));
                        visit(Field("by"), Self::Value(by, NotNegative));
                        visit(Field("over"), Self::Value(over, NotNegative));
                    }
                    Grow(count) => visit(Argument(0), Self::Value(count, Range::Whole)),
                    Set(param, value) | Add(param, value) => {
                        visit(Argument(0), Self::Assigned(param));
                        visit(Argument(1), Self::Value(value, Range::Any));
                    }
                    Emit(signal) => visit(Argument(0), Self::Signal(signal)),
                    Tell(target, signal) => {
                        visit(Argument(0), Self::Target(target));
                        visit(Argument(1), Self::Signal(signal));
                    }
                    // Its `state` is the other behaviour's, as the keys of its `params` are.
                    Spawn { behaviour, facing, params, at, count, route, velocity, state: _, ends: _ } => {
                        let Table(params) = params;
                        visit(Field("count"), Self::Value(count, Range::Count));
                        if let Some(at) = at {
                            visit(Field("at"), Self::Target(at));
                        }
                        visit(Field("facing"), Self::Heading(facing));
                        for (index, (_, value)) in (0..).zip(params) {
                            visit(Entry("params", index), Self::Value(value, Range::Any));
                        }
                        if let Route::Points(points) = route {
                            for (index, (x, y)) in (0..).zip(points) {
                                visit(Coordinate("route", index, 0), Self::Value(x, Range::Any));
                                visit(Coordinate("route", index, 1), Self::Value(y, Range::Any));
                            }
                        }
                        if let Some(velocity) = velocity {
                            let (x, y) = &$($mut)? **velocity;
                            visit(Entry("velocity", 0), Self::Value(x, Range::Any));
                            visit(Entry("velocity", 1), Self::Value(y, Range::Any));
                        }
                        visit(Field("behaviour"), Self::Spawned(behaviour));
                    }
                    Custom { name: _, args } => Self::of_call(args, visit),
                }
            }

            fn of_call(args: &'a $($mut)? [Value], mut visit: impl FnMut(Slot, Self)) {
                for (index, arg) in (0..).zip(args) {
                    visit(Entry("args", index), Self::Value(arg, Range::Any));
                }
            }
        }
    };
}

node! {
    /// Any part of a behaviour's syntax tree: a word, a number or a name.
    #[derive(Clone, Copy, Debug)]
    pub Node
}
node!(pub(crate) NodeMut, mut);

impl Node<'_> {
    /// Which word it is, unless it is a number or a name.
    pub fn word(self) -> Option<&'static Word> {
        match self {
            Self::Body(body) => Some(body.word()),
            Self::Move(movement) => Some(movement.word()),
            Self::Heading(heading) => Some(heading.word()),
            Self::Target(target) => Some(target.word()),
            Self::Condition(condition) => Some(condition.word()),
            Self::Action(action) => Some(action.word()),
            Self::Quantity(_)
            | Self::Value(..)
            | Self::Variable(_)
            | Self::Assigned(_)
            | Self::Tag(_)
            | Self::Signal(_)
            | Self::Button(_)
            | Self::State(_)
            | Self::Actor(_)
            | Self::Spawned(_) => None,
        }
    }

    /// The param that it reads, if it is a param's name: alone, or in a formula.
    pub fn param(self) -> Option<Param> {
        if let Self::Value(Value::Param(param, _), _) | Self::Variable(Variable::Param(param)) =
            self
        {
            return Some(param.id);
        }
        None
    }

    /// Which of its behaviour's calls it is, if it is a custom word.
    pub fn call(self) -> Option<crate::CallId> {
        if let Self::Heading(Heading::Custom { name, .. })
        | Self::Target(Target::Custom { name, .. })
        | Self::Condition(Condition::Custom { name, .. })
        | Self::Action(Action::Custom { name, .. })
        | Self::Variable(Variable::Custom(name, _)) = self
        {
            return Some(name.id);
        }
        None
    }

    /// Whether a test holds for it, or for anything inside it.
    pub fn any(self, test: &impl Fn(Self) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(|_, child| found = found || child.any(test));
        found
    }

    /// It and all that is inside it, outermost first, each with its place. `place` is its own.
    pub fn subtree(self, place: Place) -> Vec<(Self, Place)> {
        let mut nodes = vec![(self, place.clone())];
        self.for_each_child(|slot, child| nodes.extend(child.subtree(slot.within(&place))));
        nodes
    }
}
