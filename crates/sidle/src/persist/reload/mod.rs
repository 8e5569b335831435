//! Swaps a running level for a new version of it, and keeps what play has done.

mod carry;
mod identity;
mod room;

use bevy_ecs::prelude::*;

use self::carry::Carry;
use super::state;
use crate::compile::Library;
use crate::model::ActorId;
use crate::phases::react;
use crate::world::caches::Caches;
use crate::world::record::Record;

pub(crate) fn reload(world: &mut World, new: Library) {
    let (old, before) = (world.resource::<Library>().clone(), state::save(world));
    let easing = room::bodies_in_walls(&world.resource::<Caches>().roster, &old, &before);
    let mut carry = Carry::new(&old, &new, &before.run);

    let mut records: Vec<Option<Record>> = vec![None; before.ids];
    for record in before.actors {
        let id = record.id.index();
        records[id] = Some(record);
    }

    let roster = &world.resource::<Caches>().roster;
    let (mut actors, mut fresh) = (Vec::with_capacity(new.level.starts().len()), Vec::new());
    let earlier = identity::earlier_starts(&old.level, &new.level);
    for ((start, id), was) in new.level.starts().iter().zip((0..).map(ActorId)).zip(earlier) {
        let entity = was.and_then(|was| roster.entity(ActorId(was as u32)));
        let unchanged = was.filter(|&was| {
            let first = &old.level.starts()[was];
            first.at == start.at
                && old.level.templates()[first.template.index()]
                    == new.level.templates()[start.template.index()]
        });
        let record = Record::placed(&new, id, start, &carry.run.shared);
        match unchanged.map(|was| records[was].take()) {
            Some(Some(played)) => actors.push((carry.actor(played, record), entity)),
            Some(None) => {}
            None => {
                fresh.push(id);
                actors.push((record, entity));
            }
        }
    }
    let mut ids = new.level.starts().len();
    for played in records.into_iter().skip(old.level.starts().len()).flatten() {
        let entity = roster.entity(played.id);
        if let Some(record) = carry.spawned(played, ActorId(ids as u32)) {
            actors.push((record, entity));
            ids += 1;
        }
    }
    let (run, ids) = carry.finish(ids);
    state::replace(world, &new, run, ids, actors);
    room::make_room(world, old.map(), &new, &fresh, &easing);
    react::enter_first_states(world, fresh.into_iter());
}
