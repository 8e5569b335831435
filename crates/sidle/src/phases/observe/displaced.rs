//! Sets apart what a knock or a push has done to an actor from what its own move does.

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::compile::Library;
use crate::model::{Body, BoxShape, Contacts, Facts, Knock, Stride};

pub(super) type Knocked = (
    Entity,
    &'static Knock,
    &'static mut Facts,
    Option<&'static mut Stride>,
    Option<&'static mut Body>,
    Has<BoxShape>,
);

/// A knock's move is never `Blocked`, and is no step. A knock that is over leaves its actor at rest.
pub(super) fn settle_knocks(world: &mut World, knocked: &mut QueryState<Knocked>) {
    let tick_rate = world.resource::<Library>().level.tick_rate();
    let mut landed = Vec::new();
    for (entity, knock, mut facts, stride, body, is_box) in knocked.iter_mut(world) {
        let flies_on = stride.is_some() && knock.has_steps_left(tick_rate) && !facts.blocked();
        *facts = facts.without(Facts::BLOCKED | Facts::STEPPING);
        if let Some(mut stride) = stride {
            stride.from = stride.at;
        }
        if knock.is_time_up(tick_rate) && !flies_on {
            if let Some(mut body) = body {
                // A box that was falling all the while goes on doing so.
                let falls =
                    is_box && body.physique.gravity > 0.0 && knock.velocity(tick_rate).y == 0.0;
                let kept = if falls { body.momentum.velocity.with_x(0.0) } else { Vec2::ZERO };
                (body.momentum.velocity, body.momentum.spin) = (kept, Vec2::ZERO);
            }
            landed.push(entity);
        }
    }
    for entity in landed {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.remove::<Knock>();
        }
    }
}

/// A push is no step either, so `Steer` and the viewers don't go by it.
pub(super) fn settle_pushes(world: &mut World) {
    let mut pushed = std::mem::take(&mut world.resource_mut::<Contacts>().pushed);
    for (entity, _) in pushed.drain() {
        if let Some(mut stride) = world.get_mut::<Stride>(entity) {
            stride.from = stride.at;
        }
    }
    world.resource_mut::<Contacts>().pushed = pushed;
}
