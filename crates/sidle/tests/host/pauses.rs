use sidle::check_rollback;
use sidle::prelude::*;

use crate::{BUSY, level, run, sim};

fn entity(sim: &Sim, name: &str) -> Entity {
    sim.actor(name).unwrap().entity()
}

fn at(sim: &Sim, name: &str) -> Vec2 {
    sim.actor(name).unwrap().pose().at
}

#[test]
fn an_actor_goes_on_after_a_pause_as_if_no_time_had_passed() {
    for behaviour in [
        "(move: Step(speed: 3), rules: [(when: Blocked, do: [Turn(Right)])])",
        r#"(move: Step(speed: "4 + age * 5", heading: Wander, diagonal: true), tail: 2, blocked_by: ["wall"])"#,
        r#"(body: Ball, move: Force(force: "5 + age", heading: Wander), rules: [(when: Every(0.3), do: [Jump(3)])])"#,
        "(body: Box, move: Velocity(speed: 3), rules: [(when: Every(0.3), do: [Jump(6), Turn(Back)])])",
        "(body: Upright, rules: [(when: Every(0.2), do: [Knock(heading: Random, by: 1, over: 0.15)])])",
    ] {
        let text = format!(
            r#"(map: [".....", "..a..", "....."], legend: {{ 'a': (behaviour: "a") }}, behaviours: {{ "a": {behaviour} }})"#
        );
        let (mut steady, mut paused) = (sim(&text), sim(&text));
        let actor = entity(&paused, "a");
        for round in 0..12 {
            assert_eq!(run(&mut paused, 7), run(&mut steady, 7), "{behaviour} {round}");
            paused.entity_mut(actor).insert(Paused);
            let (pose, hash) = (paused.view(actor).unwrap().pose(), paused.state_hash());
            assert_eq!(run(&mut paused, 3), [hash; 3], "{behaviour} {round}");
            match round % 4 {
                0 => paused
                    .restore(
                        &serde_json::from_value(serde_json::to_value(paused.save()).unwrap())
                            .unwrap(),
                    )
                    .unwrap(),
                1 => paused.reload_level(level(&text)).unwrap(),
                2 => check_rollback(&mut paused, 3, 2).unwrap(),
                _ => paused.drop_caches(),
            }
            run(&mut paused, 2);
            assert_eq!(paused.view(actor).unwrap().smooth_pose(0.3), pose);
            paused.entity_mut(actor).remove::<Paused>();
        }
    }
}

#[test]
fn a_paused_actor_still_blocks_and_is_touched_but_feels_nothing() {
    let moves = [
        ("Cell", "Step(speed: 10)"),
        ("Upright", "Velocity(speed: 10)"),
        ("Upright", "Velocity(speed: 900)"),
        ("Box", "Velocity(speed: 10)"),
        ("Box", "Velocity(speed: 900)"),
    ];
    for ((body, go), still) in
        moves.into_iter().flat_map(|it| [(it, "Cell"), (it, "Upright"), (it, "Box")])
    {
        let mut sim = sim(&format!(
            r#"(map: ["a..............b...."], legend: {{ 'a': (behaviour: "a"), 'b': (behaviour: "b") }}, behaviours: {{
                "a": (body: {body}, tags: ["a"], blocked_by: ["b"], move: {go}, states: {{ "on": (rules: [(when: Touches("b"), goto: "met")]), "met": () }}),
                "b": (body: {still}, tags: ["b"], blocked_by: ["a"], rules: [(when: Touches("a"), do: [Despawn])]),
            }})"#
        ));
        let sleeper = entity(&sim, "b");
        sim.entity_mut(sleeper).insert(Paused);
        run(&mut sim, 100);
        assert!((13.9..14.3).contains(&at(&sim, "a").x), "{go} {still}: {}", at(&sim, "a"));
        assert_eq!(
            (&*sim.actor("a").unwrap().state().name, at(&sim, "b").x),
            ("met", 15.0),
            "{body} {go} {still}"
        );

        sim.set_pose(sleeper, Pose::at(18.0, 0.0));
        run(&mut sim, 30);
        assert!((16.9..17.3).contains(&at(&sim, "a").x), "{go} {still}: {}", at(&sim, "a"));
        sim.despawn(sleeper);
        run(&mut sim, 30);
        assert!(at(&sim, "a").x >= 19.0);
    }
}

#[test]
fn a_body_that_is_shoved_stops_at_a_paused_one() {
    for speed in [5, 60, 150] {
        let mut sim = sim(&format!(
            r#"(map: ["a.......b.c........."], legend: {{ 'a': (behaviour: "a"), 'b': (behaviour: "b"), 'c': (behaviour: "b") }},
            behaviours: {{ "a": (body: Upright(mass: 50), move: Velocity(speed: {speed})), "b": (body: Upright) }})"#
        ));
        let sleeper = entity(&sim, "b#2");
        sim.entity_mut(sleeper).insert(Paused);
        for _ in 0..120 {
            run(&mut sim, 1);
            assert!(at(&sim, "b").x < 9.5, "{speed}: {}", at(&sim, "b"));
        }
        assert!(at(&sim, "b").x > 9.0, "{speed}: {}", at(&sim, "b"));
    }
}

#[test]
fn a_box_lands_on_a_paused_one_from_far_above_and_falls_when_that_goes() {
    let rows = [vec!["a"], vec!["."; 38], vec!["b", ".", ".", "."]].concat();
    for height in [0.9, 20.0] {
        let mut sim = sim(&format!(
            r#"(map: {rows:?}, legend: {{ 'a': (behaviour: "a"), 'b': (behaviour: "b") }},
            behaviours: {{ "a": (body: Box(gravity: 400, max_fall: 400)), "b": (body: Box(height: {height})) }})"#
        ));
        let sleeper = entity(&sim, "b");
        sim.entity_mut(sleeper).insert(Paused);
        run(&mut sim, 50);
        assert!((at(&sim, "a").y + height - 39.0).abs() < 0.01, "{}", at(&sim, "a"));
        assert_eq!(at(&sim, "b").y, 39.0);
        sim.despawn(sleeper);
        run(&mut sim, 50);
        assert!((at(&sim, "a").y - 42.0).abs() < 0.01, "{}", at(&sim, "a"));
    }
}

#[test]
fn those_on_a_path_go_round_a_paused_actor() {
    for (body, go) in [("Cell", "Step"), ("Upright", "Velocity")] {
        let mut sim = sim(&format!(
            r#"(map: [".......", "a..a...", "......."], legend: {{ 'a': (behaviour: "a") }}, behaviours: {{
                "a": (body: {body}, blocked_by: ["wall", "enemy"], move: {go}(speed: 5, heading: Path(Cell(6, 1)))),
            }})"#
        ));
        let sleeper = entity(&sim, "a#2");
        sim.entity_mut(sleeper).insert(Paused);
        run(&mut sim, 120);
        assert!(at(&sim, "a").distance(Vec2::new(6.0, 1.0)) < 0.1, "{body}: {}", at(&sim, "a"));
        assert_eq!(at(&sim, "a#2"), Vec2::new(3.0, 1.0));
    }
}

#[test]
fn commands_reach_a_paused_actor_and_leave_it_paused() {
    let mut sim = sim(
        r#"(map: ["a......"], legend: { 'a': (behaviour: "a") }, behaviours: { "a": (params: { "speed": 1 },
        states: { "idle": (), "go": (enter: [Teleport(Cell(2, 0))], move: Step(speed: "speed")) }) })"#,
    );
    let actor = entity(&sim, "a");
    sim.entity_mut(actor).insert(Paused);
    run(&mut sim, 2);
    sim.entity_mut(actor).set_param("speed", 50).goto("go");
    run(&mut sim, 5);
    assert!(at(&sim, "a").x == 2.0 && sim.view(actor).unwrap().is_paused());
    sim.set_tile(IVec2::new(2, 0), Tile::WALL).set_tile(IVec2::X, Tile::WALL);
    run(&mut sim, 5);
    assert!(at(&sim, "a").x == 3.0 && sim.view(actor).unwrap().is_paused());
    sim.entity_mut(actor).remove::<Paused>();
    run(&mut sim, 2);
    assert_eq!(at(&sim, "a").x, 5.0);
}

#[test]
fn pauses_and_knocks_at_random_play_the_same_after_any_rewind() {
    let meddle = |sim: &mut Sim| {
        let mut stream = sidle::format::Stream::new(sim.run().tick().into(), "host", 1);
        let actors = Vec::from_iter(sim.actors().map(|actor| actor.entity()));
        let (mut actor, other) = (sim.entity_mut(actors[stream.below(actors.len())]), actors[0]);
        match stream.below(5) {
            0 => actor.insert(Paused),
            1 => actor.knock(Vec2::new(1.0, -2.0), 0.1),
            2 => actor.insert(Focus(other)),
            _ => actor.remove::<(Paused, Focus)>(),
        };
    };
    let play = |sim: &mut Sim| {
        Vec::from_iter((0..10).map(|_| (run(sim, 1), meddle(sim), sim.state_hash()).2))
    };
    let (mut game, mut other) = (sim(BUSY), sim(BUSY));
    for _ in 0..15 {
        let saved = game.save();
        let expected = play(&mut game);
        other
            .restore(&serde_json::from_value(serde_json::to_value(&saved).unwrap()).unwrap())
            .unwrap();
        game.restore(&saved).unwrap();
        assert_eq!([play(&mut game), play(&mut other)], [expected.clone(), expected]);
    }
}

#[test]
fn a_command_finds_a_paused_actor_no_older() {
    let mut sim = sim(r#"(map: ["a"], legend: { 'a': (behaviour: "a") }, behaviours: {
        "a": (params: { "x": 0 }, states: { "idle": (), "note": (enter: [Set("x", "age")]) }),
    })"#);
    let actor = entity(&sim, "a");
    run(&mut sim, 10);
    sim.entity_mut(actor).insert(Paused);
    run(&mut sim, 90);
    sim.goto(actor, "note");
    run(&mut sim, 1);
    assert_eq!(sim.view(actor).unwrap().param("x"), Some(0.2));
}

/// One that walks at a stone, which is changed on the way.
#[test]
fn a_changed_body_is_met_alike_after_a_restore() {
    type Change = fn(&mut Sim, Entity);
    let changes: [Change; 3] = [
        |sim, stone| _ = sim.set_param(stone, "own", 0.5),
        |sim, stone| _ = sim.set_param(stone, "all", 0.5),
        |sim, _| {
            let rise = *sim.library().map().tile(IVec2::ZERO).unwrap();
            sim.set_tile(IVec2::new(4, 1), rise);
        },
    ];
    let text = r#"(map: ["^.......", "w...s...", "........"], tiles: { '^': (height: 2) },
        legend: { 'w': (behaviour: "walker"), 's': (behaviour: "stone") }, behaviours: {
        "walker": (body: Upright, move: Velocity(speed: 3, heading: Path(Cell(7, 1)))),
        "stone": (params: { "own": 0 }, shared: { "all": 0 }, body: Upright(radius: "0.3 + own + all")),
    })"#;
    for (index, change) in changes.into_iter().enumerate() {
        for is_paused in [true, false] {
            let mut sim = sim(text);
            let stone = entity(&sim, "stone");
            if is_paused {
                sim.entity_mut(stone).insert(Paused);
            }
            run(&mut sim, 20);
            change(&mut sim, stone);
            run(&mut sim, 1);
            let (saved, live) = (sim.save(), run(&mut sim, 60));
            sim.restore(&saved).unwrap();
            assert_eq!(run(&mut sim, 60), live, "change {index}, paused {is_paused}");
        }
    }
}
