//! Picks out, from the discs that are near each other, those that collide and those that watch.

use fearless_simd::Level;
use sidle_format::TagSet;

use super::Disc;
use super::broad_phase::BroadPhase;
use super::contacts::STRIDE;
use super::islands::{FEWEST_SUBSTEPS, MOST_SUBSTEPS};
use super::math::{larger, smaller};
use super::pair_budget::PairBudget;
use super::solver_body::{LEEWAY, SolverBody};
use super::terrain::SKIN;

/// While there are too many pairs, reaches are cut to each of these in turn, in radii. If that is
/// not enough, there is a heap.
const REACH_LIMITS: [f32; 4] = [128.0, 16.0, 4.0, 1.5];

/// Pairs of discs, each with the earlier one first.
#[derive(Default)]
pub(super) struct PairFilter {
    broad_phase: BroadPhase,
    pub colliding: Vec<[u32; 2]>,
    /// Those whose contact is to be reported.
    pub watching: Vec<[u32; 2]>,
    /// The colliding ones that are yet to be prepared for an impact.
    fast: Vec<[u32; 2]>,
    is_crowded: bool,
}

impl PairFilter {
    pub fn count_absent(&mut self, absent: usize) {
        self.broad_phase.absent = absent;
    }

    pub fn set_marks(&mut self, marks: TagSet) {
        self.broad_phase.marks = marks;
    }

    pub fn was_limited(&self) -> bool {
        self.is_crowded || !self.broad_phase.has_spare_layers()
    }

    /// Lists the pairs, and gives each body the reach and the substeps that its impacts call for.
    pub fn find(&mut self, discs: &[Disc], bodies: &mut [SolverBody], level: Level) {
        let budget = PairBudget::full(discs.len() + self.broad_phase.absent);
        self.is_crowded = false;
        self.run_broad_phase(discs, bodies, budget, level);
        self.colliding.clear();
        self.watching.clear();
        // Preparing for an impact may add pairs.
        let mut done = 0;
        while done < self.broad_phase.pairs.len() {
            self.classify(done, discs, bodies);
            done = self.broad_phase.pairs.len();
            for pair in self.fast.drain(..) {
                self.broad_phase.prepare_for_impact(pair, bodies, budget.total);
            }
        }
    }

    /// A crowd so fast for its size that everyone could meet everyone is slowed down.
    fn run_broad_phase(
        &mut self,
        discs: &[Disc],
        bodies: &mut [SolverBody],
        budget: PairBudget,
        level: Level,
    ) {
        let mut limits = REACH_LIMITS.into_iter();
        self.broad_phase.place(discs, bodies);
        while !self.broad_phase.find_pairs(budget, level) {
            self.is_crowded = true;
            let too_far = |radii: &f32| bodies.iter().any(|body| body.reach > radii * body.radius);
            let Some(radii) = limits.find(too_far) else {
                self.broad_phase.find_pairs(PairBudget::sampled(discs.len()), level);
                return;
            };
            for body in bodies.iter_mut().filter(|body| !body.is_carried()) {
                body.limit_reach(radii * body.radius);
            }
            self.broad_phase.place(discs, bodies);
        }
    }

    /// Sorts the broad phase's pairs, from the `first` on, into the lists.
    fn classify(&mut self, first: usize, discs: &[Disc], bodies: &[SolverBody]) {
        let bodies = &bodies[..discs.len()];
        for &pair in &self.broad_phase.pairs.all()[first..] {
            let (a, b) = (pair[0] as usize, pair[1] as usize);
            let (one, other, first, second) = (&discs[a], &discs[b], &bodies[a], &bodies[b]);
            if one.ignores(other) {
                continue;
            }
            if one.watches(other) {
                self.watching.push(pair);
            }
            let blocked = one.blocked_by.meets(other.tags) || other.blocked_by.meets(one.tags);
            let level = larger(first.feet, second.feet) < smaller(first.top, second.top) - SKIN;
            if blocked && level && !(first.is_carried() && second.is_carried()) {
                if is_fast_pair(first, second) {
                    self.fast.push(pair);
                }
                self.colliding.push(pair);
            }
        }
    }
}

/// Whether two are too fast for the fewest substeps, or one could knock the other beyond its reach.
#[inline]
fn is_fast_pair(one: &SolverBody, other: &SolverBody) -> bool {
    let most = smaller(one.radius, other.radius) * (STRIDE * f32::from(FEWEST_SUBSTEPS));
    one.travel + other.travel > most || one.travel > other.reach || other.travel > one.reach
}

impl BroadPhase {
    fn prepare_for_impact(&mut self, pair: [u32; 2], bodies: &mut [SolverBody], budget: usize) {
        let [one, other] = pair.map(|index| &bodies[index as usize]);
        let travel = one.travel + other.travel;
        let impact =
            travel - larger(one.start.distance(other.start) - (one.radius + other.radius), 0.0);
        // An earlier impact may have given them the reach that this one needs.
        if impact <= 0.0 || !is_fast_pair(one, other) {
            return;
        }
        let strides = (travel / (STRIDE * smaller(one.radius, other.radius))) as u8;
        for (index, by) in [(pair[0], other.travel), (pair[1], one.travel)] {
            let body = &mut bodies[index as usize];
            body.substeps = body.substeps.max(strides.min(MOST_SUBSTEPS - 1) + 1);
            // One that is struck needs room to fly off, and to know who is there.
            if smaller(impact, by) > body.reach && !body.is_carried() && self.pairs.len() < budget {
                let old = body.bound(index);
                body.reach = by + LEEWAY * body.radius;
                self.widen(old, bodies);
            }
        }
    }
}
