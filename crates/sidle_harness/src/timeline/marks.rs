//! The moments of a run that are worth finding again.

use sidle::format::printable;
use sidle::tooling::SimTools;
use sidle::{Outcome, Sim, StateChanged, Touch};

use crate::words::tags;

/// Past this many, every other one is dropped.
const MOST: usize = 8192;

/// Something that happened on one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// When.
    pub tick: u32,
    /// What sort of thing.
    pub kind: MarkKind,
    /// What, in words.
    pub text: String,
    /// The last tick of a touch that went on.
    until: u32,
}

/// What a mark is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// A touch that a rule asks about has begun.
    Touch,
    /// An actor has changed its state.
    State,
    /// The run has ended: `Running` if a limit stopped it.
    End(Outcome),
}

/// Earliest first, and at most one of a kind to a tick.
#[derive(Default)]
pub(super) struct MarkLog(pub Vec<Mark>);

impl MarkLog {
    /// Call it once after each tick.
    pub fn note(&mut self, sim: &Sim) {
        let (tick, outcome) = (sim.run().tick(), sim.run().outcome());
        if let Some(text) = touch(sim) {
            let latest = self.0.iter_mut().rev().take(8).find(|mark| mark.kind == MarkKind::Touch);
            match latest.filter(|mark| mark.until + 1 == tick && mark.text == text) {
                Some(mark) => mark.until = tick,
                None => self.add(tick, MarkKind::Touch, text),
            }
        }
        if let Some(text) = change(sim) {
            self.add(tick, MarkKind::State, text);
        }
        match (outcome, sim.run().fault()) {
            (Outcome::Running, None) => {}
            (Outcome::Running, Some(_)) => self.add(tick, MarkKind::End(outcome), "stopped".into()),
            _ => self.add(tick, MarkKind::End(outcome), crate::words::outcome(outcome).into()),
        }
    }

    pub fn forget_after(&mut self, last: u32) {
        self.0.retain(|mark| mark.tick <= last);
        self.0.iter_mut().for_each(|mark| mark.until = mark.until.min(last));
    }

    pub fn ending(&self) -> Option<&Mark> {
        self.0.last().filter(|mark| matches!(mark.kind, MarkKind::End(_)))
    }

    fn add(&mut self, tick: u32, kind: MarkKind, text: String) {
        if self.0.len() >= MOST {
            self.0 = self.0.drain(..).step_by(2).collect();
        }
        self.0.push(Mark { tick, kind, text: printable(&text), until: tick });
    }
}

fn touch(sim: &Sim) -> Option<String> {
    let asked = |touch: &Touch| {
        let actor = sim.view(touch.actor)?;
        let felt = touch.tags & actor.behaviour().noticed_touches();
        let other = touch.other.and_then(|other| Some(sim.view(other)?.key()));
        (felt.0 != 0).then(|| (actor.key(), other, felt.0))
    };
    let (actor, other, felt) = sim.touches().iter().filter_map(asked).min()?;
    let name = |key| sim.level().catalog().actor_name(key).to_string();
    let other = other.map_or_else(|| tags(sidle::TagSet(felt), sim), name);
    Some(format!("{} touches {other}", name(actor)))
}

fn change(sim: &Sim) -> Option<String> {
    let mut changes = sim.messages::<StateChanged>().filter(|change| change.from != change.to);
    let (actor, to) = changes.find_map(|change| Some((sim.view(change.actor)?, &change.to)))?;
    Some(match changes.count() {
        0 => format!("{} enters \"{to}\"", actor.name()),
        more => format!("{} enters \"{to}\", and {more} more change state", actor.name()),
    })
}
