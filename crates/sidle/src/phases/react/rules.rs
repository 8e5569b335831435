//! Reads each actor's rules, and lists those that fire.

use std::mem::replace;

use bevy_ecs::prelude::*;
use sidle_format::{TagSet, Watch};
use smallvec::SmallVec;

use super::ReactParams;
use crate::compile::Reaction;
use crate::eval::{Batch, Rows, SingleActor, WorldView};
use crate::model::{EdgeState, Elapsed, Facts, RowMask, chunks, unmarked};
use crate::support::threads;
use crate::world::Actor;

/// Fewer actors than this with rules to read aren't worth another thread.
const SHARE: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    /// Its first state starts.
    Begin,
    /// One of [`Library::rules`](crate::Library::rules) fires.
    Rule(u32),
    /// The stage of its script has ended.
    NextStage,
}

/// Something for an actor to do. `actor` has the mode in which its rules were read.
#[derive(Clone, Copy)]
pub(super) struct Activation {
    pub entity: Entity,
    pub actor: Actor,
    pub trigger: Trigger,
    pub finished: bool,
}

/// An actor with rules that use `Cleared`, as it was when its other rules were read.
pub(super) struct Postponed {
    entity: Entity,
    actor: Actor,
    clocks: Clocks,
    finished: bool,
    /// How many of its rules came before any `goto`.
    reached: usize,
    /// The rule with that `goto`, or the end of a stage, if a late rule's `goto` may yet come first.
    held: Option<Trigger>,
}

/// What a change of state or stage starts again.
#[derive(Default)]
struct Clocks {
    state: Elapsed,
    stage: Elapsed,
    edges: SmallVec<[EdgeState; 8]>,
}

/// What reading some actors' rules has found.
#[derive(Default)]
pub(super) struct Agenda {
    pub due: Vec<Activation>,
    pub postponed: Vec<Postponed>,
    /// The deeds of the rows at hand, in the order that any one of them does them.
    fired: Vec<(Trigger, RowMask)>,
    /// Those whose script's last stage has ended in this tick.
    pub finished: Vec<Entity>,
}

/// Says whether anyone may have a turn to make by reflex.
pub(super) fn read(params: &mut ReactParams, agendas: &mut Vec<Agenda>) -> bool {
    let (mut world, mut any_turn) = (params.access.open(), false);
    world.expire_indexes();
    agendas.iter_mut().for_each(|agenda| agenda.finished.clear());
    let Ok(columns) = params.actors.contiguous_iter_mut() else { return false };
    for (entities, actors, poses, facts, blackboards) in columns {
        any_turn = any_turn || Facts::any(facts, world.library.tables.turn_on);
        let busy = Facts::count(facts, world.library.tables.consult_on);
        if busy > 0 {
            let blackboards = blackboards.map(unmarked).unwrap_or_default();
            let table = (Rows { entities, actors, poses, facts, blackboards }, entities.len());
            threads::share_rows(table, threads::shares(busy, SHARE), agendas, |rows, agenda| {
                agenda.read(&world, rows)
            });
        }
    }
    if let [all, others @ ..] = &mut agendas[..] {
        for other in others {
            all.due.append(&mut other.due);
            all.finished.append(&mut other.finished);
            all.postponed.append(&mut other.postponed);
        }
    }
    any_turn
}

impl Agenda {
    fn read(&mut self, world: &WorldView, mut table: Rows) {
        let (entities, actors, facts) = (table.entities, table.actors, table.facts);
        for rows in chunks(0..facts.len()) {
            let woken = RowMask::of(&facts[rows.clone()], world.library.tables.consult_on);
            if woken.is_empty() {
                continue;
            }
            let mut finished = RowMask::NONE;
            world.batches(table.part(rows.clone()), woken, |batch| {
                let (reactions, facts) = (&batch.mode.reactions, batch.rows.facts);
                if !batch.mode.always_consults {
                    batch.members = batch
                        .members
                        .such_that(|row| reactions[facts[row].case()] == Reaction::CONSULT);
                }
                if !batch.members.is_empty() {
                    self.consult(batch);
                    finished |= batch.finished;
                }
            });
            self.finished.extend(finished.map(|row| entities[rows.start + row]));
            self.list(&entities[rows.clone()], &actors[rows], finished);
        }
    }

    /// Row by row, which is most often actor order already.
    fn list(&mut self, entities: &[Entity], actors: &[Actor], finished: RowMask) {
        for row in self.fired.iter().fold(RowMask::NONE, |all, fired| all | fired.1) {
            for &(trigger, _) in self.fired.iter().filter(|(_, rows)| rows.has(row)) {
                self.due.push(Activation {
                    entity: entities[row],
                    actor: actors[row],
                    trigger,
                    finished: finished.has(row),
                });
            }
        }
        self.fired.clear();
    }

    fn consult(&mut self, batch: &mut Batch) {
        let (library, mode, members) = (batch.world.library, batch.mode, batch.members);
        let (uses, stages) = (&library.behaviour(mode).uses, &library.state(mode).stages);
        for row in members.when(library.behaviour(mode).keeps_clocks()) {
            let stepped = batch.rows.facts[row].has(Facts::STEPPING);
            if let Some(blackboard) = batch.blackboard_mut(row) {
                blackboard.age(stepped);
            }
        }
        batch.finished = RowMask::NONE;
        let follows_until = |watch: &Watch| watch.finished && !watch.in_until;
        batch.watch(&uses.watches, 0, |watch| !watch.late && !follows_until(watch));
        // Before the rules, so that `Finished` can lead away before the script starts again.
        batch.in_until = true;
        let until = stages[mode.stage as usize].until.as_ref();
        let ended = until.map_or(RowMask::NONE, |until| batch.holds(until, members));
        batch.in_until = false;
        batch.finished = ended.when(mode.stage as usize + 1 == stages.len());
        batch.watch(&uses.watches, 0, |watch| !watch.late && follows_until(watch));

        let (first, stayed) = (self.fired.len(), self.fire(batch, usize::MAX, false));
        self.note(Trigger::NextStage, ended & stayed);
        for row in members.when(uses.late) {
            self.postpone(batch, row, first, !stayed.without(ended).has(row));
        }
    }

    #[inline]
    fn note(&mut self, trigger: Trigger, rows: RowMask) {
        if !rows.is_empty() {
            self.fired.push((trigger, rows));
        }
    }

    /// Notes for whom each of the first `reached` rules holds, up to the first with a `goto`. Gives those who meet none.
    fn fire(&mut self, batch: &mut Batch, reached: usize, late: bool) -> RowMask {
        let (library, mode, mut staying) = (batch.world.library, batch.mode, batch.members);
        let top_level = library.behaviour(mode).rules.len();
        for (index, rule) in library.rules(mode).enumerate().take(reached) {
            if rule.late == late && !(index < top_level && rule.goto == Some(mode.state)) {
                let held = batch.holds(&rule.when, staying);
                self.note(Trigger::Rule(index as u32), held);
                staying = staying.without(held.when(rule.goto.is_some()));
            }
        }
        staying
    }

    /// The batch's deeds begin at `first`. An actor that `leaves` its stage does so by the last of its own.
    fn postpone(&mut self, batch: &Batch, row: usize, first: usize, leaves: bool) {
        let last = self.fired[first..].iter_mut().rfind(|(_, rows)| leaves && rows.has(row));
        let reached =
            if let Some((Trigger::Rule(index), _)) = last { *index as usize } else { usize::MAX };
        let mut earlier = batch.world.library.rules(batch.mode).take(reached);
        let held = last.filter(|_| earlier.any(|rule| rule.late && rule.goto.is_some()));
        self.postponed.push(Postponed {
            entity: batch.rows.entities[row],
            actor: batch.rows.actors[row],
            clocks: batch.blackboard(row).map_or_else(Clocks::default, |kept| Clocks {
                state: kept.state,
                stage: kept.stage,
                edges: kept.edges[..].into(),
            }),
            finished: batch.finished.has(row),
            reached,
            held: held.map(|(trigger, rows)| {
                *rows = rows.without(RowMask::only(row));
                *trigger
            }),
        });
    }
}

/// Skips actors whose `Cleared` rules can't fire this tick.
pub(super) fn skip_uncleared(params: &mut ReactParams, agenda: &mut Agenda) {
    let world = params.access.open();
    // A host's own action has yet to run, and may despawn anything.
    if world.words.is_empty() {
        let any_cleared =
            |tags: TagSet| tags.indexes().any(|tag| world.is_cleared(TagSet::bit(tag)));
        agenda.postponed.retain(|late| {
            late.held.is_some()
                || world.library.mode(late.actor.mode).awaited.is_none_or(any_cleared)
        });
    }
}

/// Reads the rules that use `Cleared`, now that the tick's other actions have taken effect.
pub(super) fn read_late(params: &mut ReactParams, agenda: &mut Agenda) {
    let mut world = params.access.open();
    world.expire_indexes();
    while let Some(Postponed { entity, actor, clocks, finished, reached, held }) =
        agenda.postponed.pop()
    {
        let Ok((_, _, &pose, &facts, blackboard)) = params.actors.get_mut(entity) else { continue };
        let mut me = SingleActor {
            entity,
            actor,
            pose,
            facts,
            finished,
            blackboard: blackboard.map(Mut::into_inner),
        };
        // They belong to the state that it was in, even if it has just left that.
        let present = me.blackboard.as_mut().map(|blackboard| {
            blackboard.edges.splice(.., clocks.edges);
            (
                replace(&mut blackboard.state, clocks.state),
                replace(&mut blackboard.stage, clocks.stage),
            )
        });
        let mut batch = world.single(&mut me);
        let watches = &world.library.behaviour(batch.mode).uses.watches;
        batch.watch(watches, 0, |watch| watch.late);
        let stayed = agenda.fire(&mut batch, reached, true);
        if let Some(trigger) = held {
            agenda.note(trigger, stayed);
        }
        agenda.list(&[entity], &[actor], batch.finished);
        if let Some((blackboard, present)) = me.blackboard.zip(present) {
            (blackboard.state, blackboard.stage) = present;
            blackboard.reset_timed_edges(watches);
        }
    }
}
