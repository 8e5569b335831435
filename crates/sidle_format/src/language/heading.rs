//! Which way to go, and toward what.

use serde::Deserialize;

use super::{ActorName, CallId, Condition, Ref, SignalId, Value, term};
use crate::{Compass, TagSet};

/// For `Step`, an ordered list of directions to try. For a body, one direction along the ground.
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub enum Heading {
    #[default]
    Forward,
    Back,
    Left,
    Right,
    North,
    NorthEast,
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
    /// Where the stick points now.
    Input,
    /// Forward, until a press turns it.
    Steer {
        #[serde(default = "Value::thousandths::<1000>")]
        queue: Value,
    },
    /// Straight at the target.
    Toward(Target),
    /// Straight away from the target.
    Away(Target),
    /// The neighbour nearest to the target, with `Back` last.
    Closest(Target),
    /// The shortest way round the tiles that block it.
    Path(Target),
    /// The directions shuffled.
    Random,
    /// Like `Random` with `Back` last; a body drifts smoothly.
    Wander,
    /// The lists, one after another.
    FirstFree(Vec<Heading>),
    /// The first heading if the condition holds, or else the second.
    If(Box<Condition>, Box<Heading>, Box<Heading>),
    /// A weighted sum.
    Blend(Vec<(Value, Heading)>),
    /// Clockwise round the target.
    Orbit(Target),
    /// Away from neighbours, the more the nearer they are.
    Separate {
        tag: Ref<TagSet>,
        range: Value,
    },
    /// The way that neighbours face.
    Align {
        tag: Ref<TagSet>,
        range: Value,
    },
    /// Toward the middle of the neighbours.
    Cohere {
        tag: Ref<TagSet>,
        range: Value,
    },
    /// A host's own heading.
    Custom {
        name: Ref<CallId>,
        #[serde(default)]
        args: Vec<Value>,
    },
}
term!(Heading);

impl Heading {
    /// The `queue` of the first `Steer` in it, if it has one.
    pub fn steering(&self) -> Option<&Value> {
        match self {
            Self::Steer { queue } => Some(queue),
            Self::FirstFree(headings) => headings.iter().find_map(Self::steering),
            Self::If(_, then, otherwise) => then.steering().or(otherwise.steering()),
            Self::Blend(parts) => parts.iter().find_map(|(_, heading)| heading.steering()),
            _ => None,
        }
    }

    /// The direction that a plain heading such as `Left` or `North` means to an actor with this facing.
    pub fn plain(&self, facing: Compass) -> Option<Compass> {
        self.eighths_from_facing().map(|eighths| facing.turned(eighths)).or(self.absolute())
    }

    /// For `Forward`, `Right`, `Back` and `Left`, the eighths of a turn clockwise.
    pub fn eighths_from_facing(&self) -> Option<u8> {
        match self {
            Self::Forward => Some(0),
            Self::Right => Some(2),
            Self::Back => Some(4),
            Self::Left => Some(6),
            _ => None,
        }
    }

    /// For `North` and the like, that direction.
    pub fn absolute(&self) -> Option<Compass> {
        match self {
            Self::North => Some(Compass::North),
            Self::NorthEast => Some(Compass::NorthEast),
            Self::East => Some(Compass::East),
            Self::SouthEast => Some(Compass::SouthEast),
            Self::South => Some(Compass::South),
            Self::SouthWest => Some(Compass::SouthWest),
            Self::West => Some(Compass::West),
            Self::NorthWest => Some(Compass::NorthWest),
            _ => None,
        }
    }
}

/// An actor or a place. It may be missing.
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub enum Target {
    /// The nearest other actor tagged `"player"`, unless the level names another target.
    #[default]
    Player,
    /// The actor itself.
    Me,
    /// The nearest who emitted this signal in the last tick.
    Sender(Ref<SignalId>),
    /// The nearest other actor or segment with this tag.
    Nearest(Ref<TagSet>),
    /// The actor with this name.
    Named(Ref<ActorName>),
    /// A place on the map, or off it.
    Cell(Value, Value),
    /// Where it started.
    Home,
    /// The current point of its route.
    Waypoint,
    /// The place that `Remember` last noted.
    Remembered,
    /// So many cells in front of another target.
    Ahead { of: Box<Target>, by: Value },
    /// One target reflected through another.
    Mirror { of: Box<Target>, through: Box<Target> },
}
term!(Target);

/// One use of `Custom` in a behaviour.
#[derive(Clone, Debug)]
pub struct Call {
    /// What it stands in for.
    pub kind: CallKind,
    /// The name under which the host registers it.
    pub name: Box<str>,
    /// The numbers to pass.
    pub args: Vec<Value>,
    /// Where the file calls it.
    pub place: crate::Place,
}

/// The three things that a host can add to the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// Gives a direction.
    Heading,
    /// Holds or doesn't.
    Condition,
    /// Does something.
    Action,
}
