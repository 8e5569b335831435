//! `AtEdge` and `Grounded`.

use crate::scene::{Scene, counter};

fn held(rows: &str, fields: &str, entry: &str, more: &str, ticks: u32) -> Vec<u32> {
    let actor = format!("{}; {entry}", counter("AtEdge", fields));
    Scene::with(rows, &[('a', &actor)], &format!("tick_rate: 10, {more}")).ticks_counted("a", ticks)
}

#[test]
fn a_cell_actor_is_at_the_edge_when_it_tries_to_leave() {
    assert_eq!(held("a..", "move: Step(speed: 10)", "", "", 4), [3, 4]);
    assert_eq!(held("a..", "move: Step(speed: 5)", "", "", 8), [6, 8]);
    assert_eq!(held("a.#", "move: Step(speed: 10)", "", "", 4), [0; 0]);
    assert_eq!(held("a..", "move: Step(speed: 10)", "", "wrap: true", 9), [0; 0]);
    // North is refused and East is taken.
    assert_eq!(held(".... a...", "move: Step(speed: 10, heading: NorthEast)", "", "", 3), [2, 3]);
    // North is never tried while East is free.
    assert_eq!(
        held("a..", "move: Step(speed: 10, heading: FirstFree([East, North]))", "", "", 3),
        [3]
    );
}

#[test]
fn a_body_is_at_the_edge_at_any_angle_but_not_along_it() {
    let glancing = "body: Upright, move: Velocity(speed: 1, heading: Toward(Cell(1000, -30)))";
    // It has 0.1 to go at 0.003 a tick, and then slides on without being blocked.
    assert_eq!(held("a.......", glancing, "", "", 36), [34, 35, 36]);
    assert_eq!(held("a...", "body: Ball, move: Velocity(speed: 7)", "", "", 6), [5, 6]);
    assert_eq!(held("a.#", "body: Upright, move: Velocity(speed: 500)", "", "", 3), [0; 0]);
}

#[test]
fn a_rolling_ball_is_at_the_edge_on_each_bounce() {
    // 0.7 a tick, with 3 between the ends.
    assert_eq!(
        held("a...", "body: Ball(bounce: 1, friction: 0)", "velocity: (7, 0)", "", 12),
        [5, 9]
    );
    assert_eq!(held("a...", "body: Ball(friction: 0)", "velocity: (7, 0)", "", 14), [5]);
}

#[test]
fn a_rule_that_asks_only_about_the_edge_fires() {
    for body in ["move: Step(speed: 10)", "body: Upright, move: Velocity(speed: 10)"] {
        let arrow = format!("({body}, rules: [(when: AtEdge, do: [Despawn])])");
        let mut scene = Scene::new("a..", &[('a', &arrow)]);
        assert_eq!(scene.ticks_when(4, |scene| scene.sim.actor("a").is_none()), [3, 4]);
    }
}

#[test]
fn a_body_is_grounded_until_it_jumps_and_once_it_lands() {
    // It is in the air for 2 × 2.25 / 10 = 0.45 s.
    let hopper = r#"(body: Upright(gravity: 10), params: {"n": 0},
        rules: [(when: Grounded, do: [Add("n", 1)]), (when: Becomes(After(0.2)), do: [Jump(2.25)])])"#;
    assert_eq!(Scene::new("a", &[('a', hopper)]).ticks_counted("a", 8), [1, 2, 7, 8]);
    assert_eq!(Scene::new("a", &[('a', &counter("Grounded", ""))]).ticks_counted("a", 2), [1, 2]);
}

#[test]
fn a_body_is_grounded_on_top_of_a_cell_actor() {
    let walker =
        counter("Grounded", "body: Upright, move: Velocity(speed: 5, heading: Toward(Cell(1, 0)))");
    let more = "tick_rate: 10, tiles: {'^': (height: 2)}, actors: [(name: \"a\", behaviour: \"x\", at: (0, 0))]";
    let mut scene = Scene::with("^b", &[('x', &walker), ('b', "()")], more);
    // It leaves the rise in the second tick, and falls 1 in 0.45 s.
    assert_eq!(scene.ticks_counted("a", 8), [1, 7, 8]);
    assert_eq!(scene.actor("a").pose().height, 1.0);
}
