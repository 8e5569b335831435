//! The level of each kind of game, as its replay plays it.

use std::path::Path;
use std::time::Duration;

use sidle::Loader;
use sidle_harness::{Session, Timeline, read_replay};

use crate::table::{MarkdownTable, time};
use crate::timing::timed;

const LEVELS: [&str; 6] = [
    "dungeon/keep",
    "roguelike/crypt",
    "shooter/raid",
    "horde/siege",
    "stealth/vault",
    "platformer/hills",
];
const UNHURRIED: Duration = Duration::from_secs(3600);

fn quickest(mut round: impl FnMut() -> f64) -> f64 {
    (0..15).map(|_| round()).fold(f64::INFINITY, f64::min)
}

pub fn run() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["level", "most actors", "ticks", "a tick", "a save in the studio"]);
    for name in LEVELS {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/{name}.replay.ron"));
        let replay = read_replay(&Loader::default(), &path).expect("a shipped replay");
        let start = || Session::replaying(&replay).expect("a shipped level");
        let (mut session, mut most) = (start(), 0);
        while session.is_short_of(replay.ticks) {
            session.tick().expect("no fault");
            most = most.max(session.sim().actors().count());
        }
        let ticks = session.now();
        let bare = quickest(|| {
            let mut session = start();
            timed(|| session.run_to(ticks).expect("no fault"))
        });
        let mut timeline = Timeline::new(replay.clone(), 256_000_000).expect("a shipped level");
        timeline.seek(ticks);
        timeline.advance(Duration::ZERO, UNHURRIED);
        let save = quickest(|| {
            timed(|| {
                timeline.reload(Ok(replay.clone()));
                assert!(timeline.advance(Duration::ZERO, UNHURRIED));
            })
        });
        assert_eq!(timeline.sim().hash(), session.sim().hash());
        table.row([
            name.into(),
            most.to_string(),
            ticks.to_string(),
            time(bare / f64::from(ticks)),
            time(save),
        ]);
    }
    table
}
