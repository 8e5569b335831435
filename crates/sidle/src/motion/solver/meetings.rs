//! Finds what a disc met on its way.

use glam::{IVec2, Vec2};
use sidle_format::TagSet;

use super::lanes::{larger, smaller};
use super::mover::Mover;
use super::team::{Findings, Team, share_size};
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
#[derive(Default)]
pub(super) struct Log {
    meetings: Vec<Meeting>,
    bends: Vec<Bend>,
}

impl Findings for Log {
    fn append(&mut self, later: &mut Self) {
        self.meetings.append(&mut later.meetings);
        self.bends.append(&mut later.bends);
    }
}

impl Log {
    #[inline]
    fn report(&mut self, meeting: Meeting) {
        self.meetings.push(meeting);
    }

    /// Hands over the meetings, less those that repeat a recent one.
    pub fn flush(&mut self, meetings: &mut Vec<Meeting>) {
        for meeting in self.meetings.drain(..) {
            if !meetings[meetings.len().saturating_sub(RECENT)..].contains(&meeting) {
                meetings.push(meeting);
            }
        }
    }

    #[inline]
    pub fn discs_met(&mut self, [a, b]: [u32; 2], discs: &[Disc]) {
        if discs[a as usize].watches(&discs[b as usize]) {
            self.report(Meeting::Discs(a, b));
        }
    }

    #[inline]
    pub fn bend(&mut self, disc: u32, mover: &mut Mover, progress: f32, shift: Vec2) {
        if progress < 1.0 {
            mover.has_bent = true;
            self.bends.push(Bend { disc, progress, shift });
        }
    }

    /// Once all have landed, reports the pairs that touched at some time on their ways.
    pub fn find_crossings(
        &mut self,
        team: &mut Team<Self>,
        pairs: &[[u32; 2]],
        discs: &[Disc],
        movers: &[Mover],
    ) {
        let mut bends = std::mem::take(&mut self.bends);
        bends.sort_unstable_by_key(|bend| {
            (bend.disc, bend.progress.to_bits(), bend.shift.x.to_bits(), bend.shift.y.to_bits())
        });
        let way = |disc: u32| {
            let (mover, landed) = (&movers[disc as usize], &discs[disc as usize]);
            Way {
                mover,
                low: smaller(mover.feet, landed.height),
                high: larger(mover.top, landed.top()),
                bends: if mover.has_bent { bends_of(&bends, disc) } else { &[] },
            }
        };
        team.run(self, pairs.chunks(share_size(pairs.len())), |pairs, log| {
            for &[a, b] in pairs {
                if way(a).crosses(way(b)) {
                    log.report(Meeting::Discs(a, b));
                }
            }
        });
        bends.clear();
        self.bends = bends;
    }
}

fn bends_of(sorted: &[Bend], disc: u32) -> &[Bend] {
    let rest = &sorted[sorted.partition_point(|bend| bend.disc < disc)..];
    &rest[..rest.iter().take_while(|bend| bend.disc == disc).count()]
}

/// What is left of a disc's way through the step.
struct Way<'a> {
    mover: &'a Mover,
    /// The lowest that its feet were, and the highest that its top was.
    low: f32,
    high: f32,
    bends: &'a [Bend],
}

impl Way<'_> {
    /// Follows two discs from bend to bend, between which both go straight.
    #[inline]
    fn crosses(mut self, mut other: Self) -> bool {
        if larger(self.low, other.low) >= smaller(self.high, other.high) - SKIN {
            return false;
        }
        let apart = other.mover.start - self.mover.start;
        let span = self.mover.radius + other.mover.radius + SKIN;
        let (mut now, mut own, mut others) = (0.0, Vec2::ZERO, Vec2::ZERO);
        while now < 1.0 {
            let (then, from) = (smaller(self.next().0, other.next().0), others - own);
            (own, others) = (self.go_on(own, now, then), other.go_on(others, now, then));
            if closest_approach(apart + from, apart + (others - own)) <= span {
                return true;
            }
            now = then;
        }
        false
    }

    /// The progress and the shift at its next bend, or at its end.
    #[inline]
    fn next(&self) -> (f32, Vec2) {
        self.bends.first().map_or((1.0, self.mover.shift), |bend| (bend.progress, bend.shift))
    }

    /// From its shift `now` to its shift `then`, which is no later than its next bend.
    #[inline]
    fn go_on(&mut self, shift: Vec2, now: f32, then: f32) -> Vec2 {
        let (progress, next) = self.next();
        if progress > then {
            return shift.lerp(next, (then - now) / (progress - now));
        }
        self.bends.split_off_first();
        next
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
            if self.is_level_with_occupants(cell) {
                self.notice_occupants(index, cell, among, log);
            }
        }
    }

    /// Reports that the disc met these of a cell's occupants, if it wants to hear of any.
    pub fn notice_occupants(&self, index: u32, cell: IVec2, among: Among, log: &mut Log) {
        let place = self.origin + cell;
        let tile = self.scenery.map.tile(place).map(|tile| tile.tags).unwrap_or_default();
        let met = self.scenery.occupancy.contents(place).iter().any(|&(stamp, count)| {
            count > u32::from(stamp.tags == tile)
                && stamp.tags.meets(self.disc.partners)
                && among.includes(stamp.tags)
        });
        if met {
            log.report(Meeting::Occupants(index, place, among));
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
    let mut nearest = smaller(from_cell(from, cell).length(), from_cell(to, cell).length());
    for corner in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
        let corner = cell.as_vec2() + Vec2::from(corner);
        nearest = smaller(closest_approach(from - corner, to - corner), nearest);
    }
    nearest
}
