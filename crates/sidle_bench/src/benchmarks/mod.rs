//! The benchmarks. A new one is a module and a row in [`BENCHMARKS`].

mod bodies;
mod load;
mod memory;
mod operations;
mod paths;
mod patrols;
mod pictures;
mod plugin;
mod small;
mod solver;
mod studio;
mod threads;
mod words;

use crate::table::MarkdownTable;

pub struct Benchmark {
    pub name: &'static str,
    pub about: &'static str,
    run: fn() -> MarkdownTable,
}

impl Benchmark {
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
    Benchmark {
        name: "patrols",
        about: "three patrols, all stepping on every tick",
        run: patrols::busy,
    },
    Benchmark {
        name: "mixed",
        about: "the same in shuffled order, against other designs",
        run: patrols::mixed,
    },
    Benchmark { name: "idle", about: "three patrols at 4 cells a second", run: patrols::idle },
    Benchmark { name: "memory", about: "the heap that Cell actors take", run: memory::run },
    Benchmark { name: "spread", about: "zombies and boulders, spread out", run: bodies::spread },
    Benchmark {
        name: "crowded",
        about: "zombies and boulders round their target",
        run: bodies::crowded,
    },
    Benchmark { name: "load", about: "100,000 listed actors, from text to tick 0", run: load::run },
    Benchmark { name: "small", about: "a snake and five patrols", run: small::run },
    Benchmark {
        name: "paths",
        about: "10,000 on `Path` to a moving target, 512 × 512",
        run: paths::run,
    },
    Benchmark {
        name: "words",
        about: "a tick of each word of the language, for each actor",
        run: words::run,
    },
    Benchmark { name: "threads", about: "a tick on one thread and on all", run: threads::run },
    Benchmark {
        name: "operations",
        about: "all but ticking, for each actor",
        run: operations::run,
    },
    Benchmark {
        name: "plugin",
        about: "a Bevy frame with one tick in it, for each actor",
        run: plugin::run,
    },
    Benchmark { name: "solver", about: "a snake, five foods and four patrols", run: solver::run },
    Benchmark { name: "pictures", about: "SVG, PNG and GIF of large levels", run: pictures::run },
    Benchmark { name: "rerun", about: "a minute of play, run again on a save", run: studio::rerun },
    Benchmark { name: "frames", about: "the studio's frames in a crowd", run: studio::crowd },
    Benchmark {
        name: "history",
        about: "what the studio keeps to rewind a crowd",
        run: studio::history,
    },
];
