//! What further threads add to one tick, in wall time.

use std::time::Instant;

use rayon::ThreadPoolBuilder;
use sidle::Sim;

use crate::levels::{self, Arena};
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::Workload;

const BOID: &str = r#"body: Upright, move: Velocity(speed: 2.5, heading: Blend([
    (1, Separate(tag: "enemy", range: 2)), (1, Align(tag: "enemy", range: 6)), (1, Cohere(tag: "enemy", range: 6)),
]))"#;

fn all_of(fields: &str, count: usize) -> Sim {
    Arena::new(count, 0.05, 10).start(&format!(
        r#"behaviours: {{ "bait": (tags: ["player"]), "it": ({fields}) }},
        actors: [(behaviour: "bait", count: 1), (behaviour: "it", count: {count})]"#
    ))
}

type ThreadCase = (&'static str, [usize; 2], fn(usize) -> Sim);

const KINDS: [ThreadCase; 6] = [
    ("patrols", [300_000, 1_000_000], |count| {
        levels::patrols(&levels::patrol_arena(count), count, 50)
    }),
    ("guards", [70_000, 700_000], |count| all_of(r#"extends: "guard""#, count)),
    ("grid chasers", [70_000, 700_000], |count| {
        all_of("move: Step(speed: 50, heading: Path(Player))", count)
    }),
    ("zombies and boulders", [20_000, 100_000], |count| {
        levels::chasers(&Arena::new(count, 0.05, 10), count)
    }),
    ("boids", [3_000, 30_000], |count| all_of(BOID, count)),
    ("bodies on `Path`", [3_000, 30_000], |count| {
        all_of("body: Upright, move: Velocity(speed: 2.5, heading: Path(Player))", count)
    }),
];

pub fn run() -> MarkdownTable {
    const TICKS: u32 = 17;
    let alone = ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    let mut table = MarkdownTable::new(&["kind", "actors", "one thread", "all threads", "ratio"]);
    for (kind, counts, start) in KINDS {
        for count in counts {
            let (mut sims, mut best) = ([start(count), start(count)], [f64::INFINITY; 2]);
            let round = |sim: &mut Sim| {
                let start = Instant::now();
                sim.run_ticks(TICKS);
                start.elapsed().as_secs_f64() / f64::from(TICKS)
            };
            for _ in 0..6 {
                best[0] = best[0].min(alone.install(|| round(&mut sims[0])));
                // From outside the pool, as a game calls it.
                best[1] = best[1].min(round(&mut sims[1]));
            }
            assert_eq!(sims[0].hash(), sims[1].hash(), "threads changed the result");
            let [one, all] = best;
            table.row([kind.into(), count.to_string(), time(one), time(all), ratio(one, all)]);
        }
    }
    table
}
