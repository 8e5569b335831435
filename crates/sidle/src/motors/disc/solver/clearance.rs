//! A step for a disc that has nothing near it, without the solver.
//!
//! Invariant: it ends where the solver would have put it.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;
use sidle_format::{Map, TagSet};

use super::drive::{Timestep, drive};
use super::math::{larger, rounded, smaller};
use super::solver_body::{LEEWAY, SolverBody};
use super::terrain::{StaticWorld, cells_between};
use super::{Disc, DiscDrive};
use crate::model::{Body, Intent, Momentum, Physique, Pose, RowMask, Unhindered};
use crate::world::occupancy::Occupancy;

/// The map is wound round a square of this side. Cells that share a place only send a disc to the solver.
const SIDE: usize = 256;
/// A disc that may cover more than this isn't worth marking.
const WIDEST: f32 = 16.0;
/// So that those of one kind would have filled at most three of the broad phase's layers.
const SMALLEST: f32 = 1.0 / 16.0;

/// A map with more cells than this for each flier is quicker looked at where each one is.
const CELLS_A_FLIER: usize = 16;

/// The cells from which a small disc might meet something.
#[derive(Default)]
pub(crate) struct Clearance {
    /// Near one of the solver's discs.
    is_near: Vec<bool>,
    /// Near anything at all that a flier minds, by the occupancy's bytes. Empty if the map is too large to be worth it.
    hazards: Vec<u8>,
    /// The same, before each hazard is spread to the cells round it.
    centres: Vec<u8>,
    /// Always empty.
    passable: FxHashSet<(u32, IVec2)>,
}

#[inline]
fn place(cell: IVec2) -> usize {
    cell.y as usize % SIDE * SIDE + cell.x as usize % SIDE
}

impl Clearance {
    /// Marks all that these discs may come near in a tick, for so many fliers that heed some tags.
    /// `None` if none can fly free in it.
    pub fn mark<'a>(
        &'a mut self,
        discs: &[Disc],
        (fliers, heeded): (usize, TagSet),
        map: &'a Map,
        occupancy: &'a Occupancy,
        seconds: f32,
    ) -> Option<Airspace<'a>> {
        let steps = Timestep::of(seconds);
        if steps.count > 1 {
            return None;
        }
        self.hazards.clear();
        if map.cells().len() <= fliers * CELLS_A_FLIER {
            self.find_hazards(heeded, map, occupancy);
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
                return None;
            }
            for cell in cells_between(disc.at - range, disc.at + range) {
                self.is_near[place(cell)] = true;
                if let Some(hazard) = self.hazards.get_mut(occupancy.index(cell)) {
                    *hazard = 1;
                }
            }
        }
        Some(Airspace { clearance: self, map, occupancy, seconds })
    }

    fn find_hazards(&mut self, heeded: TagSet, map: &Map, occupancy: &Occupancy) {
        let (width, centres) = (map.size().x as usize, &mut self.centres);
        // A row of hazards, and one more, lie beyond each end.
        let (pitch, margin) = (width + 1, width + 2);
        centres.clear();
        centres.resize(margin, 1);
        occupancy.find_hazards(heeded, centres);
        if !map.is_flat() {
            let rows = centres[margin..].chunks_mut(pitch).zip(map.cells().chunks(width));
            for (centre, &kind) in rows.flat_map(|(centres, kinds)| centres.iter_mut().zip(kinds)) {
                *centre |= u8::from(map.kinds()[usize::from(kind)].height.to_bits() != 0);
            }
        }
        self.hazards.resize(centres.len() - margin, 0);
        centres.resize(centres.len() + margin, 1);
        for row in [0, pitch, 2 * pitch].map(|first| &centres[first..]) {
            let threes = row.iter().zip(&row[1..]).zip(&row[2..]);
            for (hazard, ((left, centre), right)) in self.hazards.iter_mut().zip(threes) {
                *hazard |= left | centre | right;
            }
        }
    }
}

/// What a [`Clearance`] has left free.
pub(crate) struct Airspace<'a> {
    clearance: &'a Clearance,
    map: &'a Map,
    occupancy: &'a Occupancy,
    seconds: f32,
}

/// Up to 64 neighbouring rows of a table of bodies.
pub(crate) struct Fliers<'t> {
    pub intents: &'t [Intent],
    pub poses: &'t mut [Pose],
    pub bodies: &'t mut [Body],
    pub ways: &'t mut [Unhindered],
    /// Takes the place and the momentum with which each that flies began the tick.
    pub starts: &'t mut [(Vec2, Momentum); RowMask::ROWS],
}

impl Airspace<'_> {
    /// Moves through the tick those of some rows that stay on level ground, among cells that aren't
    /// marked and hold none of the tags that they have `heeded`. Gives the others.
    pub fn cross(
        &self,
        mut fliers: Fliers,
        among: RowMask,
        heeded: impl Fn(usize) -> TagSet,
    ) -> RowMask {
        self.cruise(&mut fliers, among).such_that(|row| {
            let disc = Disc::untagged(&fliers.poses[row], &fliers.bodies[row], fliers.intents[row]);
            !(self.is_clear(&disc, heeded(row)) && fly(disc, &mut fliers, row, self.seconds))
        })
    }

    /// The commonest case, in a loop that calls nothing: a velocity, on plain floor, with no hazard near.
    #[inline(never)]
    fn cruise(&self, fliers: &mut Fliers, among: RowMask) -> RowMask {
        let (hazards, seconds) = (&self.clearance.hazards[..], self.seconds);
        let (last, pitch) = ((self.map.size() - 1).as_vec2(), self.map.size().x as usize + 1);
        // With one length for all, no row's bounds need a check.
        let count = fliers.intents.len().min(RowMask::ROWS);
        let fliers = &mut Fliers {
            intents: &fliers.intents[..count],
            poses: &mut fliers.poses[..count],
            bodies: &mut fliers.bodies[..count],
            ways: &mut fliers.ways[..count],
            starts: fliers.starts,
        };
        let mut left = RowMask::NONE;
        for row in (0..count).filter(|&row| among.has(row)) {
            let disc = Disc::untagged(&fliers.poses[row], &fliers.bodies[row], fliers.intents[row]);
            let (cell, _) = rounded(disc.at);
            // As bits, what is negative or isn't a number is too large.
            let has_flown = matches!(disc.drive, DiscDrive::Velocity(_))
                && disc.at.x.to_bits() <= last.x.to_bits()
                && disc.at.y.to_bits() <= last.y.to_bits()
                && disc.height.to_bits() == 0
                && hazards.get(cell.y as usize * pitch + cell.x as usize) == Some(&0)
                && fly(disc, fliers, row, seconds);
            if !has_flown {
                left |= RowMask::only(row);
            }
        }
        left
    }

    fn is_clear(&self, disc: &Disc, heeded: TagSet) -> bool {
        let (cell, _) = rounded(disc.at);
        let is_level =
            |x, y| self.map.height(cell + IVec2::new(x, y)).to_bits() == disc.height.to_bits();
        disc.at.abs().cmplt(Vec2::splat(1e6)).all()
            && !self.clearance.is_near[place(cell)]
            && self.occupancy.is_clear_around(cell, heeded)
            && match self.map.is_flat_near(cell) {
                true => is_level(0, 0),
                false => (-1..=1).all(|y| (-1..=1).all(|x| is_level(x, y))),
            }
    }
}

/// Moves one that is on level ground with nothing within a cell, unless it is too big or too fast for that to be enough.
#[inline(always)]
fn fly(mut disc: Disc, fliers: &mut Fliers, row: usize, seconds: f32) -> bool {
    let Disc { at, momentum, physique: Physique { radius, bounce, climb, .. }, .. } = disc;
    // All that the solver would have let it reach must be within that cell.
    let room = smaller(0.48, 0.98 - (1.0 + LEEWAY) * radius);
    let is_slow = |pace: Vec2| pace.length_squared() * (seconds * seconds) < room * room;
    let is_plain = (SMALLEST.to_bits()..=0.5_f32.to_bits()).contains(&radius.to_bits())
        && bounce.to_bits() | climb.to_bits() | momentum.rise.to_bits() == 0;
    if !is_plain || !is_slow(momentum.velocity) {
        return false;
    }
    let pace = match disc.drive {
        DiscDrive::Velocity(velocity) => disc.take_velocity(velocity),
        _ => drive(&mut disc, true, Timestep { count: 1, seconds }),
    };
    if !is_slow(pace) {
        return false;
    }
    disc.displace(momentum.remainder + pace * seconds);
    if let DiscDrive::Velocity(_) = disc.drive {
        fliers.ways[row] = Unhindered { driven: disc.at - at, free: disc.at - at };
    }
    let Momentum { velocity, spin, remainder, .. } = disc.momentum;
    let kept = &mut fliers.bodies[row].momentum;
    fliers.starts[row] = (at, *kept);
    (kept.velocity, kept.spin, kept.remainder) = (velocity, spin, remainder);
    fliers.poses[row].at = disc.at;
    true
}
