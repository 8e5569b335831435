//! Whether an actor stands on something.

use sidle_format::{Tile, cells_under};

use super::Batch;
use crate::world::ground::{CELL_TALLNESS, ground_under};

impl Batch<'_, '_, '_, '_> {
    /// On the tiles, or on the host's scenery.
    pub fn is_on_ground(&self, row: usize) -> bool {
        let Some(physique) = self.physique(row) else { return true };
        let (map, pose) = (self.world.library.map(), self.pose(row));
        pose.height <= ground_under(map, pose.at, pose.height, &physique, self.mode.blocked_by)
            || self.ask_host(row, |space, me| space.supports(me)) == Some(true)
    }

    /// On top of a Cell actor that blocks it. A body that lands on another body slides off.
    pub(super) fn is_on_an_actor(&self, row: usize) -> bool {
        let (map, pose) = (self.world.library.map(), self.pose(row));
        let blocked_by = self.mode.blocked_by;
        let supports = |cell| {
            (map.height(cell) + CELL_TALLNESS - pose.height).abs() <= Tile::SLACK
                && map.tile(cell).is_some_and(|tile| !tile.tags.meets(blocked_by))
                && self.world.space.occupancy.tags(cell).meets(blocked_by)
        };
        self.radius(row).is_some_and(|radius| cells_under(pose.at, radius).any(supports))
    }
}
