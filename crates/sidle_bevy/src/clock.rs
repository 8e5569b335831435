//! Says which fixed steps have a tick, and how long ago the latest tick was.
//!
//! Invariant: drawing goes by that time alone, so it is smooth whatever holds a tick back.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use sidle::{Library, Run};

#[derive(Resource, Default)]
pub(crate) struct TickClock {
    /// Fixed time that has had no tick yet.
    owed: Duration,
    /// The present fixed step has a tick.
    is_due: bool,
    /// The latest tick, and the fixed time at which it fell due.
    latest: u32,
    pub ticked_at: Duration,
}

fn tick_length(library: &Library) -> Duration {
    Duration::from_secs(1) / library.level().tick_rate()
}

/// How many ticks' time has passed from `then` to `now`.
pub(crate) fn ticks_since(
    then: Duration,
    now: Duration,
    time: &Time<Fixed>,
    library: &Library,
) -> f32 {
    now.saturating_sub(then).div_duration_f32(tick_length(library).max(time.timestep()))
}

pub(crate) fn set_timestep(library: If<Res<Library>>, mut time: ResMut<Time<Fixed>>) {
    time.set_timestep(tick_length(&library));
}

/// A step has at most one tick, so longer steps slow the level down.
pub(crate) fn count_step(
    library: Res<Library>,
    time: Res<Time<Fixed>>,
    mut clock: ResMut<TickClock>,
) {
    let (length, step) = (tick_length(&library), time.timestep());
    let owed = if step >= length { length } else { clock.owed + step };
    clock.is_due = owed >= length;
    clock.owed = if clock.is_due { owed - length } else { owed };
}

pub(crate) fn is_due(clock: Res<TickClock>) -> bool {
    clock.is_due
}

/// Comes after the phases, whether or not they ran.
pub(crate) fn note_tick(run: If<Res<Run>>, time: Res<Time<Fixed>>, mut clock: ResMut<TickClock>) {
    if std::mem::replace(&mut clock.latest, run.tick()) != run.tick() {
        clock.ticked_at = time.elapsed().saturating_sub(clock.owed);
    }
}
