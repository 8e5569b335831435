//! Which actor of a saved game is which of a level's.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use sidle_format::{Level, Start, cell_of};
use smallvec::SmallVec;

use super::form::*;
use super::shift::Shift;

/// The saved actor that one of a level's starts stands for.
#[derive(Clone, Copy)]
pub(super) struct Counterpart {
    pub index: usize,
    /// The level says the same of it as it did, so it carries on.
    pub is_unchanged: bool,
}

/// What makes an actor the same one in two versions of a level.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Named(&'a str, u32),
    Placed(&'a str, IVec2),
}

/// For each of the level's starts. Those with one identity pair off in order.
pub(super) fn counterparts(
    saved: &SavedGame,
    level: &Level,
    shift: &Shift,
) -> Vec<Option<Counterpart>> {
    let starts = level.starts();
    let entries: Vec<_> = level.templates().iter().map(SavedEntry::of).collect();
    let is_resized = saved.map.size() != level.map().size();
    let mut pairs = vec![None; starts.len()];
    let mut unpaired: Vec<_> = (0..saved.actors.len()).collect();
    // A designer may or may not have moved the entries under `actors` along with the map.
    for shift in [shift, &Shift::NONE].into_iter().take(1 + usize::from(is_resized)) {
        let old = |index: usize| {
            let actor = &saved.actors[index];
            let Origin::Placed { entry, scattered } = actor.origin else { return None };
            let entry = &saved.entries[entry as usize];
            // A map of another size scatters them afresh.
            Some(match entry.named || (scattered && is_resized) {
                true => Identity::Named(&actor.name.stem, actor.name.ordinal),
                false => Identity::Placed(&entry.behaviour, cell_of(shift.apply(actor.home))),
            })
        };
        let new = |index: usize| {
            let start = &starts[index];
            let entry = &entries[start.template.index()];
            match entry.named || (is_resized && level.is_scattered(index)) {
                true => Identity::Named(level.catalog().stem(start.name.stem), start.name.ordinal),
                false => Identity::Placed(&entry.behaviour, cell_of(start.at)),
            }
        };
        pair_off(&mut pairs, &mut unpaired, old, new);
    }
    let is_same_point = |old: Vec2, new: Vec2| {
        old == new || (is_resized && shift.apply(old).abs_diff_eq(new, 0.001))
    };
    let compare = |(start, index): (&Start, Option<usize>)| {
        let actor = &saved.actors[index?];
        let Origin::Placed { entry, scattered } = actor.origin else { return None };
        let is_unchanged = (is_same_point(actor.home, start.at) || (scattered && is_resized))
            && saved.entries[entry as usize]
                .is_like(&entries[start.template.index()], is_same_point);
        Some(Counterpart { index: index?, is_unchanged })
    };
    starts.iter().zip(pairs).map(compare).collect()
}

/// Gives each start that has no pair the first of the `unpaired` that has its identity.
fn pair_off<'a>(
    pairs: &mut [Option<usize>],
    unpaired: &mut Vec<usize>,
    old: impl Fn(usize) -> Option<Identity<'a>>,
    new: impl Fn(usize) -> Identity<'a>,
) {
    // Most edits leave the cast as it was, and then nobody need be looked up.
    let stays =
        |&&index: &&usize| pairs.get(index) == Some(&None) && old(index) == Some(new(index));
    let same = unpaired.iter().take_while(stays).count();
    unpaired.drain(..same).for_each(|index| pairs[index] = Some(index));
    let mut waiting = FxHashMap::<_, SmallVec<[usize; 1]>>::default();
    for index in unpaired.drain(..).rev() {
        if let Some(identity) = old(index) {
            waiting.entry(identity).or_default().push(index);
        }
    }
    for (index, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
        *pair = waiting.get_mut(&new(index)).and_then(SmallVec::pop);
    }
    unpaired.extend(waiting.into_values().flatten());
    unpaired.sort_unstable();
}

impl SavedEntry<'_> {
    fn is_like(&self, new: &SavedEntry, is_same_point: impl Fn(Vec2, Vec2) -> bool) -> bool {
        let Self { behaviour, named, facing, params, route, ends, parent, state, player, velocity } =
            self;
        (behaviour, named, facing, params) == (&new.behaviour, &new.named, &new.facing, &new.params)
            && (state, player, velocity) == (&new.state, &new.player, &new.velocity)
            && (ends, parent) == (&new.ends, &new.parent)
            && route.len() == new.route.len()
            && route.iter().zip(&new.route).all(|(&old, &new)| is_same_point(old, new))
    }
}

impl SavedGame<'_> {
    /// Whether a level has the same map, or at least half of the same actors.
    pub fn resembles(&self, level: &Level) -> bool {
        if self.map == MapOutline::of(level.map()) {
            return true;
        }
        let placed = self
            .actors
            .iter()
            .filter(|actor| matches!(actor.origin, Origin::Placed { .. }))
            .count();
        let kept =
            counterparts(self, level, &Shift::between(self, level)).into_iter().flatten().count();
        2 * kept >= placed.min(level.starts().len())
    }
}
