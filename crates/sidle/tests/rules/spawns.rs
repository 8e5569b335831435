//! Spawns and their parents, touchers, told signals, tails' touches and routes.

use sidle::{Ends, Snapshot};

use crate::scene::{Scene, assert_near, counter, drawn, level};

const RUNS: &str = "move: Step(speed: 10)";

/// A scene whose legend also has behaviours that aren't on its map.
fn with_routes(rows: &str, actors: &[(char, &str)]) -> Scene {
    Scene::with(rows, actors, r#"tick_rate: 10, routes: {"way": [(0, 0), (1, 0), (2, 0)]}"#)
}

fn entering(actions: &str, fields: &str) -> String {
    format!(r#"(states: {{"only": (enter: [{actions}])}}, {fields})"#)
}

/// Stores the game as text, and takes it up again.
fn store_and_restore(scene: &mut Scene) {
    let hash = scene.sim.hash();
    let stored = serde_json::to_string(&scene.sim.save()).unwrap();
    scene.sim.restore(&serde_json::from_str::<Snapshot>(&stored).unwrap()).unwrap();
    assert_eq!(scene.sim.hash(), hash);
}

const FOLLOWS: &str = "(move: Step(speed: 10, heading: Toward(Parent)))";

#[test]
fn each_spawn_has_its_own_parent() {
    let maker = |x| entering(&format!(r#"Spawn(behaviour: "c", at: Cell({x}, 0))"#), "");
    let mut scene = Scene::new("a.......b", &[('a', &maker(5)), ('b', &maker(3)), ('c', FOLLOWS)]);
    assert_eq!((scene.cell("c"), scene.cell("c#2")), ((5, 0), (3, 0)));
    store_and_restore(&mut scene);
    assert_eq!(scene.run(1).cell("c"), (4, 0));
    assert_eq!(scene.actor("c#2").parent().unwrap().name().to_string(), "b");
}

#[test]
fn an_entry_names_a_parent_and_one_that_has_gone_is_missing() {
    let child = format!(r#"{FOLLOWS}; parent: "p""#);
    let parent = "(rules: [(when: After(0.2), do: [Despawn])])";
    let mut scene = Scene::new("c......p", &[('c', &child), ('p', parent)]);
    assert_eq!(scene.walk("c", 4), [(1, 0), (2, 0), (2, 0), (2, 0)]);
}

#[test]
fn a_first_enter_finds_a_parent_that_is_just_as_new() {
    let a = entering(r#"Spawn(behaviour: "b", at: Cell(2, 0), facing: East)"#, "");
    let b = entering(r#"Spawn(behaviour: "c")"#, "");
    let c = entering("Teleport(Ahead(of: Parent, by: 2))", "");
    assert_eq!(Scene::new("a.....", &[('a', &a), ('b', &b), ('c', &c)]).cell("c"), (4, 0));
}

#[test]
fn a_parent_outlasts_the_closing_up_of_ids_and_a_reload() {
    let litter = r#"Spawn(behaviour: "x", count: 3000)"#;
    let a = entering(&format!(r#"{litter}, Spawn(behaviour: "b"), Spawn(behaviour: "g")"#), "");
    let b = entering(r#"Spawn(behaviour: "c")"#, "");
    let g = entering(r#"Spawn(behaviour: "c"), Despawn"#, "");
    let x = entering("Despawn", "");
    let actors = [('a', &*a), ('b', &b), ('g', &g), ('c', "()"), ('x', &x), ('y', "()")];
    let mut scene = Scene::new(".a", &actors);
    let parents = |scene: &Scene| {
        ["b", "c", "c#2"].map(|it| scene.actor(it).parent().map(|it| it.name().to_string()))
    };
    let expected = [Some("a".into()), Some("b".into()), None];
    assert_eq!(parents(scene.run(2)), expected);
    scene.sim.reload(level(&drawn("ya", &actors, "tick_rate: 10"))).unwrap();
    assert_eq!(parents(scene.run(1)), expected);
}

#[test]
fn a_told_signal_is_heard_by_that_actor_alone() {
    let teller = r#"(rules: [(when: Every(0.3), do: [Tell(Named("a"), "go")])])"#;
    let hearer = counter(r#"All([Signal("go"), Within(range: 3, of: Sender("go"))])"#, "");
    let actors = [('t', teller), ('a', &hearer), ('b', &hearer)];
    let mut scene = Scene::new("tba", &actors);
    store_and_restore(scene.run(3));
    assert_eq!(scene.ticks_counted("a", 4), [4, 7]);
    assert_eq!(scene.count("b"), 0.0);
}

#[test]
fn a_sender_is_the_nearest_of_those_who_told_it_or_told_everyone() {
    let tells = entering(r#"Tell(Named("a"), "go")"#, "");
    let comes = r#"(move: Step(speed: 10, heading: Toward(Sender("go"))))"#;
    let emits = entering(r#"Emit("go")"#, "");
    let mut scene =
        Scene::new("t.ab....e", &[('t', &tells), ('a', comes), ('b', comes), ('e', &emits)]);
    scene.run(1);
    assert_eq!((scene.cell("a"), scene.cell("b")), ((1, 0), (4, 0)));
}

#[test]
fn a_toucher_is_as_it_was_before_move_and_lasts_through_the_next_decide() {
    let shot = format!(
        r#"(tags: ["shot"], blocked_by: [], {RUNS}, rules: [(when: Touches("enemy"), do: [Despawn])])"#
    );
    let flees = r#"(move: Step(speed: 10, heading: Away(Toucher("shot"))))"#;
    let mut scene = Scene::new("s.a...", &[('s', &shot), ('a', flees)]);
    store_and_restore(scene.run(2));
    assert!(scene.sim.actor("s").is_none());
    assert_eq!(scene.walk("a", 2), [(3, 0), (3, 0)]);
}

#[test]
fn the_toucher_is_the_first_in_actor_order_on_any_motor() {
    for shot in [RUNS, "body: Upright, move: Velocity(speed: 10)"] {
        let shot =
            counter(r#"Signal("hit")"#, &format!(r#"tags: ["shot"], blocked_by: [], {shot}"#));
        let west = format!("{shot}; facing: West");
        let mark =
            r#"(rules: [(when: Becomes(Touches("shot")), do: [Tell(Toucher("shot"), "hit")])])"#;
        let mut scene = Scene::new("a.m.b", &[('a', &shot), ('m', mark), ('b', &west)]);
        scene.run(4);
        assert_eq!((scene.count("a"), scene.count("b")), (1.0, 0.0));
    }
}

#[test]
fn a_tail_on_the_grid_feels_who_crosses_it_and_who_bumps_it() {
    let moves_twice = "tail: 2, script: [(move: Step(speed: 10), until: Steps(2)), (move: Stand)]";
    let snake = counter(r#"TailTouches("sword")"#, moves_twice);
    for (blocked_by, ticks) in [("", &[4][..]), (r#""tail""#, &[4, 6][..])] {
        let sword = format!(
            r#"(tags: ["sword"], blocked_by: [{blocked_by}], move: Step(speed: 5)); facing: South"#
        );
        let mut scene = Scene::new(".w. ... s.. ...", &[('s', &snake), ('w', &sword)]);
        // The one that crosses rests on the segment for a tick.
        let expected = if blocked_by.is_empty() { &[4, 5] } else { ticks };
        assert_eq!(scene.ticks_counted("s", 7), expected);
    }
}

#[test]
fn a_tail_is_felt_for_each_pair_of_motors_and_its_head_is_not() {
    let slides = "body: Upright(radius: 0.5), script: [(move: Velocity(speed: 10), until: After(0.2)), (move: Stand)]";
    let steps = "script: [(move: Step(speed: 10), until: Steps(2)), (move: Stand)]";
    for snake in [slides, steps] {
        for sword in
            ["body: Upright(radius: 0.2), move: Velocity(speed: 5)", "move: Step(speed: 5)"]
        {
            let snake = counter(r#"TailTouches("sword")"#, &format!("tail: 2, {snake}"));
            let sword = format!(r#"(tags: ["sword"], blocked_by: [], {sword}); facing: South"#);
            for (top, is_felt) in [(".w..", true), ("..w.", false)] {
                let rows = format!("{top} .... .... s... ....");
                let mut scene = Scene::new(&rows, &[('s', &snake), ('w', &sword)]);
                assert_eq!(scene.run(9).count("s") > 0.0, is_felt, "{snake} {sword} {top}");
            }
        }
    }
}

#[test]
fn a_spawn_and_its_parent_go_on_together_untouched_on_each_pair_of_motors() {
    let motors = [RUNS, "body: Upright, move: Velocity(speed: 10)"];
    for (parent, child) in motors.into_iter().flat_map(|parent| motors.map(|child| (parent, child)))
    {
        let spawns = format!(r#"{parent}, states: {{"only": (enter: [Spawn(behaviour: "c")])}}"#);
        let [p, c] =
            [&*spawns, child].map(|fields| counter(r#"Any([Touches("enemy"), Blocked])"#, fields));
        let mut scene = Scene::new("p.......", &[('p', &p), ('c', &c)]);
        store_and_restore(scene.run(2));
        scene.run(3);
        for name in ["p", "c"] {
            assert_near(scene.at(name), (5.0, 0.0), 1e-3);
            assert_eq!(scene.count(name), 0.0, "{name} of {parent} and {child}");
        }
    }
}

#[test]
fn once_they_have_been_apart_they_collide_and_touch() {
    for (parent, body, goes) in [
        ("Cell", "Cell", "Step"),
        ("Cell", "Upright", "Velocity"),
        ("Upright(mass: 1000000)", "Cell", "Step"),
        ("Upright(mass: 1000000)", "Upright", "Velocity"),
    ] {
        let spawns =
            format!(r#"body: {parent}, states: {{"only": (enter: [Spawn(behaviour: "c")])}}"#);
        let p = counter(r#"Touches("enemy")"#, &spawns);
        let c = format!(
            "(body: {body}, move: {goes}(speed: 10), rules: [(when: Becomes(After(0.3)), do: [Turn(Back)])])"
        );
        let mut scene = Scene::new("..p.....", &[('p', &p), ('c', &c)]);
        assert_eq!(scene.ticks_counted("p", 7), [6, 7], "{parent} and {body}");
        assert!(scene.at("c").x > 2.7, "{parent} and {body}");
    }
}

#[test]
fn others_still_block_a_spawn_that_is_on_its_parent() {
    let p = entering(r#"Spawn(behaviour: "c")"#, "");
    let c = counter(r#"Touches("enemy")"#, RUNS);
    let mut scene = Scene::new("po", &[('p', &p), ('o', "()"), ('c', &c)]);
    assert_eq!((scene.run(2).cell("c"), scene.count("c")), ((0, 0), 2.0));
}

#[test]
fn a_spawn_takes_a_count_a_state_and_a_velocity() {
    let p = entering(r#"Spawn(behaviour: "c", count: 2, state: "b", velocity: (5, 0))"#, "");
    let c = r#"(body: Ball(friction: 0, drag: 0), blocked_by: [], states: {"a": (), "b": ()})"#;
    let mut scene = Scene::new("p....", &[('p', &p), ('c', c)]);
    assert_eq!((scene.sim.actors().count(), scene.state("c#2")), (3, "b"));
    assert_near(scene.run(4).at("c#2"), (2.0, 0.0), 1e-3);
}

#[test]
fn a_spawn_at_a_missing_target_is_not_made_and_one_off_the_map_is_put_on_it() {
    let p = entering(
        r#"Spawn(behaviour: "c", at: Remembered), Spawn(behaviour: "c", at: Cell(9000000, 0))"#,
        "",
    );
    let scene = Scene::new("p...", &[('p', &p), ('c', "()")]);
    assert_eq!((scene.sim.actors().count(), scene.cell("c")), (2, (3, 0)));
}

#[test]
fn a_huge_count_is_the_limits_error_and_makes_nothing() {
    let p = r#"(rules: [(when: Always, do: [Spawn(behaviour: "p", count: 9000000000)])])"#;
    let mut scene = Scene::new("p", &[('p', p)]);
    let error = scene.sim.tick().unwrap_err().to_string();
    assert!(error.contains("on tick 1, `Spawn` made too many actors"), "{error}");
    assert_eq!(scene.sim.actors().count(), 1);
}

#[test]
fn a_route_loops_bounces_or_stops_for_an_entry_a_spawn_and_a_hosts_actor() {
    let hops = "(blocked_by: [], rules: [(when: Always, do: [NextWaypoint, Teleport(Waypoint)])])";
    for (ends, columns) in [
        (Ends::Loop, [1, 2, 0, 1, 2, 0]),
        (Ends::Bounce, [1, 2, 1, 0, 1, 2]),
        (Ends::Stop, [1, 2, 2, 2, 2, 2]),
    ] {
        let hops = hops.replace("(blocked_by", "(tags: [], blocked_by");
        let entry = format!(r#"{hops}; route: "way", ends: {ends:?}"#);
        let maker = |route| {
            entering(
                &format!(r#"Spawn(behaviour: "h", route: {route}, ends: {ends:?})"#),
                "tags: []",
            )
        };
        let mut hosted = with_routes("...", &[('h', &hops)]);
        let new = hosted.sim.library().actor("h").unwrap().on_route("way").unwrap().ends(ends);
        hosted.sim.world_mut().spawn(new);
        for mut scene in [
            with_routes("h..", &[('h', &entry)]),
            with_routes("m..", &[('m', &maker(r#""way""#)), ('h', &hops)]),
            with_routes("m..", &[('m', &maker("[(0, 0), (1, 0), (2, 0)]")), ('h', &hops)]),
            hosted,
        ] {
            let mut cells = scene.walk("h", 3);
            store_and_restore(&mut scene);
            cells.extend(scene.walk("h", 3));
            assert_eq!(cells, columns.map(|x| (x, 0)), "{ends:?}");
        }
    }
}

#[test]
fn each_of_a_count_reads_its_fields_afresh_with_its_index() {
    let ring = r#"Spawn(behaviour: "c", count: "2 * 2", facing: Rotate(North, "index * 90"),
        at: Offset(heading: Rotate(North, "index * 90"), by: 1), params: {"n": "index + count('shot')"})"#;
    let c = r#"(tags: ["shot"], params: {"n": 0}, move: Step(speed: 10))"#;
    let mut scene =
        Scene::new("..... ..... ..p.. ..... .....", &[('p', &entering(ring, "")), ('c', c)]);
    scene.run(1);
    let names = ["c", "c#2", "c#3", "c#4"];
    assert_eq!(names.map(|name| scene.cell(name)), [(2, 0), (4, 2), (2, 4), (0, 2)]);
    assert_eq!(names.map(|name| scene.count(name)), [0.0, 2.0, 4.0, 6.0]);
}

#[test]
fn a_touchers_params_and_speed_outlast_it() {
    let shot = r#"(tags: ["shot"], body: Upright, params: {"damage": 1}, move: Velocity(speed: 10),
        rules: [(when: Touches("enemy"), do: [Set("damage", 0), Despawn])]); params: {"damage": 3}"#;
    let hurt = r#"(params: {"n": 0},
        move: Step(speed: 10, heading: Toward(Offset(x: "param(Toucher('shot'), 'damage')"))),
        rules: [(when: Touches("shot"), do: [Add("n", "param(Toucher('shot'), 'damage') * speed(Toucher('shot'))")])])"#;
    let mut scene = Scene::new("s.a...", &[('s', shot), ('a', hurt)]);
    store_and_restore(scene.run(2));
    assert_eq!((scene.sim.actors().count(), scene.count("a")), (1, 30.0));
    assert_eq!(scene.walk("a", 2), [(3, 0), (3, 0)]);
}

#[test]
fn a_spawn_reads_the_params_of_a_parent_that_is_leaving_or_just_as_new() {
    let halves = r#"params: {"n": 8}, states: {"only": (enter: [
        Set("n", "param(Parent, 'n') / 2"), Spawn(behaviour: "s", count: "n > 1"),
    ])}"#;
    let first = entering(r#"Spawn(behaviour: "s"), Despawn"#, r#"params: {"n": 8}"#);
    let scene = Scene::new("f", &[('f', &first), ('s', &format!("({halves})"))]);
    assert_eq!(["s", "s#2", "s#3"].map(|name| scene.count(name)), [4.0, 2.0, 1.0]);
}

#[test]
fn following_a_spawned_patrol_changes_nothing() {
    let maker = r#"(rules: [(when: Becomes(Always), do: [Spawn(behaviour: "patrol_clockwise", at: Cell(2, 0))])])"#;
    let [mut plain, mut followed] = [(); 2].map(|()| Scene::new("m... ....", &[('m', maker)]));
    let patrol = followed.run(1).sim.actors().nth(1).map(|actor| actor.entity());
    assert!(patrol.is_some());
    followed.sim.follow(patrol);
    assert_eq!(plain.run(31).sim.hash(), followed.run(30).sim.hash());
}
