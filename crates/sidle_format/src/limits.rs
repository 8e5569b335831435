//! The most that files may ask for. Anything beyond is refused by name.

/// Bytes in one file.
pub const FILE_BYTES: u64 = 256 << 20;
/// Cells along each side of a map.
pub const MAP_SIDE: usize = 4096;
/// Actors and tail segments together.
pub const POPULATION: usize = 2_000_000;
/// Distinct tags in one level, the four built-in ones included.
pub const TAGS: usize = 64;
/// Conditions, headings and targets inside one another.
pub const NESTING: usize = 64;
/// Ticks a second.
pub const TICK_RATE: u32 = 1000;
/// A body's radius, in cells.
pub const RADIUS: i32 = 64;

/// What to say when a level, or play, goes over [`POPULATION`].
pub fn too_many() -> String {
    "too many actors: the limit is 2,000,000 actors and tail segments".into()
}
