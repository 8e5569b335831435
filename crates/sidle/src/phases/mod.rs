//! The four phases of a tick.

pub(crate) mod custom;
pub(crate) mod decide;
pub(crate) mod movement;
pub(crate) mod observe;
pub(crate) mod pause;
pub(crate) mod react;
pub(crate) mod reports;

use bevy_ecs::prelude::*;

/// A phase, with the queries and the scratch space that it keeps from tick to tick. It fetches
/// only what a tick turns out to need, since fetching is most of what a small level costs.
pub(crate) trait Runner: FromWorld + Send + 'static {
    fn run(&mut self, world: &mut World);
}
