//! What the studio asks of a timeline and a scene, without the window.

use std::hint::black_box;
use std::time::Duration;

use glam::Vec2;
use sidle::Sim;
use sidle::format::Replay;
use sidle_harness::{Pace, Timeline};
use sidle_view::{Bitmap, Canvas, Ink, Projection, Scene, Viewport, paint};

use crate::levels::{self, Arena};
use crate::table::{MarkdownTable, time};
use crate::timing::timed;

const MEMORY: usize = 256_000_000;
const FRAME: Duration = Duration::from_micros(16_667);
const UNHURRIED: Duration = Duration::from_secs(3600);
const MINUTE: u32 = 3000;
const WINDOW: Vec2 = Vec2::new(980.0, 640.0);

fn open(sim: &Sim) -> Timeline {
    let replay = Replay { ticks: 0, ..Replay::of(sim.level().clone()) };
    Timeline::new(replay, MEMORY).expect("the level has started once")
}

pub fn rerun() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["100 actors", "the bare ticks", "a save, with paths", "a jump back"]);
    let patrols = levels::patrols(&levels::patrol_arena(100), 100, 4);
    let chasers = levels::chasers(&Arena::new(100, 0.05, 10), 100);
    for (name, sim) in [("patrols", patrols), ("zombies and boulders", chasers)] {
        let mut timeline = open(&sim);
        let mut round = || {
            let mut bare = Sim::new(sim.level().clone()).expect("the level has started once");
            timeline.seek(MINUTE);
            timeline.advance(Duration::ZERO, UNHURRIED);
            let ticks = timed(|| (0..MINUTE).for_each(|_| _ = bare.tick()));
            let save = timed(|| {
                timeline.reload(Ok(Replay::of(sim.level().clone())));
                assert!(timeline.advance(Duration::ZERO, UNHURRIED));
            });
            assert_eq!(timeline.sim().hash(), bare.hash());
            timeline.forget_former();
            timeline.seek(MINUTE / 2);
            [ticks, save, timed(|| assert!(timeline.advance(Duration::ZERO, UNHURRIED)))]
        };
        let rounds = [(); 5].map(|()| round());
        let best =
            |column: usize| rounds.iter().map(|round| round[column]).fold(f64::MAX, f64::min);
        table.row([name.into(), time(best(0)), time(best(1)), time(best(2))]);
    }
    table
}

pub fn crowd() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "100,000 actors",
        "view",
        "median frame",
        "99th percentile",
        "worst",
        "speed",
        "history",
    ]);
    let patrols = levels::patrols(&levels::patrol_arena(100_000), 100_000, 4);
    let chasers = levels::chasers(&Arena::new(100_000, 0.05, 10), 100_000);
    for (name, sim, frames) in [("patrols", patrols, 400), ("zombies and boulders", chasers, 40)] {
        let whole = Projection::fitting(Viewport::whole(sim.level().map()), WINDOW);
        for (view, projection) in
            [("whole map", whole), ("close up", Projection { zoom: 22.0, ..whole })]
        {
            let mut timeline = open(&sim);
            timeline.clock.pace = Pace::Running;
            timeline.interest.area = [Vec2::ZERO, WINDOW].map(|corner| projection.position(corner));
            timeline.advance(Duration::ZERO, UNHURRIED);
            let mut times: Vec<_> =
                (0..frames).map(|_| timed(|| frame(&mut timeline, projection))).collect();
            times.sort_by(f64::total_cmp);
            let real: f64 = times.iter().map(|time| time.max(FRAME.as_secs_f64())).sum();
            let played = f64::from(timeline.now()) / f64::from(sim.level().tick_rate());
            let spread = [frames / 2, frames * 99 / 100, frames - 1].map(|rank| time(times[rank]));
            let ends = [format!("{:.2}x", played / real), megabytes(&timeline)];
            table.row([name.into(), view.into()].into_iter().chain(spread).chain(ends));
        }
    }
    table
}

pub fn history() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["100,000 patrols, played for", "history", "a jump back"]);
    let mut timeline = open(&levels::patrols(&levels::patrol_arena(100_000), 100_000, 4));
    (timeline.interest.behind, timeline.interest.ahead) = (0.0, 0.0);
    for minutes in [1, 5] {
        timeline.seek(minutes * MINUTE);
        timeline.advance(Duration::ZERO, UNHURRIED);
        timeline.seek(minutes * MINUTE * 2 / 3 - 1);
        let jump = timed(|| assert!(timeline.advance(Duration::ZERO, UNHURRIED)));
        table.row([format!("{minutes} min"), megabytes(&timeline), time(jump)]);
    }
    table
}

fn megabytes(timeline: &Timeline) -> String {
    format!("{:.0} MB", timeline.history_bytes() as f64 / 1e6)
}

/// All of a frame's work, with none put off, so that a busy machine can't flatter it.
fn frame(timeline: &mut Timeline, projection: Projection) {
    timeline.advance(FRAME, UNHURRIED);
    let sim = timeline.sim();
    let scene =
        Scene::for_picture(sim.world(), projection.viewport(sim.level().map()), timeline.share());
    timeline.paths().for_each(|way| drop(black_box(way)));
    paint(&scene, projection, black_box(&mut NullCanvas));
}

struct NullCanvas;

impl Canvas for NullCanvas {
    fn block(&mut self, _: Vec2, _: Vec2, _: f32, _: Ink) {}
    fn disc(&mut self, _: Vec2, _: f32, _: Ink) {}
    fn ring(&mut self, _: Vec2, _: f32, _: f32, _: Ink) {}
    fn fan(&mut self, _: Vec2, _: &[Vec2], _: Ink) {}
    fn line(&mut self, _: &[Vec2], _: f32, _: Ink) {}
    fn text(&mut self, _: Vec2, _: f32, _: &str, _: Ink) {}
    fn bitmap(&mut self, _: Vec2, _: Vec2, _: &Bitmap) {}
}
