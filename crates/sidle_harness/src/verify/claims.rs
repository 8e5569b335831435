//! What each kind of claim says, and what the engine has to say against it.

use std::time::Duration;

use sidle::format::{Claim, Number, suggestion};
use sidle::tooling::SimTools;
use sidle::{ActorView, Compass, Library, Outcome, Sim, Vec2};

use super::Asked;
use crate::words::{self, number};
use crate::{Answer, Budget, solve};

pub(super) fn expected(claim: &Claim) -> String {
    match claim {
        Claim::At { at, within } => format!("at ({}, {}), within {within}", at.x, at.y),
        Claim::Height { height, within } => format!("height {height}, within {within}"),
        Claim::Facing(facing) => format!("facing {facing:?}"),
        Claim::State(state) => format!("state \"{state}\""),
        Claim::Tail(tail) => format!("tail {tail}"),
        Claim::Param { name, value } => format!("\"{name}\" is {value}"),
        Claim::Holds(_) => "the condition holds".into(),
        Claim::Gone(true) => "gone".into(),
        Claim::Gone(false) => "still there".into(),
        Claim::Tile { glyph, .. } => format!("{glyph:?}"),
        Claim::Outcome(outcome) => format!("{outcome:?}"),
        Claim::Winnable { winnable: true, .. } => "some inputs win it".into(),
        Claim::Winnable { winnable: false, .. } => "no inputs win it".into(),
    }
}

/// What is so instead, unless the claim is true now. `holds` is the answer to its condition.
pub(super) fn contradiction(asked: &Asked, holds: Option<bool>, sim: &Sim) -> Option<String> {
    let (name, outcome) = (asked.actor(), sim.run().outcome());
    match (&asked.expectation.claim, sim.actor(name)) {
        (Claim::Outcome(wanted), _) => (*wanted != outcome).then(|| format!("{outcome:?}")),
        (Claim::Tile { cell, glyph }, _) => {
            let tile = sim.world().resource::<Library>().map().tile(*cell)?;
            (tile.glyph != *glyph).then(|| format!("{:?}", tile.glyph))
        }
        (Claim::Winnable { winnable, seconds }, _) => refutation(*winnable, *seconds, sim),
        (Claim::Param { name, value }, _) if asked.expectation.actor.is_none() => {
            other_value(name, *value, None, sim)
        }
        (Claim::Gone(true), None) if sim.has_had(name) => None,
        (_, None) => Some(absence(name, sim)),
        (Claim::Gone(gone), Some(actor)) => {
            gone.then(|| format!("still there, at {}", words::point(actor.pose().at)))
        }
        (Claim::At { at, within }, Some(actor)) => {
            let (wanted, at) = (Vec2::new(at.x.to_f32(), at.y.to_f32()), actor.pose().at);
            let (x, y, gap) = (number(at.x), number(at.y), at.distance(wanted));
            (!is_within(gap, *within, at.abs().max_element()))
                .then(|| format!("at ({x}, {y}), which is {} away", number(gap)))
        }
        (Claim::Height { height, within }, Some(actor)) => {
            let feet = actor.pose().height;
            (!is_within((feet - height.to_f32()).abs(), *within, feet.abs()))
                .then(|| format!("height {}", number(feet)))
        }
        (Claim::Facing(wanted), Some(actor)) => {
            let facing = actor.pose().facing;
            (Compass::nearest(facing) != Some(*wanted))
                .then(|| format!("facing {}", words::facing(facing)))
        }
        (Claim::State(wanted), Some(actor)) => {
            (actor.state().name != *wanted).then(|| format!("state \"{}\"", actor.state().name))
        }
        (Claim::Tail(wanted), Some(actor)) => {
            let tail = actor.tail().count();
            (tail != *wanted as usize).then(|| format!("tail {tail}"))
        }
        (Claim::Param { name, value }, Some(actor)) => other_value(name, *value, Some(actor), sim),
        (Claim::Holds(_), Some(actor)) => (holds != Some(true))
            .then(|| format!("it doesn't hold, at {}", words::point(actor.pose().at))),
    }
}

/// What a param is, unless it is `wanted`. With no actor it must be a shared one.
fn other_value(name: &str, wanted: Number, actor: Option<ActorView>, sim: &Sim) -> Option<String> {
    let params = || actor.iter().flat_map(ActorView::params).chain(sim.shared());
    if let Some((_, value)) = params().find(|(known, _)| *known == name) {
        return (value != wanted).then(|| format!("\"{name}\" is {value}"));
    }
    let hint = suggestion(name, params().map(|(known, _)| known));
    let hint = hint.map_or(String::new(), |hint| format!("; {hint}"));
    Some(match actor {
        Some(actor) => format!("`{}` has no param \"{name}\"{hint}", actor.name()),
        None => format!("there is no shared param \"{name}\", and no `actor` is given{hint}"),
    })
}

/// A run that has won is its own proof. Otherwise it takes a search, and one that gives up proves nothing.
fn refutation(winnable: bool, seconds: Number, sim: &Sim) -> Option<String> {
    if sim.run().outcome() == Outcome::Won {
        return (!winnable).then(|| "this replay wins it".into());
    }
    let time = Duration::from_nanos(seconds.billionths().unsigned_abs());
    let search = match solve(sim.level(), Budget { time, ..Budget::default() }, &0.into()) {
        Ok(search) => search,
        Err(faults) => return Some(faults.to_string()),
    };
    let found = match search.answer {
        Answer::Won(_) => Some(true),
        Answer::NothingWins | Answer::Impossible => Some(false),
        Answer::GaveUp(_) => None,
    };
    let states = words::count(search.states, "state");
    (found != Some(winnable)).then(|| format!("{} ({states})", search.answer))
}

/// A gap of exactly `within`, as typed, passes however numbers of this size round to `f32`.
fn is_within(gap: f32, within: Number, size: f32) -> bool {
    gap <= within.to_f32() + (size + within.to_f32()) * f32::EPSILON
}

/// Why an actor isn't there.
pub(super) fn absence(name: &str, sim: &Sim) -> String {
    if sim.has_had(name) {
        return format!("`{name}` is gone");
    }
    let hint = words::nearest_actor(name, sim.level());
    format!(
        "there has been no actor `{name}`{}",
        hint.map_or(String::new(), |hint| format!("; {hint}"))
    )
}
