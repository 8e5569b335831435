//! The part of the map that a field covers. It is widened when a path may lead out of it, so that
//! a short search needs little memory.

use glam::IVec2;
use sidle_format::{Map, Mobility};

#[derive(Clone, Copy, Default)]
pub(super) struct SearchWindow {
    pub first: IVec2,
    pub last: IVec2,
    /// No path of this many steps or fewer leaves it.
    pub reach: u32,
    /// It covers the whole map, and paths cross the map's edges.
    pub wraps: bool,
}

impl SearchWindow {
    const WHOLE: u32 = u32::MAX;

    /// The next to try, for a path from `from` that this one doesn't hold.
    pub fn wider(self, map: &Map, mobility: Mobility, ends: &[IVec2], from: IVec2) -> Self {
        let first = ends.iter().copied().reduce(IVec2::min).unwrap_or(from);
        let last = ends.iter().copied().reduce(IVec2::max).unwrap_or(from);
        let reach = (4 * self.reach.min(1 << 16)).max(2 * from.manhattan_distance(first)).max(4);
        let wanted = (first - reach as i32, last + reach as i32);
        let (first, last) = (map.clamp(wanted.0), map.clamp(wanted.1));
        let wraps = mobility.wraps && map.wraps();
        if (first, last) == map.corners() || (wraps && (first, last) != wanted) {
            let (first, last) = map.corners();
            return Self { first, last, reach: Self::WHOLE, wraps };
        }
        Self { first, last, reach, wraps: false }
    }

    pub fn is_whole(self) -> bool {
        self.reach == Self::WHOLE
    }
}
