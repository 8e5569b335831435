//! One agent's velocity among its neighbours.

use std::ops::Range;

use fearless_simd::Simd;
use glam::{IVec2, Vec2};
use sidle_format::{Map, Tile, cell_of};
use smallvec::SmallVec;

use super::grid::Grid;
use super::half_planes::{HalfPlane, nearest_allowed, shortened};
use super::look_ahead::{Ranges, Sighting, look_ahead};
use super::{Agent, queue, surround};
use crate::phases::decide::turning::{Turning, turn_toward};
use crate::support::scalar::{larger, smaller};
use crate::world::ground::from_cell;

/// In radii: how far it looks ahead, and the gap in which it slows to a stop.
const SIGHT: f32 = 7.0;
const BRAKING: f32 = 0.6;
/// It turns at most 52° from its course to pass someone.
const WIDEST_SWERVE: f32 = 1.3;
/// The share of a neighbour's last velocity that it counts on, in following it or backing away.
pub(super) const TRUST: f32 = 0.8;
/// Shares of the other's preferred velocity at which it backs away from one that it touches and yields to:
/// of the part that is toward it, or else of the whole.
const MAKE_WAY: f32 = 0.5;
const KEEP_CLEAR: f32 = 0.25;
/// In making way it also drops back along its course, which breaks the arches that form at a door.
const DROP_BACK: f32 = 0.7;
/// Shares of its speed at which it presses on against one that yields to it, and against an obstacle.
const NUDGE: f32 = 0.1;
const SHOVE: f32 = 0.25;
/// The seconds over which it changes course or gathers speed.
const SMOOTHING: f32 = 0.03;
/// Below this share of its speed, it stands.
const CREEP: f32 = 0.04;
/// Below this share of the progress that it would make alone, it is held.
const HELD: f32 = 0.4;
/// The share of its speed at which it may close on a wall that it touches, or it could not enter a door that is just wide enough.
const GRAZE: f32 = 0.03;

#[derive(Default)]
pub(super) struct Scratch {
    spans: Vec<Range<usize>>,
    close: Vec<usize>,
    planes: Vec<HalfPlane>,
    /// What [`queue::is_behind`] says of the latest agent.
    pub is_behind: bool,
}

/// One that an agent is close to.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<'a> {
    pub other: &'a Agent,
    /// Toward it.
    pub normal: Vec2,
    pub gap: f32,
    /// How fast the agent may close on it. Below 0, how fast it must back away.
    pub limit: f32,
}

/// What a body is to do in place of its intent.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub velocity: Vec2,
    /// Where that has turned it, if it has a `turn_rate` or an order.
    pub course: Option<Vec2>,
}

pub(super) struct Steering<'a> {
    pub grid: &'a Grid,
    pub map: &'a Map,
    pub seconds: f32,
}

impl Steering<'_> {
    /// `None` if nobody bears on it.
    #[inline(always)]
    pub fn change(&self, simd: impl Simd, me: &Agent, scratch: &mut Scratch) -> Option<Change> {
        scratch.planes.clear();
        scratch.is_behind = false;
        let velocity = if me.has_order { me.preferred } else { self.velocity(simd, me, scratch)? };
        let is_moving = velocity != Vec2::ZERO;
        Some(match me.turning.filter(|_| is_moving) {
            Some(turning) => turned(me, turning, velocity, &scratch.planes),
            None => Change { velocity, course: (me.has_order && is_moving).then_some(me.course) },
        })
    }

    /// Whether it isn't getting on, and not merely because it is in a queue or at its target. Comes after its [`change`](Self::change).
    #[inline(always)]
    pub fn is_held(&self, me: &Agent, change: Option<Change>, scratch: &Scratch) -> bool {
        let is_slow = |velocity: Vec2| velocity.dot(me.course) < HELD * me.preferred.length();
        let is_stranger = |&place: &usize| !me.is_rival_of(&self.grid.agents[place]);
        if me.has_order {
            is_slow(me.velocity) || (me.was_blocked && me.course != Vec2::ZERO)
        } else if scratch.close.is_empty() {
            me.was_blocked && me.distance > me.radius + 1.0
        } else {
            (is_slow(me.velocity)
                || change.is_some_and(|it| is_slow(it.velocity))
                || me.was_blocked)
                && me.distance > 0.5
                && scratch.close.iter().any(is_stranger)
        }
    }

    #[inline(always)]
    fn velocity(&self, simd: impl Simd, me: &Agent, scratch: &mut Scratch) -> Option<Vec2> {
        let Scratch { spans, close, planes, is_behind } = scratch;
        // A gap must outlast a few ticks, or two would bounce off each other.
        let by_ticks = smaller(2.5 * me.speed * self.seconds, 16.0 * me.radius);
        let braking = larger(BRAKING * me.radius, by_ticks);
        let ranges =
            Ranges { sight: larger(SIGHT * me.radius, 3.0 * braking), close: 2.0 * braking };
        self.grid.near(me.at, ranges.sight + me.radius + self.grid.largest_radius, spans);
        close.clear();
        let Sighting { mut swerve, has_rival, has_opponent, lopsidedness } =
            look_ahead(simd, me, self.grid, spans, ranges, close);

        if close.is_empty() && swerve == 0.0 && !(has_rival && me.goes_straight()) {
            return None;
        }
        let mut retreat = Vec2::ZERO;
        let neighbour = |place: usize| {
            let other = &self.grid.agents[place];
            let distance = other.at.distance(me.at);
            let (normal, gap) =
                ((other.at - me.at) / distance, distance - me.radius - other.radius);
            Neighbour {
                other,
                normal,
                gap,
                limit: me.speed * gap / braking + allowance(me, other, normal),
            }
        };
        let (places, mut close) = (close, SmallVec::<[Neighbour; 8]>::new());
        for &place in &*places {
            close.push(neighbour(place));
        }
        *is_behind = queue::is_behind(me, &close);
        if (*is_behind && me.has_given_up) || (!has_opponent && queue::is_waiting(me, &close)) {
            queue::keep_distance(me, &close, braking, planes);
            self.mind_walls(me, 0.0, planes);
            let velocity = queue::move_up(me, nearest_allowed(me.preferred, planes));
            return self.smoothed(me, velocity, planes);
        }
        for &Neighbour { other, normal, gap, limit } in &close {
            if limit < me.speed {
                planes.push(HalfPlane { normal, limit: larger(limit, 0.0) });
                retreat += (normal + me.course * DROP_BACK) * smaller(limit, 0.0);
            }
            if has_rival {
                swerve += surround::sidestep(me, other, normal, gap);
            }
        }
        if has_rival && me.goes_straight() {
            swerve += surround::skirt(me, lopsidedness);
            if me.distance < surround::RANGE * me.radius {
                swerve += self.to_free_place(me, spans).unwrap_or(0.0);
            }
        }
        if swerve == 0.0 && planes.is_empty() {
            return None;
        }

        let swerve = self.mind_walls(me, swerve, planes).clamp(-WIDEST_SWERVE, WIDEST_SWERVE);
        let wanted = (me.preferred + me.preferred.perp() * swerve) / (1.0 + swerve * swerve).sqrt();
        let mut velocity = nearest_allowed(wanted, planes);
        if retreat != Vec2::ZERO {
            velocity = nearest_allowed((velocity + retreat).clamp_length_max(me.speed), planes);
        }
        if velocity == me.preferred && me.distance <= me.speed * self.seconds {
            // Its last step lands on the goal exactly.
            return None;
        }
        self.smoothed(me, velocity, planes)
    }

    #[inline(always)]
    fn smoothed(&self, me: &Agent, velocity: Vec2, planes: &[HalfPlane]) -> Option<Vec2> {
        // Before smoothing, or at a high tick rate it could never get going.
        if velocity.length() < CREEP * me.speed {
            return Some(Vec2::ZERO);
        }
        let kept = SMOOTHING / (SMOOTHING + self.seconds);
        let smooth = velocity + (me.velocity - velocity) * kept;
        let velocity = nearest_allowed(smooth.clamp_length_max(velocity.length()), planes);
        velocity.is_finite().then_some(velocity)
    }

    #[inline(never)]
    fn to_free_place(&self, me: &Agent, spans: &mut Vec<Range<usize>>) -> Option<f32> {
        self.grid.near(me.goal, me.distance, spans);
        let nearby = spans.iter().flat_map(|span| &self.grid.agents[span.clone()]);
        surround::to_free_place(me, nearby, WIDEST_SWERVE, |point| {
            self.is_shunned(me, cell_of(point))
        })
    }

    /// Adds a plane for each wall or ledge beside it, and gives as much of the swerve as there is room for.
    #[inline(always)]
    fn mind_walls(&self, me: &Agent, mut swerve: f32, planes: &mut Vec<HalfPlane>) -> f32 {
        let margin = smaller(1.5 * me.radius, 1.0);
        let reach = me.radius + margin;
        let [first, last] = [cell_of(me.at - reach), cell_of(me.at + reach)];
        let mut shunned = SmallVec::<[IVec2; 16]>::new();
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                if self.is_shunned(me, IVec2::new(x, y)) {
                    shunned.push(IVec2::new(x, y));
                }
            }
        }
        for &cell in &shunned {
            let offset = -from_cell(me.at, cell);
            let distance = offset.length();
            let gap = larger(distance - me.radius, 0.0);
            if distance == 0.0 || gap >= margin || self.is_seam(me, cell, offset) {
                continue;
            }
            let normal = offset / distance;
            let (into, room) = (me.course.perp().dot(normal) * swerve, gap / me.radius);
            if into > room {
                swerve *= room / into;
            }
            // It goes over a ledge only as fast as its path does.
            let least =
                if self.is_drop(me, cell) { me.preferred.dot(normal) } else { GRAZE * me.speed };
            let limit = larger(gap / (2.0 * self.seconds), least);
            if limit < me.speed {
                planes.push(HalfPlane { normal, limit });
            }
        }
        swerve
    }

    /// Whether the nearest point of a wall's cell is a corner that the next cell of the wall hides.
    fn is_seam(&self, me: &Agent, cell: IVec2, offset: Vec2) -> bool {
        let back = -offset.signum().as_ivec2();
        offset.cmpne(Vec2::ZERO).all()
            && [back.with_y(0), back.with_x(0)].iter().any(|&way| self.is_shunned(me, cell + way))
    }

    #[inline(always)]
    fn is_wall(&self, me: &Agent, cell: IVec2) -> bool {
        self.map.tile(cell).is_none_or(|tile| tile.stops(me.blocked_by, me.feet + me.climb))
    }

    /// Whether it couldn't climb back from a cell.
    #[inline(always)]
    fn is_drop(&self, me: &Agent, cell: IVec2) -> bool {
        !self.map.is_flat()
            && !self.is_wall(me, cell)
            && self.map.height(cell) + me.climb + Tile::SLACK < self.map.height(cell_of(me.at))
    }

    #[inline(always)]
    fn is_shunned(&self, me: &Agent, cell: IVec2) -> bool {
        self.is_wall(me, cell) || self.is_drop(me, cell)
    }
}

/// One with a `turn_rate` can't step sideways. It turns toward a velocity, and takes the part of it
/// that is along its course. To back off it reverses.
#[inline(never)]
fn turned(me: &Agent, turning: Turning, velocity: Vec2, planes: &[HalfPlane]) -> Change {
    let reverses = velocity.dot(turning.from) < 0.0 && velocity.dot(me.course) <= 0.0;
    let sign = if reverses { -1.0 } else { 1.0 };
    let course = turn_toward(turning.from, velocity.normalize_or_zero() * sign, turning.most);
    let speed = larger(velocity.dot(course) * sign, 0.0) * sign;
    Change { velocity: shortened(course * speed, planes), course: Some(course) }
}

/// How fast it may close on another that it touches. Below 0, how fast it must back away.
#[inline(always)]
fn allowance(me: &Agent, other: &Agent, normal: Vec2) -> f32 {
    // Both fade at the goal, so that two whose goals are close together can each reach their own.
    let eagerness = |agent: &Agent| smaller(agent.distance / agent.radius, 1.0);
    let receding = TRUST * other.velocity.dot(normal);
    if other.is_obstacle() {
        SHOVE * me.speed
    } else if me.yields_to(other, normal) {
        let toward = MAKE_WAY * -other.preferred.dot(normal);
        let claim = larger(toward, KEEP_CLEAR * other.preferred.length()) * eagerness(other);
        larger(receding, 0.0) - larger(claim, -receding)
    } else {
        larger(receding, 0.0) + NUDGE * me.speed * eagerness(me)
    }
}
