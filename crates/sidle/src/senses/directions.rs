//! What each heading means on the grid: directions to try, best first.

use glam::IVec2;
use sidle_format::{Compass, Heading, Target, cell_of};

use super::Mind;
use crate::actor::Directions;

/// The directions of a heading that depends on the facing alone, which can be tabled at load.
pub(crate) fn fixed_directions(
    heading: &Heading,
    facing: Compass,
    diagonal: bool,
) -> Option<Directions> {
    let mut directions = Directions::NONE;
    match heading {
        Heading::FirstFree(headings) => {
            for heading in headings {
                directions.extend(fixed_directions(heading, facing, diagonal)?);
            }
        }
        plain => add(&mut directions, plain.plain(facing)?, diagonal),
    }
    Some(directions)
}

/// A four-way step tries a diagonal's vertical part, then its horizontal one.
fn add(directions: &mut Directions, direction: impl Into<Option<Compass>>, diagonal: bool) {
    match direction.into() {
        Some(aslant) if aslant.is_diagonal() && !diagonal => directions.extend(aslant.parts()),
        direction => directions.extend(direction),
    }
}

/// The longer axis, vertical on a tie, then the other unless it is level.
fn add_straight(directions: &mut Directions, gap: IVec2, diagonal: bool) {
    directions.extend(Compass::of_offset(gap).filter(|_| diagonal));
    let axes = if gap.x.abs() > gap.y.abs() { [IVec2::X, IVec2::Y] } else { [IVec2::Y, IVec2::X] };
    directions.extend(axes.into_iter().filter_map(|axis| Compass::of_offset(gap * axis)));
}

impl Mind<'_, '_, '_, '_> {
    pub fn directions(&mut self, heading: &Heading, diagonal: bool) -> Directions {
        let mut directions = Directions::NONE;
        self.add_directions(&mut directions, heading, diagonal);
        directions
    }

    /// The one direction that a heading means to `Face`, `Free` and the like.
    pub fn first_direction(&mut self, heading: &Heading) -> Option<Compass> {
        let diagonal = self.mode.movement.is_diagonal();
        heading.plain(self.facing()).or_else(|| self.directions(heading, diagonal).next())
    }

    fn add_directions(&mut self, directions: &mut Directions, heading: &Heading, diagonal: bool) {
        use Heading::*;
        let mut ways = Compass::TIE_ORDER;
        let ways = &mut ways[..if diagonal { 8 } else { 4 }];
        match heading {
            Forward | Back | Left | Right | North | NorthEast | East | SouthEast | South
            | SouthWest | West | NorthWest => {
                directions
                    .extend(fixed_directions(heading, self.facing(), diagonal).unwrap_or_default());
            }
            Input => {
                self.world.heed(|heed, _| heed.note_stick(diagonal));
                add(directions, Compass::nearest(self.world.run.controls.stick), diagonal);
            }
            Steer { .. } => {
                self.world.heed(|heed, _| heed.turns = true);
                let way = self.memory.presses.front().copied().unwrap_or(self.facing());
                add(directions, way, diagonal);
            }
            Toward(target) => add_straight(directions, self.cells_to(target), diagonal),
            Away(target) => add_straight(directions, -self.cells_to(target), diagonal),
            Closest(target) => {
                let Some(spot) = self.locate(target) else { return };
                let (gap, back) =
                    (spot.at.as_dvec2() - self.pose.at.as_dvec2(), self.facing().opposite());
                // The bits of a number that isn't negative sort as the number does.
                ways.sort_by_key(|&way| {
                    (way == back, gap.distance_squared(way.offset().as_dvec2()).to_bits())
                });
                directions.extend(ways.iter().copied());
            }
            Path(target) => {
                let Some(goal) = self.waypoint_to(target) else { return };
                let (map, going, from) =
                    (self.world.library.map(), self.going(diagonal), self.cell());
                directions.extend(self.world.space.paths.first_steps(
                    map,
                    going,
                    from,
                    cell_of(goal),
                ));
            }
            Random | Wander => {
                self.memory.stream.shuffle(ways);
                let last = matches!(heading, Wander)
                    .then(|| self.facing().opposite())
                    .filter(|back| ways.contains(back));
                directions
                    .extend(ways.iter().copied().filter(|&way| Some(way) != last).chain(last));
            }
            FirstFree(headings) => headings
                .iter()
                .for_each(|heading| self.add_directions(directions, heading, diagonal)),
            If(condition, then, otherwise) => {
                let branch = if self.holds(condition) { then } else { otherwise };
                self.add_directions(directions, branch, diagonal);
            }
            Blend(_)
            | Orbit(_)
            | Separate { .. }
            | Align { .. }
            | Cohere { .. }
            | Custom { .. } => {
                let nearest = Compass::nearest(self.bearing(heading, 0.0).direction);
                add(directions, nearest, diagonal);
            }
        }
    }

    /// Zero where the target is missing.
    fn cells_to(&mut self, target: &Target) -> IVec2 {
        self.locate(target).map_or(IVec2::ZERO, |spot| cell_of(spot.at) - self.cell())
    }
}
