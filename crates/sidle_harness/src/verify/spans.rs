//! `never` and `eventually`: conditions over a span of ticks.

use sidle::Sim;

use super::{Asked, Failure, claims, ended};
use crate::words;

pub(super) struct Span<'a> {
    asked: Asked<'a>,
    /// Whether the condition should hold on some tick, or on none.
    wanted: bool,
    from: u32,
    to: u32,
    /// The first and the last of those ticks on which the actor was there.
    there: Option<(u32, u32)>,
    /// The first on which the condition held, and where the actor was then.
    held: Option<(u32, String)>,
}

impl<'a> Span<'a> {
    pub fn new(asked: Asked<'a>, wanted: bool, from: Option<u32>, to: Option<u32>) -> Self {
        let (from, to) = (from.unwrap_or(0), to.unwrap_or(u32::MAX));
        Self { asked, wanted, from, to, there: None, held: None }
    }

    pub fn observe(&mut self, sim: &Sim) {
        let tick = sim.run().tick();
        let open = self.held.is_none() && (self.from..=self.to).contains(&tick);
        let Some(holds) = self.asked.answer(sim).filter(|_| open) else { return };
        self.there = Some((self.there.map_or(tick, |(first, _)| first), tick));
        self.held = holds.then(|| match sim.actor(self.asked.actor()) {
            Some(actor) => (tick, format!("at {}", words::point(actor.pose().at))),
            None => (tick, "as the actor left".into()),
        });
    }

    pub fn judge(&self, sim: &Sim) -> Option<(usize, Failure)> {
        let (from, to) = (self.from, self.to.min(sim.run().tick()));
        let (tick, actual) = match (&self.held, self.there) {
            (Some(_), _) if self.wanted => return None,
            (None, Some(_)) if !self.wanted => return None,
            (Some((tick, place)), _) => (*tick, format!("it holds on tick {tick}, {place}")),
            (None, Some((first, last))) => {
                (last, format!("it holds on none of ticks {first} to {last}"))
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
