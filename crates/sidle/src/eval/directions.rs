//! What each heading means on the grid: directions to try, best first.

use glam::{DVec2, Vec2};
use sidle_format::{Compass, Heading, Target, Value, cell_of};

use super::bearings::turned;
use super::places::is_straight;
use super::{Batch, Bearing};
use crate::model::{Directions, RowMask, straight, toward};

/// By how near each neighbour is to a target, but with `back` last.
#[inline]
fn closest<const WAYS: usize>(gap: DVec2, back: Compass) -> Directions {
    // The bits of a number that isn't negative sort as the number does, and leave the top one free.
    Directions::by_key::<WAYS>(|way| {
        u64::from(way == back) << 63 | gap.distance_squared(way.offset().as_dvec2()).to_bits()
    })
}

/// The nearest way that a step may take. Halfway between two of four, it has both, as a diagonal does.
fn nearest(direction: Vec2, diagonal: bool) -> Directions {
    let size = direction.abs();
    let leading = if diagonal {
        size.cmpge(Vec2::ZERO)
    } else {
        size.cmpge(Vec2::splat(size.max_element() - 1e-6))
    };
    toward(Compass::nearest(Vec2::select(leading, direction, Vec2::ZERO)), diagonal)
}

impl Batch<'_, '_, '_, '_> {
    /// Sets each row's list to one whose first is the direction that a heading means to `Face`, `Free` and the like.
    pub fn first_directions(
        &mut self,
        heading: &Heading,
        among: RowMask,
        lists: &mut [Directions],
    ) {
        let mut unturned = heading;
        while let Heading::Rotate(inner, _) = unturned {
            unturned = inner;
        }
        let is_plain = unturned.plain(Compass::North).is_some();
        among.for_each(|row| lists[row] = Directions::NONE);
        self.add_directions(heading, is_plain || self.mode.movement.is_diagonal(), among, lists);
    }

    /// Adds a heading's directions to the end of each row's list.
    pub fn add_directions(
        &mut self,
        heading: &Heading,
        diagonal: bool,
        among: RowMask,
        lists: &mut [Directions],
    ) {
        use Heading::*;
        let world = self.world;
        match heading {
            _ if among.is_empty() => {}
            Forward | Back | Left | Right | North | NorthEast | East | SouthEast | South
            | SouthWest | West | NorthWest => {
                add(among, lists, |row| toward(heading.plain(self.facing(row)), diagonal));
            }
            Input => {
                world.note_input(|usage| usage.note_stick(diagonal));
                let ways = toward(Compass::nearest(world.run.controls.stick), diagonal);
                add(among, lists, |_| ways);
            }
            Steer { .. } => {
                world.note_input(|usage| usage.turns = true);
                add(among, lists, |row| {
                    toward(self.press(row).or(Some(self.facing(row))), diagonal)
                });
            }
            Toward(target) => self.add_straight(target, 1, diagonal, among, lists),
            Away(target) => self.add_straight(target, -1, diagonal, among, lists),
            Closest(target) => {
                let spot = self.spots(target);
                add(among, lists, |row| {
                    let Some(spot) = spot(row) else { return Directions::NONE };
                    let gap = self.gap(row, spot.at) - f64::from(self.mode.size - 1) / 2.0;
                    let back = self.facing(row).opposite();
                    if diagonal { closest::<8>(gap, back) } else { closest::<4>(gap, back) }
                });
            }
            Path(target) => {
                let (goal, mobility) = (self.goals(target, among), self.mobilities(diagonal));
                let mut pathfinder = self.pathfinder();
                add(among, lists, |row| match goal(row) {
                    Some((_, goal)) => pathfinder.first_steps(mobility(row), self.cell(row), goal),
                    None => Directions::NONE,
                });
            }
            Flee(target) if world.library.map().is_open() => {
                self.add_straight(target, -1, diagonal, among, lists);
            }
            Flee(target) => {
                let (threats, mobility) = (self.places(target, among), self.mobilities(diagonal));
                let mut pathfinder = self.pathfinder();
                add(among, lists, |row| match threats[row] {
                    Some(at) => pathfinder.steps_away(mobility(row), self.cell(row), cell_of(at)),
                    None => Directions::NONE,
                });
            }
            Random | Wander => add(among, lists, |row| {
                let last = matches!(heading, Wander).then(|| self.facing(row).opposite());
                if diagonal { self.shuffled::<8>(row, last) } else { self.shuffled::<4>(row, last) }
            }),
            FirstFree(headings) => {
                headings
                    .iter()
                    .for_each(|heading| self.add_directions(heading, diagonal, among, lists));
            }
            If(condition, then, otherwise) => {
                let these = self.holds(condition, among);
                self.add_directions(then, diagonal, these, lists);
                self.add_directions(otherwise, diagonal, among.without(these), lists);
            }
            Rotate(inner, degrees) => self.add_rotated(inner, degrees, diagonal, among, lists),
            Blend(_)
            | Orbit(_)
            | Separate { .. }
            | Align { .. }
            | Cohere { .. }
            | Custom { .. } => {
                let mut bearings = [Bearing::NONE; RowMask::ROWS];
                self.bearings(heading, None, among, &mut bearings);
                add(among, lists, |row| {
                    toward(Compass::nearest(bearings[row].direction), diagonal)
                });
            }
        }
    }

    /// A heading that gives several directions has each of them turned.
    #[inline(never)]
    fn add_rotated(
        &mut self,
        heading: &Heading,
        degrees: &Value,
        diagonal: bool,
        among: RowMask,
        lists: &mut [Directions],
    ) {
        let mut bearings = [Bearing::NONE; RowMask::ROWS];
        let mut ways = [Directions::NONE; RowMask::ROWS];
        if is_straight(heading) {
            self.bearings(heading, None, among, &mut bearings);
        } else {
            self.add_directions(heading, diagonal, among, &mut ways);
        }
        let degrees = self.numbers(degrees, among, |degrees| degrees);
        for row in among {
            for way in ways[row].map(Compass::unit).chain([bearings[row].direction]) {
                lists[row].append(nearest(turned(way, degrees(row)), diagonal));
            }
        }
    }

    /// The first press that waits for `Steer`.
    #[inline]
    pub(super) fn press(&self, row: usize) -> Option<Compass> {
        self.blackboard(row)?.presses.front().copied()
    }

    /// `sign` is 1 to go toward the target, and -1 to go away.
    fn add_straight(
        &self,
        target: &Target,
        sign: i32,
        diagonal: bool,
        among: RowMask,
        lists: &mut [Directions],
    ) {
        let is_same = self.is_common(target) && !self.wraps();
        let goal = self
            .each(is_same, |row| Some(cell_of(self.short_way(row, self.locate(row, target)?.at))));
        let mobility = self.mode.mobility();
        add(among, lists, |row| {
            goal(row).map_or(Directions::NONE, |goal| {
                straight((goal - mobility.nearest_covered(self.cell(row), goal)) * sign, diagonal)
            })
        });
    }

    /// In a random order, but for `last`.
    #[inline]
    fn shuffled<const WAYS: usize>(&mut self, row: usize, last: Option<Compass>) -> Directions {
        let mut ways: [Compass; WAYS] = std::array::from_fn(|index| Compass::TIE_ORDER[index]);
        if let Some(blackboard) = self.blackboard_mut(row) {
            blackboard.stream.draw(|stream| stream.shuffle(&mut ways));
        }
        let last = last.filter(|last| WAYS == 8 || !last.is_diagonal());
        let others = ways.into_iter().map(|way| Some(way).filter(|&way| Some(way) != last));
        Directions::distinct(others.chain([last]))
    }
}

#[inline(always)]
fn add(among: RowMask, lists: &mut [Directions], mut more: impl FnMut(usize) -> Directions) {
    for row in among {
        lists[row].append(more(row));
    }
}
