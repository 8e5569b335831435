//! Moves discs on at their pace and keeps them out of the walls, sixteen at a time.
//!
//! A pack is kept field by field, and its loops over every lane neither branch nor look anything
//! up, so the compiler does their turns at once. Discs that need more than their nook are strays,
//! and are seen to one by one.

use fearless_simd::dispatch;
use glam::Vec2;

use super::Disc;
use super::corner_batch::CornerBatch;
use super::math::{larger, pick, smaller};
use super::nearby_tiles::{NearbyTiles, TileCorner};
use super::solver_body::SolverBody;
use super::step::{Part, SolverStep};
use super::terrain::LocalTerrain;
use super::walls::{Normals, SHORTEST_HOP, deflect, is_hop};

pub(super) const BATCH: usize = 16;

/// Up to this load a disc keeps its pace.
const EASY_LOAD: f32 = 0.005;
/// At this load it loses all of it.
const FULL_LOAD: f32 = 0.05;

/// A [`SolverBody::motion`] for each lane, which the movers lack until they are handed it.
pub(super) type Motions = [[f32; 4]; BATCH];
/// The farthest that one contact has moved each in this substep, in radii of the smaller disc.
pub(super) type Loads = [f32; BATCH];

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct SimdBatch {
    /// Each one's shift when the last substep ended, which is clear of the walls.
    anchors: [Vec2; BATCH],
    /// The two parts of each one's [`NearbyTiles`].
    corners: [Vec2; BATCH],
    solids: [u32; BATCH],
    /// What each was last against.
    walls: [Normals; BATCH],
    radii: [f32; BATCH],
    /// The share of its pace that a load may take. One that was at rest is only being pushed, and
    /// would be a wall to the pusher if it held back.
    yields: [f32; BATCH],
    /// The square of the longest shift that doesn't make it a stray; negative if any does.
    limits: [f32; BATCH],
    /// From its mean velocity to its velocity at the end of the step.
    gains: [Vec2; BATCH],
    /// 1 for each that strayed in this substep.
    scalar_lanes: [u32; BATCH],
}

impl SimdBatch {
    /// Takes in these discs, and finds the nook that each is heading for. `limit` is as in `limits`.
    #[inline(always)]
    pub fn load(
        &mut self,
        indexes: &[u32],
        motions: &mut Motions,
        corners: &mut CornerBatch,
        part: &mut Part,
        step: &SolverStep,
        limit: impl Fn(&SolverBody, NearbyTiles) -> f32,
    ) {
        for (lane, &index) in (0..BATCH).zip(indexes) {
            let (disc, body) = part.get(index);
            corners.enter(lane, disc, body);
            (motions[lane], self.anchors[lane]) = (body.motion(), body.shift);
            (self.radii[lane], self.yields[lane]) = (body.radius, f32::from(body.travel > 0.0));
            self.gains[lane] = disc.momentum.velocity - body.pace;
        }
        let seconds = step.seconds;
        dispatch!(step.level, _ => corners.find_corners(seconds));
        (0..BATCH)
            .for_each(|lane| step.world.occupancy.prefetch_square(corners.tile_corner(lane).first));
        for (lane, &index) in (0..BATCH).zip(indexes) {
            let (disc, body) = part.get(index);
            let tiles = body.surroundings(disc, corners.tile_corner(lane), step.world);
            self.set_tiles(lane, tiles);
            self.limits[lane] = limit(body, tiles);
        }
    }

    #[inline(always)]
    fn tiles(&self, lane: usize) -> NearbyTiles {
        NearbyTiles { corner: self.corners[lane], solid: self.solids[lane] }
    }

    #[inline(always)]
    fn set_tiles(&mut self, lane: usize, tiles: NearbyTiles) {
        (self.corners[lane], self.solids[lane]) = (tiles.corner, tiles.solid);
    }

    pub fn anchor(&self, lane: usize) -> Vec2 {
        self.anchors[lane]
    }

    /// Moves each on as far as its load allows, and holds all but the strays off the walls.
    #[inline(always)]
    pub fn integrate(&mut self, motions: &mut Motions, loads: &mut Loads, seconds: f32) {
        for (lane, motion) in motions.iter_mut().enumerate() {
            let [x, y, pace_x, pace_y] = *motion;
            let relief = (loads[lane] - EASY_LOAD) * (1.0 / (FULL_LOAD - EASY_LOAD));
            let pace =
                Vec2::new(pace_x, pace_y) * (1.0 - smaller(larger(relief, 0.0), self.yields[lane]));
            let (shift, tiles) = (Vec2::new(x, y) + pace * seconds, self.tiles(lane));
            let stays = tiles.covers(shift) & (shift.length_squared() <= self.limits[lane]);
            let (end, walls) = tiles.hold(self.anchors[lane], shift, self.radii[lane]);
            let is_held = stays & !tiles.is_clear();
            let (shift, pace) =
                (pick(is_held, end, shift), pick(is_held, deflect(pace, walls, 0.0), pace));
            *motion = [shift.x, shift.y, pace.x, pace.y];
            loads[lane] = 0.0;
            self.anchors[lane] = pick(stays, shift, self.anchors[lane]);
            self.walls[lane] =
                [pick(is_held, walls[0], Vec2::ZERO), pick(is_held, walls[1], Vec2::ZERO)];
            self.scalar_lanes[lane] = u32::from(!stays);
        }
    }

    /// The lane and the index of each stray.
    #[inline(always)]
    pub fn scalar_lanes<'a>(
        &self,
        indexes: &'a [u32],
    ) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        let mut bits = (0..BATCH).fold(0, |bits, lane| bits | self.scalar_lanes[lane] << lane);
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
        body: &mut SolverBody,
        step: &mut SolverStep,
    ) {
        let (anchor, known) = (self.anchors[lane], self.tiles(lane));
        let (way, is_covered) = (body.shift - anchor, known.covers(body.shift));
        if is_covered || (known.is_known() && disc.is_plain() && is_hop(way)) {
            if !is_covered {
                self.set_tiles(lane, LocalTerrain::new(step.world, disc).tiles(body.shift));
            }
            self.walls[lane] = Normals::default();
            if !(is_covered && known.is_clear()) {
                (body.shift, self.walls[lane]) =
                    self.tiles(lane).hold(anchor, body.shift, body.radius);
                body.pace = deflect(body.pace, self.walls[lane], 0.0);
            }
            // A slow one's whole way is judged at the end.
            if body.is_fast() {
                step.report_contacts(index, disc, anchor, body.shift);
            }
        } else {
            body.shift = anchor;
            self.walls[lane] = body.slide(index, disc, way, step);
            if known.is_known() {
                let tile_corner =
                    TileCorner::near(disc.at, disc.momentum.remainder, body.radius, body.shift);
                self.set_tiles(lane, body.surroundings(disc, tile_corner, step.world));
            }
        }
        self.anchors[lane] = body.shift;
    }

    /// Gives a disc that has been pushing the velocity that the step has left it with.
    #[inline(always)]
    pub fn finish(
        &self,
        lane: usize,
        index: u32,
        disc: &mut Disc,
        body: &SolverBody,
        step: &mut SolverStep,
    ) {
        let from = if body.is_carried() { Vec2::ZERO } else { disc.momentum.remainder };
        if !body.is_fast() {
            step.report_contacts(index, disc, from, body.shift);
        }
        if !body.is_carried() {
            let achieved = (body.shift - from) * (1.0 / step.seconds);
            disc.momentum.velocity =
                if body.coasts { body.pace + self.gains[lane] } else { achieved };
            disc.momentum.deflect(self.walls[lane], 0.0);
        }
    }
}

/// Makes the whole step of each disc that has nobody to push.
pub(super) fn travel_alone(part: &mut Part, step: &mut SolverStep) {
    let (mut batch, mut corners, mut motions, mut loads) =
        <(SimdBatch, CornerBatch, Motions, Loads)>::default();
    let (mut rest, mut indexes) = (part.indexes(), [0; BATCH]);
    loop {
        let mut count = 0;
        while count < BATCH
            && let Some(index) = rest.next()
        {
            indexes[count] = index;
            count += usize::from(part.get(index).1.substeps == 0);
        }
        if count == 0 {
            return;
        }
        batch.load(&indexes[..count], &mut motions, &mut corners, part, step, |body, tiles| {
            if (body.travel <= SHORTEST_HOP) | tiles.is_clear() { f32::INFINITY } else { -1.0 }
        });
        dispatch!(step.level, _ => batch.integrate(&mut motions, &mut loads, step.seconds));
        for (lane, &index) in indexes[..count].iter().enumerate() {
            let (disc, body) = part.get(index);
            if batch.scalar_lanes[lane] != 0 {
                body.slide(index, disc, body.pace * step.seconds, step);
                continue;
            }
            let from = std::mem::replace(&mut body.shift, batch.anchors[lane]);
            disc.momentum.deflect(batch.walls[lane], 0.0);
            step.report_contacts(index, disc, from, body.shift);
        }
    }
}
