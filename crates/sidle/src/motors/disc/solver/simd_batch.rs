//! Integrates discs and keeps them out of the walls, sixteen at a time.
//!
//! A batch is a structure of arrays, and its loops over the lanes neither branch nor look anything
//! up, so they vectorise. A disc that may touch more than its [`NearbyTiles`] takes a scalar path.

use fearless_simd::dispatch;
use glam::{IVec2, Vec2};

use super::Disc;
use super::math::{larger, pick, smaller};
use super::nearby_tiles::{NearbyTiles, TileCorner};
use super::solver_body::SolverBody;
use super::step::SolverStep;
use super::terrain::LocalTerrain;
use super::walls::{Normals, SHORTEST_HOP, deflect, is_hop};
use crate::model::RowMask;

pub(super) const BATCH: usize = 16;

/// Up to this load a disc keeps its pace.
const EASY_LOAD: f32 = 0.005;
/// At this load it loses all of it.
const FULL_LOAD: f32 = 0.05;

/// A [`SolverBody::motion`] for each lane, which is newer than the body's own.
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
    /// The square of the longest shift that needs no scalar path; negative if all do.
    limits: [f32; BATCH],
    /// From its mean velocity to its velocity at the end of the step.
    gains: [Vec2; BATCH],
}

impl SimdBatch {
    /// Takes in these discs, and finds the tiles that each is heading for. `limit` is as in `limits`.
    #[inline(always)]
    pub fn load(
        &mut self,
        indexes: &[u32],
        motions: &mut Motions,
        discs: &[Disc],
        bodies: &[SolverBody],
        step: &SolverStep,
        limit: impl Fn(&SolverBody, NearbyTiles) -> f32,
    ) {
        let [mut starts, mut remainders] = [[Vec2::ZERO; BATCH]; 2];
        for (lane, &index) in (0..BATCH).zip(indexes) {
            let (disc, body) = (&discs[index as usize], &bodies[index as usize]);
            (starts[lane], remainders[lane]) = (body.start, disc.momentum.remainder);
            (motions[lane], self.anchors[lane]) = (body.motion(), body.shift);
            (self.radii[lane], self.yields[lane]) = (body.radius, f32::from(body.travel > 0.0));
            self.gains[lane] = disc.momentum.velocity - body.pace;
        }
        let seconds = step.seconds;
        let (corners, firsts, overlaps) = dispatch!(step.level, _ => {
            let mut found = ([Vec2::ZERO; BATCH], [IVec2::ZERO; BATCH], [0; BATCH]);
            for lane in 0..BATCH {
                let [x, y, pace_x, pace_y] = motions[lane];
                let way = Vec2::new(pace_x, pace_y) * seconds;
                let aim = Vec2::new(x, y) + pick(is_hop(way), way, Vec2::ZERO);
                let TileCorner { corner, first, overlapped } =
                    TileCorner::near(starts[lane], remainders[lane], self.radii[lane], aim);
                (found.0[lane], found.1[lane], found.2[lane]) = (corner, first, overlapped);
            }
            found
        });
        firsts.iter().for_each(|&first| step.world.occupancy.prefetch_square(first));
        for (lane, &index) in (0..BATCH).zip(indexes) {
            let (disc, body) = (&discs[index as usize], &bodies[index as usize]);
            let corner = TileCorner {
                corner: corners[lane],
                first: firsts[lane],
                overlapped: overlaps[lane],
            };
            let tiles = body.surroundings(disc, corner, step.world);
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

    /// Those that it last ended against.
    pub fn walls(&self, lane: usize) -> Normals {
        self.walls[lane]
    }

    /// Moves each on as far as its load allows, and holds it off the walls. Gives the lanes that
    /// it couldn't hold, which need the scalar path.
    #[inline(always)]
    pub fn integrate(&mut self, motions: &mut Motions, loads: &mut Loads, seconds: f32) -> RowMask {
        let mut scalar = [0_u32; BATCH];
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
            scalar[lane] = u32::from(!stays);
        }
        RowMask::from_bits((0..BATCH).fold(0, |bits, lane| bits | scalar[lane] << lane).into())
    }

    /// The scalar path: brings a body from its anchor as near to its shift as the walls allow.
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
            // A slow one's contacts are found once, in `finish`.
            if body.is_fast() {
                step.report_contacts(index, disc, anchor, body.shift);
            }
        } else {
            body.shift = anchor;
            self.walls[lane] = body.slide(index, disc, way, step);
            if known.is_known() {
                let corner =
                    TileCorner::near(disc.at, disc.momentum.remainder, body.radius, body.shift);
                self.set_tiles(lane, body.surroundings(disc, corner, step.world));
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
pub(super) fn move_lone_discs(
    discs: &mut [Disc],
    bodies: &mut [SolverBody],
    step: &mut SolverStep,
) {
    let (mut batch, mut motions, mut loads) = <(SimdBatch, Motions, Loads)>::default();
    let mut rest = 0..discs.len();
    let mut indexes = [0; BATCH];
    loop {
        let mut count = 0;
        while count < BATCH
            && let Some(index) = rest.next()
        {
            indexes[count] = index as u32;
            count += usize::from(bodies[index].substeps == 0);
        }
        if count == 0 {
            return;
        }
        batch.load(&indexes[..count], &mut motions, discs, bodies, step, |body, tiles| {
            if (body.travel <= SHORTEST_HOP) | tiles.is_clear() { f32::INFINITY } else { -1.0 }
        });
        let seconds = step.seconds;
        let scalar = dispatch!(step.level, _ => batch.integrate(&mut motions, &mut loads, seconds));
        for (lane, &index) in indexes[..count].iter().enumerate() {
            let (disc, body) = (&mut discs[index as usize], &mut bodies[index as usize]);
            if scalar.has(lane) {
                body.slide(index, disc, body.pace * seconds, step);
                continue;
            }
            let from = std::mem::replace(&mut body.shift, batch.anchors[lane]);
            disc.momentum.deflect(batch.walls[lane], 0.0);
            step.report_contacts(index, disc, from, body.shift);
        }
    }
}
