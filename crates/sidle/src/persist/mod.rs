//! Whole states: starting, saving, restoring, hashing and reloading them.

mod commanded;
pub(crate) mod digest;
pub(crate) mod draft;
pub(crate) mod legacy;
mod rewind;
pub(crate) mod saved;
pub(crate) mod snapshot;
pub(crate) mod state;
pub(crate) mod stored;
