//! What an actor is made of, and how it is driven.

use serde::Deserialize;

use super::{Heading, Node, Only, Range, Ref, Target, Value, term, words};
use crate::TagSet;

words! {
    /// The `body` field.
    #[derive(Clone, Debug, Deserialize)]
    #[serde(remote = "Self", deny_unknown_fields)]
    pub enum Body {
        /// Lives on the grid, and covers a [square](#big-cell-actors) of up to 8 × 8 cells.
        #[word("Cell(size: 1)")]
        Cell {
            #[serde(default = "Value::thousandths::<1000>")]
            size: Value,
        },
        /// A disc that is 1 tall, and never tips.
        #[word("Upright(radius: 0.4, mass: 1, friction: 0.6, bounce: 0, gravity: 9.81)")]
        Upright {
            #[serde(default = "Value::thousandths::<400>")]
            radius: Value,
            #[serde(default = "Value::thousandths::<1000>")]
            mass: Value,
            #[serde(default = "Value::thousandths::<600>")]
            friction: Value,
            #[serde(default)]
            bounce: Value,
            #[serde(default = "Value::thousandths::<9810>")]
            gravity: Value,
        },
        /// A solid sphere.
        #[word("Ball(radius: 0.5, mass: 1, friction: 0.6, bounce: 0, drag: 0, gravity: 9.81)")]
        Ball {
            #[serde(default = "Value::thousandths::<500>")]
            radius: Value,
            #[serde(default = "Value::thousandths::<1000>")]
            mass: Value,
            #[serde(default = "Value::thousandths::<600>")]
            friction: Value,
            #[serde(default)]
            bounce: Value,
            #[serde(default)]
            drag: Value,
            #[serde(default = "Value::thousandths::<9810>")]
            gravity: Value,
        },
    }
}
term!(Body);

impl Default for Body {
    fn default() -> Self {
        Self::Cell { size: Value::thousandths::<1000>() }
    }
}

impl Body {
    /// The side of the square of cells that a `Cell` covers. It is 1 for any other body.
    pub fn size(&self) -> u8 {
        match self {
            Self::Cell { size } => {
                size.constant().map_or(1, |size| Range::Size.hold(size).truncated() as u8)
            }
            Self::Upright { .. } | Self::Ball { .. } => 1,
        }
    }

    /// Its radius, unless it is a `Cell`.
    pub fn radius(&self) -> Option<&Value> {
        match self {
            Self::Cell { .. } => None,
            Self::Upright { radius, .. } | Self::Ball { radius, .. } => Some(radius),
        }
    }

    /// Whether it lives on the grid.
    pub fn is_cell(&self) -> bool {
        matches!(self, Self::Cell { .. })
    }
}

words! {
    /// The `move` field. In each, `face` keeps facing apart from motion.
    #[derive(Clone, Debug, Deserialize)]
    #[serde(remote = "Self", deny_unknown_fields)]
    pub enum Move {
        /// No drive. An `Upright` stops at once, and can still fall and be pushed. A `Ball` rolls
        /// on.
        #[word("Stand")]
        Stand { face: Option<Heading> },
        /// One cell at a time, into the first free direction of its heading, which it then faces.
        /// With none free it stays, keeps its facing, and the step is spent. It
        /// [pushes](#pushing) Cell actors that have one of the tags in `pushes`.
        #[word(
            "Step(speed: or every:, heading: Forward, diagonal: false, pushes: [])",
            Only::Cell { instead: "`Velocity` or `Force`" }
        )]
        Step {
            speed: Option<Value>,
            every: Option<Value>,
            #[serde(default)]
            heading: Heading,
            #[serde(default)]
            diagonal: bool,
            #[serde(default)]
            pushes: Vec<Ref<TagSet>>,
            face: Option<Heading>,
        },
        /// Sets the ground velocity each tick, and keeps the vertical one. It never steps past its
        /// target. `turn_rate` is in degrees a second; it slows for a turn that is too tight to
        /// reach a still target, but overshoots a moving one.
        #[word(
            "Velocity(speed:, heading: Forward, turn_rate:)",
            Only::Bodies { instead: "`Step`" }
        )]
        Velocity {
            speed: Value,
            #[serde(default)]
            heading: Heading,
            turn_rate: Option<Value>,
            face: Option<Heading>,
        },
        /// Pushes through the centre, equally near or far.
        #[word("Force(force:, heading: Forward, max_speed:)", Only::Bodies { instead: "`Step`" })]
        Force {
            force: Value,
            #[serde(default)]
            heading: Heading,
            max_speed: Option<Value>,
            face: Option<Heading>,
        },
        /// Ends each tick [at the target](#attaching), as that stands once it has moved itself.
        /// What blocks it still stops it.
        #[word("Attach(target, face:)", Only::Bodies { instead: "`Teleport`" })]
        Attach(Target, #[serde(default)] Option<Heading>),
    }
}
term!(Move);

impl Default for Move {
    fn default() -> Self {
        Self::Stand { face: None }
    }
}

impl Move {
    /// Where it goes, unless it stands or is attached.
    pub fn heading(&self) -> Option<&Heading> {
        match self {
            Self::Stand { .. } | Self::Attach(..) => None,
            Self::Step { heading, .. }
            | Self::Velocity { heading, .. }
            | Self::Force { heading, .. } => Some(heading),
        }
    }

    /// The target of an `Attach`.
    pub fn attachment(&self) -> Option<&Target> {
        if let Self::Attach(target, _) = self { Some(target) } else { None }
    }

    /// The heading of a `Velocity` that turns toward some target at a `turn_rate`.
    pub fn homing(&self) -> Option<&Heading> {
        let Self::Velocity { heading, turn_rate: Some(_), .. } = self else { return None };
        Node::Heading(heading).any(&|node| matches!(node, Node::Target(_))).then_some(heading)
    }

    /// Where it looks, if that is apart from where it goes.
    pub fn face(&self) -> Option<&Heading> {
        let (Self::Stand { face }
        | Self::Step { face, .. }
        | Self::Velocity { face, .. }
        | Self::Force { face, .. }
        | Self::Attach(_, face)) = self;
        face.as_ref()
    }

    /// The tags of the Cell actors that it pushes.
    pub fn pushes(&self) -> TagSet {
        match self {
            Self::Step { pushes, .. } => pushes.iter().map(|tag| tag.id).collect(),
            Self::Stand { .. } | Self::Velocity { .. } | Self::Force { .. } | Self::Attach(..) => {
                TagSet::NONE
            }
        }
    }

    /// The `speed` or the `every` of a `Step`.
    pub fn pace(&self) -> Option<&Value> {
        let Self::Step { speed, every, .. } = self else { return None };
        speed.as_ref().or(every.as_ref())
    }

    /// Whether it is a `Step` that may go diagonally.
    pub fn is_diagonal(&self) -> bool {
        matches!(self, Self::Step { diagonal: true, .. })
    }
}
