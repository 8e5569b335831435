//! The most that files may ask for. Anything beyond is refused by name, except where noted.

/// Bytes in one file.
pub const FILE_BYTES: u64 = 256 << 20;
/// Cells along each side of a map.
pub const MAP_SIDE: usize = 4096;
/// Cells in all the layers of an imported map together.
pub const LAYER_CELLS: usize = 16 * MAP_SIDE * MAP_SIDE;
/// Points in all the routes of an imported map's actors together.
pub const WAYPOINTS: usize = 16_000_000;
/// Actors and tail segments together.
pub const POPULATION: usize = 2_000_000;
/// Bodies in heaps that push one another at once. In a level with more, fewer still do, and the rest wait for room.
pub const HEAP: usize = 1 << 17;
/// Distinct tags in one level, the four built-in ones included.
pub const TAGS: usize = 64;
/// Conditions, headings and targets inside one another, and brackets in a formula.
pub const NESTING: usize = 64;
/// How far a `Spot` looks, in cells. A longer range is clipped to this.
pub const SPOT_RANGE: i32 = 256;
/// Ticks a second.
pub const TICK_RATE: u32 = 1000;
/// Seconds in one turn.
pub const TURN_SECONDS: u32 = 60;
/// A body's radius, and half of a box's width or height, in cells.
pub const RADIUS: i32 = 64;
/// Cells along each side of a Cell actor.
pub const CELL_SIZE: u8 = 8;

/// Syntax errors that are reported for one file, and other errors for one load. Any more wait for these to be mended.
pub const ERRORS: usize = 100;

/// What to say when a map goes over [`MAP_SIDE`].
pub(crate) fn too_wide(width: impl std::fmt::Display, height: impl std::fmt::Display) -> String {
    format!("the map is {width} × {height} cells, and the limit is {MAP_SIDE} × {MAP_SIDE}")
}

/// What to say when a level, or play, goes over [`POPULATION`].
pub fn too_many() -> String {
    "too many actors: the limit is 2,000,000 actors and tail segments".into()
}
