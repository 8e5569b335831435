//! The cells round a jam as a small graph, and those who are on it.

use std::collections::VecDeque;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::{Map, Mobility};
use smallvec::SmallVec;

use super::planner::{MOST_PIECES, Move, Piece};
use super::{SIDES, Traveller, Travellers};
use crate::eval::WorldView;
use crate::model::ActorId;
use crate::phases::decide::retrace::can_retrace;
use crate::world::ground::CELL_TALLNESS;

const MOST_CELLS: usize = 512;
/// With too many travellers in so few cells, it is a crowd, and no plan for some of them would last.
const CROWDED: usize = 96;
/// So near, one that is busy may be what the first is waiting for.
const NEAR: usize = 24;
/// Each is planned for along so many steps of its way, and so many past anything that is on them.
const HORIZON: usize = 12;
const PAST: usize = 4;
const LONGEST_WAY: usize = 64;

/// An index among a floor's cells.
pub(super) type Place = u16;
pub(super) const NOWHERE: Place = Place::MAX;

pub(super) struct Floor {
    /// The nearest first.
    pub cells: Vec<IVec2>,
    /// What is to each of a cell's [sides](SIDES).
    pub beside: Vec<[Place; 4]>,
    /// `NOWHERE` for a cell that something holds which isn't planned for.
    places: FxHashMap<IVec2, Place>,
    /// The one who was held up comes first.
    pub travellers: Vec<Traveller>,
}

/// A step that can be taken back.
fn step(map: &Map, mobility: Mobility, from: IVec2, side: usize) -> Option<IVec2> {
    let (mobility, way) = (Mobility { wraps: false, ..mobility }, SIDES[side]);
    let to = mobility.step(map, from, way)?;
    can_retrace(map, mobility, to, way).then_some(to)
}

impl Floor {
    /// `None` in a crowd, or near one who is `busy`. Further off, those count as being in the way.
    pub fn round(
        first: Traveller,
        all: &Travellers,
        busy: &FxHashSet<ActorId>,
        world: &WorldView,
    ) -> Option<Self> {
        let mut floor = Self {
            cells: vec![first.cell()],
            beside: Vec::new(),
            places: FxHashMap::from_iter([(first.cell(), 0)]),
            travellers: vec![first],
        };
        floor.admit(first.cell(), all, busy, world)?;
        while let Some(&from) = floor.cells.get(floor.beside.len()) {
            let mut beside = [NOWHERE; 4];
            for (side, place) in beside.iter_mut().enumerate() {
                let Some(to) =
                    step(world.library.map(), Mobility { size: 1, ..first.mobility }, from, side)
                else {
                    continue;
                };
                if !floor.places.contains_key(&to) && floor.cells.len() < MOST_CELLS {
                    let is_open = floor.admit(to, all, busy, world)?;
                    floor
                        .places
                        .insert(to, if is_open { floor.cells.len() as Place } else { NOWHERE });
                    floor.cells.extend(is_open.then_some(to));
                }
                *place = floor.place(to).unwrap_or(NOWHERE);
            }
            floor.beside.push(beside);
        }
        // A big one may be partly off it.
        while floor.fix(|floor, it| !floor.fits(it.mobility, it.cell()))? {}
        Some(floor)
    }

    /// Makes fixtures of such travellers, and says whether there were any. `None` if the first is one.
    pub fn fix(&mut self, is_such: impl Fn(&Self, &Traveller) -> bool) -> Option<bool> {
        (!is_such(self, &self.travellers[0])).then_some(())?;
        let (fixed, rest): (Vec<_>, _) = self.travellers.iter().partition(|it| is_such(self, it));
        self.travellers = rest;
        fixed
            .iter()
            .flat_map(|it: &Traveller| it.mobility.square(it.cell()))
            .for_each(|cell| self.close(cell));
        Some(!fixed.is_empty())
    }

    /// Takes in the travellers whose middles are in a cell. Says whether there is nothing else in it.
    fn admit(
        &mut self,
        cell: IVec2,
        all: &Travellers,
        busy: &FxHashSet<ActorId>,
        world: &WorldView,
    ) -> Option<bool> {
        let (first, space, map) = (self.travellers[0], &world.space, world.library.map());
        let stepper = all.cells.traveller_in(cell);
        let is_held = space.occupancy.tags(cell).meets(first.blocked_by);
        let is_in_way = |it: &Traveller| it.tags.meets(first.blocked_by);
        let bodies = space.colliders.over(cell).filter(|body| {
            (body.tags.meets(first.blocked_by) || body.blocked_by.meets(first.tags))
                && body.reaches(map.height(cell), CELL_TALLNESS)
        });
        let mut found = SmallVec::<[Traveller; 4]>::new();
        found.extend(stepper.filter(|it| is_in_way(it) || it.blocked_by.meets(first.tags)));
        let mut is_open = !is_held || stepper.as_ref().is_some_and(is_in_way);
        for body in bodies {
            match all.body(body.entity, world).filter(|_| !body.is_segment) {
                Some(it) => found.extend((it.cell() == cell).then_some(it)),
                None => is_open &= !body.tags.meets(first.blocked_by),
            }
        }
        found.retain(|it| self.travellers.iter().all(|known| known.id != it.id));
        found.sort_unstable_by_key(|it| it.id);
        let is_full = self.travellers.len() + found.len() > MOST_PIECES;
        let is_busy = found.iter().any(|it| busy.contains(&it.id));
        if (is_full && self.cells.len() < CROWDED) || (is_busy && self.cells.len() < NEAR) {
            return None;
        }
        is_open &= !is_full && !is_busy && !found.iter().any(|it| it.is_prey_or_hunter_of(&first));
        self.travellers.extend(found.into_iter().filter(|_| is_open));
        Some(is_open)
    }

    fn place(&self, cell: IVec2) -> Option<Place> {
        self.places.get(&cell).copied().filter(|&place| place != NOWHERE)
    }

    fn fits(&self, mobility: Mobility, at: IVec2) -> bool {
        mobility.square(at).all(|cell| self.place(cell).is_some())
    }

    fn close(&mut self, cell: IVec2) {
        if let Some(place) = self.places.insert(cell, NOWHERE).filter(|&it| it != NOWHERE) {
            self.beside[usize::from(place)] = [NOWHERE; 4];
            self.beside
                .as_flattened_mut()
                .iter_mut()
                .filter(|it| **it == place)
                .for_each(|it| *it = NOWHERE);
        }
    }

    /// The sides of a place that lead somewhere, and where.
    fn neighbours(&self, place: Place) -> impl Iterator<Item = (usize, Place)> + use<> {
        self.beside[usize::from(place)].into_iter().enumerate().filter(|&(_, to)| to != NOWHERE)
    }

    /// Those of them that are among a piece's `exits`.
    pub fn steps(
        &self,
        place: Place,
        exits: &[u8],
    ) -> impl Iterator<Item = (usize, Place)> + use<> {
        let exits = exits[usize::from(place)];
        self.neighbours(place).filter(move |(side, _)| exits >> side & 1 == 1)
    }

    /// One for each traveller. Those whose plans have been `thwarted` count for more, or a slow one might never get its turn.
    pub fn pieces(
        &self,
        starts: Vec<Place>,
        thwarted: &FxHashSet<ActorId>,
        world: &WorldView,
    ) -> Vec<Piece> {
        let ends = Vec::from_iter(self.travellers.iter().map(|it| self.end_of_way(it, world)));
        let piece = |((it, start), &(end, stays)): ((&Traveller, Place), _)| {
            let exits = self.exits(it.mobility, world.library.map());
            let distances = self.distances(end, &exits);
            // Those who stay at one end take the nearest cells at which nobody else does.
            let sharers = ends.iter().filter(|&&other| other == (end, true)).count();
            let is_spare =
                |&(place, _): &(Place, u16)| place == end || !ends.contains(&(place, true));
            let mut spare = Vec::from_iter((0..).zip(distances.iter().copied()).filter(is_spare));
            spare.sort_unstable_by_key(|&(_, distance)| distance);
            let slack = spare.get(sharers.saturating_sub(1)).map_or(0, |&(_, distance)| distance);
            let weight = if thwarted.contains(&it.id) { 3 } else { 1 };
            // The one who was held up goes first while the goal is free, or others that come and go could keep it out for ever.
            let is_first = it.id == self.travellers[0].id
                && self.cells[usize::from(end)] == it.goal
                && !self
                    .travellers
                    .iter()
                    .any(|other| other.goal == it.goal && other.covers(it.goal));
            let (slack, mobility) = (if stays && !is_first { slack } else { 0 }, it.mobility);
            let square = |&cell| mobility.square(cell).filter_map(|it| self.place(it)).collect();
            let squares = self.cells.iter().filter(|_| mobility.size > 1).map(square).collect();
            Piece { start, exits, distances, squares, slack, stays, weight }
        };
        self.travellers.iter().zip(starts).zip(&ends).map(piece).collect()
    }

    /// For each place, a bit for each side by which such an actor can leave and return.
    fn exits(&self, mobility: Mobility, map: &Map) -> Vec<u8> {
        let Mobility { blocked_by, climb, .. } = self.travellers[0].mobility;
        let is_alike =
            (mobility.blocked_by, mobility.climb, mobility.size) == (blocked_by, climb, 1);
        let exits = |(place, &cell)| {
            let is_open = |at| mobility.admits(map, at) && self.fits(mobility, at);
            let can_step =
                |side| is_open(cell) && step(map, mobility, cell, side).is_some_and(is_open);
            let sides = self.neighbours(place).filter(|&(side, _)| is_alike || can_step(side));
            sides.map(|(side, _)| 1 << side).sum::<u8>()
        };
        (0..).zip(&self.cells).map(exits).collect()
    }

    /// How many steps each place is from one.
    fn distances(&self, from: Place, exits: &[u8]) -> Vec<u16> {
        let mut distances = vec![u16::MAX; self.cells.len()];
        let mut open = VecDeque::from([(from, 0)]);
        while let Some((place, distance)) = open.pop_front() {
            if distance < distances[usize::from(place)] {
                distances[usize::from(place)] = distance;
                open.extend(self.steps(place, exits).map(|(_, to)| (to, distance + 1)));
            }
        }
        distances
    }

    /// How far along its own way a traveller is to be brought, and whether it is going to stay there.
    fn end_of_way(&self, it: &Traveller, world: &WorldView) -> (Place, bool) {
        let (map, mut pathfinder) = (world.library.map(), it.pathfinder(world));
        let (mut cell, mut horizon, mut stays) = (it.cell(), HORIZON, false);
        let mut end = self.place(cell).unwrap_or(0);
        for steps in 1..LONGEST_WAY {
            let Some(way) = pathfinder.first_steps(it.mobility, cell, it.goal).next() else {
                return (end, true);
            };
            cell = it.mobility.neighbour(map, cell, way);
            let is_fixture =
                it.mobility.square(cell).any(|it| self.places.get(&it) == Some(&NOWHERE));
            let meets = |other: &Traveller| {
                other.id != it.id
                    && it.mobility.square(cell).any(|cell| cell == other.goal || other.covers(cell))
            };
            if is_fixture || self.travellers.iter().any(meets) {
                horizon = horizon.max(steps + PAST);
            }
            if steps > horizon {
                break;
            }
            (end, stays) = self
                .place(cell)
                .filter(|_| self.fits(it.mobility, cell))
                .map_or((end, stays || is_fixture), |it| (it, false));
        }
        (end, stays)
    }

    /// Moves after which each has a cell of its own, since bodies may be two to one. They all move up
    /// toward the nearest that is free, in the order that they stand in.
    pub fn spread_out(&self) -> Option<(Vec<Place>, Vec<Move>)> {
        let places = self.travellers.iter().map(|it| self.place(it.cell()));
        let (mut places, mut moves) = (places.collect::<Option<Vec<_>>>()?, Vec::new());
        let big = || self.travellers.iter().filter(|it| it.mobility.size > 1);
        let is_open = |place: Place| !big().any(|it| it.covers(self.cells[usize::from(place)]));
        let exits = |place| {
            self.neighbours(place).filter(|&(_, to)| is_open(to)).map(|(side, _)| 1 << side).sum()
        };
        let exits = Vec::from_iter((0..self.cells.len() as Place).map(exits));
        while let Some(me) = (0..places.len()).find(|&me| places[..me].contains(&places[me])) {
            is_open(places[me]).then_some(())?;
            let foremost = |from: Place, to: Place| {
                let here = self.travellers.iter().enumerate().filter(|&(me, _)| places[me] == from);
                let to = self.cells[usize::from(to)].as_vec2();
                here.map(|(me, it)| (it.at.distance(to).to_bits(), me)).min()
            };
            let (mut place, first) = (places[me], moves.len());
            let free = (0..)
                .zip(self.distances(place, &exits))
                .filter(|(it, steps)| *steps < u16::MAX && !places.contains(it));
            let (free, _) = free.min_by_key(|&(it, steps)| (steps, foremost(place, it)))?;
            let distances = self.distances(free, &exits);
            while place != free {
                let onward = self.neighbours(place).map(|(_, to)| to);
                let to = onward.min_by_key(|&to| distances[usize::from(to)])?;
                moves.insert(first, Move { piece: foremost(place, to)?.1, route: vec![to] });
                place = to;
            }
            moves[first..].iter().for_each(|it| places[it.piece] = it.route[0]);
        }
        Some((places, moves))
    }
}
