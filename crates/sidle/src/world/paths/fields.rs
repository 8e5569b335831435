//! Keeps the fields that actors have lately asked about, within a budget.

use std::sync::atomic::Ordering::Relaxed;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::Map;

use super::Going;
use super::field::{Field, Known};
use super::survey::Survey;

/// The most that all fields together may hold.
pub(super) const BUDGET_BYTES: usize = 256 << 20;
/// A field that nobody has asked about for so many ticks is used again for another target.
/// A small one, which is quick to make again, is kept for only a tick for each kilobyte.
const STALE_TICKS: usize = 60;

#[derive(Default)]
pub(super) struct Fields {
    pub all: Vec<Field>,
    by_goal: FxHashMap<(IVec2, Going), usize>,
    surveys: Vec<(Going, Survey)>,
    pub bytes: usize,
    /// Where the search for a stale field goes on from.
    hand: usize,
    pub now: u32,
}

impl Fields {
    /// Whether two cells are known to have no way between them.
    #[inline]
    pub fn are_apart(&self, map: &Map, going: Going, from: IVec2, goal: IVec2) -> bool {
        let survey = self.surveys.iter().find(|(known, _)| *known == going);
        let cells = map.index(from).zip(map.index(goal));
        cells.is_none_or(|(from, goal)| survey.is_some_and(|(_, survey)| survey.parts(from, goal)))
    }

    /// Which field is the goal's, if any is, and what it says of `from`.
    #[inline]
    pub fn look_up(&self, going: Going, from: IVec2, goal: IVec2) -> Option<(usize, Known)> {
        let index = *self.by_goal.get(&(goal, going))?;
        let field = &self.all[index];
        // Read first, so that threads that share the field needn't take turns to own it.
        if field.asked.load(Relaxed) != self.now {
            field.asked.store(self.now, Relaxed);
        }
        Some((index, field.known(from)))
    }

    /// The same, with the field opened and grown as far as it takes.
    pub fn grow(&mut self, map: &Map, going: Going, from: IVec2, goal: IVec2) -> (usize, Known) {
        let known = self.surveys.iter().position(|(known, _)| *known == going);
        let survey = known.unwrap_or_else(|| {
            self.surveys.push((going, Survey::default()));
            self.surveys.len() - 1
        });
        let index = self.by_goal.get(&(goal, going)).copied();
        let index = index.unwrap_or_else(|| self.open(going, goal));
        let (field, survey) = (&mut self.all[index], &mut self.surveys[survey].1);
        let (before, known) = (field.bytes(), field.grow_to(map, survey, from));
        (*field.asked.get_mut(), self.bytes) = (self.now, self.bytes + field.bytes() - before);
        if let Known::NoWay = known {
            survey.find_regions(map, going);
        }
        (index, known)
    }

    fn open(&mut self, going: Going, goal: IVec2) -> usize {
        const LOOKS: usize = 8;
        // The newest go first, since taking the oldest would fail everyone in turn.
        while self.bytes > BUDGET_BYTES
            && let Some(newest) = self.all.pop()
        {
            self.by_goal.remove(&newest.key());
            self.bytes -= newest.bytes();
        }
        let stale = (0..LOOKS.min(self.all.len())).find_map(|_| {
            self.hand = (self.hand + 1) % self.all.len();
            let field = &mut self.all[self.hand];
            let unasked = self.now.abs_diff(*field.asked.get_mut()) as usize;
            (unasked > (field.bytes() >> 10).clamp(1, STALE_TICKS)).then_some(self.hand)
        });
        let index = stale.unwrap_or(self.all.len());
        match self.all.get_mut(index) {
            Some(old) => {
                self.by_goal.remove(&old.key());
                self.bytes -= old.bytes();
                old.aim_at(goal, going);
            }
            None => self.all.push(Field::new(goal, going)),
        }
        self.bytes += self.all[index].bytes();
        self.by_goal.insert((goal, going), index);
        index
    }
}
