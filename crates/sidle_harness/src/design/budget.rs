//! How much running a check may do. It counts work, never time, so every machine gives the same warnings.

use sidle::Map;

/// Work that is left, in ticks of one actor in a crowd.
pub(super) struct WorkBudget(usize);

impl WorkBudget {
    /// What a tick costs before any actor is counted.
    const TICK: usize = 20;

    /// For one check of one level.
    pub fn new() -> Self {
        Self(2_000_000)
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Pays for one tick of so many actors and segments, if it can.
    pub fn tick(&mut self, actors: usize) -> bool {
        self.spend(Self::TICK + actors)
    }

    /// Pays for starting so many actors, if it can.
    pub fn start(&mut self, actors: usize) -> bool {
        self.spend(10 * (Self::TICK + actors))
    }

    /// Pays for so many searches of a whole map, if it can.
    pub fn search(&mut self, map: &Map, searches: usize) -> bool {
        self.spend((map.cells().len() / 16).saturating_mul(searches))
    }

    fn spend(&mut self, work: usize) -> bool {
        self.0 = self.0.saturating_sub(work);
        !self.is_spent()
    }
}
