//! What a rule can do.

use serde::Deserialize;

use super::{BehaviourId, CallId, Heading, Param, Ref, SignalId, Target, Value};
use crate::Table;

/// One effect of a rule.
#[allow(missing_docs)]
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Action {
    /// Turns on the spot.
    Turn(Turn),
    /// Faces the heading's first direction.
    Face(Heading),
    /// Notes where the target is now.
    Remember(Target),
    /// Goes on to the next point of its route, round and round.
    NextWaypoint,
    /// Leaves the ground at this speed.
    Jump(Value),
    /// Adds segments to its tail, or takes them off.
    Grow(Value),
    /// Gives a param a value.
    Set(Ref<Param>, Value),
    /// Adds to a param.
    Add(Ref<Param>, Value),
    /// Sends a signal, which is heard on the next tick.
    Emit(Ref<SignalId>),
    /// Makes a new actor where this one is.
    Spawn {
        #[serde(alias = "behavior")]
        behaviour: Ref<BehaviourId>,
        #[serde(default)]
        facing: Heading,
        #[serde(default)]
        params: Table<Ref<Param>, Value>,
    },
    /// Goes to the target at once, or to the nearest free cell.
    Teleport(Target),
    /// Goes to a random empty cell; with none, despawns.
    Respawn,
    /// Leaves the level.
    Despawn,
    /// Ends the run, won.
    Win,
    /// Ends the run, lost.
    Lose,
    /// A host's own action.
    Custom {
        name: Ref<CallId>,
        #[serde(default)]
        args: Vec<Value>,
    },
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
