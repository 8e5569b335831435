//! Reads each actor's rules, and lists those that fire.

use bevy_ecs::prelude::*;
use sidle_format::TagSet;

use super::Reactors;
use crate::compile::Reaction;
use crate::eval::{Rows, Solo, Squad, Surroundings};
use crate::model::{Facts, Marks, Spent, chunks, unmarked};
use crate::support::threads;
use crate::world::Actor;

/// Fewer actors than this with rules to read aren't worth another thread.
const SHARE: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Deed {
    /// Its first state starts.
    Begin,
    /// One of [`Library::rules`](crate::Library::rules) fires.
    Rule(u32),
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
    held: Option<Deed>,
}

/// What reading some actors' rules has found.
#[derive(Default)]
pub(super) struct Findings {
    pub due: Vec<Due>,
    pub postponed: Vec<Postponed>,
    /// The deeds of the rows at hand, in the order that any one of them does them.
    fired: Vec<(Deed, Marks)>,
}

/// Says whether anyone may have a turn to make by reflex.
pub(super) fn read(reactors: &mut Reactors, findings: &mut Vec<Findings>) -> bool {
    let (mut world, mut any_turn) = (reactors.senses.open(), false);
    world.look_afresh();
    let Ok(columns) = reactors.actors.contiguous_iter_mut() else { return false };
    for (entities, actors, poses, facts, memories) in columns {
        any_turn = any_turn || Facts::any(facts, world.library.tables.turn_on);
        let busy = Facts::count(facts, world.library.tables.consult_on);
        if busy > 0 {
            let memories = memories.map(unmarked).unwrap_or_default();
            let table = (Rows { entities, actors, poses, facts, memories }, entities.len());
            threads::share_rows(table, threads::shares(busy, SHARE), findings, |rows, findings| {
                findings.read(&world, rows)
            });
        }
    }
    if let [all, others @ ..] = &mut findings[..] {
        for other in others {
            all.due.append(&mut other.due);
            all.postponed.append(&mut other.postponed);
        }
    }
    any_turn
}

impl Findings {
    fn read(&mut self, world: &Surroundings, mut table: Rows) {
        let (entities, actors, facts) = (table.entities, table.actors, table.facts);
        for rows in chunks(0..facts.len()) {
            let woken = Marks::of(&facts[rows.clone()], world.library.tables.consult_on);
            if woken.is_empty() {
                continue;
            }
            world.squads(table.part(rows.clone()), woken, |squad| {
                let (reactions, facts) = (&squad.mode.reactions, squad.rows.facts);
                if !squad.mode.always_consults {
                    squad.members = squad
                        .members
                        .such_that(|row| reactions[facts[row].case()] == Reaction::CONSULT);
                }
                if !squad.members.is_empty() {
                    self.consult(squad);
                }
            });
            self.list(&entities[rows.clone()], &actors[rows]);
        }
    }

    /// Row by row, which is most often actor order already.
    fn list(&mut self, entities: &[Entity], actors: &[Actor]) {
        for row in self.fired.iter().fold(Marks::NONE, |all, fired| all | fired.1) {
            for &(deed, _) in self.fired.iter().filter(|(_, rows)| rows.has(row)) {
                self.due.push(Due { entity: entities[row], actor: actors[row], deed });
            }
        }
        self.fired.clear();
    }

    fn consult(&mut self, squad: &mut Squad) {
        let (library, mode, members) = (squad.world.library, squad.mode, squad.members);
        let (uses, stages) = (&library.behaviour(mode).uses, &library.state(mode).stages);
        for row in members.when(uses.timed) {
            let stepped = squad.rows.facts[row].has(Facts::STEPPING);
            squad.memory_mut(row).into_iter().for_each(|memory| memory.age(stepped));
        }
        squad.finished = Marks::NONE;
        squad.watch(&uses.watches, false);
        // Before the rules, so that `Finished` can lead away before the script starts again.
        squad.in_until = true;
        let until = stages[mode.stage as usize].until.as_ref();
        let ended = until.map_or(Marks::NONE, |until| squad.holds(until, members));
        (squad.in_until, squad.finished) =
            (false, ended.when(mode.stage as usize + 1 == stages.len()));

        let (first, stayed) = (self.fired.len(), self.fire(squad, usize::MAX, false));
        self.note(Deed::NextStage, ended & stayed);
        for row in members.when(uses.late) {
            self.postpone(squad, row, first, !stayed.without(ended).has(row));
        }
    }

    #[inline]
    fn note(&mut self, deed: Deed, rows: Marks) {
        if !rows.is_empty() {
            self.fired.push((deed, rows));
        }
    }

    /// Notes for whom each of the first `reached` rules holds, up to the first with a `goto`. Gives those who meet none.
    fn fire(&mut self, squad: &mut Squad, reached: usize, late: bool) -> Marks {
        let (library, mode, mut staying) = (squad.world.library, squad.mode, squad.members);
        let top_level = library.behaviour(mode).rules.len();
        for (index, rule) in library.rules(mode).enumerate().take(reached) {
            if rule.late == late && !(index < top_level && rule.goto == Some(mode.state)) {
                let held = squad.holds(&rule.when, staying);
                self.note(Deed::Rule(index as u32), held);
                staying = staying.without(held.when(rule.goto.is_some()));
            }
        }
        staying
    }

    /// The squad's deeds begin at `first`. An actor that `leaves` its stage does so by the last of its own.
    fn postpone(&mut self, squad: &Squad, row: usize, first: usize, leaves: bool) {
        let last = self.fired[first..].iter_mut().rfind(|(_, rows)| leaves && rows.has(row));
        let reached =
            if let Some((Deed::Rule(index), _)) = last { *index as usize } else { usize::MAX };
        let mut earlier = squad.world.library.rules(squad.mode).take(reached);
        let held = last.filter(|_| earlier.any(|rule| rule.late && rule.goto.is_some()));
        self.postponed.push(Postponed {
            entity: squad.rows.entities[row],
            actor: squad.rows.actors[row],
            spent: squad.memory(row).map(|memory| memory.state).unwrap_or_default(),
            finished: squad.finished.has(row),
            reached,
            held: held.map(|(deed, rows)| {
                *rows = rows.without(Marks::only(row));
                *deed
            }),
        });
    }
}

/// Lets off those whose late rules wait for a tag that the tick's actions haven't cleared.
pub(super) fn excuse(reactors: &mut Reactors, findings: &mut Findings) {
    let world = reactors.senses.open();
    // A host's own action has yet to run, and may despawn anything.
    if world.words.is_empty() {
        let any_cleared =
            |tags: TagSet| tags.indexes().any(|tag| world.is_cleared(TagSet::bit(tag)));
        findings.postponed.retain(|late| {
            late.held.is_some()
                || world.library.mode(late.actor.mode).awaited.is_none_or(any_cleared)
        });
    }
}

/// Reads the rules that use `Cleared`, now that the tick's other actions have taken effect.
pub(super) fn read_late(reactors: &mut Reactors, findings: &mut Findings) {
    let mut world = reactors.senses.open();
    world.look_afresh();
    while let Some(Postponed { entity, actor, spent, finished, reached, held }) =
        findings.postponed.pop()
    {
        let Ok((_, _, &pose, &facts, memory)) = reactors.actors.get_mut(entity) else { continue };
        let mut me = Solo { entity, actor, pose, facts, memory: memory.map(Mut::into_inner) };
        // They belong to the state that it was in, even if it has just left that.
        let spent_now =
            me.memory.as_mut().map(|memory| std::mem::replace(&mut memory.state, spent));
        let mut squad = world.solo(&mut me);
        squad.finished = Marks::FIRST.when(finished);
        squad.watch(&world.library.behaviour(squad.mode).uses.watches, true);
        let stayed = findings.fire(&mut squad, reached, true);
        held.into_iter().for_each(|deed| findings.note(deed, stayed));
        findings.list(&[entity], &[actor]);
        if let Some((memory, spent_now)) = me.memory.zip(spent_now) {
            memory.state = spent_now;
        }
    }
}
