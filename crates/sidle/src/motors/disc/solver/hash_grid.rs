//! A spatial hash that finds overlaps among circles of much the same size.
//!
//! The rows of an endless grid are wound round a fixed number of buckets, so the cost doesn't
//! depend on how far apart the circles are. Cells that share a bucket only add a test that fails.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use glam::{IVec2, Vec2};

use super::math::{FARTHEST, larger, rounded};
use super::pair_budget::{MOST_OVERLAPS, PACKED, PairBudget};
use super::pairs::{Hits, LANES, Pairs};
use crate::support::counting_sort::KeyRanges;

/// Up to this many circles are quicker to search one by one.
pub(super) const FEW: usize = 12;

/// All that a disc can cover during a step.
#[derive(Clone, Copy, Default)]
pub(super) struct BoundingCircle {
    pub at: Vec2,
    pub radius: f32,
    pub disc: u32,
}

impl BoundingCircle {
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let span = self.radius + other.radius;
        self.at.distance_squared(other.at) <= span * span
    }
}

#[derive(Default)]
pub(super) struct HashGrid {
    /// The largest radius of any circle. It may be raised after `fill`, for `rows_near`.
    pub widest: f32,
    cells_per_unit: f32,
    /// How many buckets lie between a cell and the one below it.
    stride: usize,
    /// A power of two.
    count: usize,
    buckets: KeyRanges,
    /// The bucket of each circle, in the order given.
    given_keys: Vec<u32>,
    /// The same in order of bucket, which is the order of a circle's `place`.
    keys: Vec<u32>,
    /// By place: x, y and radius, and one vector more to read past the end.
    columns: [Vec<f32>; 3],
    /// Likewise, the discs.
    discs: Vec<u32>,
}

impl HashGrid {
    pub fn fill(&mut self, bounds: &[BoundingCircle]) {
        self.widest = bounds.iter().fold(0.0, |widest, bound| larger(widest, bound.radius));
        // Any finer, and rounding far from the origin could put neighbours two cells apart.
        self.cells_per_unit = 1.0 / (2.0 * self.widest + 0.004);
        self.count = if bounds.len() <= FEW { 1 } else { (bounds.len() * 2).next_power_of_two() };
        // Odd, so that a column of cells goes through every bucket before it repeats one.
        self.stride = (self.count.isqrt() * 7 / 8) | 1;
        let mut given_keys = std::mem::take(&mut self.given_keys);
        given_keys.clear();
        given_keys.extend(bounds.iter().map(|bound| self.key(self.cell(bound.at)) as u32));

        let (len, [xs, ys, radii]) = (bounds.len(), &mut self.columns);
        let (xs, ys, radii) = (column(xs, len), column(ys, len), column(radii, len));
        let (discs, keys) = (column(&mut self.discs, len), column(&mut self.keys, len));
        let keyed = given_keys.iter().zip(bounds).map(|(&key, bound)| (key, (key, bound)));
        self.buckets.sort(self.count, keyed, |place, (key, bound)| {
            (xs[place], ys[place], radii[place]) = (bound.at.x, bound.at.y, bound.radius);
            (discs[place], keys[place]) = (bound.disc, key);
        });
        self.given_keys = given_keys;
    }

    /// Drops from the `bounds` that it was filled with all but the first in each heap, to leave about `most` in heaps.
    #[cold]
    pub fn cap_heaps(&mut self, bounds: &mut Vec<BoundingCircle>, most: usize) {
        let sizes = (0..self.count).map(|key| self.buckets.of(key..key + 1).len());
        let heaps = sizes.filter(|&size| size > PACKED).count();
        let (each, mut counts) = ((most / heaps.max(1)).max(PACKED), vec![0; self.count]);
        let mut keys = self.given_keys.iter();
        bounds.retain(|_| {
            keys.next().is_some_and(|&key| {
                counts[key as usize] += 1;
                counts[key as usize] <= each
            })
        });
        if bounds.len() < self.len() {
            self.fill(bounds);
        }
    }

    #[inline]
    fn len(&self) -> usize {
        self.given_keys.len()
    }

    /// The last cell on each side takes in everything beyond it.
    #[inline]
    fn cell(&self, at: Vec2) -> IVec2 {
        rounded((at * self.cells_per_unit).clamp(-FARTHEST, FARTHEST)).0
    }

    #[inline]
    fn key(&self, cell: IVec2) -> usize {
        (cell.y as usize).wrapping_mul(self.stride).wrapping_add(cell.x as usize) & (self.count - 1)
    }

    /// The places in `length` buckets from `key` on: up to the last bucket, and round the end.
    #[inline(always)]
    fn row(&self, key: usize, length: usize) -> [Range<usize>; 2] {
        match (key + length).saturating_sub(self.count) {
            0 => [self.buckets.of(key..key + length), 0..0],
            over => [self.buckets.of(key..self.count), self.buckets.of(0..over)],
        }
    }

    /// Lists each pair of its own circles that overlap, once. `false` if it finds a heap, or runs
    /// out of budget.
    #[inline(always)]
    pub fn join<S: Simd>(&self, simd: S, budget: PairBudget, pairs: &mut Pairs) -> bool {
        let circles = self.circles();
        let Self { ref buckets, count, stride, .. } = *self;
        for (place, &key) in self.keys[..self.len()].iter().enumerate() {
            let (key, below) = (key as usize, key as usize + stride - 1);
            // As a rule neither row goes round the end, and each takes one try.
            if below + 3 <= count {
                let (beside, under) =
                    (place + 1..buckets.of(key..key + 2).end, buckets.of(below..below + 3));
                if (beside.end - beside.start).max(under.end - under.start) <= LANES {
                    let one = circles.get(place);
                    let hits = [circles.hit(simd, &one, beside), circles.hit(simd, &one, under)];
                    pairs.push_some(one.disc, hits);
                    continue;
                }
            }
            let most = budget.total.min(pairs.len() + MOST_OVERLAPS);
            self.join_one(simd, place, budget, pairs);
            if pairs.len() > most {
                return false;
            }
        }
        pairs.len() <= budget.total
    }

    #[inline(never)]
    fn join_one<S: Simd>(&self, simd: S, place: usize, budget: PairBudget, pairs: &mut Pairs) {
        let (circles, key) = (self.circles(), self.keys[place] as usize);
        let one = circles.get(place);
        let ([own, beside], [under, rest]) = match self.count {
            1 => ([0..self.len(), 0..0], [0..0, 0..0]),
            count => (self.row(key, 2), self.row((key + self.stride - 1) & (count - 1), 3)),
        };
        simd.vectorize(
            #[inline(always)]
            || {
                for row in [place + 1..own.end, beside, under, rest] {
                    if !row.is_empty() {
                        circles.pair_with(simd, &one, budget.cut(row), pairs);
                    }
                }
            },
        );
    }

    /// Pairs each of `others` with the circles that it overlaps. `false` if it runs out of budget.
    #[inline(always)]
    pub fn join_with<S: Simd>(
        &self,
        simd: S,
        others: &[BoundingCircle],
        budget: PairBudget,
        pairs: &mut Pairs,
    ) -> bool {
        let circles = self.circles();
        for other in others {
            self.rows_near(
                other,
                #[inline(always)]
                |row| circles.pair_with(simd, other, budget.cut(row), pairs),
            );
            if pairs.len() > budget.total {
                return false;
            }
        }
        true
    }

    /// Visits, once each, a set of discs that includes all whose circles overlap `bound`.
    pub fn search(&self, bound: &BoundingCircle, mut visit: impl FnMut(u32)) {
        self.rows_near(bound, |row| self.discs[row].iter().copied().for_each(&mut visit));
    }

    #[inline(always)]
    fn rows_near(&self, bound: &BoundingCircle, mut visit: impl FnMut(Range<usize>)) {
        let range = bound.radius + self.widest + 0.004;
        let (first, last) = (self.cell(bound.at - range), self.cell(bound.at + range));
        let across = |first: i32, last: i32| (last.abs_diff(first) as usize).saturating_add(1);
        let (columns, rows) = (across(first.x, last.x), across(first.y, last.y));
        if columns > self.stride || rows.saturating_mul(self.stride) > self.count {
            return visit(0..self.len());
        }
        for y in first.y..last.y + 1 {
            let [row, rest] = self.row(self.key(first.with_y(y)), columns);
            visit(row);
            if !rest.is_empty() {
                visit(rest);
            }
        }
    }

    /// Roughly what a search round a circle of this radius costs.
    pub fn cost(&self, radius: f32) -> f32 {
        let across = 1.0 + 2.0 * (radius + self.widest) * self.cells_per_unit;
        (across * across).min(self.len() as f32)
    }

    #[inline(always)]
    fn circles(&self) -> Circles<'_> {
        let ([xs, ys, radii], len) = (&self.columns, self.discs.len());
        Circles { xs: &xs[..len], ys: &ys[..len], radii: &radii[..len], discs: &self.discs }
    }
}

/// A grid's columns, cut to one length so that one test of a place does for all.
#[derive(Clone, Copy)]
struct Circles<'a> {
    xs: &'a [f32],
    ys: &'a [f32],
    radii: &'a [f32],
    discs: &'a [u32],
}

impl Circles<'_> {
    #[inline(always)]
    fn get(self, place: usize) -> BoundingCircle {
        let at = Vec2::new(self.xs[place], self.ys[place]);
        BoundingCircle { at, radius: self.radii[place], disc: self.discs[place] }
    }

    /// Which of the first few in `row` overlap `one`.
    #[inline(always)]
    fn hit<S: Simd>(self, simd: S, one: &BoundingCircle, row: Range<usize>) -> Hits<S> {
        let places = row.start..row.start + LANES;
        let x = f32x8::from_slice(simd, &self.xs[places.clone()]) - one.at.x;
        let y = f32x8::from_slice(simd, &self.ys[places.clone()]) - one.at.y;
        let span = f32x8::from_slice(simd, &self.radii[places.clone()]) + one.radius;
        let wanted = i32x8::from_fn(simd, |lane| lane as i32).simd_lt((row.end - row.start) as i32);
        let chosen = (x * x + y * y).simd_le(span * span) & wanted;
        Hits { discs: u32x8::from_slice(simd, &self.discs[places]), chosen }
    }

    /// Pairs `one` with each circle in `row` that it overlaps.
    #[inline(always)]
    fn pair_with<S: Simd>(
        self,
        simd: S,
        one: &BoundingCircle,
        mut row: Range<usize>,
        pairs: &mut Pairs,
    ) {
        // Even an empty row gets one iteration, which is cheaper than an unpredictable branch.
        loop {
            pairs.push_some(one.disc, [self.hit(simd, one, row.clone())]);
            row.start += LANES;
            if row.is_empty() {
                return;
            }
        }
    }
}

/// Room for `len` circles in a column.
#[inline]
fn column<T: Copy + Default>(column: &mut Vec<T>, len: usize) -> &mut [T] {
    column.resize(len + LANES, T::default());
    &mut column[..len]
}
