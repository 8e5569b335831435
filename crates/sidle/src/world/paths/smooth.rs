//! Path smoothing: turns a path from cell to cell into one that a body can take in straight lines.

use glam::{IVec2, Vec2};
use sidle_format::{Compass, Map, Mobility, Number, cell_of};

use super::cost::{open_distance, speed, time};
use super::flow_field::NEAR;
use super::goal::{Arrival, Goal};
use super::leeway::{KeptAim, Leeway, Premises};
use super::straight::{Band, Sweep, doubt, keeps_pace};
use super::{FirstSteps, Pathfinder};

/// The cells of the path ahead that a body considers heading straight for, after the first: a bit for each.
const LOOKAHEAD: u32 = 1 << 2 | 1 << 3 | 1 << 5 | 1 << 8 | 1 << 12 | 1 << 18 | 1 << 27;
/// One that flees looks only so far.
const FLEEING_REACH: u32 = 8;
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
}

/// The step whose cell is nearest to another.
#[inline(always)]
fn step_toward(cell: IVec2, ways: FirstSteps, end: IVec2) -> Option<IVec2> {
    const STEPS: [IVec2; 8] = {
        let (mut steps, mut bit) = ([IVec2::ZERO; 8], 0);
        while bit < 8 {
            steps[bit] = Compass::TIE_ORDER[bit].offset();
            bit += 1;
        }
        steps
    };
    // The change in squared distance, and then reading order.
    let rank = |bit: u32| {
        let step = STEPS[bit as usize % 8];
        (2 * (cell - end) + step).dot(step) * 16 + (step.y + 1) * 4 + step.x + 1
    };
    // There are seldom more than two, and it takes no branch to try one twice.
    let last = ways.0.checked_ilog2()?;
    let mut best = rank(ways.0.trailing_zeros()).min(rank(last));
    let mut others = ways.0 & (ways.0 - 1) & !(1 << last);
    while others != 0 {
        best = best.min(rank(others.trailing_zeros()));
        others &= others - 1;
    }
    Some(cell + IVec2::new(best & 3, best >> 2 & 3) - 1)
}

/// The furthest point of a path that a disc can go straight to. It cuts across no slower ground.
/// The path goes from `first` by `onward`, and if it has an `end`, that stands for its last cell.
#[inline(always)]
fn furthest(
    sweep: &mut Sweep,
    first: IVec2,
    mut onward: impl FnMut(IVec2) -> Option<IVec2>,
    end: impl Fn(IVec2) -> Option<Vec2>,
    lookahead: u32,
) -> Vec2 {
    let (map, from, mut next) = (sweep.map, sweep.from, onward(first));
    let mut aim = if next.is_none() { end(first) } else { None }.unwrap_or(first.as_vec2());
    let pace = if map.is_even() { Number::ONE } else { speed(map, first) };
    for step in 2..=lookahead.ilog2() {
        let Some(cell) = next.filter(|&cell| map.is_even() || speed(map, cell) == pace) else {
            break;
        };
        next = onward(cell);
        let last = if next.is_none() { end(cell) } else { None };
        if last.is_some() || lookahead >> step & 1 == 1 {
            let point = last.unwrap_or(cell.as_vec2());
            if !sweep.reaches(point, pace) {
                break;
            }
            aim = point;
        }
    }
    if (map.is_even() && map.is_flat()) || cell_of(aim) != first {
        return aim;
    }
    // A diagonal step could clip the corner of a slow tile or of a pit, and then it goes by the other side.
    let (cell, mobility) = (cell_of(from), sweep.mobility);
    let sides = [cell.with_x(first.x), cell.with_y(first.y)];
    let leads_on =
        |side| side == cell || map.is_flat() || mobility.can_enter_from(map, side, first);
    let has_pit = !sides.into_iter().all(leads_on);
    sweep.leeway.is_void |= !map.is_even();
    if !has_pit && keeps_pace(map, from, aim, pace) {
        return aim;
    }
    let is_better =
        |&side: &IVec2| side != cell && leads_on(side) && (has_pit || speed(map, side) >= pace);
    sides.into_iter().find(is_better).map_or(aim, |side| side.as_vec2())
}

impl Pathfinder<'_> {
    /// The furthest point on the path to `goal` that a disc can go straight to. With no path that
    /// it fits through, that is on the way to the nearest cell that it can reach and come back from.
    /// `asker` is any number that few others go by.
    #[inline]
    pub fn aim(
        &mut self,
        asker: u32,
        mobility: Mobility,
        from: Vec2,
        radius: f32,
        goal: Vec2,
    ) -> Option<Vec2> {
        if self.map.is_open() {
            return Some(goal);
        }
        let (map, origin, fields) = (self.map, self.origin.as_vec2(), self.fields()?);
        let (from, end) = (from - origin, goal - origin);
        let has_wall_actors = self.has_wall_actors();
        let premises = Premises { mobility, radius, has_wall_actors, changes: fields.changes };
        let mut slot = self.aims.slot(asker);
        if let Some(Some(kept)) = slot.as_deref()
            && kept.premises == premises
            && kept.leeway.allows(from, end, |to| Band::of_disc(map, from, radius, to))
        {
            fields.keep(kept.field);
            return Some(if kept.aim == kept.leeway.goal() { goal } else { kept.aim + origin });
        }
        let mut leeway = Leeway::new(from, end, doubt(map));
        let aim = self.find_aim(Traveller::new(map, mobility, from, radius), end, &mut leeway)?;
        if let Some(slot) = slot.as_deref_mut().filter(|_| !leeway.is_void && radius <= 0.5) {
            *slot = Some(KeptAim { premises, aim, field: self.latest, leeway });
        }
        Some(if aim == end { goal } else { aim + origin })
    }

    /// Says that so many bodies are about to [aim](Self::aim).
    pub fn expect(&self, askers: usize) {
        self.aims.expect(askers);
    }

    #[inline(never)]
    fn find_aim(&mut self, disc: Traveller, goal: Vec2, leeway: &mut Leeway) -> Option<Vec2> {
        self.prepare(disc.mobility)?;
        let exact = match disc.mobility.size {
            1 => self.aim_exactly(disc, goal, leeway),
            _ => self.aim_wide(disc, goal, leeway),
        };
        exact.or_else(|| self.aim_near(disc, goal, leeway))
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
        let threat = Goal::covering(disc.mobility, cell_of(threat));
        self.escape(threat)?;
        self.prepare(disc.mobility)?;
        let mut unused = Leeway::new(from, from, 0.0);
        let (field, mut sweep) = (self.fields()?.escape(threat)?, self.sweep(disc, &mut unused)?);
        let ahead = cell_of(disc.at + away * FLEEING_REACH as f32);
        let onward = |cell| step_toward(cell, field.ways(map, cell), ahead);
        let (first, lookahead) = (onward(cell_of(disc.at))?, LOOKAHEAD % (2 << FLEEING_REACH));
        let aim = furthest(&mut sweep, first, onward, |_| None, lookahead);
        // Cells only come near to the straight line, so it takes that where it can.
        let straight = disc.at + away * (aim - disc.at).dot(away);
        let is_straight = (aim - disc.at).dot(away) > 2.0
            && straight.distance(aim) < 1.0
            && sweep.reaches(straight, Number::ZERO);
        if is_straight { Some(away) } else { (aim - disc.at).try_normalize() }
    }

    /// Must come before a [sweep](Self::sweep).
    #[inline]
    fn prepare(&mut self, mobility: Mobility) -> Option<()> {
        if self.fields()?.obstructions(mobility).is_none() {
            let map = self.map;
            self.fields_mut()?.connectivity(map, mobility);
        }
        Some(())
    }

    #[inline(always)]
    fn sweep<'a>(&'a self, disc: Traveller, leeway: &'a mut Leeway) -> Option<Sweep<'a>> {
        let Traveller { mobility, at, radius, .. } = disc;
        let obstructions = self.fields()?.obstructions(mobility)?;
        Some(Sweep { map: self.map, obstructions, mobility, from: at, radius, leeway })
    }

    /// Of the squares that cover the goal, it makes for the one that is most nearly centred on it.
    #[inline(never)]
    fn aim_wide(&mut self, disc: Traveller, goal: Vec2, leeway: &mut Leeway) -> Option<Vec2> {
        let Traveller { mobility, shift, .. } = disc;
        let squares = mobility.square(cell_of(goal) - i32::from(mobility.size - 1));
        let end = (squares.filter(|&cell| mobility.admits(self.map, cell)))
            .min_by_key(|cell| cell.as_vec2().distance_squared(goal - shift).to_bits())?;
        let Some(aim) = self.aim_exactly(disc, end.as_vec2(), leeway) else {
            let aim = self.follow(disc, Goal::covering(mobility, cell_of(goal)), None, leeway)?;
            return Some(if cell_of(aim) == cell_of(disc.at) { goal } else { aim + shift });
        };
        let is_centred = (goal - shift - aim).abs().max_element() <= 0.5;
        let has_come = aim == end.as_vec2() && (is_centred || cell_of(disc.at) == end);
        Some(if has_come { goal } else { aim + shift })
    }

    #[inline]
    fn aim_exactly(&mut self, disc: Traveller, point: Vec2, leeway: &mut Leeway) -> Option<Vec2> {
        let (map, cell, end) = (self.map, cell_of(disc.at), cell_of(point));
        let goal = Goal { cell: end, arrival: Arrival::Exact, mobility: disc.mobility };
        // A long, clear run needs no search.
        let may_be_clear_run = cell.chebyshev_distance(end) > NEAR
            && map.is_even()
            && map.index(end).is_some()
            && self.field().is_none_or(|field| field.goal != goal);
        let mut clear_run = leeway.clone();
        if cell == end
            || (may_be_clear_run && self.sweep(disc, &mut clear_run)?.has_clear_run(point))
        {
            *leeway = clear_run;
            return Some(point);
        }
        self.follow(disc, goal, Some(point), leeway)
    }

    #[inline(never)]
    fn aim_near(&mut self, disc: Traveller, point: Vec2, leeway: &mut Leeway) -> Option<Vec2> {
        let (cell, end) = (cell_of(disc.at), cell_of(point));
        let goal = self.nearest_goal(disc.mobility, cell, end)?;
        // Whether it is beside a wall actor depends on more than the tiles.
        leeway.is_void = true;
        let aim = self.follow(disc, goal, None, leeway)?;
        let is_beside = cell_of(aim) == cell
            && !self.steps_into_wall_actor(disc.mobility, cell, end).is_empty();
        Some(if is_beside { point } else { aim + disc.shift })
    }

    /// The path ends at `point`, or else at the centre of its last cell.
    fn follow(
        &mut self,
        disc: Traveller,
        goal: Goal,
        point: Option<Vec2>,
        leeway: &mut Leeway,
    ) -> Option<Vec2> {
        let (map, start, end) = (self.map, cell_of(disc.at), self.map.clamp(goal.cell));
        let known = self.latest_ways(goal, start);
        let ways = known.or_else(|| self.ways(goal, start))?;
        let Some(first) = step_toward(start, ways, end) else { return Some(start.as_vec2()) };
        // From a wall it took a search for each neighbour, and a later one may have started afresh.
        if known.is_none() && !disc.mobility.admits(map, start) {
            self.ways(goal, first)?;
        }
        let (field, mut sweep) = (self.field()?, self.sweep(disc, leeway)?);
        // Where the path is no longer than on open floor, nothing need be in between.
        let step = time(map, start, Compass::of_offset(first - start)?);
        if let Some(point) = point
            && field.distance(map, first).saturating_add(step)
                == open_distance(disc.mobility, start, goal.cell)
            && sweep.reaches(point, Number::ONE)
        {
            return Some(point);
        }
        let onward = |cell| step_toward(cell, field.ways(cell)?, end);
        let last = |cell: IVec2| Some(point.unwrap_or(cell.as_vec2()));
        Some(furthest(&mut sweep, first, onward, last, LOOKAHEAD))
    }
}
