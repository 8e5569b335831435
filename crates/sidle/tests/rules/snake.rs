//! `Steer` and tails on the grid, through the shipped snake.

use sidle::Input::{self, *};
use sidle::Outcome;

use crate::scene::Scene;

const SNAKE: &str = r#""snake"; params: {"every": 0.1}"#;
const YARD: &str = "....... ....... ...s... ....... .......";

fn walk_after(params: &str, presses: &[Input]) -> Vec<(i32, i32)> {
    let snake = format!(r#""snake"; params: {{"every": 0.1, {params}}}"#);
    Scene::new(YARD, &[('s', &snake)]).send(presses).walk("s", 2)
}

#[test]
fn two_quick_presses_make_no_u_turn() {
    assert_eq!(walk_after("", &[North, West]), [(3, 1), (3, 0)]);
    assert_eq!(walk_after("", &[West]), [(4, 2), (5, 2)]);
}

#[test]
fn with_a_queue_of_one_a_later_press_replaces_the_waiting_one() {
    assert_eq!(walk_after("", &[North, South]), [(3, 3), (3, 4)]);
}

#[test]
fn with_a_longer_queue_presses_wait_in_line() {
    assert_eq!(
        walk_after(r#""queue": 2"#, &[East, North, North, South, West, South]),
        [(3, 1), (2, 1)]
    );
}

#[test]
fn a_u_turn_is_judged_against_the_direction_last_moved() {
    let mut scene = Scene::new(YARD, &[('s', SNAKE)]);
    scene.send(&[North]).run(1);
    assert_eq!(scene.send(&[South]).walk("s", 1), [(3, 0)]);
    assert_eq!(scene.send(&[West]).walk("s", 1), [(2, 0)]);
}

#[test]
fn until_it_has_moved_a_u_turn_is_judged_against_its_facing() {
    let turned =
        r#"(extends: "snake", params: {"every": 0.1}, states: {"main": (enter: [Turn(Back)])})"#;
    assert_eq!(Scene::new(YARD, &[('s', turned)]).send(&[East]).walk("s", 1), [(2, 2)]);
}

#[test]
fn a_tail_starts_stacked_unrolls_and_grows_at_its_end() {
    let mut scene = Scene::new("s..o...o", &[('s', SNAKE), ('o', r#""food""#)]);
    assert_eq!(scene.tail("s"), [(0., 0.), (0., 0.)]);
    assert_eq!(scene.run(2).tail("s"), [(1., 0.), (0., 0.)]);
    assert_eq!(scene.run(1).tail("s"), [(2., 0.), (1., 0.), (1., 0.)]);
    assert_eq!(scene.run(1).tail("s"), [(3., 0.), (2., 0.), (1., 0.)]);
    assert!(scene.sim.actor("o").is_none());
}

#[test]
fn the_last_bite_wins_at_once() {
    let mut scene = Scene::new("s.o#", &[('s', SNAKE), ('o', r#""food""#)]);
    assert_eq!(scene.run(1).outcome(), Outcome::Running);
    assert_eq!(scene.run(1).outcome(), Outcome::Won);
    assert_eq!(scene.run(5).sim.run().tick(), 2);
}

#[test]
fn a_level_that_never_had_food_is_not_won() {
    assert_eq!(Scene::new("s....", &[('s', SNAKE)]).run(3).outcome(), Outcome::Running);
}

#[test]
fn losing_beats_winning_in_one_tick() {
    let enemy = "(move: Step(speed: 10)); facing: West";
    assert_eq!(
        Scene::new("soe", &[('s', SNAKE), ('o', r#""food""#), ('e', enemy)]).run(1).outcome(),
        Outcome::Lost
    );
}

#[test]
fn the_head_may_take_the_cell_that_its_last_segment_leaves() {
    let circle = |tail: u32| {
        let snake = format!(r#""snake"; params: {{"every": 0.1, "tail": {tail}}}"#);
        let mut scene = Scene::new("s. ..", &[('s', &snake)]);
        for press in [East, South, West, North].iter().cycle().take(12) {
            scene.send(std::slice::from_ref(press)).run(1);
        }
        (scene.outcome(), scene.sim.run().tick())
    };
    assert_eq!(circle(3), (Outcome::Running, 12));
    assert_eq!(circle(4), (Outcome::Lost, 4));
}

#[test]
fn swapping_cells_with_an_enemy_loses_whoever_moves_first() {
    let (snake, enemy) =
        (r#""snake"; params: {"every": 0.1, "tail": 0},"#, "(move: Step(speed: 10));");
    let mut snake_first =
        Scene::new("se", &[('s', snake), ('e', &format!("{enemy} facing: West"))]);
    let mut enemy_first =
        Scene::new("es", &[('s', &format!("{snake} facing: West")), ('e', enemy)]);
    assert_eq!((snake_first.run(1).outcome(), snake_first.cell("e")), (Outcome::Lost, (0, 0)));
    assert_eq!((enemy_first.run(1).outcome(), enemy_first.cell("s")), (Outcome::Lost, (0, 0)));
}

#[test]
fn an_enemy_that_bumps_the_tail_does_no_harm() {
    let mut scene =
        Scene::new("s.... e....", &[('s', SNAKE), ('e', "(move: Step(speed: 10)); facing: North")]);
    assert_eq!((scene.run(2).outcome(), scene.cell("e")), (Outcome::Running, (0, 1)));
}
