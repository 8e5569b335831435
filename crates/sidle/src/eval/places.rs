//! The targets that are worked out from another: `Offset` and `Spot`.

use glam::{DVec2, IVec2, Vec2};
use sidle_format::{Compass, Condition, Heading, Outline, Target, Value, cell_of, limits};

use super::targets::Found;
use super::{Batch, Bearing, SingleActor};
use crate::model::{Directions, Pose, RowMask};
use crate::world::room::Placement;

/// Room for the rounding of positions, as `Within` has.
const SLACK: f64 = 1e-5;

/// The cells from `beyond` to `range` away from a place.
pub(super) struct Ring<'t> {
    pub near: &'t Target,
    pub range: &'t Value,
    pub beyond: &'t Value,
}

impl<'a, 'w, 's> Batch<'_, 'a, 'w, 's> {
    /// The one direction of a row's heading; zero if it has none. `None` if a target is missing.
    pub(super) fn direction(&self, row: usize, heading: &Heading) -> Option<Vec2> {
        if is_straight(heading) {
            return self.straight(row, heading);
        }
        self.stand_in(row, |me| {
            let mut batch = self.for_stand_in(me);
            let mut bearing = [Bearing::NONE];
            if batch.mode.motor.turns_freely() {
                batch.bearings(heading, None, RowMask::FIRST, &mut bearing);
            } else {
                let mut ways = [Directions::NONE];
                batch.first_directions(heading, RowMask::FIRST, &mut ways);
                bearing[0].direction = ways[0].next().map_or(Vec2::ZERO, Compass::unit);
            }
            batch.take_lacking().is_empty().then_some(bearing[0].direction)
        })
    }

    /// The same, for a heading that [`is_straight`].
    pub(super) fn straight(&self, row: usize, heading: &Heading) -> Option<Vec2> {
        let Pose { at, facing, .. } = *self.pose(row);
        let toward = |target| {
            Some(Bearing::between(at, self.short_way(row, self.locate(row, target)?.at)).direction)
        };
        match heading {
            Heading::Toward(target) => toward(target),
            Heading::Away(target) => toward(target).map(|way| -way),
            Heading::Rotate(inner, degrees) => {
                let way = self.straight(row, inner)?;
                Some(super::bearings::turned(way, self.try_number(row, degrees)?))
            }
            plain => match plain.eighths_from_facing() {
                Some(eighths) => Some((0..eighths / 2).fold(facing, |way, _| way.perp())),
                None => plain.absolute().map(Compass::unit),
            },
        }
    }

    /// Lends a copy of an actor, to read words for. It keeps nothing but the draws that they make.
    fn stand_in<T>(&self, row: usize, read: impl FnOnce(&mut SingleActor) -> T) -> T {
        let mut copy = self.blackboard(row).cloned();
        let result = read(&mut SingleActor {
            entity: self.rows.entities[row],
            actor: self.rows.actors[row],
            pose: *self.pose(row),
            facts: self.rows.facts[row],
            finished: self.finished.has(row),
            blackboard: copy.as_mut(),
        });
        if let Some((own, copy)) = self.blackboard(row).zip(copy) {
            own.stream.set(copy.stream.get());
        }
        result
    }

    fn for_stand_in<'q>(&'q self, me: &'q mut SingleActor) -> Batch<'q, 'a, 'w, 's> {
        let mut batch = self.world.single(me);
        batch.in_until = self.in_until;
        batch.in_player = self.in_player.clone();
        batch.in_spot = self.in_spot;
        // `Arrived` would look for the very target that is being worked out.
        batch.in_arrived = true;
        batch
    }

    #[inline(never)]
    pub(super) fn spot(
        &self,
        row: usize,
        Ring { near, range, beyond }: Ring,
        condition: &Condition,
        least: Option<&Value>,
    ) -> Option<Found> {
        // Only the level's `player` can put one inside another.
        if self.in_spot {
            return None;
        }
        let centre = self.locate(row, near)?.at.as_dvec2();
        let range = self.try_number(row, range)?.to_f64().min(limits::SPOT_RANGE.into()) + SLACK;
        let beyond = (self.try_number(row, beyond)?.to_f64() - SLACK).max(0.0);
        let (world, map) = (self.world, self.world.library.map());
        world.space.colliders.refresh(world.queries, world.library);
        // A big actor is tried a cell at a time, since its own cells are free to it.
        let on_grid = self.mode.motor.occupies_cells();
        let outline = if on_grid { Outline::Square(1) } else { self.outline(row) };
        let placement =
            Placement::of(self.rows.entities[row], self.mode, self.physique(row), outline);
        let is_free = |cell: IVec2| {
            let is_own = |cell| on_grid && self.gap_to_cell(row, cell) == IVec2::ZERO;
            self.mode
                .mobility()
                .square(cell)
                .all(|part| is_own(part) || placement.fits(part.as_vec2(), map, world.space))
        };
        // Under `wrap` the ring reaches halfway round the map, so it holds no cell twice.
        let middle = cell_of(centre.as_vec2());
        let corners = match self.wraps() && map.index(middle).is_some() {
            true => (middle - map.size() / 2, middle + (map.size() - 1) / 2),
            false => map.corners(),
        };
        self.stand_in(row, |me| {
            let mut best: Option<(f64, IVec2)> = None;
            let mut inner = beyond;
            // The nearest is most often near, so that search widens by stages.
            while best.is_none() && inner < range {
                let outer = if least.is_some() { range } else { range.min(2.0 * inner + 4.0) };
                for (cell, squared) in cells_between(centre, inner, outer, corners) {
                    let cell = map.wrapped(cell);
                    let is_beaten = |score| {
                        best.is_some_and(|(best, at)| (best, at.y, at.x) <= (score, cell.y, cell.x))
                    };
                    if (least.is_none() && is_beaten(squared)) || !is_free(cell) {
                        continue;
                    }
                    me.pose = Pose {
                        at: cell.as_vec2(),
                        height: self.mode.mobility().ground(map, cell),
                        ..me.pose
                    };
                    let mut there = self.for_stand_in(me);
                    there.in_spot = true;
                    if there.holds(condition, RowMask::FIRST).is_empty() {
                        continue;
                    }
                    let score = match least {
                        Some(least) => there.try_number(0, least).map(|score| score.to_f64()),
                        None => Some(squared),
                    };
                    if let Some(score) = score.filter(|&score| !is_beaten(score)) {
                        best = Some((score, cell));
                    }
                }
                inner = outer;
            }
            best.map(|(_, cell)| Found::place(cell.as_vec2()))
        })
    }
}

/// Whether a heading is one direction, at any angle, whatever the actor's body.
pub(super) fn is_straight(heading: &Heading) -> bool {
    match heading {
        Heading::Rotate(inner, _) => is_straight(inner),
        Heading::Toward(_) | Heading::Away(_) => true,
        other => other.plain(Compass::North).is_some(),
    }
}

/// The cells between two corners that are at least `inner` from a place, and less than `outer`. They
/// come in reading order, each with the square of its distance.
fn cells_between(
    centre: DVec2,
    inner: f64,
    outer: f64,
    (first, last): (IVec2, IVec2),
) -> impl Iterator<Item = (IVec2, f64)> {
    let first = first.max(cell_of((centre - outer).as_vec2()));
    let last = last.min(cell_of((centre + outer).as_vec2()));
    (first.y..=last.y)
        .flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
        .map(move |cell| (cell, centre.distance_squared(cell.as_dvec2())))
        .filter(move |(_, squared)| (inner * inner..outer * outer).contains(squared))
}
