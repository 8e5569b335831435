//! Local avoidance: changes the intents of bodies on `Path`, so that they steer round one another
//! and round what stays put.
//!
//! Each bends its course by whom it is going to meet, and then takes the nearest velocity that closes
//! no gap too fast. Of two that are close, one has the right of way and the other backs off.
//!
//! Invariant: it keeps no state but the [`stays`], and makes no draws. Each body's answer comes from the intents as they
//! were before any was changed, and one that has nobody near keeps its own, bit for bit.

mod agent;
mod grid;
mod half_planes;
mod look_ahead;
mod queue;
mod stays;
mod steering;
mod steppers;
mod surround;

use bevy_ecs::prelude::*;
use bevy_ecs::query::ROQueryItem;
use fearless_simd::{Level, dispatch};
use glam::Vec2;
use sidle_format::{TagSet, cell_of};

pub(super) use self::agent::Agent;
use self::grid::Grid;
use self::steering::{Change, Scratch, Steering};
use super::jams::{Orders, Traveller, patient_ticks};
use super::{Driver, Pending, Stepper};
use crate::compile::Mode;
use crate::eval::WorldView;
use crate::model::{ActorId, Delay, Intent, Note, Stay, Stride};
use crate::motors::disc::unhindered;
use crate::support::threads;

/// Fewer agents aren't worth another thread.
const SHARE: usize = 1 << 10;

/// Kept from tick to tick only for its memory.
#[derive(Default)]
pub(super) struct Avoidance {
    /// In actor order.
    agents: Vec<Agent>,
    grid: Grid,
    shares: Vec<Share>,
}

/// One piece of the work that threads may share.
#[derive(Default)]
struct Share {
    scratch: Scratch,
    /// With each agent's speed and pace.
    changes: Vec<(Entity, Change, [f32; 2])>,
    held: Vec<ActorId>,
    stays: Vec<Stay>,
}

impl Avoidance {
    /// Takes the agents that [`drives`](super::drives) has listed. Gives what there is to tell of the `followed` actor.
    #[inline]
    pub fn run(
        &mut self,
        world: &WorldView,
        drivers: &mut Query<Driver, Without<Stride>>,
        steppers: &mut Query<Stepper>,
        pending: &mut [Pending],
        orders: &mut Orders,
        followed: Option<Entity>,
    ) -> Option<Note> {
        self.agents.clear();
        if pending.iter().all(|pending| pending.agents.is_empty()) {
            return None;
        }
        pending.iter_mut().for_each(|pending| self.agents.append(&mut pending.agents));
        let blockers: TagSet = self.agents.iter().map(|agent| agent.blocked_by).collect();
        self.add_obstacles(blockers, world, drivers, steppers);
        if world.library.tables.gives_way {
            steppers::add(&mut self.agents, world, steppers);
        }
        let tags: TagSet = self.agents.iter().map(|agent| agent.tags).collect();
        // Guests have no place in actor order, and query order must not count.
        self.agents.sort_unstable_by(|a, b| {
            let key = |it: &Agent| [it.at.x, it.at.y, it.radius, it.feet].map(f32::to_bits);
            a.id.cmp(&b.id).then_with(|| key(a).cmp(&key(b)))
        });
        let are_apart = self.agents.len() <= 1 || !tags.meets(blockers);
        if are_apart && orders.is_empty() && !self.agents.iter().any(|it| it.was_blocked) {
            return None;
        }
        if !orders.is_empty() {
            for agent in self.agents.iter_mut().filter(|it| !it.is_obstacle()) {
                let order = orders.take(agent.id, cell_of(agent.goal));
                order.into_iter().for_each(|it| agent.obey(it, world.library.tick_seconds()));
            }
        }
        stays::recall(&world.run.jams.stays, &mut self.agents, world.library.level.tick_rate());
        self.steer(world);
        let note = followed.and_then(|followed| self.note(followed));
        // These facings come after the drives' own, and so replace them.
        self.apply(world, drivers, &mut pending.last_mut()?.facings);
        note
    }

    /// Keeps this tick's stays, and adds to the delays of those that were held in it.
    pub fn finish(&mut self, world: &mut WorldView, delays: &mut Vec<(ActorId, Delay)>) {
        let stays = &mut world.run.jams.stays;
        stays.clear();
        self.shares.iter_mut().for_each(|share| stays.append(&mut share.stays));
        stays.sort_unstable_by_key(|stay| stay.actor);
        let held = self.shares.iter_mut().flat_map(|share| share.held.drain(..));
        delays.extend(held.map(|id| (id, Delay::lost(patient_ticks(world)))));
    }

    pub fn traveller(&self, id: ActorId, world: &WorldView) -> Option<Traveller> {
        let agent = &self.agents[self.agents.binary_search_by_key(&id, |it| it.id).ok()?];
        let &Agent { entity, at, radius, climb, tags, blocked_by, goal, .. } = agent;
        let mode = world.library.mode(world.queries.actor(entity)?.0.mode);
        let fits = radius <= 0.5 && !mode.has_tail && !tags.meets(TagSet::WALL);
        (fits && !agent.is_obstacle()).then(|| Traveller {
            id,
            entity,
            at,
            goal: cell_of(goal),
            mobility: mode.mobility_on(world.library.map(), true, || climb),
            tags,
            blocked_by,
            hunts: mode.hunts(),
        })
    }

    /// Names the nearest of those in front, or of all if it is making room.
    fn note(&self, followed: Entity) -> Option<Note> {
        /// A change of under this share of its speed isn't worth a word.
        const SLIGHT: f32 = 0.02;
        let mut changes = self.shares.iter().flat_map(|share| &share.changes);
        let (_, Change { velocity, .. }, _) = changes.find(|change| change.0 == followed)?;
        let me = self.agents.iter().find(|agent| agent.entity == followed)?;
        let slight = SLIGHT * me.speed;
        (velocity.distance(me.preferred) > slight).then_some(())?;
        let makes_room = *velocity != Vec2::ZERO && velocity.dot(me.course) <= 0.0;
        let rank = |other: &&Agent| {
            let is_behind = !makes_room && (other.at - me.at).dot(me.course) <= 0.0;
            let gap = (other.at.distance(me.at) - other.radius).max(0.0);
            (is_behind && gap > 2.0 * me.radius, gap.to_bits())
        };
        let others = self.agents.iter().filter(|it| it.entity != followed && me.heeds(it));
        let other = others.min_by_key(rank)?.entity;
        Some(match makes_room {
            true => Note::GaveWay(other),
            false if velocity.perp_dot(me.course).abs() > slight => Note::SteeredRound(other),
            false => Note::WaitedFor(other),
        })
    }

    /// Adds whatever stays put and has one of those tags: bodies with no drive, Cell actors that stand, and guests.
    fn add_obstacles(
        &mut self,
        blockers: TagSet,
        world: &WorldView,
        drivers: &Query<Driver, Without<Stride>>,
        steppers: &Query<Stepper>,
    ) {
        for (entity, actor, intent, _, _, _, _, knock, pose, body, _) in drivers {
            let mode = world.library.mode(actor.mode);
            // One that may avoid has been listed already.
            let is_listed = mode.avoids && knock.is_none();
            let stays_put = intent.is_idle() && mode.movement.attachment().is_none();
            if !is_listed && stays_put && mode.stamp.tags.meets(blockers) {
                self.agents.push(Agent::of_body(entity, actor.id, mode, pose, body));
            }
        }
        if world.library.tables.standing.meets(blockers) {
            let is_obstacle =
                |mode: &Mode| mode.stamp.tags.meets(blockers) && mode.stands_in_cells();
            let add = |(entity, actor, .., pose): ROQueryItem<Stepper>| {
                let mode = world.library.mode(actor.mode);
                self.agents.extend(
                    is_obstacle(mode).then(|| Agent::of_cell(entity, actor.id, mode, pose)),
                );
            };
            match world.roster.few(world.library, is_obstacle) {
                Some(few) => few.filter_map(|entity| steppers.get(entity).ok()).for_each(add),
                None => steppers.iter().for_each(add),
            }
        }
        let paused = world.space.sleepers.near.iter().filter(|it| it.tags.meets(blockers));
        self.agents.extend(paused.map(|&paused| Agent::of_collider(ActorId::GUEST, paused)));
        world.queries.each_guest(|guest| {
            if guest.tags.meets(blockers) {
                self.agents.push(Agent::of_collider(ActorId::GUEST, guest));
            }
        });
    }

    fn steer(&mut self, world: &WorldView) {
        self.grid.fill(&self.agents);
        let (library, agents) = (world.library, &self.grid.agents[..]);
        let steering =
            Steering { grid: &self.grid, map: library.map(), seconds: library.tick_seconds() };
        let (stays, shares) = (&world.run.jams.stays[..], threads::shares(agents.len(), SHARE));
        threads::share_rows((agents, agents.len()), shares, &mut self.shares, |agents, share| {
            dispatch!(Level::new(), simd => {
                for me in agents.iter().filter(|it| !it.is_obstacle()) {
                    let change = steering.change(simd, me, &mut share.scratch);
                    share.changes.extend(change.map(|change| (me.entity, change, [me.speed, me.pace])));
                    if steering.is_held(me, change, &share.scratch) {
                        share.held.push(me.id);
                    }
                    if share.scratch.is_behind && (me.stay.is_some() || me.velocity != Vec2::ZERO) {
                        share.stays.push(stays::prolonged(me, stays));
                    }
                }
            });
        });
    }

    fn apply(
        &mut self,
        world: &WorldView,
        drivers: &mut Query<Driver, Without<Stride>>,
        facings: &mut Vec<(Entity, Vec2)>,
    ) {
        /// How much more a force leans against the velocity that the body has, to undo its momentum.
        const LEAN: f32 = 2.0;
        let library = world.library;
        let changes = self.shares.iter_mut().flat_map(|share| share.changes.drain(..));
        for (entity, Change { velocity, course }, [speed, pace]) in changes {
            let Ok((_, actor, mut intent, mut way, _, _, blackboard, _, pose, body, hosted)) =
                drivers.get_mut(entity)
            else {
                continue;
            };
            *intent = match *intent {
                Intent::Stand | Intent::Velocity(_) => Intent::Velocity(velocity),
                Intent::Force { max_speed, .. } => {
                    let aim = (velocity + (velocity - body.momentum.velocity) * LEAN) / speed;
                    let aim = if aim.is_finite() { aim.clamp_length_max(1.0) } else { Vec2::ZERO };
                    // Without this, a gentle push would never overcome friction.
                    let friction = body.physique.sliding_friction().min(pace.abs());
                    let push =
                        aim * (pace.abs() - friction) + velocity.normalize_or(aim) * friction;
                    Intent::Force { force: push, max_speed }
                }
            };
            let mode = library.mode(actor.mode);
            match (course, blackboard) {
                (Some(course), _) if mode.turns => facings.push((entity, course)),
                (Some(course), Some(mut blackboard)) => blackboard.course = course,
                _ => {}
            }
            // The body motor works out the way of a velocity.
            if hosted || mode.physique_varies || !matches!(*intent, Intent::Velocity(_)) {
                *way = unhindered(library.map(), mode, pose, body, *intent, library.tick_seconds());
            }
        }
    }
}
