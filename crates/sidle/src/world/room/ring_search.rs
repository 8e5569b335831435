//! A search outward from one cell, ring by ring, that can be resumed for the next actor.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use sidle_format::{Compass, Map};

/// Nearest first. Ties go by [`Compass::TIE_ORDER`], and then in reading order.
type CellRank = (i32, Option<usize>, i32, i32);

pub(super) struct RingSearch {
    centre: IVec2,
    /// The first that it hasn't looked at.
    ring: i32,
    /// Every cell inside that ring that may be free.
    candidates: BinaryHeap<Reverse<CellRank>>,
}

impl RingSearch {
    pub fn new(centre: IVec2) -> Self {
        Self { centre, ring: 0, candidates: BinaryHeap::new() }
    }

    /// Whether it has come so far that starting again would be slow.
    pub fn is_long(&self) -> bool {
        self.ring > 8
    }

    /// Has it look again at a cell that it may have passed.
    pub fn reconsider(&mut self, cell: IVec2) {
        if cell.chebyshev_distance(self.centre) < self.ring as u32 {
            self.add_candidate(cell);
        }
    }

    fn add_candidate(&mut self, cell: IVec2) {
        let gap = cell - self.centre;
        let tie = Compass::TIE_ORDER.iter().position(|way| way.offset() == gap.signum());
        self.candidates.push(Reverse((gap.length_squared(), tie, cell.y, cell.x)));
    }

    pub fn find(&mut self, map: &Map, is_free: impl Fn(IVec2) -> bool) -> Option<IVec2> {
        let (first, last) = map.corners();
        let rings = (self.centre - first).max(last - self.centre).max_element().min(1 << 14) + 1;
        loop {
            match self.candidates.peek() {
                Some(&Reverse((squared, _, y, x)))
                    if squared < self.ring.pow(2) || self.ring == rings =>
                {
                    if is_free(IVec2::new(x, y)) {
                        return Some(IVec2::new(x, y));
                    }
                    self.candidates.pop();
                }
                None if self.ring == rings => return None,
                _ => {
                    let cells = ring_of(self.centre, self.ring, (first, last));
                    cells.filter(|&cell| is_free(cell)).for_each(|cell| self.add_candidate(cell));
                    self.ring += 1;
                }
            }
        }
    }
}

/// The cells between two corners that are `ring` from `centre` along the longer axis.
fn ring_of(centre: IVec2, ring: i32, (first, last): (IVec2, IVec2)) -> impl Iterator<Item = IVec2> {
    let side = move |axis: usize, offset: i32| {
        // The rows have the corners.
        let (reach, line) = (ring - axis as i32, centre[1 - axis] + offset);
        let (from, to) =
            (first[axis].max(centre[axis] - reach), last[axis].min(centre[axis] + reach));
        let inside = (first[1 - axis]..=last[1 - axis]).contains(&line);
        (from..if inside { to + 1 } else { from }).map(move |along| {
            if axis == 0 { IVec2::new(along, line) } else { IVec2::new(line, along) }
        })
    };
    side(0, -ring).chain(side(0, ring)).chain(side(1, -ring)).chain(side(1, ring))
}
