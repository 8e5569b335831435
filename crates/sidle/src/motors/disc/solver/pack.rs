//! Moves discs on at their pace and keeps them out of the walls, sixteen at a time.
//!
//! A pack is kept field by field, and its loops over every lane neither branch nor look anything
//! up, so the compiler does their turns at once. Discs that need more than their nook are strays,
//! and are seen to one by one.

use fearless_simd::dispatch;
use glam::Vec2;

use super::Disc;
use super::lanes::{larger, pick, smaller};
use super::mover::Mover;
use super::nook::{Nook, Site};
use super::step::{Part, Step};
use super::survey::Survey;
use super::terrain::Terrain;
use super::walls::{Normals, SHORTEST_HOP, deflect, is_hop};

pub(super) const PACK: usize = 16;

/// Up to this load a disc keeps its pace.
const EASY_LOAD: f32 = 0.005;
/// At this load it loses all of it.
const FULL_LOAD: f32 = 0.05;

/// A [`Mover::motion`] for each lane, which the movers lack until they are handed it.
pub(super) type Motions = [[f32; 4]; PACK];
/// The farthest that one contact has moved each in this substep, in radii of the smaller disc.
pub(super) type Loads = [f32; PACK];

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Pack {
    /// Each one's shift when the last substep ended, which is clear of the walls.
    anchors: [Vec2; PACK],
    /// The two parts of each one's [`Nook`].
    corners: [Vec2; PACK],
    solids: [u32; PACK],
    /// What each was last against.
    walls: [Normals; PACK],
    radii: [f32; PACK],
    /// The share of its pace that a load may take. One that was at rest is only being pushed, and
    /// would be a wall to the pusher if it held back.
    yields: [f32; PACK],
    /// The square of the longest shift that doesn't make it a stray; negative if any does.
    limits: [f32; PACK],
    /// From its mean velocity to its velocity at the end of the step.
    gains: [Vec2; PACK],
    /// 1 for each that strayed in this substep.
    strays: [u32; PACK],
}

impl Pack {
    /// Takes in these discs, and finds the nook that each is heading for. `limit` is as in `limits`.
    #[inline(always)]
    pub fn enlist(
        &mut self,
        indexes: &[u32],
        motions: &mut Motions,
        survey: &mut Survey,
        part: &mut Part,
        step: &Step,
        limit: impl Fn(&Mover, Nook) -> f32,
    ) {
        for (lane, &index) in (0..PACK).zip(indexes) {
            let (disc, mover) = part.get(index);
            survey.enter(lane, disc, mover);
            (motions[lane], self.anchors[lane]) = (mover.motion(), mover.shift);
            (self.radii[lane], self.yields[lane]) = (mover.radius, f32::from(mover.travel > 0.0));
            self.gains[lane] = disc.momentum.velocity - mover.pace;
        }
        let seconds = step.seconds;
        dispatch!(step.level, _ => survey.find_sites(seconds));
        (0..PACK).for_each(|lane| step.scenery.occupancy.prefetch_square(survey.site(lane).first));
        for (lane, &index) in (0..PACK).zip(indexes) {
            let (disc, mover) = part.get(index);
            let nook = mover.surroundings(disc, survey.site(lane), step.scenery);
            self.set_nook(lane, nook);
            self.limits[lane] = limit(mover, nook);
        }
    }

    #[inline(always)]
    fn nook(&self, lane: usize) -> Nook {
        Nook { corner: self.corners[lane], solid: self.solids[lane] }
    }

    #[inline(always)]
    fn set_nook(&mut self, lane: usize, nook: Nook) {
        (self.corners[lane], self.solids[lane]) = (nook.corner, nook.solid);
    }

    pub fn anchor(&self, lane: usize) -> Vec2 {
        self.anchors[lane]
    }

    /// Moves each on as far as its load allows, and holds all but the strays off the walls.
    #[inline(always)]
    pub fn press_on(&mut self, motions: &mut Motions, loads: &mut Loads, seconds: f32) {
        for (lane, motion) in motions.iter_mut().enumerate() {
            let [x, y, pace_x, pace_y] = *motion;
            let relief = (loads[lane] - EASY_LOAD) * (1.0 / (FULL_LOAD - EASY_LOAD));
            let pace =
                Vec2::new(pace_x, pace_y) * (1.0 - smaller(larger(relief, 0.0), self.yields[lane]));
            let (shift, nook) = (Vec2::new(x, y) + pace * seconds, self.nook(lane));
            let stays = nook.covers(shift) & (shift.length_squared() <= self.limits[lane]);
            let (end, walls) = nook.hold(self.anchors[lane], shift, self.radii[lane]);
            let is_held = stays & !nook.is_clear();
            let (shift, pace) =
                (pick(is_held, end, shift), pick(is_held, deflect(pace, walls, 0.0), pace));
            *motion = [shift.x, shift.y, pace.x, pace.y];
            loads[lane] = 0.0;
            self.anchors[lane] = pick(stays, shift, self.anchors[lane]);
            self.walls[lane] =
                [pick(is_held, walls[0], Vec2::ZERO), pick(is_held, walls[1], Vec2::ZERO)];
            self.strays[lane] = u32::from(!stays);
        }
    }

    /// The lane and the index of each stray.
    #[inline(always)]
    pub fn strays<'a>(&self, indexes: &'a [u32]) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        let mut bits = (0..PACK).fold(0, |bits, lane| bits | self.strays[lane] << lane);
        std::iter::from_fn(move || {
            let lane = bits.trailing_zeros() as usize;
            bits &= bits.wrapping_sub(1);
            Some((lane, *indexes.get(lane)?))
        })
    }

    /// Brings a mover from its anchor as near to its shift as the walls allow.
    #[inline(never)]
    pub fn keep_out_of_walls(
        &mut self,
        lane: usize,
        index: u32,
        disc: &mut Disc,
        mover: &mut Mover,
        step: &mut Step,
    ) {
        let (anchor, known) = (self.anchors[lane], self.nook(lane));
        let (way, is_covered) = (mover.shift - anchor, known.covers(mover.shift));
        if is_covered || (known.is_known() && disc.is_plain() && is_hop(way)) {
            if !is_covered {
                self.set_nook(lane, Terrain::new(step.scenery, disc).nook(mover.shift));
            }
            self.walls[lane] = Normals::default();
            if !(is_covered && known.is_clear()) {
                (mover.shift, self.walls[lane]) =
                    self.nook(lane).hold(anchor, mover.shift, mover.radius);
                mover.pace = deflect(mover.pace, self.walls[lane], 0.0);
            }
            // A slow one's whole way is judged at the end.
            if mover.is_fast() {
                step.notice(index, disc, anchor, mover.shift);
            }
        } else {
            mover.shift = anchor;
            self.walls[lane] = mover.slide(index, disc, way, step);
            if known.is_known() {
                let site = Site::near(disc.at, disc.momentum.remainder, mover.radius, mover.shift);
                self.set_nook(lane, mover.surroundings(disc, site, step.scenery));
            }
        }
        self.anchors[lane] = mover.shift;
    }

    /// Gives a disc that has been pushing the velocity that the step has left it with.
    #[inline(always)]
    pub fn finish(&self, lane: usize, index: u32, disc: &mut Disc, mover: &Mover, step: &mut Step) {
        let from = if mover.is_carried() { Vec2::ZERO } else { disc.momentum.remainder };
        if !mover.is_fast() {
            step.notice(index, disc, from, mover.shift);
        }
        if !mover.is_carried() {
            let achieved = (mover.shift - from) * (1.0 / step.seconds);
            disc.momentum.velocity =
                if mover.coasts { mover.pace + self.gains[lane] } else { achieved };
            disc.momentum.deflect(self.walls[lane], 0.0);
        }
    }
}

/// Makes the whole step of each disc that has nobody to push.
pub(super) fn travel_alone(part: &mut Part, step: &mut Step) {
    let (mut pack, mut survey, mut motions, mut loads) =
        <(Pack, Survey, Motions, Loads)>::default();
    let (mut rest, mut indexes) = (part.indexes(), [0; PACK]);
    loop {
        let mut count = 0;
        while count < PACK
            && let Some(index) = rest.next()
        {
            indexes[count] = index;
            count += usize::from(part.get(index).1.substeps == 0);
        }
        if count == 0 {
            return;
        }
        pack.enlist(&indexes[..count], &mut motions, &mut survey, part, step, |mover, nook| {
            if (mover.travel <= SHORTEST_HOP) | nook.is_clear() { f32::INFINITY } else { -1.0 }
        });
        dispatch!(step.level, _ => pack.press_on(&mut motions, &mut loads, step.seconds));
        for (lane, &index) in indexes[..count].iter().enumerate() {
            let (disc, mover) = part.get(index);
            if pack.strays[lane] != 0 {
                mover.slide(index, disc, mover.pace * step.seconds, step);
                continue;
            }
            let from = std::mem::replace(&mut mover.shift, pack.anchors[lane]);
            disc.momentum.deflect(pack.walls[lane], 0.0);
            step.notice(index, disc, from, mover.shift);
        }
    }
}
