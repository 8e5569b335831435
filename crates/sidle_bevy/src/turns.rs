//! Holds the phases back while a turn-based level waits for the player.

use bevy_ecs::prelude::*;
use sidle::Run;

/// The fixed steps in which no tick runs.
#[derive(Resource, Default)]
pub(crate) struct Idle {
    /// The latest step was one. It is settled once a step, since Decide may end a turn.
    pub is_idle: bool,
    steps: u32,
}

impl Idle {
    /// A count of steps that goes on between turns, so that a glide that has begun can end.
    pub fn clock(&self, run: &Run) -> u32 {
        run.tick().wrapping_add(self.steps)
    }
}

pub(crate) fn note_idle(run: Option<Res<Run>>, mut idle: ResMut<Idle>) {
    idle.is_idle = run.is_some_and(|run| run.is_waiting());
    idle.steps = idle.steps.wrapping_add(idle.is_idle.into());
}

pub(crate) fn is_ticking(idle: Res<Idle>) -> bool {
    !idle.is_idle
}
