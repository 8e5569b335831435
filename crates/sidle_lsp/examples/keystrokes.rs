//! Times the server from a keystroke to its completions and its errors, in a project of 1,000 files.
//!
//! `cargo run --release -p sidle_lsp --example keystrokes` gives the processor time of a server in this
//! process, and of the editor that reads its answers. With `-- target/release/sidle` it gives the wall
//! time of that program, which has design warnings running behind.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/editor/client.rs"]
mod client;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde_json::json;

use self::client::Editor;

/// Between keystrokes, so that design warnings are under way when the next comes.
const PAUSE: Duration = Duration::from_millis(5);

const BEHAVIOUR: &str = r#"(
    extends: "enemy_7",
    params: { "rage": 2 },
    states: {
        "angry": (
            move: Step(speed: "sight / 2 + rage", heading: Path(Nearest("player"))),
            rules: [(when: Touches("kind_3"), do: [Spawn(behaviour: "enemy_9")], goto: "chase")],
        ),
    },
)"#;

const REPLAY: &str = r#"(
    level: "../levels/level_0.ron",
    inputs: [(1, East), (20, South)],
    expect: [(actor: "enemy_3", state: "patrol"), (actor: "enemy_5", never: Touches("player"))],
)"#;

/// 800 behaviours in lines of four generations, 100 levels of 16 of them each, and 100 replays.
fn project() -> Vec<(String, String)> {
    let guard = sidle_behaviours::FILES.iter().find(|(name, _)| *name == "guard").unwrap().1;
    let behaviour = |n: usize| match n % 4 {
        0 => guard.to_owned(),
        _ => format!(
            r#"(extends: "enemy_{}", params: {{ "sight": {}, "p{n}": 1 }}, tags: ["enemy", "kind_{}"],
                rules: [(when: Signal("alarm_{n}"), do: [Add("p{n}", 1)], goto: "chase")])"#,
            n - 1,
            n % 9,
            n % 40
        ),
    };
    let behaviours = (0..800).map(|n| (format!("behaviours/enemy_{n}.ron"), behaviour(n)));
    let levels = (0..100).map(|n| (format!("levels/level_{n}.ron"), level(n)));
    let replay =
        |n| (format!("tests/{n}.replay.ron"), format!("(level: \"../levels/level_{n}.ron\")"));
    behaviours.chain(levels).chain((0..100).map(replay)).collect()
}

fn level(n: usize) -> String {
    let rows = format!("        \"{}\",\n", ".".repeat(40)).repeat(24);
    let actor =
        |i| format!("        (behaviour: \"enemy_{}\", at: ({}, 9)),\n", (8 * n + i) % 800, 2 * i);
    let actors = String::from_iter((0..16).map(actor));
    format!(
        "(\n    map: [\n{rows}    ],\n    actors: [\n{actors}        (behaviour: \"snake\", at: (5, 20)),\n    ],\n)"
    )
}

fn main() {
    let project = project();
    let files = Vec::from_iter(project.iter().map(|(name, text)| (&**name, &**text)));
    let spawn = |program| {
        Command::new(program).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
    };
    let mut server = std::env::args_os().nth(1).map(|program| spawn(program).unwrap());
    let editor = match &mut server {
        Some(it) => Editor::connect(&files, it.stdin.take().unwrap(), it.stdout.take().unwrap()),
        None => Editor::with_reviewer(&files, |_, _, _| Vec::new()),
    };
    let (wall, is_apart) = (Instant::now(), server.is_some());
    let clock = || if is_apart { wall.elapsed() } else { ProcessTime::now().as_duration() };
    let start = clock();
    let mut editor = editor.initialize(json!({}));
    editor.write("behaviours/enemy_4.ron", files[4].1);
    editor.diagnostics("behaviours/enemy_4.ron");
    println!("The first file's diagnostics come after {:.0?}.\n", clock() - start);
    println!(
        "| Typing | Keystrokes | Completion: median | 99% | Errors too: median | 99% | Worst |"
    );
    println!("|---|---|---|---|---|---|---|");
    let level = level(0);
    for (title, name, text, from) in [
        ("A new behaviour", "behaviours/new.ron", BEHAVIOUR, "extends"),
        ("A parent, with users", "behaviours/enemy_4.ron", files[4].1, "params"),
        ("A level's actors", "levels/level_0.ron", &level, "(behaviour: \"enemy_10\""),
        ("A replay", "tests/0.replay.ron", REPLAY, "level"),
    ] {
        let times = type_out(&mut editor, clock, name, text, text.find(from).unwrap());
        let [completion, errors] = times.each_ref().map(|times| {
            [0.5, 0.99, 1.0]
                .map(|share| times[((times.len() - 1) as f64 * share) as usize].as_secs_f64() * 1e3)
        });
        let cells = completion[..2].iter().chain(&errors).map(|time| format!(" {time:.1} ms |"));
        println!("| {title} | {} |{}", times[0].len(), String::from_iter(cells));
    }
    drop(editor);
    server.iter_mut().for_each(|server| _ = server.wait());
}

/// Types each line afresh in its place, a character at a time, and asks for completion after each.
/// Gives the times to the completions and to the diagnostics that follow them, sorted.
fn type_out(
    editor: &mut Editor,
    clock: impl Fn() -> Duration,
    name: &str,
    text: &str,
    from: usize,
) -> [Vec<Duration>; 2] {
    let mut times = [Vec::new(), Vec::new()];
    editor.write(name, text);
    editor.diagnostics(name);
    for cursor in from..text.len() {
        let rest = &text[cursor..];
        let typed =
            format!("{}|{}", &text[..cursor], &rest[rest.find('\n').unwrap_or(rest.len())..]);
        std::thread::sleep(PAUSE);
        let start = clock();
        let at = editor.write(name, &typed);
        editor.request("textDocument/completion", at).unwrap();
        times[0].push(clock() - start);
        editor.diagnostics(name);
        times[1].push(clock() - start);
    }
    editor.write(name, text);
    times.iter_mut().for_each(|times| times.sort());
    times
}
