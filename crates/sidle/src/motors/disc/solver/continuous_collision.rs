//! Continuous collision: stops discs at one another when they are too fast for substeps to catch them.

use glam::{IVec2, Vec2};

use super::Disc;
use super::contacts::STRIDE;
use super::crossings::closest_approach;
use super::math::{larger, smaller};
use super::solver_body::SolverBody;
use super::step::SolverStep;
use super::terrain::LocalTerrain;

/// Stopping one disc can put it in the way of another. After this many rounds of that, those still
/// in each other's way are left where they were, which ends it sooner.
const EXACT_ROUNDS: u32 = 4;
const MOST_ROUNDS: u32 = 16;

#[derive(Default)]
pub(super) struct ContinuousCollision {
    /// By disc: its shifts at the two ends of the substep, walls allowed for.
    ways: Vec<[Vec2; 2]>,
}

impl ContinuousCollision {
    /// Cuts short each move, from an anchor to its body's shift, that would end in or beyond
    /// another disc.
    pub fn apply(
        &mut self,
        anchors: impl Iterator<Item = (u32, Vec2)>,
        pairs: &[[u32; 2]],
        discs: &[Disc],
        bodies: &mut [SolverBody],
        step: &mut SolverStep,
    ) {
        self.ways.resize(discs.len(), [Vec2::ZERO; 2]);
        for (index, anchor) in anchors {
            let body = &bodies[index as usize];
            let mut terrain = LocalTerrain::new(step.world, &discs[index as usize]);
            self.ways[index as usize] = match body.is_carried() || terrain.is_wall(IVec2::ZERO) {
                true => [body.shift; 2],
                false => [anchor, terrain.slide(anchor, body.shift - anchor, |_, _| 0.0)],
            };
        }
        for round in 0..MOST_ROUNDS {
            let mut clear = true;
            for &pair in pairs {
                let [a, b] = pair.map(|index| index as usize);
                let ends = [0, 1].map(|end| self.ways[b][end] - self.ways[a][end]);
                let Some((part, normal)) = impact(&bodies[a], &bodies[b], ends) else { continue };
                clear = false;
                step.report_pair(pair, discs);
                let Ok([one, other]) = bodies.get_disjoint_mut([a, b]) else { continue };
                strike(one, other, normal);
                for (body, index) in [(one, a), (other, b)] {
                    let [from, to] = &mut self.ways[index];
                    *to = *from + (*to - *from) * if round < EXACT_ROUNDS { part } else { 0.0 };
                    body.shift = *to;
                }
            }
            if clear {
                return;
            }
        }
    }
}

/// If two would sink deep into each other while the difference of their shifts goes between
/// `ends`: the part of the way at which they touch, and the normal there.
#[inline]
fn impact(one: &SolverBody, other: &SolverBody, ends: [Vec2; 2]) -> Option<(f32, Vec2)> {
    let [from, to] = ends.map(|end| other.start - one.start + end);
    let (span, allowed) =
        (one.radius + other.radius, smaller(one.radius, other.radius) * STRIDE / 4.0);
    if closest_approach(from, to) >= smaller(span, from.length()) - allowed {
        return None;
    }
    // Measured from the line's nearest point, which stays precise however long the line is.
    let length = from.distance(to);
    let direction = (to - from) / length;
    let aside = direction.perp_dot(from);
    let early = larger(span * span - aside * aside, 0.0).sqrt();
    let run = -from.dot(direction) - early;
    Some(match run > 0.0 {
        true => (run / length, (direction.perp() * aside - direction * early).normalize_or_zero()),
        false => (0.0, from.normalize_or_zero()),
    })
}

fn strike(one: &mut SolverBody, other: &mut SolverBody, normal: Vec2) {
    let closing = larger((one.pace - other.pace).dot(normal), 0.0);
    let change = normal * (closing * (1.0 + one.bounce_with(other)));
    let share = one.inverse_mass / (one.inverse_mass + other.inverse_mass);
    one.pace -= change * share;
    other.pace += change * (1.0 - share);
}
