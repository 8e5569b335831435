//! Shortest ways round the tiles, from fields that chasers share.

mod eight_way;
mod field;
mod fields;
mod four_way;
mod going;
mod smooth;
mod survey;
#[cfg(test)]
mod tests;
mod window;

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::IVec2;
use sidle_format::{Compass, Map};

use self::field::{Field, Known};
use self::fields::Fields;
use crate::model::Directions;

pub(crate) use self::going::Going;

#[derive(Default)]
pub(crate) struct Paths(RwLock<Fields>);

impl Paths {
    pub fn begin_tick(&mut self, tick: u32) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).now = tick;
    }

    /// A thread must have only one guide at a time.
    pub fn guide<'a>(&'a self, map: &'a Map) -> Guide<'a> {
        let fields = self.0.read().unwrap_or_else(PoisonError::into_inner);
        Guide { map, paths: self, hold: Hold::Shared(fields), latest: usize::MAX }
    }
}

/// Some of the eight directions: a bit for each of [`Compass::TIE_ORDER`].
#[derive(Clone, Copy, Default)]
struct Ways(u8);

impl Iterator for Ways {
    type Item = Compass;

    #[inline]
    fn next(&mut self) -> Option<Compass> {
        let way = Compass::TIE_ORDER.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(*way)
    }
}

impl Ways {
    fn such_that(going: Going, keep: impl Fn(Compass) -> bool) -> Self {
        Self(going.ways().zip(0..).fold(0, |ways, (way, bit)| ways | u8::from(keep(way)) << bit))
    }
}

/// Answers one question after another. Guides on other threads read the same fields meanwhile,
/// until one of them needs a field grown.
pub(crate) struct Guide<'a> {
    map: &'a Map,
    paths: &'a Paths,
    hold: Hold<'a>,
    /// The field last asked about, which the next asker often wants too.
    latest: usize,
}

enum Hold<'a> {
    Shared(RwLockReadGuard<'a, Fields>),
    Alone(RwLockWriteGuard<'a, Fields>),
    Released,
}

impl Guide<'_> {
    /// Every first step of a shortest way, in the order that ties are broken.
    #[inline]
    pub fn first_steps(&mut self, going: Going, from: IVec2, goal: IVec2) -> Directions {
        let ways = if from == goal {
            Ways::default()
        } else if self.map.is_open() {
            let remaining = |cell: IVec2| going.open_distance((goal - cell).abs());
            Ways::such_that(going, |way| {
                remaining(from + way.offset()) + Going::cost(way) == remaining(from)
            })
        } else {
            self.ways(going, from, goal).unwrap_or_default()
        };
        Directions::in_tie_order(ways.0)
    }

    #[inline]
    pub fn can_reach(&mut self, going: Going, from: IVec2, goal: IVec2) -> bool {
        from == goal
            || (self.map.tile(goal).is_some()
                && (self.map.is_open() || self.ways(going, from, goal).is_some()))
    }

    /// `None` if there is no way. Otherwise the goal's field is now the latest.
    #[inline(always)]
    fn ways(&mut self, going: Going, from: IVec2, goal: IVec2) -> Option<Ways> {
        match self
            .field()
            .filter(|field| field.key() == (goal, going))
            .map(|field| field.known(from))
        {
            Some(Known::Ways(ways)) => Some(ways),
            _ => self.search(going, from, goal),
        }
    }

    #[inline(never)]
    fn search(&mut self, going: Going, from: IVec2, goal: IVec2) -> Option<Ways> {
        if going.admits(self.map, from) {
            return self.look_up(going, from, goal);
        }
        // An actor may find itself on a tile that blocks it. It can leave, but no way leads through there.
        let mut lengths = || Compass::ALL.map(|way| self.length_by(way, going, from, goal));
        // Twice, since a later neighbour may make the field start afresh.
        let (_, lengths) = (lengths(), lengths());
        let shortest = lengths.into_iter().flatten().min()?;
        Some(Ways::such_that(going, |way| lengths[way as usize] == Some(shortest)))
    }

    /// The length of the shortest way that begins with this step.
    fn length_by(&mut self, way: Compass, going: Going, from: IVec2, goal: IVec2) -> Option<u32> {
        let next =
            going.step(self.map, from, way).filter(|_| going.ways().any(|may| may == way))?;
        self.look_up(going, next, goal)?;
        Some(self.field()?.distance(self.map, next).saturating_add(Going::cost(way)))
    }

    /// From a cell that the actor can be in.
    fn look_up(&mut self, going: Going, from: IVec2, goal: IVec2) -> Option<Ways> {
        let (map, fields) = (self.map, self.fields()?);
        if !going.admits(map, goal) || fields.are_apart(map, going, from, goal) {
            return None;
        }
        let (index, known) = match fields.look_up(going, from, goal) {
            None | Some((_, Known::NotYet)) => self.fields_mut()?.grow(map, going, from, goal),
            Some(found) => found,
        };
        self.latest = index;
        if let Known::Ways(ways) = known { Some(ways) } else { None }
    }

    #[inline(always)]
    fn field(&self) -> Option<&Field> {
        self.fields()?.all.get(self.latest)
    }

    #[inline(always)]
    fn fields(&self) -> Option<&Fields> {
        match &self.hold {
            Hold::Shared(fields) => Some(fields),
            Hold::Alone(fields) => Some(fields),
            Hold::Released => None,
        }
    }

    fn fields_mut(&mut self) -> Option<&mut Fields> {
        if let Hold::Shared(_) = self.hold {
            self.hold = Hold::Released;
            self.hold = Hold::Alone(self.paths.0.write().unwrap_or_else(PoisonError::into_inner));
        }
        if let Hold::Alone(fields) = &mut self.hold { Some(fields) } else { None }
    }
}
