//! What a tick costs for each body on `Path`, where all chase one target.

use glam::IVec2;
use sidle::Sim;

use crate::levels::Arena;
use crate::table::{MarkdownTable, time};
use crate::timing;

/// The target runs to and fro along a clear row.
fn level(count: usize, target_speed: u32, fields: &str) -> Sim {
    let mut arena = Arena::new(count, 0.05, 10);
    let IVec2 { x, y } = arena.centre();
    (1..arena.side - 1).for_each(|x| arena.set_wall(IVec2::new(x, y), false));
    arena.start(&format!(
        r#"behaviours: {{
            "hare": (extends: "ping_pong", tags: ["player"], blocked_by: ["wall"], params: {{"speed": {target_speed}}}),
            "hound": (body: Upright, {fields}),
        }},
        actors: [(behaviour: "hare", at: ({x}, {y})), (behaviour: "hound", count: {count})]"#
    ))
}

pub fn run() -> MarkdownTable {
    const ROUNDS: u32 = 6;
    const TICKS: u32 = 50;
    let chase = |heading| format!("move: Velocity(speed: 2.5, heading: {heading}(Player))");
    let kinds =
        [chase("Toward"), format!(r#"blocked_by: ["wall"], {}"#, chase("Path")), chase("Path")];
    let mut table =
        MarkdownTable::new(&["bodies", "target", "`Toward`", "through one another", "steering"]);
    for count in [3_000, 30_000] {
        for (target, speed) in [("stands", 0), ("runs", 5)] {
            let [mut a, mut b, mut c] = kinds.each_ref().map(|kind| level(count, speed, kind));
            let times = timing::benchmark(&mut [&mut a, &mut b, &mut c], ROUNDS, TICKS);
            let [blind, through, steering] = [0, 1, 2].map(|it| time(times[it] / count as f64));
            table.row([count.to_string(), target.into(), blind, through, steering]);
        }
    }
    table
}
