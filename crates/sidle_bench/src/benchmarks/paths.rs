//! Many chasers and one target that moves on every tick, against the `pathfinding` crate.

use std::hint::black_box;

use glam::IVec2;
use pathfinding::prelude::{astar, dijkstra_all};
use sidle::Sim;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};

const CHASERS: usize = 10_000;
/// A* runs for one chaser in so many, and its time is multiplied up.
const SAMPLE: usize = 200;

/// Finds a first step for each chaser, and doesn't even take it.
struct PathfindingPeer<'a> {
    arena: &'a Arena,
    chasers: Vec<IVec2>,
    target: IVec2,
    search: fn(&Self),
}

impl PathfindingPeer<'_> {
    fn neighbours(&self, cell: IVec2) -> impl Iterator<Item = (IVec2, u32)> + use<'_> {
        self.arena.neighbours(cell).map(|cell| (cell, 1))
    }

    fn field(&self) {
        let toward = dijkstra_all(&self.target, |&cell| self.neighbours(cell));
        black_box(
            self.chasers
                .iter()
                .filter_map(|chaser| toward.get(chaser))
                .map(|step| step.0)
                .sum::<IVec2>(),
        );
    }

    fn each(&self) {
        for chaser in self.chasers.iter().step_by(SAMPLE) {
            black_box(astar(
                chaser,
                |&cell| self.neighbours(cell),
                |cell| cell.manhattan_distance(self.target),
                |&cell| cell == self.target,
            ));
        }
    }
}

impl Workload for PathfindingPeer<'_> {
    fn tick(&mut self) {
        self.target.x += 1;
        (self.search)(self);
    }
}

/// The target runs along a clear row, and so is in a new cell on every tick.
fn level(arena: &Arena, IVec2 { x, y }: IVec2) -> Sim {
    arena.start(&format!(
        r#"behaviours: {{
            "hare": (tags: ["player"], blocked_by: ["wall"], move: Step(speed: 50)),
            "hound": (move: Step(speed: 50, heading: Path(Player))),
        }},
        actors: [(behaviour: "hare", at: ({x}, {y})), (behaviour: "hound", count: {CHASERS})]"#
    ))
}

pub fn run() -> MarkdownTable {
    let mut arena = Arena::with_side(512, 20);
    let (side, target) = (arena.side as usize, IVec2::new(1, arena.centre().y));
    arena.walls[target.y as usize * side..][1..side - 1].fill(false);
    let mut sim = level(&arena, target);
    let chasers: Vec<_> = sim.actors().skip(1).map(|actor| actor.pose().at.as_ivec2()).collect();
    let [mut field, mut each] = [PathfindingPeer::field, PathfindingPeer::each]
        .map(|search| PathfindingPeer { arena: &arena, chasers: chasers.clone(), target, search });
    let times = timing::benchmark(&mut [&mut sim, &mut field, &mut each], 80, 1);
    let mut table = MarkdownTable::new(&["peer", "Sidle", "the peer", "ratio"]);
    for (peer, seconds) in [("`dijkstra_all`", times[1]), ("A* for each", times[2] * SAMPLE as f64)]
    {
        table.row([peer.into(), time(times[0]), time(seconds), ratio(seconds, times[0])]);
    }
    table
}
