//! From bytes to typed values, and from a value back to its place in the text.

mod adapters;
mod files;
mod labels;
mod losses;
mod mend;
mod parse;
mod place;
mod repair;
mod source;
pub mod syntax;
mod table;

pub(crate) use adapters::{Bare, Renamed};
pub use files::{Disk, Files, MemoryFiles};
pub(crate) use mend::Mended;
pub(crate) use parse::{Version, one_deeper, parse, parse_with, too_deep, whole};
pub use place::Place;
pub use source::{FileKind, Source};
pub use table::Table;
