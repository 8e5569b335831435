//! Picks out, from the discs that are near each other, those that collide and those that watch.

use super::Disc;
use super::contacts::STRIDE;
use super::grid::{Bound, Patience};
use super::islands::{FEWEST_SUBSTEPS, MOST_SUBSTEPS};
use super::lanes::{larger, smaller};
use super::mover::{LEEWAY, Mover};
use super::neighbours::Neighbours;
use super::terrain::SKIN;

/// The most pairs worth listing for each disc. A packed crowd makes three or four.
const PAIRS_PER_DISC: usize = 32;
/// So many more are affordable in any case.
const SPARE_PAIRS: usize = 1 << 15;
/// While there are too many pairs, reaches are cut to each of these in turn, in radii.
const REINS: [f32; 4] = [128.0, 16.0, 4.0, 1.5];
/// If that is not enough, it is a heap: each disc meets only this many from a row of cells.
const PATIENCE: usize = 12;
/// A vast heap gets less patience, down to 1, to stay near this many pairs.
const HEAP_PAIRS: usize = 1 << 17;

/// Pairs of discs, each with the earlier one first.
#[derive(Default)]
pub(super) struct Links {
    pub colliding: Vec<[u32; 2]>,
    /// Those whose meeting is to be reported.
    pub watching: Vec<[u32; 2]>,
    neighbours: Neighbours,
}

impl Links {
    /// Also gives each mover the reach and the substeps that its own pairs call for.
    pub fn find(&mut self, discs: &[Disc], movers: &mut [Mover]) {
        let budget = discs.len() * PAIRS_PER_DISC + SPARE_PAIRS;
        self.find_neighbours(discs, movers, budget);
        self.colliding.clear();
        self.watching.clear();
        // The list grows as blows are foreseen.
        let mut next = 0;
        while let Some(&[a, b]) = self.neighbours.pairs.get(next) {
            next += 1;
            let pair = [a.min(b), a.max(b)];
            let [a, b] = pair.map(|index| index as usize);
            let (one, other, first, second) = (&discs[a], &discs[b], &movers[a], &movers[b]);
            if one.owner == other.owner {
                continue;
            }
            if one.watches(other) {
                self.watching.push(pair);
            }
            let blocked = one.blocked_by.meets(other.tags) || other.blocked_by.meets(one.tags);
            let level = larger(first.feet, second.feet) < smaller(first.top, second.top) - SKIN;
            if !blocked || !level || first.give + second.give == 0.0 {
                continue;
            }
            self.colliding.push(pair);
            let travel = first.travel + second.travel;
            let hurried = travel
                > smaller(first.radius, second.radius) * (STRIDE * f32::from(FEWEST_SUBSTEPS));
            let outrun = larger(first.travel - second.reach, second.travel - first.reach) > 0.0;
            if hurried | outrun {
                self.prepare_for_blow(pair, movers, budget);
            }
            for index in [a, b] {
                movers[index].substeps = movers[index].substeps.max(FEWEST_SUBSTEPS);
            }
        }
    }

    #[inline(never)]
    fn prepare_for_blow(&mut self, pair: [u32; 2], movers: &mut [Mover], budget: usize) {
        let [one, other] = pair.map(|index| &movers[index as usize]);
        let travel = one.travel + other.travel;
        let blow =
            travel - larger(one.start.distance(other.start) - (one.radius + other.radius), 0.0);
        if blow <= 0.0 {
            return;
        }
        let strides = (travel / (STRIDE * smaller(one.radius, other.radius))) as u8;
        for (index, by) in [(pair[0], other.travel), (pair[1], one.travel)] {
            let mover = &mut movers[index as usize];
            mover.substeps = mover.substeps.max(strides.min(MOST_SUBSTEPS - 1) + 1);
            // One that is struck needs room to fly off, and to know who is there.
            if smaller(blow, by) > mover.reach
                && !mover.is_carried()
                && self.neighbours.pairs.len() < budget
            {
                mover.reach = by + LEEWAY * mover.radius;
                self.neighbours.widen(bound(index, mover));
            }
        }
    }

    /// A crowd so fast for its size that everyone could meet everyone is slowed down.
    fn find_neighbours(&mut self, discs: &[Disc], movers: &mut [Mover], budget: usize) {
        let mut reins = REINS.into_iter();
        self.neighbours.place(discs, bounds(movers));
        while !self.neighbours.pair_up(Patience::ENDLESS, budget) {
            let too_far = |radii: &f32| movers.iter().any(|m| m.reach > radii * m.radius);
            let Some(radii) = reins.find(too_far) else {
                let in_heap = (HEAP_PAIRS / discs.len()).clamp(1, PATIENCE);
                self.neighbours.pair_up(Patience { usual: PATIENCE, in_heap }, usize::MAX);
                return;
            };
            for mover in movers.iter_mut().filter(|mover| !mover.is_carried()) {
                mover.rein_in(radii * mover.radius);
            }
            self.neighbours.place(discs, bounds(movers));
        }
    }
}

fn bounds(movers: &[Mover]) -> impl Iterator<Item = Bound> {
    movers.iter().enumerate().map(|(index, mover)| bound(index as u32, mover))
}

#[inline]
fn bound(disc: u32, mover: &Mover) -> Bound {
    Bound { at: mover.start, radius: mover.radius + mover.reach + SKIN, disc }
}
