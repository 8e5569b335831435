//! The points that `Waypoint` goes through, and what happens at the last of them.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::{Ref, RouteId};

/// A `route`, as typed.
#[derive(Clone, Debug)]
pub enum Route<P> {
    /// Written out.
    Points(Vec<P>),
    /// One of the level's `routes`.
    Named(Ref<RouteId>),
}

impl<P> Route<P> {
    /// Whether none is given.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Points(points) if points.is_empty())
    }
}

impl<P> Default for Route<P> {
    fn default() -> Self {
        Self::Points(Vec::new())
    }
}

impl<'de, P: Deserialize<'de>> Deserialize<'de> for Route<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RouteVisitor(PhantomData))
    }
}

struct RouteVisitor<P>(PhantomData<P>);

impl<'de, P: Deserialize<'de>> Visitor<'de> for RouteVisitor<P> {
    type Value = Route<P>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list such as `[(1, 1), (5, 1)]`, or a route's name in quotes,")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Route<P>, E> {
        Ok(Route::Named(name.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, points: A) -> Result<Route<P>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(points)).map(Route::Points)
    }
}

/// What `NextWaypoint` does at a route's last point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ends {
    /// Goes on to the first.
    #[default]
    Loop,
    /// Goes back the way that it came, and turns again at the first.
    Bounce,
    /// Stays there.
    Stop,
}

impl Ends {
    /// The leg that follows `leg` on a route of so many `points`. Legs count from 0, and
    /// those of a `Bounce` go on counting on the way back.
    pub fn next_leg(self, leg: u32, points: usize) -> u32 {
        let next = u64::from(leg) + 1;
        let last = points.saturating_sub(1) as u64;
        let next = match self {
            Self::Loop => next % (last + 1),
            Self::Bounce => next.checked_rem(2 * last).unwrap_or(0),
            Self::Stop => next.min(last),
        };
        next as u32
    }

    /// The index of the point that a leg leads to.
    #[inline]
    pub fn point_of(self, leg: u32, points: usize) -> usize {
        let leg = leg as usize;
        match self {
            Self::Bounce if leg >= points => (2 * points).saturating_sub(2).saturating_sub(leg),
            Self::Loop | Self::Bounce | Self::Stop => leg,
        }
    }
}
