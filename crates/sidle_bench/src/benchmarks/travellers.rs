//! Actors on `Path` that share no field, and what a changed tile costs.

use std::hint::black_box;

use glam::IVec2;
use pathfinding::prelude::astar;
use sidle::Sim;
use sidle::format::Stream;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{Workload, timed};

const TRAVELLERS: usize = 1000;
const WALKER: &str = r#"(blocked_by: ["wall"], move: Step(speed: 50, heading: Path(Player)))"#;
const BODY: &str = r#"(body: Upright(radius: 0.4), blocked_by: ["wall"], move: Velocity(speed: 10, heading: Path(Player)))"#;

/// Rooms 15 cells across, with a door in three walls of every four.
fn rooms(side: i32) -> Arena {
    let mut arena = Arena::with_side(side, 0);
    let mut random = Stream::new(0, "rooms", 0);
    for cell in arena.cells().filter(|cell| cell.x % 16 == 0 || cell.y % 16 == 0) {
        arena.set_wall(cell, true);
    }
    for corner in arena.cells().filter(|&cell| cell % 16 == IVec2::ZERO) {
        for along in [IVec2::X, IVec2::Y] {
            let door = corner + along * (1 + random.below(14) as i32);
            arena.set_wall(door, door.min_element() == 0 || random.below(4) == 0);
        }
    }
    arena
}

/// The length of the shortest path, by the peer's A*.
fn peer_search(arena: &Arena, from: IVec2, to: IVec2) -> Option<u32> {
    let steps = |&cell: &IVec2| arena.neighbours(cell).map(|next| (next, 1));
    astar(&from, steps, |cell| cell.manhattan_distance(to), |&cell| cell == to).map(|found| found.1)
}

/// Cells that are joined to the centre's neighbourhood, in a random order.
fn floor(arena: &Arena) -> Vec<IVec2> {
    let reached = pathfinding::prelude::bfs_reach(arena.centre() + 1, |&it| arena.neighbours(it));
    let mut cells: Vec<_> = reached.filter(|&cell| !arena.is_wall(cell)).collect();
    Stream::new(0, "trips", 0).shuffle(&mut cells);
    cells
}

fn entries(trips: impl Iterator<Item = [IVec2; 2]>) -> String {
    let entry = |[from, to]: [IVec2; 2]| {
        let (from, to) = ((from.x, from.y), (to.x, to.y));
        format!(r#"(behaviour: "traveller", at: {from:?}, player: Cell{to:?}),"#)
    };
    trips.map(entry).collect()
}

fn trips(floor: &[IVec2]) -> impl Iterator<Item = [IVec2; 2]> {
    floor.as_chunks().0.iter().copied().take(TRAVELLERS)
}

fn tick_times(sim: &mut Sim, ticks: u32) -> Vec<f64> {
    (0..ticks).map(|_| timed(|| Workload::tick(sim))).collect()
}

fn median(times: &[f64]) -> f64 {
    let mut times = times.to_vec();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn own_goals() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "map",
        "actors",
        "ticks",
        "first",
        "median",
        "slowest",
        "all",
        "A* for each",
        "ratio",
    ]);
    for (map, arena) in [("20% walls", Arena::with_side(512, 20)), ("rooms", rooms(512))] {
        let floor = floor(&arena);
        let mut longest = 0;
        let peer = timed(|| {
            let lengths = trips(&floor).filter_map(|[from, to]| peer_search(&arena, from, to));
            longest = black_box(lengths.max().unwrap_or(0));
        });
        for (actors, behaviour, ticks) in [("Cell", WALKER, longest), ("bodies", BODY, 200)] {
            let entries = entries(trips(&floor));
            let fields =
                format!(r#"behaviours: {{"traveller": {behaviour}}}, actors: [{entries}]"#);
            let times = tick_times(&mut arena.start(&fields), ticks);
            let (all, slowest) =
                (times.iter().sum(), times[1..].iter().copied().fold(0.0, f64::max));
            // The peer goes four ways, so it is no match for bodies.
            let [peer, ratio] = match behaviour {
                WALKER => [time(peer), ratio(peer, all)],
                _ => Default::default(),
            };
            let [first, median, slowest, all] = [times[0], median(&times), slowest, all].map(time);
            let ticks = ticks.to_string();
            table.row([map.into(), actors.into(), ticks, first, median, slowest, all, peer, ratio]);
        }
    }
    table
}

pub fn lone_chaser() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["map", "walls", "gap", "Cell actor", "body"]);
    for (side, walls, gaps) in [(512, 20, &[100][..]), (4096, 20, &[100, 1000]), (4096, 0, &[1000])]
    {
        let mut arena = Arena::with_side(side, walls);
        let hare = arena.centre();
        for &gap in gaps {
            let start = hare - IVec2::new(gap, gap / 2);
            // The target runs along a clear row, and so is in a new cell on every tick.
            for step in 0..40 {
                arena.set_wall(hare + IVec2::X * step, false);
                arena.set_wall(start + IVec2::X * step, false);
            }
            let [cell, body] = [WALKER, BODY].map(|hound| {
                let (hare, start) = ((hare.x, hare.y), (start.x, start.y));
                let mut sim = arena.start(&format!(
                    r#"behaviours: {{ "hare": (tags: ["player"], move: Step(speed: 50)), "hound": {hound} }},
                    actors: [(behaviour: "hare", at: {hare:?}), (behaviour: "hound", at: {start:?})]"#
                ));
                time(median(&tick_times(&mut sim, 21)))
            });
            table.row([format!("{side}²"), format!("{walls}%"), gap.to_string(), cell, body]);
        }
    }
    table
}

/// On each tick a mason in a random place builds a wall, or takes away the one before.
pub fn changed_tile() -> MarkdownTable {
    const CHANGES: u32 = 100;
    let arena = Arena::with_side(512, 20);
    let floor = floor(&arena);
    let shared = entries(trips(&floor).map(|[from, _]| [from, arena.centre()]));
    let site = |cell: &IVec2| {
        let at = (cell.x, cell.y);
        ['#', '.']
            .map(|tile| format!("(do: [SetTile(tile: {tile:?}, at: Cell{at:?})], until: Always),"))
    };
    let script: String = floor.iter().rev().take(CHANGES as usize / 2).flat_map(site).collect();
    let mut table =
        MarkdownTable::new(&["goals", "afresh", "median change", "mean change", "ratio"]);
    for (goals, entries) in [("one", shared), ("their own", entries(trips(&floor)))] {
        let [with, without] = [format!("script: [{script}]"), String::new()].map(|mason| {
            let mut sim = arena.start(&format!(
                r#"behaviours: {{"traveller": {WALKER}, "mason": (tags: [], {mason})}},
                actors: [{entries} (behaviour: "mason", count: 1)]"#
            ));
            tick_times(&mut sim, CHANGES + 1)
        });
        let plain = median(&without);
        let mean = with[1..].iter().sum::<f64>() / f64::from(CHANGES) - plain;
        let afresh = without[0] - plain;
        let [usual, ratio] = [time(median(&with) - plain), ratio(afresh, mean)];
        table.row([goals.into(), time(afresh), usual, time(mean), ratio]);
    }
    table
}
