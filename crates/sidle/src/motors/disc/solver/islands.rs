//! Groups the colliding discs by how many substeps they need, and puts their pairs in order.

use super::pairs::scramble;
use super::solver_body::SolverBody;
use crate::support::counting_sort::Buckets;

/// What any disc that may be pushed gets.
pub(super) const FEWEST_SUBSTEPS: u8 = 3;
/// Discs that would need more get this many, and continuous collision.
pub(super) const MOST_SUBSTEPS: u8 = 32;

/// Discs that take the same number of substeps, and every colliding pair that they are in.
#[derive(Clone, Copy)]
pub(super) struct IslandGroup<'a> {
    pub discs: &'a [u32],
    pub pairs: &'a [[u32; 2]],
    pub substeps: u8,
}

#[derive(Default)]
pub(super) struct Islands {
    /// The colliding discs and pairs, which are one group unless some disc is fast.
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
    /// Raises each body's substeps to the most that any in its island needs.
    /// Unless some discs `are_absent`, ranks are indexes, and needn't be fetched.
    pub fn sort(&mut self, pairs: &[[u32; 2]], bodies: &mut [SolverBody], are_absent: bool) {
        // The order in which pairs are solved must not change while a crowd is at rest, or the
        // crowd would jitter. A scattered order also leaves neighbours in the list independent.
        let bits = pairs.len().max(4).ilog2();
        let rank = |disc: u32| if are_absent { bodies[disc as usize].rank } else { disc };
        let key = |pair: [u32; 2]| scramble([rank(pair[0]), rank(pair[1])]) >> (32 - bits);
        self.pairs.fill(1 << bits, pairs.iter().map(|&pair| (key(pair), pair)));

        self.collides.clear();
        self.collides.resize(bodies.len(), false);
        let collides = &mut self.collides[..];
        pairs.as_flattened().iter().for_each(|&disc| collides[disc as usize] = true);
        self.discs.resize(bodies.len(), 0);
        let (mut count, mut most) = (0, 0);
        for (index, (body, &collides)) in bodies.iter_mut().zip(&*collides).enumerate() {
            body.substeps = body.substeps.max(u8::from(collides) * FEWEST_SUBSTEPS);
            self.discs[count] = index as u32;
            count += usize::from(collides);
            most = most.max(body.substeps);
        }
        self.discs.truncate(count);
        self.most_substeps = most;
        if most > FEWEST_SUBSTEPS {
            self.share_substeps(pairs, bodies);
            let (keys, key) =
                (usize::from(most) + 1, |disc: u32| bodies[disc as usize].substeps.into());
            self.discs_by_substeps.fill(keys, self.discs.iter().map(|&disc| (key(disc), disc)));
            let pairs = self.pairs.items().iter();
            self.pairs_by_substeps.fill(keys, pairs.map(|&pair| (key(pair[0]), pair)));
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = IslandGroup<'_>> {
        let group = |substeps: u8| match self.most_substeps {
            FEWEST_SUBSTEPS => {
                IslandGroup { discs: &self.discs, pairs: self.pairs.items(), substeps }
            }
            _ => IslandGroup {
                discs: self.discs_by_substeps.get(substeps.into()),
                pairs: self.pairs_by_substeps.get(substeps.into()),
                substeps,
            },
        };
        (FEWEST_SUBSTEPS..=self.most_substeps).map(group).filter(|group| !group.discs.is_empty())
    }

    fn share_substeps(&mut self, pairs: &[[u32; 2]], bodies: &mut [SolverBody]) {
        self.parents.clear();
        self.parents.extend(0..bodies.len() as u32);
        for pair in pairs {
            let [a, b] = pair.map(|disc| root(&mut self.parents, disc));
            self.parents[a.max(b)] = a.min(b) as u32;
        }
        for &disc in &self.discs {
            let root = root(&mut self.parents, disc);
            bodies[root].substeps = bodies[root].substeps.max(bodies[disc as usize].substeps);
        }
        for &disc in &self.discs {
            bodies[disc as usize].substeps = bodies[root(&mut self.parents, disc)].substeps;
        }
    }
}

/// The first disc of an island: a union-find with path halving.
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
