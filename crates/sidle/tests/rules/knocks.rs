//! `Knock`.

use sidle::{Compass, Input};

use crate::scene::{Scene, assert_near};

const HALL: &str = "......a......";

/// Knocked as it starts. It counts the ticks on which `when` holds.
fn knocked(knock: &str, fields: &str, when: &str) -> String {
    format!(
        r#"(params: {{"n": 0}}, states: {{"main": (enter: [Knock({knock})])}},
            rules: [(when: {when}, do: [Add("n", 1)])], {fields})"#
    )
}

fn columns(scene: &mut Scene, ticks: u32) -> Vec<i32> {
    scene.walk("a", ticks).into_iter().map(|cell| cell.0).collect()
}

#[test]
fn a_cell_actor_goes_whole_cells_keeps_its_facing_and_walks_on() {
    let actor = knocked("heading: Back, by: 2, over: 0.4", "move: Step(speed: 10)", "Steps(1)");
    let mut scene = Scene::new(HALL, &[('a', &actor)]);
    assert_eq!(columns(&mut scene, 4), [6, 5, 5, 4]);
    assert_eq!((scene.facing("a"), scene.count("a")), (Compass::East, 0.0));
    assert_eq!(columns(&mut scene, 2), [5, 6]);
}

#[test]
fn a_cell_actor_goes_at_most_a_cell_a_tick() {
    let actor = knocked("heading: West, by: 3.6, over: 0", "", "Moved");
    let mut scene = Scene::new(HALL, &[('a', &actor)]);
    assert_eq!(columns(&mut scene, 5), [5, 4, 3, 2, 2]);
    assert_eq!(scene.count("a"), 4.0);
}

#[test]
fn it_goes_as_far_at_any_tick_rate_and_ends_at_rest() {
    for body in ["Cell", "Upright", "Ball(bounce: 1)"] {
        for rate in [1, 7, 10, 60, 144, 1000] {
            let actor =
                knocked("heading: West, by: 3, over: 0.25", &format!("body: {body}"), "Blocked");
            let mut scene = Scene::with(HALL, &[('a', &actor)], &format!("tick_rate: {rate}"));
            assert_near(scene.run(rate + 3).at("a"), (3.0, 0.0), 1e-4);
            assert_eq!(scene.facing("a"), Compass::East);
        }
    }
}

#[test]
fn it_stops_at_what_blocks_it_touches_that_and_is_not_blocked() {
    for (body, end) in [("Cell", 1.0), ("Upright", 0.9)] {
        let run = |when| {
            let actor = knocked("heading: West, by: 5, over: 0.5", &format!("body: {body}"), when);
            let mut scene = Scene::new("#..a.", &[('a', &actor)]);
            assert_near(scene.run(8).at("a"), (end, 0.0), 1e-3);
            scene.count("a")
        };
        assert_eq!(run("Blocked"), 0.0);
        assert!(run(r#"Touches("wall")"#) >= 3.0);
    }
}

#[test]
fn an_endless_knock_ends_at_a_wall() {
    let actor = knocked("heading: West, by: 9000000000", "move: Step(speed: 10)", "AtEdge");
    let mut scene = Scene::new("...a.", &[('a', &actor)]);
    assert_eq!(columns(&mut scene, 6), [2, 1, 0, 0, 1, 2]);
    assert_eq!(scene.count("a"), 1.0);
}

#[test]
fn its_step_clock_waits_and_a_later_knock_replaces_it() {
    let actor = r#"(move: Step(speed: 2), rules: [
        (when: Pressed("a"), do: [Knock(heading: West, by: 4, over: 0.4)]),
        (when: Pressed("b"), do: [Knock(heading: West, by: 0, over: 0.2)]),
    ])"#;
    let mut scene = Scene::new(HALL, &[('a', actor)]);
    scene.run(2).send(&[Input::Press("a".into())]).run(1).send(&[Input::Press("b".into())]);
    assert_eq!(columns(&mut scene, 5), [5, 5, 5, 5, 6]);
}

#[test]
fn a_knock_is_no_step_for_steer() {
    let actor = knocked(
        "heading: West, by: 1, over: 0.1",
        "move: Step(speed: 10, heading: Steer)",
        "Moved",
    );
    let mut scene = Scene::new(HALL, &[('a', &actor)]);
    // West is still the way back.
    assert_eq!(columns(scene.run(1).send(&[Input::West]), 2), [6, 7]);
}

#[test]
fn a_heading_with_no_direction_knocks_nobody() {
    let actor = knocked("heading: Away(Player), by: 1", "move: Step(speed: 10)", "Moved");
    assert_eq!(columns(&mut Scene::new(HALL, &[('a', &actor)]), 1), [7]);
}
