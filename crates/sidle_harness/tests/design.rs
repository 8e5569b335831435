//! What warns, and above all what doesn't. The manual's page has each warning's whole text.

use sidle::Loader;
use sidle::format::{MemoryFiles, Severity};
use sidle_harness::{Review, cancellable, check_file};

/// Checks the files together, and expects one warning for each of `expected`, which it holds.
#[track_caller]
fn files(files: &[(&str, &str)], expected: &[&str]) {
    let loader = Loader::new(
        files.iter().fold(MemoryFiles::default(), |store, (path, text)| store.with(path, *text)),
    );
    let found = files
        .iter()
        .map(|(path, _)| check_file(&loader, path.as_ref()))
        .collect::<Review>()
        .faults();
    let text: Vec<_> = found.iter().map(ToString::to_string).collect();
    let agrees = found.len() == expected.len()
        && found.iter().all(|fault| fault.severity == Severity::Warning)
        && text.iter().zip(expected).all(|(text, words)| text.contains(words));
    assert!(agrees, "expected {expected:?} of {files:?}, and found:\n{}", text.join("\n"));
}

/// A level whose rows are split by `/`, in which `a` and `b` have the behaviours given.
#[track_caller]
fn level(map: &str, [a, b]: [&str; 2], more: &str, expected: &[&str]) {
    let rows: Vec<_> = map.split('/').collect();
    let text = format!(
        r#"(map: {rows:?}, behaviours: {{ "a": ({a}), "b": ({b}) }}, {more}
        tiles: {{ '^': (height: 1), '~': (tags: ["water"]) }},
        legend: {{ 'a': (behaviour: "a"), 'b': (behaviour: "b"), 'S': (behaviour: "snake"), 'o': (behaviour: "food") }})"#
    );
    files(&[("level.ron", &text)], expected);
}

const CLOCKWISE: &str = r#"extends: "patrol_clockwise""#;
const SNAKE: &str = r#"extends: "snake""#;
const STUCK: &str = "can never move";

#[test]
fn a_cancelled_review_plays_nothing() {
    let text = r#"(map: ["a..."], legend: { 'a': (behaviour: "patrol_clockwise") })"#;
    let loader = Loader::new(MemoryFiles::default().with("level.ron", text));
    let warnings = || check_file(&loader, "level.ron".as_ref()).faults().len();
    let unless = |cancelled: bool| cancellable(&std::sync::Arc::new(cancelled.into()), warnings);
    assert_eq!([unless(false), unless(true), warnings()], [1, 0, 1]);
}

#[test]
fn a_patrol_is_judged_by_where_it_ends_up() {
    level("a...", [CLOCKWISE, ""], "", &["between (0, 0) and (3, 0)"]);
    level("a.../....", [CLOCKWISE, ""], "", &[]);
    level("##.#/a..#/##.#", [CLOCKWISE, ""], "", &["between (2, 0) and (2, 2)"]);
    level("a.../^^^^", [CLOCKWISE, ""], "", &["back and forth"]);
    level("a.../bbbb", [CLOCKWISE, ""], "", &["back and forth"]);
    level("a.../bbbb", [CLOCKWISE, "rules: [(when: After(1), do: [Despawn])]"], "", &[]);
    level("a...", [CLOCKWISE, ""], "wrap: true,", &[]);
    let wary = r#"(map: ["a..."], legend: { 'a': (behaviour: "a") }, behaviours: {
        "a": (extends: "patrol_clockwise", rules: [(when: Touches("player"), do: [Turn(Left)])]) })"#;
    files(&[("level.ron", wary)], &["back and forth"]);
    let body =
        "body: Upright, move: Velocity(speed: 2), rules: [(when: Blocked, do: [Turn(Left)])]";
    level("a...", [body, ""], "", &["back and forth"]);
}

#[test]
fn going_back_and_forth_on_purpose_is_no_decay() {
    for behaviour in [
        r#"extends: "ping_pong""#,
        "script: [(move: Step(speed: 2), until: Steps(2)), (do: [Turn(Right)]), (do: [Turn(Right)])]",
        "move: Step(speed: 4), rules: [(when: Blocked, do: [Turn(Right), Turn(Right)])]",
        "move: Step(speed: 4, heading: FirstFree([Forward, Back]))",
        "move: Step(speed: 4, heading: Wander)",
    ] {
        level("a...", [behaviour, ""], "", &[]);
    }
}

#[test]
fn only_what_lasts_can_hold_an_actor_for_ever() {
    let (zombie, straight) = (r#"extends: "zombie""#, r#"extends: "straight""#);
    level("a#S.", [zombie, ""], "", &[STUCK]);
    level("a.#S.", [zombie, ""], "", &[]);
    level("a^", [straight, ""], "", &[STUCK]);
    level("a^", [r#"extends: "straight", climb: 1"#, ""], "", &[]);
    level(".ab.", [straight, ""], "", &[STUCK]);
    level(".ab.", [straight, straight], "", &[]);
    level("a.", ["move: Step(speed: 0)", ""], "", &["its speed is 0"]);
    level("a.", ["move: Step(speed: 2, heading: Path(Waypoint))", ""], "", &["no route"]);
    let later = r#"params: { "v": 0 }, move: Step(speed: "v"), rules: [(when: After(9), do: [Set("v", 1)])]"#;
    level("a.", [later, ""], "", &[]);
    level("a#.", ["move: Step(speed: 1), rules: [(when: Blocked, do: [Respawn])]", ""], "", &[]);
    level(
        "S..a",
        ["move: Step(speed: 1), rules: [(when: Within(range: 1), do: [Turn(Back)])]", ""],
        "",
        &[],
    );
}

#[test]
fn files_that_are_checked_together_vouch_for_one_another() {
    let base = (
        "behaviours/base.ron",
        r#"(params: { "pace": 2 }, states: { "idle": (), "alert": (rules: [(when: Touches("lava"), do: [Despawn])]) })"#,
    );
    let child = ("behaviours/child.ron", r#"(extends: "base", move: Step(speed: "pace"))"#);
    let cold =
        ("cold.ron", r#"(map: ["."], actors: [(behaviour: "base", at: (0, 0), state: "alert")])"#);
    let hot = (
        "hot.ron",
        r#"(map: [".~"], tiles: { '~': (tags: ["lava"]) }, actors: [(behaviour: "child", at: (0, 0))])"#,
    );
    files(&[base], &["state `alert`", "param `pace`"]);
    files(&[base, child, cold], &["nothing in cold.ron has the tag `lava`"]);
    files(&[base, child, cold, hot], &[]);
}

#[test]
fn what_is_spawned_provides_too() {
    let asks = r#"rules: [(when: Any([Signal("hum"), Within(range: 1, of: Named("b#2")), Touches("enemy"), Touches("bee")]), do: [Turn(Left)])]"#;
    let bee = r#"tags: ["bee"], rules: [(when: Every(1), do: [Emit("hum")])]"#;
    level("a.", [asks, bee], "", &["signal `hum`", "name `b#2`", "tag `bee`"]);
    let hive =
        asks.replace("Turn(Left)", r#"Turn(Left)]), (when: Every(1), do: [Spawn(behaviour: "b")"#);
    level("a.", [&hive, bee], "", &[]);
    level("a.", [r#"blocked_by: ["wal"]"#, ""], "", &["did you mean `wall`?"]);
}

#[test]
fn food_is_what_the_players_rules_ask_about() {
    const FAR: &[&str] = &["can't reach"];
    level("S.#o", ["", ""], "", FAR);
    level("S.#o", ["", ""], "wrap: true,", &[]);
    level("S.^o", ["", ""], "", FAR);
    level("a.^o", [&format!("{SNAKE}, climb: 1"), ""], "", &[]);
    level("a.~o", [&format!(r#"{SNAKE}, blocked_by: ["water"]"#), ""], "", FAR);
    level("a.#o", [r#"extends: "worm""#, ""], "", FAR);
    level(
        "a.^o",
        [r#"extends: "worm", rules: [(when: Pressed("action"), do: [Jump(5)])]"#, ""],
        "",
        &[],
    );
    level("S.#b", ["", ""], "", &[]);
    let seeker = r#"tags: ["player"], move: Step(speed: 4, heading: Input), rules: [(when: Touches("exit"), do: [Win])]"#;
    level("a.#b", [seeker, r#"tags: ["exit"]"#], "", FAR);
    level("ab#b", [seeker, r#"tags: ["exit"]"#], "", &[]);
    level("a.#o", [seeker, r#"tags: ["exit"]"#], r#"actors: [(behaviour: "b", at: (1, 0))],"#, &[]);
}

#[test]
fn a_game_is_an_ambush_only_if_no_input_helps() {
    let sniper = "rules: [(when: Sees(range: 9), do: [Lose])]";
    level("S..b", ["", sniper], "", &["`b` ends the game by tick 1"]);
    level("S.#b", ["", sniper], "", &[]);
    level("S#/..", ["", ""], "", &[]);
    let shield =
        r#"rules: [(when: Pressed("action"), do: [Despawn]), (when: After(0.1), do: [Lose])]"#;
    level("S..b", ["", shield], "", &[]);
}

#[test]
fn only_a_condition_that_goes_on_holding_piles_up() {
    let rules = |rules: &str| {
        format!(
            r#"tags: ["player"], params: {{ "n": 0 }}, rules: [{rules}, (when: AtLeast("n", 99), do: [Turn(Left)])]"#
        )
    };
    for lasting in [
        r#"(when: After(1), do: [Add("n", 1)])"#,
        "(when: Always, do: [Grow(1)])",
        r#"(when: Any([Blocked, OnTile("water")]), do: [Grow(1)])"#,
        r#"(when: Touches("pad"), do: [Grow(1)])"#,
    ] {
        level("ab", [&rules(lasting), r#"tags: ["pad"]"#], "", &["tick after tick"]);
    }
    for passing in [
        r#"(when: Always, do: [Add("n", 1)])"#,
        "(when: Becomes(After(1)), do: [Grow(1)])",
        "(when: All([Within(range: 3), Every(1)]), do: [Grow(1)])",
        "(when: After(1), do: [Grow(1), Despawn])",
        "(when: After(1), do: [Grow(1)]), (when: After(1), do: [Despawn])",
        r#"(when: Touches("food"), do: [Grow(1)])"#,
        r#"(when: Not(AtLeast("n", 3)), do: [Grow(1), Add("n", 1)])"#,
        r#"(when: Not(AtLeast(Count("pad"), 3)), do: [Spawn(behaviour: "b")])"#,
        r#"(when: Sees(range: 3), do: [Add("n", 1)]), (when: Every(1), do: [Add("n", -9)])"#,
    ] {
        level("abo", [&rules(passing), r#"tags: ["pad"]"#], "", &[]);
    }
}

#[test]
fn a_crowd_of_faults_gives_a_page_of_warnings() {
    level(&"a#".repeat(500), [CLOCKWISE, ""], "", &[STUCK; 20]);
}

#[test]
fn a_word_that_lacks_what_it_needs_is_pointed_out() {
    let rule = |when: &str| format!("rules: [(when: {when}, do: [Turn(Left)])]");
    let hunter = "move: Step(speed: 1, heading: FirstFree([Path(Remembered), Forward]))";
    level("a.", [hunter, ""], "", &["never remembers anything"]);
    level("a.", [&format!("{hunter}, rules: [(when: Moved, do: [Remember(Me)])]"), ""], "", &[]);
    level("a.", [&rule("Finished"), ""], "", &["has no script"]);
    level("a.", [&format!("{}, script: [(until: After(1))]", rule("Finished")), ""], "", &[]);

    let (steered, seeker) = ("move: Step(speed: 1, heading: Input)", rule("Within(range: 1)"));
    level("a..b", [steered, &seeker], "", &["nothing has the tag `player`"]);
    level("a..b", [&format!(r#"{steered}, tags: ["player"]"#), &seeker], "", &[]);
    level("a..b", [steered, ""], "", &[]);

    let walker = "move: Step(speed: 1, heading: Path(Waypoint)), rules: [(when: Arrived, do: [NextWaypoint])]";
    let routed =
        |route: &str| format!(r#"actors: [(behaviour: "a", at: (0, 0), route: [{route}])],"#);
    let warden = format!(
        r#"states: {{ "walk": ({walker}), "run": (move: Step(speed: 2)) }}, rules: [(when: Within(range: 1), goto: "run")]"#
    );
    level("...", [&warden, ""], &routed(""), &["makes for its `Waypoint`, but has no route"]);
    level("..#", [walker, ""], &routed("(1, 0), (2, 0)"), &["no `Path` leads to (2, 0)"]);
    level("..#", [walker, ""], &routed("(1, 0), (0, 0)"), &[]);
}

#[test]
fn a_gem_that_stays_pays_on_every_tick_even_if_the_player_waits_for_it_to_go() {
    let player = r#"tags: ["player"], move: Step(speed: 5, heading: Input), rules: [(when: Cleared("gem"), do: [Win])]"#;
    let gem = r#"tags: ["gem"], shared: { "score": 0 }, rules: [(when: Touches("player"), do: [Add("score", 10)])]"#;
    level("a.b", [player, gem], "", &["`Add` happens on every one"]);
}

#[test]
fn a_slip_in_a_replays_condition_is_pointed_out() {
    let level = r#"(map: ["p.."], legend: { 'p': (behaviour: "ping_pong") })"#;
    for (never, expected) in [
        (r#"Touches("enmy")"#, &["did you mean `enemy`?"][..]),
        (r#"Signal("nope")"#, &["emits the signal `nope`"]),
        (r#"Within(range: 9, of: Named("pin_pong"))"#, &["has no actor `pin_pong`"]),
        (r#"Any([Blocked, FacedBy(Named("ping_pong"))])"#, &[]),
    ] {
        let replay = format!(r#"(level: "a.ron", expect: [(actor: "ping_pong", never: {never})])"#);
        files(&[("a.replay.ron", &replay), ("a.ron", level)], expected);
    }
}

#[test]
fn a_press_that_nothing_reads_is_pointed_out_once() {
    let level = r#"(map: ["a"], legend: { 'a': (behaviour: "a") },
        behaviours: { "a": (rules: [(when: Pressed("fire"), do: [Turn(Left)])]) })"#;
    let replay = r#"(level: "a.ron", expect: [(actor: "a", eventually: Pressed("asked"))],
        inputs: [(9, Press("fier")), (1, Press("fire")), (2, Press("asked")), (3, Press("fier"))])"#;
    let warning = "2:28: warning: nothing reads the button `fier`";
    files(&[("a.replay.ron", replay), ("a.ron", level)], &[warning]);
}

#[test]
fn a_spawn_that_makes_for_its_waypoint_needs_a_route() {
    let nest = r#"rules: [(when: Every(1), do: [Spawn(behaviour: "b")])]"#;
    for (heading, expected) in [
        ("Path(Waypoint)", &["this spawn has no route"][..]),
        ("If(Blocked, Back, Toward(Ahead(of: Waypoint, by: 1)))", &["this spawn has no route"]),
        ("FirstFree([Path(Waypoint), Forward])", &[]),
        ("Path(Cell(2, 0))", &[]),
    ] {
        level("a..", [nest, &format!("move: Step(speed: 1, heading: {heading})")], "", expected);
    }
}

#[test]
fn a_tile_cannot_take_an_actor_past_one_step_a_tick() {
    let check = |map: &str, step: &str, expected: &[&str]| {
        let level = format!(
            r#"(map: [{map:?}], tick_rate: 10, tiles: {{ '>': (speed: 2) }},
            legend: {{ 'a': (behaviour: "a"), 'n': (behaviour: "nest") }}, behaviours: {{
                "a": (params: {{ "v": 5 }}, move: Step({step}), rules: [(when: AtLeast("v", 99))]),
                "nest": (rules: [(when: Every(1), do: [Spawn(behaviour: "a", params: {{ "v": 6 }})])]),
            }})"#
        );
        files(&[("level.ron", &level)], expected);
    };
    check("a>>", "speed: 8", &["would take `a` to 16 steps a second"]);
    check("a>>", "every: 0.1", &["to 20 steps a second"]);
    check("n>>", r#"speed: "v""#, &["to 12 steps a second"]);
    check("a>>", r#"speed: "v""#, &[]);
    check("a>>", "every: 0.2", &[]);
    check("a..", "speed: 8", &[]);
}

#[test]
fn two_states_oscillate_only_if_both_rules_can_fire_at_once() {
    const FLIPS: &[&str] = &["back and forth on every tick"];
    let pair = |there: &str, back: &str, expected| {
        let behaviour = format!(
            r#"params: {{ "hp": 5 }}, rules: [(when: Every(1), do: [Add("hp", -1)])], states: {{
                "x": (rules: [(when: {there}, goto: "y")]), "y": (rules: [(when: {back}, goto: "x")]),
            }}"#
        );
        level("a.~b", [&behaviour, r#"tags: ["player"]"#], "", expected);
    };
    pair("Always", "Always", FLIPS);
    pair("Within(range: 3)", "Within(range: 3)", FLIPS);
    pair("Within(range: 5)", "Not(Within(range: 3))", FLIPS);
    pair("Within(range: 3)", "Not(Sees(range: 5))", FLIPS);
    pair(r#"OnTile("water")"#, "After(0)", FLIPS);
    pair(r#"Touches("player")"#, r#"Touches("player")"#, FLIPS);
    pair(r#"AtLeast(3, "hp")"#, r#"AtLeast("hp", 3)"#, FLIPS);
    pair(r#"AtLeast(2, "hp")"#, r#"AtLeast("hp", 3)"#, &[]);
    pair("Within(range: 3)", "Not(Within(range: 3))", &[]);
    pair("Sees(range: 3)", "Not(Within(range: 5))", &[]);
    pair("Within(range: 3)", "All([Within(range: 3), After(1)])", &[]);
    pair("Within(range: 3)", r#"OnTile("water")"#, &[]);
    pair("Blocked", "Blocked", &[]);
    pair(r#"Pressed("action")"#, r#"Pressed("action")"#, &[]);

    let top_level = r#"states: { "idle": (), "chase": (), "bite": () },
        rules: [(when: Within(range: 1), goto: "bite"), (when: Within(range: 5), goto: "chase")]"#;
    level("a.", [top_level, ""], "", FLIPS);
    let counts = r#"params: { "n": 0 }, states: {
        "x": (rules: [(when: AtLeast(3, "n"), goto: "y")]),
        "y": (enter: [Add("n", 1)], rules: [(when: Always, goto: "x")]) }"#;
    level("a.", [counts, ""], "", &[]);
}

#[test]
fn only_a_step_looks_for_the_first_free_direction() {
    const IGNORES: &[&str] = &["whether or not it is free"];
    let face = |heading: &str| format!("rules: [(when: Every(1), do: [Face({heading})])]");
    level("a.", [&face("FirstFree([Left, Right])"), ""], "", IGNORES);
    level("a.", [&face("If(Chance(0.5), Back, FirstFree([Random, Right]))"), ""], "", IGNORES);
    level("a.", ["move: Stand(face: FirstFree([North, South]))", ""], "", IGNORES);
    level("a.", [&face("FirstFree([Toward(Player), Right])"), ""], "", &[]);
    level("a.", [&face("If(Free(Left), Left, Right)"), ""], "", &[]);
}

#[test]
fn an_actor_that_turns_on_the_spot_is_not_stuck() {
    for turret in [
        "move: Step(speed: 0, face: Toward(Player))",
        "move: Step(speed: 0), rules: [(when: Every(1), do: [Turn(Left)])]",
        "body: Upright, move: Velocity(speed: 0, heading: Toward(Player), turn_rate: 90)",
        "body: Upright, move: Velocity(speed: 0, heading: Right)",
        "body: Upright, move: Velocity(speed: 1, heading: Right)",
    ] {
        level(".../.a./...", [turret, ""], "", &[]);
    }
    let lost =
        "move: Step(speed: 1, heading: Path(Waypoint)), rules: [(when: Always, do: [Turn(Left)])]";
    level(".../.a./...", [lost, ""], "", &["it has no route"]);
    let idle = "move: Step(speed: 0), rules: [(when: Blocked, do: [Turn(Left)])]";
    level(".../.a./...", [idle, ""], "", &["its speed is 0"]);
}

#[test]
fn names_under_custom_are_the_games_to_use() {
    let orc = r#"params: { "loot": 3 }, shared: { "gold": 0 }, states: {
        "idle": (rules: [(when: Any([Signal("taunted"), Touches("spell"), Within(range: 1, of: Named("pet"))]), do: [Despawn])]),
        "stunned": (rules: [(when: After(1), goto: "dizzy")]),
        "dizzy": (),
    }"#;
    let all = ["`stunned`", "`dizzy`", "`loot`", "`gold`", "`taunted`", "`spell`", "`pet`"];
    level("a", [orc, ""], "", &all);
    let listing = |names: &str| format!("custom: [{names}], {orc}");
    level("a", [&listing(r#""stunned""#), ""], "", &all[2..]);
    let whole = listing(r#""loot", "gold", "taunted", "spell", "pet", "stunned""#);
    level("a", [&whole, ""], "", &[]);
    level("a", [r#"extends: "b""#, &whole], "", &[]);
}

#[test]
fn previous_needs_a_state_to_go_back_to() {
    let back = "(rules: [(when: After(1), goto: Previous)])";
    let hurt =
        format!(r#"rules: [(when: Chance(0.1), goto: "hurt")], states: {{ "hurt": {back} }}"#);
    level("a", [r#"extends: "b", start: "idle", states: { "idle": () }"#, &hurt], "", &[]);
    let expected = ["nothing leads to the state `idle`", "starts in `hurt`"];
    level("a", [r#"extends: "b", states: { "idle": () }"#, &hurt], "", &expected);

    let both = |when: &str| {
        format!(
            r#"rules: [(when: {when}, goto: "hurt"), (when: {when}, goto: "frozen")],
            states: {{ "idle": (), "hurt": {back}, "frozen": {back} }}"#
        )
    };
    level("a", [&both("Chance(0.1)"), ""], "", &["if `frozen` interrupts `hurt`"]);
    level("a", [&both(r#"All([Chance(0.1), InState(["idle"])])"#), ""], "", &[]);
}

#[test]
fn more_start_in_a_state_than_its_limit() {
    let two = r#"states: { "attack": (limit: 2) }"#;
    level("aa", [two, ""], "", &[]);
    level("aab", [two, r#"states: { "attack": () }"#], "", &["is 2, but the level starts 3 there"]);
}

#[test]
fn a_spawn_is_judged_by_the_route_and_the_state_that_it_is_given() {
    let nest =
        |fields| format!(r#"rules: [(when: Every(1), do: [Spawn(behaviour: "b", {fields})])]"#);
    let creep =
        r#"states: { "rest": (), "walk": (move: Step(speed: 1, heading: Path(Waypoint))) }"#;
    let routes = r#"routes: { "way": [(2, 0)] },"#;
    level("a..", [&nest(r#"state: "walk", route: "way""#), creep], routes, &[]);
    level("a..", [&nest(r#"state: "walk""#), creep], "", &["this spawn has no route"]);
    level("a..", [&nest(""), creep], "", &["walk"]);
}

#[test]
fn parent_needs_a_parent_and_tail_touches_a_tail() {
    let follows = "move: Step(speed: 1, heading: Toward(Parent))";
    level("a..b", [follows, ""], "", &["moves by its `Parent`, but has none"]);
    level("...b", [follows, ""], r#"actors: [(behaviour: "a", at: (0, 0), parent: "b")],"#, &[]);
    level(
        "a..b",
        [r#"rules: [(when: TailTouches("enemy"), do: [Despawn])]"#, ""],
        "",
        &["has no tail"],
    );
}

#[test]
fn what_is_pushed_is_no_wall_and_a_big_actor_needs_room_for_all_of_it() {
    let load = r#"tags: ["crate"]"#;
    level("ab.", [r#"blocked_by: ["crate"], move: Step(speed: 1)"#, load], "", &[STUCK]);
    level(
        "ab.",
        [r#"blocked_by: ["crate"], move: Step(speed: 1, pushes: ["crate"])"#, load],
        "",
        &[],
    );
    let ogre = "body: Cell(size: 2), move: Step(speed: 1, heading: Toward(Cell(9, 0)))";
    level("a../..#", [ogre, ""], "", &[STUCK]);
    level("a../...", [ogre, ""], "", &[]);
    let big_snake = r#"tags: ["player"], body: Cell(size: 2), move: Step(speed: 1, heading: Input), rules: [(when: Cleared("food"), do: [Win])]"#;
    level("a../..o", [big_snake, ""], "", &[]);
    level("a.#./...o", [big_snake, ""], "", &[STUCK, "can't reach"]);
}

#[test]
fn what_a_formula_asks_for_is_checked_and_counts_as_used() {
    let asker = |formula: &str| format!(r#"rules: [(when: Is("{formula}"), do: [Despawn])]"#);
    let armed = r#"params: { "damage": 1 }"#;
    level("a.b", [&asker("param(Nearest('enemy'), 'damage')"), armed], "", &[]);
    level("a.b", [&asker("param(Nearest('enemy'), 'armour')"), ""], "", &[]);
    let both = asker("param(Me, 'damage') + param(Nearest('enemy'), 'damge')");
    level("a.b", [&both, armed], "", &["did you mean `damage`?"]);
    level("a.b", [&asker("count('enemi')"), ""], "", &["has the tag `enemi`"]);
}

#[test]
fn a_tag_is_asked_for_where_it_is() {
    let asks = |condition: &str, more: &str, expected: &[&str]| {
        let rule = format!("{more} rules: [(when: Becomes({condition}), do: [Turn(Left)])]");
        level("a~b", [&rule, r#"tags: ["fish"]"#], "", expected);
    };
    let of_actors = "asks about actors, and only tiles have the tag `water`";
    asks(r#"Is("count('water') == 0")"#, "", &[&format!("`count` {of_actors}")]);
    asks(r#"Cleared("water")"#, "", &[&format!("`Cleared` {of_actors}")]);
    asks(r#"Within(range: 2, of: Nearest("water"))"#, "", &[&format!("`Nearest` {of_actors}")]);
    asks(r#"OnTile("fish")"#, "", &["only actors have the tag `fish`"]);
    asks(r#"Any([OnTile("water"), Touches("water"), Cleared("fish")])"#, "", &[]);
    asks(r#"Cleared("water")"#, r#"custom: ["water"],"#, &[]);
}
