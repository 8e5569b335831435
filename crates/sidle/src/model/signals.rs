//! What `Emit` sends in one tick, and `Signal` hears in the next.

use sidle_format::SignalId;

use super::{ActorId, Location};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Emission {
    pub signal: SignalId,
    pub by: ActorId,
    /// Stands in for a sender that has since despawned.
    pub from: Location,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Signals {
    pub sent: Vec<Emission>,
    /// Sorted by signal.
    pub heard: Vec<Emission>,
}

impl Signals {
    pub fn begin_tick(&mut self) {
        std::mem::swap(&mut self.sent, &mut self.heard);
        self.sent.clear();
        self.heard.sort_unstable_by_key(|emission| emission.signal);
    }

    pub fn heard(&self, signal: SignalId) -> &[Emission] {
        let rest = &self.heard[self.heard.partition_point(|emission| emission.signal < signal)..];
        &rest[..rest.partition_point(|emission| emission.signal == signal)]
    }
}
