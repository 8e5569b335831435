//! The body solver: discs and spheres on a tile map.
//!
//! In each step the drives act, and pairs that could meet are listed. Discs that may push one
//! another move together in substeps; each of the rest makes one slide along the walls.
//!
//! Passes over discs or pairs are shared among threads when they are long; the pushes are not.
//!
//! Invariant: within a step no disc goes beyond its reach, so the list of pairs is complete.

mod broad_phase;
mod colouring;
mod contacts;
mod continuous_collision;
mod cores;
mod corner_batch;
mod crossings;
mod disc;
mod drive;
mod hash_grid;
mod islands;
mod log;
mod math;
mod nearby_tiles;
mod pair_budget;
mod pair_filter;
mod pairs;
mod simd_batch;
mod solver_body;
mod step;
mod substeps;
mod team;
mod terrain;
#[cfg(test)]
mod tests;
mod tile_contacts;
mod vertical;
mod walls;

use drive::{LONGEST_STEP, Timestep};
use fearless_simd::Level;
use islands::Islands;
use log::Log;
use pair_filter::PairFilter;
use sidle_format::Map;
use solver_body::SolverBody;
use step::{SolverStep, Stage};
use substeps::SubstepSolver;
use team::Team;
use terrain::StaticWorld;

use crate::world::occupancy::Occupancy;

pub(crate) use disc::{Disc, DiscContact, DiscDrive};

pub(crate) use drive::unhindered;
pub(crate) use vertical::ground_under;

/// Scratch space for moving bodies. No answer depends on what it holds.
#[derive(Default)]
pub(crate) struct DiscSolver {
    /// The vector instructions to use, if not the best that the processor has.
    level: Option<Level>,
    bodies: Vec<SolverBody>,
    pair_filter: PairFilter,
    islands: Islands,
    substeps: SubstepSolver,
    log: Log,
    team: Team<Log>,
}

impl DiscSolver {
    /// Takes carried discs all their way, and appends what they met. Nothing is pushed, so one step
    /// is as good as many.
    pub fn carry(
        &mut self,
        discs: &mut [Disc],
        map: &Map,
        occupancy: &Occupancy,
        meetings: &mut Vec<DiscContact>,
    ) {
        self.advance(discs, map, occupancy, LONGEST_STEP, meetings);
    }

    /// Moves the discs through one tick, and appends what they met.
    pub fn advance(
        &mut self,
        discs: &mut [Disc],
        map: &Map,
        occupancy: &Occupancy,
        seconds: f32,
        meetings: &mut Vec<DiscContact>,
    ) {
        let (steps, world) = (Timestep::of(seconds), StaticWorld { map, occupancy });
        let Self { level, bodies, pair_filter, islands, substeps, log, team } = self;
        let level = level.unwrap_or_else(Level::new);
        bodies.resize(discs.len(), SolverBody::default());
        let step = SolverStep { world, seconds: steps.seconds, level, is_watching: false, log };
        let mut stage = Stage { discs, bodies, step, team };
        for _ in 0..steps.count {
            stage.each_part(|part, _| {
                for (_, (disc, body)) in part.all() {
                    *body = SolverBody::launch(disc, world, steps);
                }
            });
            let filtered = pair_filter.find(stage.discs, stage.bodies, level);
            stage.step.is_watching = !filtered.watching.is_empty();
            if !filtered.colliding.is_empty() {
                islands.sort(&filtered.colliding, stage.bodies);
                islands.groups().for_each(|group| substeps.solve(group, &mut stage));
            }
            stage.each_part(|part, step| {
                simd_batch::travel_alone(part, step);
                for (index, (disc, body)) in part.all() {
                    body.land(index, disc, step);
                }
            });
            stage.step.log.find_crossings(
                stage.team,
                &filtered.watching,
                stage.discs,
                stage.bodies,
            );
            stage.step.log.flush(meetings);
        }
    }
}
