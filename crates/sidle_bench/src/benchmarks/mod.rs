//! The benchmarks. A new one is a module and a row in [`BENCHMARKS`].

mod avoidance;
mod bodies;
mod bullets;
mod formulas;
mod game;
mod giving_way;
mod horde;
mod host;
mod hunters;
mod isolation;
mod jams;
mod load;
mod memory;
mod operations;
mod paths;
mod patrols;
mod pictures;
mod plugin;
mod rosters;
mod side_view;
mod small;
mod solver;
mod studio;
mod threads;
mod tiles;
mod travellers;
mod words;

use crate::table::MarkdownTable;

pub struct Benchmark {
    pub name: &'static str,
    pub about: &'static str,
    run: fn() -> MarkdownTable,
}

impl Benchmark {
    const fn new(name: &'static str, about: &'static str, run: fn() -> MarkdownTable) -> Self {
        Self { name, about, run }
    }

    /// Benchmarks against peers are run on one thread, however large the level.
    pub fn run(&self) -> MarkdownTable {
        if ["threads", "solver"].contains(&self.name) {
            return (self.run)();
        }
        let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        alone.expect("a thread").install(self.run)
    }
}

pub const BENCHMARKS: &[Benchmark] = &[
    Benchmark::new("patrols", "three patrols, on a level like a game's", game::patrols::run),
    Benchmark::new("guards", "guards that see and chase, on such a level", game::guards::run),
    Benchmark::new("isolation", "a crowd's tick with one thing more, over without", isolation::run),
    Benchmark::new("lockstep", "patrols that step on every tick, on a flat map", patrols::lockstep),
    Benchmark::new("mixed", "the same in shuffled order, against other designs", patrols::mixed),
    Benchmark::new("memory", "the heap that Cell actors take", memory::run),
    Benchmark::new("spread", "zombies and boulders, spread out", bodies::spread),
    Benchmark::new("crowded", "zombies and boulders round their target", bodies::crowded),
    Benchmark::new("bullets", "bullets that come and go by the thousand", bullets::run),
    Benchmark::new("runaway", "spawns that spawn, up to the limit's error", bullets::runaway),
    Benchmark::new("avoidance", "bodies on `Path` across a circle", avoidance::run),
    Benchmark::new("hunters", "bodies on `Path` to one target, for each", hunters::run),
    Benchmark::new("jams", "plans for many jams at once", jams::run),
    Benchmark::new("horde", "10,000 on `Path`, with shots and damage", horde::run),
    Benchmark::new("walkers", "5,000 boxes that walk, on 512 × 64", side_view::walkers),
    Benchmark::new(
        "jumpers",
        "boxes on `Path` to a running target, on 512 × 64",
        side_view::chasers,
    ),
    Benchmark::new("load", "100,000 listed actors, from text to tick 0", load::run),
    Benchmark::new("small", "a snake and five patrols", small::run),
    Benchmark::new("paths", "a field for a moving target, 512 × 512", paths::run),
    Benchmark::new("travellers", "1,000 on `Path` with their own goals", travellers::own_goals),
    Benchmark::new("chaser", "a tick of one chaser of a moving target", travellers::lone_chaser),
    Benchmark::new("repair", "one changed tile under 1,000 on `Path`", travellers::changed_tile),
    Benchmark::new("tiles", "a `SetTile` on every tick, by the size of the map", tiles::run),
    Benchmark::new("giving_way", "crowds on `Path`, for each actor and tick", giving_way::run),
    Benchmark::new("words", "a tick of each word of the language, for each actor", words::run),
    Benchmark::new("formulas", "one formula for 10,000 actors, for each", formulas::run),
    Benchmark::new("threads", "a tick on one thread and on all", threads::run),
    Benchmark::new("operations", "all but ticking, for each actor", operations::run),
    Benchmark::new("commands", "10,000 commands in a tick, for each", host::commands),
    Benchmark::new("paused", "1,000 actors in play among 100,000 paused", host::paused),
    Benchmark::new("custom", "a host's own condition, for 1,000 actors", host::custom_words),
    Benchmark::new("plugin", "a Bevy frame with one tick in it, for each actor", plugin::run),
    Benchmark::new("solver", "a snake, five foods and four patrols", solver::run),
    Benchmark::new("pictures", "SVG, PNG and GIF of large levels", pictures::run),
    Benchmark::new("rosters", "the level of each kind of game", rosters::run),
    Benchmark::new("rerun", "a minute of play, run again on a save", studio::rerun),
    Benchmark::new("frames", "the studio's frames in a crowd", studio::crowd),
    Benchmark::new("history", "what the studio keeps to rewind a crowd", studio::history),
];
