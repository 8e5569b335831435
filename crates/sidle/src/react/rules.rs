//! Reads each actor's rules, and lists those that fire.

use bevy_ecs::prelude::*;
use sidle_format::Rule;

use super::{Agenda, Reactors};
use crate::actor::{Actor, Facts, Memory, Spent, rows_with};
use crate::library::{Library, Mode, Reaction};
use crate::senses::Mind;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Deed {
    /// Its first state starts.
    Begin,
    /// One of [`rules_of`] fires.
    Rule(usize),
    /// The stage of its script has ended.
    NextStage,
}

/// Something for an actor to do. `actor` has the mode in which its rules were read.
#[derive(Clone, Copy)]
pub(super) struct Due {
    pub entity: Entity,
    pub actor: Actor,
    pub deed: Deed,
}

/// An actor with rules that use `Cleared`, as it was when its other rules were read.
pub(super) struct Postponed {
    entity: Entity,
    actor: Actor,
    spent: Spent,
    finished: bool,
    /// How many of its rules came before any `goto`.
    reached: usize,
    /// The rule with that `goto`, or the end of a stage, if a late rule's `goto` may yet come first.
    held: Option<Due>,
}

/// The behaviour's rules, then the state's.
pub(super) fn rules_of<'a>(
    library: &'a Library,
    mode: &Mode,
) -> impl Iterator<Item = &'a Rule> + use<'a> {
    library.behaviour(mode).rules.iter().chain(&library.state(mode).rules)
}

pub(super) fn read(reactors: &mut Reactors, agenda: &mut Agenda) {
    let (mut world, mut blank) = (reactors.senses.open(), Memory::default());
    let library = world.library;
    world.space.expire();
    for (entities, actors, poses, facts, mut memories) in
        reactors.actors.contiguous_iter_mut().into_iter().flatten()
    {
        for row in rows_with(facts, library.tables.consult_on) {
            let (entity, actor) = (entities[row], actors[row]);
            if library.mode(actor.mode).reactions[facts[row].case()] == Reaction::CONSULT {
                let memory = memories
                    .as_mut()
                    .map_or(&mut blank, |memories| &mut memories.bypass_change_detection()[row]);
                consult(
                    &mut world.mind(entity, actor, poses[row], facts[row], memory),
                    actor,
                    agenda,
                );
            }
        }
    }
}

fn consult(mind: &mut Mind, actor: Actor, agenda: &mut Agenda) {
    let (library, entity) = (mind.world.library, mind.entity);
    let (uses, stages) = (&library.behaviour(mind.mode).uses, &library.state(mind.mode).stages);
    if uses.timed {
        mind.memory.age(mind.facts.has(Facts::STEPPING));
    }
    if !uses.watches.is_empty() {
        mind.watch(&uses.watches, false);
    }
    // Before the rules, so that `Finished` can lead away before the script starts again.
    mind.in_until = true;
    let ended =
        stages[mind.mode.stage as usize].until.as_ref().is_some_and(|until| mind.holds(until));
    (mind.in_until, mind.finished) = (false, ended && mind.mode.stage as usize + 1 == stages.len());

    let left_at = fire(mind, actor, usize::MAX, false, &mut agenda.due);
    if ended && left_at.is_none() {
        agenda.due.push(Due { entity, actor, deed: Deed::NextStage });
    }
    if uses.late {
        let (reached, leaves) = (left_at.unwrap_or(usize::MAX), ended || left_at.is_some());
        let mut earlier = rules_of(library, mind.mode).take(reached);
        let held =
            agenda.due.pop_if(|_| leaves && earlier.any(|rule| rule.late && rule.goto.is_some()));
        agenda.postponed.push(Postponed {
            entity,
            actor,
            spent: mind.memory.state,
            finished: mind.finished,
            reached,
            held,
        });
    }
}

/// Reads the rules that use `Cleared`, now that the tick's other actions have taken effect.
pub(super) fn read_late(reactors: &mut Reactors, agenda: &mut Agenda) {
    let (mut world, mut blank) = (reactors.senses.open(), Memory::default());
    world.space.expire();
    for Postponed { entity, actor, spent, finished, reached, held } in agenda.postponed.drain(..) {
        let Ok((_, _, &pose, &facts, memory)) = reactors.actors.get_mut(entity) else { continue };
        let mut mind =
            world.mind(entity, actor, pose, facts, memory.map_or(&mut blank, Mut::into_inner));
        // They belong to the state that it was in, even if it has just left that.
        let spent_now = std::mem::replace(&mut mind.memory.state, spent);
        mind.finished = finished;
        mind.watch(&mind.world.library.behaviour(mind.mode).uses.watches, true);
        if fire(&mut mind, actor, reached, true, &mut agenda.due).is_none() {
            agenda.due.extend(held);
        }
        mind.memory.state = spent_now;
    }
}

/// Lists each of the first `reached` rules that holds, up to the first with a `goto`, whose index it gives.
fn fire(
    mind: &mut Mind,
    actor: Actor,
    reached: usize,
    late: bool,
    due: &mut Vec<Due>,
) -> Option<usize> {
    let library = mind.world.library;
    let top_level = library.behaviour(mind.mode).rules.len();
    for (index, rule) in rules_of(library, library.mode(actor.mode)).enumerate().take(reached) {
        let skipped =
            rule.late != late || (index < top_level && rule.goto == Some(mind.mode.state));
        if !skipped && mind.holds(&rule.when) {
            due.push(Due { entity: mind.entity, actor, deed: Deed::Rule(index) });
            if rule.goto.is_some() {
                return Some(index);
            }
        }
    }
    None
}
