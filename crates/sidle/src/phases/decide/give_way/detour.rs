//! Ways round whatever stays put: actors that aren't on `Path`, and those that are as near as they can get.
//!
//! Invariant: a detour ends nearer to the goal than it began, so with nothing else moving, all come to rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::{Compass, Mobility, Number};

use super::crowd::{AHEAD, Agent, Crowd, Occupant, Surroundings};
use crate::model::{Directions, straight, toward};

/// 577 / 408 is √2 to six figures.
const STRAIGHT: u64 = 408;
const DIAGONAL: u64 = 577;
/// The distance of a cell from which the ways end somewhere else.
const CUT_OFF: u64 = u64::MAX / 4;
/// A search gives up after so many cells.
const BUDGET: usize = 4096;
/// Or after so many that are up against others with its goal, since a big crowd would have them all
/// search right round it. One that has set out looks twice as far, so that it doesn't turn back.
const MOST_SKIRTED: usize = 10;
/// A look for a vacancy gives up after so many cells.
const LARGEST_CROWD: usize = 128;
/// After a search that fails, it lets so many steps go by before the next.
const RETRY_STEPS: u8 = 5;
/// How far it goes merely for a better place in a queue.
const SHORT: u64 = 6 * STRAIGHT;

/// What this tick's searches have learnt of the ways to one goal.
#[derive(Default)]
struct Field {
    /// Round the tiles alone.
    distances: FxHashMap<IVec2, u64>,
    /// Every cell that is nearer than this is taken.
    full_within: u64,
    /// The distance of the nearest cell that may not be.
    vacancy: Option<u64>,
    /// For each cell that a failed search reached, the distance that it couldn't get below.
    dead_ends: FxHashMap<IVec2, u64>,
}

/// Kept from tick to tick only for its memory.
#[derive(Default)]
pub(super) struct Detours {
    /// By goal, where each mobility's field is.
    index: FxHashMap<IVec2, Vec<(Mobility, usize)>>,
    fields: Vec<Field>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    /// The estimate of the whole way, the distance that is left, and the order of arrival.
    open: BinaryHeap<Reverse<(u64, u64, usize)>>,
    nodes: Vec<Node>,
    frontier: Vec<IVec2>,
    seen: FxHashSet<IVec2>,
    trail: Vec<(IVec2, u64)>,
}

#[derive(Clone, Copy)]
struct Node {
    cell: IVec2,
    length: u64,
    /// The node before, and the step from there.
    came_by: Option<(usize, Compass)>,
}

impl<S: Surroundings> Crowd<'_, S> {
    /// Settles the steps that each agent wants, which are those of its shortest ways unless they are all stopped.
    pub fn route(&mut self, detours: &mut Detours) {
        detours.index.clear();
        // Detours come first, since those who meet one go by it.
        for me in 0..self.agents.len() {
            let Agent { is_due, journey, .. } = self.agents[me];
            let Some(start) = journey.detour_from else { continue };
            // Until its step is due only its neighbours need to know, and a search is dear.
            let is_wanted = if is_due { !self.is_there(me) } else { self.has_due_neighbour(me) };
            match is_wanted.then(|| self.detour(me, start, detours)).flatten() {
                Some(way) => self.agents[me].wanted = toward(Some(way), true),
                None if is_due => self.agents[me].journey.detour_from = None,
                None => {}
            }
        }
        for me in 0..self.agents.len() {
            self.prefetch(me + AHEAD);
            if self.has_big && self.agents[me].is_due && self.agents[me].wanted.is_empty() {
                self.agents[me].wanted = self.steps_off_goals(me, self.agents[me].cell);
            }
            let Agent { cell, is_due, journey, wanted, .. } = self.agents[me];
            match is_due {
                _ if journey.detour_from.is_some() => {}
                true if self.is_all_clear(me) => self.settle(me, wanted, None),
                true => self.find_way(me, detours),
                false if journey.is_resting => {}
                false => self.agents[me].wanted = self.first_steps(me, cell),
            }
            // Someone may be beside a diagonal, so its two halves are wanted too.
            let wanted = &mut self.agents[me].wanted;
            for way in (*wanted).filter(|way| way.is_diagonal()) {
                wanted.append(straight(way.offset(), false));
            }
        }
    }

    /// Whether nobody is in any cell that it wants, as is usual.
    fn is_all_clear(&self, me: usize) -> bool {
        let agent = &self.agents[me];
        { agent.wanted }.all(|way| {
            let to = agent.mobility.neighbour(self.map, agent.cell, way);
            let mut cells = agent.entered(agent.cell, to);
            !way.is_diagonal() && !cells.any(|cell| self.surroundings.is_taken(me, cell))
        })
    }

    fn has_due_neighbour(&self, me: usize) -> bool {
        let agent = &self.agents[me];
        let squares = Compass::ALL.map(|way| agent.mobility.neighbour(self.map, agent.cell, way));
        let cells = squares.into_iter().flat_map(|to| agent.entered(agent.cell, to));
        cells.filter_map(|cell| self.agent_in(me, cell)).any(|other| self.agents[other].is_due)
    }

    /// Whether it has arrived, or its next step would bump into its target.
    fn is_there(&mut self, me: usize) -> bool {
        let Agent { cell, mobility, mut wanted, .. } = self.agents[me];
        wanted.is_empty()
            || wanted.any(|way| {
                let to = mobility.neighbour(self.map, cell, way);
                self.meets(me, cell, to, |_, occupant| occupant == Occupant::Target)
            })
    }

    /// For one whose step is due, and who has someone in its way.
    fn find_way(&mut self, me: usize, detours: &mut Detours) {
        let Agent { cell, mobility, wanted, .. } = self.agents[me];
        if self.is_there(me) {
            return self.settle(me, Directions::NONE, None);
        }
        let mut open = Directions::NONE;
        let mut detour_from = None;
        for way in wanted {
            let to = mobility.neighbour(self.map, cell, way);
            // One that is backing out of a queue takes the rest of it along.
            if let Some(ahead) = self.agent_in(me, to).map(|other| &self.agents[other])
                && self.agents[me].goes_with(ahead)
                && ahead.journey.detour_from.is_some()
                && ahead.wants(way.opposite())
            {
                detour_from = detour_from.or(ahead.journey.detour_from);
            } else if !self.is_stopped(me, way) {
                open.extend([way]);
            }
        }
        let journey = &mut self.agents[me].journey;
        if open.is_empty() && journey.is_resting && journey.retry_in > 0 {
            journey.retry_in -= 1;
            self.agents[me].wanted = open;
            return;
        }
        let starts = [detour_from, Some(cell)];
        for start in starts.into_iter().flatten().filter(|_| open.is_empty()) {
            if let Some(way) = self.detour(me, start, detours) {
                return self.settle(me, toward(Some(way), true), Some(start));
            }
        }
        // With no way round one that refused, it can only ask again.
        if std::mem::take(&mut self.agents[me].journey.was_refused) {
            return self.find_way(me, detours);
        }
        self.settle(me, open, None);
        self.agents[me].journey.retry_in = if open.is_empty() { RETRY_STEPS } else { 0 };
    }

    fn settle(&mut self, me: usize, wanted: Directions, detour_from: Option<IVec2>) {
        let agent = &mut self.agents[me];
        agent.wanted = wanted;
        agent.journey.is_resting = wanted.is_empty();
        agent.journey.detour_from = detour_from;
        agent.journey.was_refused &= detour_from.is_some();
        agent.journey.retry_in = 0;
    }

    /// Whether any occupant of the cells that a step enters is of some kind.
    #[inline]
    pub fn meets(
        &mut self,
        me: usize,
        from: IVec2,
        to: IVec2,
        is_such: impl Fn(&Self, Occupant) -> bool,
    ) -> bool {
        let mut cells = self.agents[me].entered(from, to);
        cells.any(|cell| self.occupant(me, cell).is_some_and(|occupant| is_such(self, occupant)))
    }

    /// Whether there is no point in asking an occupant to make room.
    fn is_fixed(&self, me: usize, occupant: Occupant) -> bool {
        match occupant {
            Occupant::Still | Occupant::Target => true,
            Occupant::Passing => false,
            Occupant::Agent(_) => {
                self.is_resting(occupant)
                    && (self.agents[me].journey.was_refused || self.is_fellow(me, occupant))
            }
        }
    }

    fn is_fellow(&self, me: usize, occupant: Occupant) -> bool {
        matches!(occupant, Occupant::Agent(other) if self.agents[me].goes_with(&self.agents[other]))
    }

    fn is_resting(&self, occupant: Occupant) -> bool {
        matches!(occupant, Occupant::Agent(other) if self.agents[other].journey.is_resting)
    }

    /// Whether something fixed is in the way of a step.
    fn is_barred(&mut self, me: usize, from: IVec2, way: Compass) -> bool {
        let Agent { cell, mobility, journey, .. } = self.agents[me];
        let map = self.map;
        if journey.was_refused
            && from == journey.detour_from.unwrap_or(cell)
            && self.first_steps(me, from).any(|refused| refused == way)
        {
            return true;
        }
        let mut squares =
            mobility.sides(map, from, way).chain([mobility.neighbour(map, from, way)]);
        squares.any(|to| self.meets(me, from, to, |crowd, it| crowd.is_fixed(me, it)))
    }

    /// The same, or those who rest there would make room only for it to be barred further on.
    fn is_stopped(&mut self, me: usize, first: Compass) -> bool {
        let Agent { cell: mut from, mobility, .. } = self.agents[me];
        let mut way = first;
        while !self.is_barred(me, from, way) {
            let to = mobility.neighbour(self.map, from, way);
            if !self.meets(me, from, to, Self::is_resting) {
                return false;
            }
            let Some(next) = self.first_steps(me, to).next() else { return false };
            (from, way) = (to, next);
        }
        true
    }

    /// The first step of the quickest way to a cell that is nearer to the goal than `start` is.
    fn detour(&mut self, me: usize, start: IVec2, detours: &mut Detours) -> Option<Compass> {
        let Agent { cell, mobility, goal, .. } = self.agents[me];
        let map = self.map;
        let mut exits =
            mobility.directions().filter(|&way| mobility.step(map, cell, way).is_some());
        if exits.all(|way| self.is_barred(me, cell, way)) {
            return None;
        }
        let (shared, scratch) = detours.field(goal.cell, mobility);
        // What stops it needn't stop the others.
        let mut own = Field::default();
        let field = if self.agents[me].journey.was_refused { &mut own } else { shared };
        let here = self.distance(me, cell, field, scratch);
        let bound = self.distance(me, start, field, scratch);
        if here < bound || bound >= CUT_OFF || !self.has_vacancy(me, start, bound, field, scratch) {
            return None;
        }
        self.search(me, bound, field, scratch)
    }

    /// A*, whose estimate is the distance round the tiles.
    fn search(
        &mut self,
        me: usize,
        bound: u64,
        field: &mut Field,
        scratch: &mut Scratch,
    ) -> Option<Compass> {
        let Agent { cell: origin, mobility, journey, .. } = self.agents[me];
        let mut patience = MOST_SKIRTED << u8::from(journey.detour_from.is_some());
        scratch.seen.clear();
        scratch.nodes.clear();
        scratch.nodes.push(Node { cell: origin, length: 0, came_by: None });
        scratch.open.clear();
        scratch.open.push(Reverse((0, bound, 0)));
        while let Some(Reverse((_, left, node))) = scratch.open.pop()
            && scratch.seen.len() < BUDGET
        {
            let Node { cell, length, mut came_by } = scratch.nodes[node];
            let is_known = || field.dead_ends.get(&cell).is_some_and(|&least| least >= bound);
            if (length > SHORT && is_known()) || !scratch.seen.insert(cell) {
                continue;
            }
            if left < bound && self.is_worth_reaching(me, cell, length) {
                let mut first = None;
                while let Some((before, way)) = came_by {
                    self.reservations.detours.insert((me, scratch.nodes[before].cell), way);
                    (first, came_by) = (Some(way), scratch.nodes[before].came_by);
                }
                return first;
            }
            let mut skirts = false;
            for way in mobility.directions() {
                let Some(to) = mobility.step(self.map, cell, way) else { continue };
                if scratch.seen.contains(&to) {
                    continue;
                }
                if self.is_barred(me, cell, way) {
                    skirts =
                        skirts || self.meets(me, cell, to, |crowd, it| crowd.is_fellow(me, it));
                } else if let left @ ..CUT_OFF = self.distance(me, to, field, scratch) {
                    let length = length + self.cost(cell, way);
                    scratch.open.push(Reverse((length + left, left, scratch.nodes.len())));
                    scratch.nodes.push(Node { cell: to, length, came_by: Some((node, way)) });
                }
            }
            patience = patience.checked_sub(skirts.into())?;
        }
        field.dead_ends.extend(scratch.seen.iter().map(|&cell| (cell, bound)));
        None
    }

    /// Nobody is likely to stay there, and if it is far, it is more than the back of another queue.
    fn is_worth_reaching(&mut self, me: usize, cell: IVec2, length: u64) -> bool {
        let Agent { cell: origin, mobility, .. } = self.agents[me];
        if self.meets(me, origin, cell, |crowd, it| crowd.is_resting(it) || crowd.is_fellow(me, it))
        {
            return false;
        }
        let mut onward = self.first_steps(me, cell);
        let is_queue = |crowd: &Self, it| crowd.is_fellow(me, it);
        length <= SHORT
            || onward.is_empty()
            || onward.any(|way| {
                let to = mobility.neighbour(self.map, cell, way);
                !self.meets(me, cell, to, is_queue)
            })
    }

    /// Whether any cell that is nearer than `bound` may be free. That spares a search all round a crowd that has closed up.
    fn has_vacancy(
        &mut self,
        me: usize,
        start: IVec2,
        bound: u64,
        field: &mut Field,
        scratch: &mut Scratch,
    ) -> bool {
        if bound <= field.full_within || field.vacancy.is_some_and(|vacancy| vacancy < bound) {
            return bound > field.full_within;
        }
        let Agent { cell: origin, mobility, .. } = self.agents[me];
        scratch.seen.clear();
        scratch.frontier.clear();
        scratch.frontier.push(start);
        while let Some(cell) = scratch.frontier.pop() {
            for way in mobility.directions() {
                let Some(to) = mobility.step(self.map, cell, way) else { continue };
                let distance = self.distance(me, to, field, scratch);
                if distance >= bound || !scratch.seen.insert(to) {
                    continue;
                }
                let is_full = |crowd: &Self, it| crowd.is_fixed(me, it) || crowd.is_fellow(me, it);
                let is_free = !self.meets(me, origin, to, is_full);
                if is_free || scratch.seen.len() > LARGEST_CROWD {
                    field.vacancy = Some(if is_free { distance } else { bound - 1 });
                    return true;
                }
                scratch.frontier.push(to);
            }
        }
        field.full_within = bound;
        false
    }

    /// The length of the way from a cell, found by following it to one whose length is known.
    fn distance(
        &mut self,
        me: usize,
        from: IVec2,
        field: &mut Field,
        scratch: &mut Scratch,
    ) -> u64 {
        let Agent { mobility, goal, .. } = self.agents[me];
        let mut cell = from;
        let mut distance = loop {
            if let Some(&known) = field.distances.get(&cell) {
                break known;
            }
            let Some(way) = self.first_steps(me, cell).next() else {
                // Where there is no way to the goal, the first end that is found stands for it.
                let is_end = field.distances.is_empty() || self.agents[me].covers(cell, goal.cell);
                scratch.trail.push((cell, 0));
                break if is_end { 0 } else { CUT_OFF };
            };
            // On open floor a goal may be any distance away.
            if self.map.is_open() {
                let gap =
                    (goal.cell - mobility.nearest_covered(cell, goal.cell)).abs().as_u64vec2();
                let corner = if mobility.diagonal { DIAGONAL } else { 2 * STRAIGHT };
                return gap.min_element() * corner + gap.x.abs_diff(gap.y) * STRAIGHT;
            }
            scratch.trail.push((cell, self.cost(cell, way)));
            cell = mobility.neighbour(self.map, cell, way);
        };
        while let Some((cell, cost)) = scratch.trail.pop() {
            distance = (distance + cost).min(CUT_OFF);
            field.distances.insert(cell, distance);
        }
        distance
    }

    /// How long a step takes, by the speed of the tile that it leaves.
    fn cost(&self, from: IVec2, way: Compass) -> u64 {
        let length = if way.is_diagonal() { DIAGONAL } else { STRAIGHT };
        if self.map.is_even() {
            return length;
        }
        let speed = self.map.tile(from).map_or(Number::ONE, |tile| tile.speed).billionths();
        (length * Number::ONE.billionths() as u64 / speed.max(1000) as u64).max(1)
    }
}

impl Detours {
    fn field(&mut self, goal: IVec2, mobility: Mobility) -> (&mut Field, &mut Scratch) {
        if self.index.is_empty() {
            self.fields.clear();
        }
        let known = self.index.entry(goal).or_default();
        let index = known.iter().find(|(other, _)| *other == mobility).map(|&(_, index)| index);
        let index = index.unwrap_or_else(|| {
            known.push((mobility, self.fields.len()));
            self.fields.push(Field::default());
            self.fields.len() - 1
        });
        (&mut self.fields[index], &mut self.scratch)
    }
}
