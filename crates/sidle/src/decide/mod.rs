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
    mut pending: Local<Vec<Pending>>,
) {
    choose(access.p0(), &mut pending);
    for Pending { facings, physiques } in pending.iter_mut() {
        if !facings.is_empty() {
            let mut poses = access.p1();
            for (entity, facing) in facings.drain(..) {
                if let Ok(mut pose) = poses.get_mut(entity) {
                    pose.facing = facing;
                }
            }
        }
        for (entity, physique) in physiques.drain(..) {
            if let Ok(mut body) = access.p2().get_mut(entity) {
                body.physique = physique;
            }
        }
    }
}

fn choose(
    Deciders { mut senses, mut steppers, mut drivers, mut journal }: Deciders,
    pending: &mut Vec<Pending>,
) {
    let mut world = senses.open();
    world.run.tick = world.run.tick.wrapping_add(1);
    world.heed(|heed| heed.begin_tick(world.run.controls.stick));
    world.run.controls.begin_tick(world.library.catalog());
    world.run.signals.begin_tick();
    world.space.paths.begin_tick(world.run.tick);
    world.look_afresh();

    if steps::decide(&world, &mut steppers, pending) {
        world.space.shadows.refresh(world.things, world.library);
    }
    drives::decide(&world, &mut drivers, pending);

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
