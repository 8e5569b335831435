//! The window as a designer uses it, with files on the disk.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Parser;
use eframe::egui::{Event, Key, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use sidle::{Input, Loader, Vec2};
use sidle_harness::{Timeline, verify_file};
use sidle_studio::{Options, Studio};
use tempfile::TempDir;

/// The zombie catches the snake, unless it is slowed.
const CHASE: &str = r##"(
    map: ["......S..............o", "......................", "#p.#.................."],
    legend: { 'S': (behaviour: "snake", params: { "tail": 0 }), 'o': (behaviour: "food"), 'p': (behaviour: "ping_pong") },
    actors: [(behaviour: "zombie", at: (3, 0), params: { "speed": 9 })],
)"##;

struct Desk {
    folder: TempDir,
    window: Harness<'static, Studio>,
}

impl Desk {
    fn open(level: &str, options: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("level.ron");
        fs::write(&path, level).unwrap();
        let arguments =
            ["sidle-studio", path.to_str().unwrap()].into_iter().chain(options.iter().copied());
        let studio = Studio::open(Options::parse_from(arguments)).unwrap();
        let builder = Harness::builder().with_size([1280.0, 760.0]).with_step_dt(0.02);
        let mut desk =
            Self { folder, window: builder.build_ui_state(|ui, studio| studio.show(ui), studio) };
        desk.settle();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn timeline(&self) -> &Timeline {
        self.window.state().timeline().unwrap()
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        self.window.step();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
            self.window.step();
        }
    }

    fn settle(&mut self) {
        self.until(|desk| {
            desk.window.state().is_settled() || desk.window.state().timeline().is_none()
        });
        self.window.step();
    }

    fn shows(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    fn press(&mut self, key: Key) {
        self.window.key_press(key);
        self.settle();
    }

    fn click(&mut self, label: &str) {
        self.window.get_by_label_contains(label).click();
        self.settle();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.window.hover_at(from);
        self.window.drag_at(from);
        self.window.hover_at(to);
        self.window.drop_at(to);
        self.settle();
    }

    fn on_map(&self, at: Vec2) -> Pos2 {
        let pixel = self.window.state().projection().unwrap().pixel(at);
        self.window.get_by_label("Map").rect().min + vec2(pixel.x, pixel.y)
    }

    #[track_caller]
    fn save(&mut self, level: &str, then_shows: &str) {
        fs::write(self.path("level.ron"), level).unwrap();
        self.until(|desk| desk.shows(then_shows));
        self.settle();
    }
}

#[test]
fn it_waits_for_the_player_and_then_plays_pauses_and_steps() {
    let mut desk = Desk::open(&CHASE.replace("9 }", "0 }"), &[]);
    assert!(desk.shows("Steer with the arrows") && desk.timeline().now() == 0);
    desk.window.key_press(Key::ArrowDown);
    desk.until(|desk| desk.timeline().now() >= 8);
    desk.window.key_press(Key::P);
    desk.settle();
    assert_eq!(desk.timeline().inputs(), [(1, Input::South)]);
    assert_eq!(desk.timeline().sim().actor("snake").unwrap().pose().at, Vec2::new(6.0, 1.0));
    let paused = desk.timeline().now();
    desk.click("Step");
    desk.press(Key::Period);
    desk.click("Back");
    assert!(desk.shows(&format!("tick {}", paused + 1)));
    desk.press(Key::Minus);
    assert!(desk.shows("1/2×"));
    desk.press(Key::R);
    assert_eq!((desk.timeline().now(), desk.timeline().inputs().len()), (0, 0));
}

#[test]
fn a_body_goes_diagonally_while_two_keys_are_held() {
    let mut desk =
        Desk::open(r#"(map: ["W...", "...."], legend: { 'W': (behaviour: "worm") })"#, &[]);
    desk.window.key_down(Key::D);
    desk.window.key_down(Key::S);
    desk.window.run_steps(3);
    desk.window.event(Event::WindowFocused(false));
    desk.window.step();
    let inputs: Vec<_> = desk.timeline().inputs().iter().map(|(_, input)| input.clone()).collect();
    assert_eq!(inputs, [Input::East, Input::SouthEast, Input::Release]);
}

#[test]
fn a_player_that_steps_four_ways_goes_by_the_latest_key_that_is_held() {
    let mut desk =
        Desk::open(r#"(map: ["@...", "...."], legend: { '@': (behaviour: "hero") })"#, &[]);
    desk.window.key_down(Key::D);
    desk.window.key_down(Key::S);
    desk.window.run_steps(3);
    for key in [Key::S, Key::D] {
        desk.window.key_up(key);
        desk.window.step();
    }
    let inputs: Vec<_> = desk.timeline().inputs().iter().map(|(_, input)| input.clone()).collect();
    assert_eq!(inputs, [Input::East, Input::South, Input::East, Input::Release]);
}

#[test]
fn the_timeline_scrubs_both_ways() {
    let mut desk = Desk::open(
        r#"(map: ["p..."], legend: { 'p': (behaviour: "ping_pong") })"#,
        &["--tick", "0"],
    );
    let bar = desk.window.get_by_label("Timeline").rect();
    desk.drag(bar.left_center() + vec2(20.0, 0.0), bar.center());
    assert_eq!(desk.timeline().now(), 250);
    desk.drag(bar.center(), bar.left_center());
    assert_eq!(desk.timeline().now(), 0);
}

#[test]
fn a_save_shows_whether_the_snake_now_escapes_and_a_broken_one_shows_its_error() {
    let mut desk = Desk::open(CHASE, &["--tick", "20"]);
    assert!(desk.shows("Ahead: lost at"));
    desk.save(&CHASE.replace("9 }", "2 }"), "Now: won at 2.26 s");
    assert!(desk.shows("Before the save (dashed): lost at") && desk.timeline().now() == 20);
    let sound = desk.timeline().sim().hash();
    desk.save(&CHASE.replace("speed", "sped"), "level.ron:4:");
    assert!(desk.shows("last good version") && desk.timeline().sim().hash() == sound);
    desk.save(CHASE, "Now: lost at");
    assert!(!desk.shows("last good version"));
}

#[test]
fn a_save_that_reads_but_cannot_start_is_not_said_to_be_reloaded() {
    let mut desk = Desk::open(CHASE, &["--tick", "0"]);
    let too_long = r#"(map: ["a."], legend: { 'a': (behaviour: "a") }, behaviours: {
        "a": (states: { "born": (enter: [Grow(3000000)]) }) })"#;
    desk.save(too_long, "last good version");
    assert!(desk.shows("`Grow`") && !desk.shows("Reloaded"));
    desk.save(CHASE, "Reloaded");
}

#[test]
fn a_broken_save_is_not_blamed_on_the_limit_that_stopped_the_run() {
    let greedy = r#"(map: ["a."], legend: { 'a': (behaviour: "a") }, behaviours: {
        "a": (move: Step(speed: 1), rules: [(when: After(0.1), do: [Grow(3000000)])]) })"#;
    let mut desk = Desk::open(greedy, &["--tick", "10"]);
    assert!(desk.shows("stopped at a limit"));
    desk.save(&greedy.replace("speed", "sped"), "`sped`");
    assert!(desk.shows("last good version") && !desk.shows("stopped at a limit"));
}

#[test]
fn a_file_that_starts_broken_plays_once_it_is_mended_and_a_missing_one_is_refused() {
    let mut desk = Desk::open("(map: [", &[]);
    assert!(desk.shows("level.ron:1:"));
    desk.save(CHASE, "tick 0");
    let missing = Options::parse_from(["sidle-studio".into(), desk.path("other.ron")]);
    assert!(Studio::open(missing).is_err());
}

#[test]
fn a_click_on_an_actor_tells_why_it_moves_as_it_does_wherever_the_map_is_dragged() {
    let mut desk = Desk::open(CHASE, &["--tick", "26"]);
    let (patrol, empty) = (Vec2::new(2.0, 2.0), desk.on_map(Vec2::new(12.0, 2.0)));
    let before = desk.on_map(patrol);
    desk.drag(empty, empty + vec2(90.0, 60.0));
    assert!(desk.on_map(patrol).distance(before + vec2(90.0, 60.0)) < 1.0);
    desk.drag(desk.on_map(patrol), desk.on_map(patrol));
    for text in ["(2, 2), facing West", "East: \"wall\" stops it", "ping_pong.ron:", "Turn(Back)"] {
        assert!(desk.shows(text), "{text}");
    }
    desk.press(Key::Escape);
    desk.click("zombie");
    assert!(desk.shows("target"));
}

#[test]
fn one_key_saves_a_replay_that_passes_and_overwrites_nothing() {
    let mut desk = Desk::open(CHASE, &["--tick", "10"]);
    fs::write(desk.path("level-1.replay.ron"), "mine").unwrap();
    desk.press(Key::ArrowDown);
    desk.press(Key::PageDown);
    desk.press(Key::F2);
    assert!(desk.shows("level-2.replay.ron"));
    assert_eq!(fs::read_to_string(desk.path("level-1.replay.ron")).unwrap(), "mine");
    assert!(fs::read_to_string(desk.path("level-2.replay.ron")).unwrap().contains("(11, South)"));
    assert!(
        verify_file(&Loader::default(), &desk.path("level-2.replay.ron"))
            .unwrap()
            .failures
            .is_empty()
    );
}

#[test]
fn in_a_turn_based_level_each_key_is_a_turn() {
    let hall = r#"(turn: 0.2, map: ["@.....o"], legend: { '@': (behaviour: "hero"), 'o': (behaviour: "food") })"#;
    let mut desk = Desk::open(hall, &[]);
    assert!(desk.shows("Your turn") && desk.timeline().now() == 0);
    for key in [Key::ArrowRight, Key::X, Key::Num6] {
        desk.window.key_press(key);
    }
    desk.until(|desk| desk.timeline().now() == 30);
    desk.window.run_steps(20);
    assert!(desk.shows("Your turn") && desk.shows("turn 3") && desk.timeline().now() == 30);
    desk.press(Key::F2);
    let saved = fs::read_to_string(desk.path("level-1.replay.ron")).unwrap();
    assert!(saved.contains("turns: [\n        East, Wait, East,\n"), "{saved}");
}

#[test]
fn the_selected_actors_rules_say_why_they_did_not_fire() {
    let level = r#"(map: ["g...W"], legend: { 'g': (behaviour: "g"), 'W': (behaviour: "worm") },
        behaviours: { "g": (rules: [(when: Within(range: 2), do: [Despawn])]) })"#;
    let desk = Desk::open(level, &["--select", "g", "--tick", "1"]);
    assert!(desk.shows("`Within(range: 2, of: Player)` doesn't hold") && desk.shows("4 away"));
}
