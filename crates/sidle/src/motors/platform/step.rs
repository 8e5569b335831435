//! One box's tick: across, and then up or down.

use glam::{DVec2, Vec2};

use super::solids::{Solids, Stop};
use crate::model::{Body, BoxShape, Footing, Intent, Unhindered};
use crate::world::side_view::geometry::{Axis, SKIN};
use crate::world::side_view::gravity::Fall;
use crate::world::side_view::tiles::{Descent, step_up};

/// Speed is held to this, in cells a second.
const FASTEST: f32 = 300_000.0;
/// A move that is longer than a cell both ways is made in up to so many parts, so that it doesn't go round corners.
const MOST_PARTS: f64 = 256.0;

/// A box that the motor moves.
#[derive(Clone, Copy)]
pub(super) struct Mover {
    pub body: Body,
    pub shape: BoxShape,
    pub intent: Intent,
    pub is_knocked: bool,
}

/// The way that an intent takes something in a tick, and its velocity at the end.
#[inline]
fn drive(velocity: Vec2, intent: Intent, seconds: f64) -> (DVec2, Vec2) {
    let held = |velocity: Vec2| {
        if velocity.is_nan() {
            Vec2::ZERO
        } else {
            velocity.clamp(Vec2::splat(-FASTEST), Vec2::splat(FASTEST))
        }
    };
    match intent {
        Intent::Stand => (DVec2::ZERO, Vec2::ZERO),
        Intent::Velocity(velocity) => (held(velocity).as_dvec2() * seconds, held(velocity)),
        Intent::Force { force, max_speed } => {
            let start = held(velocity);
            let end = held(start + force * seconds as f32)
                .clamp_length_max(start.length().max(max_speed));
            ((start + end).as_dvec2() * (seconds / 2.0), end)
        }
    }
}

/// The part of an intent that is along x, and the part that asks to climb or to drop.
#[inline]
fn split(intent: Intent) -> (Intent, f32) {
    match intent {
        Intent::Stand => (intent, 0.0),
        Intent::Velocity(velocity) => (Intent::Velocity(velocity.with_y(0.0)), velocity.y),
        Intent::Force { force, max_speed } => {
            (Intent::Force { force: force.with_y(0.0), max_speed }, force.y)
        }
    }
}

/// Whether gravity has no say in this tick. A knock that is upward or downward overrules it.
#[inline]
fn floats(body: &Body, intent: Intent, is_knocked: bool) -> bool {
    let leans = |velocity: Vec2| velocity.y < 0.0 || velocity.y > body.momentum.velocity.y.max(0.0);
    body.physique.gravity == 0.0
        || (is_knocked && matches!(intent, Intent::Velocity(velocity) if leans(velocity)))
}

/// How far a box would go in one tick with nothing in its way. One that falls is driven only along x.
#[inline]
pub(crate) fn unhindered(
    body: &Body,
    intent: Intent,
    is_knocked: bool,
    seconds: f32,
) -> Unhindered {
    let velocity = body.momentum.velocity;
    let when_driven = |intent: Intent, way: Vec2| if intent.is_idle() { Vec2::ZERO } else { way };
    if floats(body, intent, is_knocked) {
        let free = drive(velocity, intent, seconds.into()).0.as_vec2();
        return Unhindered { driven: when_driven(intent, free), free };
    }
    let (across, wish) = split(intent);
    let way = drive(velocity.with_y(0.0), across, seconds.into()).0.as_vec2();
    let down = match body.momentum.footing {
        Footing::Ladder => wish,
        _ if velocity.y < 0.0 => velocity.y,
        _ => velocity.y + body.physique.gravity * seconds / 2.0,
    };
    Unhindered { driven: when_driven(across, way), free: way.with_y(down * seconds) }
}

impl Mover {
    #[inline]
    pub fn step(&mut self, solids: &mut Solids, index: u32, seconds: f64) {
        let (tiles, rect) = (solids.tiles(index), solids.rect(index));
        if !tiles.fits(rect) {
            solids.displace(index, tiles.way_out(rect).unwrap_or_default());
        }
        let (across, wish) = split(self.intent);
        let wish = if self.is_knocked { 0.0 } else { wish };
        if floats(&self.body, self.intent, self.is_knocked) {
            self.float(solids, index, seconds);
        } else if let Some(ladder) = self.ladder(solids, index, wish) {
            self.climb(solids, index, ladder, wish, seconds);
        } else {
            self.fall(solids, index, across, wish > 0.0, seconds);
        }
    }

    fn float(&mut self, solids: &mut Solids, index: u32, seconds: f64) {
        let momentum = &mut self.body.momentum;
        let (way, velocity) = drive(momentum.velocity, self.intent, seconds);
        (momentum.velocity, momentum.footing) = (velocity, Footing::Air);
        // Only what has weight lands on a platform.
        let descent =
            if self.body.physique.gravity > 0.0 { Descent::Resting } else { Descent::Climbing };
        let parts = parts(way);
        for _ in 0..parts as u32 {
            if solids.shift(index, Axis::X, way.x / parts, descent).1.is_some() {
                momentum.velocity.x = 0.0;
            }
            if let (_, Some(stop)) = solids.shift(index, Axis::Y, way.y / parts, descent) {
                momentum.velocity.y = 0.0;
                momentum.footing = if way.y > 0.0 { stop.into() } else { Footing::Air };
            }
        }
    }

    #[inline]
    fn fall(&mut self, solids: &mut Solids, index: u32, across: Intent, drops: bool, seconds: f64) {
        let Body { physique, momentum } = &mut self.body;
        let (way, velocity) = drive(momentum.velocity.with_y(0.0), across, seconds);
        let mut speed = if momentum.footing == Footing::Ladder {
            0.0
        } else {
            momentum.velocity.y.max(-FASTEST)
        };
        let whole = Fall::of(speed, physique.gravity, self.shape.max_fall.min(FASTEST), seconds);
        let parts = parts(way.with_y(whole.up + whole.down));
        momentum.velocity.x = velocity.x;
        for _ in 0..parts as u32 {
            let amount = way.x / parts;
            if let (went, Some(_)) = solids.shift(index, Axis::X, amount, Descent::Resting) {
                let is_on_tiles =
                    || solids.tiles(index).supports(solids.rect(index), Descent::Resting);
                let may_step = physique.climb > 0.0
                    && speed == 0.0
                    && (momentum.footing != Footing::Air || is_on_tiles());
                let shift = |axis, amount, descent| solids.shift(index, axis, amount, descent).0;
                if !may_step || step_up(amount - went, physique.climb.into(), shift) == 0.0 {
                    momentum.velocity.x = 0.0;
                }
            }
            let fall = if parts == 1.0 {
                whole
            } else {
                Fall::of(speed, physique.gravity, self.shape.max_fall.min(FASTEST), seconds / parts)
            };
            let descent = if drops { Descent::Dropping } else { Descent::at_speed(speed) };
            (speed, momentum.footing) = (fall.speed, Footing::Air);
            if fall.up > 0.0 && solids.shift(index, Axis::Y, -fall.up, descent).1.is_some() {
                speed = 0.0;
            } else if let (_, Some(stop)) = solids.shift(index, Axis::Y, fall.down, descent) {
                (speed, momentum.footing) = (0.0, stop.into());
            }
        }
        momentum.velocity.y = speed;
    }

    /// The highest cell of the ladder that it holds, or takes hold of.
    #[inline]
    fn ladder(&self, solids: &Solids, index: u32, wish: f32) -> Option<glam::IVec2> {
        let momentum = &self.body.momentum;
        // Or a jump from a ladder would end at once.
        let slowest = if let Intent::Velocity(_) = self.intent { -wish.abs() } else { 0.0 };
        let holds =
            momentum.footing == Footing::Ladder || (wish != 0.0 && momentum.velocity.y >= slowest);
        (holds && self.shape.ladders && !self.is_knocked)
            .then(|| solids.tiles(index).ladder(solids.rect(index), wish > 0.0))?
    }

    fn climb(
        &mut self,
        solids: &mut Solids,
        index: u32,
        ladder: glam::IVec2,
        wish: f32,
        seconds: f64,
    ) {
        let (momentum, tiles) = (&mut self.body.momentum, solids.tiles(index));
        let is_under_way = momentum.footing == Footing::Ladder && wish != 0.0;
        let start = momentum.velocity.with_y(if is_under_way { momentum.velocity.y } else { 0.0 });
        let (way, velocity) = drive(start, self.intent, seconds);
        (momentum.velocity, momentum.footing) = (velocity, Footing::Ladder);
        if solids.shift(index, Axis::X, way.x, Descent::Resting).1.is_some() {
            momentum.velocity.x = 0.0;
        }
        let rect = solids.rect(index);
        let rungs = (i32::MIN..ladder.y).rev().take(way.y.abs() as usize + 2);
        let top = f64::from(ladder.y)
            - 0.5
            - rungs.take_while(|&row| tiles.is_ladder(ladder.x, row)).count() as f64;
        let amount = way.y.max(top - rect.max.y);
        let (went, stop) = solids.shift(index, Axis::Y, amount, Descent::Climbing);
        // It lines itself up with a hatch that it has only just missed.
        let aside = f64::from(ladder.x) - rect.middle().x;
        let is_hatch = || {
            tiles
                .sweep(rect.moved(Axis::X.vector(aside)), Axis::Y, amount, Descent::Climbing)
                .is_none()
        };
        if stop == Some(Stop::Tile) && way.x == 0.0 && is_hatch() {
            let rest = (amount - went).abs();
            solids.shift(index, Axis::X, aside.clamp(-rest, rest), Descent::Resting);
        } else if let Some(stop) = stop.filter(|_| amount > 0.0) {
            momentum.footing = stop.into();
        } else if (way.y <= 0.0 || went > SKIN)
            && tiles.supports(solids.rect(index), Descent::Resting)
        {
            momentum.footing = Footing::Ground;
        }
        if stop.is_some() || momentum.footing != Footing::Ladder {
            momentum.velocity.y = 0.0;
        }
    }
}

#[inline]
fn parts(way: DVec2) -> f64 {
    let shorter = way.abs().min_element();
    if shorter > 1.0 { shorter.ceil().min(MOST_PARTS) } else { 1.0 }
}

impl From<Stop> for Footing {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Tile => Self::Ground,
            Stop::Actor => Self::Actor,
        }
    }
}
