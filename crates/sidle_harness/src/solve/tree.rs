//! Every state that the search has met, as the inputs that lead to it.
//!
//! Invariant: snapshots are a cache. A state without one is played again from the nearest that has.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sidle::tooling::SimTools;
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
pub(super) struct SearchEdge {
    pub at: u32,
    pub end: u32,
    pub inputs: Arc<[Input]>,
}

impl SearchEdge {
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
        outcome = sim.force_tick().unwrap_or(Outcome::Lost);
    }
    outcome
}

/// Every snapshot of a search is of the level that its sims run.
pub(super) fn rewind(sim: &mut Sim, snapshot: &Snapshot) {
    sim.restore(snapshot).expect("a search keeps to one level");
}

struct SearchNode {
    parent: NodeId,
    generation: u32,
    edge: SearchEdge,
}

pub(super) struct Tree {
    start: Snapshot,
    nodes: Vec<SearchNode>,
    seen: FxHashSet<u128>,
    /// A snapshot of the tick before a node's choice, which all its children start from.
    checkpoints: FxHashMap<NodeId, Box<Snapshot>>,
    /// Checkpoints are kept for one generation in so many.
    stride: u32,
    checkpoint_bytes: usize,
    checkpoint_budget: usize,
    largest_checkpoint: usize,
}

impl Tree {
    pub fn new(start: Snapshot, checkpoint_budget: usize) -> Self {
        Self {
            largest_checkpoint: start.bytes(),
            start,
            nodes: vec![SearchNode {
                parent: NodeId::ROOT,
                generation: 0,
                edge: SearchEdge::default(),
            }],
            seen: FxHashSet::default(),
            checkpoints: FxHashMap::default(),
            stride: 1,
            checkpoint_bytes: 0,
            checkpoint_budget,
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn has_seen(&self, key: u128) -> bool {
        self.seen.contains(&key)
    }

    /// Adds a node, unless its state has been met.
    pub fn add(&mut self, parent: NodeId, edge: SearchEdge, key: u128) -> Option<NodeId> {
        self.seen.insert(key).then(|| {
            let generation = self.nodes[parent.index()].generation + 1;
            self.nodes.push(SearchNode { parent, generation, edge });
            NodeId(self.nodes.len() as u32 - 1)
        })
    }

    pub fn wants_checkpoint(&self, node: NodeId) -> bool {
        (self.nodes[node.index()].generation + 1).is_multiple_of(self.stride)
            && !self.checkpoints.contains_key(&node)
    }

    /// Over the budget, it keeps half as many from then on.
    pub fn keep_checkpoint(&mut self, node: NodeId, checkpoint: Snapshot) {
        self.largest_checkpoint = self.largest_checkpoint.max(checkpoint.bytes());
        if self.wants_checkpoint(node) {
            self.checkpoint_bytes += checkpoint.bytes();
            self.checkpoints.insert(node, Box::new(checkpoint));
        }
        while self.checkpoint_bytes > self.checkpoint_budget {
            self.stride *= 2;
            let (nodes, stride) = (&self.nodes, self.stride);
            self.checkpoints
                .retain(|node, _| (nodes[node.index()].generation + 1).is_multiple_of(stride));
            self.checkpoint_bytes =
                self.checkpoints.values().map(|checkpoint| checkpoint.bytes()).sum();
        }
    }

    /// How many new ones a batch may make.
    pub fn room_for_checkpoints(&self) -> usize {
        (self.checkpoint_budget / 8 / self.largest_checkpoint).max(1)
    }

    /// What can't be dropped. A set that grows has its old table and its new one for a moment.
    pub fn table_bytes(&self) -> usize {
        self.nodes.len() * size_of::<SearchNode>()
            + (self.seen.capacity() + self.checkpoints.capacity()) * 30
    }

    /// A node, its parent, and so on, short of the root.
    fn ancestry(&self, node: NodeId) -> impl Iterator<Item = &SearchNode> {
        let ids = std::iter::successors(Some(node), |id| Some(self.nodes[id.index()].parent));
        ids.take_while(|&id| id != NodeId::ROOT).map(|id| &self.nodes[id.index()])
    }

    /// Puts a sim in a node's state.
    pub fn visit(&self, node: NodeId, sim: &mut Sim) {
        let mut edges = Vec::new();
        let checkpoint = self.ancestry(node).find_map(|node| {
            edges.push(&node.edge);
            self.checkpoints.get(&node.parent)
        });
        rewind(sim, checkpoint.map_or(&self.start, |checkpoint| checkpoint));
        for edge in edges.into_iter().rev() {
            edge.play(sim);
        }
    }

    /// The inputs that lead to a node, and then along one more edge.
    pub fn inputs_through(&self, node: NodeId, last: &SearchEdge) -> Vec<(u32, Input)> {
        let edges: Vec<_> =
            [last].into_iter().chain(self.ancestry(node).map(|node| &node.edge)).collect();
        let timed =
            |edge: &SearchEdge| Vec::from_iter(edge.inputs.iter().map(|i| (edge.at, i.clone())));
        edges.into_iter().rev().flat_map(timed).collect()
    }
}
