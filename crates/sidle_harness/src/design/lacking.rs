//! Words that can never have what they need: a route, something remembered, a script, or a player.

use sidle::TagSet;
use sidle::format::{Action, Behaviour, Condition, Heading, Target, Template, TemplateId, cell_of};

use super::Study;
use super::review::{Kind, Review};
use crate::terms::{self, Word, Words};

/// What a behaviour lacks in any level.
pub(super) fn check_behaviour(behaviour: &Behaviour, words: &Words, review: &mut Review) {
    let remembers = words.deeds().any(|action| matches!(action, Action::Remember(_)));
    let mut stages = behaviour.states.iter().flat_map(|state| &state.stages);
    let has_script = stages.any(|stage| stage.until.is_some());
    for (word, place) in &words.0 {
        let (name, has, what, remedy) = match word {
            Word::Target(Target::Remembered) => (
                "Remembered",
                remembers,
                "never remembers anything",
                "add `Remember(Player)`, or another target, to a rule's `do`",
            ),
            Word::Condition(Condition::Finished) => (
                "Finished",
                has_script,
                "has no script",
                "give it a `script`, or use `Arrived`, `After` or `Steps`",
            ),
            _ => continue,
        };
        if has {
            review.vouch(Kind::Lack, name, behaviour);
        } else {
            let reason = format!("`{}` {what}, so `{name}` comes to nothing", behaviour.name);
            review.doubt(Kind::Lack, name, behaviour, place, reason, remedy.into());
        }
    }
}

pub(super) fn check_level(study: &Study, review: &mut Review) {
    for (index, template) in study.level.templates().iter().enumerate() {
        if !review.is_full(Kind::Lack) {
            route(study, template, TemplateId::new(index), review);
        }
    }
    player(study, review);
}

fn route(study: &Study, template: &Template, id: TemplateId, review: &mut Review) {
    let level = study.level;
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
    if template.route.is_empty() && terms::moves(behaviour).count() > 1 {
        let reason =
            format!("this `{}` makes for its `Waypoint`, but has no route", behaviour.name);
        let remedy = "give it one, such as `route: [(1, 1), (5, 1)]`".into();
        review.warn(Kind::Lack, &level.place_of_template(id), reason, remedy);
    }
    // The other headings get as near as they can.
    let points =
        template.route.iter().enumerate().filter(|_| matches!(heading, Some(Heading::Path(_))));
    for (index, point) in points {
        let tile = level.map().tile(cell_of(point.to_vec2()));
        if tile.is_some_and(|tile| tile.tags.meets(state.blocked_by)) {
            let reason = format!(
                "no `Path` leads to {point}, since the tile there blocks `{}`",
                behaviour.name
            );
            let remedy = "move it; a position is (column, row), counted from 0".into();
            review.warn(
                Kind::Lack,
                &level.place_of_template(id).field("route").item(index),
                reason,
                remedy,
            );
        }
    }
}

/// Someone is steered, and others look for a player, but nobody is one.
fn player(study: &Study, review: &mut Review) {
    let looks = |word| match word {
        Word::Tag(tag) => tag.id == TagSet::PLAYER,
        word => matches!(word, Word::Target(Target::Player)),
    };
    let has_player = study.in_play().any(|(behaviour, _)| terms::may_be_player(behaviour))
        || study.level.templates().iter().any(|template| template.player.is_some());
    let steered = study.in_play().find(|(it, _)| it.is_played());
    if let Some((steered, _)) = steered
        && !has_player
        && study.in_play().any(|(_, words)| words.iter().any(looks))
    {
        let reason = format!(
            "`{}` is steered, and others look for a player, but nothing has the tag `player`",
            steered.name
        );
        review.warn(Kind::Lack, &steered.place, reason, r#"give it `tags: ["player"]`"#.into());
    }
}
