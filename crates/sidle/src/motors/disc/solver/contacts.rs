//! The contact solver: how colliding discs push each other, a vector of pairs at a time.
//!
//! Invariant: a contact never adds energy. Overlap is taken out of positions alone, and paces
//! change only by impulses that stop an approach.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Vec2, Vec4};

use super::colouring::Colouring;
use super::islands::IslandGroup;
use super::math::{
    WIDEST, each_larger, each_smaller, larger, read, read_fields, smaller, write, write_fields,
};
use super::pairs::scramble;
use super::solver_body::SolverBody;
use super::vertical::SLOWEST_BOUNCE;

/// The most that two discs may close on each other in a substep, in radii of the smaller.
pub(super) const STRIDE: f32 = 0.5;

/// Between these overlaps, in radii of the smaller, mass ceases to count. Otherwise the heavy would
/// crush the light wherever the light can't move.
const DEEP_OVERLAP: [f32; 2] = [0.15, 0.3];

/// So many pairs are fetched, then solved, then put back. Each of those loops is short enough for
/// the processor to overlap its iterations, which one loop that did all three would not be.
const BLOCK: usize = 128;

/// By slot: what a pair keeps throughout a step. Each list has room to read a vector past the end.
#[derive(Default)]
struct Constraints {
    /// From the first to the second when the step began.
    apart_x: Vec<f32>,
    apart_y: Vec<f32>,
    /// The sum of their radii.
    span: Vec<f32>,
    /// 1 over the smaller radius.
    scale: Vec<f32>,
    /// The part of a push that the first takes, by mass.
    share: Vec<f32>,
    /// How much more it would take if all that can be pushed weighed the same.
    to_even: Vec<f32>,
    bounce: Vec<f32>,
    /// The hardest that they have struck each other in this step.
    impulse: Vec<f32>,
}

/// Up to [`BLOCK`] pairs, gathered so that they can be read as vectors.
#[repr(C, align(64))]
struct ConstraintBlock {
    /// Each side's [`SolverBody::shape`]; or the difference of their motions, and then the change in it.
    records: [[[f32; 4]; BLOCK]; 2],
    /// The part of that change that each side takes.
    shares: [[f32; BLOCK]; 2],
    loads: [[f32; BLOCK]; 2],
}

#[derive(Default)]
pub(super) struct ContactSolver {
    colouring: Colouring,
    constraints: Constraints,
    block: Box<ConstraintBlock>,
}

impl ContactSolver {
    pub fn gather(&mut self, group: IslandGroup, bodies: &[SolverBody], level: Level) {
        self.colouring.assign(group, bodies.len());
        let Self { colouring: Colouring { pairs, .. }, constraints, block } = self;
        constraints.make_room(pairs.len());
        let disc = |place: u32| group.discs[place as usize];
        let body = |place: u32| &bodies[disc(place) as usize];
        for slots in blocks(0..pairs.len()) {
            for (index, &[a, b]) in (0..BLOCK).zip(&pairs[slots.clone()]) {
                block.records[0][index] = body(a).shape();
                block.records[1][index] = body(b).shape();
            }
            if dispatch!(level, simd => constraints.prepare(simd, slots.clone(), block)) {
                for slot in slots {
                    if (constraints.apart_x[slot], constraints.apart_y[slot]) != (0.0, 0.0) {
                        continue;
                    }
                    let way = way_to_part(pairs[slot].map(disc), bodies);
                    (constraints.apart_x[slot], constraints.apart_y[slot]) = way.into();
                }
            }
        }
        if group.discs.iter().any(|&disc| bodies[disc as usize].bounce > 0.0) {
            for (bounce, &[a, b]) in constraints.bounce.iter_mut().zip(&*pairs) {
                *bounce = body(a).bounce_with(body(b));
            }
        }
    }

    /// Moves each pair out of overlap, and keeps it from closing past touching in the next substep.
    /// `motions` and `loads` go by place in the group. Gives the deepest overlap that it found, in
    /// radii of the smaller disc.
    pub fn solve(
        &mut self,
        motions: &mut [[f32; 4]],
        loads: &mut [f32],
        substep: f32,
        level: Level,
    ) -> f32 {
        let Self { colouring, constraints, block } = self;
        let rate = 1.0 / substep;
        dispatch!(level, simd => {
            let mut deepest = 0.0;
            for colour in colouring.each() {
                for slots in blocks(colour) {
                    let pairs = &colouring.pairs[slots.clone()];
                    block.fetch(pairs, motions);
                    deepest = larger(deepest, constraints.push(simd, slots, block, rate));
                    block.scatter(pairs, motions, loads);
                }
            }
            deepest
        })
    }

    /// For each pair of the group, whether it has pushed in this step.
    pub fn pushes(&self) -> impl Iterator<Item = bool> {
        self.colouring.slots.iter().map(|&slot| self.constraints.impulse[slot as usize] > 0.0)
    }
}

#[inline(always)]
fn blocks(Range { mut start, end }: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        start += BLOCK;
        Some(start - BLOCK..end.min(start)).filter(|block| !block.is_empty())
    })
}

impl Default for ConstraintBlock {
    fn default() -> Self {
        Self {
            records: [[[0.0; 4]; BLOCK]; 2],
            shares: [[0.0; BLOCK]; 2],
            loads: [[0.0; BLOCK]; 2],
        }
    }
}

impl ConstraintBlock {
    #[inline(always)]
    fn fetch(&mut self, pairs: &[[u32; 2]], motions: &[[f32; 4]]) {
        for (record, &[a, b]) in self.records[0].iter_mut().zip(pairs) {
            *record = (Vec4::from(motions[b as usize]) - Vec4::from(motions[a as usize])).into();
        }
    }

    #[inline(always)]
    fn scatter(&self, pairs: &[[u32; 2]], motions: &mut [[f32; 4]], loads: &mut [f32]) {
        let loads = &mut loads[..motions.len()];
        for (index, &[a, b]) in (0..BLOCK).zip(pairs) {
            let (a, b, change) = (a as usize, b as usize, Vec4::from(self.records[0][index]));
            motions[a] = (Vec4::from(motions[a]) - change * self.shares[0][index]).into();
            motions[b] = (Vec4::from(motions[b]) + change * self.shares[1][index]).into();
            loads[a] = larger(loads[a], self.loads[0][index]);
            loads[b] = larger(loads[b], self.loads[1][index]);
        }
    }
}

impl Constraints {
    fn make_room(&mut self, pairs: usize) {
        self.bounce.clear();
        self.impulse.clear();
        let Self { apart_x, apart_y, span, scale, share, to_even, bounce, impulse } = self;
        for list in [apart_x, apart_y, span, scale, share, to_even, bounce, impulse] {
            list.resize(pairs + WIDEST, 0.0);
        }
    }

    /// From a block of [`SolverBody::shape`]s. Whether any two may be at one point.
    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, slots: Range<usize>, block: &ConstraintBlock) -> bool {
        let mut coincident = S::mask32s::splat(simd, false);
        for index in (0..slots.len()).step_by(S::f32s::LEN) {
            let slot = slots.start + index;
            let [x, y, radius, inverse_mass] = read_fields(simd, &block.records[0][index..]);
            let [other_x, other_y, other_radius, other_inverse_mass] =
                read_fields(simd, &block.records[1][index..]);
            let (x, y, share) =
                (other_x - x, other_y - y, inverse_mass / (inverse_mass + other_inverse_mass));
            let (one, half) = (S::f32s::splat(simd, 1.0), S::f32s::splat(simd, 0.5));
            let even =
                (inverse_mass.simd_gt(0.0) & other_inverse_mass.simd_gt(0.0)).select(half, share);
            write::<S>(x, &mut self.apart_x[slot..]);
            write::<S>(y, &mut self.apart_y[slot..]);
            write::<S>(radius + other_radius, &mut self.span[slot..]);
            write::<S>(one / each_smaller(radius, other_radius), &mut self.scale[slot..]);
            write::<S>(share, &mut self.share[slot..]);
            write::<S>(even - share, &mut self.to_even[slot..]);
            coincident |= x.simd_eq(0.0) & y.simd_eq(0.0) & among(simd, slots.end - slot);
        }
        coincident.any_true()
    }

    /// Works out how a block's motions change, and gives the deepest overlap.
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        simd: S,
        slots: Range<usize>,
        block: &mut ConstraintBlock,
        rate: f32,
    ) -> f32 {
        let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
        let mut deepest = zero;
        for index in (0..slots.len()).step_by(S::f32s::LEN) {
            let slot = slots.start + index;
            let (span, scale) = (read(simd, &self.span[slot..]), read(simd, &self.scale[slot..]));
            let [x, y, pace_x, pace_y] = read_fields(simd, &block.records[0][index..]);
            let x = read(simd, &self.apart_x[slot..]) + x;
            let y = read(simd, &self.apart_y[slot..]) + y;
            // The division doesn't wait for the square root, which shortens the longest chain.
            let square = x * x + y * y;
            let (distance, over_square) = (square.sqrt(), one / (square + 1e-24));
            let inverse = distance * over_square;
            let (depth, gap) =
                (each_larger(span - distance, 0.0), each_larger(distance - span, 0.0));

            let closing = -(pace_x * x + pace_y * y) * inverse;
            let (excess, bounce) = (closing - gap * rate, read(simd, &self.bounce[slot..]));
            // From farther off, a fast disc that is going to miss would look as if it were going to hit.
            let counts = among(simd, slots.end - slot);
            let strikes = counts & excess.simd_gt(0.0) & (gap * scale).simd_le(STRIDE);
            let bounces = bounce.simd_gt(0.0) & closing.simd_gt(SLOWEST_BOUNCE);
            let impulse = strikes.select(bounces.select(closing * (one + bounce), excess), zero);
            let hardest = each_larger(impulse, read(simd, &self.impulse[slot..]));
            write::<S>(hardest, &mut self.impulse[slot..]);

            let load = depth * scale;
            let sunk = each_larger(load - DEEP_OVERLAP[0], 0.0);
            let evenness = each_smaller(sunk * (1.0 / (DEEP_OVERLAP[1] - DEEP_OVERLAP[0])), 1.0);
            let share =
                read(simd, &self.share[slot..]) + read(simd, &self.to_even[slot..]) * evenness;
            deepest = each_larger(counts.select(load, zero), deepest);

            let (push, kick, rest) = (depth * inverse, impulse * inverse, one - share);
            write_fields::<S>(
                [x * push, y * push, x * kick, y * kick],
                &mut block.records[0][index..],
            );
            write::<S>(share, &mut block.shares[0][index..]);
            write::<S>(rest, &mut block.shares[1][index..]);
            write::<S>(load * share, &mut block.loads[0][index..]);
            write::<S>(load * rest, &mut block.loads[1][index..]);
        }
        deepest.reduce_max()
    }
}

/// The first so many lanes. The rest hold leftovers.
#[inline(always)]
fn among<S: Simd>(simd: S, count: usize) -> S::mask32s {
    S::i32s::from_fn(simd, |lane| lane as i32).simd_lt(count as i32)
}

/// A tiny offset to part two discs at one point: along their relative velocity, or else at random.
#[cold]
fn way_to_part(pair: [u32; 2], bodies: &[SolverBody]) -> Vec2 {
    let [one, other] = pair.map(|disc| &bodies[disc as usize]);
    let angle =
        (scramble([one.rank, other.rank]) >> 8) as f32 * (std::f32::consts::TAU / (1 << 24) as f32);
    let any = Vec2::new(libm::cosf(angle), libm::sinf(angle));
    (other.pace - one.pace).normalize_or(any) * (smaller(one.radius, other.radius) * 1e-3)
}
