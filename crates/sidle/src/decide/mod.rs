//! Decide: the tick's inputs arrive, and each actor's `move` becomes an intent.
//!
//! Invariant: a behaviour never moves anything. It states an intent, and a motor acts on that.

mod drives;
mod steer;
mod steps;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::Vec2;

use crate::actor::{
    Actor, Clock, Facts, HostMotor, Intent, Memory, PreviousPose, Stride, Unhindered,
};
use crate::inspect::journal::{Journal, Note};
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
);
type Driver = (
    Entity,
    &'static Actor,
    &'static mut Intent,
    &'static mut Unhindered,
    &'static mut PreviousPose,
    &'static mut Facts,
    Option<&'static mut Memory>,
);

#[derive(SystemParam)]
pub(crate) struct Deciders<'w, 's> {
    steppers: Query<'w, 's, Stepper>,
    drivers: Query<'w, 's, Driver, Without<Stride>>,
    journal: ResMut<'w, Journal>,
    /// New facings wait here, so that every actor decides from the world as the last tick left it.
    turns: Local<'s, Vec<(Entity, Vec2)>>,
}

pub(crate) fn decide(mut senses: Senses, deciders: Deciders) {
    let Deciders { mut steppers, mut drivers, mut journal, mut turns } = deciders;
    let mut world = senses.open();
    world.run.tick = world.run.tick.wrapping_add(1);
    world.run.controls.begin_tick(world.library.catalog());
    world.run.signals.begin_tick();
    world.space.paths.now = world.run.tick;
    world.space.expire();

    steps::decide(&mut world, &mut steppers, &mut turns);
    drives::decide(&mut world, &mut drivers, &mut turns);
    for (entity, facing) in turns.drain(..) {
        if let Ok(mut pose) = world.things.poses.get_mut(entity) {
            pose.facing = facing;
        }
    }
    if world.library.tables.shadowed
        && steppers.iter().any(|(.., facts, _, _)| facts.has(Facts::STEPPING))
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
        } else if let Ok((_, _, intent, .., mut facts, _)) = drivers.get_mut(followed) {
            *facts |= Facts::FOLLOWED;
            journal.note(Note::Drove(*intent));
        }
    }
}
