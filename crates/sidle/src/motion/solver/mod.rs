//! The body solver: discs and spheres on a tile map.

mod disc;

pub(crate) use disc::{Disc, Drive, Meeting};
pub use disc::{Form, Momentum, Physique};
