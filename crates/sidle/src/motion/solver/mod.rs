//! The body solver: discs and spheres on a tile map.

mod disc;
mod drive;
mod meetings;
mod terrain;
mod vertical;
mod walls;

use glam::{IVec2, Vec2};
use sidle_format::{Map, TagSet};

pub(crate) use disc::{Disc, Drive, Meeting};
pub use disc::{Form, Momentum, Physique};
pub(crate) use drive::unhindered;
pub(crate) use vertical::ground_under;

use crate::space::occupancy::Occupancy;
use drive::Steps;
use terrain::{SKIN, Scenery, Terrain};

/// Scratch space for moving bodies. No answer depends on what it holds.
#[derive(Default)]
pub(crate) struct Solver {
    shifts: Vec<Vec2>,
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
        for _ in 0..steps.count {
            self.shifts.clear();
            for disc in discs.iter_mut() {
                let supported = vertical::is_supported(disc, disc.ground(map));
                let pace = drive::drive(disc, supported, steps);
                self.shifts.push(pace * steps.seconds);
            }
            self.collide(discs, steps.seconds, meetings);
            for ((index, disc), &way) in (0..).zip(discs.iter_mut()).zip(&self.shifts) {
                travel(index, disc, way, scenery, steps.seconds, meetings);
            }
        }
    }

    fn collide(&mut self, discs: &mut [Disc], seconds: f32, meetings: &mut Vec<Meeting>) {
        for b in 0..discs.len() {
            for a in 0..b {
                let (one, other) = (discs[a], discs[b]);
                if one.owner == other.owner
                    || one.top() <= other.height
                    || other.top() <= one.height
                {
                    continue;
                }
                let before = other.at - one.at;
                let apart = before + self.shifts[b] - self.shifts[a];
                let span = one.physique.radius + other.physique.radius;
                let wanted = one.partners.meets(other.tags) || other.partners.meets(one.tags);
                if wanted && meetings::closest_approach(before, apart) <= span + SKIN {
                    meetings.push(Meeting::Discs(a as u32, b as u32));
                }
                let give = [one, other]
                    .map(|disc| if disc.is_carried() { 0.0 } else { 1.0 / disc.physique.mass });
                let collide = one.blocked_by.meets(other.tags) || other.blocked_by.meets(one.tags);
                if collide && apart.length() < span && give != [0.0; 2] {
                    let push =
                        apart.normalize_or(Vec2::X) * (span - apart.length()) / (give[0] + give[1]);
                    for (index, push) in [(a, -push * give[0]), (b, push * give[1])] {
                        self.shifts[index] += push;
                        discs[index].momentum.velocity += push / seconds;
                    }
                }
            }
        }
    }
}

fn travel(
    index: u32,
    disc: &mut Disc,
    way: Vec2,
    scenery: Scenery,
    seconds: f32,
    meetings: &mut Vec<Meeting>,
) {
    let (mut terrain, mut momentum) = (Terrain::new(scenery, disc), disc.momentum);
    if disc.is_carried() {
        terrain.notice(index, terrain.start, terrain.start + way, meetings);
        return disc.at += way;
    }
    if terrain.is_wall(IVec2::ZERO) {
        return disc.at += terrain.way_out();
    }
    let fast = momentum.velocity.length() > vertical::SLOWEST_BOUNCE;
    let bounce = if fast { disc.physique.bounce } else { 0.0 };
    let shift = terrain.slide(momentum.remainder, way, bounce, |terrain, from, to, normals| {
        momentum.velocity = walls::deflect(momentum.velocity, normals, bounce);
        momentum.spin = walls::deflect(momentum.spin, normals, bounce);
        if terrain.disc.partners != TagSet::NONE {
            terrain.notice(index, from, to, meetings);
        }
    });
    (disc.height, disc.momentum) = (terrain.feet, momentum);
    disc.displace(shift);
    vertical::fall(disc, disc.ground(scenery.map), seconds);
}
