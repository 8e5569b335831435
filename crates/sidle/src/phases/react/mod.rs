//! React: every actor's rules read the world as Move left it, and then the actions take effect in actor order.
//!
//! Invariant: no pose changes until every action has found its target.

mod actions;
mod commit;
mod doer;
mod placing;
mod reflex;
mod rules;

use super::custom;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::commit::{Change, Parts};
use self::rules::{Deed, Due, Findings};
use super::Runner;
use crate::compile::Library;
use crate::eval::Senses;
use crate::model::{ActorId, Facts, Journal, Memory, Pose};
use crate::motors::host::poses;
use crate::world::Actor;

pub(crate) use self::doer::Doer;
pub(crate) use self::placing::admit;

type Reactor = (Entity, &'static Actor, &'static Pose, &'static Facts, Option<&'static mut Memory>);

#[derive(SystemParam)]
pub(crate) struct Reactors<'w, 's> {
    senses: Senses<'w, 's>,
    actors: Query<'w, 's, Reactor>,
    journal: ResMut<'w, Journal>,
}

#[derive(FromWorld)]
pub(crate) struct React {
    state: SystemState<Reactors<'static, 'static>>,
    reflexes: SystemState<(Res<'static, Library>, Query<'static, 'static, reflex::Turner>)>,
    parts: QueryState<Parts>,
    /// One for each piece of work that threads may share. The first gathers the others.
    findings: Vec<Findings>,
    changes: Vec<Change>,
}

impl Runner for React {
    fn run(&mut self, world: &mut World) {
        let Self { state, reflexes, parts, findings, changes } = self;

        let Ok(mut reactors) = state.get_mut(world) else { return };
        let any_turn = rules::read(&mut reactors, findings);
        if let Some(findings) = findings.first_mut() {
            doer::perform(&mut reactors, &mut findings.due, changes);
            rules::excuse(&mut reactors, findings);
        }
        if any_turn && let Ok((library, turners)) = reflexes.get_mut(world) {
            reflex::turn(&library, turners);
        }
        commit::apply(world, parts, changes);
        if let Some(findings) =
            findings.first_mut().filter(|findings| !findings.postponed.is_empty())
            && let Ok(mut reactors) = state.get_mut(world)
        {
            rules::read_late(&mut reactors, findings);
            doer::perform(&mut reactors, &mut findings.due, changes);
            commit::apply(world, parts, changes);
        }

        poses::mark_caught_up(world);
    }
}

/// Runs the `enter` actions of actors that have just appeared.
pub(crate) fn enter_first_states(world: &mut World, ids: impl Iterator<Item = ActorId>) {
    custom::answer(world);
    let (mut state, mut due, mut changes) =
        (SystemState::<Reactors>::new(world), Vec::new(), Vec::new());
    if let Ok(mut reactors) = state.get_mut(world) {
        let mut senses = reactors.senses.open();
        senses.look_afresh();
        for entity in ids.filter_map(|id| senses.roster.entity(id)) {
            let Ok((_, &actor, ..)) = reactors.actors.get(entity) else { continue };
            let mode = senses.library.mode(actor.mode);
            if !senses.library.state(mode).enter.is_empty()
                || !senses.library.stage(mode).enter.is_empty()
            {
                due.push(Due { entity, actor, deed: Deed::Begin });
            }
        }
        doer::perform(&mut reactors, &mut due, &mut changes);
    }
    let mut parts = QueryState::new(world);
    commit::apply(world, &mut parts, &mut changes);
    poses::mark_caught_up(world);
}
