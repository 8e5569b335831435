//! Things that are slow to make, shared by the threads of a job.

use std::sync::{Mutex, PoisonError};

/// Grows to as many as are ever in use at once.
pub(crate) struct Pool<T>(Mutex<Vec<Box<T>>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    /// Has `work` done with one that is idle, or else with a new one.
    pub fn lend<R, E>(
        &self,
        make: impl FnOnce() -> Result<T, E>,
        work: impl FnOnce(&mut T) -> R,
    ) -> Result<R, E> {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().pop();
        let mut lent = found.map_or_else(|| make().map(Box::new), Ok)?;
        let result = work(&mut lent);
        idle().push(lent);
        Ok(result)
    }
}
