//! What lost a run, in words.

use sidle::format::{Condition, Place};
use sidle::{ActorView, Outcome, Sim, TagSet};

use crate::quotes::Quotes;

/// What lost the run on its latest tick, if it is lost, with the file and line of the `Lose`.
pub fn cause_of_loss(sim: &Sim) -> Option<String> {
    let is_lost = sim.run().outcome() == Outcome::Lost && sim.run().ended_by().is_some();
    is_lost.then(|| of_loss(sim, &mut Quotes::default()))
}

pub(super) fn of_loss(sim: &Sim, quotes: &mut Quotes) -> String {
    let Some((entity, place)) = sim.run().ended_by() else { return String::new() };
    let event = sim.view(entity).map_or("an actor lost, and left".into(), |loser| {
        format!("`{}` {}", loser.behaviour().name, what_happened(loser, place, sim))
    });
    format!("{event} ({})", quotes.of(place).0.line)
}

/// What has just happened to an actor, of the things that its losing rule asks about.
fn what_happened(loser: ActorView, place: &Place, sim: &Sim) -> String {
    let rule = loser.behaviour().all_rules().find(|rule| rule.place.is(place));
    let asked = rule.map_or(Vec::new(), |rule| leaves(&rule.when));
    let is_blocked =
        loser.facts().blocked() && asked.iter().any(|it| matches!(it, Condition::Blocked));
    let named = asked.iter().filter_map(|leaf| match leaf {
        Condition::Touches(tag) => Some(tag.id),
        _ => None,
    });
    let blockers = is_blocked.then_some(loser.state().blocked_by);
    let met = loser.touched() & named.chain(blockers).collect::<TagSet>();
    let gap = |other: &ActorView| other.pose().at.distance_squared(loser.pose().at);
    let others =
        sim.actors().filter(|it| it.entity() != loser.entity() && it.state().tags.meets(met));
    // A swap or a bump leaves the two side by side. One that is further off isn't the one.
    let reach = |other: &ActorView| {
        [*other, loser].map(|it| it.body().map_or(0.75, |body| body.physique.radius + 0.5))
    };
    let nearest = (others.filter(|other| gap(other).sqrt() <= reach(other).iter().sum()))
        .min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let tag = sim.level().catalog().tag_names(met).next();
    match (nearest, tag) {
        (Some(other), _) => format!("touched `{}`", other.behaviour().name),
        (None, Some(tag)) => format!("touched \"{tag}\""),
        (None, None) if is_blocked => "was blocked".into(),
        (None, None) => "did `Lose`".into(),
    }
}

fn leaves(condition: &Condition) -> Vec<&Condition> {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(leaves).collect(),
        Condition::Becomes(edge) => leaves(&edge.condition),
        leaf => vec![leaf],
    }
}
