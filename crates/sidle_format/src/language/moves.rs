//! What an actor is made of, and how it is driven.

use serde::Deserialize;

use super::{Heading, Value, term};

/// The `body` field.
#[allow(missing_docs)]
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub enum Body {
    /// Lives on the grid.
    #[default]
    Cell,
    /// A disc that never tips.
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
term!(Body);

impl Body {
    /// Its radius, unless it is a `Cell`.
    pub fn radius(&self) -> Option<&Value> {
        match self {
            Self::Cell => None,
            Self::Upright { radius, .. } | Self::Ball { radius, .. } => Some(radius),
        }
    }

    /// Whether it lives on the grid.
    pub fn is_cell(&self) -> bool {
        matches!(self, Self::Cell)
    }
}

/// The `move` field. In each, `face` keeps facing apart from motion.
#[allow(missing_docs)]
#[derive(Clone, Debug, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub enum Move {
    /// No drive.
    Stand { face: Option<Heading> },
    /// One cell at a time. It has `speed` or `every`, never both.
    Step {
        speed: Option<Value>,
        every: Option<Value>,
        #[serde(default)]
        heading: Heading,
        #[serde(default)]
        diagonal: bool,
        face: Option<Heading>,
    },
    /// Sets the ground velocity each tick.
    Velocity {
        speed: Value,
        #[serde(default)]
        heading: Heading,
        turn_rate: Option<Value>,
        face: Option<Heading>,
    },
    /// Pushes through the centre.
    Force {
        force: Value,
        #[serde(default)]
        heading: Heading,
        max_speed: Option<Value>,
        face: Option<Heading>,
    },
}
term!(Move);

impl Default for Move {
    fn default() -> Self {
        Self::Stand { face: None }
    }
}

impl Move {
    /// Where it goes, unless it stands.
    pub fn heading(&self) -> Option<&Heading> {
        match self {
            Self::Stand { .. } => None,
            Self::Step { heading, .. }
            | Self::Velocity { heading, .. }
            | Self::Force { heading, .. } => Some(heading),
        }
    }

    /// Where it looks, if that is apart from where it goes.
    pub fn face(&self) -> Option<&Heading> {
        let (Self::Stand { face }
        | Self::Step { face, .. }
        | Self::Velocity { face, .. }
        | Self::Force { face, .. }) = self;
        face.as_ref()
    }

    /// Whether it is a `Step` that may go diagonally.
    pub fn is_diagonal(&self) -> bool {
        matches!(self, Self::Step { diagonal: true, .. })
    }
}
