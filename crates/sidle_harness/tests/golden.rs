//! A golden passes while nothing changes, and names the first thing that does.

use std::fs;

use sidle::format::Replay;
use sidle::{Diagnostics, Loader};
use sidle_harness::{Difference, Golden};
use tempfile::TempDir;

struct Project(TempDir);

/// With a patrol that paces, and a hero that stands in reach of food.
fn hall(speed: f32, more: &str) -> String {
    format!(
        r#"(map: ["....", ".###", "...."], tick_rate: 10, actors: [
            (name: "a b", behaviour: "ping_pong", at: (0, 0), params: {{ "speed": {speed} }}),
            (behaviour: "hero", at: (0, 2)), (behaviour: "food", at: (1, 2)), (behaviour: "food", at: (3, 2)),
            {more}
        ])"#
    )
}

impl Project {
    fn accepted(level: &str, replay: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        assert!(Golden::of(&project.replay(level, replay)).unwrap().accept().unwrap());
        assert_eq!(project.compare(level, replay).unwrap(), None);
        project
    }

    fn replay(&self, level: &str, fields: &str) -> Replay {
        let path = self.0.path().join("a.replay.ron");
        fs::write(self.0.path().join("a.ron"), level).unwrap();
        fs::write(&path, format!(r#"(level: "a.ron", {fields})"#)).unwrap();
        Loader::default().replay(path).unwrap()
    }

    fn compare(&self, level: &str, replay: &str) -> Result<Option<Difference>, Diagnostics> {
        Golden::compare(&Loader::default(), &self.replay(level, replay))
    }

    fn difference(&self, level: &str, replay: &str) -> String {
        let Difference { tick, actor, field, expected, actual, .. } =
            self.compare(level, replay).unwrap().unwrap();
        format!("{tick} {} {field}: {expected} / {actual}", actor.unwrap_or_default())
    }

    fn golden(&self) -> String {
        fs::read_to_string(self.0.path().join("a.replay.golden")).unwrap()
    }

    fn overwrite(&self, golden: &str) {
        fs::write(self.0.path().join("a.replay.golden"), golden).unwrap();
    }
}

#[test]
fn each_kind_of_difference_is_named() {
    let (level, extra) = (hall(2.0, ""), r#"(name: "new", behaviour: "food", at: (2, 2))"#);
    let project = Project::accepted(&level, "ticks: 200");
    let cases = [
        (hall(2.5, ""), "ticks: 200", "4 a b at: [0,0] / [1,0]"),
        (hall(1.99, ""), "ticks: 200", "5 a b at: [1,0] / [0,0]"),
        (hall(2.0, extra), "ticks: 200", r#"0 new behaviour: no such actor / "food""#),
        (level.clone(), "ticks: 200, inputs: [(150, South)]", "150 hero blocked: false / true"),
        (level.clone(), "ticks: 100", "100  tick: a run of 200 ticks / a run of 100 ticks"),
        (level.clone(), "ticks: 300", "200  tick: a run of 200 ticks / a run of 300 ticks"),
        (level.replace("(1, 2)", "(0, 2)"), "ticks: 200", "0 food at: [1,2] / [0,2]"),
    ];
    for (level, replay, expected) in cases {
        assert_eq!(project.difference(&level, replay), expected);
    }

    let (east, lazy) = ("inputs: [(1, East)]", r#"{ "food": (tags: ["food"]) }"#);
    let uneaten = level.replace("tick_rate", &format!("behaviours: {lazy}, tick_rate"));
    let project = Project::accepted(&level, east);
    assert_eq!(project.difference(&uneaten, east), r#"2 food behaviour: no such actor / "food""#);
}

#[test]
fn what_goes_round_and_round_takes_no_room_and_is_still_exact() {
    let project = Project::accepted(&hall(3.0, ""), "ticks: 3000");
    assert!(project.golden().len() < 2000, "{}", project.golden());
    assert_eq!(project.difference(&hall(3.0005, ""), "ticks: 3000"), "2003 a b at: [0,0] / [1,0]");
}

#[test]
fn a_restless_body_goes_on_in_checksums_that_still_find_the_tick() {
    let field = |stop: u32| {
        format!(
            r#"(map: [".....", ".....", "..b..", ".....", "....."], legend: {{ 'b': (behaviour: "b") }},
            behaviours: {{ "b": (body: Upright, states: {{
                "go": (move: Velocity(speed: 1, heading: Random), rules: [(when: After({stop}), goto: "stop")]),
                "stop": (),
            }}) }})"#
        )
    };
    let project = Project::accepted(&field(70), "ticks: 4000");
    assert!(project.golden().len() < 250_000 && project.golden().contains("sum:"));
    let jolted = field(70)
        .replace("speed: 1, heading: Random", "speed: 1, heading: If(After(60), East, Random)");
    let difference = project.difference(&jolted, "ticks: 4000");
    assert!(difference.starts_with("3001 b at: another value"), "{difference}");

    let golden = project.golden();
    let digits = golden.find("sum:").unwrap() + 4;
    project.overwrite(&[&golden[..digits], "0", &golden[digits + 16..]].concat());
    assert!(project.difference(&field(70), "ticks: 4000").contains("or an earlier one"));
}

#[test]
fn line_ends_change_nothing_and_damage_is_an_error() {
    let (level, replay) = (hall(2.0, ""), "ticks: 200");
    let project = Project::accepted(&level, replay);
    let golden = project.golden();
    project.overwrite(&golden.replace('\n', "\r\n"));
    assert_eq!(project.compare(&level, replay).unwrap(), None);
    assert!(!Golden::of(&project.replay(&level, replay)).unwrap().accept().unwrap());

    for end in (0..golden.len() - 1).step_by(13) {
        project.overwrite(&golden[..end]);
        assert!(project.compare(&level, replay).unwrap_err().to_string().contains("damaged"));
    }
    for (old, new) in [("repeat:", "repeat:99"), ("5=", "0="), ("\nend", "\n<<<<<<< ours\nend")] {
        project.overwrite(&golden.replace(old, new));
        assert!(project.compare(&level, replay).is_err(), "{new}");
    }
}
