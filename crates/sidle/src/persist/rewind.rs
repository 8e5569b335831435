//! Restores a state in place, which a search or a rollback does many times a second.
//!
//! Invariant: an actor that is in both the world and the state keeps its entity.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::state::{State, replace_namesakes};
use crate::compile::{Library, physique};
use crate::model::{
    Blackboard, Body, Clock, Facts, Intent, Knock, Pose, PreviousPose, Run, Stride, Tags, Tail,
};
use crate::phases::pause;
use crate::support::system_state::with_state;
use crate::world::caches::Caches;
use crate::world::record::{Motion, Record};
use crate::world::roster::Roster;
use crate::world::{Actor, terrain};

type Parts = (
    (&'static mut Actor, &'static mut Pose, &'static mut Tags, &'static mut Facts),
    Option<(&'static mut Stride, &'static mut Clock)>,
    Option<(&'static mut Body, &'static mut PreviousPose, &'static mut Intent)>,
    Option<&'static mut Tail>,
    Option<&'static mut Blackboard>,
    Option<&'static mut Knock>,
);

#[derive(SystemParam)]
struct Rewinder<'w, 's> {
    library: ResMut<'w, Library>,
    run: ResMut<'w, Run>,
    caches: ResMut<'w, Caches>,
    actors: Query<'w, 's, Parts>,
}

/// Poses are left marked as changed, so a host's move that was saved before it was obeyed still is.
pub(crate) fn rewind(world: &mut World, state: &State) {
    pause::resume_all(world);
    let mut remade = Vec::new();
    let leavers = with_state::<Rewinder, _>(world, |world, rewinder| {
        rewinder
            .get_mut(world)
            .ok()
            .filter(Rewinder::sees_all)
            .map(|rewinder| rewinder.overwrite(state, &mut remade))
    });
    let Some(leavers) = leavers else {
        let library = world.resource::<Library>().clone();
        let mut state = state.clone();
        state.run.cover_shared(library.catalog());
        return replace_namesakes(world, &library, state);
    };
    for entity in leavers.entities() {
        world.try_despawn(entity).ok();
    }
    if remade.is_empty() {
        return;
    }
    let (library, shared) =
        (world.resource::<Library>().clone(), world.resource::<Run>().shared.clone());
    for (record, entity) in remade {
        record.clone().seat(world, entity, &library, &shared);
    }
}

impl Rewinder<'_, '_> {
    /// A query passes over an actor that its host has disabled.
    fn sees_all(&self) -> bool {
        self.actors.iter().len() == self.caches.roster.entities().count()
    }

    /// Gives the actors that the state doesn't have, and lists those that need other components.
    fn overwrite<'a>(
        self,
        state: &'a State,
        remade: &mut Vec<(&'a Record, Option<Entity>)>,
    ) -> Roster {
        let Self { mut library, mut run, caches, mut actors } = self;
        let Caches { roster, space, touches, .. } = caches.into_inner();
        for ((actor, ..), cell, _, tail, ..) in &actors {
            if let Some((stride, _)) = cell {
                space.lift(&library, library.mode(actor.mode), stride.cell(), tail);
            }
        }
        let mut old = std::mem::replace(roster, Roster::with_ids(state.ids));
        roster.guests = old.guests;
        if run.tiles != state.run.tiles {
            terrain::rewind(&mut library, space, &run.tiles, &state.run.tiles);
        }
        *run = state.run.clone();
        run.cover_shared(library.catalog());
        touches.clear();
        space.expire();
        for record in &state.actors {
            record.enrol(&library, &mut run, roster, space);
            let name = record.spawned_as();
            let was = old.namesake(record, &library);
            let entity = was.and_then(|was| old.entity(was));
            if let Some(was) = was {
                old.unseat(was);
            }
            let parts = entity.and_then(|entity| Some((entity, actors.get_mut(entity).ok()?)));
            let Some((
                entity,
                ((mut actor, mut pose, mut tags, mut facts), cell, body, tail, blackboard, knock),
            )) = parts.filter(|(_, parts)| {
                let mode = library.mode(parts.0.0.mode);
                mode.variant == record.variant
                    && !(mode.physique_varies && mode.motor.is_side_on())
                    && parts.5.is_some() == record.knock.is_some()
            })
            else {
                roster.expect(record.id, name);
                remade.push((record, entity));
                continue;
            };
            roster.seat(record.id, entity, name);
            touches.set_felt(entity, record.touched);
            *actor = Actor { id: record.id, mode: record.mode(&library) };
            (*pose, *facts) = (record.pose, record.facts);
            let mode = library.mode(actor.mode);
            tags.set_if_neq(Tags(library.state(mode).tags));
            if let (Motion::Cell(stride, clock), Some(mut now)) = (record.motion, cell) {
                (*now.0, *now.1) = (stride, clock);
            } else if let (Motion::Body(momentum), Some(mut now)) = (record.motion, body) {
                (now.0.momentum, now.1.0, *now.2) = (momentum, record.pose, Intent::Stand);
                if mode.physique_varies {
                    let number = |value: &_| record.number(value, &library, &run.shared);
                    now.0.physique =
                        physique(library.behaviour(mode), number).unwrap_or(now.0.physique);
                }
            }
            if let Some((mut now, knock)) = knock.zip(record.knock.as_deref()) {
                *now = *knock;
            }
            if let Some((mut now, tail)) = tail.zip(record.tail.as_deref()) {
                now.segments.clone_from(&tail.segments);
                now.path.clone_from(&tail.path);
            }
            if let Some((mut now, blackboard)) = blackboard.zip(record.blackboard.as_deref()) {
                now.clone_from(blackboard);
            }
        }
        old
    }
}
