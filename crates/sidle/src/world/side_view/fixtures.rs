//! The cells of actors that stay put, such as doors and crates, which a box's `Path` takes for tiles.

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::TagSet;

use super::tiles::Solidity;
use crate::world::listing::Listing;

/// One cell that such an actor overlaps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Fixture {
    pub cell: IVec2,
    pub tags: TagSet,
    pub one_way: bool,
}

#[derive(Default)]
pub(crate) struct Fixtures {
    /// The tags of the solid ones in each cell, and of the one-way ones.
    by_cell: FxHashMap<IVec2, [TagSet; 2]>,
    listed: Listing<Fixture>,
}

impl Fixtures {
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    #[inline]
    pub fn solidity(&self, cell: IVec2, blocked_by: TagSet) -> Solidity {
        match self.by_cell.get(&cell) {
            Some([solid, _]) if solid.meets(blocked_by) => Solidity::SOLID,
            Some([_, one_way]) if one_way.meets(blocked_by) => Solidity::ONE_WAY,
            _ => Solidity::empty(),
        }
    }

    /// Takes those that `gather` lists, and gives the cells that have changed, in no particular order.
    pub fn replace(&mut self, gather: impl FnOnce(&mut Vec<Fixture>)) -> Vec<IVec2> {
        let Some(listed) = self.listed.replace(gather) else { return Vec::new() };
        let old = std::mem::take(&mut self.by_cell);
        for &Fixture { cell, tags, one_way } in listed {
            self.by_cell.entry(cell).or_default()[usize::from(one_way)] |= tags;
        }
        let cells = self.by_cell.keys().chain(old.keys());
        cells.filter(|cell| old.get(cell) != self.by_cell.get(cell)).copied().collect()
    }
}
