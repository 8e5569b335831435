//! React: every actor's rules read the world as Move left it, and then the actions take effect in actor order.
//!
//! Invariant: no pose changes until every action has found its target.

mod actions;
mod commands;
mod commit;
mod placing;
mod proximity;
pub(crate) mod questions;
mod quotas;
mod reflex;
mod rules;
mod runner;
mod sleep;
mod spawning;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::commit::{Change, Parts};
use self::questions::Questions;
use self::rules::{Activation, Agenda, Trigger};
use super::{Runner, custom};
use crate::compile::Library;
use crate::eval::WorldAccess;
use crate::model::{ActorId, Blackboard, Facts, Journal, Pose};
use crate::motors::host::poses;
use crate::world::{Actor, physiques, profiles};

pub(crate) use self::placing::admit;
pub(crate) use self::runner::ActionRunner;

type Reactor =
    (Entity, &'static Actor, &'static Pose, &'static mut Facts, Option<&'static mut Blackboard>);

#[derive(SystemParam)]
pub(crate) struct ReactParams<'w, 's> {
    access: WorldAccess<'w, 's>,
    actors: Query<'w, 's, Reactor>,
    journal: ResMut<'w, Journal>,
    questions: Option<ResMut<'w, Questions>>,
}

#[derive(FromWorld)]
pub(crate) struct React {
    state: SystemState<ReactParams<'static, 'static>>,
    reflexes: SystemState<(Res<'static, Library>, Query<'static, 'static, reflex::Turner>)>,
    parts: QueryState<Parts>,
    /// One for each piece of work that threads may share. The first gathers the others.
    agendas: Vec<Agenda>,
    changes: Vec<Change>,
}

impl Runner for React {
    fn run(&mut self, world: &mut World) {
        let Self { state, reflexes, parts, agendas, changes } = self;
        let Ok(mut params) = state.get_mut(world) else { return };
        if params.access.has_profiles() {
            profiles::refresh(world);
            let Ok(fetched) = state.get_mut(world) else { return };
            params = fetched;
        }
        let any_turn = rules::read(&mut params, agendas);
        let is_asked = params.questions.is_some();
        if is_asked {
            questions::read_with_rules(
                &mut params,
                agendas.first().map_or(&[], |agenda| &agenda.finished),
            );
        }
        if let Some(agenda) = agendas.first_mut() {
            runner::perform(world, state, &mut agenda.due, changes);
            if !agenda.postponed.is_empty()
                && let Ok(mut params) = state.get_mut(world)
            {
                rules::skip_uncleared(&mut params, agenda);
            }
        }
        if any_turn && let Ok((library, turners)) = reflexes.get_mut(world) {
            reflex::turn(&library, turners);
        }
        commit::apply(world, parts, changes);
        if is_asked || agendas.first().is_some_and(|agenda| !agenda.postponed.is_empty()) {
            profiles::refresh(world);
        }
        if is_asked && let Ok(params) = state.get_mut(world) {
            questions::read_late(params);
        }
        if let Some(agenda) = agendas.first_mut().filter(|agenda| !agenda.postponed.is_empty())
            && let Ok(mut params) = state.get_mut(world)
        {
            rules::read_late(&mut params, agenda);
            runner::perform(world, state, &mut agenda.due, changes);
            commit::apply(world, parts, changes);
            profiles::refresh(world);
        }
        if is_asked && let Ok(params) = state.get_mut(world) {
            questions::read_at_end(In(0), params);
        }
        let space = &mut poses::mark_synced(world).space;
        space.exceptions.clear();
        // A host may ask what its actors are after.
        space.expire();
    }
}

/// Runs the `enter` actions of actors that have just appeared.
pub(crate) fn enter_first_states(world: &mut World, ids: impl Iterator<Item = ActorId>) {
    let ids = Vec::from_iter(ids);
    custom::answer_for(world, &ids);
    profiles::refresh(world);
    let mut sampled = Vec::new();
    let (mut state, mut due, mut changes) =
        (SystemState::<ReactParams>::new(world), Vec::new(), Vec::new());
    if let Ok(mut params) = state.get_mut(world) {
        let mut access = params.access.open();
        access.expire_indexes();
        for entity in ids.into_iter().filter_map(|id| access.roster.entity(id)) {
            let Ok((_, &actor, ..)) = params.actors.get(entity) else { continue };
            let mode = access.library.mode(actor.mode);
            let starts_by_formula = access.library.behaviour(mode).starts_by_formula();
            if starts_by_formula {
                sampled.push(entity);
            }
            if starts_by_formula
                || !access.library.state(mode).enter.is_empty()
                || !access.library.stage(mode).enter.is_empty()
            {
                due.push(Activation { entity, actor, trigger: Trigger::Begin, finished: false });
            }
        }
    }
    runner::perform(world, &mut state, &mut due, &mut changes);
    let mut parts = QueryState::new(world);
    commit::apply(world, &mut parts, &mut changes);
    sampled.into_iter().for_each(|entity| physiques::update(world, entity));
    poses::mark_synced(world);
}
