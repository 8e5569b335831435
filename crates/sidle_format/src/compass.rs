//! The eight directions of the grid.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// A direction on the map, clockwise from the top. North is `(0, -1)`.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename = "Direction")]
pub enum Compass {
    North,
    NorthEast,
    #[default]
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
}

use Compass::*;

impl From<Compass> for Vec2 {
    fn from(compass: Compass) -> Self {
        compass.unit()
    }
}

impl Compass {
    /// All eight, clockwise from North.
    pub const ALL: [Self; 8] =
        [North, NorthEast, East, SouthEast, South, SouthWest, West, NorthWest];

    /// The order in which ties are broken: North, West, South, East, then the diagonals.
    pub const TIE_ORDER: [Self; 8] =
        [North, West, South, East, NorthWest, SouthWest, SouthEast, NorthEast];

    /// The direction this many eighths of a turn clockwise.
    #[inline]
    pub const fn turned(self, eighths: u8) -> Self {
        match (self as u8).wrapping_add(eighths) % 8 {
            0 => North,
            1 => NorthEast,
            2 => East,
            3 => SouthEast,
            4 => South,
            5 => SouthWest,
            6 => West,
            _ => NorthWest,
        }
    }

    /// The direction back.
    #[inline]
    pub const fn opposite(self) -> Self {
        self.turned(4)
    }

    /// Whether it lies between two of the four main directions.
    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self as u8 % 2 == 1
    }

    /// From a cell to its neighbour this way.
    #[inline]
    pub const fn offset(self) -> IVec2 {
        const OFFSETS: [[i32; 2]; 8] =
            [[0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]];
        IVec2::from_array(OFFSETS[self as usize])
    }

    /// A vector of length 1 this way.
    #[inline]
    pub fn unit(self) -> Vec2 {
        const D: f32 = FRAC_1_SQRT_2;
        static UNITS: [[f32; 2]; 8] =
            [[0., -1.], [D, -D], [1., 0.], [D, D], [0., 1.], [-D, D], [-1., 0.], [-D, -D]];
        UNITS[self as usize].into()
    }

    /// The nearest of the eight to a vector, unless that is zero.
    #[inline]
    pub fn nearest(vector: Vec2) -> Option<Self> {
        const TAN_SIXTEENTH_TURN: f32 = std::f32::consts::SQRT_2 - 1.0;
        let sign = |part: f32, other: f32| {
            let least = other.abs() * TAN_SIXTEENTH_TURN;
            i32::from(part > least) - i32::from(part < -least)
        };
        Self::of_offset(IVec2::new(sign(vector.x, vector.y), sign(vector.y, vector.x)))
    }

    /// The direction with the same signs as `offset`, unless that is zero.
    #[inline]
    pub fn of_offset(offset: IVec2) -> Option<Self> {
        const BY_SIGNS: [[Option<Compass>; 3]; 3] = [
            [Some(NorthWest), Some(North), Some(NorthEast)],
            [Some(West), None, Some(East)],
            [Some(SouthWest), Some(South), Some(SouthEast)],
        ];
        BY_SIGNS[(offset.y.signum() + 1) as usize][(offset.x.signum() + 1) as usize]
    }

    /// Its vertical part, then its horizontal part, where it has them.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        [IVec2::Y, IVec2::X]
            .into_iter()
            .filter_map(move |axis| Self::of_offset(self.offset() * axis))
    }
}
