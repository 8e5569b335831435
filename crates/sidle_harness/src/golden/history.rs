//! Every `--json` field of every actor, over a whole run.

use std::sync::LazyLock;

use indexmap::IndexMap;
use sidle::format::{ActorName, Replay};
use sidle::{ActorView, Diagnostics, Sim};

use super::digest::Digest;
use super::series::{ABSENT, Series};
use crate::trace::{self, FIELDS, write_fields};
use crate::{Session, words};

#[derive(Default)]
pub(super) struct History {
    /// The last tick.
    pub ticks: u32,
    pub outcome: Series,
    pub shared: Series,
    /// It is from a golden that holds neither `params` nor `shared`.
    pub lacks_params: bool,
    /// By name, in actor order. A series for each of [`FIELDS`].
    pub actors: IndexMap<String, [Series; FIELDS.len()]>,
    /// In a golden, what stands for the changes that the series leave out.
    pub digest: Digest,
}

/// An actor that was there on the latest tick.
struct LiveActor {
    name: ActorName,
    /// Into [`History::actors`].
    index: usize,
    /// All its fields then, since most actors don't change on most ticks.
    values: Vec<u8>,
}

impl History {
    pub fn of(replay: &Replay) -> Result<Self, Diagnostics> {
        let (mut session, mut history) = (Session::replaying(replay)?, Self::default());
        let mut live = Vec::new();
        history.observe(session.sim(), &mut live);
        while session.is_short_of(replay.ticks) {
            session.tick()?;
            history.observe(session.sim(), &mut live);
        }
        Ok(history)
    }

    /// How many of [`FIELDS`] it holds, from the first on.
    pub fn field_count(&self) -> usize {
        FIELDS.len() - usize::from(self.lacks_params)
    }

    /// Empty for an actor that never was.
    pub fn series(&self, name: &str, field: usize) -> &Series {
        static NEVER: LazyLock<Series> = LazyLock::new(Series::default);
        self.actors.get(name).map_or(&NEVER, |fields| &fields[field])
    }

    fn observe(&mut self, sim: &Sim, live: &mut Vec<LiveActor>) {
        let (tick, mut values) = (sim.run().tick(), Vec::new());
        self.ticks = tick;
        self.outcome.note(tick, format!("\"{}\"", words::outcome(sim.run().outcome())).as_bytes());
        self.shared.note(tick, &trace::shared(sim));
        // Actors keep their order, and new ones come last.
        let mut actors = sim.actors().peekable();
        live.retain_mut(|known| {
            let actor = actors.next_if(|actor| actor.key() == known.name);
            match actor {
                Some(actor) => self.note(actor, known, &mut values),
                // A `behaviour` of null marks it as gone. The other fields keep their last values.
                None => self.actors[known.index][0].note(tick, ABSENT),
            }
            actor.is_some()
        });
        for actor in actors {
            let (index, _) = self.actors.insert_full(actor.name().to_string(), Default::default());
            let mut new = LiveActor { name: actor.key(), index, values: Vec::new() };
            self.note(actor, &mut new, &mut values);
            live.push(new);
        }
    }

    fn note(&mut self, actor: ActorView, known: &mut LiveActor, values: &mut Vec<u8>) {
        let mut bounds = [0; FIELDS.len() + 1];
        values.clear();
        write_fields(values, actor, |values, field| bounds[field] = values.len());
        bounds[FIELDS.len()] = values.len();
        if known.values != *values {
            known.values.clone_from(values);
            for (series, &[start, end]) in
                self.actors[known.index].iter_mut().zip(bounds.array_windows())
            {
                series.note(self.ticks, &values[start..end]);
            }
        }
    }
}
