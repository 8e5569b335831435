//! `Rotate`, `Offset`, `Spot`, a wide `Sees`, and what `Me` is to an action.

use std::collections::BTreeSet;

use sidle::Compass::*;

use crate::scene::*;

fn doer(actions: &str, fields: &str) -> String {
    format!("(rules: [(when: Always, do: [{actions}])], {fields})")
}

/// Where `a` is once it has teleported to a target.
fn landing(rows: &str, target: &str) -> (i32, i32) {
    let a = doer(&format!("Teleport({target})"), "");
    Scene::new(rows, &[('a', &a), ('p', PLAYER), ('e', "()")]).run(1).cell("a")
}

#[test]
fn a_body_goes_at_any_angle() {
    let a = "(body: Upright, move: Velocity(speed: 10, heading: Rotate(North, 120)))";
    assert_near(Scene::new("... .a. ...", &[('a', a)]).run(1).at("a"), (1.866, 1.5), 1e-3);
}

#[test]
fn a_step_takes_the_nearest_direction_that_it_may() {
    let cases = [
        ("Rotate(North, 44)", false, (1, 0)),
        ("Rotate(North, 46)", false, (2, 1)),
        ("Rotate(North, 44)", true, (2, 0)),
        ("Rotate(Forward, -450)", false, (1, 0)),
        ("Rotate(Rotate(North, 30), 30)", false, (2, 1)),
        // The player is at 117 degrees.
        ("Rotate(Toward(Player), 25)", false, (1, 2)),
        ("Rotate(FirstFree([North, East]), 180)", false, (1, 2)),
    ];
    for (heading, diagonal, cell) in cases {
        let a = format!("(move: Step(speed: 10, heading: {heading}, diagonal: {diagonal}))");
        let mut scene = Scene::new(".... .a.. ...p", &[('a', &a), ('p', PLAYER)]);
        assert_eq!(scene.run(1).cell("a"), cell, "{heading}");
    }
    let mut scene = Scene::new("a", &[('a', &doer("Face(Rotate(Forward, 45))", ""))]);
    assert_eq!([(); 2].map(|()| scene.run(1).facing("a")), [SouthEast, South]);
}

#[test]
fn an_offset_goes_along_the_readers_heading() {
    let rows = "a.... ..... ..p.. .....";
    assert_eq!(landing(rows, "Offset(x: 1, y: 2)"), (1, 2));
    assert_eq!(landing(rows, "Offset(by: 3)"), (3, 0));
    assert_eq!(landing(rows, "Offset(of: Player, y: 1, heading: Left, by: 2)"), (2, 1));
    assert_eq!(landing(rows, "Offset(of: Player, heading: Toward(Player), by: 1.4)"), (3, 3));
    assert_eq!(landing(rows, "Offset(heading: Path(Cell(0, 3)), by: 2)"), (0, 2));
    assert_eq!(landing(rows, r#"Offset(x: 1, heading: Toward(Nearest("enemy")), by: 1)"#), (0, 0));
}

#[test]
fn me_is_the_actor_as_earlier_actions_left_it() {
    let a = doer("Teleport(Offset(by: 2)), Turn(Right), Teleport(Ahead(of: Me, by: 1))", "");
    assert_eq!(Scene::new("a.. ...", &[('a', &a)]).run(1).cell("a"), (2, 1));
}

#[test]
fn a_spot_is_the_nearest_free_cell_in_reading_order() {
    assert_eq!(landing("a.... ..p.. .....", "Spot(near: Player, range: 3, beyond: 1)"), (2, 0));
    assert_eq!(landing("a.#.. .ep.. .....", "Spot(near: Player, range: 3, beyond: 1)"), (3, 1));
    assert_eq!(landing("a.... ..p.. .....", "Spot(near: Player, range: 2, beyond: 2)"), (0, 1));
    assert_eq!(landing("a###p", "Spot(near: Cell(2, 0), range: 1)"), (0, 0));
    assert_eq!(landing("a...........", "Spot(range: 9000000000, beyond: 9.5)"), (10, 0));
}

#[test]
fn a_spot_is_judged_as_if_the_actor_stood_there() {
    let rows = "p.... ...#. a....";
    let cover = "Spot(range: 9, where: Not(Sees(range: 9)))";
    assert_eq!(landing(rows, cover), (4, 2));
    assert_eq!(landing(rows, r#"Spot(range: 4, least: "-distance(Player)")"#), (4, 2));
    assert_eq!(landing(rows, r#"Spot(range: 9, where: Is("x(Me) == 2"), least: 1)"#), (2, 0));
    let burrow = "Spot(near: Player, range: 2, beyond: 2, where: CanReach(Player))";
    assert_eq!(landing("a.#p..", burrow), (5, 0));

    // Once it is in cover, its own cell is the nearest.
    let a = format!("(move: Step(speed: 10, heading: Path({cover})))");
    let mut scene = Scene::new("p#. ... a..", &[('a', &a), ('p', PLAYER)]);
    let hidden = scene.run(4).cell("a");
    assert_eq!((hidden, scene.run(1).cell("a")), ((2, 1), (2, 1)));
}

#[test]
fn a_path_may_lead_to_a_spot_that_asks_for_paths() {
    let spot = "Spot(near: Player, range: 1, beyond: 1, where: CanReach(Home))";
    let a = format!("(move: Step(speed: 10, heading: Path({spot})))");
    let mut scene = Scene::new("a...p", &[('a', &a), ('p', PLAYER)]);
    assert_eq!(scene.run(5).cell("a"), (3, 0));
}

#[test]
fn a_spot_draws_afresh_for_each_cell_each_time() {
    let a = doer(r#"Teleport(Spot(near: Home, range: 1, least: "random(0, 1)"))"#, "");
    let cells = Scene::new("... .a. .#.", &[('a', &a)]).walk("a", 60);
    assert_eq!(BTreeSet::from_iter(cells), [(1, 0), (0, 1), (1, 1), (2, 1)].into());
}

#[test]
fn the_levels_player_may_be_worked_out_from_the_usual_one() {
    let a = doer("Teleport(Player)", "") + r#"; player: Cell("x(Player) - 1", 0)"#;
    assert_eq!(Scene::new("a..p", &[('a', &a), ('p', PLAYER)]).run(1).cell("a"), (2, 0));
}

#[test]
fn a_wide_sight_needs_room_beside_the_line() {
    let sees = |rows: &str, width: f32| {
        let a = counter(&format!("Sees(range: 9, width: {width})"), "");
        Scene::new(rows, &[('a', &a), ('p', PLAYER)]).run(1).count("a") == 1.0
    };
    assert!(sees("..#.. a...p ..#..", 1.0));
    assert!(!sees("..#.. a...p .....", 1.1));
    assert!(sees("a#. ... ..p", 0.0));
    assert!(!sees("a#. ... ..p", 0.1));
    // The corner at (1.5, 0.5) is 0.707 from the line.
    assert!(sees("a.# ... ..p", 1.4));
    assert!(!sees("a.# ... ..p", 1.5));
    assert!(!sees("a.# ... ..p", 9e9));
}

#[test]
fn a_spots_ring_crosses_the_edge_of_a_map_that_wraps() {
    let hopper = "(rules: [(when: Always, do: [Teleport(Spot(beyond: 2, range: 2))])])";
    for (more, cell) in [("wrap: true", (5, 0)), ("", (0, 0))] {
        assert_eq!(Scene::with("a.#....", &[('a', hopper)], more).run(1).cell("a"), cell);
    }
}
