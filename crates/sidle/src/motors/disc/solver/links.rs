//! Picks out, from the discs that are near each other, those that collide and those that watch.

use fearless_simd::Level;

use super::Disc;
use super::contacts::STRIDE;
use super::islands::{FEWEST_SUBSTEPS, MOST_SUBSTEPS};
use super::lanes::{larger, smaller};
use super::mover::{LEEWAY, Mover};
use super::neighbours::Neighbours;
use super::patience::Patience;
use super::team::{Agenda, Team, share_size};
use super::terrain::SKIN;

/// The most pairs worth listing for each disc. A packed crowd makes three or four.
const PAIRS_PER_DISC: usize = 32;
/// So many more are affordable in any case.
const SPARE_PAIRS: usize = 1 << 15;
/// While there are too many pairs, reaches are cut to each of these in turn, in radii. If that is
/// not enough, there is a heap.
const REINS: [f32; 4] = [128.0, 16.0, 4.0, 1.5];

/// Pairs of discs, each with the earlier one first.
#[derive(Default)]
pub(super) struct Links {
    pub colliding: Vec<[u32; 2]>,
    /// Those whose meeting is to be reported.
    pub watching: Vec<[u32; 2]>,
    /// The colliding ones that are yet to be prepared for a blow.
    hasty: Vec<[u32; 2]>,
}

impl Links {
    fn add(&mut self, pairs: &[[u32; 2]], discs: &[Disc], movers: &[Mover]) {
        let movers = &movers[..discs.len()];
        for &pair in pairs {
            let (a, b) = (pair[0] as usize, pair[1] as usize);
            let (one, other, first, second) = (&discs[a], &discs[b], &movers[a], &movers[b]);
            if one.owner == other.owner {
                continue;
            }
            if one.watches(other) {
                self.watching.push(pair);
            }
            let blocked = one.blocked_by.meets(other.tags) || other.blocked_by.meets(one.tags);
            let level = larger(first.feet, second.feet) < smaller(first.top, second.top) - SKIN;
            if blocked && level && !(first.is_carried() && second.is_carried()) {
                if is_hasty(first, second) {
                    self.hasty.push(pair);
                }
                self.colliding.push(pair);
            }
        }
    }
}

impl Agenda for Links {
    fn append(&mut self, later: &mut Self) {
        self.colliding.append(&mut later.colliding);
        self.watching.append(&mut later.watching);
        self.hasty.append(&mut later.hasty);
    }
}

/// Whether two are too fast for the fewest substeps, or one could knock the other beyond its reach.
#[inline]
fn is_hasty(one: &Mover, other: &Mover) -> bool {
    let most = smaller(one.radius, other.radius) * (STRIDE * f32::from(FEWEST_SUBSTEPS));
    one.travel + other.travel > most || one.travel > other.reach || other.travel > one.reach
}

#[derive(Default)]
pub(super) struct Linker {
    pub links: Links,
    team: Team<Links>,
    neighbours: Neighbours,
}

impl Linker {
    /// Also gives each mover the reach and the substeps that a blow calls for.
    pub fn find(&mut self, discs: &[Disc], movers: &mut [Mover], level: Level) -> &Links {
        let budget = discs.len() * PAIRS_PER_DISC + SPARE_PAIRS;
        self.find_neighbours(discs, movers, budget, level);
        self.links.colliding.clear();
        self.links.watching.clear();
        // The neighbours grow as blows are foreseen.
        let mut done = 0;
        while let pairs @ [_, ..] = &self.neighbours.pairs.all()[done..] {
            done += pairs.len();
            let jobs = pairs.chunks(share_size(pairs.len()));
            self.team.run(&mut self.links, jobs, |pairs, links| links.add(pairs, discs, movers));
            for pair in self.links.hasty.drain(..) {
                self.neighbours.prepare_for_blow(pair, movers, budget);
            }
        }
        &self.links
    }

    /// A crowd so fast for its size that everyone could meet everyone is slowed down.
    fn find_neighbours(
        &mut self,
        discs: &[Disc],
        movers: &mut [Mover],
        budget: usize,
        level: Level,
    ) {
        let mut reins = REINS.into_iter();
        self.neighbours.place(discs, movers);
        while !self.neighbours.pair_up(Patience::Endless, budget, level) {
            let too_far = |radii: &f32| movers.iter().any(|m| m.reach > radii * m.radius);
            let Some(radii) = reins.find(too_far) else {
                self.neighbours.pair_up(Patience::short(discs.len()), usize::MAX, level);
                return;
            };
            for mover in movers.iter_mut().filter(|mover| !mover.is_carried()) {
                mover.rein_in(radii * mover.radius);
            }
            self.neighbours.place(discs, movers);
        }
    }
}

impl Neighbours {
    fn prepare_for_blow(&mut self, pair: [u32; 2], movers: &mut [Mover], budget: usize) {
        let [one, other] = pair.map(|index| &movers[index as usize]);
        let travel = one.travel + other.travel;
        let blow =
            travel - larger(one.start.distance(other.start) - (one.radius + other.radius), 0.0);
        // An earlier blow may have given them the reach that this one needs.
        if blow <= 0.0 || !is_hasty(one, other) {
            return;
        }
        let strides = (travel / (STRIDE * smaller(one.radius, other.radius))) as u8;
        for (index, by) in [(pair[0], other.travel), (pair[1], one.travel)] {
            let mover = &mut movers[index as usize];
            mover.substeps = mover.substeps.max(strides.min(MOST_SUBSTEPS - 1) + 1);
            // One that is struck needs room to fly off, and to know who is there.
            if smaller(blow, by) > mover.reach && !mover.is_carried() && self.pairs.len() < budget {
                let old = mover.bound(index);
                mover.reach = by + LEEWAY * mover.radius;
                self.widen(old, movers);
            }
        }
    }
}
