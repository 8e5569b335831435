//! Moves the discs that push one another, in substeps.
//!
//! In a substep the contacts act, and then each disc goes on at its pace. Walls come last, so no
//! crowd can press a disc into one.
//!
//! A few substeps can't carry a push through a deep crowd. Instead, a disc that is being squeezed
//! stops pressing on, which bounds the overlap however deep, fast or heavy the crowd is.

use fearless_simd::dispatch;

use super::contacts::ContactSolver;
use super::continuous_collision::ContinuousCollision;
use super::cores::{HardCores, STRAINED};
use super::corner_batch::CornerBatch;
use super::drive::capped;
use super::islands::{IslandGroup, MOST_SUBSTEPS};
use super::simd_batch::{BATCH, Loads, Motions, SimdBatch};
use super::step::{Part, SolverStep, Stage};
use super::team::share_size;

/// Bounds the work of parting cores, in passes over the pairs.
const CORE_PASSES: usize = 16;

#[derive(Default)]
pub(super) struct SubstepSolver {
    batches: Vec<SimdBatch>,
    /// By pack, but apart from the packs, for the contacts to reach by place in the batch.
    motions: Vec<Motions>,
    loads: Vec<Loads>,
    contacts: ContactSolver,
    continuous: ContinuousCollision,
    cores: HardCores,
    /// The places in the batch of those whose cores are being parted.
    strained: Vec<usize>,
}

/// A pack, and all else that there is of its members.
struct Troop<'a, 'b> {
    batch: &'a mut SimdBatch,
    indexes: &'a [u32],
    motions: &'a mut Motions,
    loads: &'a mut Loads,
    part: &'a mut Part<'b>,
}

impl SubstepSolver {
    pub fn solve(&mut self, group: IslandGroup, stage: &mut Stage) {
        let (count, is_continuous) =
            (group.discs.len().div_ceil(BATCH), group.substeps == MOST_SUBSTEPS);
        self.batches.resize(count, SimdBatch::default());
        self.motions.resize(count, <_>::default());
        self.loads.resize(count, <_>::default());
        self.each_troop(group, stage, |troop, step| troop.load(is_continuous, step));
        let level = stage.step.level;
        self.contacts.gather(group, stage.bodies, level);

        let substep = stage.step.seconds / f32::from(group.substeps);
        let mut deepest = 0.0;
        for done in 1..=group.substeps {
            let (motions, loads) = (self.motions.as_flattened_mut(), self.loads.as_flattened_mut());
            deepest = self.contacts.solve(motions, loads, substep, level);
            let progress = f32::from(done) / f32::from(group.substeps);
            self.each_troop(group, stage, |mut troop, step| {
                dispatch!(level, _ => troop.integrate(substep));
                if !is_continuous {
                    troop.keep_out_of_walls(progress, step);
                }
            });
            if is_continuous {
                let anchor = |place: usize| self.batches[place / BATCH].anchor(place % BATCH);
                let anchors = group.discs.iter().copied().zip((0..).map(anchor));
                self.continuous.apply(
                    anchors,
                    group.pairs,
                    stage.discs,
                    stage.bodies,
                    &mut stage.step,
                );
                self.each_troop(group, stage, |troop, step| {
                    troop.keep_out_of_walls(progress, step)
                });
            }
        }
        for (&index, &motion) in group.discs.iter().zip(self.motions.as_flattened()) {
            stage.bodies[index as usize].set_motion(motion);
        }
        if deepest > STRAINED {
            self.part_cores(group, stage);
        }

        self.each_troop(group, stage, |Troop { batch, indexes, part, .. }, step| {
            for (lane, &index) in (0..BATCH).zip(indexes) {
                let (disc, body) = part.get(index);
                batch.finish(lane, index, disc, body, step);
            }
        });
        if stage.step.is_watching {
            for (&pair, _) in group.pairs.iter().zip(self.contacts.pushes()).filter(|both| both.1) {
                stage.step.log.discs_met(pair, stage.discs);
            }
        }
    }

    #[inline(always)]
    fn each_troop(
        &mut self,
        group: IslandGroup,
        stage: &mut Stage,
        work: impl Fn(Troop, &mut SolverStep) + Sync,
    ) {
        let size = share_size(group.discs.len()).div_ceil(BATCH);
        let columns = self.motions.chunks_mut(size).zip(self.loads.chunks_mut(size));
        let jobs = group.discs.chunks(size * BATCH).zip(self.batches.chunks_mut(size).zip(columns));
        let jobs = jobs.map(|job| (job.0.last().map_or(0, |&last| last as usize + 1), job));
        stage.share(jobs, |(indexes, (batches, (motions, loads))), part, step| {
            let columns = motions.iter_mut().zip(loads);
            for ((indexes, batch), (motions, loads)) in
                indexes.chunks(BATCH).zip(batches).zip(columns)
            {
                work(Troop { batch, indexes, motions, loads, part }, step);
            }
        });
    }

    /// Works on the strained pairs alone, and then looks for others that this has strained.
    fn part_cores(&mut self, group: IslandGroup, Stage { discs, bodies, step, .. }: &mut Stage) {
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
                let needed = self.cores.ease(bodies);
                for &place in &self.strained {
                    let (index, batch) = (group.discs[place], &mut self.batches[place / BATCH]);
                    let (disc, body) = (&mut discs[index as usize], &mut bodies[index as usize]);
                    body.shift = capped(body.shift, body.reach);
                    batch.keep_out_of_walls(place % BATCH, index, disc, body, step);
                }
                spent += self.cores.len();
                if !needed {
                    break;
                }
            }
        }
    }
}

impl Troop<'_, '_> {
    #[inline(always)]
    fn load(self, is_continuous: bool, step: &SolverStep) {
        self.batch.load(
            self.indexes,
            self.motions,
            &mut CornerBatch::default(),
            self.part,
            step,
            |body, _| {
                if is_continuous || body.is_fast() { -1.0 } else { body.reach * body.reach }
            },
        );
        *self.loads = [0.0; BATCH];
    }

    /// Moves the pack on, and hands each stray's motion to its mover.
    #[inline(always)]
    fn integrate(&mut self, substep: f32) {
        self.batch.integrate(self.motions, self.loads, substep);
        for (lane, index) in self.batch.scalar_lanes(self.indexes) {
            let (_, body) = self.part.get(index);
            body.set_motion(self.motions[lane]);
            body.shift = capped(body.shift, body.reach);
        }
    }

    /// Sees to the strays, and takes their motions back.
    #[inline(always)]
    fn keep_out_of_walls(self, progress: f32, step: &mut SolverStep) {
        for (lane, index) in self.batch.scalar_lanes(self.indexes) {
            let (disc, body) = self.part.get(index);
            self.batch.keep_out_of_walls(lane, index, disc, body, step);
            self.motions[lane] = body.motion();
            if step.is_watching && body.is_fast() {
                step.log.bend(index, body, progress, body.shift);
            }
        }
    }
}
