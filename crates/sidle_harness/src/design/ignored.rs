//! What the engine passes over in silence: the later headings of a `FirstFree` that is only faced,
//! speed beyond one step a tick, platforms that hold nobody, and presses that nothing reads.

use rustc_hash::FxHashSet;
use sidle::format::{
    Access, Action, Behaviour, Claim, Condition, Heading, Move, Node, Number, Param, ParamSpec,
    Place, Replay, Slot, TemplateId, Value, Varies, printable, suggestion,
};

use super::review::{Review, WarningKind};
use crate::inventory::{Inventory, Nodes};

/// Only a `Step` tries a heading's directions in turn. Every other word takes the first.
pub(super) fn check_first_free(nodes: &Nodes, review: &mut Review) {
    for (node, place) in nodes {
        node.for_each_child(|slot, child| {
            let user = match (node, slot) {
                (Node::Move(_), Slot::Field("face")) => "face",
                (Node::Action(action), _) => action.word().name,
                (Node::Condition(condition @ Condition::Free(_)), _) => condition.word().name,
                _ => return,
            };
            if let Node::Heading(heading) = child {
                first_free(heading, &slot.within(place), user, review);
            }
        });
    }
}

fn first_free(heading: &Heading, place: &Place, user: &str, review: &mut Review) {
    // A heading that may have no direction rightly falls back on the next.
    let is_optional = |node: Node| {
        matches!(node, Node::Target(_)) || node.own_effects().reads(Access::STICK | Access::HOST)
    };
    if let Heading::FirstFree(parts) = heading
        && parts.iter().rev().skip(1).any(|part| !Node::Heading(part).any(&is_optional))
    {
        let reason = format!(
            "`{user}` takes the first direction of this `FirstFree`, whether or not it is free"
        );
        let remedy = "ask which way is free, as in `If(Free(Left), Left, Right)`, or make this the `heading` of a `Step`";
        return review.warn(WarningKind::FirstFree, place, reason, remedy.into());
    }
    Node::Heading(heading).for_each_child(|slot, child| {
        if let Node::Heading(inner) = child {
            first_free(inner, &slot.within(place), user, review);
        }
    });
}

/// An actor takes at most one step a tick, however fast its tile.
pub(super) fn check_tile_speeds(inventory: &Inventory, review: &mut Review) {
    let level = inventory.level;
    let catalog = level.catalog();
    if level.map().kinds().iter().all(|tile| tile.speed <= Number::ONE) {
        return;
    }
    for (index, template) in level.templates().iter().enumerate() {
        let place = || level.place_of_template(TemplateId::new(index));
        let params = template.param_values(catalog);
        tile_speed(&catalog[template.behaviour.id], &params, place, inventory, review);
    }
    for (node, place) in inventory.in_play().flat_map(|(_, nodes)| nodes) {
        let Node::Action(Action::Spawn { behaviour, params: given, .. }) = node else { continue };
        let behaviour = &catalog[behaviour.id];
        let value = |(index, param): (usize, &ParamSpec)| {
            let given = given.iter().find(|(key, _)| key.id == Param::Own(index));
            given.map_or(Some(param.value), |(_, value)| value.constant())
        };
        if let Some(params) =
            behaviour.params.iter().enumerate().map(value).collect::<Option<Vec<_>>>()
        {
            tile_speed(behaviour, &params, || place.clone(), inventory, review);
        }
    }
}

/// `params` are those that the actor starts with.
fn tile_speed(
    behaviour: &Behaviour,
    params: &[Number],
    place: impl Fn() -> Place,
    inventory: &Inventory,
    review: &mut Review,
) {
    let catalog = inventory.level.catalog();
    let tick_rate = catalog.tick_rate();
    let shared: Vec<_> = catalog.shared().iter().map(|param| param.value).collect();
    let number = |value: &Value| value.get(params, &shared).to_f64();
    for state in &behaviour.states {
        let open = inventory.tiles().iter().filter(|tile| !tile.tags.meets(state.blocked_by));
        let Some(tile) = open.filter(|it| it.speed > Number::ONE).max_by_key(|it| it.speed) else {
            continue;
        };
        for stage in &state.stages {
            let speed = match &stage.movement {
                Move::Step { speed: Some(value), .. } | Move::Step { every: Some(value), .. }
                    if value.varies() >= Varies::EachTick =>
                {
                    continue;
                }
                Move::Step { speed: Some(speed), .. } => number(speed),
                Move::Step { every: Some(every), .. } => number(every).recip(),
                _ => continue,
            };
            let wanted = (speed * tile.speed.to_f64()) as f32;
            if wanted > tick_rate as f32 {
                let reason = format!(
                    "the tile '{}' would take `{}` to {} steps a second, past the {tick_rate} of one step a tick",
                    printable(&tile.glyph.to_string()),
                    behaviour.name,
                    crate::words::number(wanted),
                );
                let remedy = "raise the level's `tick_rate`, or slow the actor or the tile";
                return review.warn(WarningKind::TileSpeed, &place(), reason, remedy.into());
            }
        }
    }
}

/// A one-way platform is one only to the boxes that it blocks.
pub(super) fn check_platforms(inventory: &Inventory, review: &mut Review) {
    let boxes = inventory.in_play().map(|(it, _)| it).filter(|it| it.body.motor().is_side_on());
    let Some(blockers) = boxes.map(Behaviour::blocked_by).reduce(|all, one| all | one) else {
        return;
    };
    // The floor and the wall come before those that the level lists.
    for (index, tile) in inventory.level.map().kinds().iter().skip(2).enumerate() {
        if tile.one_way && !tile.ladder && !tile.tags.meets(blockers) {
            let glyph = tile.glyph.to_string();
            let reason = format!(
                "the tile '{}' is `one_way`, but blocks no box, so they all fall through it",
                printable(&glyph)
            );
            let remedy = r#"give it a tag that is in their `blocked_by`, as in `(tags: ["wall"], one_way: true)`"#;
            let place = inventory.level.place().field("tiles").item(index);
            review.warn(WarningKind::Platform, &place, reason, remedy.into());
        }
    }
}

/// A `Press` of a button that neither a behaviour nor an expectation reads.
pub(super) fn check_presses(replay: &Replay, review: &mut Review) {
    if replay.buttons.is_empty() {
        return;
    }
    let inventory = Inventory::of(&replay.level);
    let mut read: FxHashSet<_> = inventory.buttons().collect();
    for expectation in &replay.expect {
        let Claim::Holds(Some(probe)) = &expectation.claim else { continue };
        for (node, _) in Node::Condition(&probe.condition).subtree(expectation.place.clone()) {
            if let Node::Button(button) = node {
                read.insert(&button.text);
            }
        }
    }
    for (button, place) in replay.buttons.iter().filter(|(button, _)| !read.contains(&**button)) {
        let add = || format!("remove it, or give a behaviour a rule with `Pressed({button:?})`");
        let remedy = suggestion(button, inventory.buttons()).unwrap_or_else(add);
        review.warn(
            WarningKind::Button,
            place,
            format!("nothing reads the button `{button}`"),
            remedy,
        );
    }
}
