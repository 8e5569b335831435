//! The steps that an actor may take out of its way: only those that it can take back.

use glam::IVec2;
use sidle_format::{Compass, Map, Mobility};

/// Whether an actor that has stepped one way into a cell could step back. Only a drop can keep it from that.
#[inline]
pub(super) fn can_retrace(map: &Map, mobility: Mobility, to: IVec2, way: Compass) -> bool {
    map.is_flat() || mobility.step(map, to, way.opposite()).is_some()
}
