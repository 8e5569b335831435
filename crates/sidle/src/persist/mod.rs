//! Whole states: starting, saving, restoring, hashing and reloading them.

pub(crate) mod draft;
pub(crate) mod hash;
pub(crate) mod reload;
pub(crate) mod rewind;
pub(crate) mod search_key;
pub(crate) mod snapshot;
pub(crate) mod state;
