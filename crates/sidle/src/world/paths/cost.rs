//! The lengths of steps, and the times that they take. They are integers, so a sum doesn't depend on its order.

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility, Number};

/// 577 / 408 is √2 to six figures.
pub(super) const STRAIGHT: u32 = 408;
pub(super) const DIAGONAL: u32 = 577;

/// The length of a step, which is also its time on plain floor.
#[inline]
pub(super) fn cost(way: Compass) -> u32 {
    if way.is_diagonal() { DIAGONAL } else { STRAIGHT }
}

/// The times of a straight step and of a diagonal one from a tile of this speed. A speed beyond
/// these bounds counts as the bound, so that long paths fit in 32 bits and short steps stay precise.
pub(super) fn times(speed: Number) -> [u32; 2] {
    let speed = speed.to_f64().clamp(1.0 / 256.0, 16.0);
    [STRAIGHT, DIAGONAL].map(|length| (f64::from(length) / speed + 0.5) as u32)
}

#[inline]
pub(super) fn speed(map: &Map, cell: IVec2) -> Number {
    map.tile(cell).map_or(Number::ONE, |tile| tile.speed)
}

/// A step goes at the speed of the tile that it leaves.
#[inline]
pub(super) fn time(map: &Map, from: IVec2, way: Compass) -> u32 {
    if map.is_even() { cost(way) } else { times(speed(map, from))[usize::from(way.is_diagonal())] }
}

/// The length of the shortest path across open floor.
pub(super) fn open_distance(mobility: Mobility, from: IVec2, to: IVec2) -> u32 {
    let gap = (to - from).abs().min(IVec2::splat(1 << 20)).as_uvec2();
    let corner = if mobility.diagonal { DIAGONAL } else { 2 * STRAIGHT };
    gap.min_element() * corner + gap.x.abs_diff(gap.y) * STRAIGHT
}
