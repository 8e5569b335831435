//! Values as reports spell them.

use sidle::format::suggestion;
use sidle::{Compass, Level, Obstacle, Outcome, Sim, TagSet, Vec2};

/// A number to four decimals at most, which is finer than an expectation's default `within`.
pub fn number(value: f32) -> String {
    rounded(value, 4)
}

/// A number with no trailing zeros and no `-0`.
pub fn rounded(value: f32, decimals: usize) -> String {
    let fixed = format!("{value:.decimals$}");
    (fixed.parse::<f64>().unwrap_or_default() + 0.0).to_string()
}

/// `(x, y)`, to two decimals at most.
pub fn point(at: Vec2) -> String {
    format!("({}, {})", rounded(at.x, 2), rounded(at.y, 2))
}

/// The nearest of the eight directions.
pub fn facing(facing: Vec2) -> String {
    Compass::nearest(facing).map_or("nowhere".into(), |compass| format!("{compass:?}"))
}

/// `running`, `won` or `lost`.
pub fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Running => "running",
        Outcome::Won => "won",
        Outcome::Lost => "lost",
    }
}

/// `1 tick`, `2 ticks`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Why a step was not taken.
pub(crate) fn hindrance(obstacle: Obstacle, sim: &Sim) -> String {
    match obstacle {
        Obstacle::Edge => "the map ends".into(),
        Obstacle::Tagged(blockers) => format!("{} stops it", tags(blockers, sim)),
        Obstacle::Rise => "the rise is too tall".into(),
        Obstacle::Corner => "it can't cut the corner".into(),
    }
}

/// `"wall" and "door"`.
pub(crate) fn tags(tags: TagSet, sim: &Sim) -> String {
    let names: Vec<_> =
        sim.level().catalog().tag_names(tags).map(|tag| format!("\"{tag}\"")).collect();
    names.join(" and ")
}

/// A hint for a name that no actor has. Of those that the level numbers, the first few stand for all.
pub(crate) fn nearest_actor(name: &str, level: &Level) -> Option<String> {
    let keys = level.starts().iter().map(|start| start.name).filter(|key| key.ordinal <= 9);
    let mut names: Vec<_> =
        keys.take(10_000).map(|key| level.catalog().actor_name(key).to_string()).collect();
    let unplaced = level
        .catalog()
        .behaviours()
        .filter(|(id, _)| level.templates().iter().all(|template| template.behaviour.id != *id));
    names.extend(unplaced.map(|(_, behaviour)| behaviour.name.to_string()));
    suggestion(name, names.iter().map(String::as_str).filter(|known| *known != name))
}

/// How long a run has lasted: `30 ticks`, or in a turn-based level `3 turns`.
pub fn elapsed(sim: &Sim) -> String {
    match sim.run().turn() {
        Some(turns) => count(turns as usize, "turn"),
        None => count(sim.run().tick() as usize, "tick"),
    }
}
