//! For whom each condition holds.

use glam::{DVec2, IVec2, Vec2};
use sidle_format::{
    Compass, Condition, Heading, Mobility, Number, Quantity, Span, Target, Watch, cell_of,
};

use super::Batch;
use crate::compile::Timer;
use crate::model::{Directions, EdgeState, Elapsed, Facts, Footing, Location, RowMask};
use crate::world::walker::Walker;

/// Time is compared in billionths of a tick, where it is exact.
const TICK: u64 = Number::UNIT as u64;

/// A range, with room for the rounding of positions, so that 3.1 is within 2.1 of 1.
pub(super) fn reach(range: Number) -> f64 {
    range.to_f64() + 1e-5
}

impl Batch<'_, '_, '_, '_> {
    /// Those of some members for whom it holds. The others don't read it, and so make no draw.
    #[inline]
    pub fn holds(&mut self, condition: &Condition, among: RowMask) -> RowMask {
        if among.is_empty() {
            return among;
        }
        let outside = self.take_lacking();
        let held = self.judge(condition, among);
        held.without(self.lacking.replace(outside))
    }

    fn judge(&mut self, condition: &Condition, among: RowMask) -> RowMask {
        let (world, map) = (self.world, self.world.library.map());

        let duration = |seconds: Number| seconds.in_ticks(world.library.level.tick_rate());
        let with = |facts: Facts| among & RowMask::of(self.rows.facts, facts);
        let is_box = self.mode.motor.is_side_on();
        match condition {
            Condition::Grounded if is_box => {
                among.such_that(|row| matches!(self.footing(row), Footing::Ground | Footing::Actor))
            }
            Condition::Ledge if is_box => among.such_that(|row| self.is_at_ledge(row)),
            Condition::OnTile(tag) if is_box => {
                among.such_that(|row| self.is_on_tagged(row, tag.id))
            }
            Condition::CanReach(target) if is_box => self.boxes_that_reach(target, among),
            Condition::Blocked => with(Facts::BLOCKED),
            Condition::Moved => with(Facts::MOVED),
            Condition::AtEdge => with(Facts::AT_EDGE),
            Condition::Grounded => {
                among.such_that(|row| self.is_on_ground(row) || self.is_on_an_actor(row))
            }
            Condition::Arrived => self.arrivals(among),
            Condition::Touches(tag) => with(Facts::TOUCHED)
                .such_that(|row| world.touches.felt_by(self.rows.entities[row]).meets(tag.id)),
            Condition::TailTouches(tag) => among.such_that(|row| {
                world.run.encounters.touched_by_tail_of(self.rows.actors[row].id).meets(tag.id)
            }),
            Condition::After(seconds) => {
                let duration = self.numbers(seconds, among, duration);
                let waited = self.waits();
                among.such_that(|row| waited(row) >= duration(row))
            }
            Condition::Every(seconds) => {
                let period = self.numbers(seconds, among, duration);
                let spent = self.clocks(self.span());
                among.such_that(|row| {
                    let ticks = spent(row).ticks;
                    ticks > 0 && u64::from(ticks) * TICK % period(row) < TICK
                })
            }
            Condition::Steps(count) => {
                let count = self.numbers(count, among, Number::truncated);
                let spent = self.clocks(self.span());
                among.such_that(|row| i64::from(spent(row).steps) >= count(row))
            }
            Condition::InState(states) => {
                among.when(states.iter().any(|state| state.id == self.mode.state))
            }
            Condition::Finished => among & self.finished.when(!self.in_until),
            Condition::Within { range, of } => {
                let squared = self.numbers(range, among, |range| reach(range) * reach(range));
                self.about(of, among, |row, _, gap| gap.length_squared() <= squared(row))
            }
            Condition::InBox { x, y, of } => {
                let (x, y) = (self.numbers(x, among, reach), self.numbers(y, among, reach));
                self.about(of, among, |row, _, gap| {
                    (gap.x.abs() <= x(row)) & (gap.y.abs() <= y(row))
                })
            }
            Condition::Sees { range, arc, of, width } => {
                self.in_sight(range, of, among, |row, at| {
                    self.is_in_arc(row, at, arc) && self.has_room_to(row, at, width)
                })
            }
            Condition::InLine { range, of } => {
                self.in_sight(range, of, among, |row, at| cell_of(at).cmpeq(self.cell(row)).any())
            }
            Condition::FacedBy(target) => {
                self.about(target, among, |_, spot, gap| gap.dot(spot.facing.as_dvec2()) < 0.0)
            }
            Condition::Free(heading) => self.free(heading, among),
            Condition::Ledge => among.when(!map.is_flat()).such_that(|row| {
                let (mobility, here) = (self.mode.mobility(), self.cell(row));
                let ahead = mobility.neighbour(map, here, self.facing(row));
                mobility.admits(map, ahead)
                    && mobility.ground(map, ahead) < mobility.ground(map, here)
            }),
            Condition::OnTile(tag) => among.such_that(|row| {
                let is_tagged = |cell| map.tile(cell).is_some_and(|tile| tile.tags.meets(tag.id));
                match self.mode.size {
                    1 => is_tagged(self.cell(row)),
                    _ => self.mode.mobility().square(self.cell(row)).any(is_tagged),
                }
            }),
            Condition::CanReach(target) => {
                let mobility = self.mobilities(self.mode.movement.is_diagonal());
                let goal = self.goals(target, among);
                let radius = self.by_params(|row| self.radius(row));
                let mut pathfinder = self.pathfinder();
                among.such_that(|row| {
                    goal(row).is_some_and(|(_, goal)| match radius(row) {
                        Some(radius) => pathfinder.disc_can_reach(
                            mobility(row),
                            self.foothold(row, radius),
                            radius,
                            goal,
                        ),
                        None => pathfinder.can_reach(mobility(row), self.cell(row), goal),
                    })
                })
            }
            Condition::Chance(share) => among.such_that(|row| {
                let share = self.number(row, share).billionths();
                let draw = self
                    .blackboard(row)
                    .map(|it| it.stream.draw(|stream| stream.below(Number::UNIT as usize)));
                draw.is_some_and(|draw| (draw as i64) < share)
            }),
            Condition::Signal(signal) => {
                let is_heard = |by| !world.run.signals.heard(signal.id, by).is_empty();
                if is_heard(None) {
                    return among;
                }
                let told = among.when(world.run.signals.is_told(signal.id));
                told.such_that(|row| is_heard(Some(self.rows.actors[row].id)))
            }
            Condition::Pressed(button) => {
                world.note_input(|usage| usage.note_button(button.id));
                among.when(world.run.controls.buttons.contains(&button.id))
            }
            Condition::Held(button) => {
                world.note_input(|usage| usage.note_button(button.id));
                among.when(world.run.controls.is_down(button.id))
            }
            Condition::Cleared(tag) => among.when(world.is_cleared(tag.id)),
            Condition::AtLeast(a, b) => {
                let (a, b) = (self.quantities(a, among), self.quantities(b, among));
                among.such_that(|row| a(row) >= b(row))
            }
            Condition::Is(formula) => {
                among.such_that(self.numbers(formula, among, |value| value != Number::ZERO))
            }
            Condition::Always => among,
            Condition::All(parts) => parts.iter().fold(among, |left, part| self.holds(part, left)),
            Condition::Any(parts) => (parts.iter())
                .fold(RowMask::NONE, |held, part| held | self.holds(part, among.without(held))),
            Condition::Not(inner) => among.without(self.holds(inner, among)),
            Condition::Becomes(edge) => among.such_that(|row| {
                let edges = self.blackboard(row).map_or(&[][..], |blackboard| &blackboard.edges);
                edges.get(edge.id.index()) == Some(&EdgeState::Rising)
            }),
            Condition::Custom { name, .. } => among
                .such_that(|row| matches!(self.answer(row, name.id), super::custom::Answer::Holds)),
        }
    }

    /// Reads the insides of those `Becomes` that are `due`. The first of them has the id `first`.
    pub fn watch(&mut self, watches: &[Watch], first: usize, due: impl Fn(&Watch) -> bool) {
        for (index, watch) in (first..).zip(watches).filter(|(_, watch)| due(watch)) {
            self.in_until = watch.in_until;
            let held = self.holds(&watch.condition, self.members);
            for row in self.members {
                let Some(blackboard) = self.blackboard_mut(row) else { continue };
                if blackboard.edges.len() != first + watches.len() {
                    blackboard.edges.resize(first + watches.len(), EdgeState::Low);
                }
                blackboard.edges[index] = blackboard.edges[index].next(held.has(row));
            }
        }
        self.in_until = false;
    }

    #[inline(always)]
    fn span(&self) -> Span {
        if self.in_until { Span::Stage } else { Span::State }
    }

    #[inline(always)]
    pub(super) fn spent(&self, row: usize) -> Elapsed {
        self.clocks(self.span())(row)
    }

    /// The time that `After` goes by for each row, in billionths of a tick.
    #[inline(always)]
    fn waits(&self) -> impl Fn(usize) -> u64 {
        let spent = self.clocks(self.span());
        let staged = if self.in_until { &*self.rows.blackboards } else { &[] };
        move |row| {
            u64::from(spent(row).ticks) * TICK + staged.get(row).map_or(0, |it| it.leftover.into())
        }
    }

    /// Cuts each row's sleep short, so that it is awake on the next tick when a timer holds.
    pub fn cut_short(&self, timer: &Timer, among: RowMask, sleeps: &mut [u8; RowMask::ROWS]) {
        let tick_rate = self.world.library.level.tick_rate();
        let duration = self.numbers(&timer.seconds, among, |seconds| seconds.in_ticks(tick_rate));
        for row in among {
            let waited = match timer.repeats {
                true => u64::from(self.spent(row).ticks) * TICK % duration(row),
                false => self.waits()(row),
            };
            let ticks = duration(row).saturating_sub(waited + 1) / TICK;
            sleeps[row] = ticks.min(sleeps[row].into()) as u8;
        }
    }

    /// The time that a stage has over, if an `After` in its `until` has only just come to hold.
    /// It is at most a few ticks, so that stages that are too short to keep up run up no debt.
    pub fn leftover(&self, row: usize, until: &Condition) -> Option<u32> {
        match until {
            Condition::After(seconds) => {
                let duration =
                    self.try_number(row, seconds)?.in_ticks(self.world.library.level.tick_rate());
                let over = self.waits()(row).checked_sub(duration)?;
                (over < TICK || self.spent(row).ticks == 1).then(|| over.min(4 * TICK) as u32)
            }
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().find_map(|part| self.leftover(row, part))
            }
            Condition::Becomes(edge) => self.leftover(row, &edge.condition),
            _ => None,
        }
    }

    #[inline(always)]
    fn quantities(&self, quantity: &Quantity, among: RowMask) -> impl Fn(usize) -> Number {
        let (numbers, count) = match quantity {
            Quantity::Value(value) => (Some(self.numbers(value, among, |number| number)), 0),
            Quantity::Count(tag) => (None, self.world.roster.count(tag.id)),
        };
        move |row| numbers.as_ref().map_or(Number::whole(count as i32), |number| number(row))
    }

    /// Those who have the target, and pass a test of where it is and of the gap to there.
    #[inline(always)]
    fn about(
        &self,
        target: &Target,
        among: RowMask,
        mut test: impl FnMut(usize, Location, DVec2) -> bool,
    ) -> RowMask {
        let (spot, wraps) = (self.spots(target), self.wraps());
        among.such_that(|row| {
            spot(row).is_some_and(|spot| {
                let at = if wraps { self.short_way(row, spot.at) } else { spot.at };
                test(row, spot, self.gap(row, at))
            })
        })
    }

    #[inline]
    pub(super) fn gap(&self, row: usize, to: Vec2) -> DVec2 {
        to.as_dvec2() - self.pose(row).at.as_dvec2()
    }

    fn arrivals(&mut self, among: RowMask) -> RowMask {
        let mut arrived = RowMask::NONE;
        if self.in_arrived {
            return arrived;
        }
        self.in_arrived = true;
        self.targets_of_move(among, &mut |batch, target, among| {
            let radius = batch.by_params(|row| batch.radius(row));
            arrived |= batch.about(target, among, |row, spot, _| match radius(row) {
                Some(_) if batch.mode.motor.is_side_on() => batch.has_box_arrived(row, spot),
                Some(radius) => spot.at.distance_squared(batch.pose(row).at) <= radius * radius,
                None => batch.gap_to_cell(row, cell_of(spot.at)) == IVec2::ZERO,
            });
        });
        self.in_arrived = false;
        arrived
    }

    #[inline(never)]
    fn free(&mut self, heading: &Heading, among: RowMask) -> RowMask {
        let mut ways = [Directions::NONE; RowMask::ROWS];
        self.first_directions(heading, among, &mut ways);
        let climb = self.by_params(|row| self.climb(row));
        among
            .such_that(|row| ways[row].next().is_some_and(|way| self.is_free(row, way, climb(row))))
    }

    #[inline]
    fn is_free(&self, row: usize, direction: Compass, climb: f32) -> bool {
        let (world, mode, entity) = (self.world, self.mode, self.rows.entities[row]);
        if mode.motor.is_side_on() {
            return self.fits_beside(row, direction);
        }
        let tail = (mode.has_tail && mode.motor.occupies_cells())
            .then(|| world.queries.tails.get(entity).ok());
        let walker = Walker {
            entity,
            cell: self.cell(row),
            mobility: Mobility { climb, ..mode.mobility() },
            feet: Some(self.pose(row).height),
            vacating: tail.flatten().and_then(|(.., tail)| Some(tail.segments.back()?.cell())),
            meets_bodies: mode.meets_bodies || !mode.motor.occupies_cells(),
        };
        if walker.meets_bodies {
            world.space.colliders.refresh(world.queries, world.library);
        }
        let place = self.pose(row).at + direction.offset().as_vec2();
        walker.look(direction, world.library.map(), world.space).free
            && self.ask_host(row, |space, me| space.is_free(me, place)) != Some(false)
    }
}
