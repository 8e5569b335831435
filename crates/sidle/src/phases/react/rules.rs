//! Reads each actor's rules, and lists those that fire.

use std::mem::replace;

use bevy_ecs::prelude::*;
use sidle_format::{Goto, Rule, StateId, TagSet, Watch};
use smallvec::SmallVec;

use super::quotas::{Quotas, first_mode};
use super::{ReactParams, proximity, sleep};
use crate::compile::{Library, Reaction};
use crate::eval::{Batch, Rows, SingleActor, WorldView};
use crate::model::{Blackboard, EdgeState, Elapsed, Facts, Pose, RowMask, chunks, unmarked};
use crate::support::simd::widest;
use crate::support::threads;
use crate::world::Actor;

/// Fewer actors than this with rules to read aren't worth another thread.
const SHARE: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    /// Its first state starts.
    Begin,
    /// A rule holds, but a `limit` refuses it. Only for the actor that the journal follows.
    Refused(u32),
    /// One of [`Library::rules`](crate::Library::rules) fires.
    Rule(u32),
    /// The stage of its script has ended.
    NextStage,
    /// One of a host's commands, by its place among this tick's.
    Command(u32),
}

/// Something for an actor to do. `actor` has the mode in which its rules were read.
#[derive(Clone, Copy)]
pub(super) struct Activation {
    pub entity: Entity,
    pub actor: Actor,
    pub trigger: Trigger,
    pub finished: bool,
}

impl Trigger {
    /// The rule that fires for an actor.
    fn rule(self, library: &Library, actor: Actor) -> Option<&Rule> {
        let Self::Rule(index) = self else { return None };
        library.rules(library.mode(actor.mode)).nth(index as usize)
    }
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
    /// The quota in which that rule has been given a place.
    reserved: Option<u32>,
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
    /// Those whose rules a `limit` may refuse, and so have yet to be read.
    contenders: Vec<(Actor, Entity)>,
    quotas: Quotas,
}

struct Reactors<'t> {
    entities: &'t [Entity],
    actors: &'t [Actor],
    poses: &'t [Pose],
    facts: &'t mut [Facts],
    blackboards: &'t mut [Blackboard],
}

threads::columns!(Reactors { entities, actors, poses, facts, blackboards });

/// Says whether anyone may have a turn to make by reflex.
pub(super) fn read(params: &mut ReactParams, agendas: &mut Vec<Agenda>) -> bool {
    let (mut world, mut any_turn) = (params.access.open(), false);
    world.expire_indexes();
    agendas.iter_mut().for_each(|agenda| agenda.finished.clear());
    proximity::mark(&world, &mut params.actors);
    let Ok(columns) = params.actors.contiguous_iter_mut() else { return false };
    for (entities, actors, poses, facts, blackboards) in columns {
        let (facts, blackboards) = (unmarked(facts), blackboards.map(unmarked).unwrap_or_default());
        let tables = &world.library.tables;
        let found = widest(
            facts.len(),
            #[inline(always)]
            || Facts::union(facts),
        );
        any_turn |= found.has(tables.turn_on);
        if !found.has(tables.consult_on) {
            continue;
        }
        if found.has(Facts::ASLEEP) && !world.library.mode(actors[0].mode).motor.occupies_cells() {
            sleep::pass_tick(facts, blackboards);
        }
        let busy = if facts.len() > SHARE { Facts::count(facts, tables.consult_on) } else { 0 };
        let table = (Reactors { entities, actors, poses, facts, blackboards }, entities.len());
        threads::share_rows(table, threads::shares(busy, SHARE), agendas, |rows, agenda| {
            agenda.read(&world, rows)
        });
    }
    if let [all, others @ ..] = &mut agendas[..] {
        for other in others {
            all.due.append(&mut other.due);
            all.finished.append(&mut other.finished);
            all.postponed.append(&mut other.postponed);
            all.contenders.append(&mut other.contenders);
        }
        if !all.contenders.is_empty() {
            read_contenders(params, all);
        }
    }
    any_turn
}

/// Reads their rules one actor at a time, since each needs to know where those before it have gone.
#[inline(never)]
fn read_contenders(params: &mut ReactParams, agenda: &mut Agenda) {
    let world = params.access.open();
    let library = world.library;
    agenda.quotas = Quotas::count(&world);
    agenda.due.sort_unstable_by_key(|due| (due.actor.id, due.trigger));
    let mut contenders = std::mem::take(&mut agenda.contenders);
    contenders.sort_unstable_by_key(|(actor, _)| actor.id);
    let (mut counted, others) = (0, agenda.due.len());
    for (actor, entity) in contenders.drain(..) {
        let earlier = agenda.due[counted..others].iter().take_while(|due| due.actor.id < actor.id);
        let end = counted + earlier.count();
        for due in agenda.due[counted..end].chunk_by(|a, b| a.entity == b.entity) {
            let blackboard = params.actors.get(due[0].entity).ok().and_then(|(.., kept)| kept);
            let previous = blackboard.map_or_else(StateId::default, |kept| kept.previous);
            follow(&mut agenda.quotas, library, due, previous);
        }
        counted = end;

        let Ok((_, _, &pose, facts, blackboard)) = params.actors.get_mut(entity) else { continue };
        let (facts, blackboard) = (*facts, blackboard.map(Mut::into_inner));
        let mut me = SingleActor { entity, actor, pose, facts, finished: false, blackboard };
        let mut batch = world.single(&mut me);
        let first = agenda.due.len();
        agenda.consult(&mut batch);
        agenda.finished.extend(batch.finished.map(|_| entity));
        agenda.list(&[entity], &[actor], batch.finished);
        follow(&mut agenda.quotas, library, &agenda.due[first..], previous(&batch, 0));
    }
    agenda.contenders = contenders;
}

/// Counts what one actor is about to do.
fn follow(quotas: &mut Quotas, library: &Library, due: &[Activation], previous: StateId) {
    if let Some(&Activation { actor, .. }) = due.first() {
        let fired = due.iter().filter_map(|due| due.trigger.rule(library, actor));
        quotas.follow(library, library.mode(actor.mode), previous, fired);
    }
}

/// Counts this tick on the clocks of some members.
#[inline]
fn age(batch: &mut Batch, among: RowMask) {
    for row in among.when(batch.mode.keeps_clocks) {
        let stepped = batch.rows.facts[row].has(Facts::STEPPING);
        if let Some(blackboard) = batch.blackboard_mut(row) {
            blackboard.age(stepped);
        }
    }
}

fn previous(batch: &Batch, row: usize) -> StateId {
    batch.blackboard(row).map_or_else(StateId::default, |kept| kept.previous)
}

impl Agenda {
    fn read(&mut self, world: &WorldView, table: Reactors) {
        let Reactors { entities, actors, poses, facts, blackboards } = table;
        let mut sleeps = [0; RowMask::ROWS];
        for rows in chunks(0..facts.len()) {
            let woken = RowMask::of(&facts[rows.clone()], world.library.tables.consult_on);
            if woken.is_empty() {
                continue;
            }
            let (mut finished, mut sleepers) = (RowMask::NONE, RowMask::NONE);
            let mut table = Rows { entities, actors, poses, facts, blackboards };
            world.batches(table.part(rows.clone()), woken, |batch| {
                let (mode, facts) = (batch.mode, batch.rows.facts);
                if mode.timers.is_some() {
                    batch.members = batch.members & RowMask::of(facts, Facts::ALWAYS_REACTS);
                } else if !mode.always_consults {
                    let consults = batch.members.such_that(|row| {
                        facts[row].has(Facts::NEAR)
                            | (mode.reactions[facts[row].case()] == Reaction::CONSULT)
                    });
                    age(batch, batch.members.without(consults));
                    batch.members = consults;
                }
                if mode.contends {
                    let Rows { actors, entities, .. } = batch.rows;
                    self.contenders.extend(batch.members.map(|row| (actors[row], entities[row])));
                } else if !batch.members.is_empty() {
                    self.consult(batch);
                    finished |= batch.finished;
                    if let Some(timers) = &mode.timers {
                        let idle = batch.members.without(self.acting());
                        sleep::begin(batch, timers, idle, &mut sleeps);
                        sleepers |= idle;
                    }
                }
            });
            sleepers.for_each(|row| facts[rows.start + row] |= Facts::sleeping(sleeps[row]));
            self.finished.extend(finished.map(|row| entities[rows.start + row]));
            self.list(&entities[rows.clone()], &actors[rows], finished);
        }
    }

    /// Those of the rows at hand that have something to do.
    #[inline]
    fn acting(&self) -> RowMask {
        self.fired.iter().fold(RowMask::NONE, |all, fired| all | fired.1)
    }

    /// Row by row, which is most often actor order already.
    fn list(&mut self, entities: &[Entity], actors: &[Actor], finished: RowMask) {
        for row in self.acting() {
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
        age(batch, members);
        batch.finished = RowMask::NONE;
        let follows_until = |watch: &Watch| watch.finished && !watch.in_until;
        batch.watch(&uses.watches, 0, |watch| !watch.late && !follows_until(watch));
        // Before the rules, so that `Finished` can lead away before the script starts again.
        batch.in_until = true;
        let until = stages[mode.stage as usize].until.as_ref();
        let ended = until.map_or(RowMask::NONE, |until| batch.holds(until, members));
        for row in ended {
            let leftover = until.and_then(|until| batch.leftover(row, until));
            if let Some(blackboard) = batch.blackboard_mut(row) {
                blackboard.leftover = leftover.unwrap_or(0);
            }
        }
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
        let (top_level, inquired) = (library.behaviour(mode).rules.len(), batch.inquired(staying));
        for (index, rule) in library.rules(mode).enumerate().take(reached) {
            if rule.late != late {
                continue;
            }
            let read = match rule.goto.filter(|_| index < top_level) {
                None => staying,
                Some(Goto::State(state)) if state == mode.state => RowMask::NONE,
                Some(Goto::State(_)) => staying,
                Some(Goto::Previous) => staying.such_that(|row| previous(batch, row) != mode.state),
            };
            if !inquired.is_empty() {
                batch.note_miss(rule, inquired & staying, read);
            }
            let mut held = batch.holds(&rule.when, read);
            if let Some(goto) = rule.goto.filter(|_| mode.contends) {
                held = self.admit(batch, held, goto, index as u32);
            }
            self.note(Trigger::Rule(index as u32), held);
            staying = staying.without(held.when(rule.goto.is_some()));
        }
        staying
    }

    /// Those of `held` whose `goto` no `limit` refuses.
    #[inline(never)]
    fn admit(&mut self, batch: &Batch, held: RowMask, goto: Goto, rule: u32) -> RowMask {
        let admits = |row| self.quotas.admits(batch, row, goto.state(previous(batch, row)));
        let admitted = held.such_that(admits);
        let followed = RowMask::of(batch.rows.facts, Facts::FOLLOWED);
        self.note(Trigger::Refused(rule), held.without(admitted) & followed);
        admitted
    }

    /// The batch's deeds begin at `first`. An actor that `leaves` its stage does so by the last of its own.
    fn postpone(&mut self, batch: &Batch, row: usize, first: usize, leaves: bool) {
        let previous = previous(batch, row);
        let last = self.fired[first..].iter_mut().rfind(|(_, rows)| leaves && rows.has(row));
        let reached =
            if let Some((Trigger::Rule(index), _)) = last { *index as usize } else { usize::MAX };
        let mut earlier = batch.world.library.rules(batch.mode).take(reached);
        let held = last.filter(|_| earlier.any(|rule| rule.late && rule.goto.is_some()));
        let (library, actor) = (batch.world.library, batch.rows.actors[row]);
        let goto = held.as_ref().and_then(|(trigger, _)| trigger.rule(library, actor)?.goto);
        let entered = goto.map(|goto| goto.state(previous)).filter(|&to| to != batch.mode.state);
        let reserved = entered.and_then(|state| first_mode(library, batch.mode, state).quota);
        self.quotas.add(reserved.filter(|_| batch.mode.contends), 1);
        self.postponed.push(Postponed {
            entity: batch.rows.entities[row],
            actor,
            reserved,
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
    let (followed, world) = (params.journal.followed(), params.access.open());
    // A host's own action has yet to run, and may despawn anything.
    if world.words.deeds.is_empty() {
        let any_cleared =
            |tags: TagSet| tags.indexes().any(|tag| world.shared().is_cleared(TagSet::bit(tag)));
        agenda.postponed.retain(|late| {
            late.held.is_some()
                || followed == Some(late.entity)
                || world.library.mode(late.actor.mode).awaited.is_none_or(any_cleared)
        });
    }
}

/// Reads the rules that use `Cleared`, now that the tick's other actions have taken effect.
pub(super) fn read_late(params: &mut ReactParams, agenda: &mut Agenda) {
    let mut world = params.access.open();
    world.expire_indexes();
    let library = world.library;
    let is_contested = agenda.postponed.iter().any(|late| library.mode(late.actor.mode).contends);
    if is_contested {
        agenda.quotas = Quotas::count(&world);
        agenda.postponed.iter().for_each(|late| agenda.quotas.add(late.reserved, 1));
        agenda.postponed.sort_unstable_by_key(|late| std::cmp::Reverse(late.actor.id));
    }
    while let Some(late) = agenda.postponed.pop() {
        let Postponed { entity, actor, clocks, finished, reached, held, reserved } = late;
        agenda.quotas.add(reserved, -1);
        let first = agenda.due.len();
        let Ok((_, now, &pose, facts, blackboard)) = params.actors.get_mut(entity) else {
            continue;
        };
        let has_left = library.mode(now.mode).state != library.mode(actor.mode).state;
        let mut me = SingleActor {
            entity,
            actor,
            pose,
            facts: *facts,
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
        // One that changed state earlier in the tick is counted there, and has no `goto` left to fire.
        if is_contested && !has_left {
            follow(&mut agenda.quotas, library, &agenda.due[first..], previous(&batch, 0));
        }
        if let Some((blackboard, present)) = me.blackboard.zip(present) {
            (blackboard.state, blackboard.stage) = present;
            blackboard.reset_timed_edges(watches);
        }
    }
}
