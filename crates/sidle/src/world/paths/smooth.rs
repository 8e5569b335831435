//! Path smoothing: turns a path from cell to cell into one that a body can take in straight lines.

use std::hint::select_unpredictable;

use glam::{IVec2, Vec2};
use sidle_format::{Compass, Map, Mobility, Number, cell_of};

use super::cost::{open_distance, speed, time};
use super::flow_field::NEAR;
use super::goal::{Arrival, Goal};
use super::straight::{can_step_along, is_open, keeps_pace};
use super::{FirstSteps, Pathfinder};

/// The cells of the path ahead that a body considers heading straight for.
const LOOKAHEAD: [usize; 8] = [1, 2, 3, 5, 8, 12, 18, 27];
/// One that flees looks only so far.
const FLEEING_LOOKAHEAD: usize = 8;
/// A body of more cells across than this is led as if it had only so many.
const WIDEST: u8 = 8;

/// A disc, as paths see it. One that is wider than a cell is led by the first cell of a square that holds it.
#[derive(Clone, Copy)]
struct Traveller {
    mobility: Mobility,
    at: Vec2,
    radius: f32,
    /// From the first cell's centre to the square's.
    shift: f32,
}

impl Traveller {
    #[inline]
    fn new(map: &Map, mobility: Mobility, at: Vec2, radius: f32) -> Self {
        let narrow = Self { mobility, at, radius, shift: 0.0 };
        if radius <= 0.5 {
            return narrow;
        }
        let side = (1..WIDEST).find(|&side| f32::from(side) >= 2.0 * radius).unwrap_or(WIDEST);
        let mobility = Mobility { size: side, wraps: false, ..mobility };
        let shift = f32::from(side - 1) / 2.0;
        let (at, radius) = (at - shift, radius - shift);
        // Where no square fits, it must first find its way out.
        let has_room = mobility.admits(map, cell_of(at))
            || mobility.directions().any(|way| mobility.step(map, cell_of(at), way).is_some());
        if has_room { Self { mobility, at, radius, shift } } else { narrow }
    }

    #[inline]
    fn can_go(self, map: &Map, to: Vec2, pace: Number) -> bool {
        is_open(map, self.mobility, self.at, self.radius, to) && keeps_pace(map, self.at, to, pace)
    }

    /// The step whose cell is nearest to another.
    #[inline]
    fn step_toward(cell: IVec2, ways: FirstSteps, end: IVec2) -> Option<IVec2> {
        // The change in squared distance, and then reading order. Trying all eight takes no branch.
        let gap = cell - end;
        let rank = |(bit, way): (usize, Compass)| {
            let step = way.offset();
            let rank = (2 * gap + step).dot(step) * 16 + (step.y + 1) * 4 + step.x + 1;
            select_unpredictable(ways.0 >> bit & 1 == 1, rank, i32::MAX)
        };
        let best = Compass::TIE_ORDER.into_iter().enumerate().map(rank).fold(i32::MAX, i32::min);
        (!ways.is_empty()).then(|| cell + IVec2::new(best & 3, best >> 2 & 3) - 1)
    }

    /// The furthest of a path's points that it can go straight to. It cuts across no slower ground.
    #[inline]
    fn furthest(self, map: &Map, mut path: impl Iterator<Item = (Vec2, bool)>) -> Option<Vec2> {
        let (mut aim, _) = path.next()?;
        let pace = speed(map, cell_of(aim));
        for (step, (point, is_last)) in (2..=LOOKAHEAD[LOOKAHEAD.len() - 1]).zip(path) {
            if !map.is_even() && speed(map, cell_of(point)) != pace {
                break;
            }
            if is_last || LOOKAHEAD.contains(&step) {
                if !self.can_go(map, point, pace) {
                    break;
                }
                aim = point;
            }
        }
        if keeps_pace(map, self.at, aim, pace) {
            return Some(aim);
        }
        // A diagonal step would clip a slow tile's corner, so it goes by the other side.
        let (cell, next) = (cell_of(self.at), cell_of(aim));
        let sides = [cell.with_x(next.x), cell.with_y(next.y)];
        let side = sides.into_iter().find(|&side| side != cell && speed(map, side) >= pace);
        Some(side.map_or(aim, |side| side.as_vec2()))
    }
}

impl Pathfinder<'_> {
    /// The furthest point on the path to `goal` that a disc can go straight to. With no path that
    /// it fits through, that is on the way to the nearest cell that it can reach and come back from.
    #[inline]
    pub fn aim(&mut self, mobility: Mobility, from: Vec2, radius: f32, goal: Vec2) -> Option<Vec2> {
        if self.map.is_open() {
            return Some(goal);
        }
        let origin = self.origin.as_vec2();
        let (disc, end) =
            (Traveller::new(self.map, mobility, from - origin, radius), goal - origin);
        let exact = match disc.mobility.size {
            1 => self.aim_exactly(disc, end),
            _ => self.aim_wide(disc, end),
        };
        let aim = exact.or_else(|| self.aim_near(disc, end))?;
        Some(if aim == end { goal } else { aim + origin })
    }

    /// Whether a disc has a path that it fits through.
    pub fn disc_can_reach(
        &mut self,
        mobility: Mobility,
        from: Vec2,
        radius: f32,
        goal: IVec2,
    ) -> bool {
        let disc = Traveller::new(self.map, mobility, from - self.origin.as_vec2(), radius);
        self.can_reach(disc.mobility, cell_of(disc.at) + self.origin, goal)
    }

    /// The direction in which a disc flees, if any is better than staying.
    pub fn bearing_away(
        &mut self,
        mobility: Mobility,
        from: Vec2,
        radius: f32,
        threat: Vec2,
    ) -> Option<Vec2> {
        let (map, away) = (self.map, (from - threat).normalize_or_zero());
        let [from, threat] = [from, threat].map(|at| at - self.origin.as_vec2());
        let disc = Traveller::new(map, mobility, from, radius);
        let field = self.escape(Goal::covering(disc.mobility, cell_of(threat)))?;
        let ahead = disc.at + away * FLEEING_LOOKAHEAD as f32;
        let onward =
            |&cell: &IVec2| Traveller::step_toward(cell, field.ways(map, cell), cell_of(ahead));
        let path = std::iter::successors(onward(&cell_of(disc.at)), onward).take(FLEEING_LOOKAHEAD);
        let aim = disc.furthest(map, path.map(|cell| (cell.as_vec2(), false)))?;
        // Cells only come near to the straight line, so it takes that where it can.
        let straight = disc.at + away * (aim - disc.at).dot(away);
        let is_straight = (aim - disc.at).dot(away) > 2.0
            && straight.distance(aim) < 1.0
            && is_open(map, disc.mobility, disc.at, disc.radius, straight);
        if is_straight { Some(away) } else { (aim - disc.at).try_normalize() }
    }

    /// Of the squares that cover the goal, it makes for the one that is most nearly centred on it.
    #[inline(never)]
    fn aim_wide(&mut self, disc: Traveller, goal: Vec2) -> Option<Vec2> {
        let Traveller { mobility, shift, .. } = disc;
        let squares = mobility.square(cell_of(goal) - i32::from(mobility.size - 1));
        let end = (squares.filter(|&cell| mobility.admits(self.map, cell)))
            .min_by_key(|cell| cell.as_vec2().distance_squared(goal - shift).to_bits())?;
        let Some(aim) = self.aim_exactly(disc, end.as_vec2()) else {
            let aim = self.follow(disc, Goal::covering(mobility, cell_of(goal)), None)?;
            return Some(if cell_of(aim) == cell_of(disc.at) { goal } else { aim + shift });
        };
        let is_centred = (goal - shift - aim).abs().max_element() <= 0.5;
        let has_come = aim == end.as_vec2() && (is_centred || cell_of(disc.at) == end);
        Some(if has_come { goal } else { aim + shift })
    }

    #[inline]
    fn aim_exactly(&mut self, disc: Traveller, point: Vec2) -> Option<Vec2> {
        let (map, cell, end) = (self.map, cell_of(disc.at), cell_of(point));
        let goal = Goal { cell: end, arrival: Arrival::Exact, mobility: disc.mobility };
        // A long, clear run needs no search.
        let is_clear_run = || {
            cell.chebyshev_distance(end) > NEAR
                && map.is_even()
                && map.index(end).is_some()
                && self.field().is_none_or(|field| field.goal != goal)
                && can_step_along(map, disc.mobility, disc.at, point)
                && disc.can_go(map, point, Number::ONE)
        };
        if cell == end || is_clear_run() {
            return Some(point);
        }
        self.follow(disc, goal, Some(point))
    }

    #[inline(never)]
    fn aim_near(&mut self, disc: Traveller, point: Vec2) -> Option<Vec2> {
        let (cell, end) = (cell_of(disc.at), cell_of(point));
        let goal = self.nearest_goal(disc.mobility, cell, end)?;
        let aim = self.follow(disc, goal, None)?;
        let is_beside = cell_of(aim) == cell
            && !self.steps_into_wall_actor(disc.mobility, cell, end).is_empty();
        Some(if is_beside { point } else { aim + disc.shift })
    }

    /// The path ends at `point`, or else at the centre of its last cell.
    fn follow(&mut self, disc: Traveller, goal: Goal, point: Option<Vec2>) -> Option<Vec2> {
        let (map, start) = (self.map, cell_of(disc.at));
        let ways = self.ways(goal, start)?;
        let Some(first) = ({ ways }).next() else { return Some(start.as_vec2()) };
        // From there it took a search for each neighbour, and a later one may have started afresh.
        let is_in_wall = !disc.mobility.admits(map, start);
        // Where the path is no longer than on open floor, nothing need be in between.
        if let Some(point) = point {
            let next = start + first.offset();
            if is_in_wall {
                self.ways(goal, next)?;
            }
            let distance =
                self.field()?.distance(map, next).saturating_add(time(map, start, first));
            if distance == open_distance(disc.mobility, start, goal.cell)
                && disc.can_go(map, point, Number::ONE)
            {
                return Some(point);
            }
        }
        let end = map.clamp(goal.cell);
        let mut next = Traveller::step_toward(start, ways, end);
        if is_in_wall {
            self.ways(goal, next?)?;
        }
        let field = self.field()?;
        let path = std::iter::from_fn(|| {
            let cell = next?;
            next = Traveller::step_toward(cell, field.ways(cell)?, end);
            Some((point.filter(|_| next.is_none()).unwrap_or(cell.as_vec2()), next.is_none()))
        });
        disc.furthest(map, path)
    }
}
