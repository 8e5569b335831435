//! What a host does besides ticking.

use std::hint::black_box;

use bevy_ecs::prelude::*;
use sidle::{Sim, Snapshot};

use crate::levels::Arena;
use crate::table::{MarkdownTable, time};
use crate::timing::{self, Workload};

#[derive(Component)]
struct Health;

type Operation = fn(&mut Sim, &Snapshot);

const OPERATIONS: [(&str, Operation); 7] = [
    ("tick", |sim, _| Workload::tick(sim)),
    ("hash", |sim, _| _ = black_box(sim.hash())),
    ("save", |sim, _| _ = black_box(sim.save())),
    ("restore", |sim, saved| sim.restore(saved).expect("its own snapshot")),
    ("reload", |sim, _| sim.reload(sim.level().clone()).expect("its own level")),
    ("start", |sim, _| _ = black_box(Sim::new(sim.level().clone()))),
    ("tick, with a host's component on half", |sim, _| Workload::tick(sim)),
];

pub fn run() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["operation", "1,000 actors", "10,000 actors", "100,000 actors"]);
    let mut sims = [1_000, 10_000, 100_000].map(|count| {
        let share = |percent: usize| count * percent / 100;
        let sim = Arena::new(count, 0.05, 10).start(&format!(
            r#"behaviours: {{ "bait": (tags: ["player"]) }}, actors: [
                (behaviour: "bait", count: 1),
                (behaviour: "ping_pong", count: {0}, params: {{ "speed": 3 }}),
                (behaviour: "patrol_clockwise", count: {0}, params: {{ "speed": 7 }}),
                (behaviour: "food", count: {0}),
                (behaviour: "guard", count: {1}),
                (behaviour: "zombie", count: {1}),
            ]"#,
            share(30),
            share(5),
        ));
        (count, sim)
    });
    for (index, (name, operation)) in OPERATIONS.into_iter().enumerate() {
        let times = sims.iter_mut().map(|(count, sim)| {
            if index + 1 == OPERATIONS.len() {
                scramble(sim);
            }
            let (saved, repeats) = (sim.save(), if name.starts_with("tick") { 25 } else { 1 });
            let times = timing::benchmark(&mut [&mut || operation(sim, &saved)], 5, repeats);
            time(times[0] / *count as f64)
        });
        table.row([name.to_owned()].into_iter().chain(times));
    }
    table
}

fn scramble(sim: &mut Sim) {
    let mut random = sidle::format::Stream::new(0, "host", 0);
    let chosen: Vec<_> = sim
        .actors()
        .filter(|_| random.below(2) == 0)
        .map(|actor| (actor.entity(), Health))
        .collect();
    sim.world_mut().insert_batch(chosen);
}
