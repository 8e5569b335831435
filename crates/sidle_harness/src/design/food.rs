//! What the player's rules send it after, and the terrain keeps it from.

use sidle::format::{
    Access, Behaviour, Condition, Effects, Node, Rule, Start, cell_of, cells_covered,
};
use sidle::{Compass, IVec2, Map, TagSet, Tile};

use super::budget::WorkBudget;
use super::review::{Review, WarningKind};
use super::terrain::{Locomotion, Terrain};
use super::{actions, may_be_player, removes};
use crate::graph::DistanceField;
use crate::inventory::Inventory;

/// Why the player would go to an actor.
#[derive(Clone, Copy, PartialEq)]
enum Incentive {
    /// Each one is there to be taken.
    Pickup,
    /// Reaching any one of them wins.
    Goal,
}

/// The cells that players that move alike can get to.
struct ReachableArea<'a> {
    locomotion: Locomotion,
    map: &'a Map,
    reached: DistanceField,
}

pub(super) fn check(inventory: &Inventory, terrain: &Terrain, review: &mut Review) -> Option<()> {
    let (level, catalog) = (inventory.level, inventory.level.catalog());
    let players: Vec<_> = inventory
        .in_play()
        .map(|(behaviour, _)| behaviour)
        .filter(|it| may_be_player(it))
        .collect();
    // A player that stands is a host's to move, and one that is spawned may start anywhere.
    if !players.iter().all(|player| player.has_a_move())
        || inventory.spawned.iter().any(|&id| may_be_player(&catalog[id]))
    {
        return None;
    }
    let incentives: Vec<_> = catalog
        .behaviours()
        .map(|(_, behaviour)| {
            incentive(behaviour, &players).filter(|_| !inventory.is_pushed(behaviour))
        })
        .collect();
    let template = |start: &Start| &level.templates()[start.template.index()];
    let incentive = |start: &Start| {
        incentives[level.behaviour_of(start).index()].filter(|_| template(start).velocity.is_none())
    };
    level.starts().iter().find_map(incentive)?;

    let mut budget = WorkBudget::new();
    let mut groups = Vec::<(Locomotion, Vec<IVec2>)>::new();
    for start in level.starts().iter().filter(|it| may_be_player(&catalog[level.behaviour_of(it)]))
    {
        let locomotion = Locomotion::of(template(start), inventory)?;
        if let Some((_, cells)) = groups.iter_mut().find(|(known, _)| *known == locomotion) {
            cells.push(cell_of(start.at));
        } else {
            (budget.start(1) && budget.search(level.map(), 1)).then_some(())?;
            groups.push((locomotion, vec![cell_of(start.at)]));
        }
    }
    let area = |(locomotion, cells): (Locomotion, _)| {
        ReachableArea::new(locomotion, locomotion.ground(inventory, terrain), cells)
    };
    let areas: Vec<_> = groups.into_iter().map(area).collect();
    let is_reached = |start: &Start| {
        let behaviour = &catalog[level.behaviour_of(start)];
        let mut cells = cells_covered(start.at, None, behaviour.body.size());
        cells.any(|cell| areas.iter().any(|area| area.touches(cell, behaviour)))
    };
    let can_win = level
        .starts()
        .iter()
        .any(|start| incentive(start) == Some(Incentive::Goal) && is_reached(start));
    for (index, start) in level.starts().iter().enumerate() {
        let is_needed =
            incentive(start).is_some_and(|incentive| incentive == Incentive::Pickup || !can_win);
        if is_needed && !is_reached(start) && !review.is_full(WarningKind::Food) {
            let reason = format!(
                "the player can't reach `{}`, which its rules ask it to",
                catalog.actor_name(start.name)
            );
            let remedy = "open a way to it or move it; walls, other tiles in `blocked_by` and rises above `climb` all stop the player";
            review.warn(WarningKind::Food, &level.place_of(index), reason, remedy.into());
        }
    }
    Some(())
}

/// What draws the players to a behaviour that stays where it is put.
fn incentive(behaviour: &Behaviour, players: &[&Behaviour]) -> Option<Incentive> {
    let (tags, theirs) = (behaviour.tags(), players.iter().map(|player| player.tags()).collect());
    let leavings = || behaviour.all_rules().filter(|rule| rule.actions.iter().any(removes));
    let is_taken =
        |rule: &Rule| matches!(&rule.when, Condition::Touches(tag) if tag.id.meets(theirs));
    let leaves = actions(&behaviour.nodes_with(|rule| !is_taken(rule))).any(removes);
    if behaviour.has_a_move() || leaves || tags.meets(TagSet::PLAYER) {
        return None;
    }
    let rules = players.iter().flat_map(|player| player.all_rules());
    let asking: Vec<_> = rules.filter(|rule| rule.when.effects().tags.meets(tags)).collect();
    let effects: Effects = asking.iter().map(|rule| rule.action_effects()).collect();
    let wins = effects.writes(Access::WIN);
    let is_touch =
        |node| matches!(node, Node::Condition(Condition::Touches(tag)) if tag.id.meets(tags));
    let needs_a_touch = || asking.iter().all(|rule| Node::Condition(&rule.when).any(&is_touch));
    let is_a_threat = effects.writes(Access::LOSE) || (tags.meets(TagSet::ENEMY) && !wins);
    match leavings().next() {
        _ if asking.is_empty() || is_a_threat => None,
        Some(_) => Some(Incentive::Pickup),
        None => (wins && needs_a_touch()).then_some(Incentive::Goal),
    }
}

/// The highest ground that can be climbed to from a height, if every kind of tile were at hand.
fn highest(map: &Map, from: f32, climb: f32) -> f32 {
    let mut heights: Vec<_> = map.kinds().iter().map(|tile| tile.height).collect();
    heights.sort_by(f32::total_cmp);
    let rise = |reach: f32, height: f32| {
        if height <= reach + Tile::SLACK { reach.max(height + climb) } else { reach }
    };
    heights.into_iter().fold(from + climb, rise)
}

impl<'a> ReachableArea<'a> {
    fn new(locomotion: Locomotion, map: &'a Map, starts: Vec<IVec2>) -> Self {
        let mut mobility = locomotion.mobility;
        if locomotion.is_body {
            // A body may cross a gap before it has fallen, so it is taken to keep any height that it gains.
            let from = starts.iter().map(|&cell| map.height(cell)).fold(f32::MIN, f32::max);
            mobility.climb = highest(map, from, mobility.climb);
        }
        let reached = DistanceField::new(map, mobility, starts, |cell, _, way| {
            let feet = if locomotion.is_body { 0.0 } else { mobility.ground(map, cell) };
            mobility.step_at_height(map, feet, cell, way).is_some()
        });
        Self { locomotion, map, reached }
    }

    fn touches(&self, cell: IVec2, food: &Behaviour) -> bool {
        let mobility = self.locomotion.mobility;
        let is_reached = |cell: IVec2| {
            let mut covering = mobility.square(cell - i32::from(mobility.size - 1));
            covering.any(|first| {
                (mobility.size == 1 || self.map.index(first).is_some())
                    && self.reached.steps(self.map, first).is_some()
            })
        };
        let bumps = self.locomotion.mobility.blocked_by.meets(food.tags());
        let is_level_with = |next| (self.map.height(next) - self.map.height(cell)).abs() < 1.0;
        let beside = Compass::TIE_ORDER[..4].iter().map(|way| cell + way.offset());
        is_reached(cell)
            || beside
                .filter(|&next| bumps || (self.locomotion.is_body && is_level_with(next)))
                .any(is_reached)
    }
}
