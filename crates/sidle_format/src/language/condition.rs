//! What a rule can ask.

use ron::value::RawValue;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{ButtonId, CallId, EdgeId, Heading, Ref, SignalId, StateId, Target, Value, term};
use crate::TagSet;

/// Holds or doesn't, for one actor on one tick. One about a missing target doesn't.
#[allow(missing_docs)]
#[derive(Clone, Debug, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub enum Condition {
    /// It tried to move, and its position shows that it didn't.
    Blocked,
    /// Move changed its position.
    Moved,
    /// It has reached its heading's first target.
    Arrived,
    /// It met something with this tag.
    Touches(Ref<TagSet>),
    /// It has been in this state for so many seconds or more.
    After(Value),
    /// Its time in this state has just reached a multiple of so many seconds.
    Every(Value),
    /// It has spent so many steps in this state.
    Steps(Value),
    /// It is in one of these states.
    InState(Vec<Ref<StateId>>),
    /// Its script's last stage has just ended.
    Finished,
    /// The straight distance is at most `range`.
    Within {
        range: Value,
        #[serde(default)]
        of: Target,
    },
    /// The distance on each axis is at most that.
    InBox {
        x: Value,
        y: Value,
        #[serde(default)]
        of: Target,
    },
    /// Within range and arc, with no wall between.
    Sees {
        range: Value,
        #[serde(default = "Value::thousandths::<360_000>")]
        arc: Value,
        #[serde(default)]
        of: Target,
    },
    /// Within range in its own row or column, with no wall between.
    InLine {
        range: Value,
        #[serde(default)]
        of: Target,
    },
    /// It lies in the half plane that the target faces.
    FacedBy(Target),
    /// The neighbour that way would let it in.
    Free(Heading),
    /// The cell ahead is lower.
    Ledge,
    /// The tile under it has this tag.
    OnTile(Ref<TagSet>),
    /// `Path` has a way there.
    CanReach(Target),
    /// A draw from its own random stream succeeds.
    Chance(Value),
    /// Someone emitted this in the last tick.
    Signal(Ref<SignalId>),
    /// The player pressed this in this tick.
    Pressed(Ref<ButtonId>),
    /// There have been such actors, and none is left.
    Cleared(Ref<TagSet>),
    /// The first is at least the second.
    AtLeast(Quantity, Quantity),
    /// Always holds.
    Always,
    /// All hold, read left to right and stopping early.
    All(Vec<Condition>),
    /// One holds, read left to right and stopping early.
    Any(Vec<Condition>),
    /// It doesn't hold.
    Not(Box<Condition>),
    /// It has started to hold on this tick.
    Becomes(Edge),
    /// A host's own condition.
    Custom {
        name: Ref<CallId>,
        #[serde(default)]
        args: Vec<Value>,
    },
}
term!(Condition);

/// The inside of a `Becomes`.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Edge {
    /// What is watched.
    pub condition: Box<Condition>,
    /// Where each actor notes whether it held.
    #[serde(skip)]
    pub id: EdgeId,
}

/// One side of `AtLeast`.
#[derive(Clone, Debug)]
pub enum Quantity {
    /// A number or a param.
    Value(Value),
    /// How many actors and segments have this tag.
    Count(Ref<TagSet>),
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        enum Counted {
            Count(Ref<TagSet>),
        }

        // `ron` drops a variant's name unless it is told to expect one, so this looks twice.
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let counted = raw.into_rust().map(|Counted::Count(tag)| Self::Count(tag));
        counted.or_else(|_| raw.into_rust().map(Self::Value)).map_err(|_| {
            D::Error::custom(
                "expected a number in range, a param's name in quotes or `Count(\"tag\")`",
            )
        })
    }
}
