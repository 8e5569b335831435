//! `Attach`.

use sidle::format::MemoryFiles;
use sidle::{Compass, Loader, Vec2};

use crate::scene::{PLAYER, Scene, assert_near, counter, drawn};

const RUNNER: &str = "(body: Upright, move: Velocity(speed: 8))";

fn behind(name: char) -> String {
    format!(r#"(body: Upright, move: Attach(Offset(of: Named("{name}"), x: -1)))"#)
}

#[test]
fn a_chain_has_no_lag_in_any_actor_order() {
    let (b, c, d) = (behind('a'), behind('b'), behind('c'));
    for rows in ["dcba.....#", "...a.....# ..b....... .c........ d........."] {
        for (head, end) in [(RUNNER, 8.1), ("(move: Step(speed: 10))", 8.0)] {
            let mut scene = Scene::new(rows, &[('a', head), ('b', &b), ('c', &c), ('d', &d)]);
            // The last ticks find the head against the wall.
            for _ in 0..10 {
                let head = scene.run(1).at("a");
                for (name, gap) in [("b", 1.0), ("c", 2.0), ("d", 3.0)] {
                    assert_near(scene.at(name), (head.x - gap, 0.0), 1e-5);
                }
            }
            assert_near(scene.at("a"), (end, 0.0), 1e-3);
        }
    }
}

#[test]
fn the_nearest_is_followed_where_it_is_now() {
    let link = |tag, own| {
        format!(
            r#"(body: Upright, tags: ["{own}"], move: Attach(Offset(of: Nearest("{tag}"), x: -1)))"#
        )
    };
    let actors = [('a', RUNNER), ('b', &link("enemy", "b")), ('c', &link("b", "c"))];
    assert_near(Scene::new("cba...", &actors).run(2).at("c"), (1.6, 0.0), 1e-5);
}

#[test]
fn satellites_keep_their_places_round_a_moving_parent() {
    let satellite = r#"(body: Upright(radius: 0.2), params: {"phase": 0},
        move: Attach(Offset(of: Parent, heading: Rotate(North, "phase + 90 * time"), by: 2), face: South))"#;
    let boss = r#"(body: Upright, move: Velocity(speed: 3), states: {"main": (enter: [
        Spawn(behaviour: "s", count: 4, params: {"phase": "90 * index"}),
    ])})"#;
    let rows = "......... ......... ..a...... ......... .........";
    for rate in [10, 60] {
        let mut scene =
            Scene::with(rows, &[('a', boss), ('s', satellite)], &format!("tick_rate: {rate}"));
        assert_near(scene.run(rate).at("a"), (5.0, 2.0), 1e-4);
        for (name, at) in
            [("s", (7.0, 2.0)), ("s#2", (5.0, 4.0)), ("s#3", (3.0, 2.0)), ("s#4", (5.0, 0.0))]
        {
            assert_near(scene.at(name), at, 1e-4);
            assert_eq!(scene.facing(name), Compass::South);
        }
    }
}

#[test]
fn a_spawn_rides_on_its_parent() {
    let rider = "(body: Upright, move: Attach(Parent))";
    for body in ["body: Upright, move: Velocity(speed: 10)", "move: Step(speed: 10)"] {
        let mount = format!(r#"({body}, states: {{"main": (enter: [Spawn(behaviour: "r")])}})"#);
        assert_near(
            Scene::new("a....", &[('a', &mount), ('r', rider)]).run(3).at("r"),
            (3.0, 0.0),
            1e-5,
        );
    }
}

#[test]
fn a_shield_stops_others_but_not_its_bearer() {
    let shield = r#"(body: Upright, move: Attach(Offset(of: Named("a"), x: 0.85)))"#;
    let mut scene = Scene::new("as.....", &[('a', RUNNER), ('s', shield)]);
    assert_near(scene.run(5).at("a"), (4.0, 0.0), 1e-4);
    assert_near(scene.at("s"), (4.85, 0.0), 1e-4);

    let charger = r#"(body: Upright, move: Velocity(speed: 4, heading: West))"#;
    let mut scene = Scene::new("as..c", &[('a', "(body: Upright)"), ('s', shield), ('c', charger)]);
    assert_near(scene.run(20).at("c"), (1.65, 0.0), 0.02);
}

#[test]
fn what_blocks_it_stops_it_and_is_touched() {
    let when = r#"All([Blocked, Not(Arrived), Any([Touches("wall"), Touches("enemy")])])"#;
    let held = counter(when, "body: Upright, move: Attach(Cell(4, 0))");
    for (rows, end) in [("a.#..", 1.1), ("a.b..", 1.1), ("a.u..", 1.2)] {
        let mut scene = Scene::new(rows, &[('a', &held), ('b', "()"), ('u', "(body: Upright)")]);
        assert_eq!(scene.ticks_counted("a", 3), [2, 3], "{rows}");
        assert_near(scene.at("a"), (end, 0.0), 0.02);
    }
}

#[test]
fn it_touches_what_it_passes_in_that_tick() {
    let sweeper = counter(r#"Touches("player")"#, "body: Upright, move: Attach(Cell(4, 0))");
    for player in [PLAYER, r#"(tags: ["player"], blocked_by: [], body: Upright)"#] {
        let mut scene = Scene::new("a.p..", &[('a', &sweeper), ('p', player)]);
        assert_eq!((scene.ticks_counted("a", 3), scene.at("a")), (vec![1], Vec2::new(4.0, 0.0)));
    }
}

#[test]
fn with_no_target_it_stands_and_a_cycle_is_cut_where_it_closes() {
    let orphan = counter("Any([Moved, Blocked])", "body: Upright, move: Attach(Parent)");
    assert_eq!(Scene::new(".a.", &[('a', &orphan)]).run(3).count("a"), 0.0);

    let mut scene = Scene::new(
        "......ab",
        &[
            ('a', &behind('b')),
            ('b', &behind('a').replace("body", "tags: [], blocked_by: [], body")),
        ],
    );
    // `b` goes by where `a` stood, and `a` by where `b` is then.
    assert_eq!([scene.run(1).cell("b"), scene.cell("a")], [(5, 0), (4, 0)]);
}

#[test]
fn a_knock_takes_it_away_for_a_while() {
    let held = r#"(body: Upright, move: Attach(Home), states: {"main": (enter: [Knock(heading: East, by: 2)])})"#;
    assert_eq!(Scene::new("a..", &[('a', held)]).walk("a", 3), [(1, 0), (2, 0), (0, 0)]);
}

#[test]
fn its_arguments_may_be_named_and_errors_keep_their_places() {
    let load = |fields: &str| {
        let text = drawn("a", &[('a', &format!("(\n{fields})"))], "");
        Loader::new(MemoryFiles::default().with("a.ron", text))
            .level("a.ron")
            .map_err(|it| it.to_string())
    };
    for arguments in
        ["Home", "Home,", "target: Home", "Home, face: East", "target: Me, face /* */ : Back,"]
    {
        assert!(load(&format!("body: Upright, move: Attach({arguments})")).is_ok(), "{arguments}");
    }
    let error = |fields| load(fields).err().unwrap();
    assert!(error("move: Attach(Home, face: Esat), body: Upright").contains(":5:26"));
    assert!(error("move: Attach(Home, face: Closest(Me)), body: Upright").contains(":5:26"));
    assert!(error("move: Attach(Home)").contains("needs an `Upright` or `Ball` body"));
}
