//! Carries over who has been held up, and the plans that clear jams.

use glam::{IVec2, Vec2};
use sidle_format::cell_of;

use super::form::{SavedItinerary, SavedJams, SavedWait};
use crate::model::{ActorId, Delay, Itinerary, Jams, Stay, Visit, Wait};

impl SavedJams {
    pub fn of(Jams { waits, stays, plans }: &Jams, index: impl Fn(ActorId) -> usize) -> Self {
        let wait = |&Wait { actor, delay, fewest, rounds }: &Wait| SavedWait {
            actor: index(actor),
            delay: delay.0,
            fewest,
            rounds,
        };
        let itinerary = |Itinerary { actor, goal, visits }: &Itinerary| SavedItinerary {
            actor: index(*actor),
            goal: *goal,
            visits: visits.iter().map(|&Visit { cell, turn }| (cell, turn)).collect(),
        };
        Self {
            waits: waits.iter().map(wait).collect(),
            stays: stays
                .iter()
                .map(|&Stay { actor, at, ticks }| (index(actor), at, ticks))
                .collect(),
            plans: plans.iter().map(|plan| plan.iter().map(itinerary).collect()).collect(),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = Vec2> {
        let cells = self
            .plans
            .iter()
            .flatten()
            .flat_map(|it| it.visits.iter().map(|it| it.0).chain([it.goal]));
        cells.map(|cell| cell.as_vec2()).chain(self.stays.iter().map(|it| it.1))
    }

    pub fn import(&self, new_ids: &[Option<ActorId>], shift: impl Fn(Vec2) -> Vec2) -> Jams {
        let shifted = |cell: IVec2| cell_of(shift(cell.as_vec2()));
        let id = |index: usize| *new_ids.get(index)?;
        let wait = |&SavedWait { actor, delay, fewest, rounds }: &SavedWait| {
            Some(Wait { actor: id(actor)?, delay: Delay(delay), fewest, rounds })
        };
        let itinerary = |SavedItinerary { actor, goal, visits }: &SavedItinerary| {
            let visits = visits.iter().map(|&(cell, turn)| Visit { cell: shifted(cell), turn });
            Some(Itinerary { actor: id(*actor)?, goal: shifted(*goal), visits: visits.collect() })
        };
        let stay = |&(actor, at, ticks)| Some(Stay { actor: id(actor)?, at: shift(at), ticks });
        let mut jams = Jams {
            stays: self.stays.iter().filter_map(stay).collect(),
            waits: self.waits.iter().filter_map(wait).collect(),
            plans: self.plans.iter().map(|it| it.iter().filter_map(itinerary).collect()).collect(),
        };
        // An edit may have changed the order of actors.
        jams.waits.sort_by_key(|it| it.actor);
        jams.stays.sort_by_key(|it| it.actor);
        jams
    }
}
