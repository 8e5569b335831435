//! How far it is round the tiles to the nearest of some cells.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use sidle::format::cell_of;
use sidle::{ActorView, IVec2, Map, Sim, TagSet, Vec2};

use super::heuristic::value_for;
use crate::graph::FloodFill;

#[derive(Clone, Copy)]
pub(super) struct PathAgent {
    pub at: Vec2,
    pub blocked_by: TagSet,
    pub climb: f32,
}

impl PathAgent {
    /// With the `climb` that its params now give it.
    pub fn of(actor: ActorView, sim: &Sim) -> Self {
        let climb = value_for(Some(actor), &actor.behaviour().climb, sim) as f32;
        Self { at: actor.pose().at, blocked_by: actor.state().blocked_by, climb }
    }

    pub fn can_step(self, map: &Map, from: IVec2, to: IVec2) -> bool {
        map.tile(to).is_some_and(|tile| !tile.stops(self.blocked_by, map.height(from) + self.climb))
    }
}

/// A cache of the steps from each cell, for each set of goals.
#[derive(Default)]
pub(super) struct Distances(FxHashMap<u64, FloodFill>);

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
        let key = FxBuildHasher.hash_one((cells, tiles, agent.blocked_by, agent.climb.to_bits()));
        if self.0.len() * map.cells().len() > Self::MOST_CELLS && !self.0.contains_key(&key) {
            self.0.clear();
        }
        let field = self.0.entry(key).or_insert_with(|| distance_field(map, agent, cells, tiles));
        let here = cell_of(agent.at);
        // By way of a neighbour, so that a body gets nearer within one cell.
        let through = IVec2::AXES.into_iter().flat_map(|axis| [here + axis, here - axis]);
        let ways =
            through.filter(|&next| agent.can_step(map, here, map.wrapped(next))).chain([here]);
        let lengths = ways.filter_map(|next| {
            Some(field.steps(map, next)? as f32 + agent.at.distance(next.as_vec2()))
        });
        let beyond = || {
            let straight = cells.iter().map(|cell| agent.at.distance(cell.as_vec2()));
            map.cells().len() as f32 + straight.reduce(f32::min).unwrap_or(0.0)
        };
        Some(lengths.reduce(f32::min).unwrap_or_else(beyond))
    }
}

/// Outward from the goals, against the way that the agent goes. A goal may be bumped, not entered.
fn distance_field(map: &Map, agent: PathAgent, cells: &[IVec2], tiles: TagSet) -> FloodFill {
    let is_goal = |&cell: &IVec2| map.tile(cell).is_some_and(|tile| tile.tags.meets(tiles));
    let tagged = (0..map.cells().len()).map(|index| map.cell(index)).filter(is_goal);
    FloodFill::new(map, cells.iter().copied().chain(tagged), |to, steps| {
        let is_bumped = steps == 0 && !agent.can_step(map, to, to);
        let sides = IVec2::AXES.into_iter().flat_map(move |axis| [to + axis, to - axis]);
        let sides = sides.map(|from| map.wrapped(from));
        sides.filter(move |&from| is_bumped || agent.can_step(map, from, to))
    })
}
