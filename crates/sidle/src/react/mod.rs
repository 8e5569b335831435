//! React: every actor's rules read the world as Move left it, and then the actions take effect in actor order.
//!
//! Invariant: no pose changes until every action has found its target.

mod actions;
mod commit;
mod doer;
mod placing;
mod reflex;
mod rules;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::commit::{Change, Parts};
pub(crate) use self::doer::Doer;
pub(crate) use self::placing::admit;
use self::rules::{Deed, Due, Findings};
use crate::actor::{Actor, ActorId, Facts, Memory, Pose};
use crate::host::{Host, catch_up, custom, messages};
use crate::inspect::journal::Journal;
use crate::library::Library;
use crate::phase::Runner;
use crate::senses::Senses;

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
        let is_hosted = world.resource::<Host>().takes_part();
        if is_hosted {
            custom::answer(world);
        }
        let Ok(mut reactors) = state.get_mut(world) else { return };
        let any_turn = rules::read(&mut reactors, findings);
        if let Some(findings) = findings.first_mut() {
            doer::perform(&mut reactors, &mut findings.due, changes);
            rules::excuse(&mut reactors, findings);
        }
        if any_turn && let Ok((library, turners)) = reflexes.get_mut(world) {
            reflex::turn(&library, turners);
        }
        commit::apply(world, parts, changes, is_hosted);
        if let Some(findings) =
            findings.first_mut().filter(|findings| !findings.postponed.is_empty())
            && let Ok(mut reactors) = state.get_mut(world)
        {
            rules::read_late(&mut reactors, findings);
            doer::perform(&mut reactors, &mut findings.due, changes);
            commit::apply(world, parts, changes, is_hosted);
        }
        if is_hosted {
            messages::after_react(world);
        }
        catch_up::mark_caught_up(world);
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
    commit::apply(world, &mut parts, &mut changes, true);
    catch_up::mark_caught_up(world);
}
