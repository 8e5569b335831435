//! A disc's way through one step.

use glam::{IVec2, Vec2, Vec4, Vec4Swizzles};
use sidle_format::TagSet;

use super::Disc;
use super::drive::{Steps, TOP_SPEED, capped, drive};
use super::lanes::{larger, smaller};
use super::meetings::Log;
use super::nook::Nook;
use super::terrain::{Scenery, Terrain};
use super::vertical::{SLOWEST_BOUNCE, fall, is_supported};
use super::walls::{Normals, SHORTEST_HOP, deflect};

/// How far a disc may be jostled in a step beyond its own travel, in radii.
pub(super) const LEEWAY: f32 = 0.25;
/// How fast a body leaves a wall that its centre is inside, in cells a second.
const ESCAPE_SPEED: f32 = 10.0;

/// One cache line, laid out so that [`Self::motion`] and [`Self::shape`] are each one load.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Mover {
    /// How far it has come from `start`.
    pub shift: Vec2,
    /// Its mean velocity for the step, as walls and contacts have left it.
    pub pace: Vec2,
    pub start: Vec2,
    pub radius: f32,
    /// 1 over its mass; 0 if it can't be pushed.
    pub give: f32,
    pub bounce: f32,
    /// The farthest that one contact has moved it in this substep, in radii of the smaller disc.
    pub load: f32,
    /// How far it would go unhindered.
    pub travel: f32,
    /// How far it may go. Its neighbours are known no farther out.
    pub reach: f32,
    /// The height of its feet when the step began.
    pub feet: f32,
    /// The height of its top then.
    pub top: f32,
    /// See [`Disc::keeps_momentum`].
    pub coasts: bool,
    /// How many substeps it moves in; 0 if it has nobody to push.
    pub substeps: u8,
}

/// What every move in a step shares.
pub(super) struct Step<'a> {
    pub scenery: Scenery<'a>,
    pub seconds: f32,
    pub log: Log<'a>,
}

impl Mover {
    /// Applies the disc's drive.
    #[inline]
    pub fn launch(disc: &mut Disc, scenery: Scenery, steps: Steps) -> Self {
        let (physique, before) = (disc.physique, disc.momentum.velocity);
        let pace = drive(disc, is_supported(disc, disc.ground(scenery.map)), steps);
        let travel = pace.length() * steps.seconds;
        // One that was being pushed along may well be pushed as far again.
        let farthest = larger(travel, smaller(before.length(), TOP_SPEED) * steps.seconds);
        let (shift, give, reach) = match disc.is_carried() {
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
            give,
            bounce: physique.bounce,
            load: 0.0,
            travel,
            reach,
            feet: disc.height,
            top: disc.top(),
            coasts: disc.keeps_momentum(),
            substeps: 0,
        }
    }

    #[inline]
    pub fn is_carried(&self) -> bool {
        self.give == 0.0
    }

    /// Whether its way may be too long to be judged by its two ends.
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
    #[inline]
    pub fn motion(&self) -> Vec4 {
        (self.shift, self.pace).into()
    }

    #[inline]
    pub fn set_motion(&mut self, motion: Vec4) {
        (self.shift, self.pace) = (motion.xy(), motion.zw());
    }

    /// Its start, radius and give.
    #[inline]
    pub fn shape(&self) -> Vec4 {
        (self.start, self.radius, self.give).into()
    }

    /// Slows it so that it goes no farther than `reach`.
    pub fn rein_in(&mut self, reach: f32) {
        if self.travel > reach {
            (self.pace, self.travel) = (self.pace * (reach / self.travel), reach);
        }
        self.reach = smaller(self.reach, reach);
    }

    /// All the walls that matter for moves that end near `way` from here, if that is so simple.
    #[inline(always)]
    pub fn surroundings(&self, disc: &Disc, way: Vec2, scenery: Scenery) -> Option<Nook> {
        let terrain = Terrain::new(scenery, disc);
        if disc.is_plain() {
            let way =
                if way.length_squared() <= SHORTEST_HOP * SHORTEST_HOP { way } else { Vec2::ZERO };
            Some(terrain.nook(self.shift + way)).filter(|nook| !nook.buries(self.shift))
        } else {
            let clear = self.is_carried() || terrain.is_clear(self.shift, self.radius + 0.5);
            clear.then(|| Nook::clear_round(self.shift))
        }
    }

    /// Makes the whole step of a disc that has nobody to push.
    #[inline]
    pub fn travel_alone(
        &mut self,
        index: u32,
        disc: &mut Disc,
        nook: Option<Nook>,
        step: &mut Step,
    ) {
        let (from, way) = (self.shift, self.pace * step.seconds);
        let is_one_hop = |nook: &Nook| {
            nook.covers(from + way) && (self.travel <= SHORTEST_HOP || nook.is_clear())
        };
        let Some(nook) = nook.filter(is_one_hop) else {
            self.slide(index, disc, way, step);
            return;
        };
        self.shift += way;
        if !nook.is_clear() {
            let (end, walls) = nook.hold(from, self.shift, self.radius);
            self.shift = end;
            disc.momentum.deflect(walls, 0.0);
        }
        if disc.partners != TagSet::NONE {
            Terrain::new(step.scenery, disc).notice(index, from, self.shift, &mut step.log);
        }
    }

    /// Moves it along `way` as far as the terrain allows, and reports what it meets. Gives the
    /// walls that it ends against.
    #[inline(never)]
    pub fn slide(&mut self, index: u32, disc: &mut Disc, way: Vec2, step: &mut Step) -> Normals {
        let mut terrain = Terrain::new(step.scenery, disc);
        let (log, mut momentum, mut walls) = (&mut step.log, disc.momentum, Normals::default());
        if self.is_carried() {
            terrain.notice_along(index, self.shift, self.shift + way, log);
            self.shift += way;
        } else if terrain.is_wall(IVec2::ZERO) {
            self.shift = capped(terrain.way_out(), ESCAPE_SPEED * step.seconds);
            (self.pace, momentum.velocity) = (Vec2::ZERO, Vec2::ZERO);
        } else {
            let bounce = if self.coasts { self.bounce } else { 0.0 };
            self.shift = terrain.slide(self.shift, way, |terrain, hop| {
                terrain.notice(index, hop.from, hop.to, log);
                walls = hop.walls;
                if walls == Normals::default() {
                    return 0.0;
                }
                if self.substeps == 0 {
                    log.bend(index, hop.progress, hop.to);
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
    pub fn land(&self, disc: &mut Disc, step: &Step) {
        if self.is_carried() {
            disc.at += self.shift;
        } else {
            disc.displace(self.shift);
            fall(disc, disc.ground(step.scenery.map), step.seconds);
        }
    }
}
