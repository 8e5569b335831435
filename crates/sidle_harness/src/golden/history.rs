//! Every `--json` field of every actor, over a whole run.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use sidle::format::{ActorName, Replay};
use sidle::{Diagnostics, Sim};

use super::digest::Digest;
use super::series::{ABSENT, Series};
use crate::trace::{FIELDS, write_fields};
use crate::{Session, words};

#[derive(Default)]
pub(super) struct History {
    /// The last tick.
    pub ticks: u32,
    pub outcome: Series,
    /// By name, in actor order. A series for each of [`FIELDS`].
    pub actors: IndexMap<String, [Series; FIELDS.len()]>,
    /// In a golden, what stands for the changes that the series leave out.
    pub digest: Digest,
}

/// The actors that were there on the latest tick: each one's index, and that tick.
type Present = FxHashMap<ActorName, (usize, u32)>;

impl History {
    pub fn of(replay: &Replay) -> Result<Self, Diagnostics> {
        let (mut session, mut history) = (Session::replaying(replay)?, Self::default());
        let mut present = Present::default();
        history.observe(session.sim(), &mut present);
        while session.is_short_of(replay.ticks) {
            session.tick()?;
            history.observe(session.sim(), &mut present);
        }
        Ok(history)
    }

    /// Empty for an actor that never was.
    pub fn series(&self, name: &str, field: usize) -> &Series {
        static NEVER: Series = Series::EMPTY;
        self.actors.get(name).map_or(&NEVER, |fields| &fields[field])
    }

    fn observe(&mut self, sim: &Sim, present: &mut Present) {
        let (tick, mut values) = (sim.run().tick(), Vec::new());
        self.ticks = tick;
        self.outcome.note(tick, format!("\"{}\"", words::outcome(sim.run().outcome())).as_bytes());
        for actor in sim.actors() {
            let (index, seen) = present.entry(actor.key()).or_insert_with(|| {
                let entry = self.actors.entry(actor.name().to_string());
                (entry.insert_entry(Default::default()).index(), tick)
            });
            *seen = tick;
            let mut bounds = [0; FIELDS.len() + 1];
            values.clear();
            write_fields(&mut values, actor, |values, field| bounds[field] = values.len());
            bounds[FIELDS.len()] = values.len();
            for (series, &[start, end]) in
                self.actors[*index].iter_mut().zip(bounds.array_windows())
            {
                series.note(tick, &values[start..end]);
            }
        }
        for (_, (index, _)) in present.extract_if(|_, (_, seen)| *seen != tick) {
            // The first field speaks for all, and the others keep their last values.
            self.actors[index][0].note(tick, ABSENT);
        }
    }
}
