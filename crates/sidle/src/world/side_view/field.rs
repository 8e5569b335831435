//! Flow fields over a navigation graph: the next link from each node, toward a goal or away from a threat.
//!
//! Invariant: ties go by the numbers of nodes, so it doesn't matter how far a search had been taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Adjacency, CELL, Graph, Link};
use super::surfaces::NodeId;

const UNKNOWN: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    cost: u32,
    link: u32,
}

/// Dijkstra's search, which can be resumed.
pub(super) struct Field {
    entries: Vec<Entry>,
    /// Each has a cost above its node, so that one comparison orders them.
    open: BinaryHeap<Reverse<u64>>,
}

#[inline]
fn rank(cost: u32, node: NodeId) -> Reverse<u64> {
    Reverse(u64::from(cost) << 32 | u64::from(node.0))
}

impl Field {
    fn from_seeds(graph: &Graph, seeds: impl IntoIterator<Item = (NodeId, u32)>) -> Self {
        let mut entries = vec![Entry { cost: UNKNOWN, link: UNKNOWN }; graph.surfaces.node_count()];
        let open = seeds.into_iter().map(|(node, cost)| {
            entries[node.index()].cost = cost;
            rank(cost, node)
        });
        let open = open.collect();
        Self { entries, open }
    }

    pub fn toward(graph: &Graph, goal: NodeId) -> Self {
        Self::from_seeds(graph, [(goal, 0)])
    }

    /// Each place is the better for being far from the threat, and that counts for more than the way
    /// there. So a box passes up a dead end for a way out. It has no links beyond the threat's horizon.
    pub fn away_from(graph: &Graph, threat: NodeId) -> Self {
        const HORIZON: u32 = 32 * CELL;
        /// It never goes toward a threat that is this near.
        const TOO_NEAR: u32 = 3 * CELL;
        let mut danger = Self::from_seeds(graph, [(threat, 0)]);
        while danger.frontier() < HORIZON {
            danger.expand(&graph.outgoing, |_, _| true);
        }
        let distance = |node: NodeId| danger.entries[node.index()].cost;
        let nodes =
            (0..danger.entries.len() as u32).map(NodeId).filter(|&it| distance(it) != UNKNOWN);
        let mut field = Self::from_seeds(
            graph,
            nodes.map(|it| (it, HORIZON.saturating_sub(distance(it)) * 3 / 2)),
        );
        while field.frontier() != UNKNOWN {
            field.expand(&graph.incoming, |to, from| {
                distance(from) < HORIZON && distance(to) >= distance(from).min(TOO_NEAR)
            });
        }
        field
    }

    /// Every node that costs less than this is settled.
    #[inline]
    fn frontier(&self) -> u32 {
        self.open.peek().map_or(UNKNOWN, |&Reverse(rank)| (rank >> 32) as u32)
    }

    /// Settles the nearest node, and reaches out from it along those links that are allowed, by their two ends.
    #[inline]
    fn expand(&mut self, adjacency: &Adjacency, is_allowed: impl Fn(NodeId, NodeId) -> bool) {
        let Some(Reverse(first)) = self.open.pop() else { return };
        let (cost, node) = ((first >> 32) as u32, NodeId(first as u32));
        if cost != self.entries[node.index()].cost {
            return;
        }
        for edge in adjacency.at(node) {
            let (cost, entry) =
                (cost.saturating_add(edge.cost), &mut self.entries[edge.far_end.index()]);
            if cost < entry.cost && is_allowed(node, edge.far_end) {
                *entry = Entry { cost, link: edge.link };
                self.open.push(rank(cost, edge.far_end));
            }
        }
    }

    /// What is left to go from a node, if there is a way.
    #[inline]
    pub fn cost(&mut self, graph: &Graph, node: NodeId) -> Option<u32> {
        while self.frontier() < self.entries[node.index()].cost {
            self.expand(&graph.incoming, |_, _| true);
        }
        Some(self.entries[node.index()].cost).filter(|&cost| cost != UNKNOWN)
    }

    #[inline]
    pub fn next<'g>(&mut self, graph: &'g Graph, node: NodeId) -> Option<&'g Link> {
        self.cost(graph, node)?;
        graph.links.get(self.entries[node.index()].link as usize)
    }
}
