//! Where to flee. Each cell near a threat is worth more the further the threat would have to walk
//! to it, and an actor makes for the cell whose worth most exceeds the walk there. So it passes up a
//! near corner for a way that goes on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};
use sidle_format::{Compass, Map, Mobility};

use super::cost::{DIAGONAL, STRAIGHT, cost};
use super::goal::Goal;
use super::{FirstSteps, Pathfinder};
use crate::model::Directions;

/// A cell so many steps from the threat is as safe as any.
const HORIZON: i32 = 32;
/// The field is a square that reaches this far from the threat.
const REACH: i32 = HORIZON + 1;
const SIDE: i32 = 2 * REACH + 1;
/// What it costs to step up beside the threat, and into it, which never pays.
const BESIDE: i32 = 4 * STRAIGHT as i32;
const INTO: i32 = 2 * HORIZON * STRAIGHT as i32;

pub(super) struct EscapeField {
    threat: Goal,
    ways: Box<[FirstSteps]>,
    /// A bit for each cell: whether the threat could walk there within the horizon.
    threatened: Box<[u128]>,
}

/// From a threat to a cell, the short way round.
fn gap(map: &Map, threat: Goal, cell: IVec2) -> IVec2 {
    if threat.mobility.wraps { map.short_gap(cell - threat.cell) } else { cell - threat.cell }
}

fn slot(map: &Map, threat: Goal, cell: IVec2) -> Option<usize> {
    let within = gap(map, threat, cell) + REACH;
    (within.as_uvec2().max_element() < SIDE as u32).then(|| (within.y * SIDE + within.x) as usize)
}

/// Dijkstra's search over the field's cells. `offers` gives a cell's neighbour one way, and the cost of that step.
fn spread(
    map: &Map,
    threat: Goal,
    starts: impl Iterator<Item = (i32, IVec2)>,
    offers: impl Fn(i32, IVec2, Compass) -> Option<(IVec2, i32)>,
) -> (Vec<Option<i32>>, Vec<IVec2>) {
    let mut values = vec![None; (SIDE * SIDE) as usize];
    let mut improves = |value: i32, cell: IVec2| {
        let known = &mut values[slot(map, threat, cell)?];
        known.is_none_or(|known| value < known).then(|| *known = Some(value))?;
        Some(Reverse((value, cell.to_array())))
    };
    let mut queue: BinaryHeap<_> = starts.filter_map(|(value, at)| improves(value, at)).collect();
    let mut is_done = vec![false; (SIDE * SIDE) as usize];
    let mut cells = Vec::new();
    while let Some(Reverse((value, cell))) = queue.pop() {
        let cell = IVec2::from(cell);
        if slot(map, threat, cell).is_none_or(|slot| std::mem::replace(&mut is_done[slot], true)) {
            continue;
        }
        cells.push(cell);
        let steps = threat.mobility.directions().filter_map(|way| offers(value, cell, way));
        queue.extend(steps.filter_map(|(next, cost)| improves(value + cost, next)));
    }
    (values, cells)
}

impl EscapeField {
    pub fn new(map: &Map, threat: Goal) -> Self {
        const SAFE: i32 = HORIZON * STRAIGHT as i32;
        let mobility = threat.mobility;
        let covering = mobility.square(threat.cell - i32::from(mobility.size - 1));
        // A threat that flies, or is a wall, may be where the actor can't.
        let starts = covering.filter(|&cell| mobility.size == 1 || mobility.admits(map, cell));
        let (distances, cells) = spread(map, threat, starts.map(|it| (0, it)), |far, cell, way| {
            mobility.step(map, cell, way).filter(|_| far < SAFE).zip(Some(cost(way) as i32))
        });
        let distance = |cell| distances[slot(map, threat, cell)?];
        // Past the horizon a step is worth only what it costs, so that every way out ties.
        let danger = |cell| distance(cell).map(|far| -far - far.min(SAFE) / 2);
        let effort = |from: IVec2, way: Compass| {
            let (before, after) = (distance(from)?, distance(mobility.step(map, from, way)?)?);
            let risk = if after == 0 { INTO } else { BESIDE };
            let comes_close = after < before && after <= DIAGONAL as i32;
            Some(cost(way) as i32 + if comes_close { risk } else { 0 })
        };
        let starts = cells.iter().filter_map(|&cell| Some((danger(cell)?, cell)));
        let (values, _) = spread(map, threat, starts, |_, cell, way| {
            let from = mobility.neighbour(map, cell, way);
            Some((from, effort(from, way.opposite())?))
        });

        let value = |cell| values[slot(map, threat, cell)?];
        let mut ways = vec![FirstSteps::default(); values.len()].into_boxed_slice();
        let mut threatened = vec![0; values.len().div_ceil(128)].into_boxed_slice();
        for (cell, slot) in cells.iter().filter_map(|&it| Some((it, slot(map, threat, it)?))) {
            let by = |way| Some(value(mobility.neighbour(map, cell, way))? + effort(cell, way)?);
            ways[slot] = FirstSteps::such_that(mobility, |way| by(way) == value(cell));
            threatened[slot / 128] |= 1 << (slot % 128);
        }
        Self { threat, ways, threatened }
    }

    /// Whether a tile could matter to it.
    pub fn is_near(&self, map: &Map, tile: IVec2) -> bool {
        let reach = REACH + 1 + i32::from(self.threat.mobility.size);
        gap(map, self.threat, tile).abs().max_element() <= reach
    }

    /// The first steps toward the best cell. An actor that the threat can't walk to just backs away.
    pub fn ways(&self, map: &Map, from: IVec2) -> FirstSteps {
        let (threat, mobility) = (self.threat, self.threat.mobility);
        let ways = slot(map, threat, from).map(|slot| self.ways[slot]).unwrap_or_default();
        if !ways.is_empty() {
            return ways;
        }
        let is_safe = |cell| {
            slot(map, threat, cell)
                .is_none_or(|it| self.threatened[it / 128] >> (it % 128) & 1 == 0)
        };
        let far = |cell| gap(map, threat, cell).as_i64vec2().length_squared();
        FirstSteps::such_that(mobility, |way| {
            mobility.step(map, from, way).is_some_and(|next| {
                (is_safe(next) && far(next) > far(from)) || !mobility.admits(map, from)
            })
        })
    }
}

impl Pathfinder<'_> {
    /// Every best step away from a threat, with those that lead most straight away first.
    pub fn steps_away(&mut self, mobility: Mobility, from: IVec2, threat: IVec2) -> Directions {
        let from = from - self.origin;
        let (map, threat) = (self.map, Goal::covering(mobility, threat - self.origin));
        let ways = self.escape(threat).map(|field| field.ways(map, from)).unwrap_or_default();
        let away =
            gap(map, threat, from).as_vec2() + Vec2::splat(f32::from(mobility.size - 1) / 2.0);
        let order = Directions::by_key::<8>(|way| {
            (away.normalize_or_zero().dot(way.unit()) * -1e4 + 1e4).max(0.0) as u64
        });
        let mut steps = Directions::NONE;
        steps.extend(order.filter(|&way| { ways }.any(|best| best == way)));
        steps
    }

    pub(super) fn escape(&mut self, threat: Goal) -> Option<&EscapeField> {
        if self.fields()?.escape(threat).is_none() {
            let map = self.map;
            self.fields_mut()?.find_escape(map, threat);
        }
        self.fields()?.escape(threat)
    }
}
