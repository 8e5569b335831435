//! Boxes on a platformer's map.

#[cfg(feature = "rapier")]
mod rapier;

use glam::IVec2;
use sidle::format::{MemoryFiles, Stream};
use sidle::{Footing, Loader, Sim};

use crate::table::{MarkdownTable, time};
use crate::timing::{Workload, benchmark, timed};

const HEIGHT: usize = 64;

/// Storeys four cells apart, of slabs, one-way platforms and gaps, with posts and ladders.
struct Storeys(Vec<Vec<char>>);

impl Storeys {
    fn new(width: usize) -> Self {
        let (mut rows, mut random) = (vec![vec!['.'; width]; HEIGHT], Stream::new(0, "storeys", 0));
        rows[HEIGHT - 1].fill('#');
        for y in (3..HEIGHT - 1).step_by(4).rev() {
            let mut x = random.below(4);
            while x < width {
                let end = (x + 4 + random.below(14)).min(width);
                rows[y][x..end].fill(if random.below(3) == 0 { '=' } else { '#' });
                let somewhere = x + random.below(end - x);
                match random.below(4) {
                    0 => rows[y..y + 4].iter_mut().for_each(|row| row[somewhere] = 'H'),
                    1 => rows[y - 1][somewhere] = '#',
                    _ => {}
                }
                x = end + 1 + random.below(4);
            }
        }
        Self(rows)
    }

    /// Every cell that can be stood in, shuffled.
    fn places(&self) -> Vec<IVec2> {
        let cells = (0..HEIGHT - 1).flat_map(|y| (0..self.0[y].len()).map(move |x| (x, y)));
        let places = cells.filter(|&(x, y)| self.0[y][x] == '.' && self.0[y + 1][x] != '.');
        let mut places: Vec<_> = places.map(|(x, y)| IVec2::new(x as i32, y as i32)).collect();
        Stream::new(0, "places", 0).shuffle(&mut places);
        places
    }

    /// `count` of the behaviour `"it"`, after the actors that `others` lists.
    fn start(&self, behaviours: &str, others: &str, count: usize) -> Sim {
        let rows: Vec<String> = self.0.iter().map(String::from_iter).collect();
        let entry = |at: &IVec2| format!(r#"(behaviour: "it", at: ({}, {})),"#, at.x, at.y);
        let entries: String = self.places().iter().cycle().take(count).map(entry).collect();
        let text = format!(
            r#"(map: {rows:?}, tiles: {{ '=': (tags: ["wall"], one_way: true), 'H': (ladder: true) }},
            behaviours: {{ {behaviours} }}, actors: [{others} {entries}])"#
        );
        let level = Loader::new(MemoryFiles::default().with("level.ron", text)).level("level.ron");
        level.and_then(Sim::new).unwrap_or_else(|errors| panic!("{errors}"))
    }
}

pub fn walkers() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "actors",
        "behaviour",
        "blocked by",
        "Sidle, each",
        "rapier2d, each",
        "ratio",
    ]);
    for (width, count) in [(512, 5000), (4096, 40_000)] {
        let map = Storeys::new(width);
        for (name, blocked_by) in [
            ("walker", r#"["wall"]"#),
            ("walker", r#"["wall", "enemy"]"#),
            ("koopa", r#"["wall", "enemy"]"#),
        ] {
            let behaviour =
                format!(r#""it": (extends: "platformer/{name}", blocked_by: {blocked_by})"#);
            let mut sim = map.start(&behaviour, "", count);
            let mut peer: Option<Box<dyn Workload>> = None;
            #[cfg(feature = "rapier")]
            if name == "walker" && count == 5000 {
                peer =
                    Some(Box::new(rapier::Walkers::new(&map, count, blocked_by.contains("enemy"))));
            }
            let mut all: Vec<&mut dyn Workload> = vec![&mut sim];
            all.extend(peer.iter_mut().map(|peer| &mut **peer as &mut dyn Workload));
            let each: Vec<_> =
                benchmark(&mut all, 5, 20).iter().map(|tick| tick / count as f64).collect();
            table.row([
                count.to_string(),
                name.into(),
                blocked_by.replace(['"', '[', ']'], ""),
                time(each[0]),
                each.get(1).map_or(String::new(), |&peer| time(peer)),
                each.get(1).map_or(String::new(), |&peer| crate::table::ratio(peer, each[0])),
            ]);
        }
    }
    table
}

/// The target runs to and fro on the bottom storey. The mason builds and clears one tile in mid-air.
pub fn chasers() -> MarkdownTable {
    const TICKS: u32 = 1000;
    let mut table = MarkdownTable::new(&[
        "map",
        "chasers",
        "first tick",
        "after a `SetTile`",
        "a tick, each",
        "in the air",
    ]);
    for (width, count) in [(512, 1), (512, 1000), (512, 10_000), (4096, 1000)] {
        let (map, middle) = (Storeys::new(width), width / 2);
        let behaviours = format!(
            r#""it": (extends: "platformer/chaser", params: {{ "jump": 18.5 }}),
            "bait": (extends: "platformer/walker", tags: ["player"], blocked_by: ["wall"], params: {{ "speed": 5 }}),
            "mason": (tags: [], rules: [(when: Pressed("build"), do: [SetTile(tile: '#', at: Cell({middle}, 29))])])"#
        );
        let others = format!(
            r#"(behaviour: "bait", at: ({middle}, 62)), (behaviour: "mason", at: (0, 0)),"#
        );
        let (mut best, mut airborne) = ([f64::INFINITY; 3], 0);
        for _ in 0..3 {
            let mut sim = map.start(&behaviours, &others, count);
            let (first, mut ticks) = (timed(|| sim.run_ticks(1)), 0.0);
            airborne = 0;
            for _ in 0..TICKS / 50 {
                ticks += timed(|| sim.run_ticks(50));
                let bodies = sim.actors().filter_map(|actor| actor.body());
                airborne += bodies.filter(|body| body.momentum.footing == Footing::Air).count();
            }
            sim.send(sidle::Input::Press("build".into()));
            sim.run_ticks(1);
            let times =
                [first, timed(|| sim.run_ticks(1)), ticks / f64::from(TICKS) / count as f64];
            best = std::array::from_fn(|index| best[index].min(times[index]));
        }
        let share = format!("{}%", 100 * airborne / count / (TICKS / 50) as usize);
        table.row(
            [format!("{width} × {HEIGHT}"), count.to_string()]
                .into_iter()
                .chain(best.map(time))
                .chain([share]),
        );
    }
    table
}
