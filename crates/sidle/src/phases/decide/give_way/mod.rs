//! Cell actors on `Path` give way to one another, and go round whatever stays put.
//!
//! Invariant: this changes only their directions and whether they step. The grid motor still says
//! what is free, so no plan can put two in a cell. Ties go by actor order, on one thread.

mod crowd;
mod detour;
mod lanes;
mod pibt;
mod refuges;
mod setbacks;
mod strangers;
mod swap;
mod tails;

use bevy_ecs::prelude::*;
use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::{Map, Mobility};

use self::crowd::{Agent, Crowd, Occupant, Plan, Reservations};
use self::detour::Detours;
use self::refuges::Clearance;
use self::strangers::{Fixture, Strangers};
use super::jams::Orders;
use super::rates::Rates;
use super::{Driver, Stepper};
use crate::eval::{Rows, WorldView};
use crate::model::{
    ActorId, Clock, Delay, Directions, Facts, Journey, Note, Rate, RowMask, Stride, chunks, toward,
    unmarked,
};
use crate::world::walker::Walker;

/// Kept from tick to tick only for its memory.
#[derive(Default)]
pub(super) struct GiveWay {
    /// These three have an entry for each agent, in actor order.
    agents: Vec<Agent>,
    walkers: Vec<Walker>,
    places: Vec<Place>,
    reservations: Reservations,
    detours: Detours,
    clearance: Clearance,
    fixtures: FxHashMap<IVec2, Fixture>,
    order: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Place {
    id: ActorId,
    table: u32,
    row: u32,
    /// What its heading gave it.
    tries: Directions,
    /// As the tick found it.
    journey: Journey,
}

impl GiveWay {
    /// Comes once the clocks are wound. Gives what there is to tell of the `followed` actor.
    pub fn run<'w, 's>(
        &mut self,
        world: &mut WorldView,
        steppers: &mut Query<'w, 's, Stepper>,
        drivers: &Query<'w, 's, Driver, Without<Stride>>,
        orders: &mut Orders,
        delays: &mut Vec<(ActorId, Delay)>,
        followed: Option<Entity>,
    ) -> Option<Note> {
        self.gather(world, steppers);
        let Self { agents, walkers, reservations, detours, clearance, fixtures, order, .. } = self;
        let map = world.library.map();
        let pathfinder = world.space.paths.pathfinder(map);
        let strangers =
            Strangers { world, steppers, drivers, pathfinder, walkers, fixtures, listed: None };
        let mut crowd = Crowd::new(map, strangers, agents, reservations);
        crowd.route(detours);
        crowd.draw_tails();
        crowd.clear_lanes(clearance, order);
        if !orders.is_empty() {
            for (agent, place) in crowd.agents.iter_mut().zip(&self.places) {
                orders.take(place.id, agent.goal.cell).into_iter().for_each(|it| agent.obey(it));
            }
        }
        crowd.plan(order);
        for (me, place) in self.places.iter_mut().enumerate() {
            place.tries = crowd.directions(me, place.tries);
            let change = crowd.setback(me, place);
            delays.extend(change.map(|change| (place.id, change)));
        }
        drop(crowd);
        self.apply(steppers);
        let movers = self.reservations.movers.iter().map(|&mover| mover as usize);
        let follows = |plan: Plan| plan.follows && !plan.is_delayed;
        let followers = movers.filter(|&mover| follows(self.agents[mover].plan));
        world.space.followers.extend(followers.map(|mover| self.walkers[mover].entity));
        let followed = followed?;
        self.note(self.walkers.iter().position(|walker| walker.entity == followed)?, map)
    }

    fn gather(&mut self, world: &WorldView, steppers: &mut Query<Stepper>) {
        let Self { agents, walkers, places, .. } = self;
        agents.clear();
        walkers.clear();
        places.clear();
        let Ok(tables) = steppers.contiguous_iter_mut() else { return };
        let mut rates = Rates::default();
        for (table, columns) in (0..).zip(tables) {
            let (entities, actors, clocks, strides, facts, blackboards, knocks, hosted, poses) =
                columns;
            let Some(blackboards) = blackboards.filter(|_| knocks.is_none() && !hosted) else {
                continue;
            };
            let (facts, blackboards) = (&*unmarked(facts), unmarked(blackboards));
            let mut all = Rows { entities, actors, poses, facts, blackboards };
            for rows in chunks(0..actors.len()) {
                let first = rows.start;
                let gives_way = |row: usize| world.library.mode(actors[first + row].mode).gives_way;
                let among = RowMask::up_to(rows.len()).such_that(gives_way);
                world.batches(all.part(rows), among, |batch| {
                    let mode = batch.mode;
                    let mobility = batch.mobilities(mode.movement.is_diagonal());
                    for member in batch.members {
                        let (row, blackboard) = (first + member, batch.blackboard(member));
                        let Some(&journey) = blackboard.and_then(|it| it.journey.as_deref()) else {
                            continue;
                        };
                        let (actor, stride) = (actors[row], &strides[row]);
                        let rate = rates.current(actor.mode, stride, blackboard, world);
                        let Some(goal) = journey.goal.filter(|_| rate != Rate::ZERO) else {
                            continue;
                        };
                        let is_stepping = facts[row].has(Facts::STEPPING);
                        let tries = if is_stepping { stride.tries } else { Directions::NONE };
                        let tail =
                            mode.has_tail.then(|| world.queries.tails.get(entities[row]).ok());
                        let last = tail.flatten().and_then(|(.., tail)| tail.segments.back());
                        agents.push(Agent {
                            cell: stride.cell(),
                            mobility: mobility(member),
                            tags: mode.stamp.tags,
                            blocked_by: mode.blocked_by,
                            has_tail: last.is_some(),
                            is_due: is_stepping || clocks[row] == Clock::WAITING,
                            goal,
                            journey,
                            wanted: tries,
                            plan: Plan { next: stride.cell(), ..Plan::default() },
                        });
                        walkers.push(Walker {
                            entity: entities[row],
                            cell: stride.cell(),
                            mobility: Mobility { size: 1, ..mode.mobility() },
                            feet: None,
                            vacating: last.map(|segment| segment.cell()),
                            meets_bodies: mode.meets_bodies,
                        });
                        places.push(Place { id: actor.id, table, row: row as u32, tries, journey });
                    }
                });
            }
        }
        if !places.is_sorted_by_key(|place| place.id) {
            self.order.clear();
            self.order.extend(0..places.len() as u64);
            self.order.sort_by_key(|&index| places[index as usize].id);
            rearrange(agents, &self.order);
            rearrange(walkers, &self.order);
            rearrange(places, &self.order);
        }
    }

    fn apply(&mut self, steppers: &mut Query<Stepper>) {
        let Ok(tables) = steppers.contiguous_iter_mut() else { return };
        let tables = tables.map(|(_, _, clocks, strides, facts, blackboards, ..)| {
            let blackboards = blackboards.map(unmarked).unwrap_or_default();
            (unmarked(clocks), unmarked(strides), unmarked(facts), blackboards)
        });
        let mut tables: smallvec::SmallVec<[_; 4]> = tables.collect();
        for (agent, place) in self.agents.iter().zip(&self.places).filter(|(it, _)| it.is_due) {
            let (clocks, strides, facts, blackboards) = &mut tables[place.table as usize];
            let row = place.row as usize;
            if agent.journey != place.journey
                && let Some(journey) = &mut blackboards[row].journey
            {
                **journey = agent.journey;
            }
            strides[row].tries = place.tries;
            if place.tries.is_empty() {
                (clocks[row], facts[row]) = (Clock::WAITING, facts[row].wide_awake());
            } else if !facts[row].has(Facts::STEPPING) {
                // It takes the step that has been waiting.
                (clocks[row], facts[row]) = (Clock::default(), facts[row] | Facts::STEPPING);
            }
        }
    }

    fn note(&self, me: usize, map: &Map) -> Option<Note> {
        let agent = self.agents.get(me).filter(|agent| agent.is_due)?;
        let is_stepping = !self.places[me].tries.is_empty();
        let entity = |other: u32| self.walkers[other as usize].entity;
        if let Some(other) = agent.plan.gives_way_to.filter(|_| is_stepping) {
            return Some(Note::GaveWay(entity(other)));
        }
        if is_stepping {
            return agent.journey.detour_from.map(|_| Note::WentRound);
        }
        let ahead = agent.plan.step.into_iter().chain(agent.wanted);
        let cells = ahead.flat_map(|way| {
            agent.entered(agent.cell, agent.mobility.neighbour(map, agent.cell, way))
        });
        let Reservations { holders, claims, .. } = &self.reservations;
        let others = cells.flat_map(|cell| [claims.get(&cell), holders.get(&cell)]).flatten();
        let mut others = agent.plan.gives_way_to.iter().chain(others);
        others.find(|&&other| other as usize != me).map(|&other| Note::WaitedFor(entity(other)))
    }
}

impl<S: crowd::Surroundings> Crowd<'_, S> {
    /// What an agent is to try, given what its heading gave it. With none, its step waits.
    fn directions(&mut self, me: usize, given: Directions) -> Directions {
        let Agent { cell, mobility, plan, wanted, is_due, journey, .. } = self.agents[me];
        match plan.step {
            _ if plan.is_delayed || !is_due => return Directions::NONE,
            // The others are for if someone gets there first.
            Some(way) if { given }.next() == Some(way) && !plan.follows => return given,
            Some(way) => return toward(Some(way), true),
            None => {}
        }
        // It bumps into whatever stays in its way, but takes no cell that is meant for another.
        let mut bumps = Directions::NONE;
        for way in if journey.detour_from.is_some() { wanted } else { given } {
            let to = mobility.neighbour(self.map, cell, way);
            let mut cells = self.agents[me].entered(cell, to).chain(self.passed(me, cell, way));
            let mut is_held = false;
            let is_spoken_for = cells.any(|cell| match self.occupant(me, cell) {
                Some(Occupant::Agent(other)) if self.agents[other].plan.step.is_some() => true,
                Some(_) => {
                    is_held = true;
                    false
                }
                None => self.claimant(me, cell).is_some(),
            });
            bumps.extend((is_held && !is_spoken_for).then_some(way));
        }
        bumps
    }
}

fn rearrange<T: Copy>(items: &mut Vec<T>, order: &[u64]) {
    for &index in order {
        items.push(items[index as usize]);
    }
    items.drain(..order.len());
}
