//! Where on a navigation graph a box should end up, for a target that may be anywhere.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::build::Build;
use super::geometry::{Rect, Span, floor};
use super::graph::{Adjacency, Graph};
use super::surfaces::{NodeId, Surface};
use super::tiles::{Solidity, Tiles};

/// What a box makes for, or flees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quarry {
    pub at: DVec2,
    /// In the air, it will come down.
    pub falls: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub node: NodeId,
    pub x: f64,
    /// A box that gets there has got to its target.
    pub is_exact: bool,
}

/// Whether a box has a place within it, or in the cell of its feet.
pub(crate) fn covers(rect: Rect, place: DVec2) -> bool {
    let top = rect.min.y.min(rect.max.y - 1.0);
    Rect { min: DVec2::new(rect.min.x, top), ..rect }
        .grown(1e-4)
        .meets(Rect { min: place, max: place })
}

impl Goal {
    /// The first place at or below the quarry where a box can stay.
    pub fn under(
        graph: &Graph,
        tiles: Tiles,
        build: &Build,
        Quarry { at, falls }: Quarry,
    ) -> Option<Self> {
        let (column, first) = (floor(at.x + 0.5), floor(at.y + 0.5));
        // The quarry itself is never in the way, so a box goes up against it.
        let fixture =
            |it: &super::Fixtures| it.solidity(IVec2::new(column, first), build.blocked_by);
        let is_fixture = tiles.fixtures.map(fixture) == Some(Solidity::SOLID);
        let near = Span::point(at.x).grown(build.half_width() + f64::from(u8::from(is_fixture)));
        // A low box's position may be in the ceiling.
        let is_open = |row| (row == first && (is_fixture || falls)) || !tiles.is_solid(column, row);
        let top = tiles.map.origin().y;
        let rows = (first.max(top)..top + tiles.map.size().y).take_while(|&row| is_open(row));
        let off = |surface: &&Surface| (surface.span.clamp(at.x) - at.x).abs();
        let nearest = |row, rungs, span| {
            graph.surfaces.within(row, rungs, span).min_by(|a, b| off(a).total_cmp(&off(b)))
        };
        let surface = rows.into_iter().find_map(|row| {
            // One that falls past a ladder doesn't stay there.
            let on_ladder = || nearest(row, true, Span::point(at.x)).filter(|_| row == first);
            nearest(row, false, near).or_else(on_ladder)
        })?;
        let x = surface.span.clamp(at.x);
        let is_exact = falls || is_fixture || covers(build.rect(x, surface.row.into()), at);
        let node = graph.surfaces.node(surface.row, x)?;
        Some(Self { node, x: if is_fixture { at.x } else { x }, is_exact })
    }
}

/// The parts of a graph within which a box can get everywhere and back, found as they are asked for.
#[derive(Default)]
pub(super) struct Components {
    /// For each node, or 0 until it is known.
    labels: Vec<u32>,
    /// The surfaces of each.
    surfaces: Vec<Vec<Surface>>,
    nearest: FxHashMap<(u32, [u64; 2]), Option<Goal>>,
}

impl Components {
    /// The place nearest to `at` that a box can get to from a node, and come back from.
    pub fn nearest(&mut self, graph: &Graph, from: NodeId, at: DVec2) -> Option<Goal> {
        const MOST_KEPT: usize = 4096;
        let label = self.label(graph, from);
        if self.nearest.len() == MOST_KEPT {
            self.nearest.clear();
        }
        *self.nearest.entry((label, at.to_array().map(f64::to_bits))).or_insert_with(|| {
            let place =
                |surface: &Surface| DVec2::new(surface.safe.clamp(at.x), surface.row.into());
            let places = self.surfaces[label as usize - 1].iter().map(place);
            let best =
                places.min_by(|a, b| a.distance_squared(at).total_cmp(&b.distance_squared(at)))?;
            Some(Goal {
                node: graph.surfaces.node(best.y as i32, best.x)?,
                x: best.x,
                is_exact: false,
            })
        })
    }

    fn label(&mut self, graph: &Graph, from: NodeId) -> u32 {
        self.labels.resize(graph.surfaces.node_count(), 0);
        if self.labels[from.index()] == 0 {
            let onward = flood(graph, from, &graph.outgoing, |_| true);
            let back = flood(graph, from, &graph.incoming, |node| onward[node.index()]);
            let mut surfaces = Vec::new();
            for node in (0..back.len() as u32).map(NodeId).filter(|node| back[node.index()]) {
                self.labels[node.index()] = self.surfaces.len() as u32 + 1;
                surfaces.push(*graph.surfaces.of_node(node));
            }
            surfaces.dedup();
            self.surfaces.push(surfaces);
        }
        self.labels[from.index()]
    }
}

fn flood(
    graph: &Graph,
    from: NodeId,
    adjacency: &Adjacency,
    is_allowed: impl Fn(NodeId) -> bool,
) -> Vec<bool> {
    let (mut reached, mut open) = (vec![false; graph.surfaces.node_count()], vec![from]);
    reached[from.index()] = true;
    while let Some(node) = open.pop() {
        let next = adjacency.at(node).iter().map(|edge| edge.far_end).filter(|&it| is_allowed(it));
        open.extend(next.filter(|next| !std::mem::replace(&mut reached[next.index()], true)));
    }
    reached
}
