//! Tells a jam from a crowd that is only slow, which a plan would slow further.

use std::cmp::Reverse;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::cell_of;

use crate::eval::WorldView;
use crate::model::{ActorId, Delay, Wait};

/// A Cell actor's patience runs out once it has lost so many steps.
pub(in crate::phases::decide) const PATIENT_STEPS: u32 = 16;
/// And a body's once it has been held for so many seconds.
const PATIENT_SECONDS: u32 = 3;
/// With more, it counts as held up.
const HELD_UP: Delay = Delay::lost(4);
/// Those are counted in squares of this side, nine at a time.
const SQUARE: i32 = 8;

pub(in crate::phases::decide) fn patient_ticks(world: &WorldView) -> u32 {
    PATIENT_SECONDS * world.library.level.tick_rate()
}

/// Takes in this tick's `changes`, which are in actor order. Gives those who are in a jam, the longest first.
pub(in crate::phases::decide) fn count_delays(
    world: &mut WorldView,
    changes: &mut Vec<(ActorId, Delay)>,
) -> Vec<ActorId> {
    let unheld = Delay::regained(patient_ticks(world));
    let WorldView { run, roster, queries, .. } = world;
    let waits = &mut run.jams.waits;
    let (old, mut any_ran_out) = (waits.len(), false);
    let (mut next, mut changes) = (0, changes.drain(..).peekable());
    while let Some(id) = waits[..old]
        .get(next)
        .map(|it| it.actor)
        .into_iter()
        .chain(changes.peek().map(|it| it.0))
        .min()
    {
        let before = waits[..old].get(next).copied().filter(|it| it.actor == id);
        next += usize::from(before.is_some());
        // A Cell actor's changes come with its steps, and a body's only while it is held.
        let change = changes.next_if(|it| it.0 == id).map(|it| it.1).or_else(|| {
            let (.., body) = queries.actor(roster.entity(id)?)?;
            Some(body.map_or(Delay(0), |_| unheld))
        });
        let mut wait = before.unwrap_or(Wait::new(id));
        wait.delay = wait.delay.plus(change.unwrap_or(Delay::OVER));
        any_ran_out |= wait.delay == Delay::PATIENCE;
        waits.extend((wait.delay > Delay(0)).then_some(wait));
    }
    waits.drain(..old);
    if any_ran_out { review(world) } else { Vec::new() }
}

/// One whose patience has run out waits half as long again for each beyond two who are held up round it.
/// It begins again whenever those are fewer than before. One that is in a plan waits just once more, and then that is thwarted.
fn review(world: &mut WorldView) -> Vec<ActorId> {
    let WorldView { run, roster, queries, library, .. } = world;
    let square = |wait: &Wait| {
        let at = queries.poses.get(roster.entity(wait.actor)?).ok()?.at;
        Some((cell_of(at) - library.map().origin()).div_euclid(IVec2::splat(SQUARE)))
    };
    let mut counts = FxHashMap::<IVec2, usize>::default();
    for square in run.jams.waits.iter().filter(|it| it.delay > HELD_UP).filter_map(square) {
        *counts.entry(square).or_default() += 1;
    }
    let mut jammed = Vec::new();
    for wait in run.jams.waits.iter_mut().filter(|it| it.delay == Delay::PATIENCE) {
        let middle = square(wait).unwrap_or_default();
        let near = (0..9).filter_map(|it| counts.get(&(middle + IVec2::new(it % 3, it / 3) - 1)));
        let held = u16::try_from(near.sum::<usize>()).unwrap_or(u16::MAX);
        let is_again = wait.fewest < u16::MAX;
        wait.rounds = if held < wait.fewest { 0 } else { wait.rounds.saturating_add(1) };
        (wait.fewest, wait.delay) = (wait.fewest.min(held), Delay::lost(2));
        let is_planned = run.jams.plans.iter().flatten().any(|it| it.actor == wait.actor);
        let is_jammed = if is_planned { is_again } else { wait.rounds >= held.saturating_sub(2) };
        jammed.extend(is_jammed.then_some((Reverse(wait.rounds), wait.actor)));
    }
    jammed.sort_unstable();
    jammed.into_iter().map(|(_, actor)| actor).collect()
}
