//! Paths for a Cell actor that covers a square. It has arrived once any of its cells is the goal.

use glam::IVec2;
use sidle_format::Mobility;
use smallvec::SmallVec;

use super::cost::{cost, open_distance};
use super::{FirstSteps, Pathfinder};

impl Pathfinder<'_> {
    /// Every first step of a shortest path to any square that covers the goal. `None` if there is no path.
    #[inline(never)]
    pub(super) fn ways_to_cover(
        &mut self,
        mobility: Mobility,
        from: IVec2,
        goal: IVec2,
    ) -> Option<FirstSteps> {
        let map = self.map;
        let gap = goal - mobility.nearest_covered(from, goal);
        if gap == IVec2::ZERO {
            return Some(FirstSteps::default());
        }
        if map.is_open() {
            return Some(FirstSteps::on_open_floor(mobility, from, from + gap));
        }
        map.tile(goal)?;
        let ends = mobility.square(goal - i32::from(mobility.size - 1));
        let mut ends: SmallVec<[_; 16]> = ends.filter(|&end| mobility.admits(map, end)).collect();
        // Nearest first, so that with little in the way the others need no search.
        ends.sort_unstable_by_key(|&end| open_distance(mobility, from, end));
        let mut best: Option<(u32, FirstSteps)> = None;
        for end in ends {
            if best.is_some_and(|(length, _)| length < open_distance(mobility, from, end)) {
                break;
            }
            let Some(ways) = self.ways(mobility, from, end) else { continue };
            let first = { ways }.next()?;
            let length =
                self.field()?.distance(map, from + first.offset()).saturating_add(cost(first));
            best = match best {
                Some((least, others)) if least == length => {
                    Some((least, FirstSteps(others.0 | ways.0)))
                }
                Some((least, _)) if least < length => best,
                _ => Some((length, ways)),
            };
        }
        best.map(|(_, ways)| ways)
    }
}
