//! React: every actor's rules read the world as Move left it, and then the actions take effect in actor order.
//!
//! Invariant: no pose changes until every action has found its target.

mod actions;
mod commit;
mod doer;
mod placing;
mod rules;

use bevy_ecs::change_detection::ContiguousMut;
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::commit::{Change, Parts};
pub(crate) use self::doer::Doer;
pub(crate) use self::placing::admit;
use self::rules::{Deed, Due, Findings};
use crate::actor::{Actor, ActorId, Facts, Marks, Memory, Pose, Stride, chunks};
use crate::host::{catch_up, custom, messages};
use crate::inspect::journal::Journal;
use crate::library::Library;
use crate::senses::Senses;

type Reactor = (Entity, &'static Actor, &'static Pose, &'static Facts, Option<&'static mut Memory>);
type Turner = (&'static Actor, &'static Facts, &'static mut Stride, &'static mut Pose);

#[derive(SystemParam)]
pub(crate) struct Reactors<'w, 's> {
    senses: Senses<'w, 's>,
    actors: Query<'w, 's, Reactor>,
    journal: ResMut<'w, Journal>,
}

/// What one tick's rules have set in motion.
#[derive(Default)]
pub(crate) struct Agenda {
    /// One for each piece of work that threads may share. The first gathers the others.
    findings: Vec<Findings>,
    changes: Vec<Change>,
}

pub(crate) fn react(
    world: &mut World,
    state: &mut SystemState<Reactors>,
    reflexes: &mut SystemState<(Res<Library>, Query<Turner>)>,
    parts: &mut QueryState<Parts>,
    mut agenda: Local<Agenda>,
) {
    custom::answer(world);
    if let Ok(mut reactors) = state.get_mut(world) {
        rules::read(&mut reactors, &mut agenda);
        let Agenda { findings, changes } = &mut *agenda;
        if let Some(findings) = findings.first_mut() {
            doer::perform(&mut reactors, &mut findings.due, changes);
        }
    }
    if let Ok((library, mut turners)) = reflexes.get_mut(world) {
        turn_by_reflex(&library, &mut turners);
    }
    let Agenda { findings, changes } = &mut *agenda;
    commit::apply(world, parts, changes);
    if let Some(findings) = findings.first_mut().filter(|findings| !findings.postponed.is_empty())
        && let Ok(mut reactors) = state.get_mut(world)
    {
        rules::read_late(&mut reactors, findings);
        doer::perform(&mut reactors, &mut findings.due, changes);
        commit::apply(world, parts, changes);
    }
    messages::after_react(world);
    catch_up::mark_caught_up(world);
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
    catch_up::mark_caught_up(world);
}

/// The turns that the mode's row gives without any rule being read.
#[inline(never)]
fn turn_by_reflex(library: &Library, turners: &mut Query<Turner>) {
    let modes = &library.tables.modes[..];
    for (actors, facts, mut strides, poses) in turners.contiguous_iter_mut().into_iter().flatten() {
        let (strides, (poses, mut ticks)) = (
            strides.bypass_change_detection(),
            ContiguousMut::bypass_change_detection_split(poses),
        );
        let (now, length) = (ticks.this_run(), facts.len());
        let (actors, strides, poses, changed) = (
            &actors[..length],
            &mut strides[..length],
            &mut poses[..length],
            &mut ticks.changed_mut()[..length],
        );
        for rows in chunks(0..length) {
            for row in
                Marks::of(&facts[rows.clone()], library.tables.turn_on).map(|row| rows.start + row)
            {
                let eighths =
                    modes[actors[row].mode.index()].reactions[facts[row].case()].eighths();
                if eighths != 0 {
                    let facing = strides[row].facing.turned(eighths);
                    (strides[row].facing, poses[row].facing, changed[row]) =
                        (facing, facing.unit(), now);
                }
            }
        }
        // Rows were marked one by one, which leaves the table's summary to mark.
        ticks.slice(0..0).mark_all_as_changed();
    }
}
