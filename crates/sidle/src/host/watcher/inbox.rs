//! Where versions wait for the host. It holds two at most, however seldom the host looks.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sidle_format::Diagnostics;

type Versions<T> = VecDeque<Result<T, Diagnostics>>;

pub(super) struct Inbox<T> {
    versions: Mutex<Versions<T>>,
    arrival: Condvar,
}

impl<T> Inbox<T> {
    pub fn new() -> Self {
        Self { versions: Mutex::default(), arrival: Condvar::new() }
    }

    /// A good version replaces all that waits. A broken one leaves the last good one to be taken.
    pub fn put(&self, version: Result<T, Diagnostics>) {
        let mut versions = self.versions();
        versions.retain(|earlier| earlier.is_ok() && version.is_err());
        versions.push_back(version);
        self.arrival.notify_all();
    }

    pub fn take(&self, patience: Duration) -> Option<Result<T, Diagnostics>> {
        let waited =
            self.arrival.wait_timeout_while(self.versions(), patience, |all| all.is_empty());
        waited.unwrap_or_else(PoisonError::into_inner).0.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.versions().is_empty()
    }

    fn versions(&self) -> MutexGuard<'_, Versions<T>> {
        self.versions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
