//! A game that is lost before the player's first step, whatever the player does.

use sidle::format::{Access, ActorName, Condition, Heading, Node, Start};
use sidle::tooling::SimTools;
use sidle::{ActorView, Compass, Entity, Input, Outcome, Sim};

use super::budget::WorkBudget;
use super::may_be_player;
use super::review::{Review, WarningKind};
use crate::inventory::Inventory;

/// A player that has gone this many seconds without a step isn't waiting for its first.
const TIMEOUT: u32 = 5;

struct Loss {
    tick: u32,
    by: Option<ActorName>,
}

pub(super) fn check(inventory: &Inventory, review: &mut Review) -> Option<()> {
    let (level, catalog, mut budget) =
        (inventory.level, inventory.level.catalog(), WorkBudget::new());
    inventory.effects.writes(Access::LOSE).then_some(())?;
    let is_player = |start: &Start| {
        let behaviour = &catalog[level.behaviour_of(start)];
        may_be_player(behaviour) && behaviour.has_a_move()
    };
    let first_player = level.starts().iter().position(is_player)?;
    let seeks = |(node, _): &(Node, _)| {
        matches!(
            node,
            Node::Heading(Heading::Path(_) | Heading::Flee(_))
                | Node::Condition(Condition::CanReach(_))
        )
    };
    let seeks: Vec<_> = inventory.nodes.iter().map(|nodes| nodes.iter().any(seeks)).collect();
    let seekers =
        level.starts().iter().filter(|start| seeks[level.behaviour_of(start).index()]).count();
    (budget.start(level.starts().len()) && budget.search(level.map(), seekers)).then_some(())?;

    let mut sim = Sim::new(level.clone()).ok()?;
    let start = sim.save();
    let buttons: Vec<_> = catalog.buttons().map(|button| Input::Press(button.into())).collect();
    let sticks = || [Input::Release].into_iter().chain(Compass::ALL.map(Input::from));
    let with_button =
        buttons.iter().flat_map(|button| sticks().map(|stick| vec![stick, button.clone()]));
    let mut losses = Vec::new();
    for inputs in sticks().map(|stick| vec![stick]).chain(with_button) {
        sim.restore(&start).ok()?;
        losses.push(lose(&mut sim, &inputs, inventory, &mut budget)?);
    }
    let (tick, by) = (losses.iter().map(|loss| loss.tick).max()?, losses[0].by);
    let enemy = level.starts().iter().position(|start| Some(start.name) == by);
    let reason = match by {
        Some(name) => format!(
            "`{}` ends the game by tick {tick}, before the player's first step",
            catalog.actor_name(name)
        ),
        None => format!("the game is lost by tick {tick}, before the player's first step"),
    };
    let remedy = "start the danger further from the player, turn it away, or slow it down";
    review.warn(
        WarningKind::Ambush,
        &level.place_of(enemy.unwrap_or(first_player)),
        reason,
        remedy.into(),
    );
    Some(())
}

/// Holds these inputs, and says how the game is lost unless a player gets to take a step.
fn lose(
    sim: &mut Sim,
    inputs: &[Input],
    inventory: &Inventory,
    budget: &mut WorkBudget,
) -> Option<Loss> {
    /// What counts as a step for a body.
    const STEP: f32 = 0.5;
    let is_player = |actor: &ActorView| may_be_player(actor.behaviour());
    let players: Vec<_> =
        sim.actors().filter(is_player).map(|it| (it.entity(), it.pose().at)).collect();
    while sim.run().outcome() == Outcome::Running {
        let crowd = sim.actors().map(|actor| 1 + actor.tail().count()).sum();
        (sim.run().tick() < TIMEOUT * inventory.level.tick_rate() && budget.tick(crowd))
            .then_some(())?;
        inputs.iter().for_each(|input| sim.send(input.clone()));
        sim.force_tick().ok()?;
        let has_stepped = |&(entity, from)| {
            sim.view(entity).is_some_and(|it| {
                it.pose().at.distance(from) >= STEP || (it.body().is_none() && it.facts().blocked())
            })
        };
        if players.iter().any(has_stepped) {
            return None;
        }
    }
    let by = players.iter().find_map(|&(player, _)| culprit(sim, player));
    (sim.run().outcome() == Outcome::Lost).then(|| Loss { tick: sim.run().tick(), by })
}

/// The nearest actor that the player has just touched, or that can end the game itself.
fn culprit(sim: &Sim, player: Entity) -> Option<ActorName> {
    let player = sim.view(player)?;
    let can_end_it = |actor: &ActorView| actor.behaviour().uses.effects.writes(Access::LOSE);
    let suspects = sim.actors().filter(|actor| actor.entity() != player.entity());
    let suspects =
        suspects.filter(|actor| actor.state().tags.meets(player.touched()) || can_end_it(actor));
    let distance = |actor: &ActorView| actor.pose().at.distance(player.pose().at);
    suspects.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|actor| actor.key())
}
