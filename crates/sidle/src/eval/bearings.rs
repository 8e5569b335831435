//! What each heading means off the grid: one direction along the ground.

use glam::{I64Vec2, Vec2};
use sidle_format::{Compass, Heading, Number, Ref, Stream, TagSet, Target, Value, sin_cos_degrees};

use super::Batch;
use crate::model::RowMask;
use crate::world::ground::foothold;
use crate::world::paths::Pathfinder;
use crate::world::queries::Neighbour;

#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    /// Of length 1, or zero for no direction.
    pub direction: Vec2,
    /// How hard to go: 1, but for a stick that is only partly over.
    pub share: f32,
    /// How far off the target is, which a body must not step past.
    pub distance: f32,
    /// Where `Path` is taking it, if that is its heading.
    pub goal: Option<Vec2>,
    /// The direction that `Path` gave, which a `turn_rate` may keep it from.
    pub way: Vec2,
    /// The full speed of its `Velocity` or strength of its `Force`, once that is worked out.
    pub pace: f32,
    /// How far off the target is that it mostly makes for. A `Blend` keeps this, though not `distance`.
    pub range: f32,
}

impl Bearing {
    pub const NONE: Self = Self::along(Vec2::ZERO);

    const fn along(direction: Vec2) -> Self {
        Self {
            direction,
            share: 1.0,
            distance: f32::INFINITY,
            range: f32::INFINITY,
            goal: None,
            way: Vec2::ZERO,
            pace: 0.0,
        }
    }

    /// Where a stick, or a host's heading, points.
    fn pushed(vector: Vec2) -> Self {
        Self { share: vector.length().min(1.0), ..Self::along(vector.normalize_or_zero()) }
    }

    /// A target that is only rounding away is right here.
    #[inline]
    pub fn between(from: Vec2, to: Vec2) -> Self {
        let (gap, rounding) = (to - from, 4.0 * f32::EPSILON * (1.0 + from.abs().max_element()));
        let distance = gap.length();
        Self {
            direction: if distance > rounding { gap / distance } else { Vec2::ZERO },
            distance,
            range: distance,
            ..Self::NONE
        }
    }
}

/// Clockwise on the map, by an angle in radians.
pub(crate) fn rotated(direction: Vec2, angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    (direction * cos + direction.perp() * sin).normalize_or_zero()
}

/// The same by an angle in degrees, and exact for quarter turns.
#[inline]
pub(super) fn turned(direction: Vec2, degrees: Number) -> Vec2 {
    turned_by(direction, sin_cos_degrees(degrees.to_f64()))
}

#[inline]
fn turned_by(direction: Vec2, (sin, cos): (f64, f64)) -> Vec2 {
    let direction = direction.as_dvec2();
    // Adding 0 makes -0 into 0.
    (direction * cos + direction.perp() * sin).normalize_or_zero().as_vec2() + 0.0
}

#[inline(always)]
fn set(among: RowMask, bearings: &mut [Bearing], mut bearing: impl FnMut(usize) -> Bearing) {
    for row in among {
        bearings[row] = bearing(row);
    }
}

#[inline(always)]
fn point(among: RowMask, bearings: &mut [Bearing], mut direction: impl FnMut(usize) -> Vec2) {
    set(among, bearings, |row| Bearing::along(direction(row)));
}

impl Batch<'_, '_, '_, '_> {
    /// Sets each row's bearing. `speed` is that of the `Velocity` whose heading this is.
    pub fn bearings(
        &mut self,
        heading: &Heading,
        speed: Option<&Value>,
        among: RowMask,
        out: &mut [Bearing],
    ) {
        use Heading::*;
        let world = self.world;
        match heading {
            _ if among.is_empty() => {}
            Forward | Back | Left | Right if self.mode.motor.is_side_on() => {
                let quarters = heading.eighths_from_facing().unwrap_or(0) / 2;
                point(among, out, |row| (0..quarters).fold(self.forward(row), |way, _| way.perp()));
            }
            Forward => point(among, out, |row| self.pose(row).facing),
            Back => point(among, out, |row| -self.pose(row).facing),
            Left => point(among, out, |row| -self.pose(row).facing.perp()),
            Right => point(among, out, |row| self.pose(row).facing.perp()),
            North | NorthEast | East | SouthEast | South | SouthWest | West | NorthWest => {
                point(among, out, |_| heading.absolute().map_or(Vec2::ZERO, Compass::unit));
            }
            Input => {
                world.note_input(|usage| usage.note_analogue_stick());
                set(among, out, |_| Bearing::pushed(world.run.controls.stick));
            }
            Steer { .. } => {
                world.note_input(|usage| usage.turns = true);
                point(among, out, |row| self.press(row).map_or(self.course(row), Compass::unit));
            }
            Toward(target) => set(among, out, self.toward(target)),
            Flee(target) if !world.library.map().is_open() => self.flee(target, among, out),
            Away(target) | Flee(target) => {
                let toward = self.toward(target);
                point(among, out, |row| -toward(row).direction);
            }
            Path(target) if self.mode.motor.is_side_on() => self.box_bearings(target, among, out),
            Path(target) => self.along_path(target, among, out),
            Random => {
                point(among, out, |row| rotated(Vec2::X, self.draw(row) * std::f32::consts::PI))
            }
            Wander => point(among, out, |row| self.wander(row)),
            If(condition, then, otherwise) => {
                let these = self.holds(condition, among);
                self.bearings(then, speed, these, out);
                self.bearings(otherwise, speed, among.without(these), out);
            }
            Rotate(inner, degrees) => self.rotate(inner, degrees, speed, among, out),
            Blend(parts) => self.blend(parts, speed, among, out),
            Orbit(target) => {
                let (toward, seconds) = (self.toward(target), world.library.tick_seconds());
                point(among, out, |row| {
                    // Along a chord, since the tangent would spiral outward.
                    let Bearing { direction, distance, .. } = toward(row);
                    let stride = speed.map_or(0.0, |speed| {
                        self.float(row, speed) * self.ground_speed(row) * seconds
                    });
                    let inward = (stride / (2.0 * distance.max(f32::MIN_POSITIVE))).min(1.0);
                    direction * inward - direction.perp() * (1.0 - inward * inward).sqrt()
                });
            }
            Separate { tag, range } => self.flock(tag, range, among, out, |gap, range, _| {
                -gap.normalize_or_zero() * (1.01 - gap.length() / range)
            }),
            Align { tag, range } => self.flock(tag, range, among, out, |_, _, other| other.facing),
            Cohere { tag, range } => self.flock(tag, range, among, out, |gap, _, _| gap),
            Custom { name, .. } => set(among, out, |row| match self.answer(row, name.id) {
                super::custom::Answer::Way(way) => Bearing::pushed(way),
                _ => Bearing::pushed(Vec2::ZERO),
            }),
            Closest(_) | FirstFree(_) => {
                let mut ways = [Default::default(); RowMask::ROWS];
                self.first_directions(heading, among, &mut ways);
                point(among, out, |row| ways[row].next().map_or(Vec2::ZERO, Compass::unit));
            }
        }
    }

    /// What its move's `speed` or `force` comes to where each member is.
    #[inline(always)]
    pub fn powers(&self, value: &Value) -> impl Fn(usize) -> f32 {
        // Whether it is fixed is the same for all.
        let varying =
            self.mode.power.is_none().then(|| self.numbers(value, self.members, Number::to_f32));
        let fixed = self.by_params(|row| self.mode_of(row).power.unwrap_or_default());
        let is_even = self.world.library.map().is_even();
        move |row| {
            let power = varying.as_ref().map_or_else(|| fixed(row), |power| power(row));
            if is_even { power } else { power * self.ground_speed(row) }
        }
    }

    #[inline(never)]
    fn rotate(
        &mut self,
        heading: &Heading,
        degrees: &Value,
        speed: Option<&Value>,
        among: RowMask,
        out: &mut [Bearing],
    ) {
        self.bearings(heading, speed, among, out);
        let angle = self.numbers(degrees, among, |degrees| sin_cos_degrees(degrees.to_f64()));
        for row in among {
            let direction = turned_by(out[row].direction, angle(row));
            // Turned aside, it has no target to step past.
            let is_aside = direction.dot(out[row].direction) < 1.0 - 1e-6;
            let distance = if is_aside { f32::INFINITY } else { out[row].distance };
            out[row] = Bearing { direction, distance, goal: None, ..out[row] };
        }
    }

    /// The way that it was last driven.
    #[inline]
    pub fn course(&self, row: usize) -> Vec2 {
        let kept =
            self.blackboard(row).filter(|_| !self.mode.turns || self.mode.motor.is_side_on());
        kept.map_or(self.pose(row).facing, |blackboard| blackboard.course)
    }

    #[inline(always)]
    fn toward(&self, target: &Target) -> impl Fn(usize) -> Bearing {
        let spot = self.spots(target);
        move |row| {
            spot(row).map_or(Bearing::NONE, |spot| {
                Bearing::between(self.pose(row).at, self.short_way(row, spot.at))
            })
        }
    }

    /// Where a disc's way sets out from.
    #[inline(always)]
    pub fn foothold(&self, row: usize, radius: f32) -> Vec2 {
        let (map, pose) = (self.world.library.map(), self.pose(row));
        if map.is_flat() {
            pose.at
        } else {
            foothold(map, pose.at, pose.height, radius, self.climb(row))
        }
    }

    #[inline(never)]
    fn along_path(&self, target: &Target, among: RowMask, out: &mut [Bearing]) {
        let (goal, mobility) = (self.goals(target, among), self.mobilities(true));
        let radius = self.by_params(|row| self.radius(row).unwrap_or(0.0));
        let bearing = |pathfinder: &mut Pathfinder, row| {
            let from = self.pose(row).at;
            let goal = goal(row).map(|(goal, _)| goal);
            let me = self.rows.entities[row].index_u32();
            let aim = goal.and_then(|goal| {
                pathfinder.aim(
                    me,
                    mobility(row),
                    self.foothold(row, radius(row)),
                    radius(row),
                    goal,
                )
            });
            let bearing = aim.map_or(Bearing::NONE, |aim| Bearing::between(from, aim));
            Bearing { goal, way: bearing.direction, ..bearing }
        };
        let (detours, mut direct) = (&self.world.space.detours, among);
        if self.mode.detours && !detours.wall_actors().is_empty() {
            let mut pathfinder = detours.pathfinder(self.world.library.map());
            pathfinder.expect(among.len());
            for row in among {
                // With no way round the obstacles, or with one for its target, it makes for them.
                let from = self.foothold(row, radius(row));
                if let Some((_, cell)) = goal(row)
                    && !detours.wall_actors().covers(cell)
                    && pathfinder.disc_can_reach(mobility(row), from, radius(row), cell)
                {
                    out[row] = bearing(&mut pathfinder, row);
                    direct = direct.without(RowMask::only(row));
                }
            }
        }
        let mut pathfinder = self.pathfinder();
        pathfinder.expect(direct.len());
        set(direct, out, |row| bearing(&mut pathfinder, row));
    }

    #[inline(never)]
    fn flee(&self, target: &Target, among: RowMask, out: &mut [Bearing]) {
        let (threats, mobility) = (self.places(target, among), self.mobilities(true));
        let radius = self.by_params(|row| self.radius(row).unwrap_or(0.0));
        let mut pathfinder = self.pathfinder();
        point(among, out, |row| {
            let from = self.foothold(row, radius(row));
            let away = |threat| pathfinder.bearing_away(mobility(row), from, radius(row), threat);
            threats[row].and_then(away).unwrap_or_default()
        });
    }

    #[inline(never)]
    fn blend(
        &mut self,
        parts: &[(Value, Heading)],
        speed: Option<&Value>,
        among: RowMask,
        out: &mut [Bearing],
    ) {
        /// The cosine of the angle within which the sum still leads to a part's target.
        const ALIGNED: f32 = 0.95;
        let mut sums = [Vec2::ZERO; RowMask::ROWS];
        let mut nearest = self.mode.homes.then_some([Bearing::NONE; RowMask::ROWS]);
        for (weight, heading) in parts {
            self.bearings(heading, speed, among, out);
            let weight = self.numbers(weight, among, Number::to_f32);
            among.for_each(|row| sums[row] += weight(row) * out[row].direction);
            if let Some(nearest) = &mut nearest {
                for row in among.such_that(|row| out[row].range < nearest[row].range) {
                    nearest[row] = out[row];
                }
            }
        }
        point(among, out, |row| sums[row].normalize_or_zero());
        if let Some(nearest) = &nearest {
            for row in
                among.such_that(|row| out[row].direction.dot(nearest[row].direction) > ALIGNED)
            {
                out[row].range = nearest[row].range;
            }
        }
    }

    /// From -1 up to 1.
    fn draw(&self, row: usize) -> f32 {
        self.blackboard(row).map_or(0.0, |blackboard| blackboard.stream.draw(Stream::signed))
    }

    /// The rate of turn is what wanders, and fades back to straight, so the path has no kinks.
    fn wander(&mut self, row: usize) -> Vec2 {
        const FADE_PER_SECOND: f32 = 1.0;
        const RESTLESSNESS: f32 = 3.0;
        let (seconds, course) = (self.world.library.tick_seconds(), self.course(row));
        let nudge = RESTLESSNESS * seconds.sqrt() * self.draw(row);
        let Some(blackboard) = self.blackboard_mut(row) else { return course };
        blackboard.drift += nudge - blackboard.drift * FADE_PER_SECOND * seconds;
        rotated(course, blackboard.drift * seconds)
    }

    /// Points each along the sum of `pull(gap, range, neighbour)` over its neighbours.
    #[inline(never)]
    fn flock(
        &self,
        tag: &Ref<TagSet>,
        range: &Value,
        among: RowMask,
        out: &mut [Bearing],
        pull: impl Fn(Vec2, f32, &Neighbour) -> Vec2,
    ) {
        // Integers add up the same in any order.
        const FIXED_POINT: f32 = 65536.0;
        let range = self.numbers(range, among, Number::to_f32);
        point(among, out, |row| {
            let (me, at, range) = (self.rows.entities[row], self.pose(row).at, range(row));
            let add = |sum: I64Vec2, other: &Neighbour| {
                let pull = (pull(other.at - at, range, other) * FIXED_POINT).as_i64vec2();
                sum.wrapping_add(pull * i64::from(other.entity != me))
            };
            let near =
                self.is_crowd(tag.id).then(|| self.tagged_near(row, tag.id, range)).flatten();
            let neighbours = near.or_else(|| self.tagged(tag.id));
            let sum = neighbours.map(|index| index.fold_within(range, at, I64Vec2::ZERO, add));
            sum.unwrap_or_default().as_vec2().normalize_or_zero()
        });
    }
}
