//! What a rule can do.

use serde::Deserialize;

use super::{
    BehaviourId, CallId, Ends, Heading, Only, Param, Ref, Route, SignalId, StateId, Target, Value,
    words,
};
use crate::Table;

words! {
    /// One effect of a rule.
    #[derive(Clone, Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    pub enum Action {
        /// Turns on the spot: `Left`, `Right` or `Back`.
        #[word("Turn(way)")]
        Turn(Turn),
        /// Faces the heading's first direction.
        #[word("Face(heading)")]
        Face(Heading),
        /// Notes where the target is. A missing one leaves the note as it was.
        #[word("Remember(target)")]
        Remember(Target),
        /// Goes on to the next point of its route. At the last, its `ends` says what happens.
        #[word("NextWaypoint")]
        NextWaypoint,
        /// Leaves the ground or a ladder, if it is on one.
        #[word("Jump(speed)", Only::Bodies { instead: "`Teleport`" })]
        Jump(Value),
        /// The same from anywhere, even the air: for a double jump, a wingbeat or a bounce off a head.
        #[word("Launch(speed)", Only::Bodies { instead: "`Teleport`" })]
        Launch(Value),
        /// [Throws](#knockback) it `by` cells in `over` seconds, in place of its move. It keeps its
        /// facing, stops at what blocks it, and isn't `Blocked`.
        #[word("Knock(heading:, by:, over: 0.2)")]
        Knock {
            heading: Heading,
            by: Value,
            #[serde(default = "Value::thousandths::<200>")]
            over: Value,
        },
        /// Stacks `n` segments on the last one, or takes some off.
        #[word("Grow(n)")]
        Grow(Value),
        /// Gives a param a value. One out of range is held to the range where it is used.
        #[word(r#"Set("param", n)"#)]
        Set(Ref<Param>, Value),
        /// Adds to a param, as `Set` would.
        #[word(r#"Add("param", n)"#)]
        Add(Ref<Param>, Value),
        /// Sends a signal.
        #[word(r#"Emit("name")"#)]
        Emit(Ref<SignalId>),
        /// Sends a signal that only that actor hears.
        #[word(r#"Tell(target, "name")"#)]
        Tell(Target, Ref<SignalId>),
        /// Makes `count` actors, and reads its other fields afresh for each. `state`, `route`,
        /// `ends` and `velocity` are as in a level's entry. Each one's first `enter` runs at once,
        /// and it moves from the next tick. It and its parent neither collide nor touch until they
        /// have first been apart.
        #[word("Spawn(behaviour:, at: Me, facing: Forward, count: 1, params: {}, state:, route:, ends: Loop, velocity:)")]
        Spawn {
            #[serde(alias = "behavior")]
            behaviour: Ref<BehaviourId>,
            #[serde(default)]
            facing: Heading,
            #[serde(default)]
            params: Table<Ref<Param>, Value>,
            at: Option<Box<Target>>,
            #[serde(default = "Value::thousandths::<1000>")]
            count: Value,
            state: Option<Ref<StateId>>,
            #[serde(default)]
            route: Route<(Value, Value)>,
            #[serde(default)]
            ends: Ends,
            velocity: Option<Box<(Value, Value)>>,
        },
        /// Goes there, or to the nearest free cell, and restacks its tail. A body keeps its
        /// velocity.
        #[word("Teleport(target)")]
        Teleport(Target),
        /// Teleports to a random empty cell; with none, despawns.
        #[word("Respawn")]
        Respawn,
        /// Gives a cell one of the level's tiles. Sight, paths and pictures follow from the next tick.
        /// Whoever it now blocks moves to the nearest free cell.
        #[word("SetTile(tile: '#', at: Me)")]
        SetTile {
            tile: char,
            #[serde(default = "Target::me")]
            at: Target,
        },
        /// Leaves the level, once it has finished its actions.
        #[word("Despawn")]
        Despawn,
        /// Ends the run with this tick, won.
        #[word("Win")]
        Win,
        /// Ends the run with this tick, lost, even if it is also won in that tick.
        #[word("Lose")]
        Lose,
        /// A host program's own action. Its name must be listed under `custom`.
        #[word("Custom(name:, args: [])")]
        Custom {
            name: Ref<CallId>,
            #[serde(default)]
            args: Vec<Value>,
        },
    }
}

/// A turn on the spot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Turn {
    /// A quarter turn anticlockwise.
    Left,
    /// A quarter turn clockwise.
    Right,
    /// A half turn.
    Back,
}

impl Turn {
    /// The eighths of a turn clockwise.
    pub const fn eighths(self) -> u8 {
        match self {
            Self::Right => 2,
            Self::Back => 4,
            Self::Left => 6,
        }
    }
}
