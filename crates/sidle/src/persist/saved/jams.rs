//! Carries over who has been held up, and the plans that clear jams.

use glam::IVec2;

use super::form::{SavedItinerary, SavedJams, SavedWait};
use crate::model::{ActorId, Delay, Itinerary, Jams, Visit, Wait};

impl SavedJams {
    pub fn of(Jams { waits, plans }: &Jams, index: impl Fn(ActorId) -> usize) -> Self {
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
            plans: plans.iter().map(|plan| plan.iter().map(itinerary).collect()).collect(),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> {
        self.plans.iter().flatten().flat_map(|it| it.visits.iter().map(|it| it.0).chain([it.goal]))
    }

    pub fn import(&self, new_ids: &[Option<ActorId>], shifted: impl Fn(IVec2) -> IVec2) -> Jams {
        let id = |index: usize| *new_ids.get(index)?;
        let wait = |&SavedWait { actor, delay, fewest, rounds }: &SavedWait| {
            Some(Wait { actor: id(actor)?, delay: Delay(delay), fewest, rounds })
        };
        let itinerary = |SavedItinerary { actor, goal, visits }: &SavedItinerary| {
            let visits = visits.iter().map(|&(cell, turn)| Visit { cell: shifted(cell), turn });
            Some(Itinerary { actor: id(*actor)?, goal: shifted(*goal), visits: visits.collect() })
        };
        let mut jams = Jams {
            waits: self.waits.iter().filter_map(wait).collect(),
            plans: self.plans.iter().map(|it| it.iter().filter_map(itinerary).collect()).collect(),
        };
        // An edit may have changed the order of actors.
        jams.waits.sort_by_key(|it| it.actor);
        jams
    }
}
