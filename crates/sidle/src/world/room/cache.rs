//! Keeps long searches for room until things move. Otherwise many actors that want the same place
//! would cost the square of their number.
//!
//! Invariant: every cell whose contents an action changes is [noted](SearchCache::note).

use glam::IVec2;

use super::Placement;
use super::empty_cells::EmptyCellCounts;
use super::ring_search::RingSearch;

/// So many of each kind are kept.
const KEPT: usize = 8;

#[derive(Default)]
pub(crate) struct SearchCache {
    pub(super) nearest: RecentSearches<IVec2, RingSearch>,
    pub(super) counts: RecentSearches<(IVec2, IVec2), EmptyCellCounts>,
    pub(super) changed: Vec<IVec2>,
}

impl SearchCache {
    #[inline]
    pub fn forget(&mut self) {
        if self.are_any() {
            *self = Self::default();
        }
    }

    #[inline]
    pub fn note(&mut self, cells: impl IntoIterator<Item = IVec2>) {
        if self.are_any() {
            self.changed.extend(cells);
        }
    }

    #[inline]
    fn are_any(&self) -> bool {
        !(self.nearest.0.is_empty() && self.counts.0.is_empty())
    }
}

/// Each search with whom it is for, where it is, and how many of the changed cells it knows of.
pub(super) struct RecentSearches<Place, Search>(Vec<(Placement, Place, Search, usize)>);

impl<Place, Search> Default for RecentSearches<Place, Search> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Place: PartialEq, Search> RecentSearches<Place, Search> {
    /// Takes out a search that serves this actor, and has it `reconsider` each cell whose answer
    /// may have changed since it was kept.
    pub fn resume(
        &mut self,
        who: &Placement,
        place: Place,
        changed: &[IVec2],
        reconsider: fn(&mut Search, IVec2),
    ) -> Option<Search> {
        let index = self.0.iter().position(|kept| kept.1 == place && kept.0.is_like(who))?;
        let (.., mut search, known) = self.0.remove(index);
        for cell in changed[known..].iter().flat_map(|&cell| who.covering(cell)) {
            reconsider(&mut search, cell);
        }
        Some(search)
    }

    pub fn keep(&mut self, who: &Placement, place: Place, search: Search, changed: &[IVec2]) {
        self.0.truncate(KEPT - 1);
        self.0.insert(0, (*who, place, search, changed.len()));
    }
}
