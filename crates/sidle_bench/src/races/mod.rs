//! The races. A new one is a module and a row in [`RACES`].

mod bodies;
mod memory;
mod patrols;

use crate::table::Table;

pub struct Race {
    pub name: &'static str,
    pub about: &'static str,
    pub run: fn() -> Table,
}

pub const RACES: &[Race] = &[
    Race {
        name: "patrols",
        about: "three patrols, all stepping on every tick",
        run: patrols::busy,
    },
    Race { name: "idle", about: "three patrols at 4 cells a second", run: patrols::idle },
    Race { name: "memory", about: "the heap that Cell actors take", run: memory::run },
    Race { name: "spread", about: "zombies and boulders, spread out", run: bodies::spread },
    Race {
        name: "crowded",
        about: "zombies and boulders round their target",
        run: bodies::crowded,
    },
];
