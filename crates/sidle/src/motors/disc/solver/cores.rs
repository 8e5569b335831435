//! A hard core inside each disc, which bounds overlap where a whole crowd presses on a few.

use glam::Vec2;

use super::math::{larger, smaller};
use super::solver_body::SolverBody;

/// Overlaps are in radii of the smaller disc. Past this one, cores are in each other.
const CORE: f32 = 0.3;
/// Near enough to [`CORE`] to stop at.
const TOLERATED: f32 = 0.32;
/// Pairs past this overlap are likely to be pressed to the core when a neighbour is moved.
pub(super) const STRAINED: f32 = 0.2;
/// So many pairs that overlap by a whole radius are a heap, and are left to the contact solver.
const MOST_BURIED: usize = 1 << 15;

#[derive(Default)]
pub(super) struct HardCores {
    strained: Vec<[u32; 2]>,
}

impl HardCores {
    /// Lists the strained pairs and marks their bodies. Says whether any cores must be parted.
    pub fn find(&mut self, pairs: &[[u32; 2]], bodies: &mut [SolverBody]) -> bool {
        self.strained.clear();
        let (mut worst, mut sunk) = (0.0, 0);
        for &pair in pairs {
            let [one, other] = pair.map(|disc| &bodies[disc as usize]);
            let radius = smaller(one.radius, other.radius);
            let near = one.radius + other.radius - STRAINED * radius;
            if apart(one, other).length_squared() < near * near {
                let overlap = STRAINED + (near - apart(one, other).length()) / radius;
                (worst, sunk) = (larger(worst, overlap), sunk + usize::from(overlap > 1.0));
                self.strained.push(pair);
                pair.into_iter().for_each(|disc| bodies[disc as usize].is_strained = true);
            }
        }
        worst > TOLERATED && sunk < MOST_BURIED
    }

    pub fn len(&self) -> usize {
        self.strained.len()
    }

    /// Parts each strained pair's cores once, whatever the two weigh. Whether any needed it.
    pub fn separate(&self, bodies: &mut [SolverBody]) -> bool {
        let mut needed = false;
        for pair in &self.strained {
            let Ok([one, other]) = bodies.get_disjoint_mut(pair.map(|disc| disc as usize)) else {
                continue;
            };
            let (apart, radius) = (apart(one, other), smaller(one.radius, other.radius));
            let depth = one.radius + other.radius - CORE * radius - apart.length();
            if depth > 0.0 {
                let [own, others] = [&one, &other].map(|body| f32::from(!body.is_carried()));
                let push = apart.normalize_or_zero() * (depth / (own + others));
                one.shift -= push * own;
                other.shift += push * others;
                needed |= depth > (TOLERATED - CORE) * radius;
            }
        }
        needed
    }
}

#[inline]
fn apart(one: &SolverBody, other: &SolverBody) -> Vec2 {
    (other.start - one.start) + (other.shift - one.shift)
}
