//! The lengths of steps. They are integers, so a sum doesn't depend on its order.

use glam::IVec2;
use sidle_format::{Compass, Mobility};

/// 577 / 408 is √2 to six figures.
pub(super) const STRAIGHT: u32 = 408;
pub(super) const DIAGONAL: u32 = 577;

#[inline]
pub(super) fn cost(way: Compass) -> u32 {
    if way.is_diagonal() { DIAGONAL } else { STRAIGHT }
}

/// The length of the shortest path across open floor.
pub(super) fn open_distance(mobility: Mobility, from: IVec2, to: IVec2) -> u32 {
    let gap = (to - from).abs().min(IVec2::splat(1 << 20)).as_uvec2();
    let corner = if mobility.diagonal { DIAGONAL } else { 2 * STRAIGHT };
    gap.min_element() * corner + gap.x.abs_diff(gap.y) * STRAIGHT
}
