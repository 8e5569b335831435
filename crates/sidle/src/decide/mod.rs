//! Decide: the tick's inputs arrive, and each actor's `move` becomes an intent.
//!
//! Invariant: a behaviour never moves anything. It states an intent, and a motor acts on that.

mod drives;
mod rates;
pub(crate) mod steer;
mod steps;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;

use crate::actor::{
    Actor, Body, Clock, Facts, HostMotor, Intent, Memory, Pose, PreviousPose, Stride, Unhindered,
    rows_with,
};
use crate::inspect::journal::{Journal, Note};
use crate::motion::solver::Physique;
use crate::senses::Senses;
use crate::space::occupancy::Codes;

type Stepper = (
    Entity,
    &'static Actor,
    &'static mut Clock,
    &'static mut Stride,
    &'static mut Facts,
    Option<&'static mut Memory>,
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
    Option<&'static mut Memory>,
    &'static Pose,
    &'static Body,
);

#[derive(SystemParam)]
pub(crate) struct Deciders<'w, 's> {
    senses: Senses<'w, 's>,
    steppers: Query<'w, 's, Stepper>,
    drivers: Query<'w, 's, Driver, Without<Stride>>,
    journal: ResMut<'w, Journal>,
}

/// Changes that others could see wait here, so that every actor decides from the world as the last tick left it.
#[derive(Default)]
pub(crate) struct Pending {
    facings: Vec<(Entity, Vec2)>,
    physiques: Vec<(Entity, Physique)>,
}

pub(crate) fn decide(
    mut access: ParamSet<(Deciders, Query<&mut Pose>, Query<&mut Body>)>,
    mut pending: Local<Pending>,
) {
    choose(access.p0(), &mut pending);
    if !pending.facings.is_empty() {
        let mut poses = access.p1();
        for (entity, facing) in pending.facings.drain(..) {
            if let Ok(mut pose) = poses.get_mut(entity) {
                pose.facing = facing;
            }
        }
    }
    for (entity, physique) in pending.physiques.drain(..) {
        if let Ok(mut body) = access.p2().get_mut(entity) {
            body.physique = physique;
        }
    }
}

fn choose(
    Deciders { mut senses, mut steppers, mut drivers, mut journal }: Deciders,
    pending: &mut Pending,
) {
    let mut world = senses.open();
    world.run.tick = world.run.tick.wrapping_add(1);
    world.heed(|heed, run| heed.begin_tick(run.controls.stick));
    world.run.controls.begin_tick(world.library.catalog());
    world.run.signals.begin_tick();
    world.space.paths.now = world.run.tick;
    world.space.expire();

    steps::decide(&mut world, &mut steppers, pending);
    drives::decide(&mut world, &mut drivers, pending);
    let any_step = |facts: &[Facts]| rows_with(facts, Facts::STEPPING).next().is_some();
    if world.library.tables.shadowed
        && steppers.contiguous_iter().into_iter().flatten().any(|columns| any_step(columns.4))
    {
        world.space.shadows.refresh(world.things, world.library);
    }

    journal.begin_tick();
    if let Some(followed) = journal.followed() {
        if let Ok((_, actor, clock, mut stride, mut facts, ..)) = steppers.get_mut(followed) {
            // Coasting takes no notes.
            (*facts, stride.routine) =
                (facts.without(Facts::TIRELESS) | Facts::FOLLOWED, Codes::NONE);
            if facts.has(Facts::STEPPING) {
                journal.note(Note::Tried(world.library.mode(actor.mode).tries(&stride).collect()));
            } else if *clock == Clock::WAITING {
                journal.note(Note::NoDirection);
            }
        } else if let Ok((_, _, intent, _, _, mut facts, ..)) = drivers.get_mut(followed) {
            *facts |= Facts::FOLLOWED;
            journal.note(Note::Drove(*intent));
        }
    }
}
