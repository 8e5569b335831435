//! Straight lines over the map.

use std::cmp::Ordering;

use glam::{IVec2, Vec2};
use sidle_format::{Map, TagSet, cell_of};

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
pub(crate) fn crossings(from: Vec2, to: Vec2) -> impl Iterator<Item = (IVec2, IVec2)> {
    let (mut cell, end) = (cell_of(from), cell_of(to));
    // Between cell centres these products are exact, so sight is the same both ways.
    let (from, span) = (from.as_dvec2(), (to.as_dvec2() - from.as_dvec2()).abs());
    std::iter::from_fn(move || {
        let (left, step) = (cell, (end - cell).signum());
        let to_edge = (cell.as_dvec2() + step.as_dvec2() / 2.0 - from).abs();
        cell += match (step.x, step.y, (to_edge.x * span.y).total_cmp(&(to_edge.y * span.x))) {
            (0, 0, _) => return None,
            (0, ..) | (_, 0, _) | (.., Ordering::Equal) => step,
            (x, _, Ordering::Less) => IVec2::new(x, 0),
            (_, y, Ordering::Greater) => IVec2::new(0, y),
        };
        Some((left, cell))
    })
}
