//! Groups the colliding discs by how many substeps they need, and puts their pairs in order.

use super::mover::Mover;
use super::pairs::scramble;
use crate::support::counting_sort::Buckets;

/// What any disc that may be pushed gets.
pub(super) const FEWEST_SUBSTEPS: u8 = 3;
/// Discs that would need more get this many, and brakes.
pub(super) const MOST_SUBSTEPS: u8 = 32;

/// Discs that take the same number of substeps, and every colliding pair that they are in.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    pub discs: &'a [u32],
    pub pairs: &'a [[u32; 2]],
    pub substeps: u8,
}

#[derive(Default)]
pub(super) struct Islands {
    /// The colliding discs and pairs, which are one batch unless some disc is fast.
    discs: Vec<u32>,
    pairs: Buckets<[u32; 2]>,
    discs_by_substeps: Buckets<u32>,
    pairs_by_substeps: Buckets<[u32; 2]>,
    most_substeps: u8,
    /// By disc: whether it is in any pair.
    collides: Vec<bool>,
    /// By disc: an earlier one of its island, or itself.
    parents: Vec<u32>,
}

impl Islands {
    /// Raises each mover's substeps to the most that any in its island needs.
    pub fn sort(&mut self, pairs: &[[u32; 2]], movers: &mut [Mover]) {
        // The order in which pairs are solved must not change while a crowd is at rest, or the
        // crowd would shiver. A scattered order also leaves neighbours in the list independent.
        let bits = pairs.len().max(4).ilog2();
        self.pairs.fill(1 << bits, pairs.iter().map(|&pair| (scramble(pair) >> (32 - bits), pair)));

        self.collides.clear();
        self.collides.resize(movers.len(), false);
        let collides = &mut self.collides[..];
        pairs.as_flattened().iter().for_each(|&disc| collides[disc as usize] = true);
        self.discs.resize(movers.len(), 0);
        let (mut count, mut most) = (0, 0);
        for (index, (mover, &collides)) in movers.iter_mut().zip(&*collides).enumerate() {
            mover.substeps = mover.substeps.max(u8::from(collides) * FEWEST_SUBSTEPS);
            self.discs[count] = index as u32;
            count += usize::from(collides);
            most = most.max(mover.substeps);
        }
        self.discs.truncate(count);
        self.most_substeps = most;
        if most > FEWEST_SUBSTEPS {
            self.share_substeps(pairs, movers);
            let (keys, key) =
                (usize::from(most) + 1, |disc: u32| movers[disc as usize].substeps.into());
            self.discs_by_substeps.fill(keys, self.discs.iter().map(|&disc| (key(disc), disc)));
            let pairs = self.pairs.items().iter();
            self.pairs_by_substeps.fill(keys, pairs.map(|&pair| (key(pair[0]), pair)));
        }
    }

    pub fn batches(&self) -> impl Iterator<Item = Batch<'_>> {
        let batch = |substeps: u8| match self.most_substeps {
            FEWEST_SUBSTEPS => Batch { discs: &self.discs, pairs: self.pairs.items(), substeps },
            _ => Batch {
                discs: self.discs_by_substeps.get(substeps.into()),
                pairs: self.pairs_by_substeps.get(substeps.into()),
                substeps,
            },
        };
        (FEWEST_SUBSTEPS..=self.most_substeps).map(batch).filter(|batch| !batch.discs.is_empty())
    }

    fn share_substeps(&mut self, pairs: &[[u32; 2]], movers: &mut [Mover]) {
        self.parents.clear();
        self.parents.extend(0..movers.len() as u32);
        for pair in pairs {
            let [a, b] = pair.map(|disc| root(&mut self.parents, disc));
            self.parents[a.max(b)] = a.min(b) as u32;
        }
        for &disc in &self.discs {
            let root = root(&mut self.parents, disc);
            movers[root].substeps = movers[root].substeps.max(movers[disc as usize].substeps);
        }
        for &disc in &self.discs {
            movers[disc as usize].substeps = movers[root(&mut self.parents, disc)].substeps;
        }
    }
}

/// The first disc of an island. Shortens the way there for next time.
#[inline]
fn root(parents: &mut [u32], disc: u32) -> usize {
    let mut disc = disc as usize;
    loop {
        let parent = parents[disc] as usize;
        let grandparent = parents[parent];
        if grandparent as usize == parent {
            return parent;
        }
        parents[disc] = grandparent;
        disc = grandparent as usize;
    }
}
