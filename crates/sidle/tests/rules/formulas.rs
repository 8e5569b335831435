//! Formulas: what they read, when they draw, and what comes of a missing target.

use std::collections::BTreeSet;

use sidle::{Compass, Input};

use crate::scene::*;

/// A behaviour that sets `n` to a formula on every tick.
fn setter(formula: &str, fields: &str) -> String {
    format!(
        r#"(params: {{"n": -1}}, rules: [(when: Always, do: [Set("n", "{formula}")])], {fields})"#
    )
}

fn counts(scene: &mut Scene, name: &str, ticks: u32) -> Vec<f64> {
    (0..ticks).map(|_| scene.run(1).count(name)).collect()
}

#[test]
fn ten_hits_of_a_tenth_take_exactly_one() {
    let a = r#"(params: {"hp": 1, "n": 0}, rules: [
        (when: Is("hp <= 0"), do: [Add("n", 1)]),
        (when: Is("hp"), do: [Add("hp", "-hp / hp / 10")]),
    ])"#;
    assert_eq!(Scene::new("a", &[('a', a)]).ticks_counted("a", 12), [11, 12]);
}

#[test]
fn a_target_is_measured_from_the_reader() {
    let cases = [
        ("x(Player)", 0.0),
        ("y(Named('p'))", 4.0),
        ("distance(Nearest('player'))", 5.0),
        ("round(angle(Player))", 217.0),
        ("angle(Cell(3, -1)) + angle(Me)", 0.0),
        ("angle(Cell(9, 0))", 90.0),
        ("x(Cell(3.1, 0)) == 3.1", 1.0),
        ("x(Ahead(of: Me, by: 'distance(Player) * 2'))", 13.0),
        ("count('player') + 10 * count('enemy')", 11.0),
        ("param(Player, 'hp') + param(Player, 'none') + param(Home, 'hp')", 7.0),
        ("param(Me, 'n') * 3", -3.0),
        ("dt", 0.1),
    ];
    let player = r#"(tags: ["player"], params: {"hp": 7})"#;
    for (formula, expected) in cases {
        let actors = [('a', &*setter(formula, "")), ('p', player)];
        let mut scene = Scene::new("...a .... .... .... p...", &actors);
        assert_eq!(scene.run(1).count("a"), expected, "{formula}");
    }
}

#[test]
fn a_param_hides_a_built_in_name_but_not_a_function() {
    let a = r#"(params: {"n": 0, "time": 5, "speed": 2, "a - b": 3}, rules: [
        (when: Always, do: [Set("n", "time * speed + speed(Me)"), Add("n", "a - b")]),
    ])"#;
    assert_eq!(Scene::new("a", &[('a', a)]).run(1).count("a"), 13.0);
}

#[test]
fn time_counts_the_present_tick_in_moves_and_rules_alike() {
    let a = r#"(body: Upright, params: {"n": 0}, states: {"go": (
        enter: [Set("n", "time + 100 * age")],
        move: Velocity(speed: "10 * time", heading: East),
        rules: [(when: Is("time == 0.3"), goto: "go")],
    )})"#;
    let mut scene = Scene::new("a....", &[('a', a)]);
    assert_eq!(scene.count("a"), 0.0);
    for x in [0.1, 0.3, 0.6, 0.7] {
        assert_near(scene.run(1).at("a"), (x, 0.0), 1e-4);
    }
    assert_eq!(scene.count("a"), 30.0);
}

#[test]
fn in_a_script_time_is_the_stages_and_in_its_rules_the_states() {
    let a = r#"(params: {"n": 0, "m": 0}, rules: [(when: Always, do: [Set("m", "time")])],
        script: [(do: [Set("n", "m + time")], until: Is("time >= 0.2"))])"#;
    assert_eq!(counts(&mut Scene::new("a", &[('a', a)]), "a", 4), [0.0, 0.2, 0.2, 0.4]);
}

#[test]
fn a_spawns_age_counts_from_its_birth() {
    let a = r#"(rules: [(when: Becomes(After(0.5)), do: [Spawn(behaviour: "b")])])"#;
    let mut scene = Scene::new("a.", &[('a', a), ('b', &setter("age", ""))]);
    assert_eq!(counts(scene.run(5), "b", 2), [0.1, 0.2]);
}

#[test]
fn a_step_follows_its_formula() {
    let a = r#"(move: Step(speed: "5 + 5 * (x(Me) >= 2)"))"#;
    let cells = Scene::new("a.....", &[('a', a)]).walk("a", 6);
    assert_eq!(Vec::from_iter(cells.iter().map(|cell| cell.0)), [0, 1, 1, 2, 3, 4]);
}

#[test]
fn a_cell_actor_has_a_speed_while_it_keeps_stepping() {
    let player = r#"(tags: ["player"], move: Step(every: 0.2, heading: Input))"#;
    let actors = [('a', &*setter("speed(Player)", "")), ('p', player)];
    let mut scene = Scene::new("p... a...", &actors);
    assert_eq!(counts(scene.send(&[Compass::East.into()]), "a", 4), [0.0, 5.0, 5.0, 5.0]);
    assert_eq!(counts(scene.send(&[Input::Release]), "a", 2), [5.0, 0.0]);
    // One more step, and then the map's edge.
    assert_eq!(counts(scene.send(&[Compass::East.into()]), "a", 3), [5.0, 5.0, 0.0]);

    let runner =
        r#"(tags: ["player"], body: Upright, move: Velocity(speed: 3, heading: SouthEast))"#;
    let actors = [('a', &*setter("speed(Player)", "")), ('p', runner)];
    assert_eq!(Scene::new("p... .... a...", &actors).run(2).count("a"), 3.0);
}

#[test]
fn anothers_param_is_read_as_move_left_it_whoever_acts_first() {
    let player =
        r#"(tags: ["player"], params: {"hp": 0}, rules: [(when: Always, do: [Add("hp", 1)])])"#;
    let reader = setter("param(Player, 'hp')", "");
    let mut scene = Scene::new("apb", &[('a', &reader), ('p', player), ('b', &reader)]);
    assert_eq!((scene.run(3).count("a"), scene.count("b")), (2.0, 2.0));
}

#[test]
fn a_draw_in_an_action_is_made_each_time() {
    let rolls = counts(&mut Scene::new("a", &[('a', &setter("roll(1, 4)", ""))]), "a", 100);
    assert_eq!(
        BTreeSet::from_iter(rolls.iter().map(|roll| roll.to_string())),
        ["1", "2", "3", "4"].map(String::from).into()
    );
    let draws = counts(&mut Scene::new("a", &[('a', &setter("random(2, 3)", ""))]), "a", 400);
    assert!(draws.iter().all(|draw| (2.0..3.0).contains(draw)));
    assert!((draws.iter().sum::<f64>() / 400.0 - 2.5).abs() < 0.05);
}

#[test]
fn any_other_draw_lasts_for_the_state_or_the_stage() {
    let wait = r#"After("roll(1, 4) / 10")"#;
    let by_state =
        format!(r#"states: {{"s": (enter: [Add("n", 1)], rules: [(when: {wait}, goto: "s")])}}"#);
    let by_stage = format!(r#"script: [(do: [Add("n", 1)], until: {wait})]"#);
    for fields in [by_state, by_stage] {
        let a = format!(r#"(params: {{"n": 0}}, {fields})"#);
        let ticks = Scene::new("a", &[('a', &a)]).ticks_counted("a", 10_000);
        // Drawn afresh on each tick, a wait of four would come one time in eleven.
        for wait in 1..=4 {
            let times = ticks.windows(2).filter(|pair| pair[1] - pair[0] == wait).count();
            assert!((850..1150).contains(&times), "{times} of {wait} with {fields}");
        }
    }
}

#[test]
fn two_draws_in_one_formula_differ() {
    let a = counter(r#"Is("random(0, 1) != random(0, 1)")"#, "");
    assert_eq!(Scene::new("a", &[('a', &a)]).run(3).count("a"), 3.0);
}

#[test]
fn with_a_missing_target_a_condition_is_false() {
    let cases = [
        (r#"Is("distance(Player) >= 0")"#, 0.0),
        (r#"Not(Is("x(Player) * 0 + 1"))"#, 1.0),
        (r#"After("0 * x(Player)")"#, 0.0),
        (r#"AtLeast(5, "x(Player)")"#, 0.0),
        (r#"Within(range: 9, of: Cell("x(Player)", 0))"#, 0.0),
        (r#"Free(Rotate(East, "x(Player)"))"#, 0.0),
        (r#"Any([Is("x(Player)"), Always])"#, 1.0),
    ];
    for (condition, expected) in cases {
        let mut scene = Scene::new("a.", &[('a', &counter(condition, ""))]);
        assert_eq!(scene.run(1).count("a"), expected, "{condition}");
    }
}

#[test]
fn with_a_missing_target_an_action_does_nothing_and_the_next_is_done() {
    let a = r#"(params: {"n": 5}, rules: [(when: Always, do: [
        Set("n", "x(Player)"), Grow("1 + x(Player)"), Face(Rotate(South, "x(Player)")),
        Spawn(behaviour: "food", facing: Rotate(North, "angle(Player)")),
        Spawn(behaviour: "a", params: {"n": "x(Player)"}), Add("n", 1),
    ])])"#;
    let mut scene = Scene::new("a.", &[('a', a)]);
    assert_eq!((scene.run(1).count("a"), scene.facing("a")), (6.0, Compass::East));
    assert_eq!((scene.tail("a").len(), scene.sim.actors().count()), (0, 1));
}

#[test]
fn with_a_missing_target_a_move_stands() {
    for fields in [
        r#"move: Step(speed: "10 + x(Player)")"#,
        r#"move: Step(every: "x(Player)")"#,
        r#"move: Step(speed: 10, heading: Rotate(East, "x(Player)"))"#,
        r#"body: Upright, move: Velocity(speed: "1 + x(Player)")"#,
        r#"body: Upright, move: Velocity(speed: 1, turn_rate: "x(Player)")"#,
        r#"body: Ball, move: Force(force: 9, heading: Blend([(1, East), ("x(Player)", South)]))"#,
    ] {
        let mut scene = Scene::new("a...", &[('a', &format!("({fields})"))]);
        assert_eq!(scene.run(5).at("a").x, 0.0, "{fields}");
    }
}

#[test]
fn a_body_a_tail_and_a_climb_may_be_formulas() {
    let a = r#"(body: Upright(radius: "0.1 * count('player') + age / 10"), tail: "count('player') + 1")"#;
    let mut scene = Scene::new("... .a. ..p", &[('a', a), ('p', PLAYER)]);
    let radius = |scene: &Scene| scene.actor("a").body().unwrap().physique.radius;
    assert_eq!((radius(&scene), scene.tail("a").len()), (0.1, 2));
    assert_eq!(radius(scene.run(20)), 0.3);

    let climber = r#"(climb: "time", move: Step(speed: 10))"#;
    let tiles = "tick_rate: 10, tiles: {'^': (height: 0.5)}";
    let mut scene = Scene::with("a^", &[('a', climber)], tiles);
    assert_eq!(scene.ticks_when(6, |scene| scene.cell("a") == (1, 0)), [5, 6]);
}

#[test]
fn touches_are_counted_exactly_also_in_a_deep_stack() {
    for shots in [1, 2, 200] {
        let shot = r#"(tags: ["shot"], blocked_by: [], move: Step(speed: 10))"#;
        let a = setter("touches('shot') + 1000 * touches('player')", "blocked_by: []");
        let entries = r#"(behaviour: "s", at: (0, 0)),"#.repeat(shots);
        let more = format!("tick_rate: 10, actors: [{entries}]");
        let mut scene = Scene::with(".a..", &[('a', &a), ('s', shot)], &more);
        assert_eq!(counts(&mut scene, "a", 2), [shots as f64, 0.0]);

        // They are stopped by it, and so only bump it.
        let shot = shot.replace("[]", r#"["enemy"]"#);
        let mut scene = Scene::with(".a..", &[('a', &a), ('s', &shot)], &more);
        assert_eq!(scene.run(1).count("a"), shots as f64);

        // It bumps into them, and a body overlaps them.
        let still = r#"(tags: ["shot"], blocked_by: [])"#;
        for fields in [
            r#"blocked_by: ["shot"], move: Step(speed: 10, heading: West)"#,
            "blocked_by: [], body: Upright, move: Velocity(speed: 5, heading: West)",
        ] {
            let a = setter("touches('shot')", fields);
            let crowd = r#"(behaviour: "a", at: (1, 0)),"#.repeat(3);
            let more = format!("tick_rate: 10, actors: [{entries} {crowd}]");
            let mut scene = Scene::with("....", &[('a', &a), ('s', still)], &more);
            assert_eq!(scene.run(1).count("a#2"), shots as f64, "{fields}");
        }
    }
}

#[test]
fn two_that_bump_each_other_are_one_touch() {
    let a = setter("touches('enemy')", "move: Step(speed: 10)");
    let b = "(move: Step(speed: 10, heading: West))";
    assert_eq!(Scene::new("ab", &[('a', &a), ('b', b)]).run(1).count("a"), 1.0);
}

#[test]
fn a_duration_that_is_nearly_whole_ticks_is_that_many() {
    let ticks = |behaviour: &str| {
        Scene::with("a...", &[('a', behaviour)], "tick_rate: 60").ticks_counted("a", 81)
    };
    assert_eq!(ticks(&counter(r#"Becomes(After("3 / 60"))"#, "")), [3]);
    assert_eq!(ticks(&counter(r#"Becomes(After("2 / 3"))"#, "")), [40]);
    assert_eq!(ticks(&counter(r#"Every("2 / 3")"#, "")), [40, 80]);
    assert_eq!(ticks(&counter("Moved", r#"move: Step(every: "2 / 3")"#)), [40, 80]);
    assert_eq!(ticks(&counter("Becomes(After(0.0501))", "")), [4]);
}

#[test]
fn a_script_keeps_its_beat_at_any_tick_rate() {
    for stages in [
        r#"(do: [Add("n", 1)], until: After("60 / 130"))"#,
        r#"(do: [Add("n", 1)], until: After(0.003)), (until: Any([Blocked, After("60 / 130 - 0.003")]))"#,
    ] {
        for rate in [7, 50, 60, 144] {
            let a = format!(r#"(params: {{"n": 0}}, script: [{stages}])"#);
            let mut scene = Scene::with("a", &[('a', &a)], &format!("tick_rate: {rate}"));
            assert_eq!(scene.run(60 * rate - 1).count("a"), 130.0, "{rate}");
            assert_eq!(scene.run(2).count("a"), 131.0, "{rate}");
        }
    }
}

#[test]
fn a_stage_that_waited_for_something_else_has_no_time_over() {
    let a = r#"(params: {"n": 0}, script: [
        (until: All([After(0.15), Is("time >= 0.5")])), (until: After(0.25)), (do: [Add("n", 1)], move: Stand),
    ])"#;
    assert_eq!(Scene::new("a", &[('a', a)]).ticks_counted("a", 9), [8]);
}

#[test]
fn a_batch_gives_each_actor_its_own_value() {
    let a = r#"(params: {"n": 0}, rules: [(when: All([Is("x(Me) % 3"), Is("x(Me) % 2 == 0")]), do: [Set("n", 1)])])"#;
    let text = format!(
        r#"(map: ["{}"], legend: {{'a': (behaviour: "a")}}, behaviours: {{"a": {a}}})"#,
        "a".repeat(100)
    );
    let mut scene = Scene { sim: sidle::Sim::new(level(&text)).unwrap() };
    scene.run(1);
    for x in 1..100 {
        assert_eq!(scene.count(&format!("a#{}", x + 1)) == 1.0, x % 3 != 0 && x % 2 == 0, "{x}");
    }
}

#[test]
fn a_speed_holds_for_its_whole_tick_and_one_below_zero_stands() {
    let distance = |speed: &str, tick_rate: u32| {
        let body = format!(r#"(body: Upright, move: Velocity(speed: "{speed}"))"#);
        let mut scene =
            Scene::with("..b.......", &[('b', &body)], &format!("tick_rate: {tick_rate}"));
        scene.run(tick_rate).at("b").x - 2.0
    };
    // The sum of 10 k dt² for k up to 1 / dt is 5 + 5 dt.
    assert!((distance("10 * time", 50) - 5.1).abs() < 1e-4);
    assert!((distance("10 * time", 10) - 5.5).abs() < 1e-4);
    assert_eq!(distance("-time", 50), 0.0);
}
