//! A turn-based level in each of the tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sidle::Input::{East, South, Wait, West};
use sidle::format::{MemoryFiles, Replay, Stream};
use sidle::tooling::SimTools;
use sidle::{Compass, Input, Level, Loader, Outcome, Sim};
use sidle_harness::{
    Answer, Budget, Explainer, FuzzSettings, Game, Recording, Session, Timeline, fuzz, solve,
    verify_file,
};
use tempfile::TempDir;

const TICK: Duration = Duration::from_millis(20);
const HALL: &str = r#"(
    turn: 0.2,
    map: ["@.....o", "......."],
    legend: { '@': (behaviour: "hero"), 'o': (behaviour: "food") },
)"#;

fn load(text: &str) -> Level {
    let loader = Loader::new(MemoryFiles::default().with("level.ron", text));
    loader.level("level.ron").unwrap_or_else(|faults| panic!("{faults}\n{text}"))
}

fn column(sim: &Sim) -> f32 {
    sim.actor("hero").unwrap().pose().at.x
}

/// [`HALL`] on the disk, and the path of a replay beside it.
fn project() -> (TempDir, Level, PathBuf) {
    let folder = TempDir::new().unwrap();
    let [level, replay] = ["hall.ron", "hall.replay.ron"].map(|name| folder.path().join(name));
    fs::write(&level, HALL).unwrap();
    (folder, Loader::default().level(level).unwrap(), replay)
}

/// The text that a session is saved as, which must pass and lead to the same state.
#[track_caller]
fn recorded(session: &Session, path: &Path) -> String {
    Recording::new(path, session.sim().level()).unwrap().save(session).unwrap();
    let replay = Loader::default().replay(path).unwrap();
    let mut again = Session::replaying(&replay).unwrap();
    again.run_to(replay.ticks).unwrap();
    assert_eq!((again.now(), again.sim().hash()), (session.now(), session.sim().hash()));
    assert!(verify_file(&Loader::default(), path).unwrap().passed());
    fs::read_to_string(path).unwrap()
}

#[test]
fn a_replay_lasts_as_long_as_its_turns() {
    let files = MemoryFiles::default().with("hall.ron", HALL);
    let read = |fields: &str| {
        let text = format!(r#"(level: "hall.ron", {fields})"#);
        Loader::new(files.clone().with("a.replay.ron", text)).replay("a.replay.ron").unwrap()
    };
    let replay = read(r#"turns: [East, Wait, Press("action")]"#);
    assert_eq!(replay.inputs, [(1, East), (11, Wait), (21, Input::Press("action".into()))]);
    assert_eq!((replay.ticks, replay.buttons[0].1.text()), (30, r#""action""#.into()));
    assert_eq!([read("turns: []").ticks, read("turns: [East], ticks: 4").ticks], [0, 4]);
}

#[test]
fn a_game_takes_one_turn_for_each_key_and_records_them() {
    let (_folder, level, path) = project();
    let mut game = Game::new(level, None).unwrap();
    let pass = |game: &mut Game, ticks| (0..ticks).for_each(|_| game.advance(TICK));
    pass(&mut game, 50);
    assert!(game.is_waiting() && game.session().now() == 0);
    game.send(East);
    pass(&mut game, 4);
    assert!(!game.is_waiting());
    assert!(recorded(game.session(), &path).contains("ticks: 4,"));
    [East, Input::Release, South].into_iter().for_each(|input| game.send(input));
    // Three turns are hurried, and the last takes its time.
    pass(&mut game, 25);
    assert!(game.is_waiting() && game.session().now() == 40);
    game.send(West);
    game.finish_turns();
    let text = recorded(game.session(), &path);
    assert!(text.contains("East, East, Wait, South, West,") && !text.contains("ticks"), "{text}");
}

fn play(timeline: &mut Timeline, ticks: u32) {
    for _ in 0..ticks {
        assert!(timeline.advance(TICK, Duration::from_secs(600)));
    }
}

#[test]
fn a_timeline_waits_queues_branches_and_keeps_its_turns_through_a_save() {
    let mut timeline = Timeline::new(Replay::of(load(HALL)), 1 << 24).unwrap();
    play(&mut timeline, 20);
    assert!(timeline.is_waiting() && timeline.now() == 0 && timeline.share().is_none());
    timeline.send(East);
    play(&mut timeline, 3);
    [East, Wait, East].into_iter().for_each(|input| timeline.send(input));
    timeline.let_go(Input::Release);
    play(&mut timeline, 15);
    assert_eq!(timeline.inputs(), [(1, East), (11, East), (21, Wait), (31, East)]);
    assert_eq!((timeline.now(), column(timeline.sim()), timeline.is_waiting()), (40, 3.0, true));

    timeline.seek(10);
    play(&mut timeline, 1);
    timeline.send(South);
    play(&mut timeline, 30);
    assert_eq!((timeline.now(), timeline.inputs()), (20, &[(1, East), (11, South)][..]));

    timeline.reload(Ok(Replay::of(load(&HALL.replace("0.2", "0.4")))));
    play(&mut timeline, 30);
    assert_eq!((timeline.now(), timeline.inputs()), (40, &[(1, East), (21, South)][..]));
}

fn answer(level: &Level) -> Answer {
    let budget = Budget { time: Duration::from_secs(120), ..Budget::default() };
    solve(level, budget, &0.into()).unwrap().answer
}

#[test]
fn the_solver_chooses_once_a_turn_and_writes_turns() {
    let (_folder, level, path) = project();
    let won = answer(&level);
    assert_eq!(won.to_string(), "won in 6 turns");
    let Answer::Won(session) = won else { unreachable!() };
    assert!(
        recorded(&session, &path)
            .contains("turns: [\n        East, East, East, East, East, East,\n")
    );
}

#[test]
fn what_takes_two_inputs_at_once_is_impossible_in_turns() {
    let level = |turn: &str| {
        load(&format!(
            r#"({turn} map: ["x."], legend: {{ 'x': (behaviour: "x") }}, behaviours: {{ "x": (
                move: Step(speed: 5, heading: Input), rules: [(when: All([Moved, Pressed("action")]), do: [Win])],
            ) }})"#
        ))
    };
    assert!(matches!(answer(&level("")), Answer::Won(_)));
    assert!(matches!(answer(&level("turn: 0.2,")), Answer::Impossible));
}

#[test]
fn random_play_breaks_a_never_in_the_fewest_turns() {
    let (_folder, level, path) = project();
    let never = r#"(actor: "hero", never: Within(range: 0, of: Cell(3, 0)))"#;
    fs::write(&path, format!(r#"(level: "hall.ron", expect: [{never}])"#)).unwrap();
    let replay = Loader::default().replay(&path).unwrap();
    let report = fuzz(&replay, FuzzSettings { runs: 100, ticks: 300, seed: 0 }, &0.into()).unwrap();
    let violation = &report.violations[0];
    assert_eq!(
        (&violation.inputs[..], violation.tick),
        (&[(1, East), (11, East), (21, East)][..], 21)
    );
    Recording::new(&path, &level).unwrap().save_violation(&level, violation).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains("turns: ["));
    assert!(!verify_file(&Loader::default(), &path).unwrap().passed());
}

#[test]
fn an_explanation_names_the_turn_and_tells_of_a_refusal() {
    let mut sim = Sim::new(load(
        r#"(turn: 0.2, map: ["aa"], legend: { 'a': (behaviour: "a") }, behaviours: { "a": (states: {
            "wait": (rules: [(when: Every(0.4), goto: "attack")]), "attack": (limit: 1),
        }) })"#,
    ))
    .unwrap();
    let mut explainer = Explainer::new(&sim, "a#2").unwrap();
    explainer.observe(&mut sim);
    for _ in 0..20 {
        sim.force_tick().unwrap();
        explainer.observe(&mut sim);
    }
    let events = explainer.finish(&sim).unwrap();
    assert_eq!(events[0].when(), "turn 2, tick 20");
    assert!(events[0].to_string().starts_with(r#"finds "attack" at its limit"#), "{}", events[0]);
}

/// A level that the player wins when `goal` holds. A refusal earns it a mark. Nobody sees or touches the
/// rivals, so they matter only through the limit.
fn arena(seed: u64, goal: &str) -> Level {
    let mut stream = Stream::new(seed, "arena", 0);
    let mut pick = |words: &[&'static str]| words[stream.below(words.len())];
    let turn = pick(&["", "turn: 0.1,", "turn: 0.2,", "turn: 0.3,"]);
    let heading = pick(&["Input", "Input", "Steer"]);
    let speed = pick(&["2.5", "5", "10"]);
    let diagonal = pick(&["false", "true"]);
    let limit = pick(&["1", "2"]);
    let [rest, work] = [(); 2].map(|()| pick(&["0.1", "0.2", "0.5", "0.9"]));
    let calm = pick(&["Moved", "Blocked", "After(0.3)"]);
    load(&format!(
        r#"(tick_rate: 10, {turn} map: ["rr#x..", "..#..."],
        legend: {{ 'x': (behaviour: "x"), 'r': (behaviour: "rival") }},
        behaviours: {{
            "rival": (tags: [], blocked_by: [], states: {{
                "rest": (rules: [(when: After({rest}), goto: "armed")]),
                "armed": (rules: [(when: After({work}), goto: Previous)]),
            }}),
            "x": (
                tags: ["player"], blocked_by: ["wall"], params: {{ "marks": 0 }},
                move: Step(speed: {speed}, heading: {heading}, diagonal: {diagonal}),
                rules: [(when: {goal}, do: [Win]), (when: Pressed("duck"), goto: "ducked")],
                states: {{
                    "calm": (rules: [
                        (when: Pressed("arm"), goto: "armed"),
                        (when: Pressed("arm"), do: [Set("marks", 1)]),
                    ]),
                    "armed": (limit: {limit}, rules: [(when: {calm}, goto: "calm")]),
                    "ducked": (rules: [(when: After(0.2), goto: Previous)]),
                }},
            ),
        }})"#
    ))
}

#[test]
fn wherever_random_play_has_got_to_is_never_called_impossible() {
    let keys = Vec::from_iter(
        (Compass::ALL.map(Input::from).into_iter())
            .chain(["arm", "arm", "arm", "duck", "duck"].map(|name| Input::Press(name.into())))
            .chain([Wait, Input::Release]),
    );
    let mut refused = 0;
    for seed in 0..std::env::var("SIDLE_LEVELS").map_or(32, |count| count.parse().unwrap()) {
        let mut stream = Stream::new(seed, "keys", 0);
        let inputs = Vec::from_iter((0..14).map(|_| keys[stream.below(keys.len())].clone()));
        let play = |level: Level| {
            let mut sim = Sim::new(level).unwrap();
            inputs.iter().for_each(|input| _ = sim.take_turn(input.clone()).unwrap());
            sim
        };
        let scout = play(arena(seed, "Not(Always)"));
        let player = scout.actor("x").unwrap();
        let (at, marks) = (player.pose().at, player.params().next().unwrap().1);
        let goal = format!(
            r#"All([Within(range: 0, of: Cell({}, {})), InState([{:?}]), AtLeast("marks", {marks})])"#,
            at.x,
            at.y,
            player.state().name
        );
        let planted = arena(seed, &goal);
        // Rules read the state that the tick before left, so the win may come a tick later.
        let mut proof = play(planted.clone());
        if proof.force_tick().unwrap() == Outcome::Won {
            refused += marks.truncated();
            let answer = answer(&planted);
            assert!(matches!(answer, Answer::Won(_)), "seed {seed}: {answer}, for {goal}");
        }
    }
    assert!(refused >= 4, "only {refused} of the wins needed a refusal");
}

#[test]
fn the_solver_tells_states_apart_by_their_previous_one_and_keeps_rivals_for_a_limit() {
    // Both ways lead through "hall" to the same place, and only one comes back to a win.
    let maze = r#"(tick_rate: 10, turn: 0.1, map: ["x"], legend: { 'x': (behaviour: "x") }, behaviours: { "x": (
        states: {
            "fork": (rules: [(when: Pressed("a"), goto: "left"), (when: Pressed("b"), goto: "right")]),
            "left": (rules: [(when: Always, goto: "hall")]),
            "right": (rules: [(when: Signal("back"), do: [Win]), (when: Always, goto: "hall")]),
            "hall": (rules: [(when: Always, do: [Emit("back")], goto: Previous)]),
        },
    ) })"#;
    assert!(matches!(answer(&load(maze)), Answer::Won(_)));
    // Only a refusal wins, and only once the clock has run for longer than the search's head start.
    let queue = r#"(tick_rate: 10, turn: 0.1, map: ["xr"], legend: { 'x': (behaviour: "x"), 'r': (behaviour: "r") }, behaviours: {
        "r": (tags: [], states: { "in": () }),
        "x": (tags: [], states: {
            "out": (rules: [(when: Always, goto: "in"), (when: After(600), do: [Win])]),
            "in": (limit: 1),
        }),
    })"#;
    assert!(matches!(answer(&load(queue)), Answer::Won(_)));
}
