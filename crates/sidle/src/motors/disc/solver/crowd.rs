//! Moves the discs that push one another, in substeps.
//!
//! In a substep the contacts act, and then each disc goes on at its pace. Walls come last, so no
//! crowd can press a disc into one.
//!
//! A few substeps can't carry a push through a deep crowd. Instead, a disc that is being squeezed
//! stops pressing on, which bounds the overlap however deep, fast or heavy the crowd is.

use fearless_simd::dispatch;

use super::brakes::Brakes;
use super::contacts::Contacts;
use super::cores::{Cores, STRAINED};
use super::drive::capped;
use super::islands::{Batch, MOST_SUBSTEPS};
use super::pack::{Loads, Motions, PACK, Pack};
use super::step::{Part, Stage, Step};
use super::survey::Survey;
use super::team::share_size;

/// Bounds the work of parting cores, in passes over the pairs.
const CORE_PASSES: usize = 16;

#[derive(Default)]
pub(super) struct Crowd {
    packs: Vec<Pack>,
    /// By pack, but apart from the packs, for the contacts to reach by place in the batch.
    motions: Vec<Motions>,
    loads: Vec<Loads>,
    contacts: Contacts,
    brakes: Brakes,
    cores: Cores,
    /// The places in the batch of those whose cores are being parted.
    strained: Vec<usize>,
}

/// A pack, and all else that there is of its members.
struct Troop<'a, 'b> {
    pack: &'a mut Pack,
    indexes: &'a [u32],
    motions: &'a mut Motions,
    loads: &'a mut Loads,
    part: &'a mut Part<'b>,
}

impl Crowd {
    pub fn solve(&mut self, batch: Batch, stage: &mut Stage) {
        let (count, braking) = (batch.discs.len().div_ceil(PACK), batch.substeps == MOST_SUBSTEPS);
        self.packs.resize(count, Pack::default());
        self.motions.resize(count, <_>::default());
        self.loads.resize(count, <_>::default());
        self.each_troop(batch, stage, |troop, step| troop.enlist(braking, step));
        let level = stage.step.level;
        self.contacts.gather(batch, stage.movers, level);

        let substep = stage.step.seconds / f32::from(batch.substeps);
        let mut deepest = 0.0;
        for done in 1..=batch.substeps {
            let (motions, loads) = (self.motions.as_flattened_mut(), self.loads.as_flattened_mut());
            deepest = self.contacts.solve(motions, loads, substep, level);
            let progress = f32::from(done) / f32::from(batch.substeps);
            self.each_troop(batch, stage, |mut troop, step| {
                dispatch!(level, _ => troop.press_on(substep));
                if !braking {
                    troop.keep_out_of_walls(progress, step);
                }
            });
            if braking {
                let anchor = |place: usize| self.packs[place / PACK].anchor(place % PACK);
                let anchors = batch.discs.iter().copied().zip((0..).map(anchor));
                self.brakes.apply(anchors, batch.pairs, stage.discs, stage.movers, &mut stage.step);
                self.each_troop(batch, stage, |troop, step| {
                    troop.keep_out_of_walls(progress, step)
                });
            }
        }
        for (&index, &motion) in batch.discs.iter().zip(self.motions.as_flattened()) {
            stage.movers[index as usize].set_motion(motion);
        }
        if deepest > STRAINED {
            self.part_cores(batch, stage);
        }

        self.each_troop(batch, stage, |Troop { pack, indexes, part, .. }, step| {
            for (lane, &index) in (0..PACK).zip(indexes) {
                let (disc, mover) = part.get(index);
                pack.finish(lane, index, disc, mover, step);
            }
        });
        if stage.step.is_watching {
            for (&pair, _) in batch.pairs.iter().zip(self.contacts.pushes()).filter(|both| both.1) {
                stage.step.log.discs_met(pair, stage.discs);
            }
        }
    }

    #[inline(always)]
    fn each_troop(
        &mut self,
        batch: Batch,
        stage: &mut Stage,
        work: impl Fn(Troop, &mut Step) + Sync,
    ) {
        let size = share_size(batch.discs.len()).div_ceil(PACK);
        let columns = self.motions.chunks_mut(size).zip(self.loads.chunks_mut(size));
        let jobs = batch.discs.chunks(size * PACK).zip(self.packs.chunks_mut(size).zip(columns));
        let jobs = jobs.map(|job| (job.0.last().map_or(0, |&last| last as usize + 1), job));
        stage.share(jobs, |(indexes, (packs, (motions, loads))), part, step| {
            let columns = motions.iter_mut().zip(loads);
            for ((indexes, pack), (motions, loads)) in indexes.chunks(PACK).zip(packs).zip(columns)
            {
                work(Troop { pack, indexes, motions, loads, part }, step);
            }
        });
    }

    /// Works on the strained pairs alone, and then looks for others that this has strained.
    fn part_cores(&mut self, batch: Batch, Stage { discs, movers, step, .. }: &mut Stage) {
        let (budget, mut spent) = ((batch.pairs.len() + 1024) * CORE_PASSES, 0);
        while spent < budget && self.cores.find(batch.pairs, movers) {
            self.strained.clear();
            for (place, &index) in batch.discs.iter().enumerate() {
                if std::mem::take(&mut movers[index as usize].is_strained) {
                    self.strained.push(place);
                }
            }
            spent += batch.pairs.len();
            for _ in 0..CORE_PASSES {
                let needed = self.cores.ease(movers);
                for &place in &self.strained {
                    let (index, pack) = (batch.discs[place], &mut self.packs[place / PACK]);
                    let (disc, mover) = (&mut discs[index as usize], &mut movers[index as usize]);
                    mover.shift = capped(mover.shift, mover.reach);
                    pack.keep_out_of_walls(place % PACK, index, disc, mover, step);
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
    fn enlist(self, braking: bool, step: &Step) {
        self.pack.enlist(
            self.indexes,
            self.motions,
            &mut Survey::default(),
            self.part,
            step,
            |mover, _| {
                if braking || mover.is_fast() { -1.0 } else { mover.reach * mover.reach }
            },
        );
        *self.loads = [0.0; PACK];
    }

    /// Moves the pack on, and hands each stray's motion to its mover.
    #[inline(always)]
    fn press_on(&mut self, substep: f32) {
        self.pack.press_on(self.motions, self.loads, substep);
        for (lane, index) in self.pack.strays(self.indexes) {
            let (_, mover) = self.part.get(index);
            mover.set_motion(self.motions[lane]);
            mover.shift = capped(mover.shift, mover.reach);
        }
    }

    /// Sees to the strays, and takes their motions back.
    #[inline(always)]
    fn keep_out_of_walls(self, progress: f32, step: &mut Step) {
        for (lane, index) in self.pack.strays(self.indexes) {
            let (disc, mover) = self.part.get(index);
            self.pack.keep_out_of_walls(lane, index, disc, mover, step);
            self.motions[lane] = mover.motion();
            if step.is_watching && mover.is_fast() {
                step.log.bend(index, mover, progress, mover.shift);
            }
        }
    }
}
