//! What the solver, expectations and the studio ask of a run. A game needs none of it.
//!
//! None of it changes the run, and it may change from one release to the next.

mod questions;
mod sim;

pub use self::questions::QuestionId;
pub use self::sim::SimTools;
pub use crate::eval::input_usage::{Choices, InputUsage};
pub use crate::eval::misses::{Miss, MissCause, UnmetPart};
pub use crate::eval::outlook::Outlook;
