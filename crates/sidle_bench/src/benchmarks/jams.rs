//! What planning costs where many jams come about at once.

use glam::IVec2;
use sidle::Sim;

use crate::levels::Arena;
use crate::table::{MarkdownTable, time};
use crate::timing::{Workload, timed};

/// Two rooms of 8 × 8, and a corridor between them along the top row.
const BLOCK: IVec2 = IVec2::new(25, 9);
const TICKS: u32 = 1500;

/// Each block has the same bodies, which start and end at these columns of its top row.
fn level(across: i32, trips: &[[i32; 2]]) -> Sim {
    let mut arena = Arena::with_side(across * BLOCK.x + 1, 0);
    for cell in arena.cells() {
        let IVec2 { x, y } = cell % BLOCK;
        arena.set_wall(cell, x == 0 || y == 0 || (y > 1 && (9..17).contains(&x)));
    }
    let entry = |(block, [from, to]): (i32, &[i32; 2])| {
        let IVec2 { x, y } = IVec2::new(block % across, block / across) * BLOCK + IVec2::Y;
        format!(r#"(behaviour: "walker", at: ({}, {y}), route: [({}, {y})]),"#, x + from, x + to)
    };
    let walkers = (0..across * across).flat_map(|block| trips.iter().map(move |it| (block, it)));
    arena.start(&format!(
        r#"behaviours: {{ "walker": (body: Upright, move: Velocity(speed: 3, heading: Path(Waypoint))) }},
        actors: [{}]"#,
        String::from_iter(walkers.map(entry))
    ))
}

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["in each corridor", "corridors", "mean tick", "slowest"]);
    for count in [2, 8] {
        // They are to end in the opposite order.
        let trips = Vec::from_iter((0..count).map(|it| [9 + it, 8 + count - it]));
        for across in [1, 10] {
            let mut sim = level(across, &trips);
            Workload::tick(&mut sim);
            let times = Vec::from_iter((0..TICKS).map(|_| timed(|| Workload::tick(&mut sim))));
            let mean = times.iter().sum::<f64>() / f64::from(TICKS);
            let slowest = times.into_iter().fold(0.0, f64::max);
            table.row([
                count.to_string(),
                (across * across).to_string(),
                time(mean),
                time(slowest),
            ]);
        }
    }
    table
}
