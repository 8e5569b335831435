//! Finds what a disc met on its way.

use glam::{IVec2, Vec2};
use sidle_format::TagSet;

use super::lanes::{larger, smaller};
use super::mover::Mover;
use super::terrain::{SKIN, Terrain, cells_between, from_cell, inner_radius};
use super::{Disc, Meeting};
use crate::observe::Among;

/// How many of the latest meetings are searched for a duplicate.
const RECENT: usize = 8;

/// Where a disc was at some part of the step, when it was not on a straight way.
#[derive(Clone, Copy)]
pub(super) struct Bend {
    disc: u32,
    progress: f32,
    shift: Vec2,
}

/// What is noted while discs move.
pub(super) struct Log<'a> {
    pub meetings: &'a mut Vec<Meeting>,
    pub bends: &'a mut Vec<Bend>,
    /// Whether any two discs are near enough to meet and want to hear of it.
    pub is_watching: bool,
}

impl Log<'_> {
    fn report(&mut self, meeting: Meeting) {
        if !self.meetings.iter().rev().take(RECENT).any(|&known| known == meeting) {
            self.meetings.push(meeting);
        }
    }

    #[inline]
    pub fn discs_met(&mut self, [a, b]: [u32; 2], discs: &[Disc]) {
        if discs[a as usize].watches(&discs[b as usize]) {
            self.report(Meeting::Discs(a, b));
        }
    }

    #[inline]
    pub fn bend(&mut self, disc: u32, progress: f32, shift: Vec2) {
        if self.is_watching && progress < 1.0 {
            self.bends.push(Bend { disc, progress, shift });
        }
    }

    /// Once all have landed, reports the pairs that touched at some time on their ways.
    pub fn find_crossings(&mut self, pairs: &[[u32; 2]], discs: &[Disc], movers: &[Mover]) {
        self.bends.sort_unstable_by_key(|bend| {
            (bend.disc, [bend.progress, bend.shift.x, bend.shift.y].map(f32::to_bits))
        });
        for &pair in pairs {
            let [(low, high), (other_low, other_high)] = pair.map(|index| {
                let (disc, mover) = (&discs[index as usize], &movers[index as usize]);
                (smaller(mover.feet, disc.height), larger(mover.top, disc.top()))
            });
            if larger(low, other_low) < smaller(high, other_high) - SKIN && self.cross(pair, movers)
            {
                self.report(Meeting::Discs(pair[0], pair[1]));
            }
        }
        self.bends.clear();
    }

    /// Follows two discs from bend to bend, between which both go straight.
    fn cross(&self, pair: [u32; 2], movers: &[Mover]) -> bool {
        let [one, other] = pair.map(|disc| &movers[disc as usize]);
        let mut trails = pair.map(|disc| {
            let bends = &self.bends[self.bends.partition_point(|bend| bend.disc < disc)..];
            let end = Bend { disc, progress: 1.0, shift: movers[disc as usize].shift };
            bends.iter().copied().take_while(move |bend| bend.disc == disc).chain([end]).peekable()
        });
        let (mut now, mut shifts, apart) = (0.0, [Vec2::ZERO; 2], other.start - one.start);
        while let [Some(first), Some(second)] = trails.each_mut().map(|trail| trail.peek().copied())
        {
            let (then, from) = (smaller(first.progress, second.progress), shifts[1] - shifts[0]);
            for (side, bend) in [first, second].into_iter().enumerate() {
                shifts[side] = match trails[side].next_if(|bend| bend.progress <= then) {
                    Some(_) => bend.shift,
                    None => shifts[side].lerp(bend.shift, (then - now) / (bend.progress - now)),
                };
            }
            let miss = closest_approach(apart + from, apart + (shifts[1] - shifts[0]));
            if miss <= one.radius + other.radius + SKIN {
                return true;
            }
            now = then;
        }
        false
    }
}

impl Terrain<'_> {
    /// Like [`Self::notice`], between two shifts that may be far apart.
    pub fn notice_along(&self, index: u32, from: Vec2, to: Vec2, log: &mut Log) {
        if self.disc.partners == TagSet::NONE {
            return;
        }
        let pieces = (from.distance(to) / self.disc.physique.radius.max(1.0)).min(1e5) as u32 + 1;
        let shift = |piece: u32| from.lerp(to, piece as f32 / pieces as f32);
        (0..pieces).for_each(|piece| self.notice(index, shift(piece), shift(piece + 1), log));
    }

    /// Reports the tiles and Cell actors that the disc met between two shifts.
    pub fn notice(&self, index: u32, from: Vec2, to: Vec2, log: &mut Log) {
        let Disc { partners, blocked_by, physique, .. } = *self.disc;
        if partners == TagSet::NONE {
            return;
        }
        let (from, to) = (self.start + from, self.start + to);
        let (outer, inner) = (physique.radius + SKIN, inner_radius(physique.radius));
        for cell in cells_between(from.min(to) - outer, from.max(to) + outer) {
            let place = self.origin + cell;
            if !self.scenery.occupancy.tags(place).meets(partners) {
                continue;
            }
            let distance = distance_to_cell(from, to, cell);
            if distance > outer {
                continue;
            }
            let tile = self.scenery.map.tile(place).map(|tile| tile.tags).unwrap_or_default();
            if tile.meets(partners) && self.is_wall(cell) {
                log.report(Meeting::Tile(index, place));
            }
            // What it can rest against is met at a touch. The rest it must overlap, or a ball as
            // wide as its lane would eat from the lanes on both sides.
            let among = if distance <= inner { Among::All } else { Among::Blockers(blocked_by) };
            let met = self.scenery.occupancy.contents(place).iter().any(|&(stamp, count)| {
                count > u32::from(stamp.tags == tile)
                    && stamp.tags.meets(partners)
                    && among.includes(stamp.tags)
            });
            if met && self.is_level_with_occupants(cell) {
                log.report(Meeting::Occupants(index, place, among));
            }
        }
    }
}

/// How near to the origin a point comes on its way from `from` to `to`.
#[inline]
pub(super) fn closest_approach(from: Vec2, to: Vec2) -> f32 {
    let way = to - from;
    match (from.dot(way) < 0.0, to.dot(way) > 0.0) {
        (true, true) => from.perp_dot(way).abs() / way.length(),
        (true, false) => to.length(),
        (false, _) => from.length(),
    }
}

fn distance_to_cell(from: Vec2, to: Vec2, cell: IVec2) -> f32 {
    let (way, offset) = (to - from, (from + to) * 0.5 - cell.as_vec2());
    let crosses = offset.abs().cmple(way.abs() * 0.5 + 0.5).all()
        && offset.perp_dot(way).abs() <= way.abs().element_sum() * 0.5;
    if crosses {
        return 0.0;
    }
    let corners = [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)]
        .map(|corner| cell.as_vec2() + Vec2::from(corner))
        .map(|corner| closest_approach(from - corner, to - corner));
    let ends = [from, to].map(|end| from_cell(end, cell).length());
    corners.into_iter().chain(ends).fold(f32::INFINITY, f32::min)
}
