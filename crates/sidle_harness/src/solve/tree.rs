//! Every state that the search has met, as the inputs that lead to it.
//!
//! Invariant: snapshots are a cache. A state without one is played again from the nearest that has.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sidle::{Input, Outcome, Sim, Snapshot};

/// Nodes are numbered in the order that they were met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NodeId(pub u32);

impl NodeId {
    /// The level as loaded.
    pub const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// From one state to another: no input until tick `at`, these inputs then, and none until `end`.
#[derive(Clone, Default)]
pub(super) struct Edge {
    pub at: u32,
    pub end: u32,
    pub inputs: Arc<[Input]>,
}

impl Edge {
    /// Follows the edge from some tick before `at`, and says how the run then stands.
    pub fn play(&self, sim: &mut Sim) -> Outcome {
        run_to(sim, self.at.saturating_sub(1));
        self.inputs.iter().for_each(|input| sim.send(input.clone()));
        run_to(sim, self.end)
    }
}

/// A run that goes over one of the engine's limits stops, and so is as good as lost.
pub(super) fn run_to(sim: &mut Sim, tick: u32) -> Outcome {
    let mut outcome = sim.run().outcome();
    while outcome == Outcome::Running && sim.run().tick() < tick {
        outcome = sim.tick().unwrap_or(Outcome::Lost);
    }
    outcome
}

/// Every snapshot of a search is of the level that its sims run.
pub(super) fn rewind(sim: &mut Sim, snapshot: &Snapshot) {
    sim.restore(snapshot).expect("a search keeps to one level");
}

struct Node {
    parent: NodeId,
    generation: u32,
    edge: Edge,
}

pub(super) struct Tree {
    start: Snapshot,
    nodes: Vec<Node>,
    seen: FxHashSet<u128>,
    /// The state just before a node's children part ways, which they all share.
    forks: FxHashMap<NodeId, Box<Snapshot>>,
    /// Forks are kept for one generation in so many.
    stride: u32,
    fork_bytes: usize,
    fork_budget: usize,
    largest_fork: usize,
}

impl Tree {
    pub fn new(start: Snapshot, fork_budget: usize) -> Self {
        Self {
            largest_fork: start.bytes(),
            start,
            nodes: vec![Node { parent: NodeId::ROOT, generation: 0, edge: Edge::default() }],
            seen: FxHashSet::default(),
            forks: FxHashMap::default(),
            stride: 1,
            fork_bytes: 0,
            fork_budget,
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn has_seen(&self, key: u128) -> bool {
        self.seen.contains(&key)
    }

    /// Adds a node, unless its state has been met.
    pub fn add(&mut self, parent: NodeId, edge: Edge, key: u128) -> Option<NodeId> {
        self.seen.insert(key).then(|| {
            let generation = self.nodes[parent.index()].generation + 1;
            self.nodes.push(Node { parent, generation, edge });
            NodeId(self.nodes.len() as u32 - 1)
        })
    }

    pub fn wants_fork(&self, node: NodeId) -> bool {
        (self.nodes[node.index()].generation + 1).is_multiple_of(self.stride)
            && !self.forks.contains_key(&node)
    }

    /// Over the budget, it keeps half as many from then on.
    pub fn keep_fork(&mut self, node: NodeId, fork: Snapshot) {
        self.largest_fork = self.largest_fork.max(fork.bytes());
        if self.wants_fork(node) {
            self.fork_bytes += fork.bytes();
            self.forks.insert(node, Box::new(fork));
        }
        while self.fork_bytes > self.fork_budget {
            self.stride *= 2;
            let (nodes, stride) = (&self.nodes, self.stride);
            self.forks
                .retain(|node, _| (nodes[node.index()].generation + 1).is_multiple_of(stride));
            self.fork_bytes = self.forks.values().map(|fork| fork.bytes()).sum();
        }
    }

    /// How many new ones a batch may make.
    pub fn room_for_forks(&self) -> usize {
        (self.fork_budget / 8 / self.largest_fork).max(1)
    }

    /// What can't be dropped. A set that grows has its old table and its new one for a moment.
    pub fn table_bytes(&self) -> usize {
        self.nodes.len() * size_of::<Node>() + (self.seen.capacity() + self.forks.capacity()) * 30
    }

    /// A node, its parent, and so on, short of the root.
    fn lineage(&self, node: NodeId) -> impl Iterator<Item = &Node> {
        let ids = std::iter::successors(Some(node), |id| Some(self.nodes[id.index()].parent));
        ids.take_while(|&id| id != NodeId::ROOT).map(|id| &self.nodes[id.index()])
    }

    /// Puts a sim in a node's state.
    pub fn visit(&self, node: NodeId, sim: &mut Sim) {
        let mut edges = Vec::new();
        let fork = self.lineage(node).find_map(|node| {
            edges.push(&node.edge);
            self.forks.get(&node.parent)
        });
        rewind(sim, fork.map_or(&self.start, |fork| fork));
        for edge in edges.into_iter().rev() {
            edge.play(sim);
        }
    }

    /// The inputs that lead to a node, and then along one more edge.
    pub fn inputs_through(&self, node: NodeId, last: &Edge) -> Vec<(u32, Input)> {
        let edges: Vec<_> =
            [last].into_iter().chain(self.lineage(node).map(|node| &node.edge)).collect();
        let timed = |edge: &Edge| Vec::from_iter(edge.inputs.iter().map(|i| (edge.at, i.clone())));
        edges.into_iter().rev().flat_map(timed).collect()
    }
}
