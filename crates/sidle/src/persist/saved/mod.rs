//! Carries a game from one version of a level to another, by name. Hot reload and saved games both go this way.

mod check;
mod commands;
mod export;
pub(super) mod form;
mod identity;
mod import;
mod jams;

mod shift;

use bevy_ecs::prelude::*;
use rustc_hash::FxHashSet;
use sidle_format::Diagnostics;

use self::form::{Origin, SavedGame};
use self::import::Imported;
use super::commanded::Commanded;
use super::draft::Draft;
use super::state;
use super::state::State;
use crate::compile::Library;
use crate::compile::registry::Addition;
use crate::model::ActorId;
use crate::motors::host::poses;
use crate::phases::react;
use crate::world::caches::Caches;
use crate::world::room::eviction::make_room;

/// Swaps the running level for a new version of it, and keeps what play has done.
pub(crate) fn reload(world: &mut World, draft: Draft) -> Result<(), Diagnostics> {
    poses::sync_teleports(world);
    let old = world.resource::<Library>().clone();
    let before = state::save(world);
    // Actors keep their entities, and so all that a host has given them.
    let saved = SavedGame::of(&before, &Commanded::default(), &old);
    // Found now, since they go by the old ids.
    let roster = &world.resource::<Caches>().roster;
    let mut living = before.actors.into_iter().map(|record| roster.entity(record.id));
    let entities: Vec<_> =
        saved.actors.iter().map(|actor| actor.now.as_ref().and_then(|_| living.next()?)).collect();
    drop(living);
    let library = compile(world, draft, &saved)?;
    let Imported { mut run, ids, actors, fresh, walled, commanded: _ } =
        import::import(&saved, &library);
    run.ended_by = before.run.ended_by;
    let actors = actors
        .into_iter()
        .map(|(record, was)| (record, was.and_then(|was| entities[was])))
        .collect();
    state::replace(world, &library, run, ids, actors);
    settle(world, &walled, fresh);
    Ok(())
}

/// Puts a saved game into the running level, which may have been edited since.
pub(super) fn restore(world: &mut World, saved: &SavedGame) -> Result<(), Diagnostics> {
    let mut draft = Draft::of(world.resource());
    draft.add_all(&saved.added)?;
    let library = compile(world, draft, saved)?;
    let Imported { run, ids, actors, fresh, walled, commanded } = import::import(saved, &library);
    let actors = actors.into_iter().map(|(record, _)| record).collect();
    state::replace_namesakes(world, &library, State { run, ids, actors });
    commanded.write(world);
    settle(world, &walled, fresh);
    Ok(())
}

/// A spawned actor stays while its behaviour can be found, even if the level has stopped using it.
fn compile(world: &mut World, mut draft: Draft, saved: &SavedGame) -> Result<Library, Diagnostics> {
    let mut tried = FxHashSet::default();
    for actor in &saved.actors {
        if let Origin::Spawned(spawn) = &actor.origin
            && tried.insert((&spawn.behaviour, &actor.name.stem))
        {
            draft.add(Addition::Behaviour((*spawn.behaviour).into())).ok();
            draft.add(Addition::Name((*actor.name.stem).into()))?;
        }
    }
    draft.finish(world)
}

fn settle(world: &mut World, walled: &[ActorId], fresh: Vec<ActorId>) {
    make_room(world, &world.resource::<Library>().clone(), walled, &fresh);
    react::enter_first_states(world, fresh.into_iter());
}
