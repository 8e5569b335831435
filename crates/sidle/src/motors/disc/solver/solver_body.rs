//! A disc's state during one step. Its `shift` is its displacement, and its `pace` its mean velocity.

use glam::{IVec2, Vec2};

use super::Disc;
use super::drive::{TOP_SPEED, Timestep, capped, drive};
use super::hash_grid::BoundingCircle;
use super::math::{larger, smaller};
use super::nearby_tiles::{NearbyTiles, TileCorner};
use super::step::SolverStep;
use super::terrain::{LocalTerrain, SKIN, StaticWorld};
use super::vertical::{SLOWEST_BOUNCE, fall, is_supported};
use super::walls::{Normals, deflect};
use crate::model::Among;

/// How far a disc may be jostled in a step beyond its own travel, in radii.
pub(super) const LEEWAY: f32 = 0.25;
/// How fast a body leaves a wall that its centre is inside, in cells a second.
const ESCAPE_SPEED: f32 = 10.0;

/// One cache line, laid out so that [`Self::motion`] and [`Self::shape`] are each one load.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct SolverBody {
    /// How far it has come from `start`.
    pub shift: Vec2,
    /// Its mean velocity for the step, as walls and contacts have left it.
    pub pace: Vec2,
    pub start: Vec2,
    pub radius: f32,
    /// 1 over its mass; 0 if it can't be pushed.
    pub inverse_mass: f32,
    pub bounce: f32,
    /// How far it would go unhindered.
    pub travel: f32,
    /// How far it may go. Its neighbours are known no farther out.
    pub reach: f32,
    /// The height of its feet when the step began.
    pub feet: f32,
    /// The height of its top then.
    pub top: f32,
    /// Its index, had no disc been left out of the solver.
    pub rank: u32,
    /// See [`Disc::keeps_momentum`].
    pub coasts: bool,
    /// How many substeps it moves in; 0 if it has nobody to push.
    pub substeps: u8,
    /// Whether its core is to be parted from another.
    pub is_strained: bool,
}

impl SolverBody {
    /// Applies the disc's drive.
    #[inline(always)]
    pub fn launch(disc: &mut Disc, world: StaticWorld, steps: Timestep) -> Self {
        let (physique, before) = (disc.physique, disc.momentum.velocity);
        // Only friction asks, and the ground is costly to find.
        let supported = disc.keeps_momentum() && is_supported(disc, disc.ground(world.map));
        let pace = drive(disc, supported, steps);
        let travel = pace.length() * steps.seconds;
        // One that was being pushed along may well be pushed as far again.
        let farthest = larger(travel, smaller(before.length(), TOP_SPEED) * steps.seconds);
        let (shift, inverse_mass, reach) = match disc.is_carried() {
            true => (Vec2::ZERO, 0.0, travel),
            false => (
                disc.momentum.remainder,
                1.0 / physique.mass.clamp(1e-20, 1e20),
                farthest + LEEWAY * physique.radius,
            ),
        };
        Self {
            shift,
            pace,
            start: disc.at,
            radius: physique.radius,
            inverse_mass,
            bounce: physique.bounce,
            travel,
            reach,
            feet: disc.height,
            top: disc.top(),
            rank: 0,
            coasts: disc.keeps_momentum(),
            substeps: 0,
            is_strained: false,
        }
    }

    #[inline]
    pub fn is_carried(&self) -> bool {
        self.inverse_mass == 0.0
    }

    /// Whether it may go so far that its contacts can't be found from its start and end alone.
    #[inline]
    pub fn is_fast(&self) -> bool {
        self.reach > self.radius
    }

    /// Two whose drives set their velocities don't bounce, or they would never rest on each other.
    #[inline]
    pub fn bounce_with(&self, other: &Self) -> f32 {
        larger(self.bounce, other.bounce) * f32::from(self.coasts | other.coasts)
    }

    /// Its shift and its pace.
    #[inline(always)]
    pub fn motion(&self) -> [f32; 4] {
        [self.shift.x, self.shift.y, self.pace.x, self.pace.y]
    }

    #[inline(always)]
    pub fn set_motion(&mut self, motion: [f32; 4]) {
        [self.shift.x, self.shift.y, self.pace.x, self.pace.y] = motion;
    }

    /// Its start, radius and give.
    #[inline(always)]
    pub fn shape(&self) -> [f32; 4] {
        [self.start.x, self.start.y, self.radius, self.inverse_mass]
    }

    /// All that it can cover, as the disc with this index.
    #[inline]
    pub fn bound(&self, disc: u32) -> BoundingCircle {
        BoundingCircle { at: self.start, radius: self.radius + self.reach + SKIN, disc }
    }

    /// Slows it so that it goes no farther than `reach`.
    pub fn limit_reach(&mut self, reach: f32) {
        if self.travel > reach {
            (self.pace, self.travel) = (self.pace * (reach / self.travel), reach);
        }
        self.reach = smaller(self.reach, reach);
    }

    /// All the walls that matter for moves that end near `corner`, if that is so simple.
    #[inline(always)]
    pub fn surroundings(&self, disc: &Disc, corner: TileCorner, world: StaticWorld) -> NearbyTiles {
        if disc.is_plain() {
            let tiles = corner.tiles(world, disc, disc.height);
            if tiles.buries(self.shift) { NearbyTiles::UNKNOWN } else { tiles }
        } else if self.is_carried()
            || LocalTerrain::new(world, disc).is_clear(self.shift, self.radius + 0.5)
        {
            NearbyTiles::clear_round(self.shift)
        } else {
            NearbyTiles::UNKNOWN
        }
    }

    /// Moves it along `way` as far as the terrain allows, and reports what it meets. Gives the
    /// walls that it ends against.
    #[inline(never)]
    pub fn slide(
        &mut self,
        index: u32,
        disc: &mut Disc,
        way: Vec2,
        step: &mut SolverStep,
    ) -> Normals {
        let mut terrain = LocalTerrain::new(step.world, disc);
        let mut momentum = disc.momentum;
        let mut walls = Normals::default();
        if self.is_carried() {
            terrain.report_contacts_along(index, self.shift, self.shift + way, step);
            self.shift += way;
        } else if terrain.is_wall(IVec2::ZERO) {
            self.shift = capped(terrain.way_out(), ESCAPE_SPEED * step.seconds);
            (self.pace, momentum.velocity) = (Vec2::ZERO, Vec2::ZERO);
        } else {
            let bounce = if self.coasts { self.bounce } else { 0.0 };
            self.shift = terrain.slide(self.shift, way, |terrain, hop| {
                terrain.report_contacts(index, hop.from, hop.to, step);
                walls = hop.walls;
                if walls == Normals::default() {
                    return 0.0;
                }
                if self.substeps == 0 && step.is_watching {
                    step.bend(index, hop.progress, hop.to);
                }
                let hard = walls.iter().any(|&normal| self.pace.dot(normal) < -SLOWEST_BOUNCE);
                let bounce = if hard { bounce } else { 0.0 };
                self.pace = deflect(self.pace, walls, bounce);
                momentum.deflect(walls, bounce);
                bounce
            });
        }
        (disc.height, disc.momentum) = (terrain.feet, momentum);
        walls
    }

    /// Puts the disc where it has got to, and lets it rise or fall.
    #[inline]
    pub fn land(&self, index: u32, disc: &mut Disc, step: &mut SolverStep) {
        if self.is_carried() {
            disc.at += self.shift;
            return;
        }
        disc.displace(self.shift);
        let (height, rise) = (disc.height, disc.momentum.rise);
        fall(disc, disc.ground(step.world.map), step.seconds);
        if disc.height < height {
            land_on_occupants(index, disc, height, rise, step);
        }
    }
}

/// Stops a disc that has just fallen from `height`, where it had `rise`, on top of any Cell actor
/// that blocks it on the way.
#[inline(never)]
fn land_on_occupants(index: u32, disc: &mut Disc, height: f32, rise: f32, step: &mut SolverStep) {
    let terrain = LocalTerrain { feet: height, ..LocalTerrain::new(step.world, disc) };
    let top = terrain.blockers_below().map(|(_, top)| top).fold(disc.height, larger);
    if top > disc.height {
        for (cell, _) in terrain.blockers_below().filter(|below| below.1 == top) {
            terrain.report_occupants(index, cell, Among::Blockers(disc.blocked_by), step);
        }
        (disc.height, disc.momentum.rise) = (height, rise);
        fall(disc, top, step.seconds);
    }
}
