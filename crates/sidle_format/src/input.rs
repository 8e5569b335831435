//! What a player can do.

use std::fmt;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::language::text_of;
use crate::{ButtonId, Compass, Number};

/// One thing that the player does. A direction points the stick until the next one, and counts as a press.
#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    North,
    NorthEast,
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
    /// The stick at `(x, y)`. One pushed beyond length 1 counts as fully over.
    Stick(Number, Number),
    /// The stick back in the middle.
    Release,
    /// The button with this name, for one tick.
    Press(#[serde(deserialize_with = "text_of::<ButtonId, _>")] Box<str>),
    /// The same, and it then stays down.
    Hold(#[serde(deserialize_with = "text_of::<ButtonId, _>")] Box<str>),
    /// A button that was held comes up.
    LetGo(#[serde(deserialize_with = "text_of::<ButtonId, _>")] Box<str>),
    /// Nothing. In a turn-based level, that takes a turn as any input does.
    Wait,
}

impl Input {
    const POINTS: [Self; 8] = [
        Self::North,
        Self::NorthEast,
        Self::East,
        Self::SouthEast,
        Self::South,
        Self::SouthWest,
        Self::West,
        Self::NorthWest,
    ];

    /// The stick at a position, rounded as a replay stores it. NaN counts as 0.
    pub fn stick(position: Vec2) -> Self {
        let number = |part: f32| Number::from_f64(part.clamp(-1e9, 1e9).into()).unwrap_or_default();
        Self::Stick(number(position.x), number(position.y))
    }

    /// The stick with all these directions held at once. Opposite ones cancel.
    pub fn held(ways: impl IntoIterator<Item = Compass>) -> Self {
        let sum = ways.into_iter().map(|way| way.offset()).sum();
        Compass::of_offset(sum).map_or(Self::Release, Self::from)
    }

    /// The name of the button that it is about, if any.
    pub fn button(&self) -> Option<&str> {
        match self {
            Self::Press(button) | Self::Hold(button) | Self::LetGo(button) => Some(button),
            _ => None,
        }
    }

    /// Where this leaves the stick, unless it leaves that alone.
    pub fn stick_position(&self) -> Option<Vec2> {
        match self {
            Self::Stick(x, y) => Some(Vec2::new(x.to_f32(), y.to_f32()).clamp_length_max(1.0)),
            Self::Release => Some(Vec2::ZERO),
            _ => Self::POINTS
                .iter()
                .position(|point| point == self)
                .map(|index| Compass::ALL[index].unit()),
        }
    }
}

impl From<Compass> for Input {
    fn from(direction: Compass) -> Self {
        Self::POINTS[direction as usize].clone()
    }
}

/// As a replay file spells it.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stick(x, y) => write!(f, "Stick({x}, {y})"),
            word => write!(f, "{word:?}"),
        }
    }
}
