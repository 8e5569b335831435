//! Tells what one actor tried, what stopped it, and which rules fired.
//!
//! Invariant: it reports the engine's own notes, and works nothing out a second time.

mod remarks;

use std::fmt;

use sidle::Sim;
use sidle::format::{Diagnostic, printable};

use self::remarks::{Remark, RemarkCollector};
use crate::words;

/// Follows one actor through a run. Ticks in which nothing happens are left out, and those in
/// which only the same things happen again are folded together.
pub struct Explainer {
    name: String,
    collector: Option<RemarkCollector>,
    /// Events that later ticks may still extend.
    open: Vec<Event>,
}

/// Something that happened once, or several times running.
#[derive(Clone, Debug)]
pub struct Event {
    /// The tick on which it first happened.
    pub first: u32,
    /// The tick on which it last did.
    pub last: u32,
    /// On how many ticks it did.
    pub times: u32,
    remark: Remark,
    /// In a turn-based level, its first and last turn.
    turns: Option<(u32, u32)>,
}

impl Explainer {
    /// For an actor that is in the level now, or may be spawned later.
    pub fn new(sim: &Sim, name: &str) -> Result<Self, Diagnostic> {
        match sim.level().catalog().actor_named(name) {
            Some(_) => Ok(Self { name: name.to_owned(), collector: None, open: Vec::new() }),
            None => Err(no_such_actor(sim, name, format!("this level has no actor `{name}`"))),
        }
    }

    /// Call it before the first tick and after each one. It gives the events that are now over.
    pub fn observe(&mut self, sim: &mut Sim) -> Vec<Event> {
        let remarks = match (&mut self.collector, sim.actor(&self.name)) {
            (Some(collector), actor) => collector.remarks(actor, sim),
            (None, Some(actor)) => {
                let (collector, arrival) = RemarkCollector::start(actor, sim);
                sim.follow(Some(actor.entity()));
                self.collector = Some(collector);
                vec![arrival]
            }
            (None, None) => Vec::new(),
        };
        let over =
            if self.continues(&remarks) { Vec::new() } else { std::mem::take(&mut self.open) };
        let tick = sim.run().tick();
        let turn = sim.run().turn().filter(|_| tick > 0);
        for remark in remarks {
            match self.open.iter_mut().find(|event| event.remark.what == remark.what) {
                Some(event) => {
                    let times = event.times + u32::from(event.last < tick);
                    let turns = event.turns.map(|(first, _)| first).zip(turn);
                    *event = Event { last: tick, times, remark, turns, ..*event };
                }
                None => {
                    let turns = turn.zip(turn);
                    self.open.push(Event { first: tick, last: tick, times: 1, remark, turns });
                }
            }
        }
        over
    }

    /// Whether a tick is more of the same. Steps may pause while a rule goes on firing, but
    /// anything else that has happened just once marks a turning point.
    fn continues(&self, remarks: &[Remark]) -> bool {
        let is_open =
            |remark: &Remark| self.open.iter().any(|event| event.remark.what == remark.what);
        let recurs = |event: &Event| {
            event.times > 1
                || event.remark.is_motion
                || remarks.iter().any(|remark| remark.what == event.remark.what)
        };
        remarks.is_empty() || (remarks.iter().all(is_open) && self.open.iter().all(recurs))
    }

    /// The remaining events. It is an error if the actor never came.
    pub fn finish(self, sim: &Sim) -> Result<Vec<Event>, Diagnostic> {
        let (name, tick) = (&self.name, sim.run().tick());
        let never =
            || no_such_actor(sim, name, format!("there was no actor `{name}` by tick {tick}"));
        self.collector.map(|_| self.open).ok_or_else(never)
    }
}

fn no_such_actor(sim: &Sim, name: &str, message: String) -> Diagnostic {
    let mut error = Diagnostic::about(sim.level().place().source().path(), message);
    error.hint = words::nearest_actor(name, sim.level());
    error
}

impl Event {
    /// `tick 3` or `ticks 3-9`. In a turn-based level, `turn 2, tick 11`, `turn 2` or `turns 2-4`.
    pub fn when(&self) -> String {
        match (self.turns, self.times) {
            (None, 1) => format!("tick {}", self.first),
            (None, _) => format!("ticks {}-{}", self.first, self.last),
            (Some((turn, _)), 1) => format!("turn {turn}, tick {}", self.first),
            (Some((first, last)), _) if first == last => format!("turn {first}"),
            (Some((first, last)), _) => format!("turns {first}-{last}"),
        }
    }
}

/// What happened, and how often unless that was on every one of its ticks.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", printable(&self.remark.what))?;
        if self.times <= self.last - self.first {
            write!(f, " ({} times)", self.times)?;
        }
        write!(f, "{}", printable(&self.remark.detail))
    }
}
