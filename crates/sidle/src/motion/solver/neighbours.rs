//! Lists the pairs of discs that could meet during a step.
//!
//! Discs are sorted into layers, each with a grid. Sizes are kept apart so that a giant doesn't
//! coarsen the grid of the small, and so are kinds that ignore one another, so that a heap of them
//! costs nothing.

use sidle_format::TagSet;

use super::Disc;
use super::grid::{Bound, FEW, Grid, Patience};
use super::lanes::larger;
use super::pairs::Pairs;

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
    /// By disc: its bound, and its layer.
    placed: Vec<(Bound, u32)>,
    /// Only the first `used` count. The rest keep their buffers.
    layers: Vec<Layer>,
    used: usize,
}

impl Neighbours {
    /// Sorts the discs into layers. `bounds` has one for each.
    pub fn place(&mut self, discs: &[Disc], bounds: impl Iterator<Item = Bound>) {
        self.used = 0;
        self.placed.clear();
        for (disc, bound) in discs.iter().zip(bounds) {
            let kind = Kind::of(disc);
            // A step up for every fourfold growth, from the exponent of the radius.
            let size = (bound.radius.to_bits() >> 23).div_ceil(2);
            let layer = match discs.len() <= FEW {
                true => self.layer(Kind::ANY, 0),
                false => self.layer(if kind.concerns(kind) { Kind::ANY } else { kind }, size),
            };
            self.layers[layer].bounds.push(bound);
            self.layers[layer].partners |= disc.partners;
            self.placed.push((bound, layer as u32));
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
    pub fn pair_up(&mut self, patience: Patience, budget: usize) -> bool {
        let (layers, pairs) = (&self.layers[..self.used], &mut self.pairs);
        pairs.clear();
        for (index, one) in layers.iter().enumerate() {
            if one.kind.concerns(one.kind) && !one.grid.join(patience, budget, pairs) {
                return false;
            }
            for other in layers[..index].iter().filter(|other| other.kind.concerns(one.kind)) {
                let cost =
                    |a: &Layer, b: &Layer| a.bounds.len() as f32 * b.grid.cost(a.grid.widest);
                let one_seeks = match patience {
                    Patience::ENDLESS => cost(one, other) < cost(other, one),
                    // A large seeker would lose patience with most of those that it does overlap.
                    _ => one.size < other.size,
                };
                let (seekers, sought) = if one_seeks { (one, other) } else { (other, one) };
                for seeker in &seekers.bounds {
                    sought.grid.search(seeker, patience, |found| {
                        if seeker.overlaps(found) {
                            pairs.push([seeker.disc, found.disc]);
                        }
                    });
                    if pairs.len() > budget {
                        return false;
                    }
                }
            }
        }
        pairs.len() <= budget
    }

    /// Enlarges one disc's bound, and appends the pairs that this makes.
    pub fn widen(&mut self, new: Bound) {
        let Bound { disc, radius, .. } = new;
        let (old, own) = self.placed[disc as usize];
        let kind = self.layers[own as usize].kind;
        for layer in self.layers[..self.used].iter().filter(|layer| layer.kind.concerns(kind)) {
            layer.grid.search(&new, Patience::ENDLESS, |found| {
                let (found, _) = &self.placed[found.disc as usize];
                if new.overlaps(found) && !old.overlaps(found) {
                    self.pairs.push([disc, found.disc]);
                }
            });
        }
        self.placed[disc as usize].0 = new;
        let grid = &mut self.layers[own as usize].grid;
        grid.widest = larger(grid.widest, radius);
    }
}
