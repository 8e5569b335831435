//! Path smoothing: turns a path from cell to cell into one that a body can take in straight lines.

use glam::{IVec2, Vec2};
use sidle_format::{Map, Mobility, cell_of};

use super::Pathfinder;
use super::cost::{cost, open_distance};
use super::flow_field::Lookup;
use crate::world::line_of_sight::crossings;

/// The cells of the path ahead that a body considers heading straight for.
const LOOKAHEAD: [usize; 8] = [1, 2, 3, 5, 8, 12, 18, 27];
/// A body of more cells across than this is led as if it had only so many.
const WIDEST: u8 = 8;

impl Pathfinder<'_> {
    /// The furthest point on the path to `goal` that a disc can go straight to.
    /// One that is wider than a cell takes a path that it fits through, if there is one.
    #[inline]
    pub fn aim(&mut self, mobility: Mobility, from: Vec2, radius: f32, goal: Vec2) -> Option<Vec2> {
        let wide = (radius > 0.5).then(|| self.aim_wide(mobility, from, radius, goal));
        wide.flatten().or_else(|| self.aim_narrow(mobility, from, radius, goal))
    }

    /// Finds the path for the first cell of a square that holds the disc, as if that cell were the disc.
    #[inline(never)]
    fn aim_wide(
        &mut self,
        mobility: Mobility,
        from: Vec2,
        radius: f32,
        goal: Vec2,
    ) -> Option<Vec2> {
        let side = (1..WIDEST).find(|&side| f32::from(side) >= 2.0 * radius).unwrap_or(WIDEST);
        let mobility = Mobility { size: side, wraps: false, ..mobility };
        let shift = f32::from(side - 1) / 2.0;
        // Of the squares that cover the goal, the one that is most nearly centred on it.
        let squares = mobility.square(cell_of(goal) - i32::from(side - 1));
        let end = (squares.filter(|&cell| mobility.admits(self.map, cell)))
            .min_by_key(|cell| cell.as_vec2().distance_squared(goal - shift).to_bits())?;
        let aim = self.aim_narrow(mobility, from - shift, radius - shift, end.as_vec2())?;
        let is_centred = (goal - shift - aim).abs().max_element() <= 0.5;
        let has_come = aim == end.as_vec2() && (is_centred || cell_of(from - shift) == end);
        Some(if has_come { goal } else { aim + shift })
    }

    fn aim_narrow(
        &mut self,
        mobility: Mobility,
        from: Vec2,
        radius: f32,
        goal: Vec2,
    ) -> Option<Vec2> {
        let (map, mut cell, end) = (self.map, cell_of(from), cell_of(goal));
        if cell == end || map.is_open() {
            return Some(goal);
        }
        let mut ways = self.ways(mobility, cell, end)?;
        let (field, first) = (self.field()?, { ways }.next()?);
        let distance =
            field.distance(map, mobility.neighbour(map, cell, first)).saturating_add(cost(first));
        // Where the path is no longer than on open floor, nothing need be in between.
        if distance == open_distance(mobility, cell, end)
            && is_open(map, mobility, from, radius, goal)
        {
            return Some(goal);
        }
        let mut aim = None;
        for step in 1..=LOOKAHEAD[LOOKAHEAD.len() - 1] {
            let nearness = |next: &IVec2| (next.distance_squared(end), next.y, next.x);
            let Some(next) = ways.map(|way| cell + way.offset()).min_by_key(nearness) else {
                break;
            };
            cell = next;
            let point = if cell == end { goal } else { cell.as_vec2() };
            if cell == end || LOOKAHEAD.contains(&step) {
                if aim.is_some() && !is_open(map, mobility, from, radius, point) {
                    break;
                }
                aim = Some(point);
            }
            let Lookup::Steps(onward) = field.known(cell) else { break };
            ways = onward;
        }
        aim
    }
}

/// Whether a disc's centre and both its sides get from one point to another.
fn is_open(map: &Map, mobility: Mobility, from: Vec2, radius: f32, to: Vec2) -> bool {
    // A body that slides along a wall must not count as scraping it.
    let side = (to - from).normalize_or_zero().perp() * radius.min(0.5) * 0.98;
    // The sides are the likelier to fail.
    let mut lines = [side, -side, Vec2::ZERO].into_iter().map(|side| (from + side, to + side));
    if map.is_flat() && mobility.size == 1 {
        // The same answer, from tags alone. This loop is most of what a body on `Path` costs.
        let (kinds, cells) = (map.kinds(), map.cells());
        let is_open =
            |index: usize| !kinds[usize::from(cells[index])].tags.meets(mobility.blocked_by);
        return lines.all(|line| is_passable(line, |_, cell| map.index(cell).is_some_and(is_open)));
    }
    lines.all(|line| is_passable(line, |left, cell| mobility.can_enter_from(map, left, cell)))
}

/// `admits` says whether a cell can be entered from one that the line has just left.
#[inline(always)]
fn is_passable((from, to): (Vec2, Vec2), admits: impl Fn(IVec2, IVec2) -> bool) -> bool {
    for (left, cell) in crossings(from, to) {
        let through_a_corner = (left.x != cell.x) & (left.y != cell.y);
        let sides = || admits(left, left.with_y(cell.y)) && admits(left, left.with_x(cell.x));
        if !admits(left, cell) || (through_a_corner && !sides()) {
            return false;
        }
    }
    true
}
