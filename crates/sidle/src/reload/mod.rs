//! Swaps a running level for a new version of it, and keeps what play has done.

mod carry;
mod room;
#[cfg(feature = "watch")]
pub(crate) mod watcher;

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use rustc_hash::FxHashMap;
use sidle_format::{Level, Start, cell_of};

use self::carry::Carry;
use crate::actor::ActorId;
use crate::library::Library;
use crate::react;
use crate::state::caches::Caches;
use crate::state::record::Record;
use crate::state::snapshot;

/// What makes an actor the same one in two versions of a level.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Named(&'a str, u32),
    Placed(&'a str, glam::IVec2),
}

fn identity<'a>(level: &'a Level, start: &Start) -> Identity<'a> {
    let template = &level.templates()[start.template.index()];
    match template.named {
        true => Identity::Named(level.catalog().stem(start.name.stem), start.name.ordinal),
        false => Identity::Placed(&template.behaviour.text, cell_of(start.at)),
    }
}

pub(crate) fn reload(world: &mut World, new: Library) {
    let (old, before) = (world.resource::<Library>().clone(), snapshot::save(world));
    let easing = room::bodies_in_walls(&world.resource::<Caches>().roster, &old, &before);
    let mut carry = Carry::new(&old, &new, &before.run);

    let mut earlier: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
    for (id, start) in old.level.starts().iter().enumerate() {
        earlier.entry(identity(&old.level, start)).or_default().push_back(id);
    }
    let mut records: Vec<Option<Record>> = vec![None; before.ids];
    for record in before.actors {
        let id = record.id.index();
        records[id] = Some(record);
    }

    let roster = &world.resource::<Caches>().roster;
    let (mut actors, mut fresh) = (Vec::new(), Vec::new());
    for (start, id) in new.level.starts().iter().zip((0..).map(ActorId)) {
        let was = earlier.get_mut(&identity(&new.level, start)).and_then(VecDeque::pop_front);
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
    snapshot::replace(world, &new, run, ids, actors);
    room::make_room(world, old.map(), &new, &fresh, &easing);
    react::enter_first_states(world, fresh.into_iter());
}
