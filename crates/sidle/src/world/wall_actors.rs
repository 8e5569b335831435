//! The cells that actors tagged `"wall"` cover, which stop sight and paths as wall tiles do.

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::listing::Listing;

/// A cell, and a wall actor that covers it.
pub(crate) type WallCell = (IVec2, Entity);

#[derive(Default)]
pub(crate) struct WallActors {
    by_cell: FxHashMap<IVec2, SmallVec<[Entity; 2]>>,
    listed: Listing<WallCell>,
}

impl WallActors {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    #[inline]
    fn at(&self, cell: IVec2) -> &[Entity] {
        self.by_cell.get(&cell).map_or(&[], |actors| actors)
    }

    #[inline]
    pub fn covers(&self, cell: IVec2) -> bool {
        self.by_cell.contains_key(&cell)
    }

    /// Whether one actor covers both cells.
    pub fn joins(&self, a: IVec2, b: IVec2) -> bool {
        self.at(a).iter().any(|actor| self.at(b).contains(actor))
    }

    /// Whether an actor covers a cell, other than those at the two ends of a line.
    #[inline]
    pub fn hides(&self, cell: IVec2, ends: [IVec2; 2]) -> bool {
        self.at(cell).iter().any(|actor| ends.iter().all(|&end| !self.at(end).contains(actor)))
    }

    /// Takes the cells that `gather` lists. Gives those that it has gained or lost, in no particular order.
    pub fn replace(&mut self, gather: impl FnOnce(&mut Vec<WallCell>)) -> Vec<IVec2> {
        let Some(listed) = self.listed.replace(gather) else { return Vec::new() };
        let old = std::mem::take(&mut self.by_cell);
        for &(cell, actor) in listed {
            self.by_cell.entry(cell).or_default().push(actor);
        }
        let gained = self.by_cell.keys().filter(|cell| !old.contains_key(cell));
        gained.chain(old.keys().filter(|&&cell| !self.covers(cell))).copied().collect()
    }
}
