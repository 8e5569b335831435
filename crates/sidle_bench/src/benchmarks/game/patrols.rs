//! The three patrols, against one system that times, steps and turns each in a single pass.

use bevy_ecs::prelude::*;
use sidle::{Blocked, SidleWorld, Sim, TagSet};

use super::by_hand::{self, Bumped, Grid, StepClock, Walker};
use super::level::{GameLevel, Start};
use crate::benchmarks::patrols::{Turn, checksum};
use crate::levels::PATROLS;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, InEcs};

fn behaviour(start: Start) -> &'static str {
    PATROLS[start.kind % 3]
}

fn patrol(
    mut grid: ResMut<Grid>,
    mut patrols: Query<(Entity, &mut StepClock, &mut Walker, &Turn)>,
    mut bumps: MessageWriter<Bumped>,
) {
    let grid = &mut *grid;
    for (entities, mut clocks, mut walkers, turns) in
        patrols.contiguous_iter_mut().into_iter().flatten()
    {
        let (clocks, walkers) =
            (clocks.bypass_change_detection(), walkers.bypass_change_detection());
        for (row, (clock, walker)) in clocks.iter_mut().zip(walkers).enumerate() {
            if clock.tick() && !grid.step(walker, clock) {
                walker.facing = turns[row].of(walker.facing);
                bumps.write(Bumped(entities[row]));
            }
        }
    }
}

fn contestants(level: &GameLevel) -> (Sim, InEcs) {
    let mut sim = level.start("", behaviour);
    sim.listen::<Blocked>().listen_for_touches(TagSet::PLAYER);
    (sim, by_hand::start(level, patrol, |start| Turn::ALL[start.kind % 3]))
}

/// Of every patrol's cell and facing, and of how many bumps the host has just heard of.
fn checksums(sim: &Sim, by_hand: &mut InEcs) -> [(u64, usize); 2] {
    let is_patrol = |actor: &sidle::ActorView| PATROLS.contains(&&*actor.behaviour().name);
    let poses = sim.actors().filter(is_patrol).map(|actor| actor.pose());
    let ours = checksum(poses.map(|pose| [pose.at.as_ivec2(), pose.facing.as_ivec2()]));
    let heard = sim.messages::<Blocked>().filter_map(|it| sim.view(it.actor)).filter(is_patrol);
    let mut walkers = by_hand.world.query::<&Walker>();
    let theirs = checksum(walkers.iter(&by_hand.world).map(|it| [it.cell, it.facing]));
    let bumps = by_hand.world.resource::<Messages<Bumped>>().iter_current_update_messages();
    [(ours, heard.count()), (theirs, bumps.count())]
}

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "patrols",
        "Sidle",
        "by hand",
        "ratio",
        "Sidle on the flat level",
        "times as long",
    ]);
    for (count, ticks) in [(1_000, 2_000), (10_000, 200), (100_000, 50), (1_000_000, 10)] {
        let level = GameLevel::new(count);
        let ((mut sim, mut by_hand), mut flat) = (contestants(&level), level.start_flat(behaviour));
        let all: &mut [&mut dyn timing::Workload] = &mut [&mut sim, &mut by_hand, &mut flat];
        // Until they no longer step together.
        timing::benchmark(all, 1, 100);
        let times = timing::benchmark(all, 12, ticks);
        let [ours, theirs] = checksums(&sim, &mut by_hand);
        assert_eq!(ours, theirs, "the two did different work");
        table.row([
            count.to_string(),
            time(times[0]),
            time(times[1]),
            ratio(times[1], times[0]),
            time(times[2]),
            ratio(times[0], times[2]),
        ]);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timing::Workload;

    #[test]
    fn the_peer_does_the_same_work() {
        let (mut sim, mut by_hand) = contestants(&GameLevel::new(400));
        let mut bumps = 0;
        for _ in 0..400 {
            sim.run_ticks(1);
            by_hand.tick();
            let [ours, theirs] = checksums(&sim, &mut by_hand);
            assert_eq!(ours, theirs);
            bumps += ours.1;
        }
        assert!(bumps > 1000);
    }
}
