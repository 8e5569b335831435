//! The three patrols, stepping on every tick on a flat map, against other designs.

#[cfg(feature = "behave")]
mod behave;
mod by_hand;
mod enemy;
mod phased;
mod trees;

use glam::IVec2;
use sidle::Sim;

use crate::levels;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing;
use by_hand::ByHand;
use enemy::{Enemy, Grid, Peer};

pub use enemy::Turn;

const TICK_RATE: u32 = 50;

/// Kinds of patrol alternate at random in actor order, as they do in a real level.
pub fn mixed() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["actors", "peer", "Sidle", "the peer", "ratio", "checksums"]);
    for (count, ticks) in [(1_000, 200), (100_000, 4), (1_000_000, 1)] {
        let arena = levels::patrol_arena(count);
        let mut row = |name: &str, start: fn(Grid, Vec<Enemy>) -> Box<dyn Peer>| {
            let mut sim = levels::mixed_patrols(&arena, count, TICK_RATE);
            let (grid, enemies) = enemy::copy_of(&arena, &sim);
            let mut peer = start(grid, enemies);
            let times = timing::benchmark(&mut [&mut sim, &mut *peer], 12, ticks);
            let sums = peer.poses().map(|poses| {
                assert_eq!(
                    sim_checksum(&sim),
                    checksum(poses.into_iter()),
                    "{name} did different work"
                )
            });
            let sums = sums.map_or("another order", |()| "equal");
            table.row([
                count.to_string(),
                name.into(),
                time(times[0]),
                time(times[1]),
                ratio(times[1], times[0]),
                sums.into(),
            ]);
        };
        row("remember, step and turn systems", phased::start);
        row("bonsai-bt", trees::start);
        #[cfg(feature = "behave")]
        if count < 1_000_000 {
            row("bevy_behave", behave::start);
        }
    }
    table
}

pub fn lockstep() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["actors", "Sidle", "by hand", "ratio", "both checksums"]);
    for (count, ticks) in [(1_000, 500), (100_000, 10), (1_000_000, 5)] {
        let (mut sim, mut by_hand) = contestants(count);
        let times = timing::benchmark(&mut [&mut sim, &mut by_hand], 12, ticks);
        let sum = sim_checksum(&sim);
        assert_eq!(sum, checksum(by_hand.poses()), "the two did different work");
        table.row([
            count.to_string(),
            time(times[0]),
            time(times[1]),
            ratio(times[1], times[0]),
            format!("{sum:016x}"),
        ]);
    }
    table
}

fn contestants(count: usize) -> (Sim, ByHand) {
    let arena = levels::patrol_arena(count);
    let sim = levels::patrols(&arena, count, TICK_RATE);
    let by_hand = ByHand::new(&arena, &sim);
    (sim, by_hand)
}

fn sim_checksum(sim: &Sim) -> u64 {
    checksum(sim.actors().map(|actor| [actor.pose().at.as_ivec2(), actor.pose().facing.as_ivec2()]))
}

/// Of every actor's cell and facing, in order.
pub fn checksum(poses: impl Iterator<Item = [IVec2; 2]>) -> u64 {
    let numbers = poses.flatten().flat_map(|vector| vector.to_array());
    numbers.fold(0, |sum: u64, number| sum.wrapping_mul(1_000_003).wrapping_add(number as u64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timing::Workload;

    #[test]
    fn the_peer_does_the_same_work() {
        let (mut sim, mut by_hand) = contestants(200);
        let start = sim_checksum(&sim);
        for _ in 0..100 {
            sim.run_ticks(1);
            by_hand.tick();
            assert_eq!(sim_checksum(&sim), checksum(by_hand.poses()));
        }
        assert_ne!(sim_checksum(&sim), start);
    }
}
