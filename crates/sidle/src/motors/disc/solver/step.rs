//! What the passes of a step work on.

use std::ops::Range;

use fearless_simd::Level;
use glam::Vec2;
use sidle_format::TagSet;

use super::Disc;
use super::log::Log;
use super::solver_body::SolverBody;
use super::team::{Team, ranges};
use super::terrain::{LocalTerrain, StaticWorld};

/// What every move in a step shares.
pub(super) struct SolverStep<'a> {
    pub world: StaticWorld<'a>,
    pub seconds: f32,
    pub level: Level,
    /// Whether any two discs are near enough to meet and want to hear of it.
    pub is_watching: bool,
    pub log: &'a mut Log,
}

impl SolverStep<'_> {
    /// Reports the tiles and Cell actors that a disc met between two shifts.
    #[inline(always)]
    pub fn report_contacts(&mut self, index: u32, disc: &Disc, from: Vec2, to: Vec2) {
        if disc.partners != TagSet::NONE {
            LocalTerrain::new(self.world, disc).report_contacts(index, from, to, self.log);
        }
    }
}

/// The discs of one share, each with its mover.
pub(super) struct Part<'a> {
    first: usize,
    discs: &'a mut [Disc],
    bodies: &'a mut [SolverBody],
}

impl Part<'_> {
    pub fn indexes(&self) -> Range<u32> {
        self.first as u32..(self.first + self.discs.len()) as u32
    }

    #[inline]
    pub fn all(&mut self) -> impl Iterator<Item = (u32, (&mut Disc, &mut SolverBody))> {
        self.indexes().zip(self.discs.iter_mut().zip(&mut *self.bodies))
    }

    #[inline(always)]
    pub fn get(&mut self, index: u32) -> (&mut Disc, &mut SolverBody) {
        let place = index as usize - self.first;
        (&mut self.discs[place], &mut self.bodies[place])
    }
}

/// Every disc, each with its mover.
pub(super) struct Stage<'a> {
    pub discs: &'a mut [Disc],
    pub bodies: &'a mut [SolverBody],
    pub step: SolverStep<'a>,
    pub team: &'a mut Team<Log>,
}

impl Stage<'_> {
    /// Works through all the discs, in even shares.
    #[inline(always)]
    pub fn each_part(&mut self, work: impl Fn(&mut Part, &mut SolverStep) + Sync) {
        let jobs = ranges(self.discs.len()).map(|range| (range.end, ()));
        self.share(jobs, |(), part, step| work(part, step));
    }

    /// Each job comes with the index at which its discs end.
    #[inline(always)]
    pub fn share<J: Send>(
        &mut self,
        jobs: impl ExactSizeIterator<Item = (usize, J)>,
        work: impl Fn(J, &mut Part, &mut SolverStep) + Sync,
    ) {
        let (mut discs, mut bodies, mut next) = (&mut *self.discs, &mut *self.bodies, 0);
        let jobs = jobs.map(|(end, job)| {
            let first = std::mem::replace(&mut next, end);
            let discs = discs.split_off_mut(..end - first).unwrap_or_default();
            let bodies = bodies.split_off_mut(..end - first).unwrap_or_default();
            (job, Part { first, discs, bodies })
        });
        let SolverStep { world, seconds, level, is_watching, .. } = self.step;
        self.team.run(self.step.log, jobs, |(job, mut part), log| {
            work(job, &mut part, &mut SolverStep { world, seconds, level, is_watching, log });
        });
    }
}
