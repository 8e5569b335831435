//! The fixed cost of a tick, against the least that any schedule of a few systems costs.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;

use crate::levels::Arena;
use crate::table::{Table, ratio, time};
use crate::timing::{self, Runner};

#[derive(Resource, Default)]
struct Ticks(u64);

struct NearlyEmpty(World, Schedule);

impl Runner for NearlyEmpty {
    fn tick(&mut self) {
        self.1.run(&mut self.0);
    }
}

pub fn run() -> Table {
    // The snake is walled into a row that wraps, so that it neither dies nor wins.
    let mut arena = Arena::new(5, 0.02, 20);
    let side = arena.side as usize;
    arena.walls[..side].fill(false);
    arena.walls[side..2 * side].fill(true);
    let below = format!("area: ((1, 2), ({0}, {0}))", side - 2);
    let mut sim = arena.start(&format!(
        r#"wrap: true, actors: [
            (behaviour: "snake", at: (0, 0)),
            (behaviour: "food", count: 5, {below}),
            (behaviour: "patrol_clockwise", count: 3, {below}),
            (behaviour: "ping_pong", count: 2, {below}),
        ]"#
    ));
    let mut peer = NearlyEmpty(World::new(), Schedule::default());
    let count = |mut ticks: ResMut<Ticks>| ticks.0 += 1;
    peer.0.init_resource::<Ticks>();
    peer.1.set_executor(SingleThreadedExecutor::new());
    peer.1.add_systems((count, count, count, count, count, count, count, count).chain());
    let times = timing::race(&mut [&mut sim, &mut peer], 200, 750);
    let mut table = Table::new(&["Sidle", "8 nearly empty systems", "times as long"]);
    table.row([time(times[0]), time(times[1]), ratio(times[0], times[1])]);
    table
}
