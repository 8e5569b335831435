//! How far it is round the tiles to the nearest of some cells.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use sidle::format::{Mobility, cell_of};
use sidle::{ActorView, IVec2, Map, Sim, TagSet, Vec2};

use super::heuristic::value_for;
use crate::graph::{DistanceField, without_platforms};

#[derive(Clone, Copy)]
pub(super) struct PathAgent {
    pub at: Vec2,
    pub mobility: Mobility,
    pub is_box: bool,
}

impl PathAgent {
    /// With the `climb` that its params now give it.
    pub fn of(actor: ActorView, sim: &Sim) -> Self {
        let climb = value_for(Some(actor), &actor.behaviour().climb, sim) as f32;
        let mobility = Mobility { climb, ..Mobility::blocked_by(actor.state().blocked_by) };
        Self { at: actor.pose().at, mobility, is_box: actor.box_shape().is_some() }
    }
}

/// A cache of the steps from each cell, for each set of goals.
#[derive(Default)]
pub(super) struct Distances(FxHashMap<u64, DistanceField>);

impl Distances {
    const MOST_CELLS: usize = 1 << 21;

    /// To the nearest of `cells` and the tiles with these tags, if there is any.
    /// Those that tiles cut off are further than any other.
    pub fn walk(
        &mut self,
        map: &Map,
        agent: PathAgent,
        cells: &[IVec2],
        tiles: TagSet,
    ) -> Option<f32> {
        if cells.is_empty() && !map.tags().meets(tiles) {
            return None;
        }
        let PathAgent { at, mobility, is_box } = agent;
        let key =
            FxBuildHasher.hash_one((cells, tiles, mobility.blocked_by, mobility.climb.to_bits()));
        if self.0.len() * map.cells().len() > Self::MOST_CELLS && !self.0.contains_key(&key) {
            self.0.clear();
        }
        let field = self.0.entry(key).or_insert_with(|| match is_box {
            true => distance_field(&without_platforms(map), mobility, cells, tiles),
            false => distance_field(map, mobility, cells, tiles),
        });
        let here = cell_of(at);
        // By way of a neighbour, so that a body gets nearer within one cell.
        let ways = mobility.directions().filter(|&way| mobility.step(map, here, way).is_some());
        let lengths = ways
            .map(|way| here + way.offset())
            .chain([here])
            .filter_map(|next| Some(field.steps(map, next)? as f32 + at.distance(next.as_vec2())));
        let beyond = || {
            let straight = cells.iter().map(|cell| at.distance(cell.as_vec2()));
            map.cells().len() as f32 + straight.reduce(f32::min).unwrap_or(0.0)
        };
        Some(lengths.reduce(f32::min).unwrap_or_else(beyond))
    }
}

/// Outward from the goals, against the way that the agent goes. A goal may be bumped, not entered.
fn distance_field(map: &Map, mobility: Mobility, cells: &[IVec2], tiles: TagSet) -> DistanceField {
    let is_goal = |&cell: &IVec2| map.tile(cell).is_some_and(|tile| tile.tags.meets(tiles));
    let tagged = (0..map.cells().len()).map(|index| map.cell(index)).filter(is_goal);
    let goals = cells.iter().copied().chain(tagged).collect();
    DistanceField::new(map, mobility, goals, |to, steps, way| {
        let is_bumped = steps == 0 && !mobility.admits(map, to);
        is_bumped || mobility.step(map, mobility.neighbour(map, to, way), way.opposite()).is_some()
    })
}
