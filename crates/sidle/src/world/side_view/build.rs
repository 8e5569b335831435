//! All that decides where a box can get to. Boxes of one build share a graph.

use glam::{DVec2, Vec2};
use sidle_format::TagSet;

use super::geometry::{Rect, SKIN};
use super::gravity::Fall;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Build {
    pub size: Vec2,
    /// Above 0.
    pub gravity: f32,
    pub max_fall: f32,
    pub jump: f32,
    pub climb: f32,
    /// Its speed across, in the air.
    pub speed: f32,
    pub ladders: bool,
    pub blocked_by: TagSet,
    pub tick_rate: u32,
}

/// How a flight begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Launch {
    /// Upward at this speed. With 0 it walks off, or lets go.
    Jump(f32),
    /// Through the platform that it stands on.
    Drop,
}

impl Build {
    /// A speed rounded down to so many binary digits, so that boxes of much the same speed share a graph.
    pub fn rounded(speed: f32, digits: u32) -> f32 {
        f32::from_bits(speed.to_bits() & u32::MAX << (f32::MANTISSA_DIGITS - digits))
    }

    pub fn seconds(&self) -> f64 {
        1.0 / f64::from(self.tick_rate)
    }

    /// How far it steers in one tick of a flight. Past a cell, the motor would split the tick.
    pub fn step(&self) -> f64 {
        (f64::from(self.speed) / f64::from(self.tick_rate)).min(0.999)
    }

    pub fn half_width(&self) -> f64 {
        f64::from(self.size.x) / 2.0
    }

    /// The least of it that a plan puts over the ground. One step must be enough to leave that.
    pub fn toehold(&self) -> f64 {
        (0.9 * self.step()).clamp(3.0 * SKIN, 0.02).min(self.half_width())
    }

    #[inline]
    pub fn rect(&self, x: f64, y: f64) -> Rect {
        Rect::of_box(DVec2::new(x, y), self.size)
    }

    #[inline]
    pub fn fall(&self, speed: f32, seconds: f64) -> Fall {
        Fall::of(speed, self.gravity, self.max_fall, seconds)
    }

    /// How high a jump at some speed goes.
    pub fn rise(&self, speed: f32) -> f64 {
        f64::from(speed) * f64::from(speed) / (2.0 * f64::from(self.gravity))
    }

    /// The ways to leave the ground that are worth trying. Besides the full jump there is one that just
    /// misses a ceiling at each height, and so stays longest in the air under it.
    pub fn launches(&self) -> impl Iterator<Item = Launch> + use<> {
        const HEADROOM: f64 = 0.02;
        const MOST: usize = 8;
        let Self { jump, gravity, .. } = *self;
        let (height, highest) = (f64::from(self.size.y), self.rise(jump));
        let lowest = (height + 2.0 * HEADROOM).ceil() - height - HEADROOM;
        let rises =
            (0..MOST).map(move |cells| lowest + cells as f64).take_while(move |&it| it < highest);
        let speeds = rises.map(move |rise| (2.0 * f64::from(gravity) * rise).sqrt() as f32);
        let jumps = speeds.chain((jump > 0.0).then_some(jump)).map(Launch::Jump);
        [Launch::Jump(0.0), Launch::Drop].into_iter().chain(jumps)
    }
}
