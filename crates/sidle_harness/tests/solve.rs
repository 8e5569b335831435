//! The solver wins what can be won, and says "impossible" only when that is so.

use std::collections::HashSet;
use std::time::Duration;

use sidle::format::{Loader, MemoryFiles, Stream};
use sidle::{Compass, Input, Level, Outcome, Sim};
use sidle_harness::{Answer, Budget, Search, Shortage, solve, verify_file};

const CAST: &str = r#"legend: {
    'S': (behaviour: "snake"), 'o': (behaviour: "food"), 'p': (behaviour: "ping_pong"),
    '@': (behaviour: "hero"), 'W': (behaviour: "worm"),
}"#;

fn level(fields: &str) -> Level {
    let files = MemoryFiles::default().with("level.ron", format!("({fields})"));
    Loader::new(files).level("level.ron").unwrap_or_else(|faults| panic!("{faults}"))
}

fn drawn(map: &[&str]) -> Level {
    level(&format!("map: {map:?}, {CAST}"))
}

/// With `x` for a player that has this behaviour.
fn played_by(behaviour: &str, map: &[&str]) -> Level {
    level(&format!(
        r#"map: {map:?}, tick_rate: 10, behaviours: {{ "x": (tags: ["player"], {behaviour}) }},
        legend: {{ 'x': (behaviour: "x"), 'o': (behaviour: "food") }}"#
    ))
}

fn search(level: &Level, budget: Budget) -> Search {
    solve(level, budget, &0.into()).unwrap()
}

#[track_caller]
fn win(level: &Level) -> Vec<(u32, Input)> {
    match search(level, Budget::default()).answer {
        Answer::Won(session) => session.inputs().to_vec(),
        other => panic!("{other}"),
    }
}

#[track_caller]
fn assert_impossible(level: &Level) {
    let answer = search(level, Budget::default()).answer;
    assert!(matches!(answer, Answer::Impossible), "{answer}");
}

#[test]
fn the_nearest_food_is_left_for_last_if_there_is_no_way_back() {
    win(&drawn(&["#o#####", "S.....o", "......."]));
    assert_impossible(&drawn(&["#o###o#", "S......", "......."]));
}

#[test]
fn a_player_waits_for_a_patrol_to_pass_and_never_gets_by_in_a_corridor() {
    win(&drawn(&["#@###", "p....", "###o#"]));
    assert_impossible(&drawn(&["@.p..o"]));
}

/// Patrols of these speeds take minutes to repeat themselves, and the search would have to as well.
fn among_patrols(map: &[&str], fields: &str) -> Level {
    let patrols = ["2.3", "3.7", "4.9"].into_iter().zip(1..).map(|(speed, x)| {
        format!(
            r#"(behaviour: "patrol", at: ({x}, 3), facing: North, params: {{ "speed": {speed} }}),"#
        )
    });
    level(&format!("map: {map:?}, actors: [{}], {CAST}, {fields}", String::from_iter(patrols)))
}

#[test]
fn a_proof_does_without_actors_that_can_only_lose_the_run() {
    let patrol = r#"behaviours: { "patrol": (extends: "ping_pong") }"#;
    let two_dead_ends = ["#o##o#", "......", "S.....", "......"];
    let walled_off = ["....#o", ".....#", "S....o", "......"];
    for map in [two_dead_ends, walled_off] {
        let found = search(&among_patrols(&map, patrol), Budget::default());
        assert!(matches!(found.answer, Answer::Impossible), "{}", found.answer);
        assert!(found.states < 10_000, "{}", found.states);
    }
}

#[test]
fn what_respawns_is_cleared_by_filling_the_map() {
    let endless = concat!(env!("CARGO_MANIFEST_DIR"), "/../../levels/gallery/endless.ron");
    let Answer::Won(session) =
        search(&Loader::default().level(endless).unwrap(), Budget::default()).answer
    else {
        panic!("not won");
    };
    assert!(session.sim().actor("endless_snake").unwrap().tail().count() >= 20 * 11 - 2);
}

/// The hero's own way to win, by clearing food that isn't there, must not distract the search.
#[test]
fn a_player_outlasts_a_chaser() {
    let level = level(
        r#"map: ["@....", ".###.", "....Z"], tick_rate: 10,
        behaviours: { "x": (extends: "hero", rules: [(when: After(10), do: [Win])]) },
        legend: { '@': (behaviour: "x"), 'Z': (behaviour: "zombie") }"#,
    );
    let found = search(&level, Budget::default());
    assert!(matches!(found.answer, Answer::Won(_)) && found.states < 2000, "{}", found.states);
}

#[test]
fn a_body_is_a_best_effort() {
    win(&drawn(&["W.#o", "..#.", "...."]));
    let doomed = r#"body: Upright, move: Velocity(speed: 1, heading: Input),
        rules: [(when: After(0.2), do: [Lose]), (when: Cleared("food"), do: [Win])]"#;
    let answer = search(&played_by(doomed, &["x...o"]), Budget::default()).answer;
    assert!(matches!(answer, Answer::GaveUp(Shortage::Inputs)), "{answer}");
}

#[test]
fn a_level_with_no_win_needs_no_search() {
    for cast in [r#"(behaviour: "ping_pong")"#, r#"(behaviour: "worm")"#] {
        let level = level(&format!(r#"map: ["x.."], legend: {{ 'x': {cast} }}"#));
        assert!(matches!(search(&level, Budget::default()).answer, Answer::NothingWins));
    }
}

#[test]
fn buttons_are_tried_together_even_if_one_hides_the_other() {
    let rules =
        r#"rules: [(when: All([Pressed("a"), Not(Pressed("b")), Pressed("c")]), do: [Win])]"#;
    let pressed = ["a", "c"].map(|button| (1, Input::Press(button.into())));
    assert_eq!(win(&played_by(rules, &["x"])), pressed);
}

#[test]
fn a_diagonal_is_tried_on_a_four_way_step() {
    let bump_both = r#"move: Step(speed: 5, heading: Input), blocked_by: ["wall", "food"],
        rules: [(when: All([Touches("wall"), Touches("food")]), do: [Win])]"#;
    assert_eq!(win(&played_by(bump_both, &["##", "xo"])), [(2, Input::NorthEast)]);
}

/// The first press is spent on the wall, and the second turns it back, which no one press can.
#[test]
fn several_presses_in_one_step_are_tried() {
    let steered = |queue| {
        let rules = r#"rules: [(when: Cleared("food"), do: [Win])]"#;
        played_by(
            &format!("move: Step(speed: 5, heading: Steer(queue: {queue})), {rules}"),
            &["ox."],
        )
    };
    win(&steered(2));
    assert_impossible(&steered(1));
}

#[test]
fn a_press_is_tried_before_a_state_that_takes_none() {
    let states = r#"states: {
        "listen": (move: Step(speed: 0, heading: Steer), rules: [(when: After(0.5), goto: "deaf")]),
        "deaf": (rules: [(when: After(0.5), do: [Face(Steer)], goto: "go")]),
        "go": (move: Step(speed: 5), rules: [(when: Cleared("food"), do: [Win])]),
    }"#;
    assert_eq!(win(&played_by(states, &["o", "x"])), [(5, Input::North)]);
}

#[test]
fn time_counts_for_as_long_as_a_rule_can_tell() {
    let when = |condition| played_by(&format!("rules: [(when: {condition}, do: [Win])]"), &["x"]);
    win(&when("After(100)"));
    win(&when("All([Every(2.3), Every(2.9)])"));
    assert_impossible(&when("All([After(20), Every(0.6), Not(Every(0.3))])"));
}

#[test]
fn a_score_and_the_names_of_spawns_are_no_new_states_unless_something_reads_them() {
    let turret = |goal| {
        level(&format!(
            r#"map: ["t.."], tick_rate: 10, legend: {{ 't': (behaviour: "turret") }}, behaviours: {{
                "turret": (params: {{ "score": 0 }}, rules: [
                    (when: Every(1), do: [Spawn(behaviour: "shot"), Add("score", 1)]),
                    (when: {goal}, do: [Win]),
                ]),
                "shot": (move: Step(speed: 5), rules: [(when: Blocked, do: [Despawn])]),
            }}"#
        ))
    };
    assert_impossible(&turret("Moved"));
    win(&turret(r#"AtLeast("score", 40)"#));
    win(&turret(r#"Within(range: 9, of: Named("shot#40"))"#));
}

#[test]
fn chance_never_repeats_so_it_is_never_ruled_out() {
    win(&played_by("rules: [(when: Chance(0.001), do: [Win])]", &["x"]));
    let hopeless = played_by("rules: [(when: Chance(0), do: [Win])]", &["x"]);
    let short = Budget { time: Duration::from_millis(20), ..Budget::default() };
    assert!(matches!(search(&hopeless, short).answer, Answer::GaveUp(Shortage::Time)));
    let small = Budget { bytes: 4000, ..Budget::default() };
    assert!(matches!(search(&hopeless, small).answer, Answer::GaveUp(Shortage::Memory)));
}

#[test]
fn threads_and_dropped_snapshots_change_nothing() {
    let level = drawn(&["S...#o", "..p...", "o....o"]);
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert_eq!(on(1).install(|| win(&level)), on(5).install(|| win(&level)));

    let level = drawn(&["S..#o", "...##"]);
    let ample = search(&level, Budget::default());
    let tight = search(&level, Budget { bytes: ample.states * 800, ..Budget::default() });
    assert!(matches!(tight.answer, Answer::Impossible), "{}", tight.answer);
    assert_eq!(tight.states, ample.states);
}

/// Tries up to two inputs on every tick, and knows nothing of what a tick heeds or what matters in a state.
fn brute_force_wins(level: &Level) -> bool {
    let keys = Compass::ALL.map(Input::from).into_iter().chain([Input::Release]);
    let second = [Input::North, Input::West, Input::South, Input::East].map(Some);
    let pairs = keys.flat_map(|key| {
        second.iter().chain(&[None]).map(move |it| [Some(key.clone()), it.clone()])
    });
    let choices: Vec<_> = pairs.chain([[None, None]]).collect();
    let mut sim = Sim::new(level.clone()).unwrap();
    let (mut open, mut seen) = (vec![sim.save()], HashSet::new());
    while let Some(state) = open.pop() {
        for choice in &choices {
            sim.restore(&state).unwrap();
            choice.iter().flatten().for_each(|input| sim.send(input.clone()));
            match sim.tick().unwrap() {
                Outcome::Won => return true,
                Outcome::Running if seen.insert(sim.hash()) => open.push(sim.save()),
                _ => {}
            }
        }
    }
    false
}

#[test]
fn it_agrees_with_brute_force_on_generated_levels() {
    let seeds = std::env::var("SIDLE_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    let mut answers = HashSet::new();
    for seed in 0..seeds {
        let mut stream = Stream::new(seed, "level", 0);
        let mut cells = *b"xoop##..";
        stream.shuffle(&mut cells);
        let map = [&cells[..4], &cells[4..]].map(String::from_utf8_lossy);
        let mut any = |choices: &[&'static str]| choices[stream.below(choices.len())];
        let heading = any(&["Steer", "Steer(queue: 2)", "Input", "FirstFree([Input, Forward])"]);
        let text = format!(
            r#"map: {map:?}, tick_rate: 2, wrap: {}, behaviours: {{ "x": (
                tags: ["player"], tail: {}, blocked_by: ["wall", "tail"],
                move: Step(speed: {}, heading: {heading}),
                rules: [(when: Any([{}, Touches("enemy")]), do: [Lose]), (when: Cleared("food"), do: [Win])],
            ) }}, legend: {{
                'x': (behaviour: "x"), 'o': (behaviour: "food"),
                'p': (behaviour: "{}", params: {{ "speed": {} }}),
            }}"#,
            any(&["true", "false"]),
            any(&["0", "2"]),
            any(&["1", "2"]),
            any(&["Blocked", "Not(Always)"]),
            any(&["ping_pong", "patrol_clockwise"]),
            any(&["1", "2"]),
        );
        let (level, budget) = (level(&text), Budget::default());
        let (wins, answer) = (brute_force_wins(&level), search(&level, budget).answer);
        let agrees =
            matches!((wins, &answer), (true, Answer::Won(_)) | (false, Answer::Impossible));
        assert!(agrees, "{answer}: {text}");
        answers.insert(wins);
    }
    assert_eq!(answers.len(), 2);
}

#[test]
fn a_replay_can_claim_that_its_level_is_winnable_or_not() {
    let actual = |map: &str, claim: &str| {
        let files = MemoryFiles::default()
            .with("a.ron", format!("(map: [{map:?}], {CAST})"))
            .with("a.replay.ron", format!(r#"(level: "a.ron", ticks: 20, expect: [({claim})])"#));
        match verify_file(&Loader::new(files), "a.replay.ron".as_ref()) {
            Ok(verdict) => verdict.failures.first().map_or("passes".into(), |it| it.actual.clone()),
            Err(faults) => faults.to_string(),
        }
    };
    let cases = [
        ("@.o", "winnable: true", "passes"),
        ("@#o", "winnable: false", "passes"),
        ("@#o", "winnable: true", "proved impossible"),
        ("@.o", "winnable: false", "won in 20 ticks"),
        ("So", "winnable: false", "this replay wins it"),
        ("W#o", "winnable: false, seconds: 0.01", "gave up"),
        ("@.o", "winnable: true, tick: 3", "takes no `tick`"),
        ("@.o", "outcome: Won, seconds: 3", "`seconds` goes with `winnable`"),
    ];
    for (map, claim, expected) in cases {
        assert!(actual(map, claim).contains(expected), "{map} {claim}: {}", actual(map, claim));
    }
}

/// Random play plants each win. The food is walled in until some enemy, which could otherwise be left out, opens the way.
#[test]
fn a_level_that_is_won_through_a_changed_tile_is_never_called_impossible() {
    let openers = [
        "After(0.7)",
        "Becomes(Within(range: 1))",
        "All([Blocked, Within(range: 3)])",
        "Steps(5)",
        "Chance(0.2)",
    ];
    let mut planted = 0;
    for seed in 0..30 {
        let mut stream = Stream::new(seed, "doors", 1);
        let opens = openers[stream.below(openers.len())];
        let shuts =
            ["", "(when: Every(0.9), do: [SetTile(tile: '#', at: Cell(4, 0))]),"][stream.below(2)];
        let enemy = format!(
            r#"(move: Step(speed: 5), rules: [
            (when: Blocked, do: [Turn(Back)]), (when: {opens}, do: [SetTile(tile: '.', at: Cell(4, 0))]), {shuts}
        ])"#
        );
        let map =
            [["@...#o", "e..###"], [".@..#o", "#e.#.#"], ["@.#.#o", ".e..##"]][stream.below(3)];
        let level = level(&format!(
            r#"map: {map:?}, tick_rate: 10, seed: {seed}, behaviours: {{ "e": {enemy} }},
            legend: {{ '@': (behaviour: "hero"), 'o': (behaviour: "food"), 'e': (behaviour: "e") }}"#
        ));
        let is_won = (0..20).any(|_| {
            let mut sim = Sim::new(level.clone()).unwrap();
            (0..80).any(|_| {
                sim.send(
                    [Input::East, Input::East, Input::North, Input::South, Input::Release]
                        [stream.below(5)]
                    .clone(),
                );
                sim.tick().unwrap() == Outcome::Won
            })
        });
        if is_won {
            planted += 1;
            win(&level);
        }
    }
    assert!(planted >= 10, "{planted}");
}

/// Won once every `*` has a crate on it.
fn crates(map: &[&str]) -> Level {
    level(&format!(
        r#"map: {map:?}, tick_rate: 10, tiles: {{ '*': (tags: ["goal"]) }}, behaviours: {{
            "keeper": (tags: ["player"], move: Step(speed: 10, heading: Input, pushes: ["crate"])),
            "judge": (tags: [], rules: [(when: Cleared("loose"), do: [Win])]),
            "crate": (blocked_by: ["wall", "crate"], states: {{
                "loose": (tags: ["crate", "loose"], rules: [(when: OnTile("goal"), goto: "home")]),
                "home": (tags: ["crate"], rules: [(when: Not(OnTile("goal")), goto: "loose")]),
            }}),
        }}, legend: {{ '@': (behaviour: "keeper"), 'c': (behaviour: "crate") }},
        actors: [(behaviour: "judge", count: 1)]"#
    ))
}

#[test]
fn a_crate_puzzle_is_won_unless_a_crate_is_cornered() {
    win(&crates(&["..*.#", ".c#..", ".@c..", "...*."]));
    assert_impossible(&crates(&["c.*", ".@.", "..."]));
}

#[test]
fn crates_that_random_play_can_place_are_placed() {
    let mut planted = 0;
    for seed in 0..40 {
        let mut stream = Stream::new(seed, "crates", 0);
        let mut cells = Vec::from_iter("@*#............".chars());
        stream.shuffle(&mut cells);
        cells.insert(5, 'c');
        let rows = Vec::from_iter(cells.chunks(4).map(String::from_iter));
        let level = crates(&Vec::from_iter(rows.iter().map(String::as_str)));
        let is_won = (0..10).any(|_| {
            let mut sim = Sim::new(level.clone()).unwrap();
            (0..40).any(|_| {
                sim.send(Compass::TIE_ORDER[stream.below(4)]);
                sim.tick().unwrap() == Outcome::Won
            })
        });
        if is_won {
            planted += 1;
            win(&level);
        }
    }
    assert!(planted >= 10, "{planted}");
}

#[test]
fn a_knock_and_a_size_count_in_a_search() {
    let walks = "move: Step(speed: 10, heading: Input)";
    let eats = r#"(when: Cleared("food"), do: [Win])"#;
    let big = format!("body: Cell(size: 2), {walks}, rules: [{eats}]");
    win(&played_by(&big, &["x...#", "...o#"]));
    assert_impossible(&played_by(&big, &["x.#..", "....o"]));
    let dashes = r#"(when: Pressed("dash"), do: [Knock(heading: East, by: 2, over: 1)])"#;
    win(&played_by(&format!("rules: [{dashes}, {eats}]"), &["x..o"]));
}

/// The hero wins on the cell and with the total that some inputs gave it, so each level can be won.
#[test]
fn a_planted_win_is_never_called_impossible_whatever_formulas_read() {
    const TICKS: u32 = 7;
    const READS: [&str; 12] = [
        "roll(0, 3)",
        "time",
        "age",
        "floor(age) % 3",
        "x(Nearest('enemy'))",
        "speed(Named('other')) + speed(Me)",
        "param(Nearest('enemy'), 'kept')",
        "param(Sender('turned'), 'kept')",
        "count('enemy')",
        "touches('enemy')",
        "x(Spot(range: 2, least: 'random(0, 1)'))",
        "distance(Offset(of: Named('other'), heading: Rotate(East, 'time * 90'), by: 1))",
    ];
    let seeds = std::env::var("SIDLE_SEEDS").map_or(48, |seeds| seeds.parse().unwrap());
    let mut won = 0;
    for seed in 0..seeds {
        let mut stream = Stream::new(seed, "planted", 0);
        let read = READS[seed as usize % READS.len()];
        let mut any = |choices: &[&str]| choices[stream.below(choices.len())].replace('$', read);

        let (tally, gate) = match any(&["action", "rule"]).as_str() {
            "action" => (any(&[r#"Set("n", "$")"#]), "Always".into()),
            _ => (
                any(&[r#"Set("n", 1)"#, r#"Set("n", "x(Me)")"#]),
                any(&[r#"Is("$ >= 2")"#, r#"After("$")"#]),
            ),
        };
        let again = any(&["Moved", "After(1.3)", r#"After("random(0, 2)")"#, "Not(Always)"]);
        let other = any(&[
            r#"move: Step(speed: 2), rules: [(when: Blocked, do: [Turn(Back), Add("kept", 1), Emit("turned")])]"#,
            r#"script: [(until: After("roll(1, 2) * 0.7")), (do: [Add("kept", 1), Emit("turned")], move: Step(speed: "1 + age"), until: Moved)]"#,
            r#"rules: [(when: Every(1), do: [Set("kept", "roll(0, 9)"), Emit("turned")]), (when: Is("age > 2.5"), do: [Despawn])]"#,
        ]);
        let with_goal = |goal: &str| {
            level(&format!(
                r#"map: ["x..", "o.."], tick_rate: 2, seed: {seed}, behaviours: {{
                    "x": (
                        tags: ["player"], blocked_by: [], params: {{ "n": -1 }}, move: Step(speed: 2, heading: Input),
                        rules: [(when: {goal}, do: [Win]), (when: {gate}, do: [{tally}])],
                        states: {{ "s": (rules: [(when: {again}, goto: "s")]) }},
                    ),
                    "o": (params: {{ "kept": 0 }}, {other}),
                }}, legend: {{ 'x': (behaviour: "x"), 'o': (behaviour: "o", name: "other") }}"#
            ))
        };
        let mut sim = Sim::new(with_goal("Not(Always)")).unwrap();
        for _ in 0..TICKS {
            sim.send(
                Compass::ALL.get(2 * stream.below(6)).map_or(Input::Release, |&way| way.into()),
            );
            sim.tick().unwrap();
        }
        let hero = sim.actor("x").unwrap();
        let (at, total) = (hero.pose().at, hero.params().next().unwrap().1);
        let goal = format!(r#"Is("(n == {total}) * (x(Me) == {}) * (y(Me) == {})")"#, at.x, at.y);
        match search(&with_goal(&goal), Budget::default()).answer {
            Answer::Won(_) => won += 1,
            Answer::Impossible => panic!("seed {seed}: {goal} after {gate}, {tally}, with {other}"),
            _ => {}
        }
    }
    assert!(won * 10 >= seeds * 9, "{won}");
}

/// Only the passing of time, or a draw, tells the winning state from one that was seen before.
#[test]
fn it_waits_for_what_only_a_formula_can_tell() {
    let waits = [
        r#"rules: [(when: Is("time > 3"), do: [Win])]"#,
        r#"rules: [(when: Is("age > 3"), do: [Win])]"#,
        r#"rules: [(when: After("4 - time"), do: [Win])]"#,
        r#"states: { "s": (rules: [(when: Is("roll(1, 30) == 1"), do: [Win]), (when: Always, goto: "s")]) }"#,
    ];
    for fields in waits {
        win(&played_by(&format!("move: Step(speed: 10, heading: Input), {fields}"), &["x"]));
    }
    // The time left over grows by a hundredth of a tick a round, until a round takes a tick less.
    let beat = r#"params: { "n": 0 }, script: [(do: [Set("n", 0)], move: Step(speed: 10, heading: Input), until: After(0.199))],
        rules: [(when: All([Finished, Is("n == 0")]), do: [Win]), (when: Not(Finished), do: [Set("n", 1)])]"#;
    win(&played_by(beat, &["x"]));
    let never = r#"params: { "n": 1 }, move: Step(speed: 10, heading: Input), rules: [(when: Is("x(Me) > 2 * n"), do: [Win])]"#;
    assert_impossible(&played_by(never, &["x.."]));
}
