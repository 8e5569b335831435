//! Which way to go, and toward what.

use serde::Deserialize;

use super::{ActorName, CallId, Condition, Node, Only, Ref, SignalId, Value, term, words};
use crate::{Compass, TagSet};

words! {
    /// For `Step`, an ordered list of directions to try. For a body, one direction along the ground.
    #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
    #[serde(remote = "Self", deny_unknown_fields)]
    pub enum Heading {
        /// Relative to the facing.
        #[word("Forward")]
        #[default]
        Forward,
        /// Relative to the facing.
        #[word("Back")]
        Back,
        /// Relative to the facing.
        #[word("Left")]
        Left,
        /// Relative to the facing.
        #[word("Right")]
        Right,
        /// Absolute.
        #[word("North")]
        North,
        /// Absolute.
        #[word("NorthEast")]
        NorthEast,
        /// Absolute.
        #[word("East")]
        East,
        /// Absolute.
        #[word("SouthEast")]
        SouthEast,
        /// Absolute.
        #[word("South")]
        South,
        /// Absolute.
        #[word("SouthWest")]
        SouthWest,
        /// Absolute.
        #[word("West")]
        West,
        /// Absolute.
        #[word("NorthWest")]
        NorthWest,
        /// Where the stick points now. Diagonals are no faster, and a stick half over gives a body
        /// half speed.
        #[word("Input")]
        Input,
        /// Goes forward, and a press turns it at its next step. A press opposite to the direction
        /// last moved is ignored. With `queue: 1` a later press replaces the waiting one. With
        /// more, presses wait in line, one a step, each checked against the one before it; repeats,
        /// and presses past the queue's length, are dropped.
        #[word("Steer(queue: 1)")]
        Steer {
            #[serde(default = "Value::thousandths::<1000>")]
            queue: Value,
        },
        /// Straight at it. For `Step`: the longer axis, vertical on a tie, then the other unless it
        /// is level. With `diagonal: true` the diagonal comes first.
        #[word("Toward(target)")]
        Toward(Target),
        /// The opposite of `Toward`.
        #[word("Away(target)")]
        Away(Target),
        /// The neighbour nearest to the target in a straight line, with ties North, West, South,
        /// East, and `Back` last. It keeps going when on its target, which may be off the map.
        #[word("Closest(target)", Only::Cell { instead: "`Toward`" })]
        Closest(Target),
        /// The quickest way round the tiles and `"wall"` actors that block it: every first step of
        /// one, in the order North, West, South, East, diagonals. With no way there, it goes to the
        /// nearest cell that it can reach and come back from, and then has no direction. A body
        /// goes in straight lines from corner to corner, by a way that it fits through.
        #[word("Path(target)")]
        Path(Target),
        /// Away by walking distance. It leaves a room by the door, and prefers an open way to a
        /// dead end. When cornered it has no direction. From a target that has no way to it within
        /// 32 steps, it just backs away.
        #[word("Flee(target)")]
        Flee(Target),
        /// For `Step` the directions shuffled. For a body any direction, afresh each time.
        #[word("Random")]
        Random,
        /// For `Step` the directions shuffled, with `Back` last. A body drifts smoothly.
        #[word("Wander")]
        Wander,
        /// The lists one after another: `FirstFree([Left, Forward, Right, Back])` follows a wall.
        #[word("FirstFree([heading, …])", Only::Cell { instead: "`If` or `Blend`" })]
        FirstFree(Vec<Heading>),
        /// The first heading if the condition holds, or else the second.
        #[word("If(condition, heading, heading)")]
        If(Box<Condition>, Box<Heading>, Box<Heading>),
        /// Turned clockwise. For `Step`, the nearest direction that it may take.
        #[word("Rotate(heading, degrees)")]
        Rotate(Box<Heading>, Value),
        /// The direction of the weighted sum.
        #[word("Blend([(weight, heading), …])", Only::Bodies { instead: "`FirstFree`" })]
        Blend(Vec<(Value, Heading)>),
        /// Clockwise round the target, at the distance that it has.
        #[word("Orbit(target)", Only::Bodies { instead: "a route" })]
        Orbit(Target),
        /// Away from the nearest 128 neighbours in range, the nearest counting most.
        #[word(
            "Separate(tag:, range:)",
            Only::Bodies { instead: "`Toward` or `Away` with `Nearest`" }
        )]
        Separate {
            tag: Ref<TagSet>,
            range: Value,
        },
        /// The way that the nearest 128 neighbours in range face.
        #[word(
            "Align(tag:, range:)",
            Only::Bodies { instead: "`Toward` or `Away` with `Nearest`" }
        )]
        Align {
            tag: Ref<TagSet>,
            range: Value,
        },
        /// Toward the middle of the nearest 128 neighbours in range.
        #[word(
            "Cohere(tag:, range:)",
            Only::Bodies { instead: "`Toward` or `Away` with `Nearest`" }
        )]
        Cohere {
            tag: Ref<TagSet>,
            range: Value,
        },
        /// A host program's own heading. Its name must be listed under `custom`.
        #[word("Custom(name:, args: [])")]
        Custom {
            name: Ref<CallId>,
            #[serde(default)]
            args: Vec<Value>,
        },
    }
}
term!(Heading);

impl Heading {
    /// The `queue` of the first `Steer` in it, if it has one.
    pub fn steering(&self) -> Option<&Value> {
        if let Self::Steer { queue } = self {
            return Some(queue);
        }
        let mut queue = None;
        Node::Heading(self).for_each_child(|_, child| {
            if let Node::Heading(inner) = child {
                queue = queue.or_else(|| inner.steering());
            }
        });
        queue
    }

    /// Whether it is `Path` or `Flee`, at least in some branch of an `If`.
    pub fn finds_a_way(&self) -> bool {
        match self {
            Self::If(_, then, otherwise) => then.finds_a_way() || otherwise.finds_a_way(),
            _ => matches!(self, Self::Path(_) | Self::Flee(_)),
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

words! {
    /// An actor or a place. It may be missing.
    #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
    #[serde(remote = "Self", deny_unknown_fields)]
    pub enum Target {
        /// `Nearest("player")`, unless the level gives this actor another `player`.
        #[word("Player")]
        #[default]
        Player,
        /// The actor itself. In a list of actions, as the earlier ones left it.
        #[word("Me")]
        Me,
        /// The nearest who emitted it, or told it to this actor, in the last tick, which may be itself.
        #[word(r#"Sender("signal")"#)]
        Sender(Ref<SignalId>),
        /// The nearest other actor or segment with that tag. Ties go to the first in actor order.
        #[word(r#"Nearest("tag")"#)]
        Nearest(Ref<TagSet>),
        /// The actor with that name.
        #[word(r#"Named("name")"#)]
        Named(Ref<ActorName>),
        /// Who spawned it, or the actor that its entry's `parent` names. One that has gone is
        /// missing.
        #[word("Parent")]
        Parent,
        /// Of the actors with that tag that it touched this tick, the first in actor order, as that
        /// was before Move. It lasts through this tick's actions and the next Decide, even if it
        /// despawns.
        #[word(r#"Toucher("tag")"#)]
        Toucher(Ref<TagSet>),
        /// A place, on the map or off it.
        #[word("Cell(x, y)")]
        Cell(Value, Value),
        /// Where it started.
        #[word("Home")]
        Home,
        /// The current point of its `route`.
        #[word("Waypoint")]
        Waypoint,
        /// Where the target of its last `Remember` was then.
        #[word("Remembered")]
        Remembered,
        /// In front of the target. A mere place faces nowhere, so this is the place itself.
        #[word("Ahead(of: target, by: cells)")]
        Ahead { of: Box<Target>, by: Value },
        /// As far beyond the second as the first is before it.
        #[word("Mirror(of: target, through: target)")]
        Mirror { of: Box<Target>, through: Box<Target> },
        /// That place, moved by `(x, y)`, and by `by` along the reader's heading.
        #[word("Offset(of: Me, x: 0, y: 0, heading: Forward, by: 0)")]
        Offset {
            #[serde(default = "me")]
            of: Box<Target>,
            #[serde(default)]
            x: Value,
            #[serde(default)]
            y: Value,
            #[serde(default)]
            heading: Box<Heading>,
            #[serde(default)]
            by: Value,
        },
        /// A cell that is free for this actor, from `beyond` to `range` (at most 256) away from
        /// `near`. `where` and the formula `least` are read as if the actor stood there, and the
        /// least wins: by default the nearest to `near`, with ties in reading order. With none, it
        /// is missing.
        #[word("Spot(near: Me, range:, beyond: 0, where: Always, least:)")]
        Spot {
            #[serde(default = "me")]
            near: Box<Target>,
            range: Value,
            #[serde(default)]
            beyond: Value,
            #[serde(default = "always", rename = "where")]
            condition: Box<Condition>,
            least: Option<Value>,
        },
        /// A host program's own target. Its name must be listed under `custom`.
        #[word("Custom(name:, args: [])")]
        Custom {
            name: Ref<CallId>,
            #[serde(default)]
            args: Vec<Value>,
        },
    }
}
term!(Target);

fn me() -> Box<Target> {
    Box::new(Target::Me)
}

fn always() -> Box<Condition> {
    Box::new(Condition::Always)
}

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

/// The things that a host can add to the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    /// Gives a direction.
    Heading,
    /// Holds or doesn't.
    Condition,
    /// Gives an actor or a place.
    Target,
    /// Gives a number to a formula.
    Number,
    /// Does something.
    Action,
}

/// In lower case, as in a sentence.
impl std::fmt::Display for CallKind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Target {
    pub(super) fn me() -> Self {
        Self::Me
    }
}
