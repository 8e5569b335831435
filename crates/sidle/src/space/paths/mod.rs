//! Shortest ways round the tiles, from distance fields that chasers share.

mod field;
mod going;
mod smooth;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Compass, Map};

use self::field::Field;
pub(crate) use self::going::Going;
use crate::actor::Directions;

/// The most that all fields together may hold.
const BUDGET_BYTES: usize = 256 << 20;
/// A field that nobody has asked about for so many ticks is used again for another target.
const STALE_TICKS: u32 = 100;

#[derive(Default)]
pub(crate) struct Paths {
    fields: Vec<Field>,
    by_goal: FxHashMap<(IVec2, Going), usize>,
    /// For a way of going that has once found no way: which region each cell belongs to.
    regions: FxHashMap<Going, Vec<u32>>,
    bytes: usize,
    /// Where the search for a stale field goes on from.
    hand: usize,
    pub now: u32,
}

impl Paths {
    /// Every first step of a shortest way, in the order that ties are broken.
    pub fn first_steps(&mut self, map: &Map, going: Going, from: IVec2, goal: IVec2) -> Directions {
        let mut steps = Directions::NONE;
        if map.is_open() {
            let gap = (goal - from).abs();
            let remaining = |cell: IVec2| going.open_distance((goal - cell).abs());
            let shortens = |way: &Compass| {
                remaining(from + way.offset()) + Going::cost(*way) == going.open_distance(gap)
            };
            steps.extend(going.ways().filter(shortens));
        } else if let Some((field, distance)) = self.search(map, going, from, goal) {
            let shortens = |&way: &Compass| {
                going.step(map, from, way).is_some_and(|next| {
                    field.distance(map, next).saturating_add(Going::cost(way)) == distance
                })
            };
            steps.extend(going.ways().filter(shortens));
        }
        steps
    }

    pub fn can_reach(&mut self, map: &Map, going: Going, from: IVec2, goal: IVec2) -> bool {
        from == goal
            || (map.tile(goal).is_some()
                && (map.is_open() || self.search(map, going, from, goal).is_some()))
    }

    /// The goal's field, grown as far as `from`, and the distance there; `None` if there is no way.
    fn search(
        &mut self,
        map: &Map,
        going: Going,
        from: IVec2,
        goal: IVec2,
    ) -> Option<(&Field, u32)> {
        let (start, end) = (map.index(from)?, map.index(goal).filter(|_| going.admits(map, goal))?);
        let apart = |regions: &Vec<u32>| regions[start] != regions[end] && going.admits(map, from);
        if self.regions.get(&going).is_some_and(apart) {
            return None;
        }
        let index = self
            .by_goal
            .get(&(goal, going))
            .copied()
            .unwrap_or_else(|| self.open_field(map, going, goal));
        let field = &mut self.fields[index];
        field.asked = self.now;
        let before = field.bytes();
        let distance = field.grow_to(map, from);
        self.bytes += field.bytes() - before;
        if distance.is_none() {
            // From now on a walled-off target costs no search, however it moves.
            self.regions.entry(going).or_insert_with(|| going.regions(map));
        }
        Some((field, distance?))
    }

    fn open_field(&mut self, map: &Map, going: Going, goal: IVec2) -> usize {
        const LOOKS: usize = 8;
        // The newest go first, since taking the oldest would fail everyone in turn.
        while self.bytes > BUDGET_BYTES
            && let Some(newest) = self.fields.pop()
        {
            self.by_goal.remove(&newest.key());
            self.bytes -= newest.bytes();
        }
        let stale = (0..LOOKS.min(self.fields.len())).find_map(|_| {
            self.hand = (self.hand + 1) % self.fields.len();
            (self.now.abs_diff(self.fields[self.hand].asked) > STALE_TICKS).then_some(self.hand)
        });
        let index = stale.unwrap_or(self.fields.len());
        match self.fields.get(index) {
            Some(old) => drop(self.by_goal.remove(&old.key())),
            None => self.fields.push(Field::default()),
        }
        let field = &mut self.fields[index];
        let before = field.bytes();
        field.restart(map, going, goal);
        self.bytes += field.bytes() - before;
        self.by_goal.insert((goal, going), index);
        index
    }
}
