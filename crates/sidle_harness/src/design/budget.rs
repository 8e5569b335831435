//! How much running a check may do. It counts work, never time, so every machine gives the same warnings.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sidle::Map;

thread_local!(static CANCELLED: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) });

/// Runs `review`, whose checks stop playing the level as soon as another thread sets `cancelled`.
/// It then lacks the warnings that they would have shown.
pub fn cancellable<T>(cancelled: &Arc<AtomicBool>, review: impl FnOnce() -> T) -> T {
    let outer = CANCELLED.replace(Some(Arc::clone(cancelled)));
    let result = review();
    CANCELLED.set(outer);
    result
}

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
        let is_cancelled = CANCELLED
            .with_borrow(|flag| flag.as_ref().is_some_and(|it| it.load(Ordering::Relaxed)));
        self.0 = if is_cancelled { 0 } else { self.0.saturating_sub(work) };
        !self.is_spent()
    }
}
