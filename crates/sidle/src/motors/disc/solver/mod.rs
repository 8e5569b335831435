//! The body solver: discs and spheres on a tile map.
//!
//! In each step the drives act, and pairs that could meet are listed. Discs that may push one
//! another move together in substeps; each of the rest makes one slide along the walls.
//!
//! Passes over discs or pairs are shared among threads when they are long; the pushes are not.
//!
//! Invariant: within a step no disc goes beyond its reach, so the list of pairs is complete.

mod brakes;
mod contacts;
mod cores;
mod crossings;
mod crowd;
mod disc;
mod drive;
mod grid;
mod islands;
mod lanes;
mod links;
mod log;
mod meetings;
mod mover;
mod neighbours;
mod nook;
mod pack;
mod pairs;
mod patience;
mod rounds;
mod step;
mod survey;
mod team;
mod terrain;
#[cfg(test)]
mod tests;
mod vertical;
mod walls;

use crowd::Crowd;
use drive::{LONGEST_STEP, Steps};
use fearless_simd::Level;
use islands::Islands;
use links::Linker;
use log::Log;
use mover::Mover;
use sidle_format::Map;
use step::{Stage, Step};
use team::Team;
use terrain::Scenery;

use crate::world::occupancy::Occupancy;

pub(crate) use disc::{Disc, Drive, Meeting};

pub(crate) use drive::unhindered;
pub(crate) use vertical::ground_under;

/// Scratch space for moving bodies. No answer depends on what it holds.
#[derive(Default)]
pub(crate) struct Solver {
    /// The vector instructions to use, if not the best that the processor has.
    level: Option<Level>,
    movers: Vec<Mover>,
    linker: Linker,
    islands: Islands,
    crowd: Crowd,
    log: Log,
    team: Team<Log>,
}

impl Solver {
    /// Takes carried discs all their way, and appends what they met. Nothing is pushed, so one step
    /// is as good as many.
    pub fn carry(
        &mut self,
        discs: &mut [Disc],
        map: &Map,
        occupancy: &Occupancy,
        meetings: &mut Vec<Meeting>,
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
        meetings: &mut Vec<Meeting>,
    ) {
        let (steps, scenery) = (Steps::of(seconds), Scenery { map, occupancy });
        let Self { level, movers, linker, islands, crowd, log, team } = self;
        let level = level.unwrap_or_else(Level::new);
        movers.resize(discs.len(), Mover::default());
        let step = Step { scenery, seconds: steps.seconds, level, is_watching: false, log };
        let mut stage = Stage { discs, movers, step, team };
        for _ in 0..steps.count {
            stage.each_part(|part, _| {
                for (_, (disc, mover)) in part.all() {
                    *mover = Mover::launch(disc, scenery, steps);
                }
            });
            let links = linker.find(stage.discs, stage.movers, level);
            stage.step.is_watching = !links.watching.is_empty();
            if !links.colliding.is_empty() {
                islands.sort(&links.colliding, stage.movers);
                islands.batches().for_each(|batch| crowd.solve(batch, &mut stage));
            }
            stage.each_part(|part, step| {
                pack::travel_alone(part, step);
                for (index, (disc, mover)) in part.all() {
                    mover.land(index, disc, step);
                }
            });
            stage.step.log.find_crossings(stage.team, &links.watching, stage.discs, stage.movers);
            stage.step.log.flush(meetings);
        }
    }
}
