//! Shortest ways round the tiles, from distance fields that chasers share.

mod field;
mod going;
mod smooth;
mod survey;
#[cfg(test)]
mod tests;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Compass, Map};

use self::field::Field;
pub(crate) use self::going::Going;
use self::survey::Survey;
use crate::actor::Directions;

/// The most that all fields together may hold.
const BUDGET_BYTES: usize = 256 << 20;
/// A field that nobody has asked about for so many ticks is used again for another target.
const STALE_TICKS: u32 = 60;

#[derive(Default)]
pub(crate) struct Paths {
    fields: Vec<Field>,
    by_goal: FxHashMap<(IVec2, Going), usize>,
    /// The field last asked about, which the next asker often wants too.
    latest: usize,
    surveys: Vec<(Going, Survey)>,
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
            steps.extend(going.ways().filter(|&way| field.leads_on(map, from, distance, way)));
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
        if going.admits(map, from) {
            return self
                .distance(map, going, from, goal)
                .map(|(index, distance)| (&self.fields[index], distance));
        }
        // An actor may find itself on a tile that blocks it. It can leave, but no way leads through there.
        let onward = |way| {
            let (index, distance) = self.distance(map, going, going.step(map, from, way)?, goal)?;
            Some((distance.saturating_add(Going::cost(way)), index))
        };
        let (distance, index) = going.ways().filter_map(onward).min()?;
        // A later neighbour may have made the field start afresh.
        going
            .ways()
            .filter_map(|way| going.step(map, from, way))
            .for_each(|next| _ = self.distance(map, going, next, goal));
        Some((&self.fields[index], distance))
    }

    /// Which field is the goal's, and its distance at a cell that the actor can be in.
    #[inline]
    fn distance(
        &mut self,
        map: &Map,
        going: Going,
        from: IVec2,
        goal: IVec2,
    ) -> Option<(usize, u32)> {
        let (start, end) = (map.index(from)?, map.index(goal).filter(|_| going.admits(map, goal))?);
        let survey = self
            .surveys
            .iter()
            .position(|(known, _)| *known == going)
            .unwrap_or(self.surveys.len());
        if survey == self.surveys.len() {
            self.surveys.push((going, Survey::default()));
        }
        if self.surveys[survey].1.parts(start, end) {
            return None;
        }
        if self.fields.get(self.latest).is_none_or(|field| field.key() != (goal, going)) {
            self.latest = self
                .by_goal
                .get(&(goal, going))
                .copied()
                .unwrap_or_else(|| self.open_field(going, goal));
        }
        let (field, survey) = (&mut self.fields[self.latest], &mut self.surveys[survey].1);
        let (before, distance) = (field.bytes(), field.grow_to(map, survey, from));
        (field.asked, self.bytes) = (self.now, self.bytes + field.bytes() - before);
        if distance.is_none() {
            survey.find_regions(map, going);
        }
        Some((self.latest, distance?))
    }

    fn open_field(&mut self, going: Going, goal: IVec2) -> usize {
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
            Some(old) => _ = self.by_goal.remove(&old.key()),
            None => self.bytes += self.fields.push_mut(Field::default()).bytes(),
        }
        self.fields[index].aim_at(goal, going);
        self.by_goal.insert((goal, going), index);
        index
    }
}
