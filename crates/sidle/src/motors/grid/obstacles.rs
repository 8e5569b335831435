//! Passes on what a step came up against, in the rare case that anyone cares.

use glam::IVec2;
use sidle_format::{Compass, TagSet};

use super::step::{StepContext, Stepping};
use crate::compile::Library;
use crate::compile::palette::Occupant;
use crate::model::{Bump, Contact, Directions, Note, Obstacle, Part};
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
        self.note_stops(walker, tries, library, space, context);
        let mut probes = tries.map(|direction| walker.look(direction, library.map(), space));
        match probes.find(|probe| probe.free) {
            // Whoever is there now may be about to swap cells with it.
            Some(probe) => context.contacts.cells.extend(walker.entered(probe.cell)),
            None => self.bump_all(walker, tries, library, space, context),
        }
    }

    /// Tells the journal of each direction before the first that is free.
    pub(super) fn note_stops(
        self,
        walker: Walker,
        tries: impl Iterator<Item = Compass>,
        library: &Library,
        space: &Space,
        context: &mut StepContext,
    ) {
        if !self.followed {
            return;
        }
        let probes =
            tries.map(|direction| (direction, walker.look(direction, library.map(), space)));
        for (direction, probe) in probes.take_while(|(_, probe)| !probe.free) {
            context.journal.note(Note::Stopped(direction, obstacle(walker, probe, library, space)));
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
                .flat_map(|probe| walker.entered(probe.cell))
                .for_each(|cell| self.bump(walker, cell, library, space, context));
        }
    }

    fn bump(
        self,
        walker: Walker,
        cell: IVec2,
        library: &Library,
        space: &Space,
        context: &mut StepContext,
    ) {
        let (map, entity, blocked_by) = (library.map(), walker.entity, walker.mobility.blocked_by);
        let Some(tile) = map.tile(cell) else { return };
        let contacts = &mut *context.contacts;
        if !walker.can_enter(cell, map) {
            return contacts.found.push(Contact::Scenery(entity, tile.tags));
        }
        contacts.bumps.push(Bump { entity, id: self.actor.id, cell });
        let own = context
            .tails
            .get(entity)
            .map_or(0, |tail| tail.segments().filter(|segment| segment.cell() == cell).count());
        let others =
            |&(stamp, count): &(Occupant, u32)| stamp.tags == TagSet::TAIL && count as usize > own;
        let contents = || space.exceptions.contents(entity, cell, &space.occupancy);
        if blocked_by.meets(TagSet::TAIL) && contents().iter().any(others) {
            contacts.found.push(Contact::Scenery(entity, TagSet::TAIL));
        }
        for body in walker
            .bodies(cell, map, space)
            .filter(|body| walker.meets_bodies && body.tags.meets(blocked_by))
        {
            let body = Part { entity: body.entity, is_segment: body.is_segment };
            contacts.found.push(Contact::Pair(Part::head(entity), body));
        }
    }
}

fn obstacle(walker: Walker, probe: StepProbe, library: &Library, space: &Space) -> Obstacle {
    if walker.entered(probe.cell).any(|cell| library.map().tile(cell).is_none()) {
        Obstacle::Edge
    } else if walker.look_at(probe.cell, library.map(), space).free {
        Obstacle::Corner
    } else if probe.tags.meets(walker.mobility.blocked_by) {
        Obstacle::Tagged(probe.tags & walker.mobility.blocked_by)
    } else {
        Obstacle::Rise
    }
}
