//! A field for a target that is in a new cell on every tick, against a breadth-first search over a plain array.

use glam::IVec2;
use sidle::Sim;
use sidle::format::Stream;

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};

/// Searches from the target, and takes each chaser one step down the distances.
struct BreadthFirst {
    /// North, west, south and east, in reading order.
    offsets: [isize; 4],
    /// What `distances` are before a search.
    blank: Vec<u16>,
    distances: Vec<u16>,
    queue: Vec<u32>,
    chasers: Vec<usize>,
    target: usize,
}

impl BreadthFirst {
    const WALL: u16 = u16::MAX;
    const UNREACHED: u16 = u16::MAX - 1;

    fn new(arena: &Arena, sim: &Sim) -> Self {
        let mut cells = sim.actors().map(|actor| index(arena, actor.pose().at.as_ivec2()));
        let blank = arena.walls.iter().map(|&it| if it { Self::WALL } else { Self::UNREACHED });
        Self {
            offsets: [-arena.side as isize, -1, arena.side as isize, 1],
            blank: blank.collect(),
            distances: Vec::new(),
            queue: vec![0; arena.walls.len()],
            target: cells.next().expect("a target"),
            chasers: cells.collect(),
        }
    }
}

impl Workload for BreadthFirst {
    fn tick(&mut self) {
        let Self { offsets, blank, distances, queue, chasers, target } = self;
        distances.clone_from(blank);
        (distances[*target], queue[0]) = (0, *target as u32);
        let (mut head, mut tail) = (0, 1);
        while head < tail {
            let cell = queue[head] as usize;
            let distance = distances[cell] + 1;
            head += 1;
            for next in offsets.map(|offset| cell.wrapping_add_signed(offset)) {
                if distances[next] == Self::UNREACHED {
                    (distances[next], queue[tail]) = (distance, next as u32);
                    tail += 1;
                }
            }
        }
        for cell in chasers.iter_mut().filter(|cell| distances[**cell] < Self::UNREACHED) {
            let mut beside = offsets.iter().map(|&offset| cell.wrapping_add_signed(offset));
            *cell = beside.find(|&next| distances[next] < distances[*cell]).unwrap_or(*cell);
        }
        *target += 1;
    }
}

fn index(arena: &Arena, cell: IVec2) -> usize {
    (cell.y * arena.side + cell.x) as usize
}

/// The target runs along a clear row. The chasers pass through one another, as the peer's do.
fn level(side: i32, chasers: usize, mud: usize) -> (Sim, BreadthFirst) {
    let mut arena = Arena::with_side(side, 20);
    arena.scatter_patches('~', mud, &mut Stream::new(0, "mud", 0));
    let tiles = if mud > 0 { "tiles: { '~': (speed: 0.4) }," } else { "" };
    let y = arena.centre().y;
    for cell in (1..side - 1).map(|x| IVec2::new(x, y)) {
        arena.set_wall(cell, false);
        arena.set_ground(cell, '.');
    }
    let sim = arena.start(&format!(
        r#"{tiles} behaviours: {{
            "hare": (tags: ["player"], blocked_by: ["wall"], move: Step(speed: 50)),
            "hound": (blocked_by: ["wall"], move: Step(speed: 50, heading: Path(Player))),
        }},
        actors: [(behaviour: "hare", at: (1, {y})), (behaviour: "hound", count: {chasers})]"#
    ));
    let peer = BreadthFirst::new(&arena, &sim);
    (sim, peer)
}

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "chasers",
        "Sidle",
        "breadth-first search",
        "ratio",
        "Sidle with 6% mud",
    ]);
    for chasers in [1_000, 10_000] {
        let ((mut sim, mut peer), (mut muddy, _)) =
            (level(512, chasers, 0), level(512, chasers, 6));
        // Sidle searches only as far as the last chaser, so its ticks quicken as they close in. The first few count.
        let times = timing::benchmark(&mut [&mut sim, &mut peer, &mut muddy], 12, 1);
        table.row([
            chasers.to_string(),
            time(times[0]),
            time(times[1]),
            ratio(times[1], times[0]),
            time(times[2]),
        ]);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_peer_takes_the_same_steps() {
        let (mut sim, mut peer) = level(64, 100, 0);
        // Those that are walled in come as near as they can, which the peer's don't.
        sim.run_ticks(30);
        peer.run_ticks(30);
        let cells = sim.actors().skip(1).map(|actor| actor.pose().at.as_ivec2());
        let cells = cells.map(|cell| (cell.y * 64 + cell.x) as usize);
        assert!(cells.zip(peer.chasers).filter(|(ours, theirs)| ours == theirs).count() >= 98);
    }
}
