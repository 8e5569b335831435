//! Line of sight, and the cells that a straight line crosses.

use std::hint::select_unpredictable;

use glam::{DVec2, IVec2, Vec2};
use sidle_format::{Map, TagSet, Tile, cell_of, limits};

/// Whether no `"wall"` tile lies between two points. A line may graze one corner, but not pass between two.
pub(crate) fn is_clear(map: &Map, from: Vec2, to: Vec2) -> bool {
    let is_wall = |cell| map.tile(cell).is_some_and(|tile| tile.tags.meets(TagSet::WALL));
    let end = cell_of(to);
    // Off the map there is nothing more to be in the way.
    let mut crossings = crossings(from, to).take_while(|&(_, cell)| map.index(cell).is_some());
    crossings.all(|(left, cell)| {
        let squeezed = is_wall(IVec2::new(left.x, cell.y)) && is_wall(IVec2::new(cell.x, left.y));
        (cell == end || !is_wall(cell)) && !(squeezed && left.x != cell.x && left.y != cell.y)
    })
}

/// Each cell that a line leaves, and the one that it enters: a diagonal one where it goes through a corner.
#[inline]
pub(crate) fn crossings(from: Vec2, to: Vec2) -> impl Iterator<Item = (IVec2, IVec2)> {
    let (mut cell, end) = (cell_of(from), cell_of(to));
    // Between cell centres these products are exact, so sight is the same both ways.
    let (from, span) = (from.as_dvec2(), (to.as_dvec2() - from.as_dvec2()).abs());
    let step = (end - cell).signum();
    // How far along the line it leaves a column or a row, as bits that sort as that does. The last it never leaves.
    let exit = move |axis: usize, line: i32| {
        let to_edge = (f64::from(line) + f64::from(step[axis]) / 2.0 - from[axis]).abs();
        if line == end[axis] { u64::MAX } else { (to_edge * span[1 - axis]).to_bits() }
    };
    let (mut across, mut down) = (exit(0, cell.x), exit(1, cell.y));
    // A step ahead, so that choosing the next edge needn't wait for arithmetic.
    let mut after = (exit(0, cell.x + step.x), exit(1, cell.y + step.y));
    std::iter::from_fn(move || {
        let (left, goes_across, goes_down) = (cell, across <= down, down <= across);
        if left == end {
            return None;
        }
        (cell.x, across) =
            select_unpredictable(goes_across, (cell.x + step.x, after.0), (cell.x, across));
        (cell.y, down) =
            select_unpredictable(goes_down, (cell.y + step.y, after.1), (cell.y, down));
        after = (exit(0, cell.x + step.x), exit(1, cell.y + step.y));
        Some((left, cell))
    })
}

/// Whether a disc could go along a line that [`is_clear`], and overlap no `"wall"` tile. As for
/// the line, the cells at the two ends don't count.
pub(crate) fn is_clear_for_disc(map: &Map, from: Vec2, to: Vec2, radius: f32) -> bool {
    if !map.tags().meets(TagSet::WALL) {
        return true;
    }
    // One that only brushes a wall gets by.
    let radius = f64::from(radius.min(limits::RADIUS as f32) - Tile::SLACK);
    let ends = [cell_of(from), cell_of(to)];
    let (from, span) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
    let (first, last) = map.corners();
    let reach = radius + 0.5;
    let around = |a: f64, b: f64, axis: usize| {
        first[axis].max((a.min(b) - reach).ceil() as i32)
            ..=last[axis].min((a.max(b) + reach) as i32)
    };
    around(from.y, from.y + span.y, 1).all(|y| {
        // Where the line comes within reach of this row, and where it leaves.
        let [a, b] = [(-reach, 0.0), (reach, 1.0)].map(|(edge, level)| {
            let share = if span.y == 0.0 { level } else { (f64::from(y) + edge - from.y) / span.y };
            from.x + span.x * share.clamp(0.0, 1.0)
        });
        around(a, b, 0).map(|x| IVec2::new(x, y)).all(|cell| {
            !map.tile(cell).is_some_and(|tile| tile.tags.meets(TagSet::WALL))
                || ends.contains(&cell)
                || gap_to_cell(from - cell.as_dvec2(), span) >= radius
        })
    })
}

/// How near a line comes to the cell at the origin, if it doesn't cross it. That is at an end, or by a corner.
fn gap_to_cell(from: DVec2, span: DVec2) -> f64 {
    let to_cell = |point: DVec2| (point.abs() - 0.5).max(DVec2::ZERO).length();
    let to_line = |corner: DVec2| {
        let share = (corner - from).dot(span) / span.length_squared().max(f64::MIN_POSITIVE);
        corner.distance(from + span * share.clamp(0.0, 1.0))
    };
    let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)].map(DVec2::from);
    corners.map(to_line).into_iter().fold(to_cell(from).min(to_cell(from + span)), f64::min)
}
