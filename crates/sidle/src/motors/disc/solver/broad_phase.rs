//! The broad phase: lists the pairs of discs that could meet during a step.
//!
//! Discs are sorted into layers, each with a grid. Sizes are kept apart so that a giant doesn't
//! coarsen the grid of the small, and so are kinds that ignore one another, so that a heap of them
//! costs nothing.

use fearless_simd::{Level, dispatch};
use sidle_format::TagSet;

use super::Disc;
use super::hash_grid::{BoundingCircle, FEW, HashGrid};
use super::math::larger;
use super::pair_budget::PairBudget;
use super::pairs::Pairs;
use super::solver_body::SolverBody;

/// Beyond this, further filters share the layers of [`CollisionFilter::ANY`].
const MOST_LAYERS: usize = 24;

#[derive(Clone, Copy, Default, PartialEq)]
struct CollisionFilter {
    tags: TagSet,
    mask: TagSet,
}

impl CollisionFilter {
    const ANY: Self = Self { tags: TagSet::ALL, mask: TagSet::ALL };

    /// Without its `partners` and its marks: who is watched must not change the order in which discs push.
    #[inline]
    fn of(disc: &Disc, marks: TagSet) -> Self {
        Self { tags: disc.tags.without(marks), mask: disc.blocked_by }
    }

    #[inline]
    fn concerns(self, other: Self) -> bool {
        self.mask.meets(other.tags) || other.mask.meets(self.tags)
    }
}

#[derive(Default)]
struct GridLayer {
    filter: CollisionFilter,
    /// The tags and the partners of all its discs.
    watched: CollisionFilter,
    size: u32,
    bounds: Vec<BoundingCircle>,
    grid: HashGrid,
}

#[derive(Default)]
pub(super) struct BroadPhase {
    /// The discs whose bounds overlap, and that may concern each other.
    pub pairs: Pairs,
    /// How many discs were left out, since they meet none of these.
    pub absent: usize,
    /// The tags that only say who asks about touches.
    pub marks: TagSet,
    /// By disc: its layer.
    layer_of: Vec<u8>,
    /// Only the first `used` count. The rest keep their buffers.
    layers: Vec<GridLayer>,
    used: usize,
}

impl BroadPhase {
    /// Whether half the layers are left for those that were absent.
    pub fn has_spare_layers(&self) -> bool {
        self.used <= MOST_LAYERS / 2
    }

    /// Sorts the discs into layers.
    pub fn place(&mut self, discs: &[Disc], bodies: &[SolverBody]) {
        self.used = 0;
        self.layer_of.clear();
        let marks = self.marks;
        let sort = |index: usize| {
            let radius = bodies[index].bound(index as u32).radius;
            // A step up for every fourfold growth, from the exponent of the radius.
            (CollisionFilter::of(&discs[index], marks), (radius.to_bits() >> 23).div_ceil(2))
        };
        // Actor order has long runs of discs that are alike.
        let mut next = 0;
        while next < discs.len() {
            let (filter, size) = sort(next);
            let home = match discs.len() + self.absent {
                ..=FEW => self.layer(CollisionFilter::ANY, 0),
                _ if filter.concerns(filter) => self.layer(CollisionFilter::ANY, size),
                _ => self.layer(filter, size),
            };
            let GridLayer { bounds, watched, .. } = &mut self.layers[home];
            while next < discs.len() && sort(next) == (filter, size) {
                bounds.push(bodies[next].bound(next as u32));
                watched.tags |= discs[next].tags;
                watched.mask |= discs[next].partners;
                next += 1;
            }
            self.layer_of.resize(next, home as u8);
        }
        for layer in &mut self.layers[..self.used] {
            layer.filter.tags |= layer.watched.tags;
            layer.filter.mask |= layer.watched.mask;
            layer.grid.fill(&layer.bounds);
        }
    }

    #[inline]
    fn layer(&mut self, filter: CollisionFilter, size: u32) -> usize {
        let known =
            self.layers[..self.used].iter().position(|l| l.filter == filter && l.size == size);
        known.unwrap_or_else(|| self.new_layer(filter, size))
    }

    #[cold]
    fn new_layer(&mut self, filter: CollisionFilter, size: u32) -> usize {
        if self.used >= MOST_LAYERS && filter != CollisionFilter::ANY {
            return self.layer(CollisionFilter::ANY, size);
        }
        if self.used == self.layers.len() {
            self.layers.push(GridLayer::default());
        }
        let layer = &mut self.layers[self.used];
        (layer.filter, layer.watched, layer.size) = (filter, CollisionFilter::default(), size);
        layer.bounds.clear();
        self.used += 1;
        self.used - 1
    }

    /// Lists the pairs. `false` if it finds a heap, or runs out of budget.
    pub fn find_pairs(&mut self, budget: PairBudget, level: Level) -> bool {
        let (layers, pairs) = (&mut self.layers[..self.used], &mut self.pairs);
        if let Some(most) = budget.in_heaps {
            for layer in layers.iter_mut().filter(|layer| layer.filter.concerns(layer.filter)) {
                layer.grid.cap_heaps(&mut layer.bounds, most);
            }
        }
        let cost =
            |a: &GridLayer, b: &GridLayer| a.bounds.len() as f32 * b.grid.cost(a.grid.widest);
        pairs.clear();
        for (index, one) in layers.iter().enumerate() {
            if one.filter.concerns(one.filter)
                && !dispatch!(level, simd => one.grid.join(simd, budget, pairs))
            {
                return false;
            }
            for other in layers[..index].iter().filter(|other| other.filter.concerns(one.filter)) {
                let one_searches = match budget.is_sampled() {
                    // A sample would miss most of the small discs that a large one overlaps.
                    true => one.size < other.size,
                    false => cost(one, other) < cost(other, one),
                };
                let (from, to) = if one_searches { (one, other) } else { (other, one) };
                if !dispatch!(level, simd => to.grid.join_with(simd, &from.bounds, budget, pairs)) {
                    return false;
                }
            }
        }
        true
    }

    /// Appends the pairs that a disc makes now that it reaches beyond its `old` bound.
    pub fn widen(&mut self, old: BoundingCircle, bodies: &[SolverBody]) {
        let bound = |disc: u32| bodies[disc as usize].bound(disc);
        let (new, home) = (bound(old.disc), usize::from(self.layer_of[old.disc as usize]));
        let filter = self.layers[home].filter;
        for layer in self.layers[..self.used].iter().filter(|layer| layer.filter.concerns(filter)) {
            layer.grid.search(&new, |found| {
                if new.overlaps(&bound(found)) && !old.overlaps(&bound(found)) {
                    self.pairs.push(new.disc, found);
                }
            });
        }
        let grid = &mut self.layers[home].grid;
        grid.widest = larger(grid.widest, new.radius);
    }
}
