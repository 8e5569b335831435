//! Passes on what a step came up against, in the rare case that anyone cares.

use sidle_format::TagSet;

use super::step::{StepContext, Stepping};
use crate::compile::Library;
use crate::compile::palette::Occupant;
use crate::model::{Bump, Contact, Directions, Note, Obstacle};
use crate::world::Space;
use crate::world::walker::{StepProbe, Walker};

impl Stepping<'_> {
    /// Comes before the step, while the grid is still as the actor found it.
    #[cold]
    pub(super) fn report(
        self,
        walker: Walker,
        tries: Directions,
        library: &Library,
        space: &Space,
        context: &mut StepContext,
    ) {
        let probes =
            || tries.map(|direction| (direction, walker.look(direction, library.map(), space)));
        if self.followed {
            for (direction, probe) in probes().take_while(|(_, probe)| !probe.free) {
                context
                    .journal
                    .note(Note::Stopped(direction, obstacle(walker, probe, library, space)));
            }
        }
        match probes().find(|(_, probe)| probe.free) {
            // Whoever is there now may be about to swap cells with it.
            Some((_, entered)) => context.contacts.cells.push(entered.cell),
            None => self.bump_all(walker, tries, library, space, context),
        }
    }

    /// Notes what an actor that stayed put came up against, whichever motor it is on.
    pub fn bump_all(
        self,
        walker: Walker,
        tries: Directions,
        library: &Library,
        space: &Space,
        context: &mut StepContext,
    ) {
        for direction in tries {
            let ahead = walker.look(direction, library.map(), space);
            let sides = walker.beside(direction, library.map(), space);
            sides
                .chain([ahead])
                .for_each(|probe| self.bump(walker, probe, library, space, context));
        }
    }

    fn bump(
        self,
        walker: Walker,
        StepProbe { cell, .. }: StepProbe,
        library: &Library,
        space: &Space,
        context: &mut StepContext,
    ) {
        let (map, entity, blocked_by) = (library.map(), walker.entity, walker.mobility.blocked_by);
        let Some(tile) = map.tile(cell) else { return };
        let contacts = &mut *context.contacts;
        if !walker.mobility.can_enter(map, walker.feet.unwrap_or(f32::INFINITY), cell) {
            return contacts.found.push(Contact::Scenery(entity, tile.tags));
        }
        contacts.bumps.push(Bump { entity, id: self.actor.id, cell });
        let own = context
            .tails
            .get(entity)
            .map_or(0, |tail| tail.segments().filter(|segment| segment.cell() == cell).count());
        let others =
            |&(stamp, count): &(Occupant, u32)| stamp.tags == TagSet::TAIL && count as usize > own;
        if blocked_by.meets(TagSet::TAIL) && space.occupancy.contents(cell).iter().any(others) {
            contacts.found.push(Contact::Scenery(entity, TagSet::TAIL));
        }
        for body in walker
            .bodies(cell, map, space)
            .filter(|body| walker.meets_bodies && body.tags.meets(blocked_by))
        {
            contacts.found.push(match body.is_segment {
                true => Contact::Scenery(entity, TagSet::TAIL),
                false => Contact::Pair(entity, body.entity),
            });
        }
    }
}

fn obstacle(walker: Walker, probe: StepProbe, library: &Library, space: &Space) -> Obstacle {
    if library.map().tile(probe.cell).is_none() {
        Obstacle::Edge
    } else if walker.look_at(probe.cell, library.map(), space).free {
        Obstacle::Corner
    } else if probe.tags.meets(walker.mobility.blocked_by) {
        Obstacle::Tagged(probe.tags & walker.mobility.blocked_by)
    } else {
        Obstacle::Rise
    }
}
