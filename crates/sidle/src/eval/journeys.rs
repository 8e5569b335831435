//! A step's directions, with a note of where `Path` is taking it, for giving way.

use sidle_format::{Heading, Target, cell_of};

use super::Batch;
use super::targets::Found;
use crate::model::{Directions, Goal, Location, RowMask};

impl Batch<'_, '_, '_, '_> {
    /// Sets the directions of those whose step is due, and their journeys' goals.
    pub fn set_out(
        &mut self,
        heading: &Heading,
        diagonal: bool,
        among: RowMask,
        lists: &mut [Directions],
    ) {
        match heading {
            _ if among.is_empty() => {}
            Heading::Path(target) => self.set_out_for(target, diagonal, among, lists),
            Heading::If(condition, then, otherwise) => {
                let these = self.holds(condition, among);
                self.set_out(then, diagonal, these, lists);
                self.set_out(otherwise, diagonal, among.without(these), lists);
            }
            _ => {
                among.for_each(|row| self.aim(row, None));
                self.add_directions(heading, diagonal, among, lists);
            }
        }
    }

    fn set_out_for(
        &mut self,
        target: &Target,
        diagonal: bool,
        among: RowMask,
        lists: &mut [Directions],
    ) {
        // All are found first, since a `Spot` may ask for a path.
        let goals = self.goals_of_journeys(target, among);
        among.for_each(|row| self.aim(row, goals[row]));
        let mobility = self.mobilities(diagonal);
        let mut pathfinder = self.world.space.paths.pathfinder(self.world.library.map());
        for row in among {
            if let Some(goal) = goals[row] {
                lists[row] = pathfinder.first_steps(mobility(row), self.cell(row), goal.cell);
            }
        }
    }

    fn goals_of_journeys(&self, target: &Target, among: RowMask) -> [Option<Goal>; RowMask::ROWS] {
        let is_same = self.world.scenery.is_none() && self.is_common(target);
        let goal = self.each(is_same, |row| {
            let Found { location: Location { at, .. }, actor } = self.resolve(row, target)?;
            let at = if self.world.scenery.is_some() { self.way_to(row, at)? } else { at };
            Some(Goal { cell: cell_of(at), is_actor: actor.is_some() })
        });
        let mut goals = [None; RowMask::ROWS];
        among.for_each(|row| goals[row] = goal(row));
        goals
    }

    pub fn aim(&mut self, row: usize, goal: Option<Goal>) {
        if let Some(blackboard) = self.blackboard_mut(row)
            && (goal.is_some() || blackboard.journey.is_some())
        {
            blackboard.journey.get_or_insert_default().aim_at(goal);
        }
    }
}
