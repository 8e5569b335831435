//! Looking at a run from outside, without changing it.

pub(crate) mod heed;
pub(crate) mod journal;
pub(crate) mod outlook;
pub(crate) mod questions;
pub(crate) mod view;
