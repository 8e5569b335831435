//! How bodies on `Path` see Cell actors on `Path`. Those can't edge past anyone, so a body that
//! fills the way of one makes room, and one that rests is an obstacle.

use std::cell::LazyCell;

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;
use sidle_format::{Compass, Mobility, TagSet, cell_of, limits};

use super::Agent;
use crate::eval::{SingleActor, WorldView};
use crate::model::{Goal, Journey, Rate, Stride, unmarked};
use crate::phases::decide::Stepper;
use crate::phases::decide::rates::Rates;
use crate::world::colliders::Collider;

/// A claim lasts while a body is within so many steps, or that would close in again between two of them.
const STEPS: usize = 2;

/// Adds those that are near enough to some body to bear on it.
pub(super) fn add(agents: &mut Vec<Agent>, world: &WorldView, steppers: &mut Query<Stepper>) {
    let (library, mut added, mut rates) = (world.library, Vec::new(), Rates::default());
    // The ways that each body is made to go, added up.
    let mut driven = FxHashMap::<Entity, IVec2>::default();
    let movers = || agents.iter().filter(|agent| !agent.is_obstacle());
    let corners = movers().fold([IVec2::MAX, IVec2::MIN], |[least, most], body| {
        let reach = body.radius + (STEPS + limits::CELL_SIZE as usize) as f32;
        [least.min(cell_of(body.at - reach)), most.max(cell_of(body.at + reach))]
    });
    let goals = LazyCell::new(|| FxHashMap::from_iter(movers().map(|it| (it.entity, it.goal))));
    for table in steppers.contiguous_iter_mut().into_iter().flatten() {
        let (entities, actors, _, strides, facts, blackboards, None, false, poses) = table else {
            continue;
        };
        let Some(blackboards) = blackboards.map(unmarked) else { continue };
        Stride::each_within(&strides, corners, |row| {
            let (entity, actor, pose) = (entities[row], actors[row], poses[row]);
            let (mode, kept) = (library.mode(actor.mode), &mut blackboards[row]);
            let Some(&Journey { goal: Some(goal), is_resting, detour_from: None, .. }) =
                kept.journey.as_deref().filter(|_| mode.gives_way)
            else {
                return;
            };
            let stands = rates.current(actor.mode, &strides[row], Some(kept), world) == Rate::ZERO;
            let (facts, blackboard) = (facts[row], Some(kept));
            let mut me = SingleActor { entity, actor, pose, facts, finished: false, blackboard };
            let mobility = world.single(&mut me).mobilities(mode.movement.is_diagonal())(0);
            let square = Agent::of_cell(entity, actor.id, mode, &pose);
            // A body makes no room for its own target, nor for one whose target it is.
            let makes_room = |body: &Collider| {
                let is_chasing = |&aim: &Vec2| aim == pose.at && may_chase(body, &square, world);
                body.tags.meets(mode.blocked_by)
                    && !(goal.is_actor && cell_of(body.at) == goal.cell)
                    && goals.get(&body.entity).is_some_and(|aim| !is_chasing(aim))
            };
            let (cell, map) = (strides[row].cell(), library.map());
            let ways = world.space.paths.pathfinder(map).first_steps(mobility, cell, goal.cell);
            let in_way = |way| {
                bodies_ahead(mobility, &strides[row], way, world).filter(|&it| makes_room(it))
            };
            let is_held =
                mode.meets_bodies && !stands && { ways }.all(|way| in_way(way).count() > 0);
            match { ways }.next() {
                Some(way) if is_held => {
                    added.push(claim(square, way, goal));
                    in_way(way)
                        .for_each(|body| *driven.entry(body.entity).or_default() += way.offset());
                }
                Some(_) if !is_resting && !stands => {}
                _ => {
                    added.push(Agent { distance: goal.cell.as_vec2().distance(pose.at), ..square })
                }
            }
        });
    }
    drop(goals);
    for agent in agents.iter_mut().filter(|_| !driven.is_empty()) {
        agent.is_driven_on =
            driven.get(&agent.entity).is_some_and(|way| way.as_vec2().dot(agent.course) > 0.0);
    }
    agents.append(&mut added);
}

/// The bodies in the places that its next few steps one way would take it to. Once it has been
/// stopped, those beside the first count too, or one that had stepped aside would come straight back.
fn bodies_ahead<'w>(
    mobility: Mobility,
    stride: &Stride,
    way: Compass,
    world: &'w WorldView,
) -> impl Iterator<Item = &'w Collider> + use<'w> {
    let (map, colliders) = (world.library.map(), &world.space.colliders);
    colliders.refresh(world.queries, world.library);
    let places = std::iter::successors(Some(stride.cell()), move |&at| mobility.step(map, at, way));
    let side = way.turned(2).offset();
    let beside = places.clone().nth(1).filter(|_| stride.at == stride.from);
    let beside = beside.into_iter().flat_map(move |at| [at - side, at + side]);
    let cells = places.skip(1).take(STEPS).chain(beside).flat_map(move |at| mobility.square(at));
    cells.flat_map(|cell| colliders.over(cell))
}

/// The disc round where it is and where it steps to. Bodies with the same goal pay it no heed, and so keep their places in a queue.
fn claim(square: Agent, way: Compass, goal: Goal) -> Agent {
    /// A body presses a little way into an obstacle.
    const MARGIN: f32 = 0.1;
    let half = way.offset().as_vec2() / 2.0;
    let radius = (half.abs() + square.radius).length() + MARGIN;
    Agent { at: square.at + half, radius, goal: goal.cell.as_vec2(), ..square }
}

/// Whether a body's heading can name this actor, and not just the place where it happens to be.
fn may_chase(body: &Collider, prey: &Agent, world: &WorldView) -> bool {
    let mode = world.queries.actor(body.entity).map(|(it, ..)| world.library.mode(it.mode));
    mode.map(|mode| mode.hunts()).is_some_and(|it| it == TagSet::ALL || it.meets(prey.tags))
}
