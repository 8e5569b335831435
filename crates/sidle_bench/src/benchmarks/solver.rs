//! How often, and how soon, the solver wins generated levels.

use std::time::Duration;

use sidle::format::{MemoryFiles, Stream};
use sidle::{Level, Loader};
use sidle_harness::{Answer, Budget, solve};

use crate::table::{MarkdownTable, time};

const LEVELS: u64 = 100;
const WIDTH: usize = 20;
const HEIGHT: usize = 12;

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "Walls",
        "Won",
        "Proved impossible",
        "Gave up",
        "Median win",
        "Slowest win",
        "States a second",
    ]);
    let budget = Budget { time: Duration::from_secs(10), ..Budget::default() };
    for walls in [0, 10, 20] {
        let (mut wins, mut gave_up, mut states, mut seconds) = (Vec::new(), 0, 0, 0.0);
        for seed in 0..LEVELS {
            let search = solve(&level(seed, walls), budget, &0.into()).expect("the level starts");
            (states, seconds) = (states + search.states, seconds + search.time.as_secs_f64());
            match search.answer {
                Answer::Won(_) => wins.push(search.time.as_secs_f64()),
                Answer::GaveUp(_) => gave_up += 1,
                Answer::Impossible | Answer::NothingWins => {}
            }
        }
        wins.sort_by(f64::total_cmp);
        let counts = [wins.len(), LEVELS as usize - wins.len() - gave_up, gave_up];
        let times = [wins[wins.len() / 2], wins[wins.len() - 1]].map(time);
        let cells = [format!("{walls}%")].into_iter().chain(counts.map(|count| count.to_string()));
        table.row(cells.chain(times).chain([format!("{:.0}", states as f64 / seconds)]));
    }
    table
}

/// Everything is placed at random, so some of these can't be won.
fn level(seed: u64, wall_percent: usize) -> Level {
    let mut random = Stream::new(seed, "solver", wall_percent as u32);
    let mut tile = |x, y| {
        let on_border = x == 0 || y == 0 || x == WIDTH - 1 || y == HEIGHT - 1;
        if on_border || random.below(100) < wall_percent { '#' } else { '.' }
    };
    let map =
        Vec::from_iter((0..HEIGHT).map(|y| String::from_iter((0..WIDTH).map(|x| tile(x, y)))));
    let mut any = |choices: &[&'static str]| choices[random.below(choices.len())];
    let patrols = String::from_iter((0..4).map(|_| {
        format!(
            r#"(behaviour: "{}", count: 1, facing: {}, params: {{ "speed": {} }}),"#,
            any(&["ping_pong", "patrol_clockwise", "patrol_counterclockwise"]),
            any(&["North", "East", "South", "West"]),
            any(&["2", "2.5", "3", "4", "5", "6", "7", "8.5"]),
        )
    }));
    let text = format!(
        r#"(map: {map:?}, seed: {seed}, actors: [
            (behaviour: "snake", count: 1), (behaviour: "food", count: 5), {patrols}
        ])"#
    );
    let loader = Loader::new(MemoryFiles::default().with("level.ron", text));
    loader.level("level.ron").expect("a generated level loads")
}
