//! Motors take intents in, and give poses and contacts out. None says whether an actor was blocked: Observe finds that out.

pub(crate) mod disc;
pub(crate) mod grid;
pub(crate) mod host;
mod order;
pub(crate) mod platform;
