//! What the solver, expectations and the studio ask of a run. None of it changes the run.

pub(crate) mod outlook;
pub(crate) mod questions;
mod sim;
