//! The body solver: discs and spheres on a tile map.
//!
//! In each step the drives act, and a broad phase lists the pairs that could touch. Discs that may
//! push one another move together in substeps; each of the rest makes one slide along the walls.
//! It all runs on one thread, since pairs must be solved in order and little else takes long.
//!
//! Invariant: within a step no disc goes beyond its reach, so the list of pairs is complete.

mod broad_phase;
mod clearance;
mod colouring;
mod contacts;
mod continuous_collision;
mod cores;
mod crossings;
mod disc;
mod drive;
mod hash_grid;
mod islands;
mod math;
mod nearby_tiles;
mod pair_budget;
mod pair_filter;
mod pairs;
mod simd_batch;
mod solver_body;
mod step;
mod substeps;
mod terrain;
#[cfg(test)]
mod tests;
mod tile_contacts;
mod vertical;
mod walls;

use crossings::Bend;
use drive::{LONGEST_STEP, Timestep};
use fearless_simd::Level;
use glam::IVec2;
use islands::Islands;
use pair_filter::PairFilter;
use rustc_hash::FxHashSet;
use sidle_format::{Map, TagSet};
use solver_body::SolverBody;
use step::SolverStep;
use substeps::SubstepSolver;
use terrain::StaticWorld;

use crate::world::occupancy::Occupancy;

pub(crate) use clearance::{Clearance, Fliers};
pub(crate) use disc::{Disc, DiscContact, DiscDrive};

pub(crate) use drive::unhindered;

/// Scratch space for moving bodies. No answer depends on what it has held.
#[derive(Default)]
pub(crate) struct DiscSolver {
    /// An input: for an owner, cells whose Cell actors don't block it, whatever their tags.
    pub passable: FxHashSet<(u32, IVec2)>,
    /// The vector instructions to use, if not the best that the processor has.
    level: Option<Level>,
    bodies: Vec<SolverBody>,
    pair_filter: PairFilter,
    islands: Islands,
    substeps: SubstepSolver,
    bends: Vec<Bend>,
    /// Empty unless some discs are absent.
    ranks: Vec<u32>,
}

impl DiscSolver {
    /// Has it treat its discs as it would among so many more, which they don't meet.
    /// `ranks` are the indexes that its own would then have, which seed the order of their pairs.
    pub fn count_absent(&mut self, absent: usize, ranks: &[u32]) {
        self.ranks.clear();
        self.ranks.extend_from_slice(ranks);
        self.pair_filter.count_absent(absent);
    }

    /// Has no push depend on these tags, which only say who asks about touches.
    pub fn set_marks(&mut self, marks: TagSet) {
        self.pair_filter.set_marks(marks);
    }

    /// Whether the latest step came up against a limit, where those that were absent would have counted.
    pub fn was_limited(&self) -> bool {
        self.pair_filter.was_limited()
    }

    /// Takes carried discs all their way, and appends what they met. Nothing is pushed, so one step
    /// is as good as many.
    pub fn carry(
        &mut self,
        discs: &mut [Disc],
        map: &Map,
        occupancy: &Occupancy,
        contacts: &mut Vec<DiscContact>,
    ) {
        self.advance(discs, map, occupancy, LONGEST_STEP, contacts);
    }

    /// Moves the discs through one tick, and appends what they met.
    pub fn advance(
        &mut self,
        discs: &mut [Disc],
        map: &Map,
        occupancy: &Occupancy,
        seconds: f32,
        contacts: &mut Vec<DiscContact>,
    ) {
        let Self { passable: _, level, bodies, pair_filter, islands, substeps, bends, ranks } =
            self;
        let steps = Timestep::of(seconds);
        let world = StaticWorld { map, occupancy, passable: &self.passable };
        let level = level.unwrap_or_else(Level::new);
        let step = &mut SolverStep {
            world,
            seconds: steps.seconds,
            level,
            is_watching: false,
            contacts,
            bends,
        };
        bodies.resize(discs.len(), SolverBody::default());
        for _ in 0..steps.count {
            for (index, (disc, body)) in discs.iter_mut().zip(&mut *bodies).enumerate() {
                let rank = ranks.get(index).copied().unwrap_or(index as u32);
                *body = SolverBody { rank, ..SolverBody::launch(disc, world, steps) };
            }
            pair_filter.find(discs, bodies, level);
            step.is_watching = !pair_filter.watching.is_empty();
            if !pair_filter.colliding.is_empty() {
                islands.sort(&pair_filter.colliding, bodies, !ranks.is_empty());
                islands.groups().for_each(|group| substeps.solve(group, discs, bodies, step));
            }
            simd_batch::move_lone_discs(discs, bodies, step);
            for (index, (disc, body)) in (0..).zip(discs.iter_mut().zip(&*bodies)) {
                body.land(index, disc, step);
            }
            step.report_crossings(&pair_filter.watching, discs, bodies);
        }
    }
}
