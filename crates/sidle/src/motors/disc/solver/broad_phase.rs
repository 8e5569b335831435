//! Lists the pairs of discs that could meet during a step.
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
use super::team::{Team, ranges, share_size};

/// Beyond this, further kinds share the layers of those that heed one another.
const MOST_LAYERS: usize = 24;

#[derive(Clone, Copy, Default, PartialEq)]
struct CollisionFilter {
    tags: TagSet,
    mask: TagSet,
}

impl CollisionFilter {
    const ANY: Self = Self { tags: TagSet::ALL, mask: TagSet::ALL };

    /// Without its `partners`: who is watched must not change the order in which discs push.
    #[inline]
    fn of(disc: &Disc) -> Self {
        Self { tags: disc.tags, mask: disc.blocked_by }
    }

    #[inline]
    fn concerns(self, other: Self) -> bool {
        self.mask.meets(other.tags) || other.mask.meets(self.tags)
    }
}

#[derive(Default)]
struct BroadPhaseLayer {
    kind: CollisionFilter,
    /// Those of all its discs.
    partners: TagSet,
    size: u32,
    bounds: Vec<BoundingCircle>,
    grid: HashGrid,
}

#[derive(Default)]
pub(super) struct BroadPhase {
    /// The discs whose bounds overlap, and that may concern each other.
    pub pairs: Pairs,
    team: Team<Pairs>,
    /// By disc: its layer.
    layer_of: Vec<u8>,
    /// Only the first `used` count. The rest keep their buffers.
    layers: Vec<BroadPhaseLayer>,
    used: usize,
}

impl BroadPhase {
    /// Sorts the discs into layers.
    pub fn place(&mut self, discs: &[Disc], bodies: &[SolverBody]) {
        self.used = 0;
        self.layer_of.clear();
        let sort = |index: usize| {
            let radius = bodies[index].bound(index as u32).radius;
            // A step up for every fourfold growth, from the exponent of the radius.
            (CollisionFilter::of(&discs[index]), (radius.to_bits() >> 23).div_ceil(2))
        };
        // Actor order has long runs of discs that are alike.
        let mut next = 0;
        while next < discs.len() {
            let (kind, size) = sort(next);
            let home = match discs.len() <= FEW {
                true => self.layer(CollisionFilter::ANY, 0),
                false => {
                    self.layer(if kind.concerns(kind) { CollisionFilter::ANY } else { kind }, size)
                }
            };
            let BroadPhaseLayer { bounds, partners, .. } = &mut self.layers[home];
            while next < discs.len() && sort(next) == (kind, size) {
                bounds.push(bodies[next].bound(next as u32));
                *partners |= discs[next].partners;
                next += 1;
            }
            self.layer_of.resize(next, home as u8);
        }
        for layer in &mut self.layers[..self.used] {
            layer.kind.mask |= layer.partners;
            layer.grid.fill(&layer.bounds);
        }
    }

    #[inline]
    fn layer(&mut self, kind: CollisionFilter, size: u32) -> usize {
        let known = self.layers[..self.used].iter().position(|l| l.kind == kind && l.size == size);
        known.unwrap_or_else(|| self.new_layer(kind, size))
    }

    #[cold]
    fn new_layer(&mut self, kind: CollisionFilter, size: u32) -> usize {
        if self.used >= MOST_LAYERS && kind != CollisionFilter::ANY {
            return self.layer(CollisionFilter::ANY, size);
        }
        if self.used == self.layers.len() {
            self.layers.push(BroadPhaseLayer::default());
        }
        let layer = &mut self.layers[self.used];
        (layer.kind, layer.partners, layer.size) = (kind, TagSet::NONE, size);
        layer.bounds.clear();
        self.used += 1;
        self.used - 1
    }

    /// Lists the pairs, unless there are more than `budget` or a heap is found.
    pub fn find_pairs(&mut self, pair_budget: PairBudget, budget: usize, level: Level) -> bool {
        let (layers, pairs) = (&self.layers[..self.used], &mut self.pairs);
        let has_failed = |pairs: &Pairs| pairs.is_cut_short || pairs.len() > budget;
        pairs.clear();
        for (index, one) in layers.iter().enumerate() {
            if one.kind.concerns(one.kind) && !has_failed(pairs) {
                self.team.run(pairs, ranges(one.grid.len()), |places, pairs| {
                    dispatch!(level, simd => one.grid.join(simd, places, pair_budget, budget, pairs));
                });
            }
            for other in layers[..index].iter().filter(|other| other.kind.concerns(one.kind)) {
                if has_failed(pairs) {
                    return false;
                }
                let cost = |a: &BroadPhaseLayer, b: &BroadPhaseLayer| {
                    a.bounds.len() as f32 * b.grid.cost(a.grid.widest)
                };
                let one_seeks = match pair_budget {
                    PairBudget::Unlimited => cost(one, other) < cost(other, one),
                    // A large seeker would lose patience with most of those that it does overlap.
                    PairBudget::Heap { .. } => one.size < other.size,
                };
                let (seeking, sought) =
                    if one_seeks { (one, &other.grid) } else { (other, &one.grid) };
                let jobs = seeking.bounds.chunks(share_size(seeking.bounds.len()));
                self.team.run(pairs, jobs, |bounds, pairs| {
                    let seekers =
                        bounds.iter().filter(|bound| seeking.grid.has_turn(bound, pair_budget));
                    dispatch!(level, simd => sought.seek(simd, seekers, pair_budget, budget, pairs));
                });
            }
        }
        !has_failed(pairs)
    }

    /// Appends the pairs that a disc makes now that it reaches beyond its `old` bound.
    pub fn widen(&mut self, old: BoundingCircle, bodies: &[SolverBody]) {
        let bound = |disc: u32| bodies[disc as usize].bound(disc);
        let (new, home) = (bound(old.disc), usize::from(self.layer_of[old.disc as usize]));
        let kind = self.layers[home].kind;
        for layer in self.layers[..self.used].iter().filter(|layer| layer.kind.concerns(kind)) {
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
