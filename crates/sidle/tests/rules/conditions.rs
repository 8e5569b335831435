//! Each condition that has no file of its own.

use sidle::Input;

use crate::scene::{PLAYER, Scene, counter};

const TILES: &str = r#"tick_rate: 10, tiles: {'~': (tags: ["ice"]), 'v': (height: -1)}"#;

fn ticks(rows: &str, condition: &str, fields: &str, ticks: u32) -> Vec<u32> {
    Scene::with(rows, &[('a', &counter(condition, fields)), ('P', PLAYER), ('b', "()")], TILES)
        .ticks_counted("a", ticks)
}

fn holds(rows: &str, condition: &str) -> bool {
    ticks(rows, condition, "", 1) == [1]
}

#[test]
fn time_is_exact_for_the_decimals_as_typed() {
    assert_eq!(ticks("a", "After(0.3)", "", 4), [3, 4]);
    assert_eq!(ticks("a", "Every(0.25)", "", 10), [3, 5, 8, 10]);
}

#[test]
fn blocked_steps_count_as_spent() {
    assert_eq!(ticks("a.", "Steps(3)", "move: Step(speed: 5)", 7), [6, 7]);
}

#[test]
fn ranges_include_their_ends() {
    assert!(holds("a... .... .... .... ...P", "Within(range: 5)"));
    assert!(!holds("a... .... .... .... ...P", "Within(range: 4.99)"));
    assert!(holds("a.. ..P", "InBox(x: 2, y: 1)"));
    assert!(!holds("a.. ..P", "InBox(x: 1, y: 2)"));
}

#[test]
fn sight_grazes_one_corner_but_does_not_pass_between_two() {
    assert!(holds("a# .P", "Sees(range: 9)"));
    assert!(!holds("a# #P", "Sees(range: 9)"));
    assert!(!holds("a#P", "Sees(range: 9)"));
    assert!(holds("abP", "Sees(range: 9)"));
}

#[test]
fn an_arc_is_the_full_angle_and_includes_its_edges() {
    assert!(holds("a.. ... ..P", "Sees(range: 9, arc: 90)"));
    assert!(!holds("a.. ... .P.", "Sees(range: 9, arc: 90)"));
    assert!(holds("Pa", "Sees(range: 9)"));
}

#[test]
fn in_line_is_sight_along_a_row_or_a_column() {
    assert!(holds("a. .. P.", "InLine(range: 2)"));
    assert!(!holds("a. .P", "InLine(range: 9)"));
    assert!(!holds("a#P", "InLine(range: 9)"));
}

#[test]
fn faced_by_is_the_half_plane_ahead_of_the_target() {
    assert!(holds("P. .a", "FacedBy(Player)"));
    assert!(!holds("aP", "FacedBy(Player)"));
    assert!(!holds("P a", "FacedBy(Player)"));
}

#[test]
fn neighbours_and_the_ground() {
    assert!(holds("aP", "Free(Forward)"));
    assert!(!holds("ab", "Free(Forward)"));
    assert!(!holds("a.", "Free(North)"));
    assert!(holds("av", "Ledge"));
    assert!(!holds("a.v", "Ledge"));
    assert_eq!(ticks("a.~.", r#"OnTile("ice")"#, "move: Step(speed: 10)", 3), [2]);
}

#[test]
fn can_reach_minds_tiles_and_not_actors() {
    assert!(holds("abP", "CanReach(Player)"));
    assert!(holds("a", "CanReach(Me)"));
    assert_eq!(ticks("a#P", "CanReach(Player)", "", 3), [0; 0]);
}

#[test]
fn a_condition_about_a_missing_target_is_false() {
    for condition in [
        "Within(range: 9)",
        "InBox(x: 9, y: 9)",
        "Sees(range: 9)",
        "InLine(range: 9)",
        "FacedBy(Player)",
        "CanReach(Player)",
        "Arrived",
    ] {
        assert!(!holds("a.", condition), "{condition}");
    }
}

#[test]
fn chance_succeeds_its_share_of_the_time() {
    assert_eq!(
        (ticks("a", "Chance(0)", "", 200).len(), ticks("a", "Chance(1)", "", 200).len()),
        (0, 200)
    );
    assert!((400..600).contains(&ticks("a", "Chance(0.25)", "", 2000).len()));
}

#[test]
fn a_signal_is_heard_on_the_next_tick_alone_whatever_the_actor_order() {
    let (ear, mouth) =
        (counter(r#"Signal("hi")"#, ""), r#"(rules: [(when: Every(0.3), do: [Emit("hi")])])"#);
    for rows in ["ab", "ba"] {
        assert_eq!(Scene::new(rows, &[('a', &ear), ('b', mouth)]).ticks_counted("a", 8), [4, 7]);
    }
}

#[test]
fn a_button_is_pressed_for_one_tick() {
    let mut scene = Scene::new("a", &[('a', &counter(r#"Pressed("action")"#, ""))]);
    scene.run(2).send(&[Input::Press("other".into()), Input::Press("action".into())]);
    assert_eq!(scene.ticks_counted("a", 3), [3]);
}

#[test]
fn counts_take_in_actors_and_segments() {
    assert!(holds("abb", r#"All([AtLeast(Count("enemy"), 3), AtLeast(3, Count("enemy"))])"#));
    assert_eq!(ticks("a", r#"AtLeast(Count("tail"), 4)"#, "tail: 4", 1), [1]);
}

#[test]
fn becomes_holds_only_when_its_condition_starts_to() {
    assert_eq!(ticks("a~~.~~", r#"Becomes(OnTile("ice"))"#, "move: Step(speed: 10)", 6), [1, 4]);
}

#[test]
fn becomes_keeps_watch_while_an_earlier_condition_stops_it_being_read() {
    assert_eq!(
        ticks("a~~~~~", r#"All([After(0.3), Becomes(OnTile("ice"))])"#, "move: Step(speed: 10)", 5),
        [0; 0]
    );
}

#[test]
fn finished_is_the_same_to_becomes_and_to_actions() {
    let script = "script: [(move: Step(speed: 10), until: Steps(3))]";
    let mut scene = Scene::new("a.......", &[('a', &counter("Becomes(Finished)", script))]);
    assert_eq!(scene.ticks_counted("a", 7), [3, 6]);
    let turner =
        format!("({script}, rules: [(when: Always, do: [Face(If(Finished, South, East))])])");
    let mut scene = Scene::new("a.......", &[('a', &turner)]);
    assert_eq!(scene.ticks_when(3, |scene| scene.facing("a") == sidle::Compass::South), [3]);
}

#[test]
fn a_late_becomes_belongs_to_the_state_that_its_rules_were_read_in() {
    let states = r#"states: { "a": (rules: [(when: After(2), goto: "b")]), "b": () }"#;
    let watcher = counter(r#"Becomes(All([Cleared("x"), After(0.5)]))"#, states);
    let gone = r#"(tags: ["x"], rules: [(when: Always, do: [Despawn])])"#;
    assert_eq!(Scene::new("ax", &[('a', &watcher), ('x', gone)]).ticks_counted("a", 40), [5, 25]);
}

#[test]
fn a_diagonal_is_free_only_if_a_step_could_take_it() {
    let asker = counter("Free(SouthEast)", "");
    for (map, count) in [("a. ..", 1.0), ("a# ..", 0.0), ("a. .#", 0.0)] {
        assert_eq!(Scene::new(map, &[('a', &asker)]).run(1).count("a"), count, "{map}");
    }
}
