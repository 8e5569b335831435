//! Where the engine meets the game around it.
//!
//! Invariant: a game pays for none of this until it uses it, and listening changes no result.

pub(crate) mod annex;
pub(crate) mod arrivals;
pub(crate) mod catch_up;
pub(crate) mod custom;
pub(crate) mod messages;
pub(crate) mod rollback;
pub(crate) mod saves;
pub(crate) mod space;
pub(crate) mod world;

use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemParam, SystemState};

use self::custom::Words;
use self::messages::Post;
use self::space::HostSpace;
use crate::inspect::heed::Heed;

/// All that the game has handed the engine. It outlasts any one level.
#[derive(Resource, Default)]
pub(crate) struct Host {
    pub words: Words,
    pub post: Post,
    pub space: Option<Box<dyn HostSpace>>,
    /// Entities that are yet to become actors, in the order that they were spawned.
    pub arrivals: Vec<Entity>,
    /// What the latest tick asked of the player, once the game has asked to know.
    pub heed: Option<Heed>,
}

impl Host {
    /// Whether it has words of its own, or listens.
    pub fn takes_part(&self) -> bool {
        !self.words.is_empty() || self.post.is_wanted()
    }
}

#[derive(Resource)]
struct Kept<P: SystemParam + 'static>(Option<Box<SystemState<P>>>);

/// Lends system state that is kept from call to call, since it is slow to make.
pub(crate) fn with_state<P: SystemParam + 'static, R>(
    world: &mut World,
    work: impl FnOnce(&mut World, &mut SystemState<P>) -> R,
) -> R {
    let kept = world.get_resource_mut::<Kept<P>>().and_then(|mut kept| kept.0.take());
    let mut state = kept.unwrap_or_else(|| {
        world.insert_resource(Kept::<P>(None));
        Box::new(SystemState::new(world))
    });
    let result = work(world, &mut state);
    world.resource_mut::<Kept<P>>().0 = Some(state);
    result
}
