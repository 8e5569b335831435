//! What is kept for one build: its graph, and the fields over that which are in use.

use glam::IVec2;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::build::Build;
use super::field::Field;
use super::flights::FlightSearch;
use super::goals::{Components, Goal, Quarry};
use super::graph::Graph;
use super::navigator::{Errand, Navigator};
use super::surfaces::NodeId;
use super::tiles::Tiles;

pub(super) struct Planner {
    pub build: Build,
    graph: Option<Graph>,
    /// Since the graph was last brought up to date.
    changed: Vec<IVec2>,
    search: FlightSearch,
    fields: Fields,
}

impl Planner {
    pub fn new(build: Build) -> Self {
        let (search, fields) = Default::default();
        Self { build, graph: None, changed: Vec::new(), search, fields }
    }

    /// Says whether it is still worth keeping.
    pub fn note_change(&mut self, cell: IVec2) -> bool {
        const MOST_CHANGES: usize = 256;
        self.changed.push(cell);
        self.changed.len() <= MOST_CHANGES
    }

    #[inline]
    pub fn navigator<'a>(&'a mut self, tiles: Tiles<'a>, now: u32) -> Navigator<'a> {
        let Self { build, graph, changed, search, fields } = self;
        let is_stale = graph.is_none() || !changed.is_empty();
        let graph = graph.get_or_insert_default();
        if is_stale {
            graph.update(tiles, build, changed, search);
            changed.clear();
            *fields = Fields::default();
        }
        fields.now = now;
        Navigator { build, graph, tiles, search, fields }
    }
}

/// All that is worked out from one state of a graph.
#[derive(Default)]
pub(super) struct Fields {
    /// Each with the tick on which it was last used.
    all: IndexMap<(Errand, NodeId), (Field, u32), FxBuildHasher>,
    /// The index of the one that was last used.
    current: usize,
    pub components: Components,
    /// Chasers of one target ask one after another.
    latest: Option<(Quarry, Option<Goal>)>,
    now: u32,
}

impl Fields {
    #[inline]
    pub fn goal(
        &mut self,
        graph: &Graph,
        tiles: Tiles,
        build: &Build,
        quarry: Quarry,
    ) -> Option<Goal> {
        let known = self.latest.filter(|(latest, _)| *latest == quarry);
        let (_, goal) = self
            .latest
            .insert(known.unwrap_or_else(|| (quarry, Goal::under(graph, tiles, build, quarry))));
        *goal
    }

    #[inline]
    pub fn field(&mut self, graph: &Graph, errand: Errand, node: NodeId) -> &mut Field {
        if self.all.get_index(self.current).is_none_or(|(key, _)| *key != (errand, node)) {
            self.current = self
                .all
                .get_index_of(&(errand, node))
                .unwrap_or_else(|| self.add(graph, errand, node));
        }
        let (field, used) = &mut self.all[self.current];
        *used = self.now;
        field
    }

    #[cold]
    fn add(&mut self, graph: &Graph, errand: Errand, node: NodeId) -> usize {
        /// Even unused fields are kept up to this many, for a target that goes to and fro.
        const SPARE: usize = 32;
        /// In nodes, of 8 bytes each.
        const BUDGET: usize = 1 << 24;
        if self.all.len() >= SPARE {
            self.all.retain(|_, (_, used)| self.now.wrapping_sub(*used) <= 1);
        }
        if self.all.len() * graph.surfaces.node_count() > BUDGET {
            self.all.clear();
        }
        let field = match errand {
            Errand::Chase => Field::toward(graph, node),
            Errand::Flee => Field::away_from(graph, node),
        };
        self.all.insert_full((errand, node), (field, self.now)).0
    }
}
