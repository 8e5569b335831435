//! Words that can never have what they need: a route, something remembered, a script, a tail, a parent, or a player.

use sidle::TagSet;
use sidle::format::{
    Access, Action, Behaviour, Condition, Heading, Node, Target, Template, TemplateId, cell_of,
};

use super::may_be_player;
use super::review::{Mention, Review, WarningKind};
use crate::inventory::{Inventory, Nodes, first_state, reachable_states};

/// What a behaviour lacks in any level.
pub(super) fn check_behaviour(behaviour: &Behaviour, nodes: &Nodes, review: &mut Review) {
    let remembers = behaviour.uses.effects.writes(Access::REMEMBERED);
    let mut stages = behaviour.states.iter().flat_map(|state| &state.stages);
    let has_script = stages.any(|stage| stage.until.is_some());
    for (node, place) in nodes {
        let (name, has, what, remedy) = match node {
            Node::Target(Target::Remembered) => (
                "Remembered",
                remembers,
                "never remembers anything",
                "add `Remember(Player)`, or another target, to a rule's `do`",
            ),
            Node::Condition(Condition::Finished) => (
                "Finished",
                has_script,
                "has no script",
                "give it a `script`, or use `Arrived`, `After` or `Steps`",
            ),
            Node::Condition(Condition::TailTouches(_)) => (
                "TailTouches",
                behaviour.has_tail(),
                "has no tail",
                "give it a `tail`, or use `Touches`",
            ),
            _ => continue,
        };
        let mention = Mention { kind: WarningKind::Lack, word: name, owner: behaviour };
        if has {
            review.mark_used(mention);
        } else {
            let reason = format!("`{}` {what}, so `{name}` comes to nothing", behaviour.name);
            review.warn_unless_used(mention, place, reason, remedy.into());
        }
    }
}

pub(super) fn check_level(inventory: &Inventory, review: &mut Review) {
    for (index, template) in inventory.level.templates().iter().enumerate() {
        if !review.is_full(WarningKind::Lack) {
            route(inventory, template, TemplateId::new(index), review);
            parent(inventory, template, TemplateId::new(index), review);
        }
    }
    spawned_routes(inventory, review);
    player(inventory, review);
}

/// An actor of the level whose every move is about a `Parent` that it lacks.
fn parent(inventory: &Inventory, template: &Template, id: TemplateId, review: &mut Review) {
    let behaviour = &inventory.level.catalog()[template.behaviour.id];
    let is_parent = |node| matches!(node, Node::Target(Target::Parent));
    if template.parent.is_none()
        && behaviour.moves().all(|it| Node::Move(it).any(&is_parent))
        && inventory.level.starts().iter().any(|start| start.template == id)
    {
        let reason = format!("this `{}` moves by its `Parent`, but has none", behaviour.name);
        let place = inventory.level.place_of_template(id);
        let entry = match inventory.level.editor_of(&place) {
            Some(_) => "its class's entry in the level's `objects`",
            None => "its entry",
        };
        let remedy = format!(r#"give {entry} a `parent: "name"`, or have that actor `Spawn` it"#);
        review.warn(WarningKind::Lack, &place, reason, remedy);
    }
}

/// A spawn has only the route that its `Spawn` gives, and not its parent's.
fn spawned_routes(inventory: &Inventory, review: &mut Review) {
    for (node, place) in inventory.in_play().flat_map(|(_, nodes)| nodes) {
        let Node::Action(action @ Action::Spawn { behaviour: spawned, route, .. }) = node else {
            continue;
        };
        let Some((_, first)) = first_state(action).filter(|_| route.is_empty()) else { continue };
        let behaviour = &inventory.level.catalog()[spawned.id];
        let reached = reachable_states(behaviour, [first], |_| true);
        let states = behaviour.states.iter().zip(reached).filter(|(_, reached)| *reached);
        let stages = states.flat_map(|(state, _)| &state.stages);
        if stages.filter_map(|stage| stage.movement.heading()).any(needs_a_route) {
            let reason =
                format!("`{spawned}` makes for its `Waypoint`, but this spawn has no route");
            let remedy = "give the `Spawn` a `route: [(x, y), …]`, or the name of one of the level's `routes`";
            review.warn(WarningKind::Lack, &place.field("behaviour"), reason, remedy.into());
        }
    }
}

/// Whether a heading has nothing to fall back on without a route.
fn needs_a_route(heading: &Heading) -> bool {
    let mut needs = Vec::new();
    Node::Heading(heading).for_each_child(|_, child| match child {
        Node::Heading(inner) => needs.push(needs_a_route(inner)),
        Node::Target(target) => needs.push(target.effects().reads(Access::ROUTE)),
        _ => {}
    });
    // An `If` takes one branch, where a list or a blend makes do with any part.
    needs.contains(&true) && (matches!(heading, Heading::If(..)) || !needs.contains(&false))
}

fn route(inventory: &Inventory, template: &Template, id: TemplateId, review: &mut Review) {
    let level = inventory.level;
    let behaviour = &level.catalog()[template.behaviour.id];
    let state = &behaviour.states[template.first_state().index()];
    let heading = state.stages[0].movement.heading();
    let Some(
        Heading::Path(Target::Waypoint)
        | Heading::Toward(Target::Waypoint)
        | Heading::Closest(Target::Waypoint),
    ) = heading
    else {
        return;
    };
    // With no other move, it is blamed for never moving.
    if template.route.is_empty() && behaviour.moves().count() > 1 {
        let reason =
            format!("this `{}` makes for its `Waypoint`, but has no route", behaviour.name);
        let place = level.place_of_template(id);
        review.warn(WarningKind::Lack, &place, reason, level.how_to_give_a_route(&place).into());
    }
    // The other headings may be meant only to get near.
    let points =
        template.route.iter().enumerate().filter(|_| matches!(heading, Some(Heading::Path(_))));
    for (index, point) in points {
        let tile = level.map().tile(cell_of(point.to_vec2()));
        if tile.is_some_and(|tile| tile.tags.meets(state.blocked_by)) {
            let reason = format!(
                "no `Path` leads to {point}, since the tile there blocks `{}`",
                behaviour.name
            );
            let place = level.place_of_template(id).field("route").item(index);
            review.warn(WarningKind::Lack, &place, reason, level.how_to_move(&place));
        }
    }
}

/// Someone is steered, and others look for a player, but nobody is one.
fn player(inventory: &Inventory, review: &mut Review) {
    let has_player = inventory.in_play().any(|(behaviour, _)| may_be_player(behaviour))
        || inventory.level.templates().iter().any(|template| template.player.is_some());
    let steered = inventory.in_play().find(|(it, _)| it.is_played());
    if let Some((steered, _)) = steered
        && !has_player
        && inventory.effects.tags.meets(TagSet::PLAYER)
    {
        let reason = format!(
            "`{}` is steered, and others look for a player, but nothing has the tag `player`",
            steered.name
        );
        review.warn(
            WarningKind::Lack,
            &steered.place,
            reason,
            r#"give it `tags: ["player"]`"#.into(),
        );
    }
}
