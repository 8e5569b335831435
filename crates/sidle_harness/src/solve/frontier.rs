//! Which states to try next: by turns the most promising, the most novel and the oldest.
//!
//! Invariant: the oldest get a fixed share, so every state is tried in the end, however misleading
//! the heuristic is.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use sidle::format::Stream;

use super::heuristic::{Estimate, NoveltyClass};
use super::tree::NodeId;

/// A state to expand.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub node: NodeId,
    /// With the intricate choices too, which a first visit leaves out.
    pub thorough: bool,
}

/// The waiting states of one class.
struct Bucket {
    estimate: Estimate,
    visits: u32,
    nodes: Vec<NodeId>,
}

/// The least comes first, and it ends with the bucket's index, inverted so that the newest wins a tie.
type Rank = [u32; 4];

impl Bucket {
    /// Each visit makes a class seem this many quarters of a cell further from the goal.
    const VISIT_PENALTY: u32 = 2;

    fn ranks(&self, index: usize) -> [Rank; 2] {
        let (Estimate { subgoals, distance }, visits, tie) =
            (self.estimate, self.visits, !(index as u32));
        let penalised = distance.saturating_add(visits.saturating_mul(Self::VISIT_PENALTY));
        [[subgoals, penalised, visits, tie], [visits, subgoals, distance, tie]]
    }
}

pub(super) struct Frontier {
    buckets: Vec<Bucket>,
    by_class: FxHashMap<u64, u32>,
    /// The buckets that aren't empty: by estimate, and by how seldom they were visited.
    queues: [BTreeSet<Rank>; 2],
    /// For each node.
    taken: Vec<bool>,
    /// Every node before this has been taken.
    oldest: usize,
    unfinished: VecDeque<NodeId>,
    turn: usize,
    stream: Stream,
}

/// With only the root.
impl Default for Frontier {
    fn default() -> Self {
        Self {
            buckets: Vec::new(),
            by_class: FxHashMap::default(),
            queues: Default::default(),
            taken: vec![false],
            oldest: 0,
            unfinished: VecDeque::new(),
            turn: 0,
            stream: Stream::default(),
        }
    }
}

impl Frontier {
    /// Nodes are added in the order of their ids.
    pub fn add(&mut self, node: NodeId, NoveltyClass { name, estimate }: NoveltyClass) {
        self.taken.push(false);
        let index = *self.by_class.entry(name).or_insert_with(|| {
            self.buckets.push(Bucket { estimate, visits: 0, nodes: Vec::new() });
            self.buckets.len() as u32 - 1
        }) as usize;
        if self.buckets[index].nodes.is_empty() {
            self.enqueue(index);
        }
        self.buckets[index].nodes.push(node);
    }

    /// Notes a node with choices still to try.
    pub fn come_back_to(&mut self, node: NodeId) {
        self.unfinished.push_back(node);
    }

    /// Up to so many tasks. None means that there are none left.
    pub fn take(&mut self, count: usize) -> Vec<Task> {
        std::iter::from_fn(|| self.next()).take(count).collect()
    }

    pub fn bytes(&self) -> usize {
        let bucket = size_of::<Bucket>() + 32 + 4 * size_of::<Rank>();
        self.buckets.len() * bucket + self.by_class.capacity() * 30 + self.taken.len() * 12
    }

    fn next(&mut self) -> Option<Task> {
        self.turn += 1;
        let first_visit = match self.turn % 32 {
            0 if !self.unfinished.is_empty() => None,
            15 => self.next_oldest(),
            turn => self.next_best(turn % 2).or_else(|| self.next_oldest()),
        };
        match first_visit {
            Some(node) => {
                self.taken[node.index()] = true;
                Some(Task { node, thorough: false })
            }
            None => self.unfinished.pop_front().map(|node| Task { node, thorough: true }),
        }
    }

    fn next_oldest(&mut self) -> Option<NodeId> {
        self.oldest += self.taken[self.oldest..].iter().take_while(|&&taken| taken).count();
        (self.oldest < self.taken.len()).then_some(NodeId(self.oldest as u32))
    }

    fn next_best(&mut self, queue: usize) -> Option<NodeId> {
        loop {
            let index = !self.queues[queue].first()?[3] as usize;
            let bucket = &mut self.buckets[index];
            for (queue, rank) in self.queues.iter_mut().zip(bucket.ranks(index)) {
                queue.remove(&rank);
            }
            // The newest lets time pass. But the newest may all be doomed alike.
            let (count, any) = (bucket.nodes.len(), self.stream.below(4) == 0);
            let node =
                bucket.nodes.swap_remove(if any { self.stream.below(count) } else { count - 1 });
            let is_fresh = !self.taken[node.index()];
            bucket.visits += u32::from(is_fresh);
            if count > 1 {
                self.enqueue(index);
            }
            if is_fresh {
                return Some(node);
            }
        }
    }

    fn enqueue(&mut self, index: usize) {
        for (queue, rank) in self.queues.iter_mut().zip(self.buckets[index].ranks(index)) {
            queue.insert(rank);
        }
    }
}
