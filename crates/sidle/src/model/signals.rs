//! What `Emit` and `Tell` send in one tick, and `Signal` hears in the next.

use sidle_format::SignalId;

use super::{ActorId, Location};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Emission {
    pub signal: SignalId,
    pub by: ActorId,
    /// The one who hears it, if not all do.
    pub to: Option<ActorId>,
    /// Stands in for a sender that has since despawned.
    pub from: Location,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Signals {
    pub sent: Vec<Emission>,
    /// Sorted by signal, and then by who hears it.
    pub heard: Vec<Emission>,
}

impl Signals {
    pub fn begin_tick(&mut self) {
        std::mem::swap(&mut self.sent, &mut self.heard);
        self.sent.clear();
        self.heard.sort_unstable_by_key(|emission| (emission.signal, emission.to));
    }

    /// Those that were told to one actor, or with `None` those that all hear.
    pub fn heard(&self, signal: SignalId, to: Option<ActorId>) -> &[Emission] {
        let first = self.heard.partition_point(|sent| (sent.signal, sent.to) < (signal, to));
        let rest = &self.heard[first..];
        &rest[..rest.partition_point(|sent| (sent.signal, sent.to) == (signal, to))]
    }

    /// Whether it was told to anyone.
    pub fn is_told(&self, signal: SignalId) -> bool {
        let end = self.heard.partition_point(|sent| sent.signal <= signal);
        self.heard[..end].last().is_some_and(|last| last.signal == signal && last.to.is_some())
    }
}
