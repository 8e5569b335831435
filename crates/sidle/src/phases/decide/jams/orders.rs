//! What their itineraries have actors do in this tick.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use sidle_format::Compass;

use super::is_new_goal;
use crate::eval::WorldView;
use crate::model::{ActorId, Itinerary, JointPlan, Note, Visit};

/// So near to the middle of a cell, an actor has got there.
const THERE: f32 = 0.15;
/// So far to the side of its step, a body first makes for the line of it.
const WIDE: f32 = 0.35;
/// So far from its step, an actor has been put somewhere else.
const ASTRAY: f32 = 2.5;

#[derive(Clone, Copy)]
pub(in crate::phases::decide) struct Order {
    /// The place to make for, or to stay in.
    pub aim: Vec2,
    /// Who must have passed the next cell first.
    pub waits_for: Option<Entity>,
}

/// In actor order. Kept from tick to tick only for its memory.
#[derive(Default)]
pub(in crate::phases::decide) struct Orders {
    entries: Vec<Entry>,
    /// Whose turn is next in each cell.
    turns: FxHashMap<IVec2, (u16, ActorId)>,
}

struct Entry {
    actor: ActorId,
    order: Order,
    goal: IVec2,
    is_taken: bool,
}

impl Orders {
    /// Moves each itinerary on to where its actor has got.
    pub fn issue(&mut self, world: &mut WorldView) {
        let WorldView { run, roster, queries, library, .. } = world;
        let place = |id| Some(queries.poses.get(roster.entity(id)?).ok()?.at);
        let mode = |id| Some(library.mode(queries.actor(roster.entity(id)?)?.0.mode));
        let square = |id, cell| mode(id).map(|it| it.mobility().square(cell)).into_iter().flatten();
        for plan in &mut run.jams.plans {
            plan.retain_mut(|it| place(it.actor).is_some_and(|at| advance(it, at)));
            self.turns.clear();
            for Itinerary { actor, visits, .. } in plan.iter().filter(|it| it.visits.len() > 1) {
                for &Visit { cell, turn } in visits {
                    for cell in square(*actor, cell) {
                        let next = self.turns.entry(cell).or_insert((turn, *actor));
                        *next = (turn, *actor).min(*next);
                    }
                }
            }
            let next_in = |actor, cell| {
                square(actor, cell)
                    .filter_map(|it| self.turns.get(&it))
                    .map(|it| it.1)
                    .find(|&it| it != actor)
            };
            self.entries.extend(plan.iter().filter_map(
                |it @ &Itinerary { actor, goal, .. }| {
                    let (at, [from, to], last) = (place(actor)?, ends(it), it.visits[0].cell);
                    let first = match it.visits.get(1) {
                        Some(next) => next_in(actor, next.cell),
                        None if next_in(actor, last).is_some() => return None,
                        // It stays while others go by, or it might be back in their way too soon.
                        None => Some(
                            Compass::ALL
                                .iter()
                                .find_map(|way| next_in(actor, last + way.offset()))?,
                        ),
                    };
                    let waits_for = first.and_then(|it| roster.entity(it));
                    let aim = match nearest(at, [from, to]) {
                        _ if waits_for.is_some() => from,
                        on_line if on_line.distance(at) > WIDE => on_line,
                        _ => to,
                    };
                    Some(Entry { actor, order: Order { aim, waits_for }, goal, is_taken: false })
                },
            ));
        }
        self.entries.sort_by_key(|entry| entry.actor);
    }

    fn index(&self, actor: ActorId) -> Option<usize> {
        self.entries.binary_search_by_key(&actor, |entry| entry.actor).ok()
    }

    fn taken(&self, actor: ActorId) -> Option<&Entry> {
        Some(&self.entries[self.index(actor)?]).filter(|entry| entry.is_taken)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// For an actor that is on `Path` in this tick.
    pub fn take(&mut self, actor: ActorId, goal: IVec2) -> Option<Order> {
        let index = self.index(actor)?;
        let entry = &mut self.entries[index];
        entry.is_taken = !is_new_goal(std::mem::replace(&mut entry.goal, goal), goal);
        entry.is_taken.then_some(entry.order)
    }

    pub fn note(&self, actor: ActorId) -> Option<Note> {
        Some(self.taken(actor)?.order.waits_for.map_or(Note::ClearedJam, Note::WaitedFor))
    }

    /// Drops the itineraries that gave no order, or whose orders nobody took.
    pub fn close(&mut self, plans: &mut Vec<JointPlan>) {
        plans.retain_mut(|plan| {
            plan.retain_mut(|it| self.taken(it.actor).map(|entry| it.goal = entry.goal).is_some());
            !plan.is_empty()
        });
        self.entries.clear();
    }
}

/// Of the step that is next. After the last, both are where it ends.
fn ends(Itinerary { visits, .. }: &Itinerary) -> [Vec2; 2] {
    [&visits[0], visits.get(1).unwrap_or(&visits[0])].map(|visit| visit.cell.as_vec2())
}

fn nearest(at: Vec2, [from, to]: [Vec2; 2]) -> Vec2 {
    from + (to - from) * (at - from).dot(to - from).clamp(0.0, 1.0)
}

/// Says whether its actor is still on it.
fn advance(itinerary: &mut Itinerary, at: Vec2) -> bool {
    if itinerary.visits.len() > 1
        && let [from, to] = ends(itinerary)
        && (at - to).dot(to - from) > -THERE
        && at.distance(to) < 0.6
    {
        itinerary.visits.pop_front();
    }
    !itinerary.visits.is_empty() && nearest(at, ends(itinerary)).distance(at) < ASTRAY
}
