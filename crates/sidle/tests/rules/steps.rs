//! Cell actors: when they step, and what stops them.

use sidle::{Compass, Input};

use crate::scene::{Scene, drawn, level};

const RUNNER: &str = "(move: Step(speed: 10))";
const HALL: &str = "a.............................";

fn step_ticks(behaviour: &str, more: &str, ticks: u32) -> Vec<u32> {
    Scene::with(HALL, &[('a', behaviour)], more)
        .ticks_when(ticks, |scene| scene.actor("a").facts().moved())
}

#[test]
fn steps_keep_their_rest_exactly() {
    assert_eq!(step_ticks("(move: Step(every: 0.15))", "", 31), [8, 15, 23, 30]);
    assert_eq!(step_ticks("(move: Step(every: 0.1))", "", 21), [5, 10, 15, 20]);
    assert_eq!(step_ticks("(move: Step(speed: 3))", "", 51), [17, 34, 50]);
    assert_eq!(step_ticks("(move: Step(speed: 0))", "", 500), [0; 0]);
}

#[test]
fn the_rest_is_kept_across_states() {
    let two_paces = r#"(states: {
        "slow": (move: Step(speed: 1), rules: [(when: After(0.6), goto: "fast")]),
        "fast": (move: Step(speed: 2)),
    })"#;
    assert_eq!(step_ticks(two_paces, "tick_rate: 10", 14), [8, 13]);
}

#[test]
fn a_step_with_no_direction_waits_and_leaves_no_rest() {
    let mut scene = Scene::new(HALL, &[('a', "(move: Step(speed: 3, heading: Input))")]);
    assert!(!scene.run(20).actor("a").facts().blocked());
    scene.send(&[Input::East]);
    assert_eq!(scene.ticks_when(11, |scene| scene.actor("a").facts().moved()), [21, 25, 28, 31]);
}

#[test]
fn a_blocked_step_is_spent_and_the_turn_shows_at_once() {
    let mut scene = Scene::new("a.# ...", &[('a', r#""patrol_clockwise"; params: {"speed": 10}"#)]);
    assert_eq!(scene.walk("a", 2), [(1, 0), (1, 0)]);
    assert!(scene.actor("a").facts().blocked());
    assert_eq!(scene.facing("a"), Compass::South);
    assert_eq!(scene.walk("a", 3), [(1, 1), (1, 1), (0, 1)]);
}

#[test]
fn actors_that_meet_head_on_do_not_swap_cells() {
    let mut scene =
        Scene::new("a..b", &[('a', RUNNER), ('b', "(move: Step(speed: 10)); facing: West")]);
    scene.run(5);
    assert_eq!([scene.cell("a"), scene.cell("b")], [(1, 0), (2, 0)]);
}

#[test]
fn nose_to_tail_the_one_behind_keeps_up_only_if_it_comes_later() {
    let mut earlier = Scene::new("ab..", &[('a', RUNNER), ('b', RUNNER)]);
    assert_eq!(earlier.run(1).cell("a"), (0, 0));
    let west = "(move: Step(speed: 10)); facing: West";
    let mut later = Scene::new("..ab", &[('a', west), ('b', west)]);
    assert_eq!(later.run(1).cell("b"), (2, 0));
}

#[test]
fn the_edge_stops_even_an_actor_that_nothing_blocks() {
    let mut scene = Scene::new("a#.", &[('a', "(blocked_by: [], move: Step(speed: 10))")]);
    assert_eq!(scene.walk("a", 3), [(1, 0), (2, 0), (2, 0)]);
}

#[test]
fn a_wrapping_map_joins_opposite_edges() {
    let mut scene = Scene::with(".a.", &[('a', RUNNER)], "tick_rate: 10, wrap: true");
    assert_eq!(scene.walk("a", 3), [(2, 0), (0, 0), (1, 0)]);
}

#[test]
fn an_actor_climbs_as_far_as_its_climb_and_drops_any_way() {
    let tiles =
        "tick_rate: 10, tiles: {'1': (height: 0.1), '4': (height: 0.4), '7': (height: 0.7)}";
    let mut scene = Scene::with("a147.4", &[('a', "(climb: 0.3, move: Step(speed: 10))")], tiles);
    assert_eq!(scene.run(3).actor("a").pose().height, 0.7);
    assert_eq!(scene.walk("a", 2), [(4, 0), (4, 0)]);
}

#[test]
fn a_tile_scales_the_speed_of_whoever_is_on_it() {
    let mut scene = Scene::with(
        "a~...",
        &[('a', "(move: Step(speed: 5))")],
        "tick_rate: 10, tiles: {'~': (speed: 0.25)}",
    );
    assert_eq!(scene.ticks_when(12, |scene| scene.actor("a").facts().moved()), [2, 10, 12]);
}

#[test]
fn a_diagonal_step_cuts_no_corner_and_makes_the_next_wait() {
    let bishop = "(move: Step(speed: 1, heading: SouthEast, diagonal: true))";
    assert_eq!(Scene::new("a# ..", &[('a', bishop)]).run(30).cell("a"), (0, 0));
    let mut scene = Scene::new("a... .... .... ....", &[('a', bishop)]);
    assert_eq!(scene.ticks_when(40, |scene| scene.actor("a").facts().moved()), [10, 25, 39]);
}

#[test]
fn face_keeps_facing_apart_from_motion() {
    let mut scene =
        Scene::new("a...", &[('a', "(move: Step(speed: 10, heading: East, face: North))")]);
    assert_eq!((scene.run(2).cell("a"), scene.facing("a")), ((2, 0), Compass::North));
}

#[test]
fn a_speed_that_play_takes_out_of_range_is_held_to_it() {
    let racer = r#"(params: {"v": 1}, move: Step(speed: "v"), rules: [(when: Always, do: [Set("v", 900)])])"#;
    assert_eq!(Scene::new(HALL, &[('a', racer)]).run(5).cell("a"), (4, 0));
    let reverse = r#"(params: {"v": 10}, move: Step(speed: "v"), rules: [(when: Moved, do: [Set("v", -5)])])"#;
    assert_eq!(Scene::new(HALL, &[('a', reverse)]).run(5).cell("a"), (1, 0));
}

#[test]
fn more_sets_of_tags_than_the_grid_has_bytes_for_still_block() {
    let tags = |n: u32| {
        (0..9).filter(|bit| n >> bit & 1 == 1).map(|bit| format!("\"t{bit}\",")).collect::<String>()
    };
    let states: String = (1..300).map(|n| format!("\"s{n}\": (tags: [{}]),", tags(n))).collect();
    let actors = [
        ('a', r#"(blocked_by: ["t8"], move: Step(speed: 10))"#),
        ('b', &format!("(states: {{{states}}}); state: \"s299\"")),
    ];
    let mut scene =
        Scene { sim: sidle::Sim::new(level(&drawn("a..b.", &actors, "tick_rate: 10"))).unwrap() };
    assert_eq!(scene.run(5).cell("a"), (2, 0));
}
