//! What giving way costs, beyond finding the ways.

use glam::IVec2;
use sidle::Sim;
use sidle::format::Stream;

use crate::levels::Arena;
use crate::table::{MarkdownTable, time};
use crate::timing::timed;

/// Side of the map, and actors. The first is as dense as the usual multi-agent benchmarks.
const CROWDS: [(i32, usize); 3] = [(34, 100), (128, 500), (128, 2000)];
const ROUNDS: u32 = 5;

/// Each has a goal of its own, and steps on every tick.
fn level(arena: &Arena, count: usize, blocked_by: &str) -> Sim {
    let floor = arena.cells().zip(&arena.walls).filter(|(_, wall)| !**wall);
    let mut starts: Vec<_> = floor.map(|(cell, _)| cell).collect();
    let mut goals = starts.clone();
    Stream::new(0, "starts", 0).shuffle(&mut starts);
    Stream::new(0, "goals", 0).shuffle(&mut goals);
    let entry = |(at, goal): (&IVec2, &IVec2)| {
        let (at, goal) = ((at.x, at.y), (goal.x, goal.y));
        format!(r#"(behaviour: "walker", at: {at:?}, route: [{goal:?}]),"#)
    };
    let entries: String = starts.iter().zip(&goals).take(count).map(entry).collect();
    arena.start(&format!(
        r#"behaviours: {{ "walker": (blocked_by: {blocked_by}, move: Step(speed: 50, heading: Path(Waypoint))) }},
        actors: [{entries}]"#
    ))
}

/// The seconds that so many ticks take at best, once an earlier run has found the ways.
fn trip(mut sim: Sim, ticks: i32) -> f64 {
    let start = sim.save();
    let round = |_| {
        sim.restore(&start).expect("its own snapshot");
        sim.tick().expect("a tick");
        timed(|| (0..ticks).for_each(|_| _ = sim.tick().expect("a tick")))
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

pub fn run() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["map", "actors", "through one another", "giving way", "difference"]);
    for (side, count) in CROWDS {
        let (arena, ticks) = (Arena::with_side(side, 10), 2 * side);
        let [through, giving_way] = [r#"["wall"]"#, r#"["wall", "enemy"]"#]
            .map(|tags| trip(level(&arena, count, tags), ticks) / f64::from(ticks) / count as f64);
        table.row([
            format!("{side} × {side}"),
            count.to_string(),
            time(through),
            time(giving_way),
            time(giving_way - through),
        ]);
    }
    table
}
