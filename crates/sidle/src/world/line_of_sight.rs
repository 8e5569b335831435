//! Line of sight, and the cells that a straight line crosses.

use std::hint::select_unpredictable;

use glam::{DVec2, IVec2, Vec2};
use sidle_format::{Map, TagSet, Tile, cell_of, limits};

use super::wall_actors::WallActors;

/// What can be in the way of one viewer.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub map: &'a Map,
    pub wall_actors: &'a WallActors,
    /// A line that leaves the map comes in at the other side.
    pub wraps: bool,
}

impl Sight<'_> {
    /// Whether no wall lies between two points, nor any ground above the line between two `heads`
    /// there. A line may graze one corner, but not pass between two.
    #[inline]
    pub fn is_clear(self, from: Vec2, to: Vec2, heads: Option<[f32; 2]>) -> bool {
        let map = self.map;
        let ends = [cell_of(from), cell_of(to)];
        let rises = |cell: IVec2, heads| {
            let ground = map.height(self.wrapped(cell));
            ground > lowest_over(cell, from, to, heads) + Tile::SLACK
        };
        let hides = |cell| self.is_wall(cell, ends) || heads.is_some_and(|it| rises(cell, it));
        // Off the map there is nothing more to be in the way.
        let is_inside = |cell: IVec2| match map.is_open() {
            true => !self.wall_actors.is_empty() && map.clamp(cell) == cell,
            false => map.index(cell).is_some() || (self.wraps && self.is_beside_map(cell)),
        };
        crossings(from, to).take_while(|&(_, cell)| is_inside(cell)).all(|(left, cell)| {
            let is_squeezed = || hides(left.with_y(cell.y)) && hides(left.with_x(cell.x));
            let through_a_corner = left.x != cell.x && left.y != cell.y;
            (cell == ends[1] || !hides(cell)) && !(through_a_corner && is_squeezed())
        })
    }

    /// Whether a disc could go along a line that [is clear](Self::is_clear), and overlap no wall. As for
    /// the line, the cells at the two ends don't count.
    pub fn is_clear_for_disc(self, from: Vec2, to: Vec2, radius: f32) -> bool {
        if !self.map.tags().meets(TagSet::WALL) && self.wall_actors.is_empty() {
            return true;
        }
        // One that only brushes a wall gets by.
        let radius = f64::from(radius.min(limits::RADIUS as f32) - Tile::SLACK);
        let ends = [cell_of(from), cell_of(to)];
        let (from, span) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
        let (first, last) = self.map.corners();
        let beyond = if self.wraps { self.map.size() } else { IVec2::ZERO };
        let (first, last) = (first - beyond, last + beyond);
        let reach = radius + 0.5;
        let around = |a: f64, b: f64, axis: usize| {
            first[axis].max((a.min(b) - reach).ceil() as i32)
                ..=last[axis].min((a.max(b) + reach) as i32)
        };
        around(from.y, from.y + span.y, 1).all(|y| {
            // Where the line comes within reach of this row, and where it leaves.
            let [a, b] = [(-reach, 0.0), (reach, 1.0)].map(|(edge, level)| {
                let share =
                    if span.y == 0.0 { level } else { (f64::from(y) + edge - from.y) / span.y };
                from.x + span.x * share.clamp(0.0, 1.0)
            });
            around(a, b, 0).map(|x| IVec2::new(x, y)).all(|cell| {
                !self.is_wall(cell, ends)
                    || ends.contains(&cell)
                    || gap_to_cell(from - cell.as_dvec2(), span) >= radius
            })
        })
    }

    /// A wall actor at either of a line's `ends` isn't in its own way.
    #[inline]
    fn is_wall(self, cell: IVec2, ends: [IVec2; 2]) -> bool {
        let cell = self.wrapped(cell);
        self.map.tile(cell).is_some_and(|tile| tile.tags.meets(TagSet::WALL))
            || (!self.wall_actors.is_empty()
                && self.wall_actors.hides(cell, ends.map(|end| self.wrapped(end))))
    }

    #[inline]
    fn wrapped(self, cell: IVec2) -> IVec2 {
        if self.wraps { self.map.wrapped(cell) } else { cell }
    }

    fn is_beside_map(self, cell: IVec2) -> bool {
        (cell - self.map.clamp(cell)).abs().cmple(self.map.size()).all()
    }
}

/// The least height of a line between two `heads`, where it crosses a cell.
fn lowest_over(cell: IVec2, from: Vec2, to: Vec2, heads: [f32; 2]) -> f32 {
    let (centre, span) = (cell.as_dvec2() - from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for axis in (0..2).filter(|&axis| span[axis] != 0.0) {
        let [a, b] = [-0.5, 0.5].map(|edge| (centre[axis] + edge) / span[axis]);
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    let [start, end] = heads.map(f64::from);
    (start + (end - start) * if start < end { enters } else { leaves }) as f32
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
