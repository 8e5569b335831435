//! A step for a disc that has nothing near it, without the solver.
//!
//! Invariant: it ends where the solver would have put it.

use glam::IVec2;
use rustc_hash::FxHashSet;
use sidle_format::Map;

use super::Disc;
use super::drive::Timestep;
use super::math::{larger, rounded};
use super::solver_body::{LEEWAY, SolverBody};
use super::terrain::{StaticWorld, cells_between};
use crate::world::occupancy::Occupancy;

/// The map is wound round a square of this side. Cells that share a place only send a disc to the solver.
const SIDE: usize = 256;
/// A disc that may cover more than this isn't worth marking.
const WIDEST: f32 = 16.0;
/// So that those of one kind would have filled at most three of the broad phase's layers.
const SMALLEST: f32 = 1.0 / 16.0;

/// The cells from which a small disc might meet one of the solver's.
#[derive(Default)]
pub(crate) struct Clearance {
    is_near: Vec<bool>,
    /// Always empty.
    passable: FxHashSet<(u32, IVec2)>,
}

fn place(cell: IVec2) -> usize {
    cell.y as usize % SIDE * SIDE + cell.x as usize % SIDE
}

impl Clearance {
    /// Marks all that these discs may come near in a tick. `false` if no disc can fly free in it.
    pub fn mark(&mut self, discs: &[Disc], map: &Map, occupancy: &Occupancy, seconds: f32) -> bool {
        let steps = Timestep::of(seconds);
        if steps.count > 1 {
            return false;
        }
        let world = StaticWorld { map, occupancy, passable: &self.passable };
        // One that is struck may fly as far as whatever struck it.
        let reaches =
            discs.iter().map(|&disc| SolverBody::launch(&mut { disc }, world, steps).reach);
        let farthest = reaches.fold(0.0, larger);
        self.is_near.clear();
        self.is_near.resize(SIDE * SIDE, false);
        for disc in discs {
            let range = disc.physique.radius * (1.0 + LEEWAY) + farthest + 1.01;
            if range > WIDEST || !(disc.at + range).is_finite() {
                return false;
            }
            for cell in cells_between(disc.at - range, disc.at + range) {
                self.is_near[place(cell)] = true;
            }
        }
        true
    }

    /// Moves a disc through the tick on a flat map, if it stays on the ground among cells that
    /// aren't marked and hold nothing that concerns it. Otherwise the disc is spoilt.
    #[inline(always)]
    pub fn fly(&self, disc: &mut Disc, map: &Map, occupancy: &Occupancy, seconds: f32) -> bool {
        let world = StaticWorld { map, occupancy, passable: &self.passable };
        let (cell, _) = rounded(disc.at);
        let is_simple = disc.is_plain()
            & (disc.physique.radius >= SMALLEST)
            & (disc.height == 0.0)
            & (disc.momentum.rise == 0.0)
            & (disc.at.abs().max_element() < 1e6);
        let heeded = disc.blocked_by | disc.partners;
        if !is_simple || self.is_near[place(cell)] || !occupancy.is_clear_around(cell, heeded) {
            return false;
        }
        let body = SolverBody::launch(disc, world, Timestep { count: 1, seconds });
        disc.displace(body.shift + body.pace * seconds);
        (body.travel < 0.49) & (body.bound(0).radius < 0.99)
    }
}
