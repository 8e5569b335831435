//! Bends an agent's course round those that it is going to meet, and lists those that it is close to.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Agent;
use super::agent::SAME_GOAL;
use super::grid::{Column, Grid, Lanes, halves};
use crate::support::scalar::{larger, smaller};
use crate::support::simd::{each_larger, each_smaller};

/// It aims to pass this many times the two radii from another's centre.
const CLEARANCE: f32 = 1.25;
/// The swerve from one that is dead ahead and touching.
const DODGE: f32 = 2.5;
/// It keeps right of one that is moving, unless that one is already this far over to the right, of the clearance.
const KEEP_RIGHT: f32 = 0.7;
/// The swerve to the right from anyone oncoming, which sorts two streams into lanes.
const LANE: f32 = 0.5;
/// It pays no heed to one that it overlaps by more than this share of their radii, as a spawn does its parent.
/// Backing away could wedge it in a corner.
const DEEPEST: f32 = 0.25;
/// Only a heap has more close to one agent.
const MOST_CLOSE: usize = 24;

/// Adding this to a small float leaves it in the low bits as a count of `STEP`s. Integers add up the same in any order.
const FIXED_POINT: f32 = 384.0;
const STEP: f32 = 1.0 / 32768.0;

/// Gaps between two discs' edges.
#[derive(Clone, Copy)]
pub(super) struct Ranges {
    pub sight: f32,
    pub close: f32,
}

pub(super) struct Sighting {
    /// How far to go to the right, for each cell forward.
    pub swerve: f32,
    pub has_rival: bool,
    /// Someone in sight is bound the other way.
    pub has_opponent: bool,
    /// How far to its right the rivals that stand in front of it are on the whole, from -1 to 1.
    pub lopsidedness: f32,
}

/// Adds to `close` the places in the grid of those that are.
#[inline(always)]
pub(super) fn look_ahead<S: Simd>(
    simd: S,
    me: &Agent,
    grid: &Grid,
    spans: &[Range<usize>],
    ranges: Ranges,
    close: &mut Vec<usize>,
) -> Sighting {
    let [mut swerves, mut weights, mut moments] = [Sum::<S>(S::u32s::splat(simd, 0)); 3];
    let [mut rivals, mut opponents] = [S::mask32s::splat(simd, false); 2];
    let minds_crowd = me.goes_straight();
    for span in spans {
        for first in span.clone().step_by(S::f32s::LEN) {
            let seen = Seen::by(me, grid.lanes(simd, first), span.end - first, ranges);
            if seen.strangers.any_true() {
                swerves.add(seen.strangers, seen.swerves());
                opponents |= seen.opponents();
            }
            if minds_crowd && seen.rivals.any_true() {
                let (crowd, weight, moment) = seen.crowd();
                weights.add(crowd, weight);
                moments.add(crowd, moment);
            }
            rivals |= seen.rivals;
            let mut found = seen.close.to_bitmask();
            while found != 0 && close.len() < MOST_CLOSE {
                close.push(first + found.trailing_zeros() as usize);
                found &= found - 1;
            }
        }
    }
    Sighting {
        swerve: swerves.total(),
        has_rival: rivals.any_true(),
        has_opponent: opponents.any_true(),
        // One or two rivals are no crowd, and count for less.
        lopsidedness: moments.total() / (weights.total() + 2.0),
    }
}

#[derive(Clone, Copy)]
struct Sum<S: Simd>(S::u32s);

impl<S: Simd> Sum<S> {
    #[inline(always)]
    fn add(&mut self, these: S::mask32s, terms: S::f32s) {
        let steps = (terms + FIXED_POINT).bitcast::<S::u32s>() - FIXED_POINT.to_bits();
        self.0 = these.select(self.0 + steps, self.0);
    }

    #[inline(always)]
    fn total(self) -> f32 {
        self.0.reduce_sum() as i32 as f32 * STEP
    }
}

#[inline(always)]
fn unit<S: Simd>(shares: S::f32s) -> S::f32s {
    each_smaller(each_larger(shares, 0.0), 1.0)
}

/// Where some others are, from an agent.
struct Seen<'a, S: Simd> {
    me: &'a Agent,
    others: Lanes<'a, S>,
    ranges: Ranges,
    x: S::f32s,
    y: S::f32s,
    distance: S::f32s,
    radii: S::f32s,
    /// Of those in sight that it heeds: the ones with its goal, with another, and that are close.
    rivals: S::mask32s,
    strangers: S::mask32s,
    close: S::mask32s,
}

impl<'a, S: Simd> Seen<'a, S> {
    /// Only the first `count` lanes are read.
    #[inline(always)]
    fn by(me: &'a Agent, others: Lanes<'a, S>, count: usize, ranges: Ranges) -> Self {
        let (x, y) = (others.get(Column::X) - me.at.x, others.get(Column::Y) - me.at.y);
        let radii = others.get(Column::Radius) + me.radius;
        let distance = (x * x + y * y).sqrt();
        let gap = distance - radii;

        let goal_x = others.get(Column::GoalX) - me.goal.x;
        let goal_y = others.get(Column::GoalY) - me.goal.y;
        let room = radii * SAME_GOAL;
        let shares_goal = (goal_x * goal_x + goal_y * goal_y).simd_lt(room * room);
        let is_obstacle = others.get(Column::Speed).simd_le(0.0);
        let is_on_goal =
            others.get(Column::X).simd_eq(me.goal.x) & others.get(Column::Y).simd_eq(me.goal.y);
        let is_target = (is_obstacle & shares_goal) | (is_on_goal & !shares_goal);

        let [low, high] = halves(me.blocked_by);
        let blocking = others.bits(Column::LowTags) & low | others.bits(Column::HighTags) & high;
        let counts = S::mask32s::from_bitmask(others.simd, !(u64::MAX << count.min(S::f32s::LEN)))
            & blocking.simd_ne(0)
            & others.get(Column::Feet).simd_lt(me.top)
            & others.get(Column::Top).simd_gt(me.feet)
            & gap.simd_lt(ranges.sight)
            & gap.simd_gt(radii * -DEEPEST)
            & !is_target;
        let (rivals, strangers) = (counts & shares_goal, counts & !shares_goal);
        let close = counts & gap.simd_lt(ranges.close);
        Self { me, others, ranges, x, y, distance, radii, rivals, strangers, close }
    }

    /// The strangers that are bound the other way.
    #[inline(always)]
    fn opponents(&self) -> S::mask32s {
        let &Self { me, others, x, y, .. } = self;
        let to_goal = me.goal - me.at;
        let theirs_x = others.get(Column::GoalX) - me.goal.x + to_goal.x - x;
        let theirs_y = others.get(Column::GoalY) - me.goal.y + to_goal.y - y;
        self.strangers & (theirs_x * to_goal.x + theirs_y * to_goal.y).simd_lt(0.0)
    }

    /// How squarely each is in front, and how near it is, both from 0 to 1.
    #[inline(always)]
    fn prominence(&self) -> (S::f32s, S::f32s) {
        let &Self { me, ranges, x, y, distance, radii, .. } = self;
        let forward = x * me.course.x + y * me.course.y;
        let nearness = unit::<S>(-((distance - radii) * ranges.sight.recip()) + 1.0);
        (each_larger(forward * distance.recip(), 0.0), nearness)
    }

    #[inline(always)]
    fn swerves(&self) -> S::f32s {
        let &Self { me, others, ranges, x, y, distance, radii, .. } = self;
        let [per_speed, per_sight, per_radius] =
            [me.speed.recip(), ranges.sight.recip(), me.radius.recip()];
        let (ahead, nearness) = self.prominence();
        // Its velocity as the other sees it, if both go as they would like.
        let closing_x = -others.get(Column::PreferredX) + me.preferred.x;
        let closing_y = -others.get(Column::PreferredY) + me.preferred.y;
        let closing = (closing_x * closing_x + closing_y * closing_y).sqrt();
        let per_closing = (closing * radii * CLEARANCE).recip();
        let miss = (closing_x * y - closing_y * x) * per_closing;

        let is_closing = closing.simd_gt(1e-3) & (x * closing_x + y * closing_y).simd_gt(0.0);
        let goes_left = miss.simd_gt(unit::<S>(others.get(Column::Pace) * per_speed) * KEEP_RIGHT);
        let is_before_goal = unit::<S>((-distance + me.distance) * per_radius + 1.0);
        let urgency = unit::<S>(-miss.abs() + 1.0)
            * unit::<S>(closing * per_speed)
            * unit::<S>(ahead * 2.0)
            * is_before_goal;
        let forward = (closing_x * me.course.x + closing_y * me.course.y) * per_closing;
        let dodge = urgency * (DODGE * CLEARANCE) * forward * radii;
        let dodge = goes_left.select(-dodge, dodge);
        let dodge = is_closing.select(dodge, S::f32s::splat(others.simd, 0.0));

        let oncoming = -(others.get(Column::CourseX) * me.course.x
            + others.get(Column::CourseY) * me.course.y);
        let lane_gain = LANE * smaller(larger(me.distance * per_sight, 0.0), 1.0);
        nearness * (each_larger(oncoming, 0.0) * lane_gain * ahead + dodge)
    }

    /// The rivals that aren't on the goal, how much each stands in its way, and that times how far to its right.
    #[inline(always)]
    fn crowd(&self) -> (S::mask32s, S::f32s, S::f32s) {
        let &Self { me, others, x, y, distance, .. } = self;
        let ((ahead, nearness), left) = (self.prominence(), others.get(Column::Distance));
        let lead = unit::<S>((-left + me.distance) * me.radius.recip() - 1.0);
        let weight = ahead * nearness * lead * others.get(Column::Stillness);
        let across = y * me.course.x - x * me.course.y;
        let is_in_crowd = self.rivals & left.simd_gt(others.get(Column::Radius));
        (is_in_crowd, weight, weight * across * distance.recip())
    }
}
