//! Finds overlaps among circles of much the same size.
//!
//! The rows of an endless grid are wound round a fixed number of buckets, so the cost doesn't
//! depend on how far apart the circles are. Cells that share a bucket only add a test that fails.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec4};

use super::buckets::Buckets;
use super::lanes::{larger, rounded};
use super::pairs::Pairs;

/// Up to this many circles are quicker to search one by one.
pub(super) const FEW: usize = 12;

/// The last cell on each side takes in everything beyond it.
const FARTHEST: Vec2 = Vec2::splat(4e6);

/// A circle that overlaps more than this many is in a heap, and there is no use in counting on.
const MOST_OVERLAPS: usize = 4096;
/// More circles than this in a row of cells can't all be apart.
const PACKED: usize = 128;

/// How many of the circles in a row of cells are tried.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Patience {
    pub usual: usize,
    /// Where the row is a heap.
    pub in_heap: usize,
}

impl Patience {
    pub const ENDLESS: Self = Self { usual: usize::MAX, in_heap: usize::MAX };

    #[inline]
    fn cut(self, row: Range<usize>) -> Range<usize> {
        let most = if row.len() > PACKED { self.in_heap } else { self.usual };
        row.start..row.end.min(row.start.saturating_add(most))
    }
}

/// All that a disc can cover during a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Bound {
    pub at: Vec2,
    pub radius: f32,
    pub disc: u32,
}

impl Bound {
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let span = self.radius + other.radius;
        self.at.distance_squared(other.at) <= span * span
    }
}

#[derive(Default)]
pub(super) struct Grid {
    /// The largest radius of any circle. It may be raised after `fill`, for `search`.
    pub widest: f32,
    cells_per_unit: f32,
    /// How many buckets lie between a cell and the one below it.
    stride: usize,
    /// A power of two.
    count: usize,
    keys: Vec<u32>,
    buckets: Buckets<Bound>,
    /// The x, y and radius of each of the buckets' items, and four more to read past the end.
    columns: [Vec<f32>; 3],
    /// Likewise, their discs.
    discs: Vec<u32>,
}

impl Grid {
    pub fn fill(&mut self, bounds: &[Bound]) {
        self.widest = bounds.iter().fold(0.0, |widest, bound| larger(widest, bound.radius));
        // Any finer, and rounding far from the origin could put neighbours two cells apart.
        self.cells_per_unit = 1.0 / (2.0 * self.widest + 0.004);
        self.count = if bounds.len() <= FEW { 1 } else { (bounds.len() * 2).next_power_of_two() };
        // Odd, so that a column of cells goes through every bucket before it repeats one.
        self.stride = (self.count.isqrt() * 7 / 8) | 1;
        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        keys.extend(bounds.iter().map(|bound| self.key(self.cell(bound.at)) as u32));
        self.buckets.fill(self.count, keys.iter().copied().zip(bounds.iter().copied()));
        self.keys = keys;

        let (items, [xs, ys, radii]) = (self.buckets.items(), &mut self.columns);
        copy_column(items, |bound| bound.at.x, xs);
        copy_column(items, |bound| bound.at.y, ys);
        copy_column(items, |bound| bound.radius, radii);
        copy_column(items, |bound| bound.disc, &mut self.discs);
    }

    #[inline]
    fn cell(&self, at: Vec2) -> IVec2 {
        rounded((at * self.cells_per_unit).clamp(-FARTHEST, FARTHEST)).0
    }

    #[inline]
    fn key(&self, cell: IVec2) -> usize {
        (cell.y as usize).wrapping_mul(self.stride).wrapping_add(cell.x as usize) & (self.count - 1)
    }

    /// Visits the items of `length` buckets from `key` on, round the end if need be.
    #[inline]
    fn spans(&self, key: usize, length: usize, mut visit: impl FnMut(Range<usize>)) {
        visit(self.buckets.span(key..self.count.min(key + length)));
        if key + length > self.count {
            visit(self.buckets.span(0..key + length - self.count));
        }
    }

    /// Appends each overlapping pair once, as far as `patience` goes.
    /// Gives up, with `false`, once there are more than `budget` pairs or it finds a heap.
    pub fn join(&self, patience: Patience, budget: usize, pairs: &mut Pairs) -> bool {
        let items = self.buckets.items();
        for (place, one) in items.iter().enumerate() {
            let most = budget.min(pairs.len() + MOST_OVERLAPS);
            let mut try_all = |span| self.pair_with(one, patience.cut(span), pairs);
            let key = self.key(self.cell(one.at));
            let below = key + self.stride - 1;
            if self.count == 1 {
                try_all(place + 1..items.len());
            } else if below + 3 <= self.count {
                try_all(place + 1..self.buckets.span(key..key + 2).end);
                try_all(self.buckets.span(below..below + 3));
            } else {
                self.spans(key, 2, |span| {
                    try_all(if span.contains(&place) { place + 1..span.end } else { span })
                });
                self.spans(below & (self.count - 1), 3, try_all);
            }
            if pairs.len() > most {
                return false;
            }
        }
        true
    }

    /// Pairs `one` with each of these items that it overlaps, testing four at a time.
    #[inline(always)]
    fn pair_with(&self, one: &Bound, Range { mut start, end }: Range<usize>, pairs: &mut Pairs) {
        loop {
            let [x, y, radius] =
                self.columns.each_ref().map(|column| Vec4::from_slice(&column[start..start + 4]));
            let (x, y, span) = (x - one.at.x, y - one.at.y, radius + one.radius);
            let wanted = (1 << (end - start).min(4)) - 1;
            let hits = (x * x + y * y).cmple(span * span).bitmask() & wanted;
            pairs.push_some(one.disc, &self.discs[start..start + 4], hits);
            start += 4;
            if start >= end {
                return;
            }
        }
    }

    /// Visits, once each, a set of circles that includes all that overlap `bound`, as far
    /// as `patience` goes.
    #[inline]
    pub fn search(&self, bound: &Bound, patience: Patience, mut visit: impl FnMut(&Bound)) {
        let range = bound.radius + self.widest + 0.004;
        let (first, last) = (self.cell(bound.at - range), self.cell(bound.at + range));
        let [columns, rows] =
            [0, 1].map(|axis| (last[axis].abs_diff(first[axis]) as usize).saturating_add(1));
        let items = self.buckets.items();
        if columns > self.stride || rows > self.count / self.stride {
            return items[patience.cut(0..items.len())].iter().for_each(visit);
        }
        for y in first.y..=last.y {
            let key = self.key(first.with_y(y));
            self.spans(key, columns, |span| items[patience.cut(span)].iter().for_each(&mut visit));
        }
    }

    /// Roughly what a search round a circle of this radius costs.
    pub fn cost(&self, radius: f32) -> f32 {
        let across = 1.0 + 2.0 * (radius + self.widest) * self.cells_per_unit;
        (across * across).min(self.buckets.items().len() as f32)
    }
}

fn copy_column<T: Copy + Default>(
    items: &[Bound],
    field: impl Fn(&Bound) -> T,
    column: &mut Vec<T>,
) {
    column.clear();
    column.extend(items.iter().map(field));
    column.extend([T::default(); 4]);
}
