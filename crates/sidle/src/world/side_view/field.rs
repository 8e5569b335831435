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
    open: BinaryHeap<Reverse<(u32, NodeId)>>,
}

impl Field {
    fn from_seeds(graph: &Graph, seeds: impl IntoIterator<Item = (NodeId, u32)>) -> Self {
        let mut entries = vec![Entry { cost: UNKNOWN, link: UNKNOWN }; graph.surfaces.node_count()];
        let open = seeds.into_iter().map(|(node, cost)| {
            entries[node.index()].cost = cost;
            Reverse((cost, node))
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
            danger.expand(graph, &graph.outgoing, |link| Some(link.to));
        }
        let distance = |node: NodeId| danger.entries[node.index()].cost;
        let nodes =
            (0..danger.entries.len() as u32).map(NodeId).filter(|&it| distance(it) != UNKNOWN);
        let mut field = Self::from_seeds(
            graph,
            nodes.map(|it| (it, HORIZON.saturating_sub(distance(it)) * 3 / 2)),
        );
        while field.frontier() != UNKNOWN {
            field.expand(graph, &graph.incoming, |link| {
                let (before, after) = (distance(link.from), distance(link.to));
                (before < HORIZON && after >= before.min(TOO_NEAR)).then_some(link.from)
            });
        }
        field
    }

    /// Every node that costs less than this is settled.
    #[inline]
    fn frontier(&self) -> u32 {
        self.open.peek().map_or(UNKNOWN, |&Reverse((cost, _))| cost)
    }

    /// Settles the nearest node. `far_end` gives where each of its links leads, if that is allowed.
    #[inline]
    fn expand(
        &mut self,
        graph: &Graph,
        adjacency: &Adjacency,
        far_end: impl Fn(&Link) -> Option<NodeId>,
    ) {
        let Some(Reverse((cost, node))) = self.open.pop() else { return };
        if cost != self.entries[node.index()].cost {
            return;
        }
        for &index in adjacency.at(node) {
            let link = &graph.links[index as usize];
            let cost = cost.saturating_add(link.cost);
            if let Some(next) = far_end(link).filter(|next| cost < self.entries[next.index()].cost)
            {
                self.entries[next.index()] = Entry { cost, link: index };
                self.open.push(Reverse((cost, next)));
            }
        }
    }

    /// What is left to go from a node, if there is a way.
    #[inline]
    pub fn cost(&mut self, graph: &Graph, node: NodeId) -> Option<u32> {
        while self.frontier() < self.entries[node.index()].cost {
            self.expand(graph, &graph.incoming, |link| Some(link.from));
        }
        Some(self.entries[node.index()].cost).filter(|&cost| cost != UNKNOWN)
    }

    #[inline]
    pub fn next<'g>(&mut self, graph: &'g Graph, node: NodeId) -> Option<&'g Link> {
        self.cost(graph, node)?;
        graph.links.get(self.entries[node.index()].link as usize)
    }
}
