//! The watcher on real files, under each way that editors save.
#![cfg(feature = "watch")]

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use sidle::format::Stream;
use sidle::{Diagnostics, Level, Sim, Watcher};
use tempfile::TempDir;

/// Far longer than a reload takes, so that a busy machine fails nothing.
const PATIENCE: Duration = Duration::from_secs(20);
const QUIET: Duration = Duration::from_millis(150);
const LEVEL: &str =
    r#"(map: ["wp......"], legend: { 'w': (behaviour: "walker"), 'p': (behaviour: "ping_pong") })"#;
const WALKER: &str = "game/behaviours/walker.ron";

fn walker(speed: u32) -> String {
    format!(r#"(params: {{ "speed": {speed} }}, move: Step(speed: "speed"))"#)
}

fn speed(level: &Level, behaviour: &str) -> u32 {
    let behaviour = &level.catalog()[level.catalog().behaviour_named(behaviour).unwrap()];
    behaviour.params[0].value.truncated() as u32
}

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("game/levels/hall.ron", LEVEL);
        project.write(WALKER, &walker(1));
        project
    }

    fn watched() -> (Self, Watcher) {
        let project = Self::new();
        let watcher = project.watch();
        (project, watcher)
    }

    fn watch(&self) -> Watcher {
        Watcher::level(self.path("game/levels/hall.ron")).unwrap().0
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }
}

/// The next good version. If this thread stalls in the middle of a save, an error comes first.
fn next_good(watcher: &Watcher) -> Level {
    std::iter::repeat_with(|| watcher.wait(PATIENCE).expect("no reload"))
        .find_map(Result::ok)
        .unwrap()
}

fn next_error(watcher: &Watcher) -> Diagnostics {
    watcher.wait(PATIENCE).expect("no reload").err().expect("no error")
}

#[track_caller]
fn assert_one_reload(watcher: &Watcher, behaviour: &str, expected: u32) {
    assert_eq!(speed(&next_good(watcher), behaviour), expected);
    assert!(watcher.wait(QUIET).is_none(), "one save gave a second reload");
}

#[test]
fn each_way_of_saving_is_one_reload() {
    let (project, watcher) = Project::watched();
    project.write(WALKER, &walker(2));
    assert_one_reload(&watcher, "walker", 2);

    project.write("game/behaviours/.walker.tmp", &walker(3));
    project.rename("game/behaviours/.walker.tmp", WALKER);
    assert_one_reload(&watcher, "walker", 3);

    fs::remove_file(project.path(WALKER)).unwrap();
    project.write(WALKER, &walker(4));
    assert_one_reload(&watcher, "walker", 4);

    project.write("game/levels/hall.ron", &LEVEL.replace("wp", "pw"));
    assert_one_reload(&watcher, "walker", 4);
}

#[test]
fn saves_in_a_row_end_on_the_last() {
    let (project, watcher) = Project::watched();
    for speed in 2..=40 {
        project.write(WALKER, &walker(speed));
        thread::sleep(Duration::from_millis(u64::from(speed % 5).pow(2)));
    }
    while speed(&next_good(&watcher), "walker") != 40 {}
    assert!(watcher.wait(QUIET).is_none());
}

/// `SIDLE_SAVES=1000` makes more of them.
#[test]
fn a_game_under_a_storm_of_saves_ends_on_the_last() {
    let saves = std::env::var("SIDLE_SAVES").map_or(60, |count| count.parse().unwrap());
    let (project, watcher) = Project::watched();
    let mut sim = Sim::load(project.path("game/levels/hall.ron")).unwrap();
    // The first reload adds resources, which are entities too.
    sim.tick().unwrap();
    sim.reload(sim.level().clone()).unwrap();
    let (mut stream, entities) = (Stream::new(0, "saves", 1), sim.world().entity_count());
    for _ in 0..saves {
        let (path, text) = match stream.below(3) {
            0 => ("game/levels/hall.ron", LEVEL.replace("wp.", ["pw.", "w#p"][stream.below(2)])),
            _ => (WALKER, walker(stream.below(40) as u32)),
        };
        match stream.below(4) {
            0 => project.write(path, &text),
            1 => project.write(path, &text[..stream.below(text.len())]),
            2 => _ = fs::remove_file(project.path(path)),
            _ => {
                project.write("draft", &text);
                project.rename("draft", path);
            }
        }
        if let Some(Ok(level)) = watcher.wait(Duration::from_millis(stream.below(30) as u64)) {
            sim.reload(level).unwrap();
        }
        sim.tick().unwrap();
    }
    project.write("game/levels/hall.ron", LEVEL);
    project.write(WALKER, &walker(50));
    while speed(sim.level(), "walker") != 50 {
        sim.reload(next_good(&watcher)).unwrap();
    }
    assert_eq!((sim.run().tick(), sim.actors().count()), (saves + 1, 2));
    assert_eq!(sim.level().map().tile((1, 0).into()), Some(&sidle::format::Tile::FLOOR));
    assert_eq!(sim.world().entity_count(), entities);
}

#[test]
fn a_replaced_folder_is_still_watched() {
    let (project, watcher) = Project::watched();
    project.write("new/walker.ron", &walker(2));
    project.rename("game/behaviours", "old");
    project.rename("new", "game/behaviours");
    assert_one_reload(&watcher, "walker", 2);

    fs::remove_dir_all(project.path("game")).unwrap();
    next_error(&watcher);
    project.write(WALKER, &walker(3));
    project.write("game/levels/hall.ron", LEVEL);
    assert_one_reload(&watcher, "walker", 3);

    project.write(WALKER, &walker(4));
    assert_one_reload(&watcher, "walker", 4);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_so_is_a_change_of_link() {
    let project = Project::new();
    let link_to = |target: &str| {
        fs::remove_file(project.path(WALKER)).unwrap();
        std::os::unix::fs::symlink(format!("../../{target}"), project.path(WALKER)).unwrap();
    };
    project.write("first/walker.ron", &walker(1));
    project.write("second/walker.ron", &walker(3));
    link_to("first/walker.ron");
    let watcher = project.watch();

    project.write("first/walker.ron", &walker(2));
    assert_one_reload(&watcher, "walker", 2);
    link_to("second/walker.ron");
    assert_one_reload(&watcher, "walker", 3);
    project.write("second/walker.ron", &walker(4));
    assert_one_reload(&watcher, "walker", 4);
}

#[test]
fn a_built_in_gives_way_to_a_new_file_and_comes_back_when_that_is_deleted() {
    let project = Project::new();
    let (watcher, level) = Watcher::level(project.path("game/levels/hall.ron")).unwrap();
    let built_in = speed(&level, "ping_pong");
    project.write("game/behaviours/ping_pong.ron", &walker(17));
    assert_one_reload(&watcher, "ping_pong", 17);

    let deleted = Instant::now();
    fs::remove_file(project.path("game/behaviours/ping_pong.ron")).unwrap();
    let level = watcher.wait(PATIENCE).expect("no reload").unwrap();
    assert_eq!(speed(&level, "ping_pong"), built_in);
    // An editor that deletes a file in order to save it has had time to write it again.
    assert!(deleted.elapsed() >= Duration::from_millis(500));

    project.write(WALKER, &walker(2));
    assert_one_reload(&watcher, "walker", 2);
}

#[test]
fn the_loss_of_a_file_with_no_built_in_is_an_error_until_it_is_back() {
    let (project, watcher) = Project::watched();
    fs::remove_file(project.path(WALKER)).unwrap();
    assert!(next_error(&watcher).to_string().contains("unknown behaviour `walker`"));
    project.write(WALKER, &walker(2));
    assert_one_reload(&watcher, "walker", 2);
}

/// A write through a hard link in another folder is as silent as one on a network drive.
#[test]
fn a_save_that_sends_no_event_is_found() {
    let project = Project::new();
    project.write("elsewhere/keep", "");
    fs::hard_link(project.path(WALKER), project.path("elsewhere/twin")).unwrap();
    let watcher = project.watch();
    assert!(watcher.wait(QUIET).is_none());

    project.write("elsewhere/twin", &walker(2));
    assert_one_reload(&watcher, "walker", 2);
    project.write("elsewhere/twin", "(params:");
    assert!(next_error(&watcher).to_string().contains("walker.ron:1:"));
}

#[test]
fn a_folder_far_above_may_be_replaced() {
    let project = Project::new();
    project.write("live/keep", "");
    project.rename("game", "live/game");
    project.write("next/game/levels/hall.ron", LEVEL);
    project.write("next/game/behaviours/walker.ron", &walker(2));
    let (watcher, _) = Watcher::level(project.path("live/game/levels/hall.ron")).unwrap();
    assert!(watcher.wait(QUIET).is_none());

    project.rename("live", "old");
    project.rename("next", "live");
    assert_one_reload(&watcher, "walker", 2);
}

#[test]
fn a_file_that_is_missing_at_first_is_waited_for() {
    let project = Project::new();
    fs::remove_dir_all(project.path("game/behaviours")).unwrap();
    let path = project.path("game/levels/hall.ron");
    let (watcher, first) = Watcher::new(move |loader| loader.level(&path)).unwrap();
    assert!(first.err().unwrap().to_string().contains("unknown behaviour `walker`"));

    project.write(WALKER, &walker(2));
    assert_one_reload(&watcher, "walker", 2);
}

#[test]
fn a_behaviour_that_a_host_asks_for_is_watched_too() {
    let project = Project::new();
    project.write("game/behaviours/extra.ron", &walker(1));
    let (watcher, mut level) = Watcher::level(project.path("game/levels/hall.ron")).unwrap();
    level.catalog_mut().require("extra").unwrap();
    project.write("game/behaviours/extra.ron", &walker(2));
    assert_one_reload(&watcher, "walker", 1);
}

#[test]
fn reading_a_file_or_saving_another_is_no_reload() {
    let (project, watcher) = Project::watched();
    fs::read(project.path(WALKER)).unwrap();
    project.write("game/behaviours/other.ron", &walker(2));
    project.write("game/levels/.hall.ron.swp", "");
    assert!(watcher.wait(QUIET).is_none());
}

#[test]
fn a_half_written_file_loses_nothing() {
    let project = Project::new();
    let (watcher, level) = Watcher::level(project.path("game/levels/hall.ron")).unwrap();
    let mut sim = Sim::new(level).unwrap();
    (0..30).for_each(|_| _ = sim.tick().unwrap());
    let before = sim.actor("ping_pong").unwrap().pose();

    project.write(WALKER, &walker(2)[..20]);
    assert!(next_error(&watcher).to_string().contains("walker.ron:1:"));
    project.write(WALKER, &walker(2));
    sim.reload(next_good(&watcher)).unwrap();

    assert_eq!((sim.run().tick(), sim.actor("ping_pong").unwrap().pose()), (30, before));
    assert_eq!(speed(sim.level(), "walker"), 2);
}

#[test]
#[cfg(feature = "import")]
fn an_imported_map_its_tileset_and_its_template_are_each_watched() {
    let map = |width: u32| {
        format!(
            r#"<map width="{width}" height="1" tilewidth="8" tileheight="8">
                <objectgroup><object template="../art/rat.tx" x="0" y="8"/></objectgroup>
            </map>"#
        )
    };
    let template = |name: &str| {
        format!(
            r#"<template><tileset firstgid="1" source="set.tsx"/><object name="{name}" gid="1"/></template>"#
        )
    };
    let tileset = |class: &str| {
        format!(r#"<tileset tilewidth="8" tileheight="8"><tile id="0" type="{class}"/></tileset>"#)
    };
    let project = Project::new();
    project.write("game/levels/hall.ron", r#"(import: (file: "../maps/hall.tmx"))"#);
    project.write("game/maps/hall.tmx", &map(3));
    project.write("game/art/rat.tx", &template("rat"));
    project.write("game/art/set.tsx", &tileset("walker"));
    let watcher = project.watch();

    project.write("game/maps/hall.tmx", &map(5));
    assert_eq!(next_good(&watcher).map().size().x, 5);
    project.write("game/art/rat.tx", &template("mouse"));
    assert!(Sim::new(next_good(&watcher)).unwrap().actor("mouse").is_some());
    project.write("game/art/set.tsx", "<tileset");
    assert!(next_error(&watcher).to_string().contains("set.tsx"));
    project.write("game/art/set.tsx", &tileset("food"));
    assert_eq!(&*next_good(&watcher).templates()[0].behaviour.text, "food");
}
