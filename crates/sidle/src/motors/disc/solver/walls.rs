//! Keeps a disc out of solid cells.
//!
//! Invariant: a centre moves in hops too short to cross a cell, and never enters a solid one.

use glam::Vec2;

use super::drive::capped;
use super::math::{larger, smaller};
use super::terrain::{LocalTerrain, SKIN, cells_between, from_cell};
use crate::model::Momentum;

/// Short enough to start and end among the same four cells.
pub(super) const SHORTEST_HOP: f32 = 0.25;
/// Bounds the work for a very fast body that rattles between walls.
const MOST_REBOUNDS: u32 = 32;
/// How far a buried body looks for a way out, in cells.
const FARTHEST_EXIT: f32 = 8.0;

#[inline(always)]
pub(super) fn is_hop(way: Vec2) -> bool {
    way.length_squared() <= SHORTEST_HOP * SHORTEST_HOP
}

/// The normals of the walls that a hop ended against. Zero where there are fewer than two.
pub(super) type Normals = [Vec2; 2];

/// Takes away the part of `vector` that runs into a wall, and gives back `bounce` of it.
#[inline]
pub(super) fn deflect(vector: Vec2, normals: Normals, bounce: f32) -> Vec2 {
    normals.into_iter().fold(vector, |vector, normal| {
        vector - normal * (smaller(vector.dot(normal), 0.0) * (1.0 + bounce))
    })
}

impl Momentum {
    /// Spin turns with velocity, or it would undo a bounce.
    #[inline]
    pub(super) fn deflect(&mut self, normals: Normals, bounce: f32) {
        // By bits, since even a normal of -0 can change the sign of a zero.
        if normals.iter().all(|normal| normal.x.to_bits() | normal.y.to_bits() == 0) {
            return;
        }
        self.velocity = deflect(self.velocity, normals, bounce);
        self.spin = deflect(self.spin, normals, bounce);
    }
}

/// One piece of a slide, between two shifts.
pub(super) struct Hop {
    pub from: Vec2,
    pub to: Vec2,
    pub walls: Normals,
    /// The part of the slide's time that has passed at its end.
    pub progress: f32,
}

impl LocalTerrain<'_> {
    /// Slides the disc along `way`, and gives the shift that it ends at. `on_hop` answers each hop
    /// with how much the disc bounces.
    #[inline]
    pub fn slide(
        &mut self,
        mut from: Vec2,
        mut way: Vec2,
        mut on_hop: impl FnMut(&Self, Hop) -> f32,
    ) -> Vec2 {
        let radius = self.disc.physique.radius;
        let longest = larger(radius * 0.5, SHORTEST_HOP);
        let (mut shift, mut hops, mut time_left, mut rebounds) = (from, 0.0, 1.0, 0);
        loop {
            // Hops are measured from the last wall, so that a free flight gathers no rounding.
            hops += 1.0;
            let part = smaller(hops * longest / way.length(), 1.0);
            let aim = from + way * part;
            let (to, walls) = match radius <= 0.5 {
                true => self.tiles(aim).hold(shift, aim, radius),
                false => self.hold_wide(shift, aim),
            };
            self.climb_to(to);
            let progress = 1.0 - time_left * (1.0 - part);
            let bounce = on_hop(self, Hop { from: shift, to, walls, progress });
            shift = to;
            if part == 1.0 || rebounds > MOST_REBOUNDS {
                return shift;
            }
            if walls != Normals::default() {
                let rest = deflect(way * (1.0 - part), walls, bounce);
                rebounds += u32::from(rest.dot(way) < 0.99 * rest.length() * way.length());
                (from, way, hops, time_left) = (to, rest, 0.0, 1.0 - progress);
            }
        }
    }

    /// Leaves the nearest cell first: once clear of a wall's face, it is clear of its seams.
    fn hold_wide(&self, from: Vec2, to: Vec2) -> (Vec2, Normals) {
        let radius = self.disc.physique.radius;
        let (mut end, mut normals) = (to, Normals::default());
        for _ in 0..8 {
            let away = self.away_from_solid(end);
            let distance = away.length();
            if distance > radius - SKIN * 0.1 {
                return (end, normals);
            }
            normals = [away.normalize_or_zero(), normals[0]];
            end += normals[0] * (radius - distance);
            if distance == 0.0 || end.distance(from) > radius * 2.0 {
                break;
            }
        }
        // A gap too narrow for it. One that began wedged may creep wherever it is no worse off.
        let room = self.away_from_solid(from).length();
        let crept = from + capped(to - from, room);
        match room < radius - SKIN && self.away_from_solid(crept).length() >= room && room > 0.0 {
            true => (crept, Normals::default()),
            false => (from, [(from - to).normalize_or_zero(), Vec2::ZERO]),
        }
    }

    /// From the nearest solid point to the disc, or a radius long if none is nearer.
    fn away_from_solid(&self, shift: Vec2) -> Vec2 {
        let (point, radius) = (self.start + shift, self.disc.physique.radius);
        cells_between(point - radius, point + radius).fold(Vec2::X * radius, |nearest, cell| {
            let away = from_cell(point, cell);
            let nearer = away.length_squared() < nearest.length_squared() && self.is_solid(cell);
            if nearer { away } else { nearest }
        })
    }

    /// The shortest way for a centre that is inside a wall to get out; zero if it is too deep.
    #[cold]
    pub fn way_out(&self) -> Vec2 {
        let nearest = self.world.map.clamp(self.origin) - self.origin;
        let around = nearest.as_vec2();
        let within = |reach: f32| {
            cells_between(around - reach, around + reach)
                .filter(|&cell| !self.is_wall(cell))
                .map(|cell| self.start - cell.as_vec2())
                .map(|offset| offset.clamp(Vec2::splat(-0.49), Vec2::splat(0.49)) - offset)
                .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
        };
        // Most walls are thin, and a buried crowd asks in every substep.
        within(2.0).or_else(|| within(FARTHEST_EXIT)).unwrap_or(Vec2::ZERO)
    }
}
