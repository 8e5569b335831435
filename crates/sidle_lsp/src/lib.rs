//! A language server for Sidle's levels, behaviours and replays, which `sidle lsp` runs.
//!
//! It has no list of words or fields. Those come from [`sidle_format::schema`], and errors from the
//! loader itself. It knows nothing of the engine: whoever calls [`serve`] supplies the design warnings.

mod features;
mod project;
mod server;

pub use server::{Ending, Reviewer, serve};
