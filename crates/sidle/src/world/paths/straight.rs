//! Whether a body can go in a straight line.

use glam::{IVec2, Vec2, Vec2Swizzles, Vec3A};
use sidle_format::{Compass, Map, Mobility, Number, cell_of};

use super::cost::speed;
use super::leeway::{Clearance, Leeway};
use super::obstructions::Obstructions;
use crate::support::scalar::smaller;
use crate::world::line_of_sight::crossings;

/// Walls are looked for so far beyond a band, which is then the most [`Clearance`] that it has.
const SURVEYED: f32 = 0.6;

/// More than rounding can move a line on this map.
#[inline]
pub(super) fn doubt(map: &Map) -> f32 {
    (300 + map.size().max_element()) as f32 * 1e-6
}

/// The rectangle between the lines that a disc's two sides follow.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub from: Vec2,
    pub to: Vec2,
    /// Under half a cell, so that no wall fits between the sides.
    pub half_width: f32,
    pub doubt: f32,
}

/// What a band meets. Where it is sure, [`trace`] would say the same.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// Nothing but level floor of the usual speed.
    Plain(Clearance),
    /// This wall.
    Blocked(Vec2),
    /// Other ground, or a wall so near to its edge or its ends that only a trace can tell.
    Unsure,
}

impl Band {
    #[inline]
    pub fn of_disc(map: &Map, from: Vec2, radius: f32, to: Vec2) -> Self {
        // A body that slides along a wall must not count as scraping it.
        Self { from, to, half_width: smaller(radius, 0.5) * 0.98, doubt: doubt(map) }
    }

    /// Seeks an axis that separates it from each obstruction nearby: x, y or its normal.
    #[inline]
    pub fn scan(&self, map: &Map, mobility: Mobility, obstructions: &Obstructions) -> Verdict {
        let Self { from, to, half_width, doubt } = *self;
        let normal = (to - from).perp() / from.distance(to);
        let along_axes = |gap: Vec2| Vec3A::new(gap.x, gap.y, gap.dot(normal));
        let touching =
            Vec3A::new(0.5, 0.5, 0.5 * normal.abs().element_sum()) + (half_width + doubt);
        let most = Vec3A::splat(SURVEYED);
        let (mut start, mut end, mut is_sure, mut wall) = ([most; 2], most, true, None);
        let range = half_width + SURVEYED + 2.0 * doubt;
        let is_whole = obstructions.near_line(map, [from, to], range, |cell| {
            let [near, far] = [from, to].map(|end| along_axes(cell.as_vec2() - end));
            let is_ahead = near.cmpgt(Vec3A::ZERO);
            let beyond_end = Vec3A::select(is_ahead, far, -far) - touching;
            let room = near.abs() - touching;
            let room = Vec3A::select(beyond_end.cmpgt(Vec3A::ZERO), room, Vec3A::ZERO);
            let best = room.max_element();
            if best > 0.0 {
                let axis = room.cmpeq(Vec3A::splat(best));
                start[0] = start[0].min(Vec3A::select(axis & !is_ahead, room, most));
                start[1] = start[1].min(Vec3A::select(axis & is_ahead, room, most));
                end = end.min(Vec3A::select(axis, beyond_end, most));
                return Some(());
            }
            is_sure = false;
            let is_wall = (map.is_flat() && map.is_even()) || !mobility.admits(map, cell);
            wall = Some(cell.as_vec2()).filter(|&wall| is_wall && self.crosses(wall));
            (is_wall && wall.is_none()).then_some(())
        });
        match wall {
            Some(wall) => Verdict::Blocked(wall),
            None if is_sure && is_whole.is_some() && normal.is_finite() => {
                Verdict::Plain(Clearance { normal, start, end: end.min_element() })
            }
            None => Verdict::Unsure,
        }
    }

    /// Whether one of its sides surely enters the cell with this centre.
    #[inline]
    pub fn crosses(&self, cell: Vec2) -> bool {
        let Self { from, to, half_width, doubt } = *self;
        let way = (to - from) / from.distance(to);
        let reach = half_width + 0.5 * way.abs().element_sum() - doubt;
        let corner = ((to - from).abs() + 1.0) * 0.5 + way.yx().abs() * half_width;
        let is_in_box = ((cell - from) + (cell - to)).abs().cmplt(2.0 * corner).all();
        // A cell in its bounding box could also be behind an end, but then it would touch the disc there.
        let is_clear_of = |end: Vec2| {
            let (gap, margin) = ((cell - end).abs() - 0.5, half_width + 2.0 * doubt);
            gap.max(Vec2::ZERO).length_squared() > margin * margin
        };
        (way.perp_dot(cell - from).abs() < reach) & is_in_box & is_clear_of(from) & is_clear_of(to)
    }
}

/// A disc that is about to go in a straight line. It notes how far what it finds would hold.
pub(super) struct Sweep<'a> {
    pub map: &'a Map,
    pub obstructions: &'a Obstructions,
    pub mobility: Mobility,
    pub from: Vec2,
    pub radius: f32,
    pub leeway: &'a mut Leeway,
}

impl Sweep<'_> {
    /// Whether its centre and both its sides get to a point, over no tile that is slower than `pace`.
    #[inline(never)]
    pub fn reaches(&mut self, to: Vec2, pace: Number) -> bool {
        let (map, band) = (self.map, Band::of_disc(self.map, self.from, self.radius, to));
        match band.scan(map, self.mobility, self.obstructions) {
            Verdict::Blocked(wall) => {
                self.leeway.note_blocked(to, wall);
                false
            }
            Verdict::Plain(clearance) if pace <= Number::ONE => {
                self.leeway.note_open(to, clearance);
                true
            }
            _ => {
                self.leeway.is_void = true;
                trace(map, self.mobility, self.from, band.half_width, to)
                    && keeps_pace(map, self.from, to, pace)
            }
        }
    }

    /// Whether it reaches a point, and steps that keep close to the line lead there too. No path
    /// on even ground is then shorter.
    pub fn has_clear_run(&mut self, to: Vec2) -> bool {
        let (map, [start, end]) = (self.map, [self.from, to].map(cell_of));
        // The widest band covers every cell that such steps enter or pass.
        let steps = Band::of_disc(map, start.as_vec2(), 0.5, end.as_vec2());
        self.reaches(to, Number::ONE)
            && (matches!(steps.scan(map, self.mobility, self.obstructions), Verdict::Plain(_))
                || can_step_along(map, self.mobility, start, end))
    }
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

/// Whether a line enters no tile that is slower than this.
#[inline]
pub(super) fn keeps_pace(map: &Map, from: Vec2, to: Vec2, least: Number) -> bool {
    map.is_even() || crossings(from, to).all(|(_, cell)| speed(map, cell) >= least)
}

#[inline(never)]
pub(super) fn can_step_along(map: &Map, mobility: Mobility, start: IVec2, end: IVec2) -> bool {
    let mut cell = start;
    steps_along(end - start).all(|offset| {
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
