//! What an actor is made of, and how it is driven.

use glam::Vec2;
use serde::Deserialize;

use super::{Heading, Node, Only, Range, Ref, Target, Value, term, words};
use crate::{Outline, TagSet};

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
        /// A rectangle [seen from the side](side-view.md), which falls to the South.
        #[word("Box(width: 0.8, height: 0.9, gravity: 40, max_fall: 25, jump: 0, ladders: true, one_way: false)")]
        Box {
            #[serde(default = "Value::thousandths::<800>")]
            width: Value,
            #[serde(default = "Value::thousandths::<900>")]
            height: Value,
            #[serde(default = "Value::thousandths::<40_000>")]
            gravity: Value,
            #[serde(default = "Value::thousandths::<25_000>")]
            max_fall: Value,
            #[serde(default)]
            jump: Value,
            #[serde(default = "yes")]
            ladders: bool,
            #[serde(default)]
            one_way: bool,
        },
    }
}
term!(Body);

fn yes() -> bool {
    true
}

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
            Self::Upright { .. } | Self::Ball { .. } | Self::Box { .. } => 1,
        }
    }

    /// Its radius, if it is an `Upright` or a `Ball`.
    pub fn radius(&self) -> Option<&Value> {
        match self {
            Self::Cell { .. } | Self::Box { .. } => None,
            Self::Upright { radius, .. } | Self::Ball { radius, .. } => Some(radius),
        }
    }

    /// Its shape, given what each of its numbers comes to.
    #[inline]
    pub fn outline(&self, mut number: impl FnMut(&Value) -> f32) -> Outline {
        match self {
            Self::Cell { .. } => Outline::Square(self.size()),
            Self::Upright { radius, .. } | Self::Ball { radius, .. } => {
                Outline::Disc(number(radius))
            }
            Self::Box { width, height, .. } => {
                Outline::Box(Vec2::new(number(width), number(height)))
            }
        }
    }

    /// Whether it is a `Box` that is sure to fall, since its `gravity` is a plain number above 0.
    pub fn always_falls(&self) -> bool {
        let Self::Box { gravity, .. } = self else { return false };
        gravity.constant().is_some_and(|gravity| gravity > crate::Number::ZERO)
    }

    /// Whether it is a `Box` whose `gravity` is a plain 0.
    pub fn always_floats(&self) -> bool {
        matches!(self, Self::Box { gravity, .. } if gravity.constant() == Some(crate::Number::ZERO))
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
        #[word("Attach(target, face:)", Only::Discs { instead: "`Teleport`" })]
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
