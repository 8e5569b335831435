//! The host's own entities, which actors chase, see and touch.

use bevy_ecs::prelude::*;
use sidle_format::TagSet;

use crate::compile::Library;
use crate::model::{Pose, PreviousPose, Run, Tags};
use crate::persist::draft;
use crate::world::caches::Caches;
use crate::world::queries::IsGuest;

pub(crate) type Guests =
    QueryState<(Entity, &'static Tags, &'static Pose, Option<&'static mut PreviousPose>), IsGuest>;

/// Counts the host's own entities, notes where each begins the tick, and says whether there are any.
pub(super) fn count_guests(world: &mut World, guests: &mut Guests) -> bool {
    let (mut counts, mut all, mut new) = ([0; 64], TagSet::NONE, Vec::new());
    for (entity, &Tags(tags), &pose, before) in guests.iter_mut(world) {
        tags.indexes().for_each(|tag| counts[tag] += 1);
        all |= tags;
        match before {
            Some(mut before) => before.0 = pose,
            None => new.push((entity, PreviousPose(pose))),
        }
    }
    world.resource_mut::<Caches>().roster.guests = (all != TagSet::NONE).then_some(counts);
    if !new.is_empty() {
        world.insert_batch(new);
    }
    if all != TagSet::NONE {
        world.resource_mut::<Run>().seen |= all;
        let known = world.resource::<Library>().tables.guests;
        if known | all != known {
            draft::mark_stale(world);
        }
    }
    all != TagSet::NONE
}
