//! Bends an agent's course round those that it is going to meet, and lists those that it is close to.

use std::ops::Range;

use super::Agent;
use super::agent::SAME_GOAL;
use super::grid::{Grid, LANES, Lanes, halves};
use crate::support::scalar::{larger, smaller};

/// It aims to pass this many times the two radii from another's centre.
const CLEARANCE: f32 = 1.25;
/// The swerve from one that is dead ahead and touching.
const DODGE: f32 = 2.5;
/// It keeps right of one that is moving, unless that one is already this far over to the right, of the clearance.
const KEEP_RIGHT: f32 = 0.7;
/// The swerve to the right from anyone oncoming, which sorts two streams into lanes.
const LANE: f32 = 0.5;
/// Only a heap has more close to one agent.
const MOST_CLOSE: usize = 24;

/// Adding this to a small float leaves it in the low bits as a count of `STEP`s. Integers add up the same in any order.
const FIXED_POINT: f32 = 384.0;
const STEP: f32 = 1.0 / 32768.0;

/// The kinds of agent in sight: one with the same goal, one with another, and one that is bound the other way.
const RIVAL: u32 = 1 << LANES;
const STRANGER: u32 = 2 << LANES;
const OPPONENT: u32 = 4 << LANES;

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
pub(super) fn look_ahead(
    me: &Agent,
    grid: &Grid,
    spans: &[Range<usize>],
    ranges: Ranges,
    close: &mut Vec<usize>,
) -> Sighting {
    let (mut sums, mut flags) = (Sums::default(), 0);
    let minds_crowd = me.goes_straight();
    for span in spans {
        let mut first = span.start;
        while first < span.end
            && let Some(others) = grid.lanes(first)
        {
            let seen = Seen::by(me, &others, (span.end - first) as u32, ranges);
            if seen.flags & STRANGER != 0 {
                seen.add_swerves(me, &others, ranges, &mut sums);
            }
            if minds_crowd && seen.flags & RIVAL != 0 {
                seen.weigh_crowd(me, &others, ranges, &mut sums);
            }
            flags |= seen.flags;
            let mut found = seen.flags % (1 << LANES);
            while found != 0 && close.len() < MOST_CLOSE {
                close.push(first + found.trailing_zeros() as usize);
                found &= found - 1;
            }
            first += LANES;
        }
    }
    let (has_rival, has_opponent) = (flags & RIVAL != 0, flags & OPPONENT != 0);
    let swerve = if flags & STRANGER != 0 { total(sums.swerves) } else { 0.0 };
    // One or two rivals are no crowd, and count for less.
    let lopsidedness = match minds_crowd && has_rival {
        true => total(sums.moments) / (total(sums.weights) + 2.0),
        false => 0.0,
    };
    Sighting { swerve, has_rival, has_opponent, lopsidedness }
}

#[inline(always)]
fn add(sum: &mut i32, term: f32) {
    let steps = (term + FIXED_POINT).to_bits().wrapping_sub(FIXED_POINT.to_bits());
    *sum = sum.wrapping_add(steps as i32);
}

#[inline(always)]
fn total(sums: [i32; LANES]) -> f32 {
    sums.into_iter().fold(0, i32::wrapping_add) as f32 * STEP
}

#[derive(Default)]
struct Sums {
    swerves: [i32; LANES],
    /// Of the rivals in front.
    weights: [i32; LANES],
    moments: [i32; LANES],
}

#[inline(always)]
fn unit(share: f32) -> f32 {
    smaller(larger(share, 0.0), 1.0)
}

/// Where some others are, from an agent. With no branches, the loops over them compile to vector instructions.
#[derive(Default)]
struct Seen {
    x: [f32; LANES],
    y: [f32; LANES],
    distance: [f32; LANES],
    /// 0 for one that it pays no heed.
    kinds: [u32; LANES],
    /// All the `kinds`, and a bit for each lane that is close.
    flags: u32,
}

impl Seen {
    /// Only the first `count` lanes are read.
    #[inline(always)]
    fn by(me: &Agent, others: &Lanes, count: u32, ranges: Ranges) -> Self {
        let (to_goal, blockers) = (me.goal - me.at, halves(me.blocked_by));
        let mut seen = Self::default();
        for lane in 0..LANES {
            let (x, y) = (others.at[0][lane] - me.at.x, others.at[1][lane] - me.at.y);
            let radii = me.radius + others.radius[lane];
            let distance = (x * x + y * y).sqrt();
            let gap = distance - radii;

            let is_obstacle = others.speed[lane] <= 0.0;
            let goal_x = others.goal[0][lane] - me.goal.x;
            let goal_y = others.goal[1][lane] - me.goal.y;
            let room = radii * SAME_GOAL;
            let shares_goal = goal_x * goal_x + goal_y * goal_y < room * room;
            let is_on_goal = (others.at[0][lane] == me.goal.x) & (others.at[1][lane] == me.goal.y);
            let is_target = (is_obstacle & shares_goal) | (is_on_goal & !shares_goal);
            let counts = ((lane as u32) < count)
                & (others.tags[0][lane] & blockers[0] | others.tags[1][lane] & blockers[1] != 0)
                & (others.feet[lane] < me.top)
                & (me.feet < others.top[lane])
                & (distance > 1e-6)
                & (gap < ranges.sight)
                & !is_target;

            let accord =
                (goal_x + to_goal.x - x) * to_goal.x + (goal_y + to_goal.y - y) * to_goal.y;
            let stranger = if accord < 0.0 { STRANGER | OPPONENT } else { STRANGER };
            let kind =
                if shares_goal { RIVAL } else { stranger } | u32::from(gap < ranges.close) << lane;
            (seen.x[lane], seen.y[lane], seen.distance[lane]) = (x, y, distance);
            seen.kinds[lane] = if counts { kind } else { 0 };
            seen.flags |= seen.kinds[lane];
        }
        seen
    }

    /// How squarely one is in front, and how near it is, each from 0 to 1.
    #[inline(always)]
    fn prominence(&self, me: &Agent, lane: usize, radii: f32, ranges: Ranges) -> (f32, f32) {
        let forward = self.x[lane] * me.course.x + self.y[lane] * me.course.y;
        let nearness = unit(1.0 - (self.distance[lane] - radii) * ranges.sight.recip());
        (larger(forward * (1.0 / self.distance[lane]), 0.0), nearness)
    }

    #[inline(always)]
    fn add_swerves(&self, me: &Agent, others: &Lanes, ranges: Ranges, sums: &mut Sums) {
        let [per_speed, per_sight, per_radius] =
            [me.speed, ranges.sight, me.radius].map(f32::recip);
        let lane_gain = LANE * unit(me.distance * per_sight);
        for lane in 0..LANES {
            let (x, y, radii) = (self.x[lane], self.y[lane], me.radius + others.radius[lane]);
            let (ahead, nearness) = self.prominence(me, lane, radii, ranges);
            // Its velocity as the other sees it, if both go as they would like.
            let closing_x = me.preferred.x - others.preferred[0][lane];
            let closing_y = me.preferred.y - others.preferred[1][lane];
            let closing = (closing_x * closing_x + closing_y * closing_y).sqrt();
            let per_closing = 1.0 / (closing * radii * CLEARANCE);
            let miss = (closing_x * y - closing_y * x) * per_closing;

            let is_closing = (closing > 1e-3) & (x * closing_x + y * closing_y > 0.0);
            let goes_left = miss > KEEP_RIGHT * unit(others.pace[lane] * per_speed);
            let is_before_goal = unit((me.distance - self.distance[lane]) * per_radius + 1.0);
            let urgency = unit(1.0 - miss.abs())
                * unit(closing * per_speed)
                * unit(2.0 * ahead)
                * is_before_goal;
            let forward = (closing_x * me.course.x + closing_y * me.course.y) * per_closing;
            let dodge = DODGE * CLEARANCE * urgency * forward * radii;
            let dodge = if goes_left { -dodge } else { dodge };
            let oncoming =
                -(others.course[0][lane] * me.course.x + others.course[1][lane] * me.course.y);
            let swerve = nearness
                * (lane_gain * larger(oncoming, 0.0) * ahead
                    + if is_closing { dodge } else { 0.0 });
            add(
                &mut sums.swerves[lane],
                if self.kinds[lane] & STRANGER != 0 { swerve } else { 0.0 },
            );
        }
    }

    #[inline(always)]
    fn weigh_crowd(&self, me: &Agent, others: &Lanes, ranges: Ranges, sums: &mut Sums) {
        for lane in 0..LANES {
            let (ahead, nearness) =
                self.prominence(me, lane, me.radius + others.radius[lane], ranges);
            let lead = unit((me.distance - others.distance[lane]) * me.radius.recip() - 1.0);
            let weight = ahead * nearness * lead * others.stillness[lane];
            let across = me.course.x * self.y[lane] - me.course.y * self.x[lane];
            let moment = weight * across * (1.0 / self.distance[lane]);
            let is_in_crowd =
                (self.kinds[lane] & RIVAL != 0) & (others.distance[lane] > others.radius[lane]);
            add(&mut sums.weights[lane], if is_in_crowd { weight } else { 0.0 });
            add(&mut sums.moments[lane], if is_in_crowd { moment } else { 0.0 });
        }
    }
}
