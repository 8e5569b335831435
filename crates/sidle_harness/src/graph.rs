//! Breadth-first search, for the solver and the static checks.

use std::collections::VecDeque;
use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use sidle::{IVec2, Map};

/// All that can be reached from `starts`, nearest first.
pub(crate) fn reachable<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut successors: impl FnMut(T) -> I,
) -> IndexSet<T, FxBuildHasher> {
    let mut found = IndexSet::from_iter(starts);
    let mut next = 0;
    while let Some(&item) = found.get_index(next) {
        found.extend(successors(item));
        next += 1;
    }
    found
}

/// The same over a map's cells, with the number of steps to each.
pub(crate) struct FloodFill(Box<[u32]>);

impl FloodFill {
    const UNREACHED: u32 = u32::MAX;

    /// `successors` is given a cell and the steps to it.
    pub fn new<I: IntoIterator<Item = IVec2>>(
        map: &Map,
        starts: impl IntoIterator<Item = IVec2>,
        successors: impl Fn(IVec2, u32) -> I,
    ) -> Self {
        let mut field: Box<[u32]> = vec![Self::UNREACHED; map.cells().len()].into();
        let mut visit = |cell, steps| {
            let index = map.index(cell).filter(|&index| field[index] == Self::UNREACHED)?;
            field[index] = steps;
            Some((cell, steps))
        };
        let mut queue: VecDeque<_> = starts.into_iter().filter_map(|it| visit(it, 0)).collect();
        while let Some((cell, steps)) = queue.pop_front() {
            let next = successors(cell, steps).into_iter();
            queue.extend(next.filter_map(|next| visit(next, steps + 1)));
        }
        Self(field)
    }

    /// The steps to a cell, if it was reached.
    pub fn steps(&self, map: &Map, cell: IVec2) -> Option<u32> {
        Some(self.0[map.index(map.wrapped(cell))?]).filter(|&steps| steps != Self::UNREACHED)
    }
}
