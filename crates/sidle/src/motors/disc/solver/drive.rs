//! What a drive does to a disc with nothing in its way.

use glam::Vec2;

use super::math::{larger, smaller};
use super::vertical::{fall, is_supported};
use super::{Disc, DiscDrive};
use crate::model::Form;

/// Crosses the largest map in one step, and keeps every square far from overflow.
pub(super) const TOP_SPEED: f32 = 300_000.0;

/// A solid sphere's mass times its radius squared, over its moment of inertia.
const SPIN_PER_IMPULSE: f32 = 2.5;

/// In seconds.
pub(super) const LONGEST_STEP: f32 = 0.02;

/// A tick, cut into equal steps.
#[derive(Clone, Copy)]
pub(super) struct Timestep {
    pub count: u32,
    pub seconds: f32,
}

impl Timestep {
    #[inline]
    pub fn of(tick: f32) -> Self {
        // Just under 1 rounds up without making two steps of a tick that is one to rounding.
        match (tick * (1.0 / LONGEST_STEP) + 0.9999) as u32 {
            0 | 1 => Self { count: 1, seconds: tick },
            count => Self { count, seconds: tick / count as f32 },
        }
    }
}

/// The ground displacement that a disc would make in a tick with nothing in its way.
#[inline(always)]
pub(crate) fn unhindered(disc: &Disc, grounded: bool, seconds: f32) -> Vec2 {
    let (steps, mut alone) = (Timestep::of(seconds), *disc);
    step_alone(&mut alone, grounded && is_supported(disc, disc.height), steps);
    if steps.count == 1 {
        return alone.at - disc.at;
    }
    let floor = if grounded || disc.height < 0.0 { disc.height } else { 0.0 };
    after_later_steps(&mut { alone }, floor, steps) - disc.at
}

/// Out of line and on a copy, so that in a tick of one step the disc never leaves the registers.
#[inline(never)]
fn after_later_steps(disc: &mut Disc, floor: f32, steps: Timestep) -> Vec2 {
    for _ in 1..steps.count {
        fall(disc, floor, steps.seconds);
        step_alone(disc, is_supported(disc, floor), steps);
    }
    disc.at
}

#[inline(always)]
fn step_alone(disc: &mut Disc, supported: bool, steps: Timestep) {
    let pace = drive(disc, supported, steps);
    disc.displace(disc.momentum.remainder + pace * steps.seconds);
}

/// Takes the disc's velocity and spin to the end of one step, and gives its mean velocity.
#[inline(always)]
pub(super) fn drive(disc: &mut Disc, supported: bool, steps: Timestep) -> Vec2 {
    match (disc.drive, disc.physique.form) {
        (DiscDrive::Carried(way), _) => way / (steps.seconds * steps.count as f32),
        (DiscDrive::Velocity(velocity), _) => disc.take_velocity(capped(velocity, TOP_SPEED)),
        (DiscDrive::Stand, Form::Upright) => {
            disc.momentum.velocity = Vec2::ZERO;
            Vec2::ZERO
        }
        (DiscDrive::Stand, Form::Ball) => {
            push(disc, Vec2::ZERO, TOP_SPEED, supported, steps.seconds)
        }
        (DiscDrive::Force { force, max_speed }, _) => {
            push(disc, force, max_speed, supported, steps.seconds)
        }
    }
}

impl Disc {
    /// Sets it going, and a ball rolling, at a velocity, which it gives back.
    #[inline(always)]
    pub(super) fn take_velocity(&mut self, velocity: Vec2) -> Vec2 {
        self.momentum.velocity = velocity;
        self.momentum.spin = if self.physique.form == Form::Ball { velocity } else { Vec2::ZERO };
        velocity
    }
}

#[inline(always)]
fn push(disc: &mut Disc, force: Vec2, max_speed: f32, supported: bool, seconds: f32) -> Vec2 {
    let Disc { physique, momentum, .. } = disc;
    let before = capped(momentum.velocity, TOP_SPEED);
    let gain = capped(force * (seconds / larger(physique.mass, 1e-20)), TOP_SPEED);
    let grip = if supported { physique.friction * physique.gravity * seconds } else { 0.0 };
    let rub = |velocity| with_friction(physique.form, velocity, momentum.spin, grip);

    let (mut velocity, mut spin) = rub(before + gain);
    let max_speed = smaller(max_speed, TOP_SPEED);
    if velocity.length_squared() > max_speed * max_speed {
        // Speed that came from a throw or a blow is not the drive's to take away.
        let limit = larger(max_speed, rub(before).0.length());
        velocity = capped(velocity, limit);
        spin = capped(spin, larger(limit, momentum.spin.length()));
    }
    if physique.drag > 0.0 {
        let kept = libm::expf(-physique.drag * seconds);
        (velocity, spin) = (velocity * kept, spin * kept);
    }
    (momentum.velocity, momentum.spin) = (velocity, spin);
    (before + velocity) * 0.5
}

/// Velocity and spin once the ground has taken up to `grip` of speed to stop the slipping.
#[inline]
fn with_friction(form: Form, velocity: Vec2, spin: Vec2, grip: f32) -> (Vec2, Vec2) {
    match form {
        Form::Upright => (velocity - capped(velocity, grip), Vec2::ZERO),
        Form::Ball => {
            let impulse = capped((velocity - spin) * (1.0 / (1.0 + SPIN_PER_IMPULSE)), grip);
            (velocity - impulse, spin + impulse * SPIN_PER_IMPULSE)
        }
    }
}

/// Shortens a vector to `limit`, even one whose square overflows.
#[inline]
pub(super) fn capped(vector: Vec2, limit: f32) -> Vec2 {
    if vector.length_squared() <= limit * limit {
        return vector;
    }
    let wide = vector.clamp(Vec2::MIN, Vec2::MAX).as_dvec2();
    (wide * (f64::from(limit) / wide.length())).as_vec2()
}
