//! Tells what one actor tried, what stopped it, and which rules fired.
//!
//! Invariant: it reports the engine's own notes, and works nothing out a second time.

mod remarks;
mod verdicts;
mod why_not;

use std::fmt;

use sidle::Sim;
use sidle::format::{Diagnostic, printable};

use self::remarks::{Remark, RemarkCollector};
pub(crate) use self::verdicts::Inquiry;
pub use self::verdicts::{Fate, RuleVerdict};
pub use self::why_not::RuleLine;
use self::why_not::WhyNot;
use crate::words;

/// Follows one actor through a run. Ticks in which nothing happens are left out, and those in
/// which only the same things happen again are folded together.
pub struct Explainer {
    name: String,
    /// The first tick to tell of.
    from: u32,
    /// Whether it has seen the actor before that.
    was_there: bool,
    collector: Option<RemarkCollector>,
    /// If given, it tells of some rules alone.
    why_not: Option<WhyNot>,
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
        if sim.level().catalog().actor_named(name).is_none() {
            return Err(no_such_actor(sim, name, format!("this level has no actor `{name}`")));
        }
        let (name, open) = (name.to_owned(), Vec::new());
        Ok(Self { name, from: 0, was_there: false, collector: None, why_not: None, open })
    }

    /// Tells of no earlier tick than this, but for how the actor stood just before it.
    pub fn from_tick(self, from: u32) -> Self {
        Self { from, ..self }
    }

    /// Tells only what became of the rule on this line of the actor's behaviour, tick by tick.
    pub fn why_not(self, sim: &Sim, line: &RuleLine) -> Result<Self, Diagnostic> {
        let (catalog, name) = (sim.level().catalog(), &self.name);
        // A spawn is named after its behaviour.
        let of_spawn = || {
            let stem = catalog.stem(catalog.actor_named(name)?.stem);
            Some(&catalog[catalog.behaviour_named(stem)?])
        };
        let behaviour = sim.actor(name).map(|actor| actor.behaviour()).or_else(of_spawn);
        let missing = || no_such_actor(sim, name, format!("this level has no actor `{name}`"));
        Ok(Self { why_not: Some(WhyNot::new(behaviour.ok_or_else(missing)?, line)?), ..self })
    }

    /// After [`Self::why_not`], a line for each rule that says how often it has fired.
    pub fn tally(&self) -> Vec<String> {
        self.why_not.iter().flat_map(WhyNot::tally).map(|line| printable(&line)).collect()
    }

    fn remarks(&mut self, sim: &mut Sim) -> Vec<Remark> {
        let (actor, tick) = (sim.actor(&self.name), sim.run().tick());
        if tick.saturating_add(1) < self.from {
            self.was_there |= actor.is_some();
            return Vec::new();
        }
        let mut remarks = match (&mut self.collector, actor) {
            (Some(_), _) if self.why_not.is_some() => Vec::new(),
            (Some(collector), actor) => collector.remarks(actor, sim),
            (None, Some(actor)) => {
                let verb = match tick {
                    0 => "starts",
                    _ if self.was_there => "is",
                    _ => "appears",
                };
                let (collector, arrival) = RemarkCollector::start(actor, verb);
                sim.follow(Some(actor.entity()));
                self.collector = Some(collector);
                vec![arrival]
            }
            (None, None) => Vec::new(),
        };
        if let Some(why_not) = &mut self.why_not {
            remarks.extend(why_not.remarks(sim, &self.name));
        }
        remarks
    }

    /// Call it before the first tick and after each one. It gives the events that are now over.
    pub fn observe(&mut self, sim: &mut Sim) -> Vec<Event> {
        let remarks = self.remarks(sim);
        let over = self.close(&remarks, sim.run().tick());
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

    /// Takes out the events that this tick's remarks put an end to. What has happened on every tick,
    /// as a timer's count does, stays open across the rest.
    fn close(&mut self, remarks: &[Remark], tick: u32) -> Vec<Event> {
        let is_among = |event: &Event| remarks.iter().any(|it| it.what == event.remark.what);
        let (lasting, passing): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.open).into_iter().partition(|event| {
                event.remark.can_last && event.first + event.times == tick && is_among(event)
            });
        let is_in = |events: &[Event], remark: &Remark| {
            events.iter().any(|event| event.remark.what == remark.what)
        };
        let mut news = remarks.iter().filter(|remark| !is_in(&lasting, remark)).peekable();
        // Steps may pause while a rule goes on firing, but anything else that has happened just
        // once marks a turning point.
        let recurs = |event: &Event| event.times > 1 || event.remark.is_motion || is_among(event);
        let is_more_of_the_same = news.peek().is_none()
            || news.all(|remark| is_in(&passing, remark)) && passing.iter().all(recurs);
        let (mut open, over) =
            if is_more_of_the_same { (passing, Vec::new()) } else { (Vec::new(), passing) };
        open.extend(lasting);
        self.open = open;
        over
    }

    /// The remaining events. It is an error if the actor never came.
    pub fn finish(self, sim: &Sim) -> Result<Vec<Event>, Diagnostic> {
        let (name, tick) = (&self.name, sim.run().tick());
        let never = || match (self.was_there, self.from) {
            (true, from) if tick < from => {
                let message = format!("the run ended on tick {tick}, before tick {from}");
                Diagnostic::about(sim.level().place().source().path(), message)
            }
            (true, from) => {
                let message = format!("`{name}` was gone before tick {from}");
                Diagnostic::about(sim.level().place().source().path(), message)
            }
            (false, _) => {
                no_such_actor(sim, name, format!("there was no actor `{name}` by tick {tick}"))
            }
        };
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
        write!(f, "{}", printable(&self.remark.detail))?;
        match (&self.remark.readings, self.times) {
            (Some(readings), 1) => write!(f, ": {readings}"),
            (Some(readings), _) => write!(f, ". On tick {}: {readings}", self.last),
            (None, _) => Ok(()),
        }
    }
}
