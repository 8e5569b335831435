//! Checks behaviours and turns their names into indexes.

mod behaviour;
mod boxes;
mod catalog;
mod faults;
mod inheritance;
mod merge;
mod params;
mod resolver;
mod scope;
mod uses;
mod values;
mod words;

pub use behaviour::{Behaviour, Goto, Observed, Probe, Rule, Stage, State};
pub use catalog::Catalog;
pub(crate) use faults::Faults;
pub(crate) use params::Override;
pub use params::ParamSpec;
pub(crate) use resolver::Resolver;
pub(crate) use scope::Scope;
pub use uses::{Uses, Watch};
