//! Which motor moves each kind of body, and what that motor can do.
//!
//! Invariant: every question here is answered for every motor, so a new one doesn't compile until it has them all.

use glam::Vec2;

use super::Body;

/// What turns an actor's intent into its next pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motor {
    /// Steps from cell to cell, in actor order.
    Grid,
    /// Slides discs and rolls spheres along the ground.
    Disc,
    /// Moves boxes in a view from the side, one axis at a time.
    Platform,
}

impl Body {
    /// The motor that moves it.
    pub fn motor(&self) -> Motor {
        match self {
            Self::Cell { .. } => Motor::Grid,
            Self::Upright { .. } | Self::Ball { .. } => Motor::Disc,
            Self::Box { .. } => Motor::Platform,
        }
    }
}

impl Motor {
    /// Whether its actors and their segments each fill a cell. Otherwise they have colliders.
    #[inline]
    pub const fn occupies_cells(self) -> bool {
        match self {
            Self::Grid => true,
            Self::Disc | Self::Platform => false,
        }
    }

    /// Whether its actors cross the edges of a map that wraps.
    #[inline]
    pub const fn wraps(self) -> bool {
        match self {
            Self::Grid => true,
            Self::Disc | Self::Platform => false,
        }
    }

    /// Whether its actors steer round one another on `Path`.
    #[inline]
    pub const fn avoids(self) -> bool {
        match self {
            Self::Disc => true,
            Self::Grid | Self::Platform => false,
        }
    }

    /// Whether its actors are boxes, which see the map from the side.
    #[inline]
    pub const fn is_side_on(self) -> bool {
        match self {
            Self::Platform => true,
            Self::Grid | Self::Disc => false,
        }
    }

    /// How one of its actors faces once it has turned from `facing` toward `way`.
    #[inline]
    pub fn facing(self, facing: Vec2, way: Vec2) -> Vec2 {
        /// A way that leans less than this from the vertical has no side.
        const UPRIGHT: f32 = 1e-4;
        match self {
            Self::Grid | Self::Disc => way,
            Self::Platform if way.x.abs() > UPRIGHT => Vec2::new(way.x.signum(), 0.0),
            Self::Platform => facing,
        }
    }

    /// Whether its actors' headings point any way at all, and not just one of eight.
    #[inline]
    pub const fn turns_freely(self) -> bool {
        match self {
            Self::Grid => false,
            Self::Disc | Self::Platform => true,
        }
    }
}
