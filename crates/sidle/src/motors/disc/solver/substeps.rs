//! Moves the discs that push one another, in substeps.
//!
//! In a substep the contacts act, and then each disc goes on at its pace. Walls come last, so no
//! crowd can press a disc into one.
//!
//! A few substeps can't carry a push through a deep crowd. Instead, a disc that is being squeezed
//! stops pressing on, which bounds the overlap however deep, fast or heavy the crowd is.

use fearless_simd::{Level, dispatch};

use super::Disc;
use super::contacts::ContactSolver;
use super::continuous_collision::ContinuousCollision;
use super::cores::{HardCores, STRAINED};
use super::drive::capped;
use super::islands::{IslandGroup, MOST_SUBSTEPS};
use super::simd_batch::{BATCH, Loads, Motions, SimdBatch};
use super::solver_body::SolverBody;
use super::step::SolverStep;
use super::walls::deflect;
use crate::model::RowMask;

/// Bounds the work of parting cores, in passes over the pairs.
const CORE_PASSES: usize = 16;

#[derive(Default)]
pub(super) struct SubstepSolver {
    batches: Vec<SimdBatch>,
    /// Kept out of the batches, so that the contact solver can index them by place in the group.
    motions: Vec<Motions>,
    loads: Vec<Loads>,
    contacts: ContactSolver,
    continuous: ContinuousCollision,
    cores: HardCores,
    /// The place in the group, and the index, of each disc that needs the scalar path.
    scalar: Vec<(usize, u32)>,
    /// The places in the group of those whose cores are being parted.
    strained: Vec<usize>,
}

impl SubstepSolver {
    pub fn solve(
        &mut self,
        group: IslandGroup,
        discs: &mut [Disc],
        bodies: &mut [SolverBody],
        step: &mut SolverStep,
    ) {
        let count = group.discs.len().div_ceil(BATCH);
        self.batches.resize(count, SimdBatch::default());
        self.motions.resize(count, Motions::default());
        self.loads.clear();
        self.loads.resize(count, Loads::default());
        let is_continuous = group.substeps == MOST_SUBSTEPS;
        for (number, indexes) in group.discs.chunks(BATCH).enumerate() {
            let motions = &mut self.motions[number];
            self.batches[number].load(indexes, motions, discs, bodies, step, |body, _| {
                if is_continuous || body.is_fast() { -1.0 } else { body.reach * body.reach }
            });
        }
        self.contacts.gather(group, bodies, step.level);

        let substep = step.seconds / f32::from(group.substeps);
        let mut deepest = 0.0;
        for done in 1..=group.substeps {
            let (motions, loads) = (self.motions.as_flattened_mut(), self.loads.as_flattened_mut());
            deepest = self.contacts.solve(motions, loads, substep, step.level);
            self.integrate(group, bodies, substep, step.level);
            if is_continuous {
                let anchor = |place: usize| self.batches[place / BATCH].anchor(place % BATCH);
                let anchors = group.discs.iter().copied().zip((0..).map(anchor));
                self.continuous.apply(anchors, group.pairs, discs, bodies, step);
            }
            let progress = f32::from(done) / f32::from(group.substeps);
            self.keep_out_of_walls(progress, discs, bodies, step);
        }
        for (&index, &motion) in group.discs.iter().zip(self.motions.as_flattened()) {
            bodies[index as usize].set_motion(motion);
        }
        if deepest > STRAINED {
            self.part_cores(group, discs, bodies, step);
        }

        for (batch, indexes) in self.batches.iter().zip(group.discs.chunks(BATCH)) {
            for (lane, &index) in (0..BATCH).zip(indexes) {
                batch.finish(
                    lane,
                    index,
                    &mut discs[index as usize],
                    &bodies[index as usize],
                    step,
                );
            }
        }
        if step.is_watching {
            for (&pair, _) in group.pairs.iter().zip(self.contacts.pushes()).filter(|both| both.1) {
                step.report_pair(pair, discs);
            }
        }
    }

    /// Moves every disc on, and lists those that need the scalar path.
    fn integrate(
        &mut self,
        group: IslandGroup,
        bodies: &mut [SolverBody],
        seconds: f32,
        level: Level,
    ) {
        self.scalar.clear();
        for (number, indexes) in group.discs.chunks(BATCH).enumerate() {
            let (batch, motions, loads) =
                (&mut self.batches[number], &mut self.motions[number], &mut self.loads[number]);
            let lanes = dispatch!(level, _ => batch.integrate(motions, loads, seconds));
            for lane in lanes & RowMask::up_to(indexes.len()) {
                let body = &mut bodies[indexes[lane] as usize];
                body.set_motion(motions[lane]);
                body.shift = capped(body.shift, body.reach);
                self.scalar.push((number * BATCH + lane, indexes[lane]));
            }
        }
    }

    /// The scalar path.
    fn keep_out_of_walls(
        &mut self,
        progress: f32,
        discs: &mut [Disc],
        bodies: &mut [SolverBody],
        step: &mut SolverStep,
    ) {
        for &(place, index) in &self.scalar {
            let (disc, body) = (&mut discs[index as usize], &mut bodies[index as usize]);
            self.batches[place / BATCH].keep_out_of_walls(place % BATCH, index, disc, body, step);
            self.motions.as_flattened_mut()[place] = body.motion();
            if step.is_watching && body.is_fast() {
                step.bend(index, progress, body.shift);
            }
        }
    }

    /// Works on the strained pairs alone, and then looks for others that this has strained.
    fn part_cores(
        &mut self,
        group: IslandGroup,
        discs: &mut [Disc],
        bodies: &mut [SolverBody],
        step: &mut SolverStep,
    ) {
        let (budget, mut spent) = ((group.pairs.len() + 1024) * CORE_PASSES, 0);
        while spent < budget && self.cores.find(group.pairs, bodies) {
            self.strained.clear();
            for (place, &index) in group.discs.iter().enumerate() {
                if std::mem::take(&mut bodies[index as usize].is_strained) {
                    self.strained.push(place);
                }
            }
            spent += group.pairs.len();
            for _ in 0..CORE_PASSES {
                let needed = self.cores.separate(bodies);
                for &place in &self.strained {
                    let (index, batch) = (group.discs[place], &mut self.batches[place / BATCH]);
                    let (disc, body) = (&mut discs[index as usize], &mut bodies[index as usize]);
                    let (wanted, lane) = (body.shift, place % BATCH);
                    body.shift = capped(wanted, body.reach);
                    let excess = wanted - body.shift;
                    batch.keep_out_of_walls(lane, index, disc, body, step);
                    // A push into a wall mustn't use up its reach, or two abreast in a corridor would be wedged there.
                    let along_walls = deflect(excess, batch.walls(lane), 0.0);
                    if along_walls != excess {
                        body.shift = capped(body.shift + along_walls, body.reach);
                        batch.keep_out_of_walls(lane, index, disc, body, step);
                    }
                }
                spent += self.cores.len();
                if !needed {
                    break;
                }
            }
        }
    }
}
