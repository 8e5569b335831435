//! Keeps a disc out of solid cells.
//!
//! Invariant: a centre moves in hops too short to cross a cell, and never enters a solid one.

use glam::{IVec2, Vec2};
use sidle_format::cell_of;

use super::terrain::{SKIN, Terrain, cells_between, from_cell};

/// Bounds the work for a very fast body that rattles between walls.
const MOST_REBOUNDS: u32 = 32;
/// How far a buried body looks for a way out, in cells.
const FARTHEST_EXIT: f32 = 8.0;

/// The normals of the walls that a hop ended against. Zero where there are fewer than two.
pub(super) type Normals = [Vec2; 2];

/// Takes away the part of `vector` that runs into a wall, and gives back `bounce` of it.
#[inline]
pub(super) fn deflect(vector: Vec2, normals: Normals, bounce: f32) -> Vec2 {
    normals.into_iter().fold(vector, |vector, normal| {
        let along = vector.dot(normal);
        vector - normal * (if along < 0.0 { along * (1.0 + bounce) } else { 0.0 })
    })
}

impl Terrain<'_> {
    /// Slides the disc along `way`, and gives where it ends. `from` and the result count from the
    /// disc's start. `on_hop` hears of each hop's two ends and of the walls that it met.
    #[inline]
    pub fn slide(
        &mut self,
        mut from: Vec2,
        mut way: Vec2,
        bounce: f32,
        mut on_hop: impl FnMut(&Self, Vec2, Vec2, Normals),
    ) -> Vec2 {
        let longest = (self.disc.physique.radius * 0.5).max(0.25);
        let (mut point, mut done, mut rebounds) = (self.start + from, 0.0, 0);
        loop {
            // Hops are measured from the last wall, so that a free flight gathers no rounding.
            let length = way.length();
            let last = length <= done + longest;
            done += longest;
            let shift = from + if last { way } else { way * (done / length) };
            let aim = self.start + shift;
            let (end, normals) = self.hop(point, aim);
            self.climb_to(end);
            on_hop(self, point, end, normals);
            point = end;
            if end != aim {
                let rest = from + way - shift;
                (from, way, done) = (end - self.start, deflect(rest, normals, bounce), 0.0);
                rebounds += u32::from(way.length_squared() < rest.length_squared() * 0.99);
                rebounds += u32::from(bounce > 0.0);
                if last || rebounds > MOST_REBOUNDS {
                    return from;
                }
            } else if last {
                return shift;
            }
        }
    }

    #[inline]
    fn hop(&self, from: Vec2, to: Vec2) -> (Vec2, Normals) {
        match self.disc.physique.radius <= 0.5 {
            true => self.hop_small(from, to),
            false => self.hop_large(from, to),
        }
    }

    /// A disc no wider than a cell can touch only the three cells round its nearest corner.
    #[inline]
    fn hop_small(&self, from: Vec2, to: Vec2) -> (Vec2, Normals) {
        let radius = self.disc.physique.radius;
        let (mut cell, next) = (cell_of(from), cell_of(to));
        if next.x != cell.x && !self.is_solid(cell.with_x(next.x)) {
            cell.x = next.x;
        }
        if next.y != cell.y && !self.is_solid(cell.with_y(next.y)) {
            cell.y = next.y;
        }
        let offset = to - cell.as_vec2();
        let side = IVec2::select(offset.cmplt(Vec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        let (toward, gap) = (side.as_vec2(), 0.5 - offset.abs());
        let beside = [side.with_y(0), side.with_x(0)].map(|side| self.is_solid(cell + side));
        let (mut end, mut normals) = (to, [Vec2::ZERO; 2]);
        for axis in 0..2 {
            if beside[axis] && gap[axis] < radius {
                end[axis] = cell[axis] as f32 + toward[axis] * (0.5 - radius);
                normals[axis][axis] = -toward[axis];
            }
        }
        // Beside a wall the corner is a seam, and a seam has no normal of its own.
        if beside == [false; 2] && gap.length_squared() < radius * radius {
            if self.is_solid(cell + side) {
                let normal = -toward * gap.abs().normalize_or(Vec2::ONE.normalize());
                (end, normals[0]) = (cell.as_vec2() + toward * 0.5 + normal * radius, normal);
            }
        }
        (end, normals)
    }

    /// Leaves the nearest cell first: once clear of a wall's face, it is clear of its seams.
    fn hop_large(&self, from: Vec2, to: Vec2) -> (Vec2, Normals) {
        let radius = self.disc.physique.radius;
        let (mut end, mut normals) = (to, [Vec2::ZERO; 2]);
        for _ in 0..8 {
            let away = self.away_from_solid(end);
            let distance = away.length();
            if distance > radius - SKIN * 0.1 {
                return (end, normals);
            }
            normals = [away.normalize_or_zero(), normals[0]];
            end += normals[0] * (radius - distance);
            if distance == 0.0 || end.distance(from) > radius {
                break;
            }
        }
        // A gap too narrow for it. One that began wedged may go wherever it is no worse off.
        let room = self.away_from_solid(from).length();
        match room < radius - SKIN && self.away_from_solid(to).length() >= room && room > 0.0 {
            true => (to, [Vec2::ZERO; 2]),
            false => (from, [(from - to).normalize_or_zero(), Vec2::ZERO]),
        }
    }

    /// From the nearest solid point to `point`, or a radius long if none is nearer.
    fn away_from_solid(&self, point: Vec2) -> Vec2 {
        let radius = self.disc.physique.radius;
        cells_between(point - radius, point + radius).fold(Vec2::X * radius, |nearest, cell| {
            let away = from_cell(point, cell);
            let nearer = away.length_squared() < nearest.length_squared() && self.is_solid(cell);
            if nearer { away } else { nearest }
        })
    }

    /// The shortest way for a centre that is inside a wall to get out; zero if it is too deep.
    #[cold]
    pub fn way_out(&self) -> Vec2 {
        let nearest = self.scenery.map.clamp(self.origin) - self.origin;
        let around = nearest.as_vec2();
        cells_between(around - FARTHEST_EXIT, around + FARTHEST_EXIT)
            .filter(|&cell| !self.is_wall(cell))
            .map(|cell| self.start - cell.as_vec2())
            .map(|offset| offset.clamp(Vec2::splat(-0.49), Vec2::splat(0.49)) - offset)
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
            .unwrap_or(Vec2::ZERO)
    }
}
