//! Lists the pairs of discs that could meet during a step.
//!
//! Discs are sorted into layers, each with a grid. Sizes are kept apart so that a giant doesn't
//! coarsen the grid of the small, and so are kinds that ignore one another, so that a heap of them
//! costs nothing.

use fearless_simd::{Level, dispatch};
use sidle_format::TagSet;

use super::Disc;
use super::grid::{Bound, FEW, Grid};
use super::lanes::larger;
use super::mover::Mover;
use super::pairs::Pairs;
use super::patience::Patience;
use super::team::{Team, ranges, share_size};

/// Beyond this, further kinds share the layers of those that heed one another.
const MOST_LAYERS: usize = 24;

#[derive(Clone, Copy, Default, PartialEq)]
struct Kind {
    tags: TagSet,
    heeds: TagSet,
}

impl Kind {
    const ANY: Self = Self { tags: TagSet::ALL, heeds: TagSet::ALL };

    /// Without its `partners`: who is watched must not change the order in which discs push.
    #[inline]
    fn of(disc: &Disc) -> Self {
        Self { tags: disc.tags, heeds: disc.blocked_by }
    }

    #[inline]
    fn concerns(self, other: Self) -> bool {
        self.heeds.meets(other.tags) || other.heeds.meets(self.tags)
    }
}

#[derive(Default)]
struct Layer {
    kind: Kind,
    /// Those of all its discs.
    partners: TagSet,
    size: u32,
    bounds: Vec<Bound>,
    grid: Grid,
}

#[derive(Default)]
pub(super) struct Neighbours {
    /// The discs whose bounds overlap, and that may concern each other.
    pub pairs: Pairs,
    team: Team<Pairs>,
    /// By disc: its layer.
    homes: Vec<u8>,
    /// Only the first `used` count. The rest keep their buffers.
    layers: Vec<Layer>,
    used: usize,
}

impl Neighbours {
    /// Sorts the discs into layers.
    pub fn place(&mut self, discs: &[Disc], movers: &[Mover]) {
        self.used = 0;
        self.homes.clear();
        let sort = |index: usize| {
            let radius = movers[index].bound(index as u32).radius;
            // A step up for every fourfold growth, from the exponent of the radius.
            (Kind::of(&discs[index]), (radius.to_bits() >> 23).div_ceil(2))
        };
        // Actor order has long runs of discs that are alike.
        let mut next = 0;
        while next < discs.len() {
            let (kind, size) = sort(next);
            let home = match discs.len() <= FEW {
                true => self.layer(Kind::ANY, 0),
                false => self.layer(if kind.concerns(kind) { Kind::ANY } else { kind }, size),
            };
            let Layer { bounds, partners, .. } = &mut self.layers[home];
            while next < discs.len() && sort(next) == (kind, size) {
                bounds.push(movers[next].bound(next as u32));
                *partners |= discs[next].partners;
                next += 1;
            }
            self.homes.resize(next, home as u8);
        }
        for layer in &mut self.layers[..self.used] {
            layer.kind.heeds |= layer.partners;
            layer.grid.fill(&layer.bounds);
        }
    }

    #[inline]
    fn layer(&mut self, kind: Kind, size: u32) -> usize {
        let known = self.layers[..self.used].iter().position(|l| l.kind == kind && l.size == size);
        known.unwrap_or_else(|| self.new_layer(kind, size))
    }

    #[cold]
    fn new_layer(&mut self, kind: Kind, size: u32) -> usize {
        if self.used >= MOST_LAYERS && kind != Kind::ANY {
            return self.layer(Kind::ANY, size);
        }
        if self.used == self.layers.len() {
            self.layers.push(Layer::default());
        }
        let layer = &mut self.layers[self.used];
        (layer.kind, layer.partners, layer.size) = (kind, TagSet::NONE, size);
        layer.bounds.clear();
        self.used += 1;
        self.used - 1
    }

    /// Lists the pairs, unless there are more than `budget` or a heap is found.
    pub fn pair_up(&mut self, patience: Patience, budget: usize, level: Level) -> bool {
        let (layers, pairs) = (&self.layers[..self.used], &mut self.pairs);
        let has_failed = |pairs: &Pairs| pairs.is_cut_short || pairs.len() > budget;
        pairs.clear();
        for (index, one) in layers.iter().enumerate() {
            if one.kind.concerns(one.kind) && !has_failed(pairs) {
                self.team.run(pairs, ranges(one.grid.len()), |places, pairs| {
                    dispatch!(level, simd => one.grid.join(simd, places, patience, budget, pairs));
                });
            }
            for other in layers[..index].iter().filter(|other| other.kind.concerns(one.kind)) {
                if has_failed(pairs) {
                    return false;
                }
                let cost =
                    |a: &Layer, b: &Layer| a.bounds.len() as f32 * b.grid.cost(a.grid.widest);
                let one_seeks = match patience {
                    Patience::Endless => cost(one, other) < cost(other, one),
                    // A large seeker would lose patience with most of those that it does overlap.
                    Patience::Short { .. } => one.size < other.size,
                };
                let (seeking, sought) =
                    if one_seeks { (one, &other.grid) } else { (other, &one.grid) };
                let jobs = seeking.bounds.chunks(share_size(seeking.bounds.len()));
                self.team.run(pairs, jobs, |bounds, pairs| {
                    let seekers =
                        bounds.iter().filter(|bound| seeking.grid.has_turn(bound, patience));
                    dispatch!(level, simd => sought.seek(simd, seekers, patience, budget, pairs));
                });
            }
        }
        !has_failed(pairs)
    }

    /// Appends the pairs that a disc makes now that it reaches beyond its `old` bound.
    pub fn widen(&mut self, old: Bound, movers: &[Mover]) {
        let bound = |disc: u32| movers[disc as usize].bound(disc);
        let (new, home) = (bound(old.disc), usize::from(self.homes[old.disc as usize]));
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
