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

/// Bodies that drift for ever, clear of each other. Each `jolted` one goes north from second 8 on.
fn swarm(count: usize, jolted: &[usize]) -> String {
    let actors = String::from_iter((0..count).map(|index| {
        let jolt = if jolted.contains(&(index + 1)) { 8 } else { 999 };
        let kind = if index < count / 2 { "a" } else { "b" };
        let name = format!("n{}", index + 1);
        format!(
            r#"(name: {name:?}, behaviour: {kind:?}, at: (10, 10), params: {{ "jolt": {jolt} }}),"#
        )
    }));
    format!(
        r#"(map: {:?}, actors: [{actors}], behaviours: {{
            "a": (params: {{ "jolt": 0 }}, body: Upright, blocked_by: [],
                move: Velocity(speed: 0.2, heading: If(After("jolt"), North, Wander))),
            "b": (extends: "a"),
        }})"#,
        vec![".".repeat(21); 21]
    )
}

/// Long enough for 100 restless bodies to need a digest.
const LONG: &str = "ticks: 900";

#[test]
fn restless_bodies_go_on_in_checks_that_find_the_tick_actor_and_field_however_many_differ() {
    let cases: [(usize, &[&[usize]]); 2] =
        [(4, &[&[1], &[4], &[2, 3, 4]]), (30, &[&[23], &[3, 9, 17, 28]])];
    for (count, edits) in cases {
        let project = Project::accepted(&swarm(count, &[]), LONG);
        let golden = project.golden();
        assert!(
            golden.len() < 60_000 + 7000 * count && !golden.contains("digest"),
            "{}",
            golden.len()
        );
        for jolted in edits {
            let difference = project.difference(&swarm(count, jolted), LONG);
            let expected = format!("401 n{} at: another value, and by tick ", jolted[0]);
            assert!(difference.starts_with(&expected), "{difference}");
        }
    }
}

#[test]
fn a_multitude_goes_on_in_a_digest_that_says_what_it_is_not_sure_of() {
    let (level, replay) = (swarm(100, &[]), LONG);
    let project = Project::accepted(&level, replay);
    assert!(project.golden().len() < 120_000, "{}", project.golden().len());
    for jolted in [&[23][..], &[12, 99]] {
        let difference = project.difference(&swarm(100, jolted), replay);
        assert!(difference.starts_with(&format!("401 n{} at: another value, and", jolted[0])));
        assert_eq!(difference.contains("a later field"), jolted.len() > 1, "{difference}");
    }
    let (mut named, mut unnamed) = (0, 0);
    for jolted in (2..8).map(|first| [first, first + 1, first + 15]) {
        let difference = project.difference(&swarm(100, &jolted), replay);
        let is_named = jolted.iter().any(|it| difference.starts_with(&format!("401 n{it} at: ")));
        assert!(is_named || difference.starts_with("401  at: other values"), "{difference}");
        *(if is_named { &mut named } else { &mut unnamed }) += 1;
    }
    assert!(named > 0 && unnamed > 0, "{named} {unnamed}");

    let golden = project.golden();
    let (before, after) = golden.split_at(golden.find("\"n9\"").unwrap());
    let digits = after.find("digested:").unwrap();
    let sum = after[digits..].split([':', ' ', '\n']).nth(2).unwrap();
    project.overwrite(&[before, &after.replacen(sum, "0", 1)].concat());
    let difference = project.difference(&level, replay);
    assert!(difference.starts_with("900 n9 at: ") && difference.contains("or an earlier one"));
}

#[test]
fn a_golden_with_a_digest_still_spells_out_the_start_and_knows_the_length() {
    let level = swarm(100, &[]);
    let project = Project::accepted(&level, LONG);
    let moved = level
        .replace(r#""n9", behaviour: "a", at: (10, 10)"#, r#""n9", behaviour: "a", at: (3, 4)"#);
    assert_eq!(project.difference(&moved, LONG), "0 n9 at: [10,10] / [3,4]");
    for (ticks, last) in [(300, 300), (950, 900)] {
        let expected = format!("{last}  tick: a run of 900 ticks / a run of {ticks} ticks");
        assert_eq!(project.difference(&level, &format!("ticks: {ticks}")), expected);
    }
}

#[test]
fn a_late_change_to_one_body_rewrites_only_its_lines_and_the_digest_from_then_on() {
    let [before, after] =
        [&[][..], &[9]].map(|jolted| Project::accepted(&swarm(100, jolted), LONG).golden());
    let changed = after.lines().filter(|line| !before.lines().any(|old| old == *line));
    let (digest, others): (Vec<_>, Vec<_>) = changed.partition(|line| line.starts_with("digest "));
    assert!(digest[0].starts_with("digest 399 ") && others.len() <= 9, "{} {others:?}", digest[0]);
}

#[test]
fn a_golden_of_version_1_is_checked_whole() {
    let (level, replay) = (include_str!("golden_1/a.ron"), "ticks: 60");
    let (project, golden) = (Project(TempDir::new().unwrap()), include_str!("golden_1/a.golden"));
    project.overwrite(golden);
    assert_eq!(project.compare(level, replay).unwrap(), None);
    let slower = level.replace(r#""speed": 10"#, r#""speed": 9.9"#);
    assert_eq!(project.difference(&slower, replay), "1 a b at: [1,2] / [0,2]");
    let cut =
        level.replace("tail: 500,", "tail: 500, rules: [(when: After(5), do: [Grow(-499)])],");
    let difference = project.difference(&cut, replay);
    assert!(difference.starts_with("50 crawler tail: another value"), "{difference}");

    let digits = golden.find("sum:").unwrap() + 4;
    project.overwrite(&[&golden[..digits], "0", &golden[digits + 16..]].concat());
    assert!(project.difference(level, replay).contains("or an earlier one"));
}

#[test]
fn damage_to_a_digest_is_an_error() {
    let (level, replay) = (swarm(100, &[]), LONG);
    let project = Project::accepted(&level, replay);
    let golden = project.golden();
    let line = golden.lines().rfind(|line| line.starts_with("digest ")).unwrap();
    let damaged = [
        golden.replace(line, &line[..line.len() - 1]),
        golden.replace(line, &format!("{}!", &line[..line.len() - 1])),
        golden.replace(line, &format!("{line}\n{line}")),
        golden.replacen("digested:", "digested:x", 1),
        golden.replacen("digested:", "3@[0,0] digested:", 1),
    ];
    for golden in damaged {
        project.overwrite(&golden);
        assert!(project.compare(&level, replay).unwrap_err().to_string().contains("damaged"));
    }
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

/// An actor that changes its own param after `own` seconds, and a shared one on every tick, faster after `shared`.
fn counter(own: u32, shared: u32) -> String {
    format!(
        r#"(map: ["a"], tick_rate: 10, legend: {{ 'a': (behaviour: "a") }}, behaviours: {{ "a": (
            params: {{ "hit points": 3, "\\u0020": 0 }}, shared: {{ "score": 0 }},
            rules: [
                (when: Becomes(After({own})), do: [Add("hit points", -1)]),
                (when: Always, do: [Add("score", 1)]),
                (when: After({shared}), do: [Add("score", 1)]),
            ],
        ) }})"#
    )
}

#[test]
fn params_and_shared_are_held_whatever_order_they_are_declared_in() {
    let project = Project::accepted(&counter(2, 3), "");
    let expected = r#"20 a params: {"\\u0020":0,"hit points":2} / {"\\u0020":0,"hit points":3}"#;
    assert_eq!(project.difference(&counter(4, 3), ""), expected);
    assert_eq!(
        project.difference(&counter(2, 4), ""),
        r#"30  shared: {"score":31} / {"score":30}"#
    );
    let reordered = counter(2, 3)
        .replace(r#""hit points": 3, "\\u0020": 0"#, r#""\\u0020": 0, "hit points": 3"#);
    assert_eq!(project.compare(&reordered, "").unwrap(), None);
}

#[test]
fn a_shared_param_that_never_rests_goes_on_in_checks() {
    let project = Project::accepted(&counter(2, 900), "ticks: 10000");
    assert!(project.golden().len() < 70_000, "{}", project.golden().len());
    let difference = project.difference(&counter(2, 901), "ticks: 10000");
    assert!(difference.starts_with("9000  shared: "), "{difference}");
}

#[test]
fn older_goldens_are_compared_on_the_fields_that_they_hold() {
    let project = Project(TempDir::new().unwrap());
    let fields = r#"behaviour 0="a" state 0="main" at 0=[0,0] height 0=0 facing 0=[1,0] velocity 0=[0,0] blocked 0=false tail 0=[]"#;
    let golden = |version| {
        format!("sidle golden {version}\nticks 100\noutcome 0=\"running\"\n\"a\" {fields}\nend\n")
    };
    for version in [1, 2] {
        project.overwrite(&golden(version));
        assert_eq!(project.compare(&counter(2, 3), "").unwrap(), None);
        assert!(
            project
                .difference(&counter(2, 3).replace(r#"["a"]"#, r#"[".a"]"#), "")
                .starts_with("0 a at")
        );
    }
    project.overwrite(&golden(3));
    assert!(project.difference(&counter(2, 3), "").starts_with("0 a params"));
}

#[test]
fn a_param_that_starts_at_another_value_is_named_if_nothing_comes_of_it() {
    let project = Project::accepted(&hall(2.0, ""), "ticks: 3");
    let expected = r#"0 a b params: {"speed":2} / {"speed":2.5}"#;
    assert_eq!(project.difference(&hall(2.5, ""), "ticks: 3"), expected);
}
