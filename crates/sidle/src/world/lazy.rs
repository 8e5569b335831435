//! An index that is built by whichever thread first asks, into the memory that it had last time.

use std::mem::take;
use std::sync::{Mutex, OnceLock, PoisonError};

#[derive(Default)]
pub(super) struct Lazy<T> {
    built: OnceLock<T>,
    spare: Mutex<T>,
}

impl<T: Default> Lazy<T> {
    /// `build` is given the expired index, to overwrite.
    #[inline]
    pub fn get_or_build(&self, build: impl FnOnce(&mut T)) -> &T {
        self.built.get_or_init(|| {
            let mut index = take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
            build(&mut index);
            index
        })
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.built.get()
    }

    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.built.get_mut()
    }

    #[inline]
    pub fn expire(&mut self) {
        if let Some(index) = self.built.take() {
            self.spare = Mutex::new(index);
        }
    }
}
