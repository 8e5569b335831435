//! The program as a user runs it, in a project that `sidle new` has made.

mod editor;
mod from_map;
mod outputs;
mod stand_ins;

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const WATCHMAN: &str = "behaviours/watchman.ron";
/// A level that never ends.
const HALL: &str = r#"(map: ["w..", "..."], legend: { 'w': (behaviour: "watchman") })"#;

struct Project(TempDir);

struct Ran {
    out: String,
    err: String,
}

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.run("new .", 0);
        project.write("levels/hall.ron", HALL);
        project
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sidle"));
        command.args(arguments.split(' ')).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "sidle {arguments}\n{out}{err}");
        Ran { out, err }
    }
}

/// Ends a program that a failing test would leave running.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[test]
fn a_new_project_passes_and_is_never_overwritten() {
    let project = Project::new();
    assert!(project.run("test", 0).out.ends_with("1 passed, 0 failed\n"));
    assert_eq!(project.run("check", 0).out, "checked 4 files: 0 errors\n");

    fs::remove_file(project.0.path().join(WATCHMAN)).unwrap();
    assert!(project.run("new .", 2).err.contains("yard.ron: error: this file exists"));
    assert!(!project.0.path().join(WATCHMAN).exists());
}

#[test]
fn a_new_project_that_fails_halfway_leaves_no_file() {
    let project = Project::new();
    project.write("game/tests", "not a folder");
    assert!(project.run("new game", 2).err.contains("can't write this file"));
    assert!(!project.0.path().join("game").join(WATCHMAN).exists());
}

#[test]
fn every_form_of_run_ends_on_the_same_state() {
    let project = Project::new();
    let quiet = project.run("run levels/yard.ron --quiet", 0).out;
    let hash = quiet.strip_prefix("tick 45, won, hash ").unwrap().trim_end();
    for arguments in ["levels/yard.ron", "tests/yard.replay.ron", "levels/yard.ron --explain snake"]
    {
        let ran = project.run(&format!("run {arguments}"), 0);
        assert!(ran.out.ends_with(&quiet) && !ran.out.contains('\x1b') && ran.err.is_empty());
    }
    for (every, expected) in [(20, &[0, 20, 40, 45][..]), (45, &[0, 45])] {
        let json = project.run(&format!("run levels/yard.ron --json --every {every}"), 0).out;
        let lines: Vec<Value> = json.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(
            lines.iter().map(|line| line["tick"].as_u64().unwrap()).collect::<Vec<_>>(),
            expected
        );
        assert_eq!(lines.last().unwrap()["hash"], hash);
    }
}

#[test]
fn the_summary_shows_where_a_tower_aims_and_what_lost_the_run() {
    let project = Project::new();
    let level = r##"(map: ["S..#", "t..."], legend: { 'S': (behaviour: "snake"), 't': (behaviour: "tower") },
        behaviours: { "tower": (tags: ["tower"], move: Stand(face: North)) })"##;
    project.write("levels/wall.ron", level);
    let out = project.run("run levels/wall.ron", 0).out;
    assert!(out.contains("t  tower  at (0, 1)  facing North"), "{out}");
    assert!(out.contains("lost: `snake` was blocked (<built-in>/snake.ron:"), "{out}");
}

#[test]
fn why_not_tells_of_one_rule_over_a_range_of_ticks() {
    let ran = Project::new()
        .run("run levels/hall.ron --explain watchman --why-not 5 --from 21 --to 35", 0);
    for line in [
        "ticks 21-29     `Blocked` doesn't hold\n",
        "tick 30         fires\n",
        "fired on 1 of 15 ticks",
    ] {
        assert!(ran.out.contains(line), "{line}\n{}", ran.out);
    }
}

#[test]
fn json_has_its_fields_in_order_and_keeps_names_as_text() {
    let project = Project::new();
    project.write(
        "odd.ron",
        r#"(map: ["...."], actors: [(name: "a\"\u{1b}#2", behaviour: "snake", at: (1, 0))])"#,
    );
    let json = project.run("run odd.ron --json --ticks 8 --every 8", 0).out;
    let (start, actors) = json.lines().last().unwrap().split_once(r#"","actors":"#).unwrap();
    assert_eq!(start[..start.len() - 16], *r#"{"tick":8,"outcome":"running","hash":""#);
    assert_eq!(
        actors,
        r#"[{"name":"a\"\u001b#2","behaviour":"snake","state":"main","at":[2,0],"height":0,"facing":[1,0],"velocity":[0,0],"blocked":false,"tail":[[1,0],[1,0]],"params":{"every":0.15,"queue":1,"tail":2}}],"shared":{}}"#
    );
}

#[test]
fn a_huge_level_prints_a_page_and_the_seed_scatters_it() {
    let project = Project::new();
    let rows = format!("\"{}\",", ".".repeat(300)).repeat(300);
    project.write(
        "big.ron",
        &format!(r#"(map: [{rows}], actors: [(behaviour: "watchman", count: 3000)])"#),
    );
    let out = project.run("run big.ron --ticks 20", 0).out;
    assert!(
        out.lines().count() < 80 && out.contains("300 × 300") && out.contains("× 3000"),
        "{out}"
    );
    assert_ne!(out, project.run("run big.ron --ticks 20 --seed 1", 0).out);
}

#[test]
fn test_goes_on_past_failures_and_broken_replays() {
    let project = Project::new();
    let fails = r#"(level: "../levels/hall.ron", expect: [(outcome: Won)])"#;
    for path in ["tests/a.replay.ron", "target/a.replay.ron", ".old/a.replay.ron"] {
        project.write(path, fails);
    }
    let out = project.run("test . tests", 1).out;
    assert!(
        out.starts_with("FAIL  tests/a.replay.ron") && out.ends_with("1 passed, 1 failed\n"),
        "{out}"
    );
    assert!(
        out.contains("tests/a.replay.ron:1:50")
            && out.contains("expected: Won\n    actual: Running")
    );

    project.write("tests/b.replay.ron", "(levl: 1)");
    let ran = project.run("test", 2);
    assert!(
        ran.out.ends_with("1 passed, 1 failed, 1 couldn't be run\n") && ran.err.contains("`level`")
    );
}

#[test]
fn check_reports_a_fault_once_and_goes_on() {
    let project = Project::new();
    project.write(WATCHMAN, "(move: Step(sped: 1))");
    project.write("levels/ragged.ron", r#"(map: ["..", "."])"#);
    let ran = project.run("check", 2);
    assert_eq!(
        (ran.err.matches(": error: ").count(), &*ran.out),
        (2, "checked 5 files: 2 errors\n")
    );
    let fault: Value = project.run("check levels/yard.ron --json", 2).out.parse().unwrap();
    assert_eq!(fault["file"], WATCHMAN);
    assert_eq!((fault["line"].as_u64(), fault["column"].as_u64()), (Some(1), Some(13)));
}

#[test]
fn bad_usage_is_status_2_with_a_reason() {
    let project = Project::new();
    let cases = [
        ("test levels", "found no `*.replay.ron`"),
        ("test levels/yard.ron", "expected a replay"),
        ("test nowhere", "nowhere: error: can't read"),
        ("run nowhere.ron", "nowhere.ron: error: can't read"),
        ("run behaviours/watchman.ron", "this is a behaviour"),
        ("run levels/yard.ron --every 2", "--json"),
        ("run levels/yard.ron --json --every 0", "--every"),
        ("run levels/yard.ron --explain snak", "did you mean `snake`?"),
        ("run levels/yard.ron --why-not 5", "--explain"),
        ("run levels/yard.ron --explain watchman --why-not five", "`guard.ron:12`"),
        ("run levels/yard.ron --explain watchman --why-not 4", "at behaviours/watchman.ron:5"),
        ("play levels/yard.ron", "needs a terminal"),
    ];
    for (arguments, reason) in cases {
        let ran = project.run(arguments, 2);
        assert!(ran.err.contains(reason), "sidle {arguments}: {}", ran.err);
    }
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let project = Project::new();
    let mut child =
        project.command("run levels/hall.ron --json --ticks 4000000000").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let project = Project::new();
    for arguments in
        ["run levels/hall.ron", "run levels/hall.ron --json --ticks 1", "test", "check"]
    {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = project.command(arguments).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(output.stderr.starts_with(b"error: can't write the output"));
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_trace_on_a_whole_line() {
    let project = Project::new();
    let mut running =
        Running(project.command("run levels/hall.ron --json --ticks 4000000000").spawn().unwrap());
    let mut lines = BufReader::new(running.0.stdout.take().unwrap()).lines();
    lines.next();
    Command::new("sh").args(["-c", &format!("kill -INT {}", running.0.id())]).status().unwrap();
    assert!(lines.last().unwrap().unwrap().parse::<Value>().is_ok());
    assert_eq!(running.0.wait().unwrap().code(), Some(130));
}

#[test]
fn watch_runs_again_on_each_save_and_outlives_an_error() {
    let project = Project::new();
    let mut running =
        Running(project.command("run levels/hall.ron --watch --ticks 10").spawn().unwrap());
    let mut out = BufReader::new(running.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut err = BufReader::new(running.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut next_place = || out.find(|line| line.contains("watchman")).unwrap();
    assert!(next_place().contains("at (1, 0)"));
    project.write(WATCHMAN, "(move: Step(sped: 10))");
    assert!(err.any(|line| line.contains("did you mean `speed`")));
    project.write(WATCHMAN, "(move: Step(speed: 10))");
    assert!(next_place().contains("at (2, 0)"));
}

#[test]
fn solve_writes_a_replay_that_passes_or_nothing() {
    let project = Project::new();
    let ran = project.run("solve levels/yard.ron -o tests/won.replay.ron", 0);
    assert!(ran.out.starts_with("won in ") && ran.out.contains("states a second"));
    assert!(project.run("test tests/won.replay.ron", 0).out.contains("won)"));

    assert!(project.run("solve levels/hall.ron -o no.replay.ron", 1).out.starts_with("proved"));
    assert!(!project.0.path().join("no.replay.ron").exists());
    assert!(project.run("solve levels/yard.ron -o levels/yard.ron", 2).err.contains("overwrite"));
    assert!(project.run("solve levels/yard.ron --seconds NaN", 2).err.contains("above 0"));
}

#[test]
fn only_accept_writes_a_golden_and_then_any_change_fails() {
    let project = Project::new();
    let golden = || fs::read_to_string(project.0.path().join("a&b.replay.golden")).ok();
    project.write("a&b.replay.ron", r#"(level: "levels/hall.ron")"#);
    project.run("test", 0);
    assert_eq!(golden(), None);
    assert!(project.run("test --accept", 0).out.ends_with("2 goldens written\n"));
    assert!(project.run("test --accept", 0).out.ends_with("0 goldens written\n"));

    let accepted = golden();
    project.write("levels/hall.ron", &HALL.replace("w..", ".w."));
    let ran = project.run("test --junit report.xml", 1);
    assert!(ran.out.contains("on tick 0, `at` of `watchman` differs"), "{}", ran.out);
    assert!(ran.out.contains("expected: [0,0]\n    actual: [1,0]\n\nOn tick 0:\n"), "{}", ran.out);
    let report = fs::read_to_string(project.0.path().join("report.xml")).unwrap();
    assert!(report.contains(r#"tests="2" failures="1" errors="0""#), "{report}");
    assert!(report.contains(r#"<testcase name="a&amp;b.replay.ron""#), "{report}");

    project.write("a&b.replay.ron", r#"(level: "levels/hall.ron", expect: [(outcome: Won)])"#);
    assert!(project.run("test --accept", 1).out.contains("not accepted"));
    assert_eq!(golden(), accepted);
    assert!(project.run("test --junit a&b.replay.ron", 2).err.contains("would overwrite"));
}

#[cfg(unix)]
#[test]
fn a_golden_that_cannot_be_written_leaves_the_old_one_and_no_draft() {
    let project = Project::new();
    project.write("tests/yard.replay.golden", "old");
    let mut full = Command::new("sh");
    full.args(["-c", r#"ulimit -f 0; exec "$0" test --accept"#, env!("CARGO_BIN_EXE_sidle")]);
    let output = full.current_dir(&project.0).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("can't write this file"));
    let tests = project.0.path().join("tests");
    assert_eq!(fs::read_to_string(tests.join("yard.replay.golden")).unwrap(), "old");
    assert_eq!(fs::read_dir(tests).unwrap().count(), 2);
}

#[test]
fn fuzz_writes_a_replay_that_fails_in_the_same_way() {
    let project = Project::new();
    project.write("lane.ron", r#"(map: ["@.#"], legend: { '@': (behaviour: "hero") })"#);
    let never = "All([Blocked, // or \"stuck\"\n Touches(\"wall\")])";
    let replay =
        format!(r#"(level: "lane.ron", ticks: 50, expect: [(actor: "hero", never: {never})])"#);
    project.write("lane.replay.ron", &replay);
    project.run("test lane.replay.ron", 0);
    let ran = project.run("fuzz lane.replay.ron --runs 50 -o bug.replay.ron", 1);
    assert!(ran.out.contains("on tick 20, with inputs: [(1, East)]"), "{}", ran.out);
    assert!(project.run("test bug.replay.ron", 1).out.contains("it holds on tick 20"));
    assert!(project.run("fuzz lane.replay.ron -o lane.replay.ron", 2).err.contains("overwrite"));
    assert!(project.run("fuzz lane.ron --runs 5", 0).out.contains("5 100.0%  still running"));
}

#[test]
fn render_writes_the_kind_of_picture_that_the_name_says() {
    let project = Project::new();
    for (name, start) in [("a.svg", &b"<svg "[..]), ("a.PNG", b"\x89PNG"), ("a.gif", b"GIF89a")] {
        let ran =
            project.run(&format!("render levels/hall.ron -o {name} --ticks 9 --width 300"), 0);
        assert!(ran.out.starts_with(&format!("drew 9 ticks in {name}, 300 × ")), "{}", ran.out);
        assert!(fs::read(project.0.path().join(name)).unwrap().starts_with(start));
    }
}

#[test]
fn render_refuses_what_it_cannot_draw_and_writes_nothing() {
    let project = Project::new();
    for (options, cause) in [
        ("-o a.jpg", "end it with `.svg`, `.png` or `.gif`"),
        ("-o levels/hall.ron/a.png", "can't write this file"),
        ("-o a.png --area 7,7,9,9", "outside the map"),
        ("-o a.png --select watchmen", "did you mean `watchman`?"),
    ] {
        let ran = project.run(&format!("render levels/hall.ron {options}"), 2);
        assert!(ran.err.contains(cause), "{}", ran.err);
        assert!(!project.0.path().join("a.png").exists());
    }
}

#[test]
fn json_of_a_crowd_has_every_actor_once_and_in_order() {
    let (project, count) = (Project::new(), 35_000);
    let rows = format!("\"{}\",", ".".repeat(200)).repeat(200);
    project.write(
        "big.ron",
        &format!(r#"(map: [{rows}], actors: [(behaviour: "food", count: {count})])"#),
    );
    let line: Value = project.run("run big.ron --json --ticks 0", 0).out.parse().unwrap();
    let names = line["actors"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    assert!(names.eq(["food".into()].into_iter().chain((2..=count).map(|n| format!("food#{n}")))));
}

#[test]
fn json_has_the_tiles_that_play_has_changed() {
    let project = Project::new();
    project.write(
        "a.ron",
        r#"(map: ["a.."], tiles: { '"': () }, legend: { 'a': (behaviour: "a") }, behaviours: {
            "a": (rules: [(when: Always, do: [SetTile(tile: '#', at: Cell(2, 0)), SetTile(tile: '"')])]),
        })"#,
    );
    let lines = project.run("run a.ron --json --ticks 1", 0).out;
    let tiles = lines.lines().map(|line| line.parse::<Value>().unwrap()["tiles"].to_string());
    assert_eq!(
        Vec::from_iter(tiles),
        ["null", r##"[{"at":[0,0],"tile":"\""},{"at":[2,0],"tile":"#"}]"##]
    );
}

#[test]
fn a_hidden_actor_is_in_the_json_alone() {
    let project = Project::new();
    project.write(
        "a.ron",
        r#"(map: ["k"], legend: { 'k': (behaviour: "classics/maze_clock", tile: '#') })"#,
    );
    assert!(project.run("run a.ron", 0).out.starts_with("##\n\n   shared: scatter 0\n"));
    assert!(project.run("run a.ron --json --ticks 0", 0).out.contains("classics/maze_clock"));
    project.run("render a.ron -o a.svg", 0);
    assert!(!fs::read_to_string(project.0.path().join("a.svg")).unwrap().contains("maze_clock"));
}

#[test]
fn an_actor_is_in_the_summary_only_while_its_state_shows_it() {
    let project = Project::new();
    project.write(
        "a.ron",
        r#"(map: ["mm"], legend: { 'm': (behaviour: "mole") }, behaviours: { "mole": (states: {
            "under": (look: (hidden: true), rules: [(when: After(0.1), goto: "out")]), "out": (),
        }) })"#,
    );
    assert!(!project.run("run a.ron --ticks 4", 0).out.contains("mole"));
    assert!(project.run("run a.ron --ticks 5", 0).out.contains("mole#2"));
}

#[test]
fn the_json_has_params_and_shared() {
    let project = Project::new();
    project.write(
        "a.ron",
        r#"(map: ["a"], legend: { 'a': (behaviour: "a", params: { "hp": -3 }) }, behaviours: { "a": (
            params: { "hp": 1, "a\"b": 0.25 }, shared: { "score": 0 },
            rules: [(when: Always, do: [Add("score", 0.1)])],
        ) })"#,
    );
    let out = project.run("run a.ron --json --ticks 3", 0).out;
    let end = r#""params":{"a\"b":0.25,"hp":-3}}],"shared":{"score":0.3}}"#;
    assert!(out.trim_end().ends_with(end), "{out}");
}

#[test]
fn a_golden_left_behind_by_its_replay_is_pointed_out() {
    let project = Project::new();
    project.run("test --accept", 0);
    assert_eq!(project.run("test", 0).err, "");
    let tests = project.0.path().join("tests");
    fs::rename(tests.join("yard.replay.ron"), tests.join("lawn.replay.ron")).unwrap();
    assert!(project.run("test", 0).err.contains("yard.replay.golden: warning: this golden has no"));
}
