//! The fixed cost of a tick, against the least that any schedule of a few systems costs.

use bevy_ecs::prelude::*;
use sidle::SidleWorld;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, InEcs};

#[derive(Resource, Default)]
struct Ticks(u64);

pub fn run() -> MarkdownTable {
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
    let mut hosted = InEcs::new(sidle::systems());
    hosted.world.start_level(sim.level().clone()).expect("a level that has started once");
    let count = |mut ticks: ResMut<Ticks>| ticks.0 += 1;
    let mut peer = InEcs::new((count, count, count, count, count, count, count, count).chain());
    peer.world.init_resource::<Ticks>();
    let times = timing::benchmark(&mut [&mut sim, &mut hosted, &mut peer], 200, 750);
    let mut table =
        MarkdownTable::new(&["through", "Sidle", "8 nearly empty systems", "times as long"]);
    for (through, seconds) in ["`Sim`", "a host's schedule"].into_iter().zip(&times) {
        table.row([through.into(), time(*seconds), time(times[2]), ratio(*seconds, times[2])]);
    }
    table
}
