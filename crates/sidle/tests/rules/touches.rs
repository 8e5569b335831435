//! What counts as a touch.

use crate::scene::{Scene, counter};

const RUNS: &str = "move: Step(speed: 10)";

#[test]
fn a_bump_is_felt_on_both_sides_on_each_tick_that_it_happens() {
    let (a, b) = (
        counter(r#"Touches("enemy")"#, "move: Step(speed: 5)"),
        counter(r#"Touches("enemy")"#, ""),
    );
    for name in ["a", "b"] {
        assert_eq!(Scene::new("a.b", &[('a', &a), ('b', &b)]).ticks_counted(name, 7), [4, 6]);
    }
}

#[test]
fn a_blocker_that_moves_on_later_in_the_tick_still_feels_the_bump() {
    let b = counter(r#"Touches("enemy")"#, RUNS);
    assert_eq!(
        Scene::new("ab....", &[('a', &format!("({RUNS})")), ('b', &b)]).ticks_counted("b", 3),
        [1]
    );
}

#[test]
fn taking_a_cell_that_another_has_just_left_is_no_touch() {
    let runner = counter(r#"Touches("enemy")"#, &format!("blocked_by: [], {RUNS}"));
    assert_eq!(
        Scene::new("ab....", &[('a', &runner), ('b', &runner)]).ticks_counted("a", 4),
        [0; 0]
    );
}

#[test]
fn going_round_a_blocker_is_no_touch() {
    let a =
        counter(r#"Touches("enemy")"#, "move: Step(speed: 10, heading: FirstFree([East, South]))");
    assert_eq!(Scene::new("ab ..", &[('a', &a), ('b', "()")]).ticks_counted("a", 2), [0; 0]);
}

#[test]
fn sharing_a_cell_is_felt_for_as_long_as_it_lasts() {
    let mat = counter(r#"Touches("enemy")"#, "tags: []");
    assert_eq!(
        Scene::new("am.", &[('a', "(move: Step(speed: 5))"), ('m', &mat)]).ticks_counted("m", 6),
        [2, 3]
    );
}

#[test]
fn a_tile_is_touched_by_bumping_it_and_not_by_standing_on_it() {
    let a = counter(r#"Any([Touches("wall"), Touches("ice")])"#, RUNS);
    let mut scene =
        Scene::with("a~.#", &[('a', &a)], r#"tick_rate: 10, tiles: {'~': (tags: ["ice"])}"#);
    assert_eq!(scene.ticks_counted("a", 3), [3]);
}

#[test]
fn an_actor_touches_neither_itself_nor_its_own_tail() {
    let a = counter(
        r#"Any([Touches("tail"), Touches("enemy")])"#,
        "tail: 3, move: Step(speed: 5, heading: If(Steps(2), West, East))",
    );
    let mut scene = Scene::new("a...", &[('a', &a)]);
    assert_eq!(scene.ticks_counted("a", 10), [0; 0]);
    assert!(scene.actor("a").facts().blocked());
}

#[test]
fn another_actors_tail_is_touched() {
    let b = counter(r#"Touches("tail")"#, "move: Step(speed: 5)") + "; facing: North";
    let mut scene = Scene::new("a.... b....", &[('a', &format!("(tail: 2, {RUNS})")), ('b', &b)]);
    assert_eq!(scene.ticks_counted("b", 4), [2]);
}

#[test]
fn a_fast_body_touches_what_it_passes_within_a_tick() {
    let bullet = r#"(body: Upright(radius: 0.1), blocked_by: [], move: Velocity(speed: 400))"#;
    let (cell, body) = (
        counter(r#"Touches("enemy")"#, "tags: []"),
        counter(r#"Touches("enemy")"#, "tags: [], blocked_by: [], body: Upright"),
    );
    let mut scene = Scene::with("a..c.b......", &[('a', bullet), ('c', &cell), ('b', &body)], "");
    assert_eq!((scene.run(1).count("c"), scene.count("b")), (1.0, 1.0));
}

#[test]
fn touches_need_heights_to_overlap() {
    let glider = "(body: Upright(gravity: 0), blocked_by: [], move: Velocity(speed: 5)); tile: '^'";
    let below = counter(r#"Touches("enemy")"#, "tags: []");
    let mut scene =
        Scene::with("a.b..", &[('a', glider), ('b', &below)], "tiles: {'^': (height: 1)}");
    assert_eq!((scene.run(40).count("b"), scene.cell("a")), (0.0, (4, 0)));
}

#[test]
fn what_stops_a_diagonal_step_from_the_side_is_touched() {
    let a =
        counter(r#"Touches("enemy")"#, "move: Step(speed: 10, heading: SouthEast, diagonal: true)");
    assert_eq!(Scene::new("ab ..", &[('a', &a), ('b', "()")]).ticks_counted("a", 2), [1, 2]);
}

#[test]
fn a_bodys_tail_is_touched_in_the_tick_that_it_passes() {
    let worm =
        r#"(tags: ["player"], tail: 1, body: Upright, blocked_by: [], move: Velocity(speed: 80))"#;
    for kind in ["Cell", "Upright"] {
        let mat = counter(r#"Touches("tail")"#, &format!("blocked_by: [], body: {kind}"));
        let mut scene = Scene::new("w...m.......................", &[('w', worm), ('m', &mat)]);
        assert_eq!(scene.ticks_counted("m", 3), [1], "{kind}");
    }
}

#[test]
fn resting_against_a_blocker_is_no_touch_of_what_lies_under_it() {
    let body = counter(
        r#"Touches("enemy")"#,
        r#"tags: ["player"], body: Upright, blocked_by: ["enemy"], move: Velocity(speed: 1, heading: West)"#,
    );
    let blocker = r#"(states: {
        "go": (move: Step(speed: 10), rules: [(when: Moved, goto: "sit")]),
        "sit": (),
    })"#;
    let mat = counter(r#"Touches("player")"#, "tags: []");
    let scene = || Scene::new("bm.a", &[('a', &body), ('b', blocker), ('m', &mat)]);
    assert!(!scene().ticks_counted("a", 30).is_empty());
    assert_eq!(scene().ticks_counted("m", 30), [0; 0]);
}

#[test]
fn swapping_cells_with_a_segment_is_a_touch_whoever_moves_first() {
    let snake = r#"(tail: 1, blocked_by: [], move: Step(speed: 10))"#;
    let ghost = counter(r#"Touches("tail")"#, "blocked_by: [], move: Step(speed: 10)");
    // They share a cell on tick 2, and then the segment and the ghost trade places.
    for (map, facings) in [("s...g", ["East", "West"]), ("g...s", ["West", "East"])] {
        let (snake, ghost) = (
            format!("{snake}; facing: {}", facings[0]),
            format!("{ghost}; facing: {}", facings[1]),
        );
        let mut scene = Scene::new(map, &[('s', &snake), ('g', &ghost)]);
        assert_eq!(scene.ticks_counted("g", 4), [3], "{map}");
    }
}

#[test]
fn following_a_tail_is_no_touch() {
    let follower = counter(r#"Touches("tail")"#, "blocked_by: [], move: Step(speed: 10)");
    let mut scene =
        Scene::new("g.s......", &[('s', "(tail: 1, move: Step(speed: 10))"), ('g', &follower)]);
    assert_eq!(scene.run(5).count("g"), 0.0);
}
