//! How a box on `Path` means to steer while it is in the air.

use std::collections::VecDeque;

use glam::Vec2;

/// It has no legs while the box is on the ground.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Trajectory {
    pub legs: VecDeque<Leg>,
    /// It ends by catching a ladder.
    pub catches: bool,
}

/// The box steers toward `to`, and is there in so many more ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leg {
    pub ticks: u32,
    pub to: Vec2,
}

impl Trajectory {
    #[inline]
    pub fn end(&mut self) {
        self.legs.clear();
        self.catches = false;
    }
}
