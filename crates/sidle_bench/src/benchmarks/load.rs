//! Loading a level that lists every actor, against parsing the same text and doing nothing more.

use std::hint::black_box;

use serde::Deserialize;
use sidle::format::MemoryFiles;
use sidle::{Compass, Loader, Sim};

use crate::levels::{self, PATROLS};
use crate::table::{MarkdownTable, time};
use crate::timing::benchmark;

const ACTORS: usize = 100_000;

/// What a game would derive for these files.
#[derive(Deserialize)]
#[expect(dead_code, reason = "parsing is all that is timed")]
struct BareLevel {
    map: Vec<String>,
    actors: Vec<BareActor>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "parsing is all that is timed")]
struct BareActor {
    behaviour: String,
    at: (f32, f32),
    facing: Compass,
    #[serde(default)]
    name: String,
    #[serde(default)]
    params: std::collections::BTreeMap<String, f32>,
}

/// The further fields of the actor with this index.
type ExtraFields = fn(usize) -> String;

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["100,000 listed", "file", "ron", "Sidle", "Sidle / ron"]);
    let kinds: [(_, ExtraFields); 3] = [
        ("plain", |_| String::new()),
        ("all named", |index| format!(r#", name: "rat{index}""#)),
        ("own params", |index| format!(r#", params: {{ "speed": 1.{index:05} }}"#)),
    ];
    for (kind, extra) in kinds {
        let text = level(extra);
        let loader = Loader::new(MemoryFiles::default().with("level.ron", &*text));
        let mut bare = || drop(black_box(ron::from_str::<BareLevel>(&text).unwrap()));
        let mut whole = || drop(black_box(loader.level("level.ron").and_then(Sim::new).unwrap()));
        let best = benchmark(&mut [&mut bare, &mut whole], 15, 1);
        let (size, ratio) =
            (format!("{:.1} MB", text.len() as f64 / 1e6), format!("{:.2}", best[1] / best[0]));
        table.row([kind.into(), size, time(best[0]), time(best[1]), ratio]);
    }
    table
}

fn level(extra: fn(usize) -> String) -> String {
    let arena = levels::patrol_arena(ACTORS);
    let floor = arena.cells().zip(&arena.walls).filter(|(_, wall)| !**wall);
    let entries = floor.step_by(9).take(ACTORS).enumerate().map(|(index, (at, _))| {
        let (behaviour, facing) = (PATROLS[index % 3], Compass::ALL[index % 4 * 2]);
        format!(
            "(behaviour: {behaviour:?}, at: ({}, {}), facing: {facing:?}{}),\n",
            at.x,
            at.y,
            extra(index)
        )
    });
    arena.text(&format!("actors: [\n{}]", entries.collect::<String>()))
}
