//! Sidle's files: reading, checking and diagnostics.

mod map;
mod number;
mod tags;

pub use map::{Map, Tile, cell_of, cells_under};
pub use number::Number;
pub use tags::TagSet;
