//! Decide: the tick's inputs arrive, and each actor's `move` becomes an intent.
//!
//! Invariant: a behaviour never moves anything. It states an intent, and a motor acts on that.

mod avoidance;
mod boxes;
mod drives;
mod force;
mod give_way;
mod jams;
mod parting;
mod rates;
mod retrace;
mod steps;
mod turning;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};
use glam::Vec2;
use sidle_format::{Motor, Move};

use self::avoidance::{Agent, Avoidance};
use self::give_way::GiveWay;
use self::jams::{Orders, Travellers};
use super::Runner;
use crate::eval::{Uncounted, WorldAccess};
use crate::model::{
    ActorId, Blackboard, Body, BoxShape, Clock, CodeSet, Delay, Facts, HostMotor, Intent, Journal,
    Knock, Note, Physique, Pose, PreviousPose, Stride, Unhindered,
};
use crate::world::attachments::Attached;
use crate::world::{Actor, profiles};

type Stepper = (
    Entity,
    &'static Actor,
    &'static mut Clock,
    &'static mut Stride,
    &'static mut Facts,
    Option<&'static mut Blackboard>,
    Option<&'static mut Knock>,
    Has<HostMotor>,
    &'static Pose,
);
type Driver = (
    Entity,
    &'static Actor,
    &'static mut Intent,
    &'static mut Unhindered,
    &'static mut PreviousPose,
    &'static mut Facts,
    Option<&'static mut Blackboard>,
    Option<&'static mut Knock>,
    &'static Pose,
    &'static Body,
    Has<HostMotor>,
);

#[derive(SystemParam)]
struct DecideParams<'w, 's> {
    access: WorldAccess<'w, 's>,
    steppers: Query<'w, 's, Stepper>,
    drivers: Query<'w, 's, Driver, Without<Stride>>,
    journal: ResMut<'w, Journal>,
}

/// Changes that others could see wait here, so that every actor decides from the world as the last tick left it.
#[derive(Default)]
struct Pending {
    facings: Vec<(Entity, Vec2)>,
    physiques: Vec<(Entity, Physique)>,
    shapes: Vec<(Entity, BoxShape)>,
    /// The boxes on `Path` that leave the ground, each with its speed.
    jumps: Vec<(Entity, f32)>,
    /// The bodies on `Path`, whose intents avoidance may change.
    agents: Vec<Agent>,
    attached: Vec<Attached>,
    /// A step is due that may have to give way.
    any_journey: bool,
}

impl Pending {
    fn changes_no_component(&self) -> bool {
        self.facings.is_empty()
            && self.physiques.is_empty()
            && self.shapes.is_empty()
            && self.jumps.is_empty()
    }
}

type Appliers = (
    Query<'static, 'static, &'static mut Pose>,
    Query<'static, 'static, (&'static mut Body, Option<&'static mut BoxShape>)>,
);

#[derive(FromWorld)]
pub(crate) struct Decide {
    deciders: SystemState<DecideParams<'static, 'static>>,
    appliers: SystemState<Appliers>,
    /// One for each piece of work that threads may share.
    pending: Vec<Pending>,
    traffic: Traffic,
}

/// Keeps actors on `Path` out of one another's way.
#[derive(Default)]
struct Traffic {
    give_way: GiveWay,
    avoidance: Avoidance,
    orders: Orders,
    /// This tick's changes in how long each has been held up.
    delays: Vec<(ActorId, Delay)>,
}

impl Runner for Decide {
    fn run(&mut self, world: &mut World) {
        let Self { deciders, appliers, pending, traffic } = self;

        // By reference, since so many parameters are slow to move.
        let Ok(params) = &mut deciders.get_mut(world) else { return };
        if params.access.has_profiles() {
            profiles::refresh(world);
            let Ok(params) = &mut deciders.get_mut(world) else { return };
            choose(params, pending, traffic);
        } else {
            choose(params, pending, traffic);
        }
        if pending.iter().all(Pending::changes_no_component) {
            return;
        }
        let Ok((mut poses, mut bodies)) = appliers.get_mut(world) else { return };
        for Pending { facings, physiques, shapes, jumps, .. } in pending.iter_mut() {
            for (entity, facing) in facings.drain(..) {
                if let Ok(mut pose) = poses.get_mut(entity) {
                    pose.facing = facing;
                }
            }
            for (entity, physique) in physiques.drain(..) {
                if let Ok((mut body, _)) = bodies.get_mut(entity) {
                    body.physique = physique;
                }
            }
            for (entity, shape) in shapes.drain(..) {
                if let Ok((_, Some(mut old))) = bodies.get_mut(entity) {
                    old.set_if_neq(shape);
                }
            }
            for (entity, speed) in jumps.drain(..) {
                if let Ok((mut body, _)) = bodies.get_mut(entity) {
                    body.momentum.launch(Motor::Platform, speed);
                }
            }
        }
    }
}

fn choose(
    DecideParams { access, steppers, drivers, journal }: &mut DecideParams,
    pending: &mut Vec<Pending>,
    Traffic { give_way, avoidance, orders, delays }: &mut Traffic,
) {
    let mut world = access.open();
    world.uncounted = Uncounted::IN_DECIDE;
    world.run.tick = world.run.tick.wrapping_add(1);
    world.note_input(|usage| usage.begin_tick(&world.run.controls));
    world.run.controls.begin_tick(&world.library.level);
    world.run.signals.begin_tick();
    world.space.paths.begin_tick(world.run.tick);
    world.space.detours.begin_tick(world.run.tick);
    world.space.side_view.begin_tick(world.run.tick);
    world.expire_indexes();
    parting::update(&mut world, journal.followed().is_some());

    if steps::decide(&world, steppers, pending) {
        world.space.colliders.refresh(world.queries, world.library);
    }
    world.space.followers.clear();
    if !world.run.jams.plans.is_empty() {
        orders.issue(&mut world);
    }
    let mut gave_way = None;
    let any_journey =
        pending.iter_mut().fold(false, |any, it| any | std::mem::take(&mut it.any_journey))
            || (world.library.tables.gives_way && !orders.is_empty());
    if any_journey {
        gave_way = give_way.run(&mut world, steppers, drivers, orders, delays, journal.followed());
    }
    let mut avoided = None;
    if world.library.tables.has_bodies {
        drives::decide(&world, drivers, pending);
        avoided = avoidance.run(&world, drivers, steppers, pending, orders, journal.followed());
        avoidance.finish(&mut world, delays);
    }
    if !world.run.jams.is_empty() || !delays.is_empty() {
        let followed = journal.followed().and_then(|it| world.queries.actor(it));
        if let Some(note) = followed.and_then(|(actor, ..)| orders.note(actor.id)) {
            (gave_way, avoided) = (Some(note.clone()), Some(note));
        }
        orders.close(&mut world.run.jams.plans);
        delays.sort_by_key(|&(id, _)| id);
        let jammed = jams::count_delays(&mut world, delays);
        if !jammed.is_empty() {
            if !any_journey {
                give_way.list(&world, steppers);
            }
            jams::clear(&mut world, &Travellers { cells: give_way, bodies: avoidance }, &jammed);
        }
    }
    if let [all, others @ ..] = &mut pending[..]
        && world.library.tables.attaches
    {
        others.iter_mut().for_each(|other| all.attached.append(&mut other.attached));
        world.space.attachments.sort(&mut all.attached);
        all.attached.clear();
    }

    world.run.encounters.forget_touches();
    for entity in world.space.exceptions.members() {
        if let Ok((_, _, _, mut stride, mut facts, ..)) = steppers.get_mut(entity) {
            // Coasting makes no exceptions.
            *facts = facts.without(Facts::ALWAYS_STEPS);
            stride.routine = CodeSet::NONE;
        }
    }

    journal.begin_tick();
    if let Some(followed) = journal.followed() {
        if let Ok((_, actor, clock, mut stride, mut facts, blackboard, knock, ..)) =
            steppers.get_mut(followed)
        {
            // Coasting takes no notes.
            (*facts, stride.routine) =
                (facts.without(Facts::ALWAYS_STEPS) | Facts::FOLLOWED, CodeSet::NONE);
            let pace = world.library.mode(actor.mode).movement.pace();
            let pace = pace.and_then(|value| value.formula()?.sample);
            if let Some(knock) = knock {
                journal.note(Note::Knocked(knock.direction));
            } else if facts.has(Facts::STEPPING) {
                journal.note(Note::Tried(world.library.mode(actor.mode).tries(&stride).collect()));
            } else if *clock == Clock::WAITING && gave_way.is_none() {
                journal.note(Note::NoDirection);
            } else if pace.is_some_and(|place| blackboard.and_then(|it| it.sample(place)).is_none())
            {
                journal.note(Note::MoveLacksTarget);
            }
            if let Some(note) = gave_way {
                journal.note(note);
            }
        } else if let Ok((_, actor, intent, _, _, mut facts, _, knock, ..)) =
            drivers.get_mut(followed)
        {
            *facts |= Facts::FOLLOWED;
            if let Some(note) = avoided {
                journal.note(note);
            }
            journal
                .note(knock.map_or(Note::Drove(*intent), |knock| Note::Knocked(knock.direction)));
            let jumps = pending.iter().flat_map(|pending| &pending.jumps);
            for &(_, speed) in jumps.filter(|&&(entity, speed)| entity == followed && speed > 0.0) {
                journal.note(Note::Jumped(speed));
            }
            let movement = &*world.library.mode(actor.mode).movement;
            if *intent == Intent::Stand
                && matches!(movement, Move::Velocity { .. } | Move::Force { .. })
            {
                journal.note(Note::MoveLacksTarget);
            }
        }
    }
}
