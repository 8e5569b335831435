//! What an explanation says.

use sidle::Sim;
use sidle::format::{Loader, MemoryFiles};
use sidle_harness::Explainer;

const RANGE: &str = r#"(
    map: ["g...#"],
    tick_rate: 10,
    legend: { 'g': (behaviour: "gun") },
    behaviours: {
        "gun": (rules: [(when: Becomes(After(1)), do: [Spawn(behaviour: "shot")])]),
        "shot": (
            params: { "age": 0 },
            move: Step(speed: 5),
            rules: [(when: Always, do: [Add("age", 1)]), (when: Blocked, do: [Despawn])],
        ),
    },
)"#;

fn explain(actor: &str, ticks: u32) -> Result<Vec<String>, String> {
    explain_in(RANGE, actor, ticks)
}

/// What is told of an actor with these fields, which starts at the left of some floor that ends in a rise.
fn explain_fields(fields: &str, ticks: u32) -> String {
    let level = format!(
        r#"(map: ["a....^"], tiles: {{'^': (height: 2)}}, tick_rate: 10,
        legend: {{'a': (behaviour: "a")}}, behaviours: {{"a": ({fields})}})"#
    );
    explain_in(&level, "a", ticks).unwrap().join("\n")
}

fn explain_in(level: &str, actor: &str, ticks: u32) -> Result<Vec<String>, String> {
    explain_between(level, actor, 0, ticks)
}

fn explain_between(level: &str, actor: &str, from: u32, ticks: u32) -> Result<Vec<String>, String> {
    let level = Loader::new(MemoryFiles::default().with("range.ron", level)).level("range.ron");
    let mut sim = Sim::new(level.unwrap()).unwrap();
    let explainer = Explainer::new(&sim, actor).map_err(|error| error.to_string())?;
    let mut explainer = explainer.from_tick(from);
    let mut events = explainer.observe(&mut sim);
    for _ in 0..ticks {
        sim.tick().unwrap();
        events.extend(explainer.observe(&mut sim));
    }
    events.extend(explainer.finish(&sim).map_err(|error| error.to_string())?);
    Ok(events.iter().map(|event| format!("{}: {event}", event.when())).collect())
}

#[test]
fn a_spawned_actor_is_followed_from_birth_to_death_with_its_repeats_folded() {
    let ages = r#"range.ron:10:21  (when: Always, do: [Add("age", 1)])"#;
    let expected = [
        r#"tick 10: shot appears at (0, 0), facing East, in state "main" of range.ron:7:17"#,
        "ticks 12-16: steps East (3 times), to (3, 0)",
        r#"ticks 11-17: changes "age" to 7"#,
        &format!("ticks 11-18: fires the rule at {ages}"),
        r#"tick 18: tries East, but "wall" stops it"#,
        "tick 18: fires the rule at range.ron:10:58  (when: Blocked, do: [Despawn])",
        "tick 18: is gone",
    ];
    assert_eq!(explain("shot", 30).unwrap(), expected);
}

#[test]
fn an_actor_that_never_comes_is_an_error() {
    assert!(explain("shoot", 30).unwrap_err().contains("did you mean `shot`?"));
    assert!(explain("shot", 9).unwrap_err().contains("there was no actor `shot` by tick 9"));
}

#[test]
fn a_move_ends_where_it_did_and_a_teleport_is_told_apart() {
    let rule = "rules: [(when: Moved, do: [Teleport(Cell(3, 0)), Teleport(Cell(5, 0))])]";
    let told = explain_fields(&format!("move: Step(speed: 10), {rule}"), 1);
    assert!(
        told.contains("steps East, to (1, 0)\n") && told.ends_with("is put at (5, 0)"),
        "{told}"
    );
    assert!(!told.contains("height") && !told.contains("times"), "{told}");

    let told = explain_fields(&format!("body: Upright, move: Velocity(speed: 5), {rule}"), 1);
    assert!(told.contains("drives East, to (0.5, 0), speed 5\n"), "{told}");

    let home = "move: Step(speed: 10), rules: [(when: Moved, do: [Teleport(Home)])]";
    let told = explain_fields(home, 3);
    assert!(told.contains("ticks 1-3: steps East, to (1, 0)"), "{told}");
    assert!(told.contains("ticks 1-3: is put at (0, 0)"), "{told}");
}

#[test]
fn a_script_of_one_stage_tells_each_restart() {
    let script =
        r#"params: {"n": 0}, script: [(do: [Turn(Right), Add("n", 1)], until: After(0.5))]"#;
    let told = explain_fields(script, 15);
    for (tick, facing, count) in [(5, "West", 2), (10, "North", 3), (15, "East", 4)] {
        for what in [
            "starts the stage",
            &format!("now faces {facing}"),
            &format!("changes \"n\" to {count}"),
        ] {
            assert!(told.contains(&format!("tick {tick}: {what}")), "{told}");
        }
    }
    assert!(!explain_fields("move: Step(speed: 1)", 15).contains("stage"));
}

#[test]
fn a_turn_that_undoes_a_steps_turn_is_told() {
    let fields = r#"move: Step(speed: 10, heading: East),
        states: {"a": (enter: [Turn(Left)])}, rules: [(when: Moved, do: [Turn(Left)])]"#;
    assert!(explain_fields(fields, 2).contains("ticks 1-2: now faces North"));
}

#[test]
fn knocks_pushes_and_attachments_are_told() {
    let knocked = r#"states: {"main": (enter: [Knock(heading: West, by: 1, over: 0.1)])}"#;
    let told = explain_fields(knocked, 1);
    assert!(told.contains("is knocked West; tries West"), "{told}");
    let told = explain_fields("body: Upright, move: Attach(Player)", 1);
    assert!(told.contains("the target of its `Attach` is missing"), "{told}");

    let level = r#"(map: ["ab."], tick_rate: 10, legend: { 'a': (behaviour: "a"), 'b': (behaviour: "b") },
        behaviours: { "a": (move: Step(speed: 10, pushes: ["crate"])), "b": (tags: ["crate"]) })"#;
    for (actor, words) in
        [("a", r#"pushes "crate"; steps East"#), ("b", "is pushed East, to (2, 0)")]
    {
        let told = explain_in(level, actor, 1).unwrap().join("\n");
        assert!(told.contains(words), "{told}");
    }
}

#[test]
fn a_formulas_missing_target_is_told() {
    for (fields, told) in [
        (r#"move: Step(speed: "x(Player)")"#, "stands, since a formula's target is missing"),
        (r#"body: Ball, move: Force(force: "x(Player)")"#, "stands, since a formula's target"),
        (r#"rules: [(when: Always, do: [Grow("x(Player)")])]"#, "skips an action, since"),
    ] {
        let text = explain_fields(fields, 2);
        assert!(text.contains(told), "{text}");
    }
}

#[test]
fn giving_way_is_told_with_to_whom() {
    let level = r####"(map: ["##.##", "a.b.."], tick_rate: 10,
        legend: {'a': (behaviour: "a"), 'b': (behaviour: "b")},
        behaviours: {
            "a": (move: Step(speed: 10, heading: Path(Cell(4, 1)))),
            "b": (move: Step(speed: 10, heading: Path(Home))),
        })"####;
    let told = explain_in(level, "b", 4).unwrap().join("\n");
    assert!(told.contains("tick 2: gives way to a; steps North, to (2, 0)"), "{told}");
}

#[test]
fn a_param_that_changes_on_every_tick_gets_one_line_whatever_else_happens() {
    let fields = r#"params: {"fuel": 100}, move: Step(speed: 5),
        rules: [(when: Always, do: [Add("fuel", -1)]), (when: Blocked, do: [Turn(Back)])]"#;
    let told = explain_fields(fields, 60);
    assert_eq!(told.matches("now faces").count(), 6, "{told}");
    assert_eq!((told.matches("changes").count(), told.matches("Always").count()), (1, 1), "{told}");
    assert!(told.contains(r#"ticks 1-60: changes "fuel" to 40"#), "{told}");
}

#[test]
fn a_range_of_ticks_starts_with_how_the_actor_stood() {
    let told = explain_between(RANGE, "shot", 14, 15).unwrap();
    assert!(told[0].starts_with("tick 13: shot is at (1, 0)"), "{told:?}");
    assert!(told.contains(&"tick 14: steps East, to (2, 0)".into()), "{told:?}");
    assert!(told.contains(&r#"ticks 14-15: changes "age" to 5"#.into()), "{told:?}");
    assert!(
        explain_between(RANGE, "shot", 25, 30).unwrap_err().contains("was gone before tick 25")
    );
    assert!(explain_between(RANGE, "gun", 25, 9).unwrap_err().contains("ended on tick 9"));
}

#[test]
fn a_bomb_tells_what_set_it_off_and_what_it_left() {
    let level = r#"(map: ["bs"], tick_rate: 10, legend: {'b': (behaviour: "bomb"), 's': (behaviour: "spark")}, behaviours: {
        "spark": (tags: ["flame"], blocked_by: [], move: Step(speed: 5, heading: West)),
        "bomb": (rules: [(when: Touches("flame"), do: [Spawn(behaviour: "spark", count: 4), Despawn])]),
    })"#;
    let told = explain_in(level, "bomb", 3).unwrap().join("\n");
    for words in [r#"touches "flame""#, r#"spawns "spark": spark#2 and 3 more"#, "is gone"] {
        assert!(told.contains(words), "{told}");
    }
}
