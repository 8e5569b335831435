//! Breadth-first search, for the solver and the static checks.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;

use sidle::format::Mobility;
use sidle::{Compass, IVec2, Map, TagSet, Tile};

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

/// The number of steps to each of a map's cells from the nearest start.
pub(crate) struct DistanceField(Box<[u32]>);

impl DistanceField {
    const UNREACHED: u32 = u32::MAX;

    /// `can_spread` is given a cell that has been reached, the steps to it, and a direction.
    pub fn new(
        map: &Map,
        mobility: Mobility,
        starts: Vec<IVec2>,
        can_spread: impl Fn(IVec2, u32, Compass) -> bool,
    ) -> Self {
        let mut field: Box<[u32]> = vec![Self::UNREACHED; map.cells().len()].into();
        starts.iter().filter_map(|&cell| map.index(cell)).for_each(|start| field[start] = 0);
        mobility.flood_fill(map, starts, |from, direction, to| {
            let is_new =
                field[to] == Self::UNREACHED && can_spread(map.cell(from), field[from], direction);
            if is_new {
                field[to] = field[from] + 1;
            }
            is_new
        });
        Self(field)
    }

    /// The steps to a cell, if it was reached.
    pub fn steps(&self, map: &Map, cell: IVec2) -> Option<u32> {
        Some(self.0[map.index(map.wrapped(cell))?]).filter(|&steps| steps != Self::UNREACHED)
    }
}

/// The map with its one-way platforms taken out, since a box gets through those both ways.
pub(crate) fn without_platforms(map: &Map) -> Cow<'_, Map> {
    let open = |&tile: &Tile| if tile.one_way { Tile { tags: TagSet::NONE, ..tile } } else { tile };
    let opened = map.kinds().iter().any(|tile| tile.one_way).then(|| {
        let kinds = map.kinds().iter().map(open).collect();
        Map::new(map.size().x as usize, kinds, map.cells().to_vec(), map.wraps())
    });
    opened.flatten().map_or(Cow::Borrowed(map), Cow::Owned)
}
