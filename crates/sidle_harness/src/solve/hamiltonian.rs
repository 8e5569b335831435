//! A Hamiltonian cycle: a closed path through every cell that can be reached, once each.
//!
//! It links each cell to two of its neighbours, which makes rings, and then splices rings that run
//! side by side. That finds a way through most open rooms that have one, but not through all.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use sidle::IVec2;

use crate::graph::reachable;

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// Going round more cells than this until they fill up would take too long anyway.
const MOST_CELLS: usize = 4096;

/// Each cell, with the neighbours that it is linked to.
struct Links(IndexMap<IVec2, Vec<IVec2>, FxBuildHasher>);

/// The cells in order, from `start`.
pub(super) fn cycle(start: IVec2, can_step: impl Fn(IVec2, IVec2) -> bool) -> Option<Vec<IVec2>> {
    let neighbours = |cell: IVec2| {
        let can_step = &can_step;
        let sides = SIDES.into_iter().map(move |side| cell + side);
        sides.filter(move |&next| can_step(cell, next) && can_step(next, cell))
    };
    let mut visited = 0;
    let cells = reachable([start], |cell| {
        visited += 1;
        neighbours(cell).take(if visited > MOST_CELLS { 0 } else { SIDES.len() })
    });
    if cells.len() > MOST_CELLS {
        return None;
    }
    let mut links = Links(cells.iter().map(|&cell| (cell, Vec::new())).collect());
    for &cell in &cells {
        while links.0[&cell].len() < 2 {
            links.augment(cell, neighbours)?;
        }
    }
    loop {
        let ring = links.ring(start);
        if ring.len() == cells.len() {
            return Some(ring);
        }
        let mut outside = FxHashMap::from_iter(cells.iter().map(|&cell| (cell, true)));
        outside.extend(ring.iter().map(|&cell| (cell, false)));
        let pairs = ring.iter().zip(ring.iter().cycle().skip(1));
        let mut squares = pairs.flat_map(|(&a, &b)| {
            [(b - a).perp(), (a - b).perp()].map(|side| [a, b, b + side, a + side])
        });
        let [a, b, c, d] = squares.find(|&[a, b, c, d]| {
            let crosses = |from, to| neighbours(from).any(|next| next == to);
            crosses(b, c) && crosses(a, d) && outside[&c] && links.0[&c].contains(&d)
        })?;
        [(a, b), (c, d), (b, c), (d, a)].into_iter().for_each(|(from, to)| links.toggle(from, to));
    }
}

impl Links {
    fn toggle(&mut self, a: IVec2, b: IVec2) {
        for (from, to) in [(a, b), (b, a)] {
            let linked = &mut self.0[&from];
            match linked.contains(&to) {
                true => linked.retain(|&other| other != to),
                false => linked.push(to),
            }
        }
    }

    /// Gives a cell one more link, as in bipartite matching: along a way that makes and breaks links
    /// by turns, up to another cell that is short of one.
    fn augment<I>(&mut self, start: IVec2, neighbours: impl Fn(IVec2) -> I) -> Option<()>
    where
        I: Iterator<Item = IVec2>,
    {
        let mut before = FxHashMap::from_iter([(start, start)]);
        let mut queue = VecDeque::from([(start, true)]);
        let mut end = loop {
            let (cell, makes) = queue.pop_front()?;
            if !makes && self.0[&cell].len() < 2 {
                break cell;
            }
            for next in neighbours(cell).filter(|next| self.0[&cell].contains(next) != makes) {
                before.entry(next).or_insert_with(|| {
                    queue.push_back((next, !makes));
                    cell
                });
            }
        };
        while end != start {
            self.toggle(end, before[&end]);
            end = before[&end];
        }
        Some(())
    }

    fn ring(&self, start: IVec2) -> Vec<IVec2> {
        let onward = |&(before, cell): &(IVec2, IVec2)| {
            let next = *self.0[&cell].iter().find(|&&next| next != before)?;
            (next != start).then_some((cell, next))
        };
        std::iter::successors(Some((start, start)), onward).map(|(_, cell)| cell).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn length(width: i32, height: i32, holes: &[(i32, i32)]) -> Option<usize> {
        let is_open = |cell: IVec2| {
            (0..width).contains(&cell.x)
                && (0..height).contains(&cell.y)
                && !holes.contains(&cell.into())
        };
        let ring = cycle(IVec2::ZERO, |_, to| is_open(to))?;
        for (&cell, &next) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            assert!(is_open(cell) && cell.distance_squared(next) == 1);
        }
        assert_eq!(ring.iter().collect::<HashSet<_>>().len(), ring.len());
        Some(ring.len())
    }

    #[test]
    fn a_room_has_a_cycle_if_it_has_an_even_number_of_cells() {
        for (width, height) in (2..14).flat_map(|width| (2..14).map(move |height| (width, height)))
        {
            let cells = (width * height) as usize;
            assert_eq!(length(width, height, &[]), cells.is_multiple_of(2).then_some(cells));
        }
        assert_eq!(length(8, 6, &[(2, 2), (3, 2), (2, 3), (3, 3)]), Some(44));
        assert_eq!(length(4, 1, &[]), None);
    }
}
