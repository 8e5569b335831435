//! The body solver: discs and spheres on a tile map.
//!
//! In each step the drives act, and pairs that could meet are listed. Discs that may push one
//! another move together in substeps; each of the rest makes one slide along the walls.
//!
//! Invariant: within a step no disc goes beyond its reach, so the list of pairs is complete.

mod brakes;
mod buckets;
mod contacts;
mod cores;
mod crowd;
mod disc;
mod drive;
mod grid;
mod islands;
mod lanes;
mod links;
mod meetings;
mod mover;
mod neighbours;
mod nook;
mod pairs;
mod terrain;
#[cfg(test)]
mod tests;
mod vertical;
mod walls;

use sidle_format::Map;

pub(crate) use disc::{Disc, Drive, Meeting};
pub use disc::{Form, Momentum, Physique};
pub(crate) use drive::unhindered;
pub(crate) use vertical::ground_under;

use crate::space::occupancy::Occupancy;
use crowd::Crowd;
use drive::Steps;
use islands::Islands;
use links::Links;
use meetings::{Bend, Log};
use mover::{Mover, Step};
use nook::Nook;
use terrain::Scenery;

/// Scratch space for moving bodies. No answer depends on what it holds.
#[derive(Default)]
pub(crate) struct Solver {
    movers: Vec<Mover>,
    /// By disc. Looked up in a pass of their own, in which no lookup waits for another.
    nooks: Vec<Option<Nook>>,
    links: Links,
    islands: Islands,
    crowd: Crowd,
    bends: Vec<Bend>,
}

impl Solver {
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
        let log = Log { meetings, bends: &mut self.bends, is_watching: false };
        let mut step = Step { scenery, seconds: steps.seconds, log };
        let Self { movers, nooks, links, islands, crowd, .. } = self;
        for _ in 0..steps.count {
            movers.clear();
            movers.extend(discs.iter_mut().map(|disc| Mover::launch(disc, scenery, steps)));
            links.find(discs, movers);
            nooks.clear();
            nooks.extend(discs.iter().zip(&*movers).map(|(disc, mover)| {
                mover.surroundings(disc, mover.pace * steps.seconds, scenery)
            }));
            step.log.is_watching = !links.watching.is_empty();
            if !links.colliding.is_empty() {
                islands.sort(&links.colliding, movers);
                islands
                    .batches()
                    .for_each(|batch| crowd.solve(batch, discs, movers, nooks, &mut step));
            }
            for (index, (disc, mover)) in discs.iter_mut().zip(&mut *movers).enumerate() {
                if mover.substeps == 0 {
                    mover.travel_alone(index as u32, disc, nooks[index], &mut step);
                }
                mover.land(disc, &step);
            }
            step.log.find_crossings(&links.watching, discs, movers);
        }
    }
}
