//! Which motor moves each kind of body, and what that motor can do.
//!
//! Invariant: every question here is answered for every motor, so a new one doesn't compile until it has them all.

use super::Body;

/// What turns an actor's intent into its next pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motor {
    /// Steps from cell to cell, in actor order.
    Grid,
    /// Slides discs and rolls spheres along the ground.
    Disc,
}

impl Body {
    /// The motor that moves it.
    pub fn motor(&self) -> Motor {
        match self {
            Self::Cell { .. } => Motor::Grid,
            Self::Upright { .. } | Self::Ball { .. } => Motor::Disc,
        }
    }
}

impl Motor {
    /// Whether its actors and their segments each fill a cell. Otherwise they have colliders.
    #[inline]
    pub const fn occupies_cells(self) -> bool {
        match self {
            Self::Grid => true,
            Self::Disc => false,
        }
    }

    /// Whether its actors cross the edges of a map that wraps.
    #[inline]
    pub const fn wraps(self) -> bool {
        match self {
            Self::Grid => true,
            Self::Disc => false,
        }
    }

    /// Whether its actors go and face any way at all, and not just one of eight.
    #[inline]
    pub const fn turns_freely(self) -> bool {
        match self {
            Self::Grid => false,
            Self::Disc => true,
        }
    }
}
