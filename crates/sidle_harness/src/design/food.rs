//! What the player's rules send it after, and the terrain keeps it from.

use std::collections::VecDeque;

use sidle::format::{Action, Behaviour, Condition, Rule, Start, cell_of};
use sidle::{Compass, IVec2, Map, TagSet, Tile};

use super::Study;
use super::budget::Budget;
use super::review::{Kind, Review};
use super::terrain::{Legs, Terrain};
use crate::terms::{self, Word, Words, has_a_move, may_be_player, removes};

/// Why the player would go to an actor.
#[derive(Clone, Copy, PartialEq)]
enum Lure {
    /// Each one is there to be taken.
    Pickup,
    /// Reaching any one of them wins.
    Goal,
}

/// The cells that players with the same legs can get to.
struct Range<'a> {
    legs: Legs,
    map: &'a Map,
    reached: Vec<bool>,
}

pub(super) fn check(study: &Study, terrain: &Terrain, review: &mut Review) -> Option<()> {
    let (level, catalog) = (study.level, study.level.catalog());
    let players: Vec<_> =
        study.in_play().map(|(behaviour, _)| behaviour).filter(|it| may_be_player(it)).collect();
    // A player that stands is a host's to move, and one that is spawned may start anywhere.
    if !players.iter().all(|player| has_a_move(player))
        || study.spawned.iter().any(|&id| may_be_player(&catalog[id]))
    {
        return None;
    }
    let lures: Vec<_> =
        catalog.behaviours().map(|(_, behaviour)| lure(behaviour, &players)).collect();
    let template = |start: &Start| &level.templates()[start.template.index()];
    let lure = |start: &Start| {
        lures[level.behaviour_of(start).index()].filter(|_| template(start).velocity.is_none())
    };
    level.starts().iter().find_map(lure)?;

    let (mut ranges, mut budget) = (Vec::<Range>::new(), Budget::new());
    for start in
        level.starts().iter().filter(|start| may_be_player(&catalog[level.behaviour_of(start)]))
    {
        let legs = Legs::of(template(start), study)?;
        let known = ranges.iter().position(|range| range.legs == legs);
        if known.is_none() {
            let map = legs.ground(study, terrain);
            (budget.start(1) && budget.search(map, 1)).then_some(())?;
            ranges.push(Range { legs, map, reached: vec![false; map.cells().len()] });
        }
        let index = known.unwrap_or(ranges.len() - 1);
        ranges[index].spread(cell_of(start.at));
    }
    let is_reached = |start: &Start| {
        let behaviour = &catalog[level.behaviour_of(start)];
        ranges.iter().any(|range| range.touches(cell_of(start.at), behaviour))
    };
    let can_win =
        level.starts().iter().any(|start| lure(start) == Some(Lure::Goal) && is_reached(start));
    for (index, start) in level.starts().iter().enumerate() {
        let is_needed = lure(start).is_some_and(|lure| lure == Lure::Pickup || !can_win);
        if is_needed && !is_reached(start) && !review.is_full(Kind::Food) {
            let reason = format!(
                "the player can't reach `{}`, which its rules ask it to",
                catalog.actor_name(start.name)
            );
            let remedy = "open a way to it or move it; walls, other tiles in `blocked_by` and rises above `climb` all stop the player";
            review.warn(Kind::Food, &level.place_of(index), reason, remedy.into());
        }
    }
    Some(())
}

/// What draws the players to a behaviour that stays where it is put.
fn lure(behaviour: &Behaviour, players: &[&Behaviour]) -> Option<Lure> {
    let (tags, theirs) =
        (terms::tags(behaviour), players.iter().map(|player| terms::tags(player)).collect());
    let does = |rule: &Rule, what: fn(&Action) -> bool| rule.actions.iter().any(what);
    let leavings = || terms::rules(behaviour).filter(|rule| does(rule, removes));
    let is_taken =
        |rule: &Rule| matches!(&rule.when, Condition::Touches(tag) if tag.id.meets(theirs));
    let leaves = Words::with_rules(behaviour, |rule| !is_taken(rule)).deeds().any(removes);
    if has_a_move(behaviour) || leaves || tags.meets(TagSet::PLAYER) {
        return None;
    }
    let asks = |rule: &&Rule| {
        let is_about_it = |word| matches!(word, Word::Tag(tag) if tag.id.meets(tags));
        Words::of_when(rule).iter().any(is_about_it)
    };
    let asking: Vec<_> =
        players.iter().flat_map(|player| terms::rules(player)).filter(asks).collect();
    let any = |what: fn(&Action) -> bool| asking.iter().any(|rule| does(rule, what));
    let wins = |action: &Action| matches!(action, Action::Win);
    let is_touch =
        |word| matches!(word, Word::Condition(Condition::Touches(tag)) if tag.id.meets(tags));
    let needs_a_touch = || asking.iter().all(|rule| Words::of_when(rule).iter().any(is_touch));
    let is_a_threat =
        any(|action| matches!(action, Action::Lose)) || (tags.meets(TagSet::ENEMY) && !any(wins));
    match leavings().next() {
        _ if asking.is_empty() || is_a_threat => None,
        Some(_) => Some(Lure::Pickup),
        None => (any(wins) && needs_a_touch()).then_some(Lure::Goal),
    }
}

impl Range<'_> {
    /// Marks all that can be reached from a cell.
    fn spread(&mut self, from: IVec2) {
        let map = self.map;
        // A body may cross a gap before it has fallen, so it is taken to keep any height that it gains.
        let legs = Legs {
            climb: if self.legs.is_body { self.highest(from) } else { self.legs.climb },
            ..self.legs
        };
        let mut open = VecDeque::from_iter(self.mark(from));
        while let Some(cell) = open.pop_front() {
            let height = if legs.is_body { 0.0 } else { map.height(cell) };
            open.extend(legs.exits(cell, height, map).filter_map(|next| self.mark(next)));
        }
    }

    /// The highest ground that it could climb to from a cell, if every kind of tile were at hand.
    fn highest(&self, from: IVec2) -> f32 {
        let mut heights: Vec<_> = self.map.kinds().iter().map(|tile| tile.height).collect();
        heights.sort_by(f32::total_cmp);
        let climb = self.legs.climb;
        let rise = |reach: f32, height: f32| {
            if height <= reach + Tile::SLACK { reach.max(height + climb) } else { reach }
        };
        heights.into_iter().fold(self.map.height(from) + climb, rise)
    }

    /// The cell, if it wasn't marked already.
    fn mark(&mut self, cell: IVec2) -> Option<IVec2> {
        (!std::mem::replace(&mut self.reached[self.map.index(cell)?], true)).then_some(cell)
    }

    fn touches(&self, cell: IVec2, food: &Behaviour) -> bool {
        let is_reached =
            |cell| self.map.index(self.map.wrapped(cell)).is_some_and(|index| self.reached[index]);
        let bumps = self.legs.blocked_by.meets(terms::tags(food));
        let is_level_with = |next| (self.map.height(next) - self.map.height(cell)).abs() < 1.0;
        let beside = Compass::TIE_ORDER[..4].iter().map(|way| cell + way.offset());
        is_reached(cell)
            || beside
                .filter(|&next| bumps || (self.legs.is_body && is_level_with(next)))
                .any(is_reached)
    }
}
