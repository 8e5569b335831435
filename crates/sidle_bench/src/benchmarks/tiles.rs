//! One `SetTile` on every tick, on a small map and a large one.

use glam::IVec2;
use sidle::Sim;

use crate::levels::Arena;
use crate::table::{MarkdownTable, time};
use crate::timing::{self, Workload};

const SIDES: [i32; 2] = [64, 2048];
/// It opens and shuts on the straight way from the walker to the post.
const GATE: IVec2 = IVec2::new(20, 20);

/// It goes back to its start before it gets to the gate.
const WALKER: &str = r#"(behaviour: "walker", at: (10, 20))"#;

fn gated(side: i32, others: &str) -> Sim {
    let IVec2 { x, y } = GATE;
    let set = |tile: char| format!("(do: [SetTile(tile: '{tile}', at: Cell({x}, {y}))])");
    let (shut, open) = (set('#'), set('.'));
    Arena::with_side(side, 0).start(&format!(
        r#"behaviours: {{
            "gate": (script: [{shut}, {open}]),
            "post": (tags: ["player"]),
            "walker": (
                move: Step(speed: 50, heading: Path(Player)),
                rules: [(when: Every(0.1), do: [Teleport(Cell(10, 20))])],
            ),
        }},
        actors: [(behaviour: "gate", at: (1, 1)), (behaviour: "post", at: (30, 20)), {others}]"#
    ))
}

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["with", "64 × 64", "2048 × 2048", "times as long"]);
    for (name, others) in [("nobody on `Path`", ""), ("one actor on `Path`", WALKER)] {
        let [mut small, mut large] = SIDES.map(|side| gated(side, others));
        large.run_ticks(10);
        small.run_ticks(10);
        let times = timing::benchmark(&mut [&mut small, &mut large], 20, 200);
        let growth = format!("{:.2}", times[1] / times[0]);
        table.row([name.into(), time(times[0]), time(times[1]), growth]);
    }
    table
}
