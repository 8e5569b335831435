//! Moves one thing along one axis, with all that it carries or pushes, as far as they can all go.
//!
//! Invariant: a rider moves in the same step as what it stands on, so actor order can't make it lag.

use glam::DVec2;
use sidle_format::Map;

use super::broad_phase::BroadPhase;
use super::figures::Figure;
use crate::world::exceptions::Exceptions;
use crate::world::side_view::geometry::{Axis, Rect, SKIN};
use crate::world::side_view::tiles::{Descent, Tiles};

/// A thing as the motor has it in the course of a tick.
#[derive(Clone, Copy)]
pub(super) struct Solid {
    pub figure: Figure,
    pub rect: Rect,
    /// It is a box that the motor moves, and that has gravity. Only these are carried or pushed.
    pub falls: bool,
    /// It is neither rising nor on a ladder, and so rides on what is under it.
    pub may_ride: bool,
    /// What has carried it in this tick. Two things under it don't both.
    pub carrier: Option<u32>,
    /// How far others have moved it.
    pub carried: DVec2,
    /// Its place in the convoy at hand, if that has it there.
    place: u32,
}

impl Solid {
    /// At the place where it is `at`.
    #[inline]
    pub fn new(figure: Figure, at: DVec2) -> Self {
        let rect = Rect::around(figure.outline, at);
        Self {
            figure,
            rect,
            falls: false,
            may_ride: false,
            carrier: None,
            carried: DVec2::ZERO,
            place: 0,
        }
    }

    /// How far it can go along an axis before it meets another, unless it would miss that or is in it already.
    #[inline]
    fn gap(&self, other: &Self, axis: Axis, sign: f64) -> Option<f64> {
        let radii = f64::from(self.figure.outline.radius() + other.figure.outline.radius());
        let (mine, theirs, across) = (self.rect, other.rect, axis.other());
        let aside = across.of((mine.min - theirs.max).max(theirs.min - mine.max));
        if aside >= -SKIN {
            return None;
        }
        let mut gap = (theirs.face(axis, -sign) - mine.face(axis, sign)) * sign;
        if aside + radii > 0.0 {
            gap += radii - (radii * radii - (aside + radii) * (aside + radii)).sqrt();
        }
        (gap >= -SKIN).then_some(gap)
    }

    #[inline]
    fn is_blocked_by(&self, other: &Self) -> bool {
        self.figure.blocked_by.meets(other.figure.tags)
    }
}

/// What ended a move early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    Tile,
    Actor,
}

/// One of those who move together.
#[derive(Clone, Copy)]
struct Member {
    index: u32,
    /// How far the first goes before this one starts to.
    slack: f64,
    carrier: Option<u32>,
}

#[derive(Default)]
pub(super) struct Convoy {
    members: Vec<Member>,
    /// Those who stop it unless they are in it, each with how far the first gets.
    blockers: Vec<(u32, f64)>,
    /// Riders that have yet to follow something down, each with that and how far it went.
    followers: Vec<(u32, u32, f64)>,
    /// Those that are near the member at hand.
    near: Vec<u32>,
}

pub(super) struct Solids<'a> {
    pub map: &'a Map,
    pub exceptions: &'a Exceptions,
    pub all: &'a mut [Solid],
    pub broad_phase: &'a mut BroadPhase,
    pub convoy: &'a mut Convoy,
}

impl<'a> Solids<'a> {
    #[inline]
    pub fn tiles(&self, index: u32) -> Tiles<'a> {
        Tiles::new(self.map, self.all[index as usize].figure.blocked_by)
    }

    #[inline]
    pub fn rect(&self, index: u32) -> Rect {
        self.all[index as usize].rect
    }

    /// Moves a box as far as it can go, up to `amount`. Says how far that was, and what stopped it.
    #[inline(always)]
    pub fn shift(
        &mut self,
        index: u32,
        axis: Axis,
        amount: f64,
        descent: Descent,
    ) -> (f64, Option<Stop>) {
        let wall = self.tiles(index).sweep(self.rect(index), axis, amount, descent);
        let (free, stop) = (wall.unwrap_or(amount), wall.map(|_| Stop::Tile));
        // Backing out of a graze is too slight to concern anyone.
        let region = || self.rect(index).swept(axis.vector(free)).grown(SKIN);
        if free * amount <= 0.0 || self.broad_phase.is_clear(index, region) {
            if free != 0.0 {
                self.displace(index, axis.vector(free));
            }
            return (free, stop);
        }
        let went = self.shift_among_actors(index, axis, free, descent);
        (went, if went == free { stop } else { Some(Stop::Actor) })
    }

    /// The same with no thought for the tiles in its own way. What is driven goes the whole way regardless.
    pub fn shift_among_actors(
        &mut self,
        index: u32,
        axis: Axis,
        amount: f64,
        descent: Descent,
    ) -> f64 {
        let went = self.move_convoy(index, axis, amount, descent);
        while let Some((rider, carrier, amount)) = self.convoy.followers.pop() {
            let rect = self.rect(rider);
            let free =
                self.tiles(rider).sweep(rect, Axis::Y, amount, Descent::Resting).unwrap_or(amount);
            let went = if free > 0.0 {
                self.move_convoy(rider, Axis::Y, free, Descent::Resting)
            } else {
                0.0
            };
            self.all[rider as usize].carried.y += went;
            self.all[rider as usize].carrier = Some(carrier);
        }
        went
    }

    #[inline]
    pub fn displace(&mut self, index: u32, by: DVec2) {
        let rect = &mut self.all[index as usize].rect;
        *rect = rect.moved(by);
        self.broad_phase.update(index, *rect);
    }

    fn move_convoy(&mut self, first: u32, axis: Axis, amount: f64, descent: Descent) -> f64 {
        let (sign, mut distance) = (amount.signum(), amount.abs());
        let waiting = self.convoy.followers.len();
        self.convoy.members.clear();
        self.convoy.blockers.clear();
        self.convoy.members.push(Member { index: first, slack: 0.0, carrier: None });
        self.all[first as usize].place = 0;
        let mut next = 0;
        while let Some(&member) = self.convoy.members.get(next) {
            let (Member { index, slack, .. }, is_first) = (member, next == 0);
            next += 1;
            if !is_first && slack < distance {
                let wall = self.tiles(index).sweep(
                    self.rect(index),
                    axis,
                    sign * (distance - slack),
                    Descent::Resting,
                );
                distance =
                    wall.map_or(distance, |wall| distance.min(slack + (wall * sign).max(0.0)));
            }
            if slack <= distance {
                let descent = if is_first { descent } else { Descent::Resting };
                self.look_round(member, axis, sign, distance - slack, descent);
            }
        }
        for &(blocker, limit) in &self.convoy.blockers {
            let keeps_ahead = member(self.all, &self.convoy.members, blocker)
                .is_some_and(|it| it.slack <= limit + SKIN);
            distance = if keeps_ahead { distance } else { distance.min(limit) };
        }

        for place in 1..self.convoy.members.len() {
            let Member { index, slack, carrier } = self.convoy.members[place];
            let by = axis.vector(sign * (distance - slack).max(0.0));
            self.displace(index, by);
            let solid = &mut self.all[index as usize];
            (solid.carried, solid.carrier) = (solid.carried + by, carrier.or(solid.carrier));
        }
        let went = if self.all[first as usize].figure.is_driven { amount } else { sign * distance };
        self.displace(first, axis.vector(went));
        self.convoy.followers[waiting..].iter_mut().for_each(|follower| follower.2 = went);
        went
    }

    /// Notes those whom a member carries, pushes or is stopped by, if it goes so far.
    #[inline]
    fn look_round(
        &mut self,
        Member { index, slack, .. }: Member,
        axis: Axis,
        sign: f64,
        distance: f64,
        descent: Descent,
    ) {
        let Self { map, exceptions, all, broad_phase, convoy } = self;
        let Convoy { members, blockers, followers, near } = &mut **convoy;
        let (is_up, is_down) = (axis == Axis::Y && sign < 0.0, axis == Axis::Y && sign > 0.0);
        let region = all[index as usize].rect.swept(axis.vector(sign * distance)).grown(SKIN);
        broad_phase.near(index, region, |found| near.push(found));
        // The broad phase's order depends on who else is in the level.
        near.sort_unstable();
        near.drain(..).for_each(|found| {
            let (me, other) = (&all[index as usize], &all[found as usize]);
            if exceptions.has(me.figure.part.entity, other.figure.part.entity) {
                return;
            }
            let yields = other.falls && other.is_blocked_by(me);
            let rides = || {
                other.may_ride
                    && other.carrier.is_none_or(|carrier| carrier == index)
                    && other.gap(me, Axis::Y, 1.0).is_some_and(|gap| gap <= SKIN)
                    && !Tiles::new(map, other.figure.blocked_by)
                        .supports(other.rect, Descent::Resting)
            };
            let joiner = if yields && !is_up && rides() {
                if is_down {
                    let is_new = followers.iter().all(|&(rider, ..)| rider != found);
                    return followers
                        .extend((slack == 0.0 && is_new).then_some((found, index, 0.0)));
                }
                Member { index: found, slack, carrier: Some(index) }
            } else {
                let Some(gap) = me.gap(other, axis, sign).filter(|&gap| gap < distance) else {
                    return;
                };
                let reach = slack + gap.max(0.0);
                // Whatever rises lifts what is on it. Otherwise only what has no weight of its own pushes.
                let shoves = !me.falls
                    && !me.figure.one_way
                    && (me.figure.is_driven || !me.is_blocked_by(other));
                if !(yields && (is_up || shoves)) {
                    let is_passed = other.figure.one_way && !(is_down && descent.lands(gap));
                    // A disc has met all but the boxes in its own motor.
                    let is_news = me.figure.outline.radius() == 0.0
                        || matches!(other.figure.outline, sidle_format::Outline::Box(_));
                    let stops =
                        me.is_blocked_by(other) && !is_passed && is_news && !me.figure.is_driven;
                    return blockers.extend(stops.then_some((found, reach)));
                }
                Member { index: found, slack: reach, carrier: None }
            };
            match member(all, members, found) {
                Some(_) => blockers.push((found, joiner.slack)),
                None => {
                    all[found as usize].place = members.len() as u32;
                    members.push(joiner);
                }
            }
        });
    }
}

#[inline]
fn member<'m>(all: &[Solid], members: &'m [Member], index: u32) -> Option<&'m Member> {
    members.get(all[index as usize].place as usize).filter(|member| member.index == index)
}
