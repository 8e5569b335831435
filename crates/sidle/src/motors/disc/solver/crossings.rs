//! Finds the discs that touched at any time during a step, and not only at its end.

use glam::Vec2;

use super::math::{larger, smaller};
use super::solver_body::SolverBody;
use super::step::SolverStep;
use super::terrain::SKIN;
use super::{Disc, DiscContact};

/// Where a disc changed course, and at what part of the step.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    pub disc: u32,
    pub progress: f32,
    pub shift: Vec2,
}

impl SolverStep<'_> {
    /// Once all have landed, reports the pairs that touched at some time during the step.
    pub fn report_crossings(&mut self, pairs: &[[u32; 2]], discs: &[Disc], bodies: &[SolverBody]) {
        self.bends.sort_unstable_by_key(|bend| {
            (bend.disc, bend.progress.to_bits(), bend.shift.x.to_bits(), bend.shift.y.to_bits())
        });
        for &[a, b] in pairs {
            let trajectory = |disc: u32| {
                let (body, landed) = (&bodies[disc as usize], &discs[disc as usize]);
                let low = smaller(body.feet, landed.height);
                let high = larger(body.top, landed.top());
                Trajectory { body, low, high, bends: bends_of(self.bends, disc) }
            };
            if trajectory(a).crosses(trajectory(b)) {
                self.report(DiscContact::Discs(a, b));
            }
        }
        self.bends.clear();
    }
}

#[inline]
fn bends_of(sorted: &[Bend], disc: u32) -> &[Bend] {
    let rest = &sorted[sorted.partition_point(|bend| bend.disc < disc)..];
    &rest[..rest.iter().take_while(|bend| bend.disc == disc).count()]
}

/// What is left of a disc's path through the step.
struct Trajectory<'a> {
    body: &'a SolverBody,
    /// The lowest that its feet were, and the highest that its top was.
    low: f32,
    high: f32,
    bends: &'a [Bend],
}

impl Trajectory<'_> {
    /// Follows two discs from bend to bend, between which both go straight.
    #[inline]
    fn crosses(mut self, mut other: Self) -> bool {
        if larger(self.low, other.low) >= smaller(self.high, other.high) - SKIN {
            return false;
        }
        let apart = other.body.start - self.body.start;
        let span = self.body.radius + other.body.radius + SKIN;
        let (mut now, mut own, mut others) = (0.0, Vec2::ZERO, Vec2::ZERO);
        while now < 1.0 {
            let (then, from) = (smaller(self.next().0, other.next().0), others - own);
            (own, others) = (self.go_on(own, now, then), other.go_on(others, now, then));
            if closest_approach(apart + from, apart + (others - own)) <= span {
                return true;
            }
            now = then;
        }
        false
    }

    /// The progress and the shift at its next bend, or at its end.
    #[inline]
    fn next(&self) -> (f32, Vec2) {
        self.bends.first().map_or((1.0, self.body.shift), |bend| (bend.progress, bend.shift))
    }

    /// From its shift `now` to its shift `then`, which is no later than its next bend.
    #[inline]
    fn go_on(&mut self, shift: Vec2, now: f32, then: f32) -> Vec2 {
        let (progress, next) = self.next();
        if progress > then {
            return shift.lerp(next, (then - now) / (progress - now));
        }
        self.bends.split_off_first();
        next
    }
}

/// How near to the origin a point comes on its way from `from` to `to`.
#[inline]
pub(super) fn closest_approach(from: Vec2, to: Vec2) -> f32 {
    let way = to - from;
    match (from.dot(way) < 0.0, to.dot(way) > 0.0) {
        (true, true) => from.perp_dot(way).abs() / way.length(),
        (true, false) => to.length(),
        (false, _) => from.length(),
    }
}
