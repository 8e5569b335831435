//! Keeps long searches for room until things move, so that a multitude that wants the same room shares one.
//!
//! Invariant: every cell whose contents an action changes is [noted](Searches::note).

use glam::IVec2;

use super::Newcomer;
use super::census::Census;
use super::nearest::Nearest;

/// So many of each kind are kept.
const KEPT: usize = 8;

#[derive(Default)]
pub(crate) struct Searches {
    pub(super) nearest: Shelf<IVec2, Nearest>,
    pub(super) censuses: Shelf<(IVec2, IVec2), Census>,
    pub(super) changed: Vec<IVec2>,
}

impl Searches {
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
        !(self.nearest.0.is_empty() && self.censuses.0.is_empty())
    }
}

/// Each search with whom it is for, where it is, and how many of the changed cells it knows of.
pub(super) struct Shelf<Place, Search>(Vec<(Newcomer, Place, Search, usize)>);

impl<Place, Search> Default for Shelf<Place, Search> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<Place: PartialEq, Search> Shelf<Place, Search> {
    /// A search that serves this newcomer, with the cells that it has yet to hear of.
    pub fn take<'c>(
        &mut self,
        who: &Newcomer,
        place: Place,
        changed: &'c [IVec2],
    ) -> Option<(Search, &'c [IVec2])> {
        let index = self.0.iter().position(|kept| kept.1 == place && kept.0.is_like(who))?;
        let (.., search, known) = self.0.remove(index);
        Some((search, &changed[known..]))
    }

    pub fn keep(&mut self, who: &Newcomer, place: Place, search: Search, changed: &[IVec2]) {
        self.0.truncate(KEPT - 1);
        self.0.insert(0, (*who, place, search, changed.len()));
    }
}
