//! Whether a body can go in a straight line.

use glam::{IVec2, Vec2};
use sidle_format::{Compass, Map, Mobility, Number, cell_of};

use super::cost::speed;
use crate::world::line_of_sight::crossings;

/// Whether a disc's centre and both its sides get from one point to another.
#[inline]
pub(super) fn is_open(map: &Map, mobility: Mobility, from: Vec2, radius: f32, to: Vec2) -> bool {
    // A body that slides along a wall must not count as scraping it.
    let half_width = radius.min(0.5) * 0.98;
    let is_simple = map.is_flat() && mobility.size == 1;
    let verdict = is_simple.then(|| scan(map, mobility, from, half_width, to)).flatten();
    verdict.unwrap_or_else(|| trace(map, mobility, from, half_width, to))
}

/// Follows each of the three lines from cell to cell.
#[inline(never)]
pub(super) fn trace(map: &Map, mobility: Mobility, from: Vec2, half_width: f32, to: Vec2) -> bool {
    let side = (to - from).normalize_or_zero().perp() * half_width;
    let admits = |left, cell| mobility.can_enter_from(map, left, cell);
    // The sides are the likelier to fail.
    [side, -side, Vec2::ZERO].into_iter().all(|side| {
        crossings(from + side, to + side).all(|(left, cell)| {
            let through_a_corner = (left.x != cell.x) & (left.y != cell.y);
            let sides = || admits(left, left.with_y(cell.y)) && admits(left, left.with_x(cell.x));
            admits(left, cell) && (!through_a_corner || sides())
        })
    })
}

/// The same answer on a flat map, from one pass over the band between the lines. `None` if a wall
/// is so near the band's edge or its ends that only [`trace`] can tell.
#[inline]
pub(super) fn scan(
    map: &Map,
    mobility: Mobility,
    from: Vec2,
    half_width: f32,
    to: Vec2,
) -> Option<bool> {
    /// More than rounding can move a line on the largest map.
    const DOUBT: f64 = 0.002;
    // Here x is the axis along which the line goes further.
    let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
    let [from, to] = [from, to].map(|at| if is_steep { Vec2::new(at.y, at.x) } else { at });
    let (from, to, half_width) = (from.as_dvec2(), to.as_dvec2(), f64::from(half_width));
    let size = map.size();
    let (size, strides) = match is_steep {
        true => (IVec2::new(size.y, size.x), IVec2::new(size.x, 1)),
        false => (size, IVec2::new(1, size.x)),
    };
    let (low, high) = (from.min(to), from.max(to));
    let is_inside = low.min_element() >= 0.0 && high.cmple((size - 1).as_dvec2()).all();
    if !is_inside || high.x - low.x < 0.5 {
        return None;
    }
    let slope = (to.y - from.y) / (to.x - from.x);
    let widening = half_width * (1.0 + slope * slope).sqrt();
    let reach = widening + 0.5 + 0.5 * slope.abs();
    // How far the sides' ends lie beyond the centre's, along x, and half a cell.
    let overhang = half_width * slope.abs() + 0.5 + DOUBT;
    let (kinds, cells) = (map.kinds(), map.cells());
    // The loop is in fixed point, since a cast from a float is slow.
    let fixed = |value: f64| (value * (1_u64 << 32) as f64) as i64;
    let whole = |value: i64| (value >> 32) as i32;
    let (low, high, overhang) = (fixed(low.x), fixed(high.x), fixed(overhang));
    let first = whole(low - overhang) + 1;
    let between = whole(low + overhang) + 1..whole(high - overhang - 1) + 1;
    let mut middle = fixed(from.y + (f64::from(first) - from.x) * slope);
    let (slope, outer, inner) = (fixed(slope), fixed(reach + DOUBT), fixed(reach - DOUBT));
    let mut is_sure = true;
    for x in first..(whole(high + overhang) + 1).min(size.x) {
        for y in (whole(middle - outer) + 1).max(0)..(whole(middle + outer) + 1).min(size.y) {
            let kind = cells[(x * strides.x + y * strides.y) as usize];
            if kinds[usize::from(kind)].tags.meets(mobility.blocked_by) {
                if between.contains(&x) && ((i64::from(y) << 32) - middle).abs() < inner {
                    return Some(false);
                }
                is_sure = false;
            }
        }
        middle += slope;
    }
    is_sure.then_some(true)
}

/// Whether a line enters no tile that is slower than this.
#[inline]
pub(super) fn keeps_pace(map: &Map, from: Vec2, to: Vec2, least: Number) -> bool {
    map.is_even() || crossings(from, to).all(|(_, cell)| speed(map, cell) >= least)
}

/// Whether steps that keep close to a line lead along it. No path on even ground is then shorter.
pub(super) fn can_step_along(map: &Map, mobility: Mobility, from: Vec2, to: Vec2) -> bool {
    let (start, span) = (cell_of(from), cell_of(to) - cell_of(from));
    let mut cell = start;
    steps_along(span).all(|offset| {
        let from = cell;
        cell += offset;
        Compass::of_offset(offset).is_some_and(|way| mobility.step(map, from, way).is_some())
    })
}

/// Bresenham's line. Of two cells that are as near to it, it takes the further on.
pub(super) fn steps_along(span: IVec2) -> impl Iterator<Item = IVec2> {
    let steps = span.abs().max_element();
    let mut error = IVec2::splat(steps / 2);
    (0..steps).map(move |_| {
        error += span.abs();
        let carry = IVec2::from(error.cmpge(IVec2::splat(steps)));
        error -= carry * steps;
        carry * span.signum()
    })
}
