//! `never` and `eventually`: conditions over a span of ticks.

use sidle::Sim;
use sidle::format::{Replay, When};
use sidle::tooling::SimTools;

use super::asker::Asker;
use super::{Asked, Failure, claims, ended};
use crate::words;

/// What a run has shown of one condition.
pub(crate) struct Sighting {
    /// Its actor was there on one of its ticks.
    pub was_asked: bool,
    /// The first on which it held.
    pub held: Option<u32>,
}

struct Span<'a> {
    asked: Asked<'a>,
    /// Whether the condition should hold on some tick, or on none.
    wanted: bool,
    from: u32,
    to: u32,
    /// The first and the last of those ticks on which the actor was there.
    there: Option<(u32, u32)>,
    /// The first on which the condition held, and where the actor was then.
    held: Option<(u32, String)>,
    /// What it read on the last of those ticks.
    readings: String,
}

/// Looks only at those that have begun and aren't settled.
pub(crate) struct Spans<'a> {
    /// By `from`.
    all: Vec<Span<'a>>,
    begun: usize,
    open: Vec<usize>,
}

impl<'a> Spans<'a> {
    pub fn of(replay: &'a Replay) -> Self {
        let spans = replay.expect.iter().enumerate().filter_map(|(index, expectation)| {
            let (wanted, from, to) = match expectation.when {
                When::At(_) => return None,
                When::Never { from, to } => (false, from, to),
                When::Eventually { from, to } => (true, from, to),
            };
            let (asked, from, to) =
                (Asked { index, expectation }, from.unwrap_or(0), to.unwrap_or(u32::MAX));
            Some(Span { asked, wanted, from, to, there: None, held: None, readings: String::new() })
        });
        let mut all = Vec::from_iter(spans);
        all.sort_by_key(|span| span.from);
        Self { all, begun: 0, open: Vec::new() }
    }

    /// In the order of the file.
    pub fn sightings(mut self) -> Vec<Sighting> {
        self.all.sort_by_key(|span| span.asked.index);
        let sighting = |span: Span| Sighting {
            was_asked: span.there.is_some(),
            held: span.held.map(|(tick, _)| tick),
        };
        self.all.into_iter().map(sighting).collect()
    }

    /// To be called on each tick.
    pub fn observe(&mut self, asker: &mut Asker, sim: &mut Sim) {
        let tick = sim.run().tick();
        let begun = self.all.partition_point(|span| span.from <= tick);
        self.open.extend(std::mem::replace(&mut self.begun, begun)..begun);
        self.open.retain(|&index| {
            let span = &mut self.all[index];
            span.observe(asker, sim);
            let is_settled = span.held.is_some() || tick >= span.to;
            if is_settled {
                if span.held.is_none() {
                    span.readings = asker.readings(span.asked.index, sim);
                }
                asker.close(span.asked.index, sim);
            }
            !is_settled
        });
    }

    pub fn failures(mut self, asker: &Asker, sim: &mut Sim) -> Vec<(usize, Failure)> {
        for index in self.open {
            self.all[index].readings = asker.readings(self.all[index].asked.index, sim);
        }
        self.all.iter().filter_map(|span| span.judge(sim)).collect()
    }
}

impl Span<'_> {
    /// A tick counts if the condition held at its end, or when rules were read.
    fn observe(&mut self, asker: &Asker, sim: &mut Sim) {
        let (index, tick) = (self.asked.index, sim.run().tick());
        let Some(holds) = asker.answer(index, sim) else { return };
        self.there = Some((self.there.map_or(tick, |(first, _)| first), tick));
        let with_rules = asker.held_with_rules(index, sim);
        if !holds && with_rules.is_none() {
            return;
        }
        let at = sim.actor(self.asked.actor()).map(|actor| actor.pose().at);
        let place = match at {
            Some(at) if holds => format!("at {}{}", words::point(at), asker.readings(index, sim)),
            Some(_) => format!("when the actor's rules are read{}", with_rules.unwrap_or_default()),
            None => format!("as the actor left{}", with_rules.unwrap_or_default()),
        };
        self.held = Some((tick, place));
    }

    fn judge(&self, sim: &Sim) -> Option<(usize, Failure)> {
        let (from, to) = (self.from, self.to.min(sim.run().tick()));
        let (tick, actual) = match (&self.held, self.there) {
            (Some(_), _) if self.wanted => return None,
            (None, Some(_)) if !self.wanted => return None,
            (Some((tick, place)), _) => (*tick, format!("it holds on tick {tick}, {place}")),
            (None, Some((first, last))) => {
                let at_last = if self.readings.is_empty() { "" } else { ", and on the last" };
                (
                    last,
                    format!(
                        "it holds on none of ticks {first} to {last}{at_last}{}",
                        self.readings
                    ),
                )
            }
            (None, None) if from > to => (to, ended(sim)),
            (None, None) if sim.has_had(self.asked.actor()) => {
                (to, "the actor is there on none of those ticks".into())
            }
            (None, None) => (to, claims::absence(self.asked.actor(), sim)),
        };
        let when = match from <= to {
            true => format!("on ticks {from} to {to}"),
            false => format!("from tick {from}"),
        };
        let expected =
            format!("the condition {} holds", if self.wanted { "eventually" } else { "never" });
        Some(self.asked.failure(tick, &when, expected, actual))
    }
}
